#include "core/hit_plan.h"

#include "rules/mask.h"

static void add_operand(struct hit_plan *plan, struct operand operand) {
    if (operand.kind == OPERAND_COLUMN) {
        bit_put(plan->touches.stats, operand.index, true);
    } else if (operand.kind == OPERAND_FLAG) {
        bit_put(plan->touches.flags, operand.index, true);
    } else if (operand.kind == OPERAND_VARIABLE) {
        plan->reads_clock |=
            operand.index >= VARIABLE_TIME && operand.index < VARIABLE_FIRST_GLOBAL;
    }
}

// Unlike a program's own footprint, this counts what its branches may skip.
static void add_program(struct hit_plan *plan, const struct program *program) {
    for (uint32_t i = 0; i < program->size; i++) {
        const struct instruction *each = &program->code[i];
        add_operand(plan, each->a);
        add_operand(plan, each->b);
        add_operand(plan, each->c);
        add_operand(plan, each->mask);
        if (each->opcode == OP_STORE || each->opcode == OP_ACCUMULATE) {
            bit_put(plan->touches.stats, each->target, true);
            bit_put(plan->writes.stats, each->target, true);
        } else if (each->opcode == OP_MODIFY) {
            for (uint32_t j = 0; j < each->modifiers->count; j++) {
                bit_put(plan->touches.flags, each->modifiers->items[j].flag, true);
            }
        } else if (each->opcode == OP_JUDGE) {
            bit_put(plan->touches.flags, FLAG_FIRST_STATE + each->target, true);
        } else if (each->opcode == OP_VISIT_FIRST || each->opcode == OP_VISIT_MATCH) {
            plan->reads_clock |= (each->fields & (1U << INSTANCE_LEFT | 1U << INSTANCE_TOTAL)) != 0;
        }
    }
}

struct hit_plan hit_plan_of(const struct rules *rules, const struct program *hit) {
    struct hit_plan plan = {hit->settles};
    step_set_merge(&plan.steps, &rules->timed_steps);
    if (rules->always_judges_life) {
        bit_put(plan.steps.words, rules->step_count - 1, true);
    }
    add_program(&plan, hit);
    add_program(&plan, &rules->shared_totals);
    FOR_EACH_MEMBER(step, plan.steps.words) {
        add_program(&plan, &rules->steps[step]);
        plan.settling_may_harm |= rules->steps[step].writes_life;
    }
    FOR_EACH_MEMBER(flag, plan.touches.flags) {
        plan.effect_count += flag >= FLAG_FIRST_EFFECT ? 1 : 0;
    }
    return plan;
}
