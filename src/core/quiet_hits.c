#include "core/quiet_hits.h"

#include "core/gathering.h"

#include <stdlib.h>

enum { WORK_PER_HIT = 15, ROW_MARKS = 1 << 14 };

struct quiet_hits {
    struct gathering gathering;
    struct scene *scene;
    int64_t span_ms; // in which no instance hits twice, and the time makes no difference to a hit
    struct due_hit batch[BLOCK_ROWS];         // in the queue's order
    const struct due_hit *sorted[BLOCK_ROWS]; // those that run now, by effect
    // An actor who has a hit in this run has its mark. Actors may share one, and an old mark may
    // come round again, but that only puts a hit off to the next run.
    uint8_t marks[ROW_MARKS], mark;
    struct hit_plan plans[];
};

struct quiet_hits *quiet_hits_create(const struct rules *rules, const struct reader *lender) {
    const uint32_t count = rules->counts[KIND_EFFECT];
    struct quiet_hits *hits = calloc(1, sizeof *hits + count * sizeof *hits->plans);
    if (hits == NULL) {
        return NULL;
    }
    hits->scene = lender->scene;
    hits->span_ms = MAX_DURATION_MS;
    for (uint32_t i = 0; i < count; i++) {
        if (rules->effects[i].period_ms > 0) {
            hits->plans[i] = hit_plan_of(rules, &rules->effects[i].hit);
            int64_t span_ms = hits->plans[i].reads_clock ? 1 : rules->effects[i].period_ms;
            hits->span_ms = span_ms < hits->span_ms ? span_ms : hits->span_ms;
        }
    }
    if (!gathering_init(&hits->gathering, rules, lender)) {
        free(hits);
        return NULL;
    }
    return hits;
}

void quiet_hits_destroy(struct quiet_hits *hits) {
    if (hits != NULL) {
        gathering_free(&hits->gathering);
        free(hits);
    }
}

int64_t quiet_hits_reach_ms(const struct quiet_hits *hits, uint64_t work_budget) {
    uint64_t most_work = (hits->scene->roster.instances.count + 1) * WORK_PER_HIT;
    return work_budget > 0 ? (hits->span_ms - 1) / (int64_t)(most_work / work_budget + 1) : 0;
}

// Takes the instance out of the queue, so that timers.c runs this hit in its turn.
static void leave_for_its_turn(struct roster *roster, const struct due_hit *hit) {
    struct instance *instance = &roster->instances.pool[hit->link];
    instance->hit_ms = hit->due_ms;
    instance->queued_row = 0;
    roster_wake_by(roster, hit->row, hit->due_ms);
}

// The observer is told at the hit's own time.
static void report_harm(struct scene *scene, const struct due_hit *hit, number amount) {
    const int64_t now_ms = scene->time_ms;
    const struct heading *heading = &scene->binding.rules->effects[hit->effect].heading;
    const struct life_change told = {
        .actor = scene_handle(scene, roster_slot(&scene->roster, hit->row)),
        .amount = amount,
        .cause = dictionary_text(&scene->names, binding_name(&scene->binding, heading)),
        .by = dictionary_text(&scene->names, hit->source),
    };
    scene->time_ms = hit->due_ms;
    scene->observer->life_changed(scene->observer->context, &told);
    scene->time_ms = now_ms;
}

// Hits of different actors, which may run in any order.
struct hit_list {
    const struct due_hit **hits;
    size_t count;
};

static void gather_list(struct gathering *gathering, struct hit_list list) {
    const struct scene *scene = gathering->reader.scene;
    const struct instance *pool = scene->roster.instances.pool;
    const uint32_t effect = list.hits[0]->effect;
    gathering->count = list.count;
    for (size_t lane = 0; lane < list.count; lane++) {
        gathering->rows[lane] = list.hits[lane]->row;
        gathering->sources[lane] = list.hits[lane]->source;
    }
    for (uint32_t fields = scene->binding.rules->effects[effect].hit.own_fields; fields != 0;
         fields &= fields - 1) {
        const uint32_t field = (uint32_t)__builtin_ctz(fields);
        number *out = machine_field(&gathering->reader.machine, BANK_OWN, field);
        if (field >= INSTANCE_FIRST_ARGUMENT) {
            const struct argument_key key =
                argument_key_of(scene, effect, field - INSTANCE_FIRST_ARGUMENT);
            for (size_t lane = 0; lane < list.count; lane++) {
                out[lane] = instance_argument_by(scene, &pool[list.hits[lane]->link], key);
            }
            continue;
        }
        for (size_t lane = 0; lane < list.count; lane++) {
            const struct due_hit *hit = list.hits[lane];
            out[lane] = instance_field(scene, &pool[hit->link], effect, hit->due_ms, field);
        }
    }
}

