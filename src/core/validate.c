// Checks a world's invariants. Each check gives what is wrong, or NULL.
#include "core/state.h"

#include <math.h>

static inline bool value_is_sound(const struct scene *scene, enum value_type type, uint64_t value) {
    switch (type) {
    case VALUE_NUMBER:
        return fabs(number_of_bits(value)) <= NUMBER_MAX;
    case VALUE_REAL:
        return fabs(number_of_bits(value)) <= NUMBER_HUGE;
    case VALUE_SINCE:
        return value <= 2 * MAX_TIME_MS;
    case VALUE_TIME:
        return value <= 2 * MAX_TIME_MS || value == NEVER;
    case VALUE_NAME:
        return value == 0 || dictionary_lists(&scene->names, value);
    default:
        return true;
    }
}

#define FIELD_IS_SOUND(member, bits, name, ...) \
    value_is_sound(scene, FIELD_TYPE(__VA_ARGS__), (uint64_t)record->member) &&
#define DEFINE_CHECK(function, type, FIELDS)                                     \
    static bool function(const struct scene *scene, const struct type *record) { \
        return FIELDS(FIELD_IS_SOUND) true;                                      \
    }

DEFINE_CHECK(instance_is_sound, instance, INSTANCE_FIELDS)
DEFINE_CHECK(argument_is_sound, argument, ARGUMENT_FIELDS)
DEFINE_CHECK(event_is_sound, stored_event, EVENT_FIELDS)

static const char *check_clock(const struct world *world) {
    int64_t now_ms = world->scene->time_ms;
    bool is_sound = now_ms >= 0 && now_ms <= MAX_TIME_MS;
    for (size_t i = 0; is_sound && i <= PULSE_COUNT; i++) {
        const struct looping_timer *timer =
            i < PULSE_COUNT ? &world->subsystem.timers[i] : &world->tick;
        is_sound = timer->interval_ms == 0 ? timer->due_ms == NEVER : timer->due_ms >= now_ms;
        is_sound &= world->scene->fired_ms[i] >= 0 && world->scene->fired_ms[i] <= now_ms;
    }
    for (size_t i = 0; i < world->globals.count; i++) {
        is_sound &= value_is_sound(world->scene, VALUE_NUMBER,
                                   bits_of_number(world->globals.items[i].value));
    }
    return is_sound ? NULL : "the time, a timer or a global is out of range";
}

static inline bool cells_are_sound(const struct scene *scene, const struct column *column,
                                   enum value_type type) {
    const uint64_t absent = column_is_retired(column) ? column_absent_value(column) : 0;
    for (size_t row = 0, rows = scene->roster.table.rows; row < rows; row++) {
        uint64_t value = type == VALUE_NAME ? column->words[row] : (uint64_t)column->times[row];
        if (!value_is_sound(scene, type, value) && value != absent) {
            return false;
        }
    }
    return true;
}

static bool column_is_sound(const struct scene *scene, const struct column *column) {
    const enum value_type type = column->field->type;
    if (!column->is_used || column->cell_bits < (type == VALUE_NAME ? 32 : 64) ||
        type == VALUE_TOTAL) {
        return true;
    }
    return cells_are_sound(scene, column, type);
}

static const char *check_columns(const struct world *world) {
    const struct table *table = &world->scene->roster.table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!column_is_sound(world->scene, &table->columns[i])) {
            return "a cell is out of range";
        }
        for (size_t row = table->rows; row % BLOCK_ROWS != 0; row++) {
            if (table_get(table, i, row) != 0) {
                return "a cell past the last row is set";
            }
        }
    }
    return NULL;
}

static const char *check_rows(const struct world *world) {
    const struct roster *roster = &world->scene->roster;
    const struct column *columns = roster->table.columns;
    if (roster->table.rows != roster->ids.listed_count || roster->in_play > roster->table.rows) {
        return "the actors are miscounted";
    }
    for (size_t row = 0; row < roster->table.rows; row++) {
        uint32_t slot = roster_slot(roster, row);
        if (!dictionary_lists(&roster->ids, slot) || roster_row(roster, slot) != row ||
            roster->ids.entries[slot].text_size > MAX_ID_SIZE ||
            columns[BUILT_IN_ARCHETYPE].words[row] == 0) {
            return "an actor lacks its id or its archetype";
        }
        bool is_downed = roster_is(roster, row, BUILT_IN_DOWNED);
        if ((row >= roster->in_play && roster_is(roster, row, BUILT_IN_PAUSED)) ||
            (is_downed ? roster_is(roster, row, BUILT_IN_DEAD)
                       : columns[BUILT_IN_DOWNED_END].is_used &&
                             columns[BUILT_IN_DOWNED_END].times[row] != 0)) {
            return "an actor's phase or life is impossible";
        }
        number dice = !columns[BUILT_IN_DICE].is_used ? 0 : columns[BUILT_IN_DICE].numbers[row];
        if (dice < 0 || dice > 0x1p53) {
            return "an actor's dice are out of range";
        }
        int64_t wakes_ms = schedule_is_due(&roster->schedule, row, NEVER - 1)
                               ? schedule_get(&roster->schedule, row)
                               : NEVER;
        if (roster_clock_runs(roster, row) ? wakes_ms != roster_next_due_ms(roster, row)
                                           : wakes_ms != NEVER) {
            return "an actor's timer is wrongly scheduled";
        }
    }
    return NULL;
}

