// The block interpreter. This file is built once for each instruction set; see lanes.h.
#include "rules/interpreter.h"

#include "rules/mask_passes.h"
#include "rules/modify.h"
#include "rules/number_passes.h"
#include "rules/requests.h"

// Most masks of these are empty most of the time.
INLINE void run_request(const struct context *context, const struct instruction *instruction) {
    if (has_any(context, mask_at(context, instruction->mask))) {
        machine_request(context->machine, instruction, mask_at(context, instruction->mask));
    }
}

INLINE bool jumps(const struct context *context, const struct instruction *instruction) {
    switch (instruction->opcode) {
    case OP_SKIP_IF_NONE:
        return !has_any(context, mask_at(context, instruction->mask));
    case OP_VISIT_NEXT:
        return machine_visit(context->machine, instruction, VISIT_NEXT);
    default:
        return !machine_visit(context->machine, instruction,
                              instruction->opcode == OP_VISIT_FIRST ? VISIT_FIRST : VISIT_MATCH);
    }
}

#define CASE(opcode, run)                  \
    case opcode:                           \
        run(context, instruction, opcode); \
        return false
#define CALL(opcode, run)          \
    case opcode:                   \
        run(context, instruction); \
        return false

// True if the program goes on at the instruction's target.
INLINE bool run_one(const struct context *context, const struct instruction *instruction) {
    switch (instruction->opcode) {
        CASE(OP_ADD, run_binary);
        CASE(OP_SUBTRACT, run_binary);
        CASE(OP_MULTIPLY, run_binary);
        CASE(OP_DIVIDE, run_binary);
        CASE(OP_MIN, run_binary);
        CASE(OP_MAX, run_binary);
        CASE(OP_SELECT, run_choice);
        CASE(OP_ADD_WHERE, run_choice);
        CASE(OP_MULTIPLY_WHERE, run_choice);
        CASE(OP_LESS, run_comparison);
        CASE(OP_LESS_EQUAL, run_comparison);
        CASE(OP_EQUAL, run_comparison);
        CASE(OP_NOT_EQUAL, run_comparison);
        CASE(OP_EXACTLY_LESS, run_comparison);
        CASE(OP_AND, run_logic);
        CASE(OP_OR, run_logic);
        CASE(OP_AND_NOT, run_logic);
        CASE(OP_STORE, run_store);
        CASE(OP_ACCUMULATE, run_store);
        CALL(OP_MULTIPLY_ADD, run_multiply_add);
        CALL(OP_DIVIDE_GAP, run_divide_gap);
        CALL(OP_CLAMP, run_clamp);
        CALL(OP_AVERAGE, run_average);
        CALL(OP_COPY, run_copy);
        CALL(OP_UPDATE, run_update);
        CALL(OP_STACKS, run_stacks);
        CALL(OP_JUDGE, run_judge);
        CALL(OP_ANSWER, run_answer);
        CALL(OP_RESULT, run_result);
    case OP_SKIP_IF_NONE:
    case OP_VISIT_FIRST:
    case OP_VISIT_MATCH:
    case OP_VISIT_NEXT:
        return jumps(context, instruction);
    case OP_MODIFY:
        FOR_THIS_SET(run_modify)(context->machine, instruction);
        return false;
    case OP_APPLICABLE:
    case OP_LOCK:
        machine_request(context->machine, instruction, mask_at(context, instruction->mask));
        return false;
    default:
        if (instruction->mask.kind != OPERAND_NONE) {
            run_request(context, instruction);
        } else {
            run_function(context, instruction);
        }
        return false;
    }
}

// In this version every loop has one round, so the compiler removes the loops.
__attribute__((noinline)) static void run_narrow(struct machine *machine,
                                                 const struct program *program) {
    const struct context context = {machine, program->constants, machine->first_group,
                                    (size_t)machine->first_group + 1, true};
    const struct instruction *code = program->code;
    for (const struct instruction *next = code, *end = code + program->size; next != end;) {
        next = run_one(&context, next) ? code + next->target : next + 1;
    }
}

// What is the same for everyone, such as the sine of the time, is worked out for one group.
__attribute__((noinline)) static void run_uniform(struct machine *machine, const number *constants,
                                                  const struct instruction *instruction) {
    struct program one;
    one.code = instruction;
    one.constants = constants;
    one.size = 1;
    run_narrow(machine, &one);
    if (opcode_traits[instruction->opcode].makes == OPERAND_MASK) {
        struct mask *out = &machine->masks[instruction->target];
        const bool holds = bit_get(out->words, (size_t)machine->first_group * GROUP_ROWS);
        *out = machine->masks[holds ? MASK_ALL : MASK_NONE];
    }
}

__attribute__((noinline)) static void run_wide(struct machine *machine,
                                               const struct program *program) {
    const struct context context = {machine, program->constants,
                                    (size_t)machine->first_group / CHUNK_GROUPS * CHUNK_GROUPS,
                                    machine->end_group, false};
    const struct instruction *code = program->code;
    for (const struct instruction *next = code, *end = code + program->size; next != end;) {
        if (next->form & FORM_UNIFORM) {
            run_uniform(machine, context.constants, next++);
        } else {
            next = run_one(&context, next) ? code + next->target : next + 1;
        }
    }
}

interpreter FOR_THIS_SET(interpret);

void FOR_THIS_SET(interpret)(struct machine *machine, const struct program *program) {
    if (program->size > 0) {
        (machine->end_group - machine->first_group == 1 ? run_narrow : run_wide)(machine, program);
    }
}
