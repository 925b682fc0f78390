// The instructions that make or store masks. `opcode` is a constant wherever these are called.
#pragma once

#include "rules/passes.h"

INLINE choice compare(enum opcode opcode, lanes a, lanes b) {
    if (opcode == OP_EXACTLY_LESS) {
        return lanes_less(a, b);
    }
    // This rounds both sides to six places, and keeps their order.
    a += SHIFTER;
    b += SHIFTER;
    switch (opcode) {
    case OP_LESS:
        return lanes_less(a, b);
    case OP_LESS_EQUAL:
        return lanes_less_equal(a, b);
    case OP_EQUAL:
        return lanes_equal(a, b);
    default:
        return lanes_not_equal(a, b);
    }
}

INLINE void put_group(const struct context *context, struct mask *mask, size_t group,
                      uint8_t byte) {
    if (context->is_narrow) {
        mask->words[narrow_word(context)] = (uint64_t)byte << group * GROUP_ROWS % 64;
    } else {
        ((uint8_t *)mask)[group] = byte;
    }
}

#define ASSIGN_MASK(mask, chosen)                                            \
    EACH_GROUP(choice parts[GROUP_PARTS]; EACH_PART(parts[part] = (chosen);) \
                   put_group(context, mask, group, byte_of(parts));)

INLINE void run_comparison(const struct context *context, const struct instruction *instruction,
                           enum opcode opcode) {
    struct machine *machine = context->machine;
    struct mask *out = &machine->masks[instruction->target];
    const bool is_masked = instruction->mask.kind != OPERAND_NONE;
    const struct mask *where = is_masked ? mask_at(context, instruction->mask) : NULL;
    struct mask *holds = is_masked ? &machine->masks[MASK_SCRATCH] : out;
    if (!is_masked || context->is_narrow || has_any(context, where)) {
        WITH(a, WITH(b, ASSIGN_MASK(holds, compare(opcode, A, B))))
    }
    if (is_masked) {
        const uint64_t negation = instruction->form & FORM_NEGATED ? UINT64_MAX : 0;
        WITH_BITS(BITS(out) = BITS(where) & (BITS(holds) ^ negation);)
    }
}

INLINE void run_logic(const struct context *context, const struct instruction *instruction,
                      enum opcode opcode) {
    struct mask *a = mask_at(context, instruction->a);
    struct mask *b = mask_at(context, instruction->b);
    struct mask *out = &context->machine->masks[instruction->target];
    WITH_BITS(BITS(out) = opcode == OP_OR ? BITS(a) | BITS(b)
                                          : BITS(a) & (opcode == OP_AND ? BITS(b) : ~BITS(b));)
}

// A bit for each word of a mask that is not 0.
INLINE uint64_t words_with_any(const struct context *context, const struct mask *mask) {
    if (context->is_narrow) {
        return (uint64_t)has_any(context, mask) << narrow_word(context);
    }
    choice parts[GROUP_PARTS];
    UNROLLED for (size_t part = 0; part < GROUP_PARTS; part++) {
        const mask_bits words = *(const mask_bits *)&mask->words[part * LANE_COUNT];
        parts[part] = lanes_have_no_bits((lanes)words);
    }
    return (uint8_t)~byte_of(parts);
}

// With no branch, since whether anyone changed cannot be predicted.
INLINE void run_judge(const struct context *context, const struct instruction *instruction) {
    struct machine *machine = context->machine;
    const size_t first_word = (size_t)instruction->target * MASK_WORDS;
    struct mask *holds = flag_at(context, FLAG_FIRST_STATE + instruction->target);
    struct mask *a = mask_at(context, instruction->a);
    struct mask *b = mask_at(context, instruction->b);
    struct mask *changes = &machine->changes[instruction->target];
    struct mask *active = &machine->masks[MASK_ACTIVE];
    WITH_BITS(bits changed = ((BITS(a) | BITS(b)) ^ BITS(holds)) & BITS(active);
              BITS(holds) ^= changed; BITS(changes) = changed;)
    machine->changed_words[first_word / 64] |= words_with_any(context, changes) << first_word % 64;
}

INLINE void run_answer(const struct context *context, const struct instruction *instruction) {
    struct machine *machine = context->machine;
    const struct mask *active = &machine->masks[MASK_ACTIVE];
    machine->answer = (struct mask){0};
    WITH_BITS(BITS(&machine->answer) = BITS(mask_at(context, instruction->mask)) & BITS(active);)
}
