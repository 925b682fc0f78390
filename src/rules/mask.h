// Blocks of actors, and sets of them with one bit for each.
#pragma once

#include "rules/number.h"

#include <stdalign.h>

enum {
    // It decides the order of different actors' events at one instant, so replay depends on it.
    BLOCK_ROWS = 512,
    GROUP_ROWS = 8, // one cache line of a column, and one byte of a mask
    MASK_WORDS = BLOCK_ROWS / 64,
    COLUMN_ALIGNMENT = GROUP_ROWS * sizeof(number),
};

struct mask {
    uint64_t words[MASK_WORDS];
};

// Walks the set bits of an array of words. The body may not use `break`.
#define FOR_EACH_MEMBER(member, array)                                                         \
    for (uint64_t member##_word = 0; member##_word < COUNT_OF(array); member##_word++)         \
        for (uint64_t member##_bits = (array)[member##_word], member;                          \
             member##_bits != 0 &&                                                             \
             ((member) = member##_word * 64 + (uint64_t)__builtin_ctzll(member##_bits), true); \
             member##_bits &= member##_bits - 1)
#define FOR_EACH_LANE(lane, mask) FOR_EACH_MEMBER(lane, (mask)->words)

static inline bool bit_get(const uint64_t *words, size_t bit) {
    return (words[bit / 64] >> (bit % 64)) & 1;
}

static inline void bit_put(uint64_t *words, size_t bit, bool value) {
    uint64_t flag = UINT64_C(1) << (bit % 64);
    words[bit / 64] = value ? words[bit / 64] | flag : words[bit / 64] & ~flag;
}

static inline void bit_flip(uint64_t *words, size_t bit) {
    words[bit / 64] ^= UINT64_C(1) << (bit % 64);
}

// The first `count` lanes, or all of them if it is more than a block.
static inline struct mask mask_of_first(size_t count) {
    struct mask mask;
    const uint64_t partial = (UINT64_C(1) << count % 64) - 1;
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        mask.words[i] = i < count / 64 ? UINT64_MAX : i == count / 64 ? partial : 0;
    }
    return mask;
}

static inline void mask_intersect(struct mask *mask, const struct mask *other) {
    for (size_t i = 0; i < MASK_WORDS; i++) {
        mask->words[i] &= other->words[i];
    }
}

static inline bool mask_any(const struct mask *mask) {
    uint64_t any = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        any |= mask->words[i];
    }
    return any != 0;
}

static inline bool mask_is_full(const struct mask *mask) {
    uint64_t all = UINT64_MAX;
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS; i++) {
        all &= mask->words[i];
    }
    return all == UINT64_MAX;
}
