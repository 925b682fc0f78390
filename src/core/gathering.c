#include "core/gathering.h"

#include "base/memory.h"
#include "core/shared_totals.h"

#include <stdlib.h>

static void leave_out(struct machine *machine, const struct mask *mask) {
    struct gathering *gathering = (struct gathering *)machine;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        gathering->quiet.words[i] &= ~mask->words[i];
    }
}

static void leave_out_named(struct machine *machine, uint32_t name, const struct mask *mask) {
    (void)name;
    leave_out(machine, mask);
}

static void leave_out_applying(struct machine *machine, uint32_t effect, struct mask *mask) {
    leave_out_named(machine, effect, mask);
}

// Removing what an actor does not have is quiet.
static void leave_out_removing(struct machine *machine, uint32_t effect, bool by_key,
                               const struct mask *mask) {
    (void)by_key;
    const struct gathering *gathering = (struct gathering *)machine;
    const struct scene *scene = gathering->reader.scene;
    struct mask holders = {0};
    FOR_EACH_LANE(lane, mask) {
        bit_put(holders.words, lane,
                bit_get(scene->binding.flags[FLAG_FIRST_EFFECT + effect], gathering->rows[lane]));
    }
    leave_out(machine, &holders);
}

static void leave_out_all(struct machine *machine) {
    leave_out(machine, &machine->masks[MASK_ACTIVE]);
}

bool gathering_init(struct gathering *gathering, const struct rules *rules,
                    const struct reader *lender) {
    const size_t stat_count = rules->counts[KIND_STAT];
    const size_t hidden_count = HIDDEN_FIRST_AVERAGE - MAX_STATS + rules->average_count;
    const size_t own_flag_count = FLAG_FIRST_STATE + rules->counts[KIND_STATE];
    const size_t flag_count = own_flag_count + rules->counts[KIND_EFFECT];
    gathering->cells =
        memory_allocate_aligned((stat_count + hidden_count) * BLOCK_ROWS * sizeof(number));
    gathering->masks = calloc(flag_count, sizeof(struct mask));
    if (gathering->cells == NULL || gathering->masks == NULL) {
        gathering_free(gathering);
        return false;
    }
    for (size_t i = 0; i < stat_count + hidden_count; i++) {
        gathering->columns[i < stat_count ? i : MAX_STATS + i - stat_count] =
            gathering->cells + i * BLOCK_ROWS;
    }
    for (size_t i = 0; i < flag_count; i++) {
        gathering->flags[i < own_flag_count ? i : FLAG_FIRST_EFFECT + i - own_flag_count] =
            gathering->masks[i].words;
    }
    gathering->calls = (struct world_calls){
        .emit = leave_out_named,
        .blame = leave_out_named,
        .kill = leave_out,
        .apply = leave_out_named,
        .keep_applicable = leave_out_applying,
        .remove = leave_out_removing,
        .read_stacks = reader_calls.read_stacks,
        .read_total = reader_calls.read_total,
        .visit = reader_calls.visit,
        .begin_trial = leave_out_all,
        .end_trial = leave_out_all,
    };
    gathering->reader = *lender;
    gathering->reader.rows = gathering->rows;
    gathering->reader.sources = gathering->sources;
    gathering->reader.machine.columns = gathering->columns;
    gathering->reader.machine.flags = gathering->flags;
    gathering->reader.machine.world = &gathering->calls;
    return true;
}

void gathering_free(struct gathering *gathering) {
    memory_free_aligned(gathering->cells);
    free(gathering->masks);
}

// An actor has only a few of the effects, so its chain tells them sooner than all their flags.
static void copy_all_effects(struct gathering *gathering) {
    const struct scene *scene = gathering->reader.scene;
    const struct instances *instances = &scene->roster.instances;
    memset(gathering->flags[FLAG_FIRST_EFFECT], 0,
           scene->binding.rules->counts[KIND_EFFECT] * sizeof(struct mask));
    for (size_t lane = 0; lane < gathering->count; lane++) {
        FOR_EACH_INSTANCE(instance, instances, gathering->rows[lane]) {
            const struct column *column = instance_column(instances, instance);
            if (!column_is_retired(column)) {
                bit_put(gathering->flags[FLAG_FIRST_EFFECT + column->definition], lane, true);
            }
        }
    }
}

