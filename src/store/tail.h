// The tail: the newest small commits, one after another in NAME.db-last, after the mark. Each costs
// one write there, where SQLite would write and sync whole pages of its table. The next write that
// goes through SQLite takes them all along, and the tail starts again from its first byte.
#pragma once

#include "base/buffer.h"
#include "store/identity.h"

struct tail {
    int file;                      // -1 until writing starts
    struct file_identity identity; // with the size that this process has given it
    bool is_open;                  // to new commits
    bool syncs;
    uint64_t seed, first_commit;
    struct buffer entries; // as they are in the file
};

struct tail_cursor {
    struct text rest;
    uint64_t seed, commit; // the next
};

// Opens or makes the file, and leaves its bytes alone. On failure it keeps the one that it had.
bool tail_open_file(struct tail *tail, const char *path, struct error *error);
// Cuts the file off after the mark, and syncs it. The tail must be empty.
bool tail_wipe_file(struct tail *tail, struct error *error);
// False if the file has been moved, deleted or cut.
bool tail_is_in_place(const struct tail *tail, const char *path);
void tail_close(struct tail *tail);

// Call it once its commits are in SQLite. It takes no more until tail_begin.
void tail_empty(struct tail *tail);
// The commits before `first_commit` must be synced if `syncs`. Entries that were written under
// another `seed` are never read.
void tail_begin(struct tail *tail, uint64_t seed, uint64_t first_commit, bool syncs);
// False if it is not open, the commit does not fit, or the write fails. SQLite must then take it.
bool tail_append(struct tail *tail, uint64_t commit, struct text records, bool syncs);

// The file's bytes after the mark, or none if there is no file.
bool tail_read_file(const char *path, struct buffer *entries, struct error *error);
// False at the first entry that is not whole, or is from an earlier round.
bool tail_next(struct tail_cursor *cursor, struct text *records);
