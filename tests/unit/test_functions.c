// pow, exp, log, sin, cos, lookups and the dice, on whole blocks: near the C library's long
// doubles, and the same bit for bit in every instruction set.
#include "suite.h"

#include "rules/interpreter.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCKS = 40 };

// Every interpreter must agree on `out`.
static void run_instruction(struct instruction instruction, const number *a, const number *b,
                            number *out) {
    const size_t size = BLOCK_ROWS * sizeof(number);
    struct machine machine;
    EXPECT(machine_init(&machine, 0, 0, 0, 0));
    machine_select(&machine, 0, &machine.masks[MASK_ALL]);
    memcpy(machine.registers, a, size);
    memcpy(machine.registers + BLOCK_ROWS, b, size);
    const void *results = machine.registers + (size_t)2 * BLOCK_ROWS;
    for (enum instruction_set set = ISA_BEST; set <= ISA_AVX512; set++) {
        if (interpreter_for(set) != NULL) {
            interpreter_for(set)(&machine, &(struct program){.code = &instruction, .size = 1});
            EXPECT(set == ISA_BEST || memcmp(results, (const void *)out, size) == 0);
            memcpy(out, results, size);
        }
    }
    machine_free(&machine);
}

static void run(enum opcode opcode, const number *a, const number *b, number *out) {
    run_instruction((struct instruction){opcode, 2, {OPERAND_REGISTER, 0}, {OPERAND_REGISTER, 1}},
                    a, b, out);
}

static double value_of(enum opcode opcode, double a, double b) {
    number in[2][BLOCK_ROWS] = {{a * NUMBER_ONE}, {b * NUMBER_ONE}};
    number out[BLOCK_ROWS];
    run(opcode, in[0], in[1], out);
    return number_to_double(fmax(-NUMBER_MAX, fmin(out[0], NUMBER_MAX)));
}

static long double reference(enum opcode opcode, long double a, long double b) {
    switch (opcode) {
    case OP_POW:
        return powl(a, b);
    case OP_EXP:
        return expl(a);
    case OP_LOG:
        return logl(a);
    default:
        return opcode == OP_SIN ? sinl(a) : cosl(a);
    }
}

static const struct sweep {
    enum opcode opcode;
    double low, high, largest_b;
    double tolerance; // of the result, or of 1 if that is more
} sweeps[] = {
    {OP_POW, 1e-6, 1, 3, 4e-15}, {OP_POW, 1, 1000, 3, 4e-15}, {OP_POW, 0.9, 1.1, 200, 1e-13},
    {OP_EXP, -30, 21, 0, 1e-14}, {OP_LOG, 1e-6, 2, 0, 1e-15}, {OP_LOG, 1, 1e9, 0, 1e-15},
    {OP_SIN, -10, 10, 0, 2e-15}, {OP_COS, -10, 10, 0, 2e-15}, {OP_SIN, -1e9, 1e9, 0, 1e-7},
    {OP_COS, 0, 1e6, 0, 1e-10},
};

static number roll_between(struct chance *dice, double low, double high) {
    return rint((low + (high - low) * roll(dice, UINT32_MAX) / UINT32_MAX) * NUMBER_ONE);
}

START_TEST(a_function_is_near_the_true_value) {
    const struct sweep *sweep = &sweeps[_i];
    struct chance dice = {(uint64_t)_i};
    number a[BLOCK_ROWS];
    number b[BLOCK_ROWS];
    number out[BLOCK_ROWS];
    for (int block = 0; block < BLOCKS; block++) {
        for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
            a[lane] = roll_between(&dice, sweep->low, sweep->high);
            b[lane] = roll_between(&dice, -sweep->largest_b, sweep->largest_b);
        }
        run(sweep->opcode, a, b, out);
        for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
            long double wanted = reference(sweep->opcode, a[lane] / 1e6L, b[lane] / 1e6L);
            long double error = fabsl(out[lane] / 1e6L - wanted) / fmaxl(fabsl(wanted), 1);
            if (wanted < 1e9 && !(error <= sweep->tolerance)) {
                ck_abort_msg("off by %Lg at %.0f and %.0f millionths", error, a[lane], b[lane]);
            }
        }
    }
}
END_TEST

