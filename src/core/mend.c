#include "core/mend.h"

#include "core/departures.h"
#include "core/effects.h"
#include "core/import.h"
#include "core/life.h"
#include "core/state.h"

// An actor under repair, with what the game has been told of it.
struct repair {
    struct world *world;
    actor_handle actor;
    size_t row;
    enum life life;
    uint64_t states[MAX_STATES / 64];
    uint64_t revision;
};

static struct repair begin_repair(struct world *world, actor_handle actor) {
    struct repair repair = {world, actor, row_of(world, actor), actor_status(world, actor).life};
    repair.revision = actor_revision(world, actor);
    for (uint32_t state = 0; state < rules_of(world)->counts[KIND_STATE]; state++) {
        bit_put(repair.states, state, actor_in_state(world, actor, state));
    }
    return repair;
}

static void announce_life(const struct repair *repair) {
    struct scene *scene = repair->world->scene;
    const struct table *table = &scene->roster.table;
    enum life life = actor_status(repair->world, repair->actor).life;
    if (life == repair->life) {
        return;
    }
    if (repair->life == LIFE_DEAD || life == LIFE_ALIVE) {
        scene_record_row(scene, repair->life == LIFE_DEAD ? EVENT_RESPAWNED : EVENT_REVIVED,
                         repair->row, 0);
    }
    if (life != LIFE_ALIVE) {
        scene_record_event(
            scene,
            (struct stored_event){.type = life == LIFE_DEAD ? EVENT_DIED : EVENT_DOWNED,
                                  .slot = slot_of(repair->actor),
                                  .detail = scene->binding.names[LABEL_COMMAND],
                                  .extra = table->columns[BUILT_IN_DOWNED_BY].words[repair->row]});
    }
}

// Clamps the stats and judges the states, with no events. The last step, for life, is left out.
static void settle_quietly(struct world *world, size_t row) {
    const struct rules *rules = rules_of(world);
    const struct table *table = &world->scene->roster.table;
    for (size_t column = BUILT_IN_COUNT; column < table->column_count; column++) {
        watch_notify(&table->watch, column, row);
    }
    for (uint32_t step = 0; step + 1 < rules->step_count; step++) {
        (void)reader_run(world->runner->reader, row, &rules->steps[step]);
    }
}

static void end_repair(const struct repair *repair) {
    struct world *world = repair->world;
    struct scene *scene = world->scene;
    const struct rules *rules = rules_of(world);
    settle_quietly(world, repair->row);
    // It is later than every export so far, whatever it has been put back to.
    actor_revise(world, repair->actor, repair->revision + 1 - actor_revision(world, repair->actor));
    if (!is_in_play(world, repair->actor)) {
        return;
    }
    announce_life(repair);
    for (uint32_t state = 0; state < rules->counts[KIND_STATE]; state++) {
        bool holds = actor_in_state(world, repair->actor, state);
        if (holds != bit_get(repair->states, state)) {
            scene_record_row(scene, holds ? EVENT_STATE_ENTERED : EVENT_STATE_LEFT, repair->row,
                             binding_name(&scene->binding, &rules->states[state].heading));
        }
    }
    (void)runner_run_row(
        world->runner, repair->row,
        &(struct job){.cause = scene->binding.names[LABEL_COMMAND], .steps = &rules->all_steps});
}

static bool check_life(const struct world *world, actor_handle actor, const struct mending *mending,
                       struct error *error) {
    const struct rules *rules = rules_of(world);
    if (!rules_have_life(rules)) {
        return true;
    }
    uint32_t stat = rules->life.stat;
    const char *name = rules->stats[stat].heading.name;
    struct actor_status status = actor_status(world, actor);
    number min = 0;
    number max = 0;
    actor_bounds(world, actor, stat, &min, &max);
    if (mending->raises) {
        return (mending->is_set[stat] ? mending->values[stat] : actor_stat(world, actor, stat)) >
                   min ||
               FAIL(error, ERROR_INVALID, "it needs %s above %s to live; mend that too", name,
                    number_format(min).string);
    }
    return status.life != LIFE_DEAD || !mending->is_set[stat] ||
           FAIL(error, ERROR_DEAD, "'%s' is dead; add `life alive` to raise it", SHOW(status.id));
}

