#include "core/roster.h"

#include <assert.h>

bool roster_init(struct roster *roster, uint64_t hash_seed) {
    *roster = (struct roster){0};
    return table_init(&roster->table) && instances_init(&roster->instances, &roster->table) &&
           dictionary_init(&roster->ids, hash_seed) && roster_reserve(roster, 1);
}

void roster_free(struct roster *roster) {
    table_free(&roster->table);
    instances_free(&roster->instances);
    schedule_free(&roster->schedule);
    hit_queue_clear(&roster->hits);
    dictionary_free(&roster->ids);
}

bool roster_reserve(struct roster *roster, size_t rows) {
    return (rows <= roster->table.capacity &&
            roster->schedule.capacity == roster->table.capacity) ||
           (table_reserve(&roster->table, rows) &&
            schedule_resize(&roster->schedule, roster->table.capacity));
}

uint32_t roster_add(struct roster *roster, struct text id) {
    struct table *table = &roster->table;
    uint32_t slot = dictionary_add(&roster->ids, id);
    size_t row = table->rows++;
    assert(slot != 0 && row < table->capacity);
    roster->ids.entries[slot].value = LOW_BITS(row, SLOT_BITS);
    table_put(table, BUILT_IN_SLOT, row, slot);
    for (size_t i = 0; i < table->used_count; i++) {
        const struct column *column = &table->columns[table->used[i]];
        if (column_is_retired(column)) {
            table_put(table, table->used[i], row, column_absent_value(column));
        }
    }
    return slot;
}

static void flip_flags(struct roster *roster, size_t a, size_t b) {
    if (roster->instances.count > 0) {
        instances_flip_flags(&roster->instances, a);
        instances_flip_flags(&roster->instances, b);
    }
}

// Swaps places with whoever is there. The actor's clock is stopped, so only the other can have a
// timer.
static void move_to(struct roster *roster, uint32_t slot, size_t row) {
    size_t old_row = roster_row(roster, slot);
    if (old_row == row) {
        return;
    }
    roster->ids.entries[roster_slot(roster, row)].value = LOW_BITS(old_row, SLOT_BITS);
    roster->ids.entries[slot].value = LOW_BITS(row, SLOT_BITS);
    flip_flags(roster, old_row, row);
    table_swap_rows(&roster->table, old_row, row);
    flip_flags(roster, old_row, row);
    schedule_set(&roster->schedule, old_row, schedule_get(&roster->schedule, row));
    schedule_set(&roster->schedule, row, NEVER);
}

void roster_enter_play(struct roster *roster, uint32_t slot) {
    assert(roster_row(roster, slot) >= roster->in_play);
    move_to(roster, slot, roster->in_play++);
}

void roster_park(struct roster *roster, uint32_t slot, int64_t now_ms) {
    size_t row = roster_row(roster, slot);
    assert(row < roster->in_play);
    if (roster->table.rows > FEWEST_UNCACHED_ROWS) {
        table_prefetch_row(&roster->table, row);
        __builtin_prefetch(&roster->schedule.levels[0][row]);
    }
    if (roster_clock_runs(roster, row)) {
        roster_stop_clock(roster, row, now_ms);
    }
    table_put(&roster->table, BUILT_IN_PAUSED, row, false);
    move_to(roster, slot, --roster->in_play);
}

void roster_remove(struct roster *roster, uint32_t slot) {
    assert(roster_row(roster, slot) >= roster->in_play);
    move_to(roster, slot, roster->table.rows - 1);
    instances_remove_where(&roster->instances, roster->table.rows - 1, NULL);
    table_drop_last_row(&roster->table);
    dictionary_unlist(&roster->ids, slot);
}

struct mask roster_in_play(const struct roster *roster, size_t first_row) {
    return mask_of_first(roster->in_play > first_row ? roster->in_play - first_row : 0);
}

bool roster_column(struct roster *roster, enum column_kind kind, struct text name,
                   struct error *error) {
    struct table *table = &roster->table;
    struct instances *instances = &roster->instances;
    uint32_t index = 0;
    if (!table_column(table, kind, name, false, &index, error)) {
        return false;
    }
    if (!column_is_sparse(&table->columns[index])) {
        return true;
    }
    if (!table_give_cells(table, index)) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t row = 0; row < table->rows; row++) {
        struct instance *instance = instances_at(instances, instances_first(instances, row));
        while (instance != NULL && instance->column != index) {
            instance = instances_at(instances, instance->next);
        }
        if (instance != NULL) {
            table_put(table, index, row,
                      kind == COLUMN_EFFECT ? 1 : instances_sparse_value(instances, instance));
        }
        if (instance != NULL && kind != COLUMN_EFFECT) {
            instances_remove(instances, row, instance);
        }
    }
    return true;
}

bool roster_shrink(struct roster *roster) {
    if (!table_shrink(&roster->table)) {
        return false;
    }
    (void)schedule_resize(&roster->schedule, roster->table.capacity);
    return true;
}

size_t roster_purge(struct roster *roster) {
    uint16_t new_indexes[MAX_COLUMNS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < roster->table.column_count; i++) {
        const struct column *column = &roster->table.columns[i];
        count += column_is_retired(column) && column->kind != COLUMN_AVERAGE ? 1 : 0;
    }
    for (size_t row = 0; row < roster->table.rows; row++) {
        instances_remove_where(&roster->instances, row, column_is_retired);
    }
    table_purge(&roster->table, new_indexes);
    instances_renumber(&roster->instances, new_indexes);
    return count;
}

static int64_t shifted(int64_t time_ms, int64_t by_ms) {
    return time_ms == NEVER ? NEVER : time_ms + by_ms > 0 ? time_ms + by_ms : 0;
}

static void shift_times(struct roster *roster, size_t row, int64_t by_ms) {
    if (roster_is(roster, row, BUILT_IN_DOWNED)) {
        int64_t end_ms = roster->table.columns[BUILT_IN_DOWNED_END].times[row];
        table_put(&roster->table, BUILT_IN_DOWNED_END, row, shifted(end_ms, by_ms));
    }
    FOR_EACH_INSTANCE(instance, &roster->instances, row) {
        if (!column_is_retired(instance_column(&roster->instances, instance))) {
            instances_will_change(&roster->instances, row, instance);
            instance->end_ms = shifted(instance->end_ms, by_ms);
            instance->hit_ms = shifted(instance->hit_ms, by_ms);
            instance->queued_row = 0;
        }
    }
}

void roster_stop_clock(struct roster *roster, size_t row, int64_t now_ms) {
    shift_times(roster, row, -now_ms);
    schedule_set(&roster->schedule, row, NEVER);
}

void roster_start_clock(struct roster *roster, size_t row, int64_t now_ms) {
    shift_times(roster, row, now_ms);
    schedule_set(&roster->schedule, row, roster_next_due_ms(roster, row));
}

void roster_forget_time(struct roster *roster, size_t row, int64_t due_ms, int64_t now_ms) {
    // A row that is due now is scheduled anew once its timers have run.
    if (due_ms > now_ms && due_ms != NEVER && due_ms == schedule_get(&roster->schedule, row)) {
        schedule_set(&roster->schedule, row, roster_next_due_ms(roster, row));
    }
}

void roster_wake_by(struct roster *roster, size_t row, int64_t due_ms) {
    if (roster_clock_runs(roster, row) && due_ms < schedule_get(&roster->schedule, row)) {
        schedule_set(&roster->schedule, row, due_ms);
    }
}
