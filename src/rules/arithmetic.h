// The arithmetic of the rule language, on a few actors at a time. It uses only operations that
// IEEE 754 defines to the last bit, so every machine gives the same results.
#pragma once

#include "rules/lanes.h"

#include <float.h>

_Static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16, "doubles must round as doubles");

// A double this large has no bits left for a fraction, so adding it rounds to even.
#define SHIFTER 0x1.8p52
#define SIGN_BIT (UINT64_C(1) << 63)

typedef uint64_t lane_bits __attribute__((vector_size(sizeof(lanes)), may_alias));

// The second operand of lanes_max wins over a NaN, so the result is never one.
INLINE lanes clamp(lanes value, lanes low, lanes high) {
    return lanes_min(lanes_max(value, low), high);
}

INLINE lanes within(lanes value, number limit) {
    return clamp(value, lanes_splat(-limit), lanes_splat(limit));
}

// Keeps a value far from both ends of a double's range: from infinity, and from the denormals,
// which are slow and which games flush to zero. It changes nothing from 1e-43 to NUMBER_HUGE.
INLINE lanes tame(lanes value) {
    return (within(value, NUMBER_HUGE) + 0x1p-200) - 0x1p-200;
}

// As rint, for a value below 2^51.
INLINE lanes round_small(lanes value) {
    return (value + SHIFTER) - SHIFTER;
}

INLINE lanes magnitude(lanes value) {
    return (lanes)((lane_bits)value & ~SIGN_BIT);
}

// As rint, for any value.
INLINE lanes round_any(lanes value) {
    lanes shifter = (lanes)(((lane_bits)value & SIGN_BIT) | (lane_bits)lanes_splat(0x1p52));
    choice is_small = lanes_less(magnitude(value), lanes_splat(0x1p52));
    return lanes_blend(is_small, (value + shifter) - shifter, value);
}

INLINE lanes zero_where(choice chosen, lanes value) {
    return lanes_blend(chosen, lanes_splat(0), value);
}

INLINE lanes multiply(lanes a, lanes b) {
    return tame(a * b * 1e-6);
}

INLINE lanes divide(lanes a, lanes b) {
    return zero_where(lanes_equal(b, lanes_splat(0)), tame(a * NUMBER_ONE / b));
}

INLINE lanes round_down(lanes a) {
    a = round_any(a);
    lanes whole = round_any(a / NUMBER_ONE) * NUMBER_ONE;
    return lanes_blend(lanes_less(a, whole), whole - NUMBER_ONE, whole);
}

INLINE lanes square_root(lanes a) {
    return lanes_sqrt(lanes_max(a, lanes_splat(0)) * NUMBER_ONE);
}

// Worked out for a positive divisor, and then given the divisor's sign.
INLINE lanes modulo(lanes a, lanes b) {
    lane_bits sign = (lane_bits)b & SIGN_BIT;
    a = round_any((lanes)((lane_bits)a ^ sign));
    b = round_any(magnitude(b));
    lanes rest = a - round_any(a / lanes_max(b, lanes_splat(1))) * b;
    rest = lanes_blend(lanes_less(rest, lanes_splat(0)), rest + b, rest);
    rest = zero_where(lanes_less_equal(b, rest), lanes_max(rest, lanes_splat(0)));
    return (lanes)((lane_bits)rest ^ sign) + 0.0;
}

// The sum of terms[i] * x^i. Even and odd terms form two chains, which the processor overlaps.
INLINE lanes polynomial(lanes x, const double *terms, size_t count) {
    lanes square = x * x;
    lanes even = lanes_splat(terms[count - 2]);
    lanes odd = lanes_splat(terms[count - 1]);
#pragma GCC unroll 8
    for (size_t i = count - 2; i > 0; i -= 2) {
        even = even * square + terms[i - 2];
        odd = odd * square + terms[i - 1];
    }
    return even + odd * x;
}

// The logarithm of 2, also split so that a small whole number times the first part is exact.
#define LN_2 0x1.62e42fefa39efp-1
#define LN_2_HIGH 0x1.62e42feep-1
#define LN_2_LOW 0x1.a39ef35793c76p-33
#define LOG2_E 0x1.71547652b82fep+0

// For a positive x = m * 2^twos with m near 1: gives (m - 1) / (m + 1).
INLINE lanes mantissa_ratio(lanes x, lanes *twos) {
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd);
    lane_bits moved = (lane_bits)x + (UINT64_C(0x3ff0000000000000) - root_half);
    *twos = (lanes)(moved >> 52 | (lane_bits)lanes_splat(0x1p52)) - (0x1p52 + 1023);
    lanes m = (lanes)((moved & ((UINT64_C(1) << 52) - 1)) + root_half);
    return (m - 1.0) / (m + 1.0);
}