// Has the game told that these effects of an actor in play have started, or that they have ended.
static void announce_effects(const struct repair *repair, const struct effect_set *effects,
                             enum event_type type) {
    struct scene *scene = repair->world->scene;
    const struct rules *rules = scene->binding.rules;
    // In the rules' order, since that of a chain differs after a load, and a replay must not.
    for (uint32_t effect = 0; effect < rules->counts[KIND_EFFECT]; effect++) {
        if (!is_in_play(repair->world, repair->actor) || !bit_get(effects->words, effect)) {
            continue;
        }
        FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, repair->row,
                             scene->binding.effects[effect]) {
            scene_record_event(
                scene, (struct stored_event){
                           .type = (uint8_t)type,
                           .slot = slot_of(repair->actor),
                           .detail = binding_name(&scene->binding, &rules->effects[effect].heading),
                           .extra = instance_key_name(scene, instance),
                           .ending = type == EVENT_EFFECT_ENDED ? ENDING_REMOVED : ENDING_UNKNOWN});
        }
    }
}

bool actor_mend(struct world *world, actor_handle actor, const struct mending *mending,
                struct error *error) {
    struct scene *scene = world->scene;
    struct instances *instances = &scene->roster.instances;
    if (!world_check_idle(world, error) || !world_make_room(world, error) ||
        !check_life(world, actor, mending, error)) {
        return false;
    }
    struct repair repair = begin_repair(world, actor);
    announce_effects(&repair, &mending->removed, EVENT_EFFECT_ENDED);
    FOR_EACH_MEMBER(effect, mending->removed.words) {
        const struct instance *instance = NULL;
        while ((instance = instances_find(instances, repair.row, scene->binding.effects[effect]))) {
            instances_remove(instances, repair.row, instance);
        }
    }
    if (mending->raises) {
        life_restore(scene, repair.row);
    }
    for (uint32_t stat = 0; stat < rules_of(world)->counts[KIND_STAT]; stat++) {
        if (mending->is_set[stat]) {
            table_put(&scene->roster.table, scene->binding.stats[stat], repair.row,
                      bits_of_number(mending->values[stat]));
        }
    }
    if (roster_clock_runs(&scene->roster, repair.row)) {
        schedule_set(&scene->roster.schedule, repair.row,
                     roster_next_due_ms(&scene->roster, repair.row));
    }
    end_repair(&repair);
    return true;
}

// What an export lacks is as it would be after an import.
static void replace_values(struct scene *scene, size_t row, const struct arrival *arrival) {
    const struct binding *binding = &scene->binding;
    struct table *table = &scene->roster.table;
    number old[MAX_STATS] = {0};
    for (uint32_t stat = 0; stat < binding->rules->counts[KIND_STAT]; stat++) {
        old[stat] = binding->columns[stat] != NULL ? binding->columns[stat][row] : 0;
    }
    instances_remove_where(&scene->roster.instances, row, NULL);
    table_put(table, BUILT_IN_ARCHETYPE, row, arrival->built_in[BUILT_IN_ARCHETYPE]);
    const number *starts = scene_start_values(scene, row);
    for (size_t i = BUILT_IN_COUNT; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column_has_instances(column)) {
            bool has_start = column->kind == COLUMN_STAT && !column_is_retired(column);
            table_put(table, i, row,
                      has_start ? bits_of_number(starts[column->definition])
                                : column_absent_value(column));
        }
    }
    uint64_t away = table_get(table, BUILT_IN_AWAY, row);
    arrival_write(arrival, scene, row);
    table_put(table, BUILT_IN_AWAY, row, away); // it has not come or gone
    effects_conform(scene, row);
    for (uint32_t stat = 0; stat < binding->rules->counts[KIND_STAT]; stat++) {
        if (binding->rules->stats[stat].is_input) {
            table_put(table, binding->stats[stat], row, bits_of_number(old[stat]));
        }
    }
}

bool actor_restore(struct world *world, struct text id, struct text exported, struct error *error) {
    struct scene *scene = world->scene;
    struct arrival arrival = {0};
    actor_handle actor = actor_find(world, id);
    if (actor == NO_ACTOR) {
        return actor_import(world, id, exported, false, &actor, error);
    }
    bool good = world_check_idle(world, error) && world_make_room(world, error) &&
                arrival_read(&arrival, scene, exported, error);
    if (good) {
        struct effect_set all;
        memset(&all, UINT8_MAX, sizeof all);
        struct repair repair = begin_repair(world, actor);
        bool clock_runs = roster_clock_runs(&scene->roster, repair.row);
        announce_effects(&repair, &all, EVENT_EFFECT_ENDED);
        if (clock_runs) {
            roster_stop_clock(&scene->roster, repair.row, scene->time_ms);
        }
        replace_values(scene, repair.row, &arrival);
        if (clock_runs) {
            roster_start_clock(&scene->roster, repair.row, scene->time_ms);
        }
        announce_effects(&repair, &all, EVENT_EFFECT_STARTED);
        end_repair(&repair);
    }
    arrival_free(&arrival);
    world_sweep_names(world);
    return good;
}
