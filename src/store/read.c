// Opening a store, reading it, and checking all of it.
#include "migration/format_1.h"
#include "store/database.h"
#include "store/stamp.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FAIL_DAMAGED(error, ...) FAIL(error, ERROR_STORE_DAMAGED, "it is damaged: " __VA_ARGS__)

enum { SMALLEST_DATABASE_SIZE = 512 };

static bool check_format(const struct store *store, struct error *error) {
    int64_t application = 0;
    int64_t format = 0;
    int64_t sound = 0;
    if (!database_query(store, "PRAGMA application_id", &application, 1, error) ||
        !database_query(store, "PRAGMA user_version", &format, 1, error)) {
        return false;
    }
    if (application != APPLICATION_ID || format < 1) {
        return FAIL(error, ERROR_STORE_DAMAGED, "it is damaged, or not a survivald store");
    }
    if (format > STORE_FORMAT) {
        return FAIL(error, ERROR_STORE_DAMAGED,
                    "it is from a newer version: its format is %" PRId64
                    ", and this survivald reads up to %d",
                    format, STORE_FORMAT);
    }
    // The tables are compared here, since a query on a missing one gives only a general error.
    return database_query(store, "SELECT quick_check = 'ok' FROM pragma_quick_check", &sound, 1,
                          error) &&
           (sound || FAIL_DAMAGED(error, "its pages fail SQLite's check")) &&
           database_query(store,
                          "SELECT count(*) = 3 FROM sqlite_master WHERE sql IN ('" HEAD_TABLE
                          "', '" CHUNKS_TABLE "', '" JOURNAL_TABLE "')",
                          &sound, 1, error) &&
           (sound || FAIL_DAMAGED(error, "a table is missing or has been altered"));
}

static bool read_head(struct store *store, struct error *error) {
    int64_t values[5];
    if (!database_query(store,
                        "SELECT file_id, first_chunk, chunk_count, last_commit, checksum FROM head",
                        values, COUNT_OF(values), error)) {
        return false;
    }
    store->head = (struct head){values[0], values[1], values[2], values[3]};
    return values[4] == head_checksum(&store->head) ||
           FAIL_DAMAGED(error, "its head fails its checksum");
}

static bool read_state(struct store *store, struct error *error) {
    int64_t has_table = 0;
    int64_t state =
        format_1_is_backup(store->head.last_commit, store->had_log) ? STORE_BACKUP : STORE_CLOSED;
    if (!database_query(store, "SELECT 1 FROM sqlite_master WHERE name = 'state'", &has_table, 1,
                        error) ||
        (has_table && !database_query(store, "SELECT * FROM state", &state, 1, error))) {
        return false;
    }
    // A copy may be older than what has been served since it was taken, as any backup is.
    if (has_table && state == STORE_CLOSED && !stamp_is_intact(store->path)) {
        state = STORE_BACKUP;
    }
    store->state = state == STORE_CLOSED || state == STORE_BACKUP ? state : STORE_OPEN;
    return true;
}

static bool read_unscrubbed(struct store *store, struct error *error) {
    int64_t has_table = 0;
    bool good = database_query(store, "SELECT 1 FROM sqlite_master WHERE name = 'unscrubbed'",
                               &has_table, 1, error);
    store->was_unscrubbed = has_table != 0;
    return good;
}

bool store_was_left_unscrubbed(const struct store *store) {
    return store->was_unscrubbed;
}

// SQLite lays any log over any file, so a backup copied over a crashed store would get its journal.
// Closing the bare file drops any lock that the process has on it, so this comes first.
static bool check_log_belongs(struct store *bare, struct error *error) {
    int64_t file_id = 0;
    struct mark mark = mark_read(bare->last_path, &bare->mark_finding);
    (void)database_query(bare, "SELECT file_id FROM head", &file_id, 1, &(struct error){0});
    return !bare->had_log || mark.file_id == 0 || file_id == 0 || file_id == mark.file_id ||
           FAIL(error, ERROR_STORE_DAMAGED,
                "%s and %s were left by another store; if this one is a restored backup, move "
                "those two away",
                bare->log_path, bare->last_path);
}

