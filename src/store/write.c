// Writing to a store, from the start of its daemon to a clean close.
#include "host/folders.h"
#include "store/stamp.h"
#include "store/tables.h"

#include <time.h>
#include <unistd.h>

enum {
    LOG_SIZE_TO_FOLD = 4 << 20,
    LARGEST_HEAD_SIZE = 64,
    COARSEST_FILE_TIME_S = 2,
    // Between two snapshots a file holds up to six times what is left after the second.
    FILE_BYTES_PER_USED_BYTE = 8,
    SPARE_FILE_SIZE = 10 << 20,
};

// The head's row ends the second page. It is read through SQLite's own descriptor, since closing
// another would drop the lock.
static uint64_t digest_head(const struct store *store) {
    char row[LARGEST_HEAD_SIZE];
    sqlite3_int64 offset = 2 * store->page_size - LARGEST_HEAD_SIZE;
    sqlite3_file *file = NULL;
    (void)sqlite3_file_control(store->database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file->pMethods->xRead(file, row, sizeof row, offset) == SQLITE_OK
               ? text_hash((struct text){row, sizeof row}, 0)
               : 0;
}

bool store_is_in_place(struct store *store) {
    struct file_identity found = identify_with(store->path, STATX_CTIME);
    if (!is_same_file(found, store->identity) ||
        !is_same_file(identify(store->log_path), store->log_identity)) {
        return false;
    }
    if (found.changed_s == store->checked_change_s) {
        return true;
    }
    bool is_ours = digest_head(store) == store->head_digest;
    // A change that is recent may share its time with the next.
    if (is_ours && time(NULL) > found.changed_s + COARSEST_FILE_TIME_S) {
        store->checked_change_s = found.changed_s;
    }
    return is_ours;
}

// Nothing else changes the main file, so any other change to it is a stranger's.
static bool fold_log(struct store *store, int mode, struct error *error) {
    bool folded = sqlite3_wal_checkpoint_v2(store->database, NULL, mode, NULL, NULL) == SQLITE_OK ||
                  database_fail(store, error);
    store->log_pages = 0;
    store->head_digest = digest_head(store);
    return folded;
}

static int note_log_size(void *user, sqlite3 *database, const char *name, int pages) {
    (void)database;
    (void)name;
    ((struct store *)user)->log_pages = pages;
    return SQLITE_OK;
}

static bool open_log(struct store *store, struct error *error) {
    store->full_sync = true;
    sqlite3_wal_hook(store->database, note_log_size, store);
    if (!database_run(store, error,
                      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                      "PRAGMA journal_size_limit = %d; BEGIN EXCLUSIVE; COMMIT",
                      2 * LOG_SIZE_TO_FOLD) ||
        !database_query(store, "PRAGMA page_size", &store->page_size, 1, error)) {
        return false;
    }
    store->head_digest = digest_head(store);
    store->log_identity = identify(store->log_path);
    return check_system_call(store->log_identity.inode != 0 ? 0 : -1, error);
}

// The tail stays as it is, since its commits are nowhere else until the start's snapshot is stored.
bool store_start_writing(struct store *store, struct error *error) {
    return open_log(store, error) && tail_open_file(&store->tail, store->last_path, error) &&
           (store->had_mark || check_system_call(mark_blank(store->tail.file) ? 0 : -1, error));
}

static void write_mark(struct store *store, bool is_synced) {
    store->mark.file_id = store->head.file_id;
    if (is_synced) {
        store->mark.synced_commit = store->mark.commit;
    }
    mark_write(store->tail.file, &store->mark);
    // A start after a power cut must learn that commits may be missing, however far the mark lags.
    bool is_at_risk = store->mark.commit != store->mark.synced_commit;
    store->has_noted_risk =
        is_at_risk && (store->has_noted_risk || fdatasync(store->tail.file) == 0);
}

// A new id tells this file from every copy of it. No mark may outlive the old id.
static bool note_open(struct store *store, struct error *error) {
    sqlite3_randomness(sizeof store->head.file_id, &store->head.file_id);
    return check_system_call(mark_blank(store->tail.file) ? 0 : -1, error) &&
           tail_wipe_file(&store->tail, error) && database_run(store, error, "BEGIN") &&
           database_put_head(store, &store->head, error) &&
           database_put_state(store, STORE_OPEN, error) && database_run(store, error, "COMMIT") &&
           fold_log(store, SQLITE_CHECKPOINT_PASSIVE, error);
}

bool store_take_over(struct store *store, struct error *error) {
    // After a crash the main file says so already, if its daemon got as far as a mark.
    bool is_noted = store->state == STORE_OPEN && store->had_mark;
    if (!is_noted && !note_open(store, error)) {
        return false;
    }
    write_mark(store, true);
    store->has_taken_over = true;
    return tail_wipe_file(&store->tail, error);
}

// Rebuilding the file costs as much as what it holds, so it waits until that is a small part.
static bool give_space_back(const struct store *store, struct error *error) {
    int64_t pages[2];
    return database_query(store, "SELECT * FROM pragma_page_count, pragma_freelist_count", pages, 2,
                          error) &&
           pages[0] > FILE_BYTES_PER_USED_BYTE * (pages[0] - pages[1]) +
                          SPARE_FILE_SIZE / store->page_size &&
           database_run(store, error, "VACUUM");
}

// The tail's commits are still in memory, so the loss of its file needs only a new one.
static bool replace_lost_tail(struct store *store, struct error *error) {
    if (!tail_open_file(&store->tail, store->last_path, error)) {
        return false;
    }
    write_mark(store, false);
    return tail_wipe_file(&store->tail, error) && sync_parent_folder(store->last_path, error);
}

// The write is stored whatever becomes of these.
static void follow_transaction(struct store *store, const struct store_write *write) {
    struct error ignored;
    bool has_commit = write->records.size > 0 || write->is_last_chunk;
    if (has_commit) {
        store->mark.commit = (int64_t)write->commit;
    }
    // The tail that a start has found is safe only once its snapshot is whole.
    write_mark(store, store->full_sync && (has_commit || store->has_taken_over));
    tail_empty(&store->tail);
    if (store->has_taken_over && has_commit &&
        (tail_is_in_place(&store->tail, store->last_path) || replace_lost_tail(store, &ignored))) {
        tail_begin(&store->tail, (uint64_t)head_checksum(&store->head), write->commit + 1,
                   write->full_sync);
    }
    if ((write->is_last_chunk && give_space_back(store, &ignored)) ||
        store->log_pages * store->page_size >= LOG_SIZE_TO_FOLD) {
        (void)fold_log(store, SQLITE_CHECKPOINT_PASSIVE, &ignored);
    }
}

static bool write_to_tables(struct store *store, const struct store_write *write,
                            struct error *error) {
    // Commits that were synced must not be left in a log that is not. A start may find any.
    bool syncs = write->full_sync || (store->tail.syncs && store->tail.entries.size > 0) ||
                 !store->has_taken_over;
    if (syncs != store->full_sync &&
        !database_run(store, error, "PRAGMA synchronous = %s", syncs ? "FULL" : "NORMAL")) {
        return false;
    }
    store->full_sync = syncs;
    if (!tables_write(store, write, error)) {
        return false;
    }
    follow_transaction(store, write);
    return true;
}

bool store_write(struct store *store, const struct store_write *write, struct error *error) {
    // A write to a file that has been deleted succeeds, and is lost.
    if (!store_is_in_place(store)) {
        return FAIL(error, ERROR_INVALID,
                    "its files have been moved or deleted, or overwritten, and copies of them "
                    "will not do");
    }
    if (write->chunk.size > 0 || !tail_is_in_place(&store->tail, store->last_path) ||
        !tail_append(&store->tail, write->commit, write->records, write->full_sync)) {
        return write_to_tables(store, write, error);
    }
    store->mark.commit = (int64_t)write->commit;
    write_mark(store, write->full_sync);
    return true;
}

static bool copy_back(struct store *store, const char *path, struct error *error) {
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_backup *backup =
        code == SQLITE_OK ? sqlite3_backup_init(store->database, "main", copy, "main") : NULL;
    code = backup != NULL ? sqlite3_backup_step(backup, -1) : SQLITE_CANTOPEN;
    (void)sqlite3_backup_finish(backup);
    (void)sqlite3_close(copy);
    return code == SQLITE_DONE || FAIL(error, ERROR_INVALID, "%s", sqlite3_errstr(code));
}

// As VACUUM does, but with the copy beside the store, and not in memory or a shared folder.
static bool rebuild(struct store *store, struct error *error) {
    char *path = sqlite3_mprintf("%s-rebuilt", store->path);
    char *journal = sqlite3_mprintf("%s-journal", path);
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    bool good = (path != NULL && journal != NULL && sql != NULL) || FAIL_NO_MEMORY(error);
    if (good) {
        // A crash may have left them.
        (void)unlink(journal);
        (void)unlink(path);
        good = (sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
                database_fail(store, error)) &&
               copy_back(store, path, error);
        (void)unlink(path);
    }
    sqlite3_free(sql);
    sqlite3_free(journal);
    sqlite3_free(path);
    return good;
}

bool store_scrub(struct store *store, struct error *error) {
    return tail_wipe_file(&store->tail, error) && rebuild(store, error) &&
           fold_log(store, SQLITE_CHECKPOINT_TRUNCATE, error) &&
           database_run(store, error, "DROP TABLE IF EXISTS unscrubbed");
}

void store_close(struct store *store) {
    struct error ignored;
    if (store == NULL) {
        return;
    }
    // Folding the log into a file that has been deleted or overwritten would lose it.
    if (store->has_taken_over && store_is_in_place(store) &&
        tables_write(store, &(struct store_write){0}, &ignored) &&
        database_run(store, &ignored, "UPDATE state SET value = %d", STORE_CLOSED) &&
        fold_log(store, SQLITE_CHECKPOINT_TRUNCATE, &ignored)) {
        (void)unlink(store->last_path);
        stamp_file(store->path);
        (void)sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    }
    database_close(store);
}
