#include "core/rebind.h"

#include "core/effects.h"

#include <stdio.h>

// A game hears of the states and effects that go or come back, or it would show the wrong ones.
static void announce(struct scene *scene, size_t index) {
    struct table *table = &scene->roster.table;
    const struct column *column = &table->columns[index];
    bool goes = column_is_retired(column);
    uint32_t name = names_intern(&scene->names, text_of(column->name));
    for (size_t row = 0; row < scene->roster.in_play; row++) {
        if (!bit_get(column->bits, row)) {
            continue;
        }
        if (column->kind == COLUMN_EFFECT) {
            FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, row, (uint32_t)index) {
                scene_record_event(
                    scene,
                    (struct stored_event){.slot = roster_slot(&scene->roster, row),
                                          .detail = name,
                                          .extra = instance_key_name(scene, instance),
                                          .type = goes ? EVENT_EFFECT_ENDED : EVENT_EFFECT_STARTED,
                                          .ending = goes ? ENDING_REMOVED : ENDING_UNKNOWN});
            }
            continue;
        }
        table_put(table, index, row, false);
        if (goes) {
            scene_record_row(scene, EVENT_STATE_LEFT, row, name);
        }
    }
}

static void give_start_values(struct scene *scene, size_t index) {
    struct table *table = &scene->roster.table;
    const struct column *column = &table->columns[index];
    for (size_t row = 0; row < table->rows; row++) {
        if (column->numbers[row] == UNSET) {
            number start = scene_start_values(scene, row)[column->definition];
            table_put(table, index, row, bits_of_number(start));
        }
    }
}

static void note_key(struct column *column, const struct effect_definition *effect) {
    const bool is_argument = effect->key != KEY_NONE && effect->key != KEY_SOURCE;
    if (is_argument) {
        column->key_kind =
            effect->parameters.tables[effect->key] != NO_TABLE ? KEYED_BY_ROW : KEYED_BY_NUMBER;
    } else {
        column->key_kind = effect->key == KEY_SOURCE ? KEYED_BY_SOURCE : KEYLESS;
    }
    (void)snprintf(column->key_argument, sizeof column->key_argument, "%s",
                   is_argument ? effect->parameters.names[effect->key] : "");
}

static void rebind_column(struct scene *scene, size_t index) {
    const struct rules *rules = scene->binding.rules;
    struct column *column = &scene->roster.table.columns[index];
    bool was_retired = column_is_retired(column);
    column->definition = binding_definition(&scene->binding, column);
    if (column->kind == COLUMN_EFFECT && !column_is_retired(column)) {
        note_key(column, &rules->effects[column->definition]);
    }
    if (column->kind == COLUMN_AVERAGE) {
        for (size_t row = 0;
             column_is_retired(column) && !was_retired && row < scene->roster.in_play; row++) {
            table_put(&scene->roster.table, index, row, 0);
        }
    } else if (column->kind != COLUMN_STAT && column_is_retired(column) != was_retired) {
        announce(scene, index);
    }
    if (column_is_retired(column)) {
        return;
    }
    if (column->kind == COLUMN_EFFECT) {
        column->ends_with_life = !rules->effects[column->definition].survives_death;
    } else if (column->kind == COLUMN_STAT) {
        column->ends_with_life = !rules->stats[column->definition].survives_death;
        if (was_retired) {
            give_start_values(scene, index);
        }
    }
}

void scene_rebind(struct scene *scene, const struct binding *binding) {
    struct roster *roster = &scene->roster;
    // With every clock stopped, a retired effect's times mean the same as a bound one's.
    size_t timed_rows = roster->instances.count > 0 ? roster->in_play : 0;
    for (size_t row = 0; row < timed_rows; row++) {
        if (roster_clock_runs(roster, row)) {
            roster_stop_clock(roster, row, scene->time_ms);
        }
    }
    hit_queue_clear(&roster->hits);
    layers_clear(&roster->instances.layers);
    binding_free(&scene->binding);
    scene->binding = *binding;
    for (size_t i = BUILT_IN_COUNT; i < roster->table.column_count; i++) {
        rebind_column(scene, i);
    }
    binding_refresh(&scene->binding, &roster->table);
    scene_set_time(scene, scene->time_ms);
    for (size_t row = 0; row < roster->table.rows; row++) {
        scene_equip(scene, row);
        if (roster->instances.argument_count > 0) {
            instances_find_rows(scene, row);
        }
    }
    for (size_t row = 0; row < timed_rows; row++) {
        effects_conform(scene, row);
        if (roster_clock_runs(roster, row)) {
            roster_start_clock(roster, row, scene->time_ms);
        }
    }
}