// SQLite would name only a consequence, such as a bad file descriptor.
static bool check_writable(const char *path, struct error *error) {
    return access(path, W_OK) == 0 || errno == ENOENT ||
           FAIL(error, ERROR_INVALID, "%s is read-only: %s", path, strerror(errno));
}

static bool check_files(const char *path, bool will_write, bool *has_log, struct error *error) {
    struct stat status;
    if (!check_system_call(stat(path, &status), error) ||
        !check_system_call(access(path, R_OK), error)) {
        return false;
    }
    // SQLite would take a tiny file for a new database, and delete its log.
    if (!S_ISREG(status.st_mode) || status.st_size < SMALLEST_DATABASE_SIZE) {
        return FAIL_DAMAGED(error, "%s",
                            S_ISREG(status.st_mode) ? "the file is empty or cut short"
                                                    : "it is not a file");
    }
    struct store *bare = database_open(path, true, &(struct error){0});
    if (bare == NULL) {
        // It may be whole only with its log.
        *has_log = true;
        return !will_write || check_writable(path, error);
    }
    *has_log = bare->had_log;
    bool good = check_log_belongs(bare, error);
    if (good && will_write) {
        good = check_writable(path, error) && check_writable(bare->log_path, error) &&
               check_writable(bare->last_path, error);
        *strrchr(bare->log_path, '/') = '\0';
        good = good && check_writable(bare->log_path, error);
    }
    database_close(bare);
    return good;
}

struct store *store_open(const char *path, bool will_write, struct error *error) {
    bool has_log = false;
    struct store *store = check_files(path, will_write, &has_log, error)
                              ? database_open(path, !will_write && !has_log, error)
                              : NULL;
    if (store == NULL) {
        return NULL;
    }
    if (!check_format(store, error) || !read_head(store, error) || !read_state(store, error) ||
        !read_unscrubbed(store, error)) {
        database_close(store);
        return NULL;
    }
    struct mark mark = mark_read(store->last_path, &store->mark_finding);
    store->had_mark = mark.file_id == store->head.file_id;
    store->mark = store->had_mark ? mark : (struct mark){0};
    return store;
}

// Hands over the rows after `*id`, up to `last`, and leaves `*id` at the last one read.
static bool read_rows(const struct store *store, const char *table, int64_t *id, int64_t last,
                      commit_reader *take, void *user, struct error *error) {
    char sql[128];
    (void)snprintf(sql, sizeof sql,
                   "SELECT id, checksum, data FROM %s WHERE id > ? AND id <= ? ORDER BY id", table);
    sqlite3_stmt *statement = database_prepare(store, sql, error);
    if (statement == NULL) {
        return false;
    }
    sqlite3_bind_int64(statement, 1, *id);
    sqlite3_bind_int64(statement, 2, last);
    bool good = true;
    int code = SQLITE_OK;
    while (good && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        struct text data = {sqlite3_column_blob(statement, 2)};
        data.size = (size_t)sqlite3_column_bytes(statement, 2);
        ++*id;
        good = ((sqlite3_column_int64(statement, 0) == *id && data.size > 0 &&
                 sqlite3_column_int64(statement, 1) == checksum_of(data, *id)) ||
                FAIL_DAMAGED(error, "row %" PRId64 " of its %s is missing or fails its checksum",
                             *id, table)) &&
               take(user, (uint64_t)*id, data, error);
    }
    good = good && (code == SQLITE_DONE || database_fail(store, error));
    sqlite3_finalize(statement);
    return good;
}

