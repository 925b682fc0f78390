// The steps of settling to instructions.
#include "rules/lower.h"

static void lower_life(struct lowering *lowering) {
    const uint32_t stat = lowering->rules->life.stat;
    struct operand min = lower_stat(lowering, stat, STAT_MIN);
    struct operand is_down =
        build_number(&lowering->builder, OP_LESS_EQUAL, lowering_column(lowering, stat), min);
    build_instruction(&lowering->builder, (struct instruction){OP_ANSWER, .mask = is_down});
}

void lower_step(struct lowering *lowering, uint32_t step) {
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
    } else {
        uint32_t stat = order->steps[step] - USE_STAT;
        (void)lower_write(lowering, stat, OP_STORE, lowering_column(lowering, stat), ACTIVE);
    }
}

static bool are_like_states(const struct lowering *lowering, uint32_t a_step, uint32_t b_step) {
    const struct order *order = lowering->order;
    bool are_alike = order->steps[a_step] - USE_STATE < MAX_STATES &&
                     order->steps[b_step] - USE_STATE < MAX_STATES;
    for (size_t use = 0; are_alike && use < COUNT_OF(order->reach); use++) {
        are_alike =
            bit_get(order->reach[use].words, a_step) == bit_get(order->reach[use].words, b_step);
    }
    return are_alike;
}

bool lower_joined_steps(struct lowering *lowering, uint32_t step, const size_t *sizes,
                        struct step_set *apart) {
    enum { MOST_JOINED_SIZE = 256 }; // a long program gains nothing, and must stay within limits
    size_t size = sizes[step];
    bool has_joined = false;
    for (uint32_t later = step + 1; later < lowering->order->step_count; later++) {
        if (bit_get(apart->words, later) && size + sizes[later] <= MOST_JOINED_SIZE &&
            are_like_states(lowering, step, later)) {
            if (!has_joined) {
                lower_step(lowering, step);
            }
            lower_step(lowering, later);
            size += sizes[later];
            bit_put(apart->words, later, false);
            has_joined = true;
        }
    }
    return has_joined;
}