// They are all of one effect.
static void run_list(struct quiet_hits *hits, struct hit_list list) {
    struct scene *scene = hits->scene;
    struct gathering *gathering = &hits->gathering;
    const struct hit_plan *plan = &hits->plans[list.hits[0]->effect];
    const struct effect_definition *effect = &scene->binding.rules->effects[list.hits[0]->effect];
    gather_list(gathering, list);
    scene->binding.variables[0] = seconds_of(effect->period_ms);
    gathering_run(gathering, &effect->hit, plan);
    if (scene->observer != NULL && effect->hit.writes_life) {
        FOR_EACH_LANE(lane, &gathering->quiet) {
            if (gathering->harms[lane] < 0) {
                report_harm(scene, list.hits[lane], gathering->harms[lane]);
            }
        }
    }
    gathering_write_back(gathering, plan);
    struct mask loud = mask_of_first(list.count);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        loud.words[i] &= ~gathering->quiet.words[i];
    }
    FOR_EACH_LANE(lane, &loud) {
        leave_for_its_turn(&scene->roster, list.hits[lane]);
    }
}

// Sorts the hits by counting, and runs each effect's.
static void run_mixed_list(struct quiet_hits *hits, struct hit_list list) {
    const uint32_t effect_count = hits->scene->binding.rules->counts[KIND_EFFECT];
    const struct due_hit **sorted = hits->sorted;
    uint16_t starts[MAX_EFFECTS + 1] = {0};
    for (size_t i = 0; i < list.count; i++) {
        starts[list.hits[i]->effect]++;
    }
    for (size_t effect = 0; effect < effect_count; effect++) {
        starts[effect + 1] += starts[effect];
    }
    for (size_t i = list.count; i-- > 0;) {
        sorted[--starts[list.hits[i]->effect]] = list.hits[i];
    }
    for (uint32_t effect = 0; effect < effect_count; effect++) {
        if (starts[effect + 1] > starts[effect]) {
            run_list(hits, (struct hit_list){sorted + starts[effect],
                                             (size_t)starts[effect + 1] - starts[effect]});
        }
    }
}

// Runs each actor's first hit in the batch. Its others move to the front. Gives how many those are.
static size_t run_batch(struct quiet_hits *hits, size_t count) {
    struct roster *roster = &hits->scene->roster;
    const uint64_t *downed = roster->table.columns[BUILT_IN_DOWNED].bits;
    const uint64_t *dead = roster->table.columns[BUILT_IN_DEAD].bits;
    const struct schedule schedule = roster->schedule;
    const uint8_t mark = ++hits->mark;
    const struct due_hit *chosen[BLOCK_ROWS];
    const struct due_hit *later[BLOCK_ROWS];
    size_t chosen_count = 0;
    size_t later_count = 0;
    uint32_t differences = 0; // between their effects
    for (const struct due_hit *hit = hits->batch; hit < hits->batch + count; hit++) {
        const size_t row = hit->row;
        if (hits->marks[row % ROW_MARKS] == mark) {
            later[later_count++] = hit;
        } else if (schedule_is_due(&schedule, row, hit->due_ms) ||
                   (downed[row / 64] | dead[row / 64]) >> row % 64 & 1) {
            leave_for_its_turn(roster, hit);
        } else {
            hits->marks[row % ROW_MARKS] = mark;
            differences |= hit->effect ^ hits->batch[0].effect;
            chosen[chosen_count++] = hit;
        }
    }
    if (chosen_count > 0) {
        (differences == 0 ? run_list : run_mixed_list)(hits,
                                                       (struct hit_list){chosen, chosen_count});
    }
    for (size_t i = 0; i < later_count; i++) {
        hits->batch[i] = *later[i];
    }
    return later_count;
}

uint64_t quiet_hits_run(struct quiet_hits *hits, int64_t until_ms) {
    struct roster *roster = &hits->scene->roster;
    uint64_t work = 0;
    for (size_t count = 0;; count = run_batch(hits, count)) {
        count += hit_queue_take(&roster->hits, &roster->instances, hits->scene->time_ms, until_ms,
                                hits->batch + count, BLOCK_ROWS - count);
        if (count == 0) {
            break;
        }
        work += count * WORK_PER_HIT;
    }
    work += hits->gathering.work;
    hits->gathering.work = 0;
    return work;
}