static const char *check_instances(const struct world *world) {
    const struct instances *instances = &world->scene->roster.instances;
    const struct table *table = instances->table;
    size_t count = 0;
    size_t flags = 0; // one for each effect of each actor
    for (size_t row = 0; row < table->rows; row++) {
        size_t older_count = 0;
        FOR_EACH_INSTANCE(instance, instances, row) {
            const struct column *column = instance_column(instances, instance);
            const struct instance *next = instances_at(instances, instance->next);
            bool is_flagged = !column_is_sparse(column);
            bool is_last = next == NULL || next->column != instance->column;
            bool has_sound_arguments = true;
            FOR_EACH_ARGUMENT(argument, instances, instance) {
                has_sound_arguments &= argument_is_sound(world->scene, argument);
            }
            if (++count > instances->count || older_count == MAX_INSTANCES ||
                !column_has_instances(column) || !has_sound_arguments ||
                (column->kind != COLUMN_EFFECT &&
                 (!is_last || (instance->arguments != 0) != (column->kind == COLUMN_STAT))) ||
                (is_flagged && !bit_get(column->bits, row)) || instance->stacks == 0 ||
                instance->stacks > MAX_STACKS || (instance->stacks > 1 && !column->has_stacked) ||
                !instance_is_sound(world->scene, instance)) {
                return "an effect instance is impossible";
            }
            older_count = is_last ? 0 : older_count + 1;
            flags += is_flagged && is_last ? 1 : 0;
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        for (size_t row = 0; table->columns[i].kind == COLUMN_EFFECT &&
                             !column_is_sparse(&table->columns[i]) && row < table->rows;
             row += 64) {
            flags -= (size_t)__builtin_popcountll(table->columns[i].bits[row / 64]);
        }
    }
    return count == instances->count && flags == 0 ? NULL : "the effect instances are miscounted";
}

static const char *check_hit_queue(const struct world *world) {
    const struct roster *roster = &world->scene->roster;
    size_t count = 0;
    for (size_t row = 0; roster->hits.rings != NULL && row < roster->table.rows; row++) {
        FOR_EACH_INSTANCE(instance, &roster->instances, row) {
            if (instance->queued_row != 0 &&
                (instance->queued_row != row + 1 || !roster_clock_runs(roster, row))) {
                return "a hit is wrongly queued";
            }
            count += instance->queued_row != 0 ? 1 : 0;
        }
    }
    return count <= hit_queue_count(&roster->hits, &roster->instances, world->scene->time_ms)
               ? NULL
               : "a hit is missing from the queue";
}

static const char *check_events(const struct world *world) {
    const struct event_log *log = &world->scene->events;
    const struct dictionary *ids = log->ids;
    size_t gone = 0; // the actors whose slots wait for their last events
    for (uint32_t slot = 1; slot < ids->slot_count; slot++) {
        gone += ids->entries[slot].text_size > 0 && !ids->entries[slot].is_listed;
    }
    for (uint64_t id = event_log_first_id(log); id <= log->last_id; id++) {
        const struct stored_event *event = event_log_at(log, id);
        if (!event_is_sound(world->scene, event) || event->ending >= ENDING_COUNT ||
            event->slot >= ids->slot_count ||
            (event->slot != 0 && ids->entries[event->slot].text_size == 0) ||
            (event->frees_slot && dictionary_lists(ids, event->slot))) {
            return "an event is impossible";
        }
        gone -= event->frees_slot;
    }
    return gone == 0 ? NULL : "an id is kept for no event";
}

bool world_validate(const struct world *world, struct error *error) {
    static const char *(*const checks[])(const struct world *) = {
        check_clock, check_columns, check_instances, check_rows, check_hit_queue, check_events};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const char *fault = checks[i](world);
        if (fault != NULL) {
            return FAIL(error, ERROR_INVALID, "%s", fault);
        }
    }
    return true;
}
