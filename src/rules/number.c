#include "rules/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLACES = 6, MAX_EXPONENT = 100000000 };

// A decimal as written. Its first `whole_digits` digits make a whole number of millionths.
struct decimal {
    struct text digits; // may hold one '.'
    int64_t whole_digits;
    bool negative;
};

static bool take_sign(struct text *text) {
    bool negative = text->size > 0 && text->data[0] == '-';
    if (negative || (text->size > 0 && text->data[0] == '+')) {
        *text = text_from(*text, 1);
    }
    return negative;
}

static size_t count_digits(struct text text) {
    size_t count = 0;
    while (count < text.size && ascii_is_digit(text.data[count])) {
        count++;
    }
    return count;
}

static bool scan_decimal(struct text text, struct decimal *decimal) {
    decimal->negative = take_sign(&text);
    size_t before = count_digits(text);
    size_t fraction_start = before < text.size && text.data[before] == '.' ? before + 1 : before;
    size_t after = count_digits(text_from(text, fraction_start));
    decimal->digits = (struct text){text.data, fraction_start + after};
    decimal->whole_digits = (int64_t)before + PLACES;
    text = text_from(text, decimal->digits.size);
    if (text.size > 0 && ascii_lower(text.data[0]) == 'e') {
        text = text_from(text, 1);
        bool negative = take_sign(&text);
        uint64_t exponent = 0;
        if (!text_to_unsigned(text, &exponent)) {
            return false;
        }
        int64_t shift = exponent < MAX_EXPONENT ? (int64_t)exponent : MAX_EXPONENT;
        decimal->whole_digits += negative ? -shift : shift;
        text.size = 0;
    }
    return before + after > 0 && text.size == 0;
}

// Works on the digits, since strtod would round twice and follows the locale. Ties go to even.
static bool round_decimal(const struct decimal *decimal, int64_t *millionths) {
    const int64_t max = (int64_t)NUMBER_MAX;
    int64_t value = 0;
    int64_t left = decimal->whole_digits;
    int first_dropped = 0;
    bool more_dropped = false;
    for (size_t i = 0; i < decimal->digits.size && value <= max; i++) {
        if (decimal->digits.data[i] == '.') {
            continue;
        }
        int digit = decimal->digits.data[i] - '0';
        if (left > 0) {
            value = value * 10 + digit;
        } else if (left == 0) {
            first_dropped = digit;
        } else {
            more_dropped |= digit != 0;
        }
        left--;
    }
    for (; left > 0 && value != 0 && value <= max; left--) {
        value *= 10;
    }
    value += first_dropped > 5 || (first_dropped == 5 && (more_dropped || value % 2 == 1));
    *millionths = decimal->negative ? -value : value;
    return value <= max;
}

// Exact for six places, and within a bit or two for the rest. It needs no locale and no libm.
static number decimal_value(const struct decimal *decimal) {
    enum { EXACT_POWERS = 22, SMALLEST_POWER = -70, LARGEST_POWER = 160 };
    uint64_t digits = 0;
    int64_t power = decimal->whole_digits;
    for (size_t i = 0; i < decimal->digits.size && digits < UINT64_MAX / 100; i++) {
        if (decimal->digits.data[i] != '.') {
            digits = digits * 10 + (uint64_t)(decimal->digits.data[i] - '0');
            power--;
        }
    }
    for (; digits != 0 && digits % 10 == 0; digits /= 10) {
        power++;
    }
    number value = power >= SMALLEST_POWER ? (number)digits : 0;
    for (int64_t left = llabs(power) < LARGEST_POWER ? llabs(power) : LARGEST_POWER; left > 0;) {
        number scale = 1;
        for (int i = 0; i < EXACT_POWERS && left > 0; i++, left--) {
            scale *= 10;
        }
        value = power > 0 ? value * scale : value / scale;
    }
    return fmin(value, NUMBER_HUGE) * (decimal->negative ? -1 : 1) + 0.0;
}

// What games nearly always send: too few digits to need rounding, or to be out of range.
static bool parse_short(struct text text, number *value) {
    static const int32_t scales[PLACES + 1] = {1000000, 100000, 10000, 1000, 100, 10, 1};
    bool negative = take_sign(&text);
    int64_t digits = 0;
    size_t point = text.size - 1;
    if (text.size == 0 || text.size > 9 || !ascii_is_digit(text.data[point])) {
        return false;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (ascii_is_digit(text.data[i])) {
            digits = digits * 10 + (text.data[i] - '0');
        } else if (text.data[i] == '.' && point == text.size - 1 && text.size - 1 - i <= PLACES) {
            point = i;
        } else {
            return false;
        }
    }
    *value = (number)((negative ? -digits : digits) * scales[text.size - 1 - point]);
    return true;
}

