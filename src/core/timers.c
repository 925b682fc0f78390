#include "core/timers.h"

#include <stdlib.h>

enum { WORK_PER_INSTANCE = 10 };

struct due_instance {
    uint32_t link;
    uint32_t next; // the next actor's, of the same effect
    uint16_t lane;
    bool has_younger; // in the next place, of the same actor and effect
};

// The rows of one block that have a timer due, and which effects hit or end for any of them.
struct due_block {
    size_t first_row;
    struct mask rows;
    struct effect_set effects, endings;
    bool has_layers; // some actor has several instances of one effect due
};

bool timers_reserve(struct timers *timers) {
    return ARRAY_RESERVE(timers->due, timers->capacity, 2 * BLOCK_ROWS);
}

void timers_free(struct timers *timers) {
    free(timers->due);
}

// An effect's list has each actor's oldest instance that is due.
static inline void add_to_list(struct timers *timers, struct due_block *block, uint32_t effect,
                               uint32_t place) {
    struct due_instance *due = timers->due;
    if (!bit_get(block->effects.words, effect)) {
        bit_put(block->effects.words, effect, true);
        timers->first[effect] = timers->last[effect] = place;
    } else if (due[timers->last[effect]].lane == due[place].lane) {
        due[place - 1].has_younger = block->has_layers = true;
    } else {
        due[timers->last[effect]].next = place;
        timers->last[effect] = place;
    }
}

static void list_due_instances(struct timers *timers, struct runner *runner,
                               struct due_block *block) {
    const struct instances *instances = &runner->scene->roster.instances;
    const int64_t now_ms = runner->scene->time_ms;
    uint32_t count = 0;
    FOR_EACH_LANE(lane, &block->rows) {
        FOR_EACH_INSTANCE(instance, instances, block->first_row + lane) {
            uint32_t effect = instance_column(instances, instance)->definition;
            runner->work += WORK_PER_INSTANCE;
            if (instance_due_ms(instance) > now_ms || effect == RETIRED) {
                continue;
            }
            if (count + 2 > timers->capacity &&
                !ARRAY_RESERVE(timers->due, timers->capacity, count + 2)) {
                runner->scene->has_lost_work = true;
                return;
            }
            timers->due[++count] = (struct due_instance){(uint32_t)(instance - instances->pool),
                                                         .lane = (uint16_t)lane};
            add_to_list(timers, block, effect, count);
            if (instance->end_ms <= now_ms) {
                bit_put(block->endings.words, effect, true);
            }
        }
    }
}

// What ran earlier at this instant may have ended or renewed an instance, so its time is read anew.
static void fire_hits(const struct timers *timers, struct runner *runner, size_t first_row,
                      uint32_t effect) {
    struct scene *scene = runner->scene;
    const struct effect_definition *definition = &scene->binding.rules->effects[effect];
    const int64_t now_ms = scene->time_ms;
    const int64_t next_ms = definition->period_ms > 0 ? now_ms + definition->period_ms : NEVER;
    number *bank = machine_field(&runner->own.machine, BANK_OWN, 0);
    struct mask hit = {0};
    uint32_t sources[BLOCK_ROWS];
    for (uint32_t i = timers->first[effect]; i != 0; i = timers->due[i].next) {
        struct instance *instance = &scene->roster.instances.pool[timers->due[i].link];
        size_t lane = timers->due[i].lane;
        if (instance->hit_ms <= now_ms) {
            instance->hit_ms = next_ms;
            sources[lane] = instance->source;
            instance_read(scene, instance, effect, now_ms, definition->hit.own_fields, bank + lane,
                          BLOCK_ROWS);
            bit_put(hit.words, lane, true);
        }
    }
    roster_keep_pulsing(&scene->roster, first_row, definition->while_downed, &hit);
    if (mask_any(&hit)) {
        const number dt = seconds_of(definition->period_ms);
        const struct job job = {NULL,
                                &dt,
                                1,
                                &definition->hit,
                                binding_name(&scene->binding, &definition->heading),
                                .sources = sources};
        runner_run(runner, first_row, &hit, &job);
    }
}

