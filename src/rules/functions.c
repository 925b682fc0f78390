// The instructions that are too long to unroll into the interpreter. Like the interpreter, this
// file is built once for each instruction set.
#include "rules/functions.h"

#include "rules/arithmetic.h"
#include "rules/mask.h"

#define AT(values) (*(lanes *)((values) + row))
#define A (a.uniform ? lanes_splat(a.value) : *(const lanes *)(a.values + row))
#define B (b.uniform ? lanes_splat(b.value) : *(const lanes *)(b.values + row))
#define EACH_ROW for (size_t row = first; row < end; row += LANE_COUNT)

// Each lane's index is in its low 32 bits.
INLINE lanes index_of_row(lanes row, uint32_t count) {
    lanes past_end = lanes_splat(count);
    row = lanes_blend(lanes_less(row, lanes_splat(0)), past_end, row * 1e-6);
    return lanes_min(row, past_end) + SHIFTER;
}

static void look_up(const struct lookup *lookup, struct argument a, number *out, size_t first,
                    size_t end) {
    const number *values = lookup->values;
    const uint32_t count = lookup->count;
#ifdef LANES_AVX512
    // A short table fits in two registers.
    if (count < 2 * LANE_COUNT) {
        const unsigned present = (2U << count) - 1;
        const lanes low = _mm512_maskz_loadu_pd((choice)present, values);
        const lanes high =
            count < LANE_COUNT
                ? low
                : _mm512_maskz_loadu_pd((choice)(present >> LANE_COUNT), values + LANE_COUNT);
        EACH_ROW {
            AT(out) = _mm512_permutex2var_pd(low, (__m512i)index_of_row(A, count), high);
        }
        return;
    }
#endif
    EACH_ROW {
        AT(out) = index_of_row(A, count);
    }
    UNROLLED for (size_t row = first; row < end; row++) {
        uint64_t index = 0;
        memcpy(&index, &out[row], sizeof index);
        out[row] = values[(uint32_t)index];
    }
}

enum { STAGED_ROWS = 128 }; // few enough that what the stages pass on stays in the cache

// A power is a chain of some 250 cycles, and the processor cannot look far enough ahead to overlap
// two of them. It does overlap the rounds of a short loop, so each stage has one of its own.
static void raise_to_power(struct argument a, struct argument b, number *out, size_t first,
                           size_t end) {
    alignas(lanes) number rest_rows[STAGED_ROWS];
    alignas(lanes) number twos_rows[STAGED_ROWS];
#define REST (*(lanes *)(rest_rows + (row - first)))
#define TWOS (*(lanes *)(twos_rows + (row - first)))
    const lanes uniform_y = power_exponent(lanes_splat(b.uniform ? b.value : 0));
#define Y (b.uniform ? uniform_y : power_exponent(B))
    EACH_ROW {
        REST = power_ratio(power_base(A), &TWOS);
    }
    EACH_ROW {
        REST = log_of_mantissa(REST);
    }
    EACH_ROW {
        REST = power_logarithm(REST, Y, &TWOS);
    }
    EACH_ROW {
        REST = scaled_exp(REST, TWOS);
    }
    if (b.uniform && choice_is_all(has_fraction(uniform_y))) {
        EACH_ROW {
            AT(out) = root_of_size(power_base(A), REST);
        }
        return;
    }
    EACH_ROW {
        AT(out) = power_of_size(power_base(A), Y, REST);
    }
}

INLINE lanes widen(const int32_t *cells) {
#ifdef LANES_AVX512
    return _mm512_cvtepi32_pd(_mm256_loadu_si256((const __m256i *)cells));
#elif defined(LANES_AVX2)
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const __m128i *)cells));
#else
    return (lanes){cells[0], cells[1]};
#endif
}

#define CASE(opcode, value)    \
    case opcode:               \
        EACH_ROW {             \
            AT(out) = (value); \
        }                      \
        break

void FOR_THIS_SET(run_function)(const struct instruction *instruction, struct argument a,
                                struct argument b, number *out, size_t first, size_t end) {
    const int32_t *cells = instruction->cells;
    switch (instruction->opcode) {
        CASE(OP_SIX_PLACES, round_small(within(A, NUMBER_MAX)));
        CASE(OP_FLOOR, round_down(A));
        CASE(OP_SQRT, square_root(A));
        CASE(OP_MOD, modulo(A, B));
        CASE(OP_EXP, exponential(A));
        CASE(OP_LOG, logarithm(A));
        CASE(OP_SIN, sine(A, 0));
        CASE(OP_COS, sine(A, 1));
        CASE(OP_ROLL, roll(A));
        CASE(OP_WIDEN, (widen(cells + row) - a.value) * b.value);
    case OP_POW:
        for (size_t row = first; row < end; row += STAGED_ROWS) {
            raise_to_power(a, b, out, row, row + STAGED_ROWS < end ? row + STAGED_ROWS : end);
        }
        break;
    case OP_LOOKUP:
        look_up(instruction->lookup, a, out, first, end);
        break;
    default:
        assert(false);
    }
}
