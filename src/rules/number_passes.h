// The instructions that make or store numbers. `opcode` is a constant wherever these are called.
#pragma once

#include "rules/functions.h"
#include "rules/passes.h"

#include <math.h>

INLINE lanes calculate(enum opcode opcode, lanes a, lanes b) {
    switch (opcode) {
    case OP_ADD:
    case OP_ADD_WHERE:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
    case OP_MULTIPLY_WHERE:
        return multiply(a, b);
    case OP_DIVIDE:
        return divide(a, b);
    case OP_MIN:
        return lanes_min(a, b);
    case OP_MAX:
        return lanes_max(a, b);
    default:
        return a;
    }
}

INLINE void run_copy(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    WITH(a, ASSIGN(A))
}

INLINE void run_binary(const struct context *context, const struct instruction *instruction,
                       enum opcode opcode) {
    number *out = register_at(context, instruction->target);
    WITH(a, WITH(b, ASSIGN(calculate(opcode, A, B))))
}

INLINE void run_multiply_add(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    WITH(a, WITH(b, WITH(c, ASSIGN(multiply(A, B) + C))))
}

INLINE void run_divide_gap(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    WITH(a, WITH(b, WITH(c, ASSIGN(divide(A - B, C)))))
}

// Adding a negative zero changes no number.
INLINE void run_clamp(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    const lanes low = lanes_splat(instruction->limit);
    WITH(a, WITH_OR(b, -0.0, WITH_OR(c, (number)INFINITY, ASSIGN(clamp(A + B, low, C)))))
}

INLINE lanes choose(enum opcode opcode, choice chosen, lanes a, lanes b) {
    return lanes_blend(chosen, calculate(opcode, a, b), opcode == OP_SELECT ? b : a);
}

// Each form of test comes to one comparison, after the sign has been dropped or turned.
struct test {
    const number *rows;
    lanes kept, turned, limit;
};

INLINE struct test test_of(const struct context *context, const struct instruction *instruction) {
    const lanes zero = lanes_splat(0);
    const lane_bits kept =
        (lane_bits)zero + (instruction->form & FORM_OF_SIZE ? ~SIGN_BIT : UINT64_MAX);
    const bool is_above = instruction->form & FORM_ABOVE;
    return (struct test){varying_at(context, instruction->c), (lanes)kept,
                         lanes_splat(is_above ? -0.0 : 0.0),
                         lanes_splat(is_above ? -instruction->limit : instruction->limit)};
}

INLINE choice passes(struct test test, size_t row) {
    const lanes value = *(const lanes *)(test.rows + row);
    return lanes_less(lanes_and_xor(value, test.kept, test.turned), test.limit);
}

// Most cross-affects and modifiers hold for nobody most of the time.
INLINE bool changes_nothing(const struct context *context, const struct instruction *instruction) {
    const struct operand other = instruction->opcode == OP_SELECT ? instruction->b : instruction->a;
    return other.kind == OPERAND_REGISTER && other.index == instruction->target &&
           !has_any(context, mask_at(context, instruction->mask));
}

INLINE void run_choice(const struct context *context, const struct instruction *instruction,
                       enum opcode opcode) {
    number *out = register_at(context, instruction->target);
    if (instruction->mask.kind == OPERAND_NONE) {
        const struct test test = test_of(context, instruction);
        WITH(a, WITH(b, ASSIGN(choose(opcode, passes(test, row), A, B))))
    } else if (context->is_narrow || !changes_nothing(context, instruction)) {
        const uint8_t *mask = (const uint8_t *)mask_at(context, instruction->mask);
        WITH(a, WITH(b, ASSIGN_MASKED(choose(opcode, choice_at(&chosen, part), A, B))))
    }
}

INLINE void run_update(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->a.index);
    const uint8_t *mask = (const uint8_t *)mask_at(context, instruction->mask);
    if (instruction->c.kind == OPERAND_NONE) {
        WITH(b, ASSIGN_MASKED(WHERE(B, OLD)))
    } else {
        WITH(b, WITH(c, ASSIGN_MASKED(WHERE(multiply(B, C) + OLD, OLD))))
    }
}

// Its bit in machine.zero_averages, or 0 for any other column.
INLINE uint64_t average_bit(uint32_t column) {
    return column >= HIDDEN_FIRST_AVERAGE ? UINT64_C(1) << (column - HIDDEN_FIRST_AVERAGE) : 0;
}

