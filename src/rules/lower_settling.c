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
