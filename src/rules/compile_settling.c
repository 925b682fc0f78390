// Makes the programs of the steps of settling.
#include "rules/compiler.h"

// A call costs as much as judging a state for a few actors.
static bool join_steps(struct compiler *compiler, const size_t *sizes) {
    struct rules *rules = compiler->rules;
    bool good = true;
    rules->busy_steps = rules->all_steps;
    for (uint32_t i = 0; good && i < compiler->order.step_count; i++) {
        if (!bit_get(rules->busy_steps.words, i)) {
            rules->steps[i] = (struct program){0};
        } else if (lower_joined_steps(compiler->lowering, i, sizes, &rules->busy_steps)) {
            good = compiler_finish_counted(
                compiler, rules->syntax->dependents[compiler->order.steps[i]]->heading,
                &rules->steps[i], &(size_t){0});
        }
    }
    return good;
}

bool compile_settling(struct compiler *compiler) {
    struct rules *rules = compiler->rules;
    const struct order *order = &compiler->order;
    const struct heading *heading = &rules->archetypes[0].heading;
    size_t sizes[MAX_STATS + MAX_STATES + 1] = {0};
    rules->step_count = order->step_count + 1;
    rules->steps = ARENA_NEW(&rules->arena, struct program, rules->step_count);
    bool good = rules->steps != NULL || FAIL_NO_MEMORY(compiler->error);
    for (uint32_t i = 0; good && i < rules->step_count; i++) {
        heading =
            i < order->step_count ? rules->syntax->dependents[order->steps[i]]->heading : heading;
        lower_step(compiler->lowering, i);
        sizes[i] = compiler->lowering->program.size;
        bit_put(rules->all_steps.words, i, true);
        rules->follows_time |= bit_get(order->reach[USE_TIME].words, i);
        good = compiler_finish(compiler, heading, &rules->steps[i]);
        rules->settling_reads_dice |= bit_get(rules->steps[i].footprint.stats, HIDDEN_DICE);
    }
    rules->timed_steps = order->reach[USE_TIME];
    rules->always_judges_life = bit_get(order->reach[USE_DOWNED].words, order->step_count);
    return good && join_steps(compiler, sizes);
}