static const struct {
    enum opcode opcode;
    double a, b, value;
} corners[] = {
    {OP_POW, 10, 9, 1e9}, {OP_POW, 31, 6, 887503681}, {OP_POW, -2, 3, -8},  {OP_POW, -2, -2, 0.25},
    {OP_POW, -8, 0.5, 0}, {OP_POW, 0, 0, 1},          {OP_POW, 0, 2, 0},    {OP_POW, 0, -1, 0},
    {OP_POW, 1, 1e9, 1},  {OP_POW, 2, 1e9, 1e9},      {OP_POW, 2, -1e9, 0}, {OP_POW, 81, 0.5, 9},
    {OP_EXP, 0, 0, 1},    {OP_EXP, 1e9, 0, 1e9},      {OP_EXP, -1e9, 0, 0}, {OP_LOG, 1, 0, 0},
    {OP_LOG, 0, 0, 0},    {OP_LOG, -1, 0, 0},         {OP_COS, 0, 0, 1},    {OP_MOD, 3e9, 7, 4},
};

START_TEST(a_corner_is_exact) {
    ck_assert_double_eq(value_of(corners[_i].opcode, corners[_i].a, corners[_i].b),
                        corners[_i].value);
}
END_TEST

// A sum can overflow after hundreds of doublings, so even infinity and NaN can come in.
START_TEST(nothing_gives_a_nan_an_infinity_or_a_denormal) {
    static const enum opcode opcodes[] = {OP_MULTIPLY, OP_DIVIDE, OP_SIX_PLACES, OP_POW,
                                          OP_EXP,      OP_LOG,    OP_SIN,        OP_COS};
    static const number sizes[] = {0, 1e-70, 0.4, 1, 1e6, 3e6, 1e15, 1e17, 1e150, INFINITY, NAN};
    const size_t count = 2 * COUNT_OF(sizes);
    number a[BLOCK_ROWS];
    number b[BLOCK_ROWS];
    number out[BLOCK_ROWS];
    for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
        a[lane] = sizes[lane % count / 2] * (lane % 2 == 0 ? 1 : -1);
        b[lane] = sizes[lane / count % count / 2] * (lane / count % 2 == 0 ? 1 : -1);
    }
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        run(opcodes[i], a, b, out);
        for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
            if (!isnormal(out[lane]) && out[lane] != 0) {
                ck_abort_msg("opcode %d gives %g for %g and %g", opcodes[i], out[lane], a[lane],
                             b[lane]);
            }
        }
    }
}
END_TEST

// Short tables are read another way, so it tries every length round that limit.
START_TEST(a_lookup_gives_its_row_or_the_one_after_the_last) {
    const uint32_t count = (uint32_t)_i;
    number *values = calloc(count + 1, sizeof *values);
    number rows[BLOCK_ROWS];
    number out[BLOCK_ROWS];
    for (uint32_t row = 0; row <= count; row++) {
        values[row] = 100 + row;
    }
    for (int lane = 0; lane < BLOCK_ROWS; lane++) {
        rows[lane] = (lane - 1) * NUMBER_ONE;
    }
    const struct lookup lookup = {values, count};
    run_instruction((struct instruction){OP_LOOKUP, 2, {OPERAND_REGISTER, 0}, .lookup = &lookup},
                    rows, rows, out);
    for (uint32_t lane = 0; lane < BLOCK_ROWS; lane++) {
        EXPECT(out[lane] == values[lane > 0 && lane <= count ? lane - 1 : count]);
    }
    free(values);
}
END_TEST

// Pairs of rolls in a row fall evenly into 16 by 16 cells.
START_TEST(the_dice_are_fair_and_forget) {
    enum { SIDES = 16, ROUNDS = 400, EXPECTED = ROUNDS * BLOCK_ROWS / 2 / SIDES / SIDES };
    int counts[SIDES * SIDES] = {0};
    number state[BLOCK_ROWS];
    number out[BLOCK_ROWS];
    number next = dice_start(1, text_of("ann"), 0);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
            state[lane] = next++;
        }
        run(OP_ROLL, state, state, out);
        for (size_t lane = 0; lane < BLOCK_ROWS; lane += 2) {
            EXPECT(fmin(out[lane], out[lane + 1]) >= 0 &&
                   fmax(out[lane], out[lane + 1]) < NUMBER_ONE);
            counts[(int)(out[lane] / 1e6 * SIDES) * SIDES + (int)(out[lane + 1] / 1e6 * SIDES)]++;
        }
    }
    double chi_square = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        chi_square += pow(counts[i] - EXPECTED, 2) / EXPECTED;
    }
    ck_assert_double_eq_tol(chi_square, SIDES * SIDES - 1, 90); // four standard deviations
}
END_TEST

void add_tests(TCase *tests) {
    ADD_FOR_EACH(tests, a_function_is_near_the_true_value, sweeps);
    ADD_FOR_EACH(tests, a_corner_is_exact, corners);
    tcase_add_test(tests, nothing_gives_a_nan_an_infinity_or_a_denormal);
    tcase_add_loop_test(tests, a_lookup_gives_its_row_or_the_one_after_the_last, 0, 19);
    tcase_add_test(tests, the_dice_are_fair_and_forget);
}
