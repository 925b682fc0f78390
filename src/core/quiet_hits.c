#include "core/quiet_hits.h"

#include "core/gathering.h"

#include <stdlib.h>

enum { WORK_PER_HIT = 30 };

// The timers that come next for some of the actors that are due.
struct quiet_hits {
    struct gathering gathering;
    struct scene *scene;
    int64_t span_ms; // in which no instance hits twice, and the time makes no difference to a hit
    // By place in the batch.
    uint32_t rows[BLOCK_ROWS];
    int64_t due_ms[BLOCK_ROWS];
    int64_t later_ms[BLOCK_ROWS]; // the first timer but for the chosen hit
    uint32_t links[BLOCK_ROWS];   // the instance whose hit is chosen
    uint16_t next[BLOCK_ROWS];    // the place before it in its effect's list
    // The places whose next timer is within reach, and has yet to be looked at.
    uint16_t waiting[BLOCK_ROWS];
    size_t waiting_count;
    struct {
        uint16_t last, count;
    } lists[MAX_EFFECTS];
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

// Gives the effect whose hit is the actor's next timer, or RETIRED if that is not a lone hit. The
// order of events depends on how many instances of an effect an actor has due together.
static uint32_t choose_hit(struct quiet_hits *hits, size_t place) {
    const struct roster *roster = &hits->scene->roster;
    const size_t row = hits->rows[place];
    const int64_t due_ms = hits->due_ms[place];
    const struct instance *chosen = NULL;
    uint32_t chosen_effect = RETIRED;
    int64_t later_ms = NEVER;
    size_t due_count = 0;
    bool is_alone = false;
    FOR_EACH_INSTANCE(instance, &roster->instances, row) {
        uint32_t effect = instance_column(&roster->instances, instance)->definition;
        int64_t own_ms = effect != RETIRED ? instance_due_ms(instance) : NEVER;
        if (own_ms != due_ms) {
            later_ms = own_ms < later_ms ? own_ms : later_ms;
            continue;
        }
        due_count++;
        if (effect <= chosen_effect) {
            is_alone = effect < chosen_effect;
            chosen = instance;
            chosen_effect = effect;
        }
    }
    if (!is_alone || chosen->end_ms == due_ms || due_ms < hits->scene->time_ms ||
        later_ms < due_ms || roster_is(roster, row, BUILT_IN_DOWNED) ||
        roster_is(roster, row, BUILT_IN_DEAD)) {
        return RETIRED;
    }
    later_ms = chosen->end_ms < later_ms ? chosen->end_ms : later_ms;
    hits->later_ms[place] = due_count > 1 ? due_ms : later_ms;
    hits->links[place] = (uint32_t)(chosen - roster->instances.pool);
    return chosen_effect;
}

// The observer is told at the hit's own time.
static void report_harm(const struct quiet_hits *hits, size_t place, uint32_t cause,
                        number amount) {
    struct scene *scene = hits->scene;
    const int64_t now_ms = scene->time_ms;
    const struct life_change told = {
        .actor = scene_handle(scene, roster_slot(&scene->roster, hits->rows[place])),
        .amount = amount,
        .cause = dictionary_text(&scene->names, cause),
        .by =
            dictionary_text(&scene->names, scene->roster.instances.pool[hits->links[place]].source),
    };
    scene->time_ms = hits->due_ms[place];
    scene->observer->life_changed(scene->observer->context, &told);
    scene->time_ms = now_ms;
}

// Empties an effect's list into the gathering, and tells each lane's place.
static void gather_list(struct quiet_hits *hits, uint32_t effect, uint16_t *places) {
    const struct scene *scene = hits->scene;
    struct gathering *gathering = &hits->gathering;
    const uint32_t fields = scene->binding.rules->effects[effect].hit.own_fields;
    number *bank = machine_field(&gathering->reader.machine, BANK_OWN, 0);
    gathering->count = hits->lists[effect].count;
    hits->lists[effect].count = 0;
    uint16_t place = hits->lists[effect].last;
    for (size_t lane = gathering->count; lane-- > 0; place = hits->next[place]) {
        const struct instance *instance = &scene->roster.instances.pool[hits->links[place]];
        places[lane] = place;
        gathering->rows[lane] = hits->rows[place];
        gathering->sources[lane] = instance->source;
        instance_read(scene, instance, effect, hits->due_ms[place], fields, bank + lane,
                      BLOCK_ROWS);
    }
}

static void run_list(struct quiet_hits *hits, uint32_t effect, int64_t until_ms) {
    struct scene *scene = hits->scene;
    struct gathering *gathering = &hits->gathering;
    const struct rules *rules = scene->binding.rules;
    const struct effect_definition *definition = &rules->effects[effect];
    const struct hit_plan *plan = &hits->plans[effect];
    uint16_t places[BLOCK_ROWS];
    gather_list(hits, effect, places);
    scene->binding.variables[0] = seconds_of(definition->period_ms);
    if (definition->period_ms == 0 || !gathering_run(gathering, &definition->hit, plan)) {
        return;
    }
    if (scene->observer != NULL && definition->hit.writes_life) {
        FOR_EACH_LANE(lane, &gathering->quiet) {
            if (gathering->harms[lane] < 0) {
                report_harm(hits, places[lane], binding_name(&scene->binding, &definition->heading),
                            gathering->harms[lane]);
            }
        }
    }
    gathering_write_back(gathering, plan);
    FOR_EACH_LANE(lane, &gathering->quiet) {
        const uint16_t place = places[lane];
        int64_t due_ms = hits->due_ms[place] + definition->period_ms;
        instances_will_hit(&scene->roster.instances, hits->rows[place]);
        scene->roster.instances.pool[hits->links[place]].hit_ms = due_ms;
        due_ms = hits->later_ms[place] < due_ms ? hits->later_ms[place] : due_ms;
        hits->due_ms[place] = due_ms;
        hits->waiting[hits->waiting_count] = place;
        hits->waiting_count += due_ms <= until_ms ? 1 : 0;
    }
}

// Runs one hit of each waiting actor.
static void run_waiting(struct quiet_hits *hits, int64_t until_ms) {
    struct effect_set effects = {0};
    for (size_t i = 0; i < hits->waiting_count; i++) {
        const uint16_t place = hits->waiting[i];
        const uint32_t effect = choose_hit(hits, place);
        if (effect != RETIRED) {
            if (hits->lists[effect].count++ == 0) {
                bit_put(effects.words, effect, true);
            }
            hits->next[place] = hits->lists[effect].last;
            hits->lists[effect].last = place;
        }
    }
    hits->waiting_count = 0;
    FOR_EACH_MEMBER(effect, effects.words) {
        run_list(hits, (uint32_t)effect, until_ms);
    }
}

uint64_t quiet_hits_run(struct quiet_hits *hits, int64_t until_ms) {
    struct roster *roster = &hits->scene->roster;
    uint64_t work = 0;
    for (size_t first_row = 0, count = BLOCK_ROWS; count == BLOCK_ROWS;) {
        count = schedule_list_due(&roster->schedule, until_ms, first_row, hits->rows);
        for (size_t i = 0; i < count; i++) {
            hits->due_ms[i] = schedule_get(&roster->schedule, hits->rows[i]);
            hits->waiting[i] = (uint16_t)i;
            __builtin_prefetch(
                &roster->instances.pool[instances_first(&roster->instances, hits->rows[i])]);
        }
        for (hits->waiting_count = count; hits->waiting_count > 0;) {
            work += hits->waiting_count * WORK_PER_HIT;
            run_waiting(hits, until_ms);
        }
        first_row = hits->rows[BLOCK_ROWS - 1] + 1;
        schedule_set_rows(&roster->schedule, hits->rows, hits->due_ms, count);
    }
    work += hits->gathering.work;
    hits->gathering.work = 0;
    return work;
}
