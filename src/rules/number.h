// Numbers and durations, and their text.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Results must be the same bit for bit everywhere, so the compiler may not rearrange arithmetic.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error "-ffast-math and its parts would change the rules' results; add -fno-fast-math"
#endif
// Clang has no macro for most of those parts, but can be told to leave them out.
#ifdef __clang__
#pragma float_control(precise, on)
#pragma clang fp contract(off)
#endif

// A count of millionths, which may have a fraction. Sums of six-place numbers are thus exact.
typedef double number;

#define NUMBER_ONE 1e6
#define NUMBER_MAX 1e15 // of a stat, or any other result
// Within an expression values stop here, so that the product of two is still finite.
#define NUMBER_HUGE 1e150
#define DURATION_NEVER INT64_MAX
#define MAX_DURATION_MS INT64_C(1000000000000)

// Decimal text with an optional exponent, rounded to the nearest millionth.
bool number_parse(struct text text, number *value, struct error *error);
// As rules write it: a decimal with all its digits, which may pass NUMBER_MAX, or a duration.
bool number_parse_literal(struct text text, number *value, struct error *error);
// Refuses NaN and what is out of range.
bool number_from_double(double real, number *value, struct error *error);
// To the nearest millionth, which is what replies and comparisons see.
static inline number number_round(number value) {
    const number shifter = 0x1.8p52; // a double this large has no bits left for a fraction
    return (value + shifter) - shifter;
}
// Rounded.
double number_to_double(number value);
// Seconds as whole milliseconds, from 0 to MAX_DURATION_MS. The rules' `never` is DURATION_NEVER.
int64_t number_to_duration_ms(number seconds);

struct number_text {
    char string[31];
    uint8_t size;
};
// The shortest decimal text of the rounded value.
struct number_text number_format(number value);
struct number_text integer_format(int64_t value);
// The same, with no terminator, into room for a number_text. They give the end.
char *number_put(char *at, number value);
char *integer_put(char *at, int64_t value);

// A number with `ms`, `s`, `m` or `h`; bare, it is seconds. Refuses negatives and parts of 1 ms.
bool duration_parse(struct text text, int64_t *duration_ms, struct error *error);
// The same, but it may be negative and is rounded: for a duration that a game has calculated.
bool duration_parse_rounded(struct text text, int64_t *duration_ms, struct error *error);
// For people: 250ms, 1.5s, 4m10s, 2h05m00s.
struct number_text duration_format(int64_t duration_ms);