// The logarithm of m from that ratio, by the series for atanh.
INLINE lanes log_of_mantissa(lanes s) {
    static const double terms[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                   2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
    lanes z = s * s;
    return (s + s) + s * z * polynomial(z, terms, COUNT_OF(terms));
}

// e^x * 2^twos, for |x| up to half of LN_2 and a whole `twos`.
INLINE lanes scaled_exp(lanes x, lanes twos) {
    static const double terms[] = {1.0 / 2,        1.0 / 6,         1.0 / 24,
                                   1.0 / 120,      1.0 / 720,       1.0 / 5040,
                                   1.0 / 40320,    1.0 / 362880,    1.0 / 3628800,
                                   1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    lanes near_one = 1.0 + (x + x * x * polynomial(x, terms, COUNT_OF(terms)));
    return (lanes)((lane_bits)near_one + ((lane_bits)(within(twos, 500) + SHIFTER) << 52));
}

INLINE lanes logarithm(lanes a) {
    lanes twos;
    lanes x = clamp(a * 1e-6, lanes_splat(1e-150), lanes_splat(1e150));
    lanes rest = log_of_mantissa(mantissa_ratio(x, &twos));
    lanes result = twos * LN_2_HIGH + (rest + twos * LN_2_LOW);
    return zero_where(lanes_less_equal(a, lanes_splat(0)), result * NUMBER_ONE);
}

INLINE lanes exponential(lanes a) {
    lanes x = within(a * 1e-6, 1000);
    lanes twos = round_small(x * LOG2_E);
    return tame(scaled_exp((x - twos * LN_2_HIGH) - twos * LN_2_LOW, twos) * NUMBER_ONE);
}

// x^y is worked out in the stages that follow, which functions.c puts together.

INLINE lanes power_base(lanes a) {
    return within(a, NUMBER_HUGE) * 1e-6;
}

INLINE lanes power_exponent(lanes b) {
    return within(b * 1e-6, 1e12);
}

INLINE lanes power_ratio(lanes x, lanes *twos) {
    return mantissa_ratio(lanes_max(magnitude(x), lanes_splat(1e-150)), twos);
}

// Turns the logarithm of |x| into that of |x|^y. Each has two parts, as scaled_exp takes them.
INLINE lanes power_logarithm(lanes logarithm, lanes y, lanes *twos) {
    lanes rest = y * (logarithm * LOG2_E);
    lanes first = y * *twos;
    *twos = round_small(first + rest);
    return within((first - *twos) + rest, 1) * LN_2;
}

INLINE choice has_fraction(lanes y) {
    return lanes_less(lanes_splat(5e-7), magnitude(y - round_small(y)));
}

// From the size |x|^y, where y has a fraction. It is what power_of_size gives there, for less work.
INLINE lanes root_of_size(lanes x, lanes size) {
    return tame(zero_where(lanes_less_equal(x, lanes_splat(0)), size) * NUMBER_ONE);
}

INLINE lanes power_of_size(lanes x, lanes y, lanes size) {
    const lanes zero = lanes_splat(0);
    // A whole power of a whole number is whole, and so comes out exact.
    lanes whole_y = round_small(y);
    lanes fractions = magnitude(x - round_small(x)) + magnitude(y - magnitude(whole_y));
    size = lanes_blend(lanes_equal(fractions, zero), round_any(size), size);
    // A negative number has only whole powers, and the odd ones are negative.
    lanes with_sign = (lanes)((lane_bits)size ^ (lane_bits)(y + SHIFTER) << 63);
    with_sign = zero_where(has_fraction(y), with_sign);
    lanes of_zero = zero_where(lanes_not_equal(y, zero), lanes_splat(1));
    lanes result = lanes_blend(lanes_less(x, zero), with_sign, size);
    return tame(lanes_blend(lanes_equal(x, zero), of_zero, result) * NUMBER_ONE);
}

// The sine of a plus that many quarter turns.
INLINE lanes sine(lanes a, uint64_t more_quarters) {
    static const double sine_terms[] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    static const double cosine_terms[] = {
        -1.0 / 2,       1.0 / 24,        -1.0 / 720,         1.0 / 40320,
        -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};
    lanes x = within(a / NUMBER_ONE, 1e15);
    lanes shifted = x * 0x1.45f306dc9c883p-1 + SHIFTER;
    lanes turns = shifted - SHIFTER;
    // A quarter turn in three parts. Up to 2^32 times each of the first two is exact.
    x = ((x - turns * 0x1.921fbp+0) - turns * 0x1.5110ap-22) - turns * 0x1.4611a62633146p-42;
    x = within(x, 1);
    lanes z = (x * x + 0x1p-200) - 0x1p-200;
    lanes rising = x + x * z * polynomial(z, sine_terms, COUNT_OF(sine_terms));
    lanes falling = 1.0 + z * polynomial(z, cosine_terms, COUNT_OF(cosine_terms));
    lane_bits quarter = (lane_bits)shifted + more_quarters;
    lane_bits is_odd = -(quarter & 1);
    lane_bits size = (is_odd & (lane_bits)falling) | (~is_odd & (lane_bits)rising);
    return (lanes)(size ^ (quarter & 2) << 62) * NUMBER_ONE + 0.0;
}

// From 0 up to 1. Counting through SplitMix64's mixer passes the usual tests of randomness.
INLINE lanes roll(lanes state) {
    lane_bits bits = (lane_bits)(state + 0x1p52) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    return ((lanes)(bits >> 12 | (lane_bits)lanes_splat(1)) - 1.0) * NUMBER_ONE;
}
