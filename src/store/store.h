// One instance's SQLite file: a snapshot in chunks, and the journal of commits after it. It checks
// those bytes but does not look into them. Every call blocks, and one thread at a time may use it.
//
// A store that is damaged, foreign or from a newer version gives ERROR_STORE_DAMAGED. Any other
// error is a fault of the environment.
#pragma once

#include "base/buffer.h"

enum { STORE_FORMAT = 2 };

struct store;

// How it was left.
enum store_state { STORE_CLOSED, STORE_OPEN, STORE_BACKUP };

// Writes a new store that holds `snapshot`, closed to other users. The file appears whole or not at
// all, and never replaces another.
bool store_create_as(const char *path, struct text snapshot, enum store_state state,
                     struct error *error);

// The same, for a backup.
static inline bool store_create(const char *path, struct text snapshot, struct error *error) {
    return store_create_as(path, snapshot, STORE_BACKUP, error);
}

// Checks its format. With `will_write` it is locked, and refused unless it can be written. Either
// way it stays untouched until store_start_writing.
struct store *store_open(const char *path, bool will_write, struct error *error);
// After store_take_over, this folds the log in and notes a clean close.
void store_close(struct store *store);

bool store_read_snapshot(struct store *store, struct buffer *snapshot, struct error *error);
// The last commit that the snapshot holds.
uint64_t store_snapshot_commit(const struct store *store);

struct journal_end {
    uint64_t last_commit;
    bool was_open;      // its daemon did not close it
    bool has_gone_back; // it is a restored backup, or commits that readers saw may be missing
};
typedef bool commit_reader(void *user, uint64_t commit, struct text records, struct error *error);
// Hands over each commit after the snapshot, in order, and checks that none is missing.
bool store_read_journal(struct store *store, commit_reader *read, void *user,
                        struct journal_end *end, struct error *error);

// Enough to replace the snapshot, which a start may have to do before it takes over.
bool store_start_writing(struct store *store, struct error *error);
// Notes in the main file that it is open, so that a copy without its log is known for one.
bool store_take_over(struct store *store, struct error *error);
// While it is being written: false if SQLite's files have been moved, deleted or overwritten.
bool store_is_in_place(struct store *store);

// What is written at once.
struct store_write {
    uint64_t commit;     // the number of the last one that was sealed
    struct text records; // of that commit, or empty
    // A snapshot holds the world after the `commit` of the write with its first chunk. Its last
    // chunk makes it the store's snapshot, and trims the journal to there.
    struct text chunk;
    bool is_first_chunk, is_last_chunk;
    bool full_sync;
    bool asks_for_scrub; // its last chunk notes in the file that store_scrub must follow
};
// A write that failed may be given again.
bool store_write(struct store *store, const struct store_write *write, struct error *error);
// Rebuilds the file and empties its log and tail, so that none has a byte of anything that was
// deleted.
bool store_scrub(struct store *store, struct error *error);
// Whether an earlier daemon asked for that, and did not get to its end.
bool store_was_left_unscrubbed(const struct store *store);