bool number_parse(struct text text, number *value, struct error *error) {
    if (parse_short(text, value)) {
        return true;
    }
    struct decimal decimal;
    int64_t millionths = 0;
    if (!scan_decimal(text, &decimal)) {
        bool has_comma = text.size > 0 && memchr(text.data, ',', text.size) != NULL;
        return FAIL(error, ERROR_INVALID, "'%s' is not a number%s", SHOW(text),
                    has_comma ? "; write no comma, and a decimal point before a fraction" : "");
    }
    if (!round_decimal(&decimal, &millionths)) {
        return FAIL(error, ERROR_INVALID, "%s is out of range: numbers lie within +-1000000000",
                    SHOW(text));
    }
    *value = (number)millionths;
    return true;
}

bool number_from_double(double real, number *value, struct error *error) {
    *value = rint(real * NUMBER_ONE) + 0.0;
    return fabs(*value) <= NUMBER_MAX ||
           FAIL(error, ERROR_INVALID, "%g is out of range: numbers lie within +-1000000000", real);
}

double number_to_double(number value) {
    return number_round(value) / NUMBER_ONE;
}

int64_t number_to_duration_ms(number seconds) {
    const number least_never = 1e100; // so that half of `never` is still never
    if (seconds >= least_never) {
        return DURATION_NEVER;
    }
    return seconds > 0 ? (int64_t)number_round(fmin(seconds, NUMBER_MAX) / 1000) : 0;
}

// Two digits, with the first in the low byte.
static inline uint64_t digit_pair(uint32_t value) {
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
        "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
        "8081828384858687888990919293949596979899";
    uint16_t pair = 0;
    memcpy(&pair, pairs + (size_t)value * 2, sizeof pair);
    return pair;
}

// These two give the end of what they write.
static inline char *put_whole(char *at, uint64_t value) {
    char *end = at + 1;
    for (uint64_t limit = 10; limit <= value; limit *= 10) {
        end++;
    }
    for (char *pair = end; value >= 10; value /= 100) {
        memcpy(pair -= 2, &(uint16_t){(uint16_t)digit_pair((uint32_t)(value % 100))}, 2);
    }
    if ((end - at) % 2 != 0) {
        *at = (char)('0' + value);
    }
    return end;
}

// A point and six places, less the zeros at their end. `millionths` is not 0.
static inline char *put_fraction(char *at, uint32_t millionths) {
    _Static_assert(PLACES == 6, "three pairs");
    const uint64_t zeros = 0x30303030303000;
    uint64_t bytes = '.' | digit_pair(millionths / 10000) << 8 |
                     digit_pair(millionths / 100 % 100) << 24 | digit_pair(millionths % 100) << 40;
    int unused = __builtin_clzll(bytes ^ zeros) / 8;
    bytes &= UINT64_MAX >> unused * 8;
    memcpy(at, &bytes, sizeof bytes);
    return at + sizeof bytes - unused;
}

// `unit` is 1 or NUMBER_ONE.
static inline char *put_scaled(char *at, int64_t value, uint64_t unit) {
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *at = '-';
    at = put_whole(at + (value < 0 ? 1 : 0), magnitude / unit);
    return magnitude % unit != 0 ? put_fraction(at, (uint32_t)(magnitude % unit)) : at;
}

char *number_put(char *at, number value) {
    return put_scaled(at, (int64_t)number_round(value), (uint64_t)NUMBER_ONE);
}

char *integer_put(char *at, int64_t value) {
    return put_scaled(at, value, 1);
}

struct number_text number_format(number value) {
    struct number_text text = {""};
    text.size = (uint8_t)(number_put(text.string, value) - text.string);
    return text;
}

struct number_text integer_format(int64_t value) {
    struct number_text text = {""};
    text.size = (uint8_t)(integer_put(text.string, value) - text.string);
    return text;
}

// Takes the whole hours or minutes that start a duration such as 1h02m03s.
static bool take_leading_part(struct text *text, char unit, int64_t unit_ms, int64_t *total_ms) {
    size_t size = count_digits(*text);
    uint64_t count = 0;
    if (size > 9 || size + 1 >= text->size || ascii_lower(text->data[size]) != unit ||
        !ascii_is_digit(text->data[size + 1]) ||
        !text_to_unsigned((struct text){text->data, size}, &count)) {
        return false;
    }
    *total_ms += (int64_t)count * unit_ms;
    *text = text_from(*text, size + 1);
    return true;
}

