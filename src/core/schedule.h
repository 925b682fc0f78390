// When each row next has a timer due: a tournament tree over the rows. Rows that are due together
// come out a block at a time, so that their effects run together, and always in row order.
// The hit queue uses one too, with a row for each of its rings.
#pragma once

#include "core/subsystem.h"
#include "rules/interpreter.h"

enum { SCHEDULE_FANOUT = 8, SCHEDULE_MAX_LEVELS = 10 };

// A node holds NEVER minus the earliest time below it, so untouched memory means nothing is due.
struct schedule {
    int64_t *levels[SCHEDULE_MAX_LEVELS]; // the first has a node for each row; the last is the root
    size_t level_count;
    size_t capacity;
};

bool schedule_resize(struct schedule *schedule, size_t rows);
void schedule_free(struct schedule *schedule);
void schedule_set(struct schedule *schedule, size_t row, int64_t due_ms);
// The first block that has rows due by `now_ms`, and those rows. There must be one.
size_t schedule_first_due(const struct schedule *schedule, int64_t now_ms, struct mask *due);

static inline int64_t schedule_get(const struct schedule *schedule, size_t row) {
    return NEVER - schedule->levels[0][row];
}

// It asks first of the node above 64 rows, since there are few of those and they stay in the cache.
static inline bool schedule_is_due(const struct schedule *schedule, size_t row, int64_t by_ms) {
    return NEVER - schedule->levels[2][row / 64] <= by_ms && schedule_get(schedule, row) <= by_ms;
}

static inline int64_t schedule_earliest(const struct schedule *schedule) {
    return NEVER - schedule->levels[schedule->level_count - 1][0];
}
