// Random formulas give the same bits whether their instructions are fused or each takes a pass of
// its own, for any selection and in every instruction set.
#include "suite.h"

#include "rules/builder.h"

#include <math.h>

enum { FORMULAS = 1500, DEPTH = 4, INPUTS = 3, FLAGS = 2 };
enum { COLUMN_OF_VARIABLE = INPUTS, COLUMN_OUT, CORRECTIONS = HIDDEN_FIRST_AVERAGE };
enum { JUDGED_FLAG = FLAG_FIRST_STATE + FLAGS };

// In millionths. Many lie at the edge of a comparison with another.
static const number edges[] = {0,    -0.0,      0.5,       -0.5,  0.5000001, -0.5000001, 1,    1e6,
                               -1e6, 1e6 - 0.5, 1e6 + 0.5, 3.3e6, 1e-40,     1e15,       -1e15};

struct formula {
    struct builder *builder;
    struct chance dice;
    bool is_apart; // nothing may be fused, or be worked out once for all
};

static number some_edge(struct chance *dice) {
    return edges[roll(dice, COUNT_OF(edges))];
}

static struct operand column(uint32_t index) {
    return (struct operand){OPERAND_COLUMN, index};
}

// No instruction is fused with one that comes before a result.
static struct operand made(struct formula *formula, struct operand value) {
    if (formula->is_apart) {
        build_instruction(formula->builder,
                          (struct instruction){OP_RESULT, .a = FIXED_MASK(MASK_ALL)});
    }
    return value;
}

static struct operand some_number(struct formula *formula, int depth);

static struct operand some_mask(struct formula *formula, int depth) {
    static const enum opcode comparisons[] = {OP_LESS, OP_LESS_EQUAL, OP_EQUAL, OP_NOT_EQUAL};
    static const enum opcode connectives[] = {OP_AND, OP_AND, OP_OR, OP_AND_NOT};
    struct builder *builder = formula->builder;
    const uint32_t kind = roll(&formula->dice, depth > 0 ? 9 : 3);
    const uint32_t which = roll(&formula->dice, 4);
    if (kind == 0) {
        return (struct operand){OPERAND_FLAG, FLAG_FIRST_STATE + which % FLAGS};
    }
    if (kind == 1) {
        return made(formula, build_as_mask(builder, (struct operand){OPERAND_EFFECT, 0}));
    }
    if (kind == 2) {
        return made(formula, build_as_mask(builder, some_number(formula, depth - 1)));
    }
    if (kind < 6) {
        const struct operand a = some_number(formula, depth - 1);
        return made(formula, build_number(builder, comparisons[which], a, some_number(formula, 0)));
    }
    const struct operand a = kind == 6 ? FIXED_MASK(MASK_ALL) : some_mask(formula, depth - 1);
    return made(formula, build_logic(builder, kind == 6 ? OP_AND_NOT : connectives[which], a,
                                     some_mask(formula, depth - 1)));
}

static struct operand some_leaf(struct formula *formula) {
    const uint32_t kind = roll(&formula->dice, 2 * INPUTS + 1);
    if (kind == COLUMN_OF_VARIABLE && !formula->is_apart) {
        return (struct operand){OPERAND_VARIABLE, 0};
    }
    return kind <= COLUMN_OF_VARIABLE ? column(kind)
                                      : build_constant(formula->builder, some_edge(&formula->dice));
}

static struct operand average(struct formula *formula) {
    struct builder *builder = formula->builder;
    const struct operand since = {OPERAND_VARIABLE, 0};
    if (!formula->is_apart) {
        return build_average(builder, column(0), column(CORRECTIONS), since);
    }
    return build_number(builder, OP_ADD, column(0),
                        build_number(builder, OP_DIVIDE, column(CORRECTIONS), since));
}

static struct operand some_number(struct formula *formula, int depth) {
    static const enum opcode arithmetic[] = {OP_ADD,      OP_MULTIPLY, OP_MIN,    OP_MAX,
                                             OP_SUBTRACT, OP_ADD,      OP_DIVIDE, OP_POW};
    static const enum opcode choices[] = {OP_SELECT, OP_ADD_WHERE, OP_MULTIPLY_WHERE};
    struct builder *builder = formula->builder;
    if (depth <= 0) {
        return some_leaf(formula);
    }
    const uint32_t kind = roll(&formula->dice, 10);
    const uint32_t which = roll(&formula->dice, COUNT_OF(arithmetic));
    const struct operand a = some_number(formula, depth - 1);
    struct operand b = some_number(formula, (int)roll(&formula->dice, (uint64_t)depth));
    if (kind < 5) {
        return made(formula, build_number(builder, arithmetic[which], a, b));
    }
    if (kind == 5) {
        return made(formula, which == 0 ? average(formula) : build_hold(builder, a));
    }
    const struct operand mask = some_mask(formula, depth - 1);
    if (kind == 6) { // as a modifier does
        b = made(formula, build_number(builder, arithmetic[which % 2], a, b));
        return made(formula, build_where(builder, OP_SELECT, mask, b, a));
    }
    return made(formula, build_where(builder, choices[which % COUNT_OF(choices)], mask, a, b));
}

