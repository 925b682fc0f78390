// The few vector operations that differ between instruction sets. A comparison gives a
// `choice`, which a blend takes; a group's choices are stored as one byte of a mask.
#pragma once

#include "rules/number.h"

// Under a sanitizer, the inlined and unrolled interpreter takes minutes to compile.
#if defined(__SANITIZE_ADDRESS__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

#if defined(SANITIZED) || !defined(__OPTIMIZE__)
#define INLINE static inline
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 4")
#endif

#if defined(LANES_AVX512)
#include <immintrin.h>

#define FOR_THIS_SET(name) name##_avx512
enum { LANE_COUNT = 8 };
typedef __m512d lanes;
#define lanes_splat _mm512_set1_pd
#define lanes_min _mm512_min_pd
#define lanes_max _mm512_max_pd
#define lanes_sqrt _mm512_sqrt_pd
#define lanes_less(a, b) _mm512_cmp_pd_mask(b, a, _CMP_GT_OQ) // so that `a` can be in memory
#define lanes_less_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ)
#define lanes_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ)
#define lanes_not_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_NEQ_OQ)

typedef __mmask8 choice;

INLINE lanes lanes_blend(choice chosen, lanes yes, lanes no) {
    return _mm512_mask_blend_pd(chosen, no, yes);
}

INLINE choice choice_at(const uint8_t *byte, size_t part) {
    (void)part;
    return *byte;
}

INLINE uint8_t byte_of(const choice *parts) {
    return parts[0];
}

INLINE bool choice_is_all(choice chosen) {
    return chosen == UINT8_MAX;
}

INLINE choice lanes_have_no_bits(lanes a) {
    return _mm512_testn_epi64_mask((__m512i)a, (__m512i)a);
}

INLINE lanes lanes_and_xor(lanes a, lanes b, lanes c) {
    return (lanes)_mm512_ternarylogic_epi64((__m512i)a, (__m512i)b, (__m512i)c, 0x6a);
}

#elif defined(LANES_AVX2)
#include <immintrin.h>

#define FOR_THIS_SET(name) name##_avx2
enum { LANE_COUNT = 4 };
typedef __m256d lanes;
#define lanes_splat _mm256_set1_pd
#define lanes_min _mm256_min_pd
#define lanes_max _mm256_max_pd
#define lanes_sqrt _mm256_sqrt_pd
#define lanes_less(a, b) _mm256_cmp_pd(a, b, _CMP_LT_OQ)
#define lanes_less_equal(a, b) _mm256_cmp_pd(a, b, _CMP_LE_OQ)
#define lanes_equal(a, b) _mm256_cmp_pd(a, b, _CMP_EQ_OQ)
#define lanes_not_equal(a, b) _mm256_cmp_pd(a, b, _CMP_NEQ_OQ)

// Only each lane's sign counts. Moves between vector and integer registers are the bottleneck, so
// these make as few as they can.
typedef __m256d choice;

INLINE lanes lanes_blend(choice chosen, lanes yes, lanes no) {
    return _mm256_blendv_pd(no, yes, chosen);
}

INLINE choice choice_at(const uint8_t *byte, size_t part) {
    const __m256i shifts =
        part == 0 ? _mm256_set_epi64x(4, 5, 6, 7) : _mm256_set_epi64x(0, 1, 2, 3);
    return _mm256_castsi256_pd(_mm256_sllv_epi64(_mm256_set1_epi8((char)*byte), shifts));
}

INLINE uint8_t byte_of(const choice *parts) {
    __m256 halves = _mm256_shuffle_ps(_mm256_castpd_ps(parts[0]), _mm256_castpd_ps(parts[1]), 0xdd);
    __m256d ordered = _mm256_permute4x64_pd(_mm256_castps_pd(halves), 0xd8);
    return (uint8_t)_mm256_movemask_ps(_mm256_castpd_ps(ordered));
}

INLINE bool choice_is_all(choice chosen) {
    return _mm256_movemask_pd(chosen) == 15;
}

INLINE choice lanes_have_no_bits(lanes a) {
    return (choice)_mm256_cmpeq_epi64((__m256i)a, _mm256_setzero_si256());
}

INLINE lanes lanes_and_xor(lanes a, lanes b, lanes c) {
    return _mm256_xor_pd(_mm256_and_pd(a, b), c);
}

#else // any CPU

#define FOR_THIS_SET(name) name##_baseline
enum { LANE_COUNT = 2 };
typedef number lanes __attribute__((vector_size(16)));
typedef int64_t choice __attribute__((vector_size(16)));

INLINE lanes lanes_splat(number value) {
    return (lanes){value, value};
}

#define lanes_less(a, b) ((choice)((a) < (b)))
#define lanes_less_equal(a, b) ((choice)((a) <= (b)))
#define lanes_equal(a, b) ((choice)((a) == (b)))
#define lanes_not_equal(a, b) (lanes_less(a, b) | lanes_less(b, a)) // false for a NaN, as above

INLINE lanes lanes_blend(choice chosen, lanes yes, lanes no) {
    return (lanes)((chosen & (choice)yes) | (~chosen & (choice)no));
}

INLINE lanes lanes_min(lanes a, lanes b) {
    return lanes_blend(lanes_less(a, b), a, b);
}

INLINE lanes lanes_max(lanes a, lanes b) {
    return lanes_blend(lanes_less(b, a), a, b);
}

INLINE lanes lanes_sqrt(lanes a) {
    return (lanes){__builtin_sqrt(a[0]), __builtin_sqrt(a[1])};
}

INLINE choice choice_at(const uint8_t *byte, size_t part) {
    static const choice choices[] = {{0, 0}, {-1, 0}, {0, -1}, {-1, -1}};
    return choices[*byte >> part * LANE_COUNT & 3];
}

INLINE uint8_t byte_of(const choice *parts) {
    choice bits = (parts[0] & (choice){1, 2}) | (parts[1] & (choice){4, 8}) |
                  (parts[2] & (choice){16, 32}) | (parts[3] & (choice){64, 128});
    return (uint8_t)(bits[0] | bits[1]);
}

INLINE bool choice_is_all(choice chosen) {
    return (chosen[0] & chosen[1]) != 0;
}

INLINE choice lanes_have_no_bits(lanes a) {
    return (choice)((choice)a == (choice){0});
}

INLINE lanes lanes_and_xor(lanes a, lanes b, lanes c) {
    return (lanes)(((choice)a & (choice)b) ^ (choice)c);
}

#endif
