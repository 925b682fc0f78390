#include "core/scene.h"

#include <stdlib.h>

const char *const ending_names[] = {[ENDING_EXPIRED] = "expired",
                                    [ENDING_REMOVED] = "removed",
                                    [ENDING_REPLACED] = "replaced",
                                    [ENDING_DEATH] = "death"};

struct scene *scene_create(uint64_t hash_seed) {
    struct scene *scene = calloc(1, sizeof *scene);
    if (scene == NULL) {
        return NULL;
    }
    scene->events = (struct event_log){.earliest_id = 1, .ids = &scene->roster.ids};
    if (!roster_init(&scene->roster, hash_seed) || !dictionary_init(&scene->names, hash_seed)) {
        scene_destroy(scene);
        return NULL;
    }
    return scene;
}

void scene_destroy(struct scene *scene) {
    if (scene != NULL) {
        roster_free(&scene->roster);
        free(scene->events.ring);
        free(scene->events.newest);
        free(scene->reactions.items);
        binding_free(&scene->binding);
        dictionary_free(&scene->names);
        free(scene);
    }
}

bool scene_reserve_actor(struct scene *scene, size_t id_size) {
    struct roster *roster = &scene->roster;
    bool moves_cells = roster->table.rows == roster->table.capacity;
    bool has_row = roster_reserve(roster, roster->table.rows + 1);
    if (moves_cells) {
        binding_refresh(&scene->binding, &roster->table);
    }
    return has_row && dictionary_reserve(&roster->ids, id_size);
}

uint32_t scene_add_actor(struct scene *scene, struct text id, uint32_t archetype_name) {
    const struct binding *binding = &scene->binding;
    struct table *table = &scene->roster.table;
    uint32_t slot = roster_add(&scene->roster, id);
    size_t row = roster_row(&scene->roster, slot);
    table_put(table, BUILT_IN_ARCHETYPE, row, archetype_name);
    const number *starts = scene_start_values(scene, row);
    for (uint32_t stat = 0; stat < binding->rules->counts[KIND_STAT]; stat++) {
        if (binding->stats[stat] != NO_COLUMN) {
            table_put(table, binding->stats[stat], row, bits_of_number(starts[stat]));
        }
    }
    scene_equip(scene, row);
    return slot;
}

void scene_remove_actor(struct scene *scene, uint32_t slot) {
    roster_remove(&scene->roster, slot);
    if (roster_shrink(&scene->roster)) {
        binding_refresh(&scene->binding, &scene->roster.table);
    }
}

static uint32_t archetype_of(const struct scene *scene, size_t row) {
    const struct rules *rules = scene->binding.rules;
    uint32_t name = scene->roster.table.columns[BUILT_IN_ARCHETYPE].words[row];
    uint32_t index = 0;
    if (name != binding_name(&scene->binding, &rules->archetypes[0].heading)) {
        (void)rules_find(rules, KIND_ARCHETYPE, dictionary_text(&scene->names, name), &index);
    }
    return index;
}

const number *scene_start_values(const struct scene *scene, size_t row) {
    return scene->binding.rules->archetypes[archetype_of(scene, row)].starts;
}

void scene_equip(struct scene *scene, size_t row) {
    const struct rules *rules = scene->binding.rules;
    struct roster *roster = &scene->roster;
    struct table *table = &roster->table;
    if (rules->varies_by_archetype) {
        instances_outdate(&roster->instances, row); // modifiers may read its constants
        table_put(table, BUILT_IN_ARCHETYPE_INDEX, row,
                  bits_of_number(archetype_of(scene, row) * NUMBER_ONE));
    }
    if (rules->rolls_dice && table_get(table, BUILT_IN_DICE, row) == 0) {
        struct text id = dictionary_text(&roster->ids, roster_slot(roster, row));
        table_put(table, BUILT_IN_DICE, row,
                  bits_of_number(dice_start(scene->dice_seed, id, scene->time_ms)));
    }
    if (scene->binding.counts_time_away && row >= roster->in_play &&
        table_get(table, BUILT_IN_AWAY, row) == 0) {
        table_put(table, BUILT_IN_AWAY, row, scene->time_ms + SINCE_BIAS);
    }
}

void scene_restart_averages(struct scene *scene, size_t row) {
    for (uint32_t i = 0; i < scene->binding.rules->average_count; i++) {
        table_put(&scene->roster.table, scene->binding.stats[HIDDEN_FIRST_AVERAGE + i], row, 0);
    }
}

static void mark_held_names(const struct scene *scene, uint64_t *held) {
    const struct table *table = &scene->roster.table;
    for (uint32_t label = 0; label < scene->binding.name_count; label++) {
        bit_put(held, scene->binding.names[label], true);
    }
    const struct instances *instances = &scene->roster.instances;
    for (size_t link = 1; link <= instances->size; link++) {
        bit_put(held, instances->pool[link].source, true);
    }
    for (size_t link = 1; link <= instances->argument_size; link++) {
        bit_put(held, instances->arguments[link].name, true);
        bit_put(held, instances->arguments[link].row_name, true);
    }
    for (uint64_t id = event_log_first_id(&scene->events); id <= scene->events.last_id; id++) {
        bit_put(held, event_log_at(&scene->events, id)->detail, true);
        bit_put(held, event_log_at(&scene->events, id)->extra, true);
    }
    for (size_t i = 0; i < BUILT_IN_COUNT; i++) {
        for (size_t row = 0; built_in_fields[i].type == VALUE_NAME && row < table->rows; row++) {
            bit_put(held, table->columns[i].words[row], true);
        }
    }
}

void scene_sweep_names(struct scene *scene, bool is_forced) {
    struct dictionary *names = &scene->names;
    // Enough new names must have come to pay for looking at every event and actor.
    size_t allowance =
        FEWEST_SWEPT_NAMES +
        (event_log_size(&scene->events) + scene->roster.table.rows + scene->roster.instances.size) /
            16;
    if (!is_forced && names->listed_count < 2 * scene->names_after_sweep + allowance) {
        return;
    }
    uint64_t *held = calloc(names->slot_count / 64 + 1, sizeof *held);
    if (held == NULL) {
        return;
    }
    mark_held_names(scene, held);
    dictionary_keep_only(names, held);
    free(held);
    scene->names_after_sweep = names->listed_count;
}