// It keeps a running total, stores it, and judges a state.
static struct program compile(struct formula formula, struct arena *arena) {
    struct builder *builder = formula.builder;
    const struct operand total =
        build_unshared(builder, (struct instruction){OP_COPY, .a = some_number(&formula, DEPTH)});
    const struct operand where = some_mask(&formula, 1);
    const struct operand added = some_number(&formula, 1);
    build_update(builder, total, made(&formula, build_number(builder, OP_ADD, total, added)),
                 where);
    struct instruction store = {OP_STORE, COLUMN_OUT, total, .mask = FIXED_MASK(MASK_ACTIVE)};
    store.b = build_constant(builder, -(number)INFINITY);
    store.c = build_constant(builder, (number)INFINITY);
    build_instruction(builder, store);
    build_instruction(builder, (struct instruction){OP_JUDGE, FLAGS, some_mask(&formula, DEPTH),
                                                    FIXED_MASK(MASK_NONE)});
    struct program program;
    EXPECT(builder_finish(builder, arena, &program));
    return program;
}

struct block {
    alignas(COLUMN_ALIGNMENT) number cells[COLUMN_OUT + 1][BLOCK_ROWS];
    number corrections[BLOCK_ROWS];
    struct mask flags[JUDGED_FLAG + 1], effect, active;
    number variable;
};

// From nobody to everybody.
static struct mask some_actors(struct chance *dice) {
    static const uint32_t shares[] = {0, 2, BLOCK_ROWS / 2, BLOCK_ROWS};
    const uint32_t share = shares[roll(dice, COUNT_OF(shares))];
    struct mask mask = {0};
    for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
        bit_put(mask.words, lane, roll(dice, BLOCK_ROWS) < share);
    }
    return mask;
}

static void fill(struct block *block, struct chance *dice) {
    const struct mask corrected = some_actors(dice);
    block->variable = some_edge(dice);
    for (size_t lane = 0; lane < BLOCK_ROWS; lane++) {
        for (size_t i = 0; i <= COLUMN_OUT; i++) {
            block->cells[i][lane] = i == COLUMN_OF_VARIABLE ? block->variable : some_edge(dice);
        }
        block->corrections[lane] = bit_get(corrected.words, lane) ? some_edge(dice) : 0;
    }
    for (size_t i = 0; i < COUNT_OF(block->flags); i++) {
        block->flags[i] = some_actors(dice);
    }
    block->effect = some_actors(dice);
    block->active = some_actors(dice);
    bit_put(block->active.words, roll(dice, BLOCK_ROWS), true);
}

static void run(const struct builder *builder, const struct program *program,
                interpreter *interpret, struct block *block) {
    number *columns[MACHINE_COLUMN_COUNT] = {[CORRECTIONS] = block->corrections};
    uint64_t *flags[FLAG_FIRST_EFFECT + 1] = {[FLAG_FIRST_EFFECT] = block->effect.words};
    for (size_t i = 0; i < COUNT_OF(block->cells); i++) {
        columns[i] = block->cells[i];
    }
    for (size_t i = 0; i < COUNT_OF(block->flags); i++) {
        flags[i] = block->flags[i].words;
    }
    struct machine machine;
    EXPECT(
        machine_init(&machine, builder->number_registers, builder->mask_registers, 1, FLAGS + 1));
    machine.columns = columns;
    machine.flags = flags;
    machine.variables = &block->variable;
    machine_select(&machine, 0, &block->active);
    interpret(&machine, program);
    machine_free(&machine);
}

static bool agree(const struct block *a, const struct block *b) {
    return memcmp((const void *)a->cells, (const void *)b->cells, sizeof a->cells) == 0 &&
           memcmp(a->flags, b->flags, sizeof a->flags) == 0;
}

START_TEST(fusing_changes_no_bit) {
    static struct block start;
    static struct block apart;
    static struct block fused;
    struct builder builder;
    struct arena arena = {0};
    uint64_t forms = 0;
    uint64_t opcodes = 0;
    EXPECT(builder_init(&builder, &(struct dialect){0}));
    for (uint64_t seed = 0; seed < FORMULAS; seed++) {
        const struct program plain = compile((struct formula){&builder, {seed}, true}, &arena);
        const struct program quick = compile((struct formula){&builder, {seed}, false}, &arena);
        for (uint32_t i = 0; i < quick.size; i++) {
            forms |= quick.code[i].form;
            opcodes |= UINT64_C(1) << quick.code[i].opcode;
        }
        fill(&start, &(struct chance){~seed});
        apart = start;
        run(&builder, &plain, interpreter_for(ISA_BASELINE), &apart);
        for (enum instruction_set set = ISA_BASELINE; set <= ISA_AVX512; set++) {
            if (interpreter_for(set) != NULL) {
                fused = start;
                run(&builder, &quick, interpreter_for(set), &fused);
                ck_assert_msg(agree(&apart, &fused), "formula %d, in set %d", (int)seed, set);
            }
        }
    }
    ck_assert_uint_eq(forms, FORM_UNIFORM | FORM_NEGATED | FORM_ABOVE | FORM_OF_SIZE);
    for (int opcode = OP_AVERAGE; opcode <= OP_CLAMP; opcode++) {
        EXPECT((opcodes >> opcode & 1) != 0);
    }
    arena_free(&arena);
    builder_free(&builder);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, fusing_changes_no_bit);
}
