#include "core/schedule.h"

#include "base/memory.h"

static size_t round_up(size_t nodes) {
    return (nodes + SCHEDULE_FANOUT - 1) / SCHEDULE_FANOUT * SCHEDULE_FANOUT;
}

bool schedule_resize(struct schedule *schedule, size_t rows) {
    if (rows == schedule->capacity) {
        return true;
    }
    struct schedule resized = {.capacity = rows};
    size_t offsets[SCHEDULE_MAX_LEVELS];
    size_t total = 0;
    for (size_t nodes = rows;; nodes = round_up(nodes) / SCHEDULE_FANOUT) {
        offsets[resized.level_count++] = total;
        total += round_up(nodes);
        if (nodes == 1) {
            break;
        }
    }
    int64_t *memory = memory_allocate_aligned(total * sizeof *memory);
    if (memory == NULL) {
        return false;
    }
    for (size_t level = 0; level < resized.level_count; level++) {
        resized.levels[level] = memory + offsets[level];
    }
    for (size_t row = 0;
         row < schedule->capacity && row < rows && schedule_earliest(schedule) != NEVER; row++) {
        schedule_set(&resized, row, schedule_get(schedule, row));
    }
    schedule_free(schedule);
    *schedule = resized;
    return true;
}

void schedule_free(struct schedule *schedule) {
    memory_free_aligned(schedule->levels[0]);
}

static int64_t most_urgent(const int64_t *siblings) {
    int64_t urgency = siblings[0];
#pragma GCC unroll 8
    for (size_t i = 1; i < SCHEDULE_FANOUT; i++) {
        urgency = siblings[i] > urgency ? siblings[i] : urgency;
    }
    return urgency;
}

// Works out a node from its children, and goes on up for as long as that changes anything.
static void update_from(struct schedule *schedule, size_t level, size_t node) {
    for (; level < schedule->level_count; level++, node /= SCHEDULE_FANOUT) {
        int64_t urgency = most_urgent(schedule->levels[level - 1] + node * SCHEDULE_FANOUT);
        if (schedule->levels[level][node] == urgency) {
            return;
        }
        schedule->levels[level][node] = urgency;
    }
}

void schedule_set(struct schedule *schedule, size_t row, int64_t due_ms) {
    if (schedule_get(schedule, row) != due_ms) {
        schedule->levels[0][row] = NEVER - due_ms;
        update_from(schedule, 1, row / SCHEDULE_FANOUT);
    }
}

static unsigned due_among(const int64_t *siblings, int64_t urgency) {
    unsigned bits = 0;
#pragma GCC unroll 8
    for (unsigned i = 1; i <= SCHEDULE_FANOUT; i++) {
        bits = 2 * bits + (siblings[SCHEDULE_FANOUT - i] >= urgency);
    }
    return bits;
}

size_t schedule_first_due(const struct schedule *schedule, int64_t now_ms, struct mask *due) {
    _Static_assert(SCHEDULE_FANOUT * SCHEDULE_FANOUT == 64, "a node of level 2 covers a mask word");
    int64_t urgency = NEVER - now_ms;
    size_t node = 0;
    for (size_t level = schedule->level_count - 1; level-- > 2;) {
        node *= SCHEDULE_FANOUT;
        node += (size_t)__builtin_ctz(due_among(schedule->levels[level] + node, urgency));
    }
    size_t first_word = node / MASK_WORDS * MASK_WORDS;
    *due = (struct mask){0};
    for (; node < first_word + MASK_WORDS; node++) {
        if (schedule->levels[2][node] < urgency) {
            continue;
        }
        unsigned groups = due_among(schedule->levels[1] + node * SCHEDULE_FANOUT, urgency);
        for (; groups != 0; groups &= groups - 1) {
            size_t offset = (size_t)__builtin_ctz(groups) * SCHEDULE_FANOUT;
            uint64_t rows = due_among(schedule->levels[0] + node * 64 + offset, urgency);
            due->words[node - first_word] |= rows << offset;
        }
    }
    return first_word * 64;
}