INLINE bool is_zero_in_chunk(const struct context *context, struct input a, size_t chunk) {
    lane_bits any = {0};
    EACH_GROUP_OF_CHUNK(EACH_PART(any |= (lane_bits)A;))
    return choice_is_all(lanes_have_no_bits((lanes)any));
}

// Few inputs change between two pulses, and the others need no division.
INLINE void run_average(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    const struct input a = {.rows = varying_at(context, instruction->a)};
    const struct input b = {.rows = varying_at(context, instruction->b)};
    const lanes since = lanes_splat(*uniform_at(context, instruction->c));
    uint64_t zero_bit = average_bit(instruction->b.index);
    EACH_CHUNK(
        if (is_zero_in_chunk(context, b, chunk)) {
            EACH_GROUP_OF_CHUNK(EACH_PART(OLD = A + 0.0;))
        } else {
            EACH_GROUP_OF_CHUNK(EACH_PART(OLD = A + divide(B, since);))
            zero_bit = 0;
        })
    context->machine->zero_averages |= zero_bit;
}

INLINE lanes written(enum opcode opcode, lanes old, lanes a) {
    if (opcode == OP_STORE) {
        return a;
    }
    return old + a;
}

INLINE void run_store(const struct context *context, const struct instruction *instruction,
                      enum opcode opcode) {
    number *out = column_at(context, instruction->target);
    const struct mask *where = mask_at(context, instruction->mask);
    const uint8_t *mask = (const uint8_t *)where;
    context->machine->stored_columns |= UINT64_C(1) << instruction->target % 64;
    context->machine->zero_averages &= ~average_bit(instruction->target);
#define WRITTEN clamp(written(opcode, OLD, A), B, C)
    // A pulse mostly takes a whole block, and a blend is much of the work.
    if (!context->is_narrow && mask_is_full(where)) {
        WITH(a, WITH(b, WITH(c, ASSIGN(WRITTEN))))
    } else {
        WITH(a, WITH(b, WITH(c, ASSIGN_MASKED(WHERE(WRITTEN, OLD)))))
    }
}

INLINE void run_stacks(const struct context *context, const struct instruction *instruction) {
    number *out = register_at(context, instruction->target);
    const uint8_t *mask = (const uint8_t *)mask_at(context, instruction->a);
    ASSIGN_MASKED(WHERE(lanes_splat(NUMBER_ONE), lanes_splat(0)))
    context->machine->world->read_stacks(context->machine, instruction->a.index - FLAG_FIRST_EFFECT,
                                         out);
}

INLINE struct argument argument_of(const struct context *context, struct operand operand) {
    return operand_is_uniform(operand)
               ? (struct argument){true, .value = *uniform_at(context, operand)}
               : (struct argument){false, .values = varying_at(context, operand)};
}

// These are long, so they take only the groups that are selected.
INLINE void run_function(const struct context *context, const struct instruction *instruction) {
    const struct machine *machine = context->machine;
    const size_t end_group = context->is_narrow ? context->end_group : machine->end_group;
    struct argument a = argument_of(context, instruction->a);
    struct argument b =
        instruction->b.kind != OPERAND_NONE ? argument_of(context, instruction->b) : a;
    FOR_THIS_SET(run_function)
    (instruction, a, b, register_at(context, instruction->target),
     (size_t)machine->first_group * GROUP_ROWS, end_group * GROUP_ROWS);
}

INLINE number value_in_lane(const struct context *context, struct operand operand, size_t lane) {
    if (operand.kind == OPERAND_FLAG || operand.kind == OPERAND_MASK) {
        return bit_get(mask_at(context, operand)->words, lane) ? NUMBER_ONE : 0;
    }
    return operand_is_uniform(operand) ? *uniform_at(context, operand)
                                       : varying_at(context, operand)[lane];
}

INLINE void run_result(const struct context *context, const struct instruction *instruction) {
    struct machine *machine = context->machine;
    const size_t first = (size_t)machine->first_group * GROUP_ROWS;
    const unsigned active = ((const uint8_t *)&machine->masks[MASK_ACTIVE])[machine->first_group];
    machine->results[instruction->target] =
        value_in_lane(context, instruction->a, first + (size_t)__builtin_ctz(active));
    if (machine->first_results != NULL && instruction->target == 0) {
        for (size_t lane = first; lane < (size_t)machine->end_group * GROUP_ROWS; lane++) {
            machine->first_results[lane] = value_in_lane(context, instruction->a, lane);
        }
    }
}