// The duration in millionths of a millisecond, which is exact for any that is in range.
static bool scan_duration(struct text whole, int64_t *scaled, struct error *error) {
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"", 1000}, {"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};
    struct text text = whole;
    int64_t leading_ms = 0;
    bool has_hours = take_leading_part(&text, 'h', 3600000, &leading_ms);
    bool has_minutes = take_leading_part(&text, 'm', 60000, &leading_ms);
    size_t size = text.size;
    while (size > 0 && ascii_is_word(text.data[size - 1]) && !ascii_is_digit(text.data[size - 1])) {
        size--;
    }
    struct decimal decimal;
    bool is_number = scan_decimal(text_trim((struct text){text.data, size}), &decimal);
    // After a leading part must come a smaller unit: 1h30 could be read in two ways.
    int64_t leading_unit_ms = has_minutes ? 60000 : has_hours ? 3600000 : INT64_MAX;
    bool lacks_unit = (has_hours || has_minutes) && size == text.size;
    for (size_t i = 0; is_number && !lacks_unit && i < COUNT_OF(units); i++) {
        if (units[i].ms < leading_unit_ms && text_is(text_from(text, size), units[i].name)) {
            return (round_decimal(&decimal, scaled) && leading_ms <= MAX_DURATION_MS &&
                    !__builtin_mul_overflow(*scaled, units[i].ms, scaled) &&
                    !__builtin_add_overflow(*scaled, leading_ms * 1000000, scaled) &&
                    *scaled / 1000000 <= MAX_DURATION_MS) ||
                   FAIL(error, ERROR_INVALID, "the duration %s is too long", SHOW(whole));
        }
    }
    return FAIL(
        error, ERROR_INVALID,
        "'%s' is not a duration; write a number with ms, s, m or h, such as 1.5s or 4m10s%s",
        SHOW(whole), size > 0 && memchr(text.data, ',', size) ? ", and no comma" : "");
}

bool duration_parse(struct text text, int64_t *duration_ms, struct error *error) {
    int64_t scaled = 0;
    if (!scan_duration(text, &scaled, error)) {
        return false;
    }
    if (scaled < 0) {
        return FAIL(error, ERROR_INVALID, "the duration %s is negative", SHOW(text));
    }
    *duration_ms = scaled / 1000000;
    return scaled % 1000000 == 0 ||
           FAIL(error, ERROR_INVALID, "the duration %s is not a whole number of milliseconds",
                SHOW(text));
}

bool duration_parse_rounded(struct text text, int64_t *duration_ms, struct error *error) {
    int64_t scaled = 0;
    if (!scan_duration(text, &scaled, error)) {
        return false;
    }
    *duration_ms = llrint((double)scaled / 1e6);
    return true;
}

bool number_parse_literal(struct text text, number *value, struct error *error) {
    struct decimal decimal;
    int64_t scaled = 0;
    if (scan_decimal(text, &decimal)) {
        *value = decimal_value(&decimal);
        return true;
    }
    if (scan_duration(text, &scaled, &(struct error){0})) {
        int64_t millionths = scaled / 1000;
        *value = (number)millionths + (number)(scaled % 1000) / 1000;
        return true;
    }
    if (text.size > 1 && ascii_lower(text.data[text.size - 1]) == 'd' &&
        scan_decimal((struct text){text.data, text.size - 1}, &decimal)) {
        return FAIL(error, ERROR_INVALID,
                    "'%s' is not a duration: rules have no unit for days, so write 24h for each",
                    SHOW(text));
    }
    return number_parse(text, value, error);
}

struct number_text duration_format(int64_t duration_ms) {
    struct number_text text = {0};
    struct number_text seconds = number_format((number)(duration_ms % 60000 * 1000));
    const char *pad = duration_ms % 60000 < 10000 ? "0" : "";
    int64_t minutes = duration_ms / 60000;
    int size = 0;
    if (duration_ms > 0 && duration_ms < 1000) {
        size = snprintf(text.string, sizeof text.string, "%" PRId64 "ms", duration_ms);
    } else if (minutes == 0) {
        size = snprintf(text.string, sizeof text.string, "%.7ss", seconds.string);
    } else if (minutes < 60) {
        size = snprintf(text.string, sizeof text.string, "%dm%s%.6ss", (int)minutes, pad,
                        seconds.string);
    } else {
        size = snprintf(text.string, sizeof text.string, "%" PRId64 "h%02dm%s%.6ss", minutes / 60,
                        (int)(minutes % 60), pad, seconds.string);
    }
    text.size = (uint8_t)size;
    return text;
}