static bool append_chunk(void *user, uint64_t id, struct text chunk, struct error *error) {
    (void)id;
    struct buffer *snapshot = user;
    buffer_append(snapshot, chunk.data, chunk.size);
    return !snapshot->failed || FAIL_NO_MEMORY(error);
}

bool store_read_snapshot(struct store *store, struct buffer *snapshot, struct error *error) {
    int64_t id = store->head.first_chunk - 1;
    int64_t last = id + store->head.chunk_count;
    return read_rows(store, "chunks", &id, last, append_chunk, snapshot, error) &&
           (id == last || FAIL_DAMAGED(error, "its snapshot is cut short"));
}

uint64_t store_snapshot_commit(const struct store *store) {
    return (uint64_t)store->head.last_commit;
}

static bool read_tail(const struct store *store, int64_t *id, commit_reader *take, void *user,
                      struct error *error) {
    struct buffer entries = {0};
    bool good = store->state != STORE_OPEN || tail_read_file(store->last_path, &entries, error);
    struct tail_cursor cursor = {buffer_text(&entries), (uint64_t)head_checksum(&store->head),
                                 (uint64_t)*id + 1};
    for (struct text records; good && tail_next(&cursor, &records);) {
        good = take(user, (uint64_t)++ * id, records, error);
    }
    buffer_free(&entries);
    return good;
}

// A blank mark is the user's word to go on. Blanking only the mark keeps the tail's sound commits.
static bool advise(const struct store *store, bool has_tail, struct error *error) {
    struct error cause = *error;
    return FAIL(error, cause.code, "%s; put that back, or to go on without them run: %s'%s'",
                cause.message,
                has_tail ? "dd if=/dev/zero bs=40 count=1 conv=notrunc of=" : "truncate -s 0 ",
                store->last_path);
}

static bool check_has_files(const struct store *store, struct error *error) {
    bool has_log = store->had_log && !store->had_empty_log;
    bool has_last = store->mark_finding != MARK_MISSING;
    return store->state != STORE_OPEN || store->mark_finding == MARK_BLANK ||
           (has_log && has_last) ||
           FAIL(error, ERROR_STORE_DAMAGED,
                "it was not closed cleanly, and its newest changes are in %s, which is missing",
                has_log ? store->last_path : store->log_path);
}

static bool check_has_commits(const struct store *store, int64_t last_commit, struct error *error) {
    const struct mark *mark = &store->mark;
    // A power cut can take the end of a log that was not synced, but not the whole file.
    int64_t sure_commit =
        !store->had_log || mark_is_from_this_boot(mark) ? mark->commit : mark->synced_commit;
    return sure_commit <= last_commit ||
           FAIL_DAMAGED(error,
                        "%" PRId64 " acknowledged commits are missing, since %s or %s is damaged "
                        "or gone",
                        sure_commit - last_commit, store->log_path,
                        strrchr(store->last_path, '/') + 1);
}

bool store_read_journal(struct store *store, commit_reader *read, void *user,
                        struct journal_end *end, struct error *error) {
    const struct mark *mark = &store->mark;
    int64_t last_commit = store->head.last_commit;
    if (!read_rows(store, "journal", &last_commit, INT64_MAX, read, user, error)) {
        return false;
    }
    int64_t last_row = last_commit;
    if (!read_tail(store, &last_commit, read, user, error)) {
        return false;
    }
    if (!(store->had_mark ? check_has_commits(store, last_commit, error)
                          : check_has_files(store, error))) {
        return advise(store, last_commit > last_row, error);
    }
    bool may_lack_commits =
        !store->had_mark || (mark->commit != mark->synced_commit && !mark_is_from_this_boot(mark));
    *end = (struct journal_end){
        .last_commit = (uint64_t)last_commit,
        .was_open = store->state == STORE_OPEN,
        .has_gone_back =
            store->state == STORE_BACKUP || (store->state == STORE_OPEN && may_lack_commits),
    };
    store->mark.commit = last_commit;
    return true;
}
