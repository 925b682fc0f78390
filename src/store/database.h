// The inside of a store, and the calls to SQLite that the files of store/ share.
#pragma once

#include "store/mark.h"
#include "store/store.h"
#include "store/tail.h"

#include <sqlite3.h>
#include <sys/stat.h>

enum {
    APPLICATION_ID = 0x53525644, // "SRVD"
    STORE_PAGE_SIZE = 16384,
};

#define HEAD_TABLE "CREATE TABLE head(file_id, first_chunk, chunk_count, last_commit, checksum)"
#define CHUNKS_TABLE "CREATE TABLE chunks(id INTEGER PRIMARY KEY, checksum, data)"
#define JOURNAL_TABLE "CREATE TABLE journal(id INTEGER PRIMARY KEY, checksum, data)"

// Which chunks are the snapshot, and which commits it holds.
struct head {
    int64_t file_id; // random, and new at each start after a clean close
    int64_t first_chunk, chunk_count;
    int64_t last_commit;
};

struct store {
    sqlite3 *database;
    sqlite3_stmt *insert_commit, *insert_chunk;
    const char *path; // SQLite's copy
    struct file_identity identity;
    char *log_path, *last_path;
    struct head head;
    enum store_state state;
    struct mark mark;

    // As it was found.
    bool had_log, had_empty_log, had_mark, was_unscrubbed;
    enum mark_finding mark_finding;

    // For writing.
    struct tail tail;
    bool has_taken_over;
    bool has_noted_risk; // the mark on the disk shows a commit that was not synced
    bool full_sync;      // as SQLite is set
    int64_t page_size, log_pages;
    struct file_identity log_identity;
    uint64_t head_digest;     // as this process left it in the main file
    int64_t checked_change_s; // the main file's time of change when that digest last held
    struct head next_head;    // of the snapshot that is being written
    int next_format;
};

static inline int64_t checksum_of(struct text data, int64_t id) {
    return (int64_t)text_hash(data, (uint64_t)id);
}

static inline int64_t head_checksum(const struct head *head) {
    return checksum_of((struct text){(const char *)head, sizeof *head}, 0);
}

// `bare` reads the main file alone, with no log and no lock.
struct store *database_open(const char *path, bool bare, struct error *error);
void database_close(struct store *store);

// Describes SQLite's last failure. Always false.
bool database_fail(const struct store *store, struct error *error);
// Fails with errno's text if `result` is negative.
bool check_system_call(int result, struct error *error);
// The format is sqlite3_mprintf's.
PRINTF_LIKE(3)
bool database_run(const struct store *store, struct error *error, const char *format, ...);
// NULL on failure.
sqlite3_stmt *database_prepare(const struct store *store, const char *sql, struct error *error);
// The integers of the first row; zeros if there is none.
bool database_query(const struct store *store, const char *sql, int64_t *values, int count,
                    struct error *error);
// Each is a part of the caller's transaction.
bool database_put_head(const struct store *store, const struct head *head, struct error *error);
bool database_put_state(const struct store *store, enum store_state state, struct error *error);
