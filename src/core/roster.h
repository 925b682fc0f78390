// All the actors: their ids, their rows of values, their effect instances and their timers. The
// rows of those in play come first, so that a pulse never meets a parked one.
#pragma once

#include "core/hit_queue.h"

// Fewer actors than this stay in the cache, so prefetching would only cost.
enum { FEWEST_UNCACHED_ROWS = 4096 };

// It points into itself, so it may not move.
struct roster {
    struct table table;
    struct instances instances;
    struct schedule schedule;
    struct hit_queue hits;
    struct dictionary ids; // an actor keeps its slot for life; the slot's value is its row
    size_t in_play;
};

static inline size_t roster_row(const struct roster *roster, uint32_t slot) {
    return roster->ids.entries[slot].value;
}

static inline uint32_t roster_slot(const struct roster *roster, size_t row) {
    return roster->table.columns[BUILT_IN_SLOT].words[row];
}

static inline bool roster_is(const struct roster *roster, size_t row, enum built_in flag) {
    return table_flag(&roster->table, flag, row);
}

static inline bool roster_clock_runs(const struct roster *roster, size_t row) {
    return row < roster->in_play && !roster_is(roster, row, BUILT_IN_PAUSED);
}

// Takes out of `rows` those that have the flag.
static inline void roster_leave_out(const struct roster *roster, enum built_in flag,
                                    size_t first_row, struct mask *rows) {
    const struct mask *flags = table_flags(&roster->table, flag, first_row);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        rows->words[i] &= ~flags->words[i];
    }
}

// Keeps those who take pulses and hits.
static inline void roster_keep_pulsing(const struct roster *roster, size_t first_row,
                                       bool with_downed, struct mask *rows) {
    const struct table *table = &roster->table;
    const struct mask *paused = table_flags(table, BUILT_IN_PAUSED, first_row);
    const struct mask *dead = table_flags(table, BUILT_IN_DEAD, first_row);
    const struct mask *downed = with_downed ? dead : table_flags(table, BUILT_IN_DOWNED, first_row);
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        rows->words[i] &= ~(paused->words[i] | dead->words[i] | downed->words[i]);
    }
}

// When the downed timer or an instance of a bound effect is next due, or NEVER. Hits that are
// queued do not count.
static inline int64_t roster_next_due_ms(const struct roster *roster, size_t row) {
    int64_t due_ms = roster_is(roster, row, BUILT_IN_DOWNED)
                         ? roster->table.columns[BUILT_IN_DOWNED_END].times[row]
                         : NEVER;
    FOR_EACH_INSTANCE(instance, &roster->instances, row) {
        if (instance_due_ms(instance) < due_ms &&
            !column_is_retired(instance_column(&roster->instances, instance))) {
            due_ms = instance_due_ms(instance);
        }
    }
    return due_ms;
}

bool roster_init(struct roster *roster, uint64_t hash_seed);
void roster_free(struct roster *roster);
// Makes room for `rows` in all. It may move the columns' cells, even if it fails.
bool roster_reserve(struct roster *roster, size_t rows);
// Adds a parked row with no values, and gives its slot. There must be room for it and its id.
uint32_t roster_add(struct roster *roster, struct text id);
// These two leave the actor's clock stopped.
void roster_enter_play(struct roster *roster, uint32_t slot);
void roster_park(struct roster *roster, uint32_t slot, int64_t now_ms);
// Removes a parked actor. Its slot is left unlisted, for the caller to release.
void roster_remove(struct roster *roster, uint32_t slot);
// Those in play of the block that starts at `first_row`.
struct mask roster_in_play(const struct roster *roster, size_t first_row);
// Makes sure that there is such a column, and that it is not sparse. No value changes.
bool roster_column(struct roster *roster, enum column_kind kind, struct text name,
                   struct error *error);
// Gives memory back, if most actors have gone. True if that moved the cells.
bool roster_shrink(struct roster *roster);
// Removes the retired columns and their instances. Gives how many went.
size_t roster_purge(struct roster *roster);

// Move a row's times from the world's clock to one that stands at 0, and back.
void roster_stop_clock(struct roster *roster, size_t row, int64_t now_ms);
void roster_start_clock(struct roster *roster, size_t row, int64_t now_ms);
// After a timer of the row that was due then has gone, or has been put off.
void roster_forget_time(struct roster *roster, size_t row, int64_t due_ms, int64_t now_ms);
// After a timer of the row has been set for then.
void roster_wake_by(struct roster *roster, size_t row, int64_t due_ms);