static void fire_ends(const struct timers *timers, struct runner *runner, size_t first_row,
                      uint32_t effect) {
    struct scene *scene = runner->scene;
    const struct effect_definition *definition = &scene->binding.rules->effects[effect];
    struct mask ended = {0};
    uint32_t sources[BLOCK_ROWS];
    for (uint32_t i = timers->first[effect]; i != 0; i = timers->due[i].next) {
        const struct instance *instance = &scene->roster.instances.pool[timers->due[i].link];
        size_t lane = timers->due[i].lane;
        if (instance->end_ms <= scene->time_ms) {
            sources[lane] = instance->source;
            bit_put(ended.words, lane, true);
            effect_end_instance(scene, first_row + lane, instance, ENDING_EXPIRED, 0);
        }
    }
    if (mask_any(&ended)) {
        const struct job job = {.cause = binding_name(&scene->binding, &definition->heading),
                                .sources = sources,
                                .steps = &definition->settles};
        runner_run(runner, first_row, &ended, &job);
    }
}

// Moves an effect's list on to each actor's next instance. False if nobody has one.
static bool turn_to_younger(struct timers *timers, uint32_t effect) {
    uint32_t *from = &timers->first[effect];
    for (uint32_t i = *from; i != 0; i = timers->due[i].next) {
        if (timers->due[i].has_younger) {
            *from = i + 1;
            from = &timers->due[i + 1].next;
        }
    }
    *from = 0;
    return timers->first[effect] != 0;
}

static void fire_downed_timers(struct runner *runner, const struct due_block *block) {
    const struct table *table = &runner->scene->roster.table;
    struct mask downed = *table_flags(table, BUILT_IN_DOWNED, block->first_row);
    mask_intersect(&downed, &block->rows);
    FOR_EACH_LANE(lane, &downed) {
        size_t row = block->first_row + lane;
        if (table->columns[BUILT_IN_DOWNED_END].times[row] <= runner->scene->time_ms) {
            const struct job job = {.cause = table->columns[BUILT_IN_DOWNED_CAUSE].words[row],
                                    .by = table->columns[BUILT_IN_DOWNED_BY].words[row],
                                    .is_fatal = true};
            (void)runner_run_row(runner, row, &job);
        }
    }
}

// Hands the instances that have just hit to the queue.
static void queue_next_hits(struct scene *scene, size_t row) {
    struct roster *roster = &scene->roster;
    FOR_EACH_INSTANCE(instance, &roster->instances, row) {
        const uint32_t effect = instance_column(&roster->instances, instance)->definition;
        const int64_t wait_ms = instance->hit_ms - scene->time_ms;
        if (effect != RETIRED && instance->queued_row == 0 &&
            wait_ms == scene->binding.rules->effects[effect].period_ms) {
            hit_queue_offer(&roster->hits, &roster->instances, row, instance, wait_ms);
        }
    }
}

// What a hit applies is due later than now, so the instances found at the start are all there are.
void timers_fire(struct timers *timers, struct runner *runner) {
    struct roster *roster = &runner->scene->roster;
    const int64_t now_ms = runner->scene->time_ms;
    while (schedule_earliest(&roster->schedule) <= now_ms) {
        struct due_block block = {0};
        block.first_row = schedule_first_due(&roster->schedule, now_ms, &block.rows);
        instances_will_hit(&roster->instances, block.first_row);
        list_due_instances(timers, runner, &block);
        FOR_EACH_MEMBER(effect, block.effects.words) {
            do {
                fire_hits(timers, runner, block.first_row, (uint32_t)effect);
                if (bit_get(block.endings.words, effect)) {
                    fire_ends(timers, runner, block.first_row, (uint32_t)effect);
                }
            } while (block.has_layers && turn_to_younger(timers, (uint32_t)effect));
        }
        fire_downed_timers(runner, &block);
        FOR_EACH_LANE(lane, &block.rows) {
            const size_t row = block.first_row + lane;
            queue_next_hits(runner->scene, row);
            schedule_set(&roster->schedule, row, roster_next_due_ms(roster, row));
        }
    }
}