static void copy_actors(struct gathering *gathering, const struct hit_plan *plan) {
    enum { MOST_COPIED_EFFECTS = 16 };
    const struct footprint *touched = &plan->touches;
    const struct binding *binding = &gathering->reader.scene->binding;
    const uint32_t *rows = gathering->rows;
    const size_t count = gathering->count;
    FOR_EACH_MEMBER(stat, touched->stats) {
        const number *from = binding->columns[stat];
        number *to = gathering->columns[stat];
        for (size_t lane = 0; lane < count; lane++) {
            to[lane] = from[rows[lane]];
        }
    }
    FOR_EACH_MEMBER(flag, touched->flags) {
        if (flag >= FLAG_FIRST_EFFECT && plan->effect_count > MOST_COPIED_EFFECTS) {
            copy_all_effects(gathering);
            return;
        }
        const uint64_t *from = binding->flags[flag];
        for (size_t first = 0; first < count; first += 64) {
            uint64_t word = 0;
            for (size_t lane = first + 64 < count ? first + 64 : count; lane-- > first;) {
                word = 2 * word + bit_get(from, rows[lane]);
            }
            gathering->flags[flag][first / 64] = word;
        }
    }
}

static void run_program(struct gathering *gathering, const struct program *program) {
    gathering->work += program->size * (4 + gathering->count / GROUP_ROWS / 2);
    gathering->reader.interpret(&gathering->reader.machine, program);
}

// What a hit has done to the life stat so far.
static number life_change(const struct gathering *gathering, size_t lane) {
    const struct binding *binding = &gathering->reader.scene->binding;
    const uint32_t stat = binding->rules->life.stat;
    return gathering->columns[stat][lane] - binding->columns[stat][gathering->rows[lane]];
}

// The observer is told of what settling takes under another cause, so that is not quiet.
static void leave_out_the_clamped(struct gathering *gathering) {
    FOR_EACH_LANE(lane, &gathering->quiet) {
        if (life_change(gathering, lane) != gathering->harms[lane]) {
            bit_flip(gathering->quiet.words, lane);
        }
    }
}

void gathering_run(struct gathering *gathering, const struct program *hit,
                   const struct hit_plan *plan) {
    struct machine *machine = &gathering->reader.machine;
    const struct scene *scene = gathering->reader.scene;
    const struct rules *rules = scene->binding.rules;
    const bool is_observed =
        scene->observer != NULL && (hit->writes_life || plan->settling_may_harm);
    copy_actors(gathering, plan);
    shared_totals_forget(gathering->reader.totals);
    gathering->quiet = mask_of_first(gathering->count);
    machine_select(machine, 0, &gathering->quiet);
    run_program(gathering, hit);
    for (size_t lane = 0; is_observed && lane < gathering->count; lane++) {
        gathering->harms[lane] = life_change(gathering, lane);
    }
    machine->answer = (struct mask){0};
    FOR_EACH_MEMBER(step, plan->steps.words) {
        run_program(gathering, &rules->steps[step]);
    }
    leave_out(machine, &machine->answer);
    FOR_EACH_MEMBER(place, machine->changed_words) {
        gathering->quiet.words[place % MASK_WORDS] &=
            ~machine->changes[place / MASK_WORDS].words[place % MASK_WORDS];
    }
    memset(machine->changed_words, 0, sizeof machine->changed_words);
    if (is_observed && plan->settling_may_harm) {
        leave_out_the_clamped(gathering);
    }
}

void gathering_write_back(struct gathering *gathering, const struct hit_plan *plan) {
    const struct scene *scene = gathering->reader.scene;
    const struct watch watch = scene->roster.table.watch;
    FOR_EACH_MEMBER(stat, plan->writes.stats) {
        const number *from = gathering->columns[stat];
        number *to = scene->binding.columns[stat];
        FOR_EACH_LANE(lane, &gathering->quiet) {
            watch_notify(&watch, scene->binding.stats[stat], gathering->rows[lane]);
            to[gathering->rows[lane]] = from[lane];
        }
    }
}
