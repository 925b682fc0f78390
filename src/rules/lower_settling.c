// The steps of settling to instructions.
#include "rules/lower.h"

enum { MOST_JOINED_STEPS = 8 };

// Constants never change, so they set off no step.
static bool have_same_causes(const struct uses *a, const struct uses *b) {
    for (uint32_t use = 0; use <= USE_TIME; use++) {
        if (bit_get(a->words, use) != bit_get(b->words, use)) {
            return false;
        }
    }
    return true;
}

// Bounds that follow time are clamped at every pulse, so their cost matters most. Those that have
// the same causes always settle together and cannot depend on each other. One program serves
// them, with one pass over each effect's instances.
static void lower_clamps(struct lowering *lowering, uint32_t step, struct step_set *done) {
    const struct order *order = lowering->order;
    const struct stat_syntax *stats = lowering->syntax->stats;
    const uint32_t first = order->steps[step] - USE_STAT;
    uint64_t *joined = lowering->program.totalled_stats;
    bit_put(joined, first, true);
    for (uint32_t count = 1; ++step < order->step_count && count < MOST_JOINED_STEPS;) {
        uint32_t stat = order->steps[step] - USE_STAT;
        if (stat < MAX_STATS && lowering->rules->stats[stat].is_computed &&
            have_same_causes(&stats[first].settling.uses, &stats[stat].settling.uses)) {
            bit_put(joined, stat, true);
            bit_put(done->words, step, true);
            count++;
        }
    }
    lower_bound_totals(lowering);
    FOR_EACH_MEMBER(stat, lowering->program.totalled_stats) {
        (void)lower_write(lowering, (uint32_t)stat, OP_STORE,
                          lowering_column(lowering, (uint32_t)stat), ACTIVE);
    }
}

static void lower_life(struct lowering *lowering) {
    const uint32_t stat = lowering->rules->life.stat;
    struct operand min = lower_stat(lowering, stat, STAT_MIN);
    struct operand is_down =
        build_number(&lowering->builder, OP_LESS_EQUAL, lowering_column(lowering, stat), min);
    build_instruction(&lowering->builder, (struct instruction){OP_ANSWER, .mask = is_down});
}

void lower_step(struct lowering *lowering, uint32_t step, struct step_set *done) {
    const struct order *order = lowering->order;
    lowering->program.is_settling = true;
    if (step == order->step_count) {
        if (rules_have_life(lowering->rules)) {
            lower_life(lowering);
        }
    } else if (order->steps[step] - USE_STATE < MAX_STATES) {
        uint32_t state = order->steps[step] - USE_STATE;
        build_instruction(&lowering->builder,
                          (struct instruction){OP_JUDGE, state, .a = lower_verdict(lowering, state),
                                               .b = FIXED_MASK(MASK_NONE)});
    } else if (!bit_get(done->words, step)) {
        lower_clamps(lowering, step, done);
    }
}
