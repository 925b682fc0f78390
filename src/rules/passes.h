// What the interpreter's instructions are written with. Each is a pass over the selected actors,
// whose body is compiled once for every kind of operand.
#pragma once

#include "rules/arithmetic.h"
#include "rules/interpreter.h"

// A pass over more than one group takes this many at a time, so its loop has no remainder.
enum { CHUNK_GROUPS = 4, GROUP_PARTS = GROUP_ROWS / LANE_COUNT };

struct context {
    struct machine *machine;
    const number *constants;
    size_t first_group, end_group; // of the selection; the first is that of a whole chunk
    // The selection lies in one group, as for a command. Only that group's word of each mask is
    // then used, since reading a whole mask just after writing a part of it stalls the processor.
    bool is_narrow;
};

// Numbers.

INLINE number *column_at(const struct context *context, uint32_t index) {
    return context->machine->columns[index] + context->machine->first_row;
}

INLINE number *register_at(const struct context *context, uint32_t index) {
    return context->machine->registers + (size_t)index * BLOCK_ROWS;
}

INLINE const number *uniform_at(const struct context *context, struct operand operand) {
    const struct machine *machine = context->machine;
    if (operand.kind == OPERAND_CONSTANT) {
        return context->constants + operand.index;
    }
    return operand.kind == OPERAND_VARIABLE
               ? machine->variables + operand.index
               : register_at(context, operand.index) + (size_t)machine->first_group * GROUP_ROWS;
}

INLINE const number *varying_at(const struct context *context, struct operand operand) {
    return operand.kind == OPERAND_COLUMN ? column_at(context, operand.index)
                                          : register_at(context, operand.index);
}

struct input {
    bool uniform;
    lanes splat;
    const number *rows;
};

INLINE lanes load(struct input input, size_t row) {
    return input.uniform ? input.splat : *(const lanes *)(input.rows + row);
}

// Compiles the body once for a uniform operand and once for a varying one, so that the choice is
// made outside the loop.
#define WITH(name, ...) WITH_UNIFORM(name, *uniform_at(context, instruction->name), __VA_ARGS__)
// The same for an operand that may be left out.
#define WITH_OR(name, absent, ...)                                                                 \
    WITH_UNIFORM(name,                                                                             \
                 instruction->name.kind == OPERAND_NONE ? (absent)                                 \
                                                        : *uniform_at(context, instruction->name), \
                 __VA_ARGS__)
#define WITH_UNIFORM(name, value, ...)                                                             \
    if (operand_is_uniform(instruction->name)) {                                                   \
        const struct input name = {true, lanes_splat(value), 0};                                   \
        __VA_ARGS__                                                                                \
    } else {                                                                                       \
        const struct input name = {false, lanes_splat(0), varying_at(context, instruction->name)}; \
        __VA_ARGS__                                                                                \
    }

// Masks.

INLINE struct mask *flag_at(const struct context *context, uint32_t index) {
    return (struct mask *)context->machine->flags[index] + context->machine->first_row / BLOCK_ROWS;
}

INLINE struct mask *mask_at(const struct context *context, struct operand operand) {
    return operand.kind == OPERAND_FLAG ? flag_at(context, operand.index)
                                        : &context->machine->masks[operand.index];
}

INLINE size_t narrow_word(const struct context *context) {
    return context->first_group * GROUP_ROWS / 64;
}

// As much of a mask as one vector holds.
typedef uint64_t mask_bits __attribute__((vector_size(sizeof(lanes)), aligned(8), may_alias));

// Compiles the body for one word of the masks, and for all of them.
#define WITH_BITS(...)                                                          \
    if (context->is_narrow) {                                                   \
        typedef uint64_t bits;                                                  \
        const size_t word = narrow_word(context);                               \
        __VA_ARGS__                                                             \
    } else {                                                                    \
        typedef mask_bits bits;                                                 \
        UNROLLED for (size_t word = 0; word < MASK_WORDS; word += LANE_COUNT) { \
            __VA_ARGS__                                                         \
        }                                                                       \
    }
#define BITS(mask) (*(bits *)&(mask)->words[word])

INLINE bool has_any(const struct context *context, const struct mask *mask) {
    if (context->is_narrow) {
        return mask->words[narrow_word(context)] != 0;
    }
    mask_bits any = {0};
    UNROLLED for (size_t word = 0; word < MASK_WORDS; word += LANE_COUNT) {
        any |= *(const mask_bits *)&mask->words[word];
    }
    return !choice_is_all(lanes_have_no_bits((lanes)any));
}

// Loops.

// A narrow chunk is one group.
#define EACH_GROUP_OF_CHUNK(...)                                     \
    UNROLLED for (size_t place = 0; place < CHUNK_GROUPS; place++) { \
        const size_t group = chunk + place;                          \
        __VA_ARGS__                                                  \
        if (context->is_narrow) {                                    \
            break;                                                   \
        }                                                            \
    }

INLINE struct lookahead_share take_share(const struct context *context) {
    return context->is_narrow ? (struct lookahead_share){0}
                              : lookahead_take(&context->machine->lookahead);
}

_Static_assert(LOOKAHEAD_PIECE_SIZE == BLOCK_ROWS / GROUP_ROWS / CHUNK_GROUPS * COLUMN_ALIGNMENT,
               "a piece has a line for each chunk");

INLINE void fetch_lines(const struct context *context, struct lookahead_share share, size_t chunk) {
    if (!context->is_narrow) {
        __builtin_prefetch(share.first + chunk * (COLUMN_ALIGNMENT / CHUNK_GROUPS));
        __builtin_prefetch(share.second + chunk * (COLUMN_ALIGNMENT / CHUNK_GROUPS));
    }
}

#define EACH_CHUNK(...)                                                       \
    {                                                                         \
        const struct lookahead_share share = take_share(context);             \
        for (size_t chunk = context->first_group; chunk < context->end_group; \
             chunk += CHUNK_GROUPS) {                                         \
            fetch_lines(context, share, chunk);                               \
            __VA_ARGS__                                                       \
        }                                                                     \
    }

#define EACH_GROUP(...) EACH_CHUNK(EACH_GROUP_OF_CHUNK(__VA_ARGS__))

#define EACH_PART(...)                                             \
    UNROLLED for (size_t part = 0; part < GROUP_PARTS; part++) {   \
        const size_t row = group * GROUP_ROWS + part * LANE_COUNT; \
        __VA_ARGS__                                                \
    }

#define A load(a, row)
#define B load(b, row)
#define C load(c, row)
#define OLD (*(lanes *)(out + row))
#define WHERE(yes, no) lanes_blend(choice_at(&chosen, part), yes, no)
#define ASSIGN(value) EACH_GROUP(EACH_PART(OLD = (value);))
#define ASSIGN_MASKED(value) \
    EACH_GROUP(const uint8_t chosen = mask[group]; EACH_PART(OLD = (value);))
