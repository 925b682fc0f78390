// Making a new store, or a backup, so that it appears whole or not at all.
#include "host/folders.h"
#include "store/commits.h"
#include "store/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool write_snapshot(struct store *store, struct text snapshot, struct error *error) {
    struct store_write write = {.is_first_chunk = true};
    for (; !write.is_last_chunk; write.is_first_chunk = false) {
        write.is_last_chunk = snapshot.size <= SNAPSHOT_CHUNK_SIZE;
        write.chunk =
            (struct text){snapshot.data, write.is_last_chunk ? snapshot.size : SNAPSHOT_CHUNK_SIZE};
        snapshot = text_from(snapshot, write.chunk.size);
        if (!tables_write(store, &write, error)) {
            return false;
        }
    }
    return true;
}

static bool fill(const char *path, struct text snapshot, enum store_state state,
                 struct error *error) {
    struct store *store = database_open(path, false, error);
    if (store == NULL) {
        return false;
    }
    sqlite3_randomness(sizeof store->head.file_id, &store->head.file_id);
    store->head.first_chunk = 1;
    bool good =
        database_run(store, error,
                     "PRAGMA page_size = %d; PRAGMA journal_mode = MEMORY;"
                     "PRAGMA synchronous = OFF; PRAGMA application_id = %d; %s; %s; %s",
                     STORE_PAGE_SIZE, APPLICATION_ID, HEAD_TABLE, CHUNKS_TABLE, JOURNAL_TABLE) &&
        database_put_state(store, state, error) && write_snapshot(store, snapshot, error) &&
        database_run(store, error, "PRAGMA journal_mode = WAL");
    database_close(store);
    return good;
}

// NFS lacks the flag, and FAT lacks links.
static int rename_unless_taken(const char *from, const char *to) {
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    return result != 0 && errno == EINVAL ? link(from, to) : result;
}

bool store_create_as(const char *path, struct text snapshot, enum store_state state,
                     struct error *error) {
    char *temporary = sqlite3_mprintf("%s-new-XXXXXX", path);
    if (temporary == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    int file = mkostemp(temporary, O_CLOEXEC);
    bool good = check_system_call(file, error) && fill(temporary, snapshot, state, error) &&
                check_system_call(fsync(file), error) &&
                check_system_call(rename_unless_taken(temporary, path), error);
    if (file >= 0) {
        (void)close(file);
        (void)unlink(temporary);
    }
    sqlite3_free(temporary);
    return good && sync_parent_folder(path, error);
}
