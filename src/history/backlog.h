// The entries that the file does not have yet. They wait for their commit, and then for the file's
// thread. Each snapshot of the store holds them too, so a crash loses none that the journal can no
// longer bring back.
#pragma once

#include "history/entry.h"

// Entries of one commit of the store. It does not change once it is sealed.
struct batch {
    struct batch *next;
    uint64_t serial; // counts from 1
    uint64_t commit; // UINT64_MAX until it is sealed
    int64_t unix_ms;
    bool is_recovered; // after a crash, so the file may have it already
    uint64_t dropped;  // entries for which there was no room
    size_t size;
    char entries[];
};

// Some batches at the front of the backlog.
struct delivery {
    const struct batch *first;
    size_t count;
};

// Starts zeroed.
struct backlog {
    struct batch *first, *first_unsealed, *last;
    uint64_t last_serial;
    size_t batches_size;
    size_t extra_room;  // for recovered entries and erasures' ids, which must crowd out nothing
    struct buffer open; // entries that are in no batch yet
    size_t entry_start; // of the one that is being added
    uint64_t open_dropped;
    uint64_t dropped; // since the daemon started
};

// As the backlog grows, these are dropped in turn.
enum worth { WORTH_DETAIL, WORTH_EVENT, WORTH_DEAD_ACTOR, WORTH_DEATH };

void backlog_free(struct backlog *backlog);
static inline size_t backlog_size(const struct backlog *backlog) {
    return backlog->batches_size + backlog->open.size;
}
void backlog_count_dropped(struct backlog *backlog, size_t count);
// False if there is no room for a few things of that worth, which then count as dropped.
bool backlog_admit(struct backlog *backlog, enum worth worth, size_t count);
// Makes extra room for all that a recovery has brought back so far. The file has most of it as a
// rule, and lacks the newest, which would otherwise be the ones to be dropped.
void backlog_excuse_recovered(struct backlog *backlog);
// The entry's fields are put into the buffer that this gives, until backlog_end_entry.
static inline struct buffer *backlog_begin_entry(struct backlog *backlog, unsigned type,
                                                 int64_t time_ms, struct text actor) {
    backlog->entry_start = backlog->open.size;
    entry_begin(&backlog->open, type, time_ms, actor);
    return &backlog->open;
}
void backlog_end_entry(struct backlog *backlog);

static inline bool backlog_has_unsealed(const struct backlog *backlog) {
    return backlog->open.size > 0 || backlog->open_dropped > 0 || backlog->first_unsealed != NULL;
}
// Gives a commit to all that was added since the last seal.
void backlog_seal(struct backlog *backlog, uint64_t commit, int64_t unix_ms, bool is_recovered);
// The oldest batches, up to `done_commit`: a transaction's worth, and never half of a commit.
struct delivery backlog_deliver(const struct backlog *backlog, uint64_t done_commit);
void backlog_drop_delivered(struct backlog *backlog, struct delivery delivery);

// Appends about `wanted_size` bytes of the batches up to `commit`, and returns whether there are
// more. `*saved_serial` starts at 0. Batches that are delivered between two calls are left out.
bool backlog_save(const struct backlog *backlog, uint64_t commit, uint64_t *saved_serial,
                  size_t wanted_size, struct buffer *out);
void backlog_load(struct backlog *backlog, struct text saved);
