// The instruction set that all rules compile to. Numbers are columns of a block of actors, and
// truth values are masks with one bit for each actor.
#pragma once

#include "rules/number.h"
#include "rules/rule_limits.h"

enum opcode {
    // number = f(a, b), or f(a)
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_COPY,
    OP_SIX_PLACES, // within the range of a stat, and rounded to a millionth
    OP_FLOOR,
    OP_SQRT,
    OP_MOD,
    OP_POW,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_ROLL,           // from 0 up to 1, for dice in the state a
    OP_LOOKUP,         // row a of `lookup`
    OP_WIDEN,          // (`cells` - a) * b
    OP_SELECT,         // mask ? a : b
    OP_ADD_WHERE,      // mask ? a + b : a
    OP_MULTIPLY_WHERE, // mask ? a * b : a
    OP_AVERAGE,        // a + b / c, where b is a column that is mostly 0, and c is uniform
    OP_DIVIDE_GAP,     // (a - b) / c, as when a stat is drawn towards a value
    OP_MULTIPLY_ADD,   // a * b + c
    OP_CLAMP,          // a + b, clamped to `limit`..c; b or c may be left out
    OP_STACKS,         // of the effect whose flag is a
    OP_TOTAL,          // result `total` of the rules' shared totals, which the world keeps

    // mask = f(a, b), of numbers at six places; only within `mask`, if there is one
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_EXACTLY_LESS, // with every digit

    // mask = f(a, b), of masks
    OP_AND,
    OP_OR,
    OP_AND_NOT,
    OP_APPLICABLE, // those in `mask` with room for an instance of the effect whose flag is a

    // The rest make no value. Most act on the actors in `mask`.
    OP_STORE,        // column `target` = a, clamped to b..c
    OP_ACCUMULATE,   // column `target` += a, clamped to b..c
    OP_UPDATE,       // register a = b; or with c, a += b * c
    OP_MODIFY,       // register a takes each of `modifiers` in turn
    OP_SKIP_IF_NONE, // go on at instruction `target`
    OP_JUDGE,        // state `target` = mask a or mask b
    OP_ANSWER,       // machine.answer = mask
    OP_RESULT,       // result `target` = number or mask a, for a run over one actor

    // These read one instance of each actor's into BANK_VISITED, of the effect whose flag is a.
    OP_VISIT_FIRST, // the oldest; if nobody has one, go on at `target`
    OP_VISIT_MATCH, // the one that would be reapplied; likewise
    OP_VISIT_NEXT,  // the next oldest; if anybody has one, go back to `target`
    OP_LOCK,        // the visited instance may not be reapplied or replaced

    // The world carries these out.
    OP_APPLY,      // effect `target`, as BANK_APPLIED says
    OP_REMOVE,     // every instance of effect `target`
    OP_REMOVE_KEY, // the one with the key in BANK_APPLIED
    OP_EMIT,       // label `target`
    OP_BLAME,      // label `target`, or BLAME_CALLER, took the life stat to its minimum
    OP_DRAIN,      // label `target` took register a from the life stat, on a pulse
    OP_KILL,
    OP_BEGIN_TRIAL,
    OP_END_TRIAL,

    OP_CONSTANT, // only in the builder: an entry that holds a constant
    OP_COUNT
};

#define BLAME_CALLER UINT32_MAX

enum operand_kind {
    OPERAND_NONE,
    OPERAND_CONSTANT, // program.constants
    OPERAND_VARIABLE, // the same for every actor
    OPERAND_SCALAR,   // likewise: a register of which only the first selected group is filled
    OPERAND_COLUMN,   // a stat, or a hidden column
    OPERAND_EFFECT,   // only until the builder knows whether a number or a mask is wanted
    OPERAND_REGISTER,
    OPERAND_FLAG, // a stored mask
    OPERAND_MASK, // a mask register
};

extern const struct opcode_traits {
    enum operand_kind makes; // OPERAND_NONE: it acts, and makes no value
    bool jumps;              // `target` is an instruction
    bool is_held;            // its value lies within the range of a stat
    bool chooses;            // its value is a or b
    bool compares;
} opcode_traits[OP_COUNT];

struct operand {
    uint32_t kind;
    uint32_t index;
};

// Whether a number is the same for every actor. One that is left out counts as such.
static inline bool operand_is_uniform(struct operand operand) {
    return operand.kind < OPERAND_COLUMN;
}

static inline bool operand_equal(struct operand a, struct operand b) {
    return a.kind == b.kind && a.index == b.index;
}

enum {
    FLAG_DOWNED,
    FLAG_DEAD,
    FLAG_FIRST_STATE,
    FLAG_FIRST_EFFECT = FLAG_FIRST_STATE + MAX_STATES
};
enum {
    MASK_NONE,
    MASK_ALL,
    MASK_ACTIVE,
    MASK_VISITED,
    MASK_WATCHED,
    MASK_SCRATCH,
    MASK_FIRST_FREE
};

// The first variables are parameters: an action's arguments, `dt`, `away` or the end's reasons.
enum {
    VARIABLE_DURATION = MAX_ARGUMENTS, // that a command gives an effect
    VARIABLE_TIME,
    VARIABLE_FIRST_SINCE, // by pulse, and for the tick: the seconds since it last came
    VARIABLE_FIRST_GLOBAL = VARIABLE_FIRST_SINCE + 5,
    VARIABLE_COUNT = VARIABLE_FIRST_GLOBAL + MAX_GLOBALS
};

// The columns after the stats'. A rule set has only those that it uses.
enum {
    HIDDEN_DICE = MAX_STATS, // a whole number that each roll counts up
    HIDDEN_ARCHETYPE,        // its index, times NUMBER_ONE
    // What to add to a stat's value times the time since a pulse, to get its sum over that time.
    HIDDEN_FIRST_AVERAGE,
    MACHINE_COLUMN_COUNT = HIDDEN_FIRST_AVERAGE + MAX_AVERAGES
};

// What a program can know of one instance of an effect.
enum instance_field {
    INSTANCE_STACKS,
    INSTANCE_LEFT, // NUMBER_MAX if it is endless
    INSTANCE_TOTAL,
    INSTANCE_EXPIRED,
    INSTANCE_FIRST_ARGUMENT,
    INSTANCE_FIELD_COUNT = INSTANCE_FIRST_ARGUMENT + MAX_ARGUMENTS
};

// The first registers pass instances between programs and the world: a register for each field.
enum bank {
    BANK_OWN,     // the instance whose hit or reaction is running
    BANK_VISITED, // the one that a loop over instances has reached
    BANK_APPLIED, // the one that is being applied, with its duration as INSTANCE_LEFT
    BANK_COUNT
};
enum { REGISTER_FIRST_FREE = BANK_COUNT * INSTANCE_FIELD_COUNT };

// A number for each row of a table, or for each archetype. One more follows, for any other index.
struct lookup {
    number *values;
    uint32_t count;
};

// Modifiers by constant amounts. Each acts on those who have its flag.
struct modifier_list {
    uint32_t count;
    struct fixed_modifier {
        uint32_t flag, opcode;
        number amount;
    } items[];
};

enum form {
    FORM_UNIFORM = 1, // all that it reads is the same for every actor
    FORM_NEGATED = 2, // of a comparison with a mask
    // With no mask, OP_SELECT and the two after it test whether c is below `limit`. These two vary
    // the test.
    FORM_ABOVE = 4,
    FORM_OF_SIZE = 8,
};

struct instruction {
    uint32_t opcode;
    uint32_t target; // a register, unless the opcode says otherwise
    struct operand a, b, c, mask;
    union {
        uint64_t fields; // that a visit reads, each as 1 << field
        const struct lookup *lookup;
        const struct modifier_list *modifiers;
        const int32_t *cells; // by lane
        uint64_t total;
        number limit;
    };
    uint64_t form; // a set of `enum form`
};

// Which steps of settling are needed: one for each stat's bounds and each state, and one for life.
struct step_set {
    uint64_t words[(MAX_STATS + MAX_STATES) / 64 + 1];
};

static inline void step_set_merge(struct step_set *into, const struct step_set *from) {
    for (size_t i = 0; i < COUNT_OF(into->words); i++) {
        into->words[i] |= from->words[i];
    }
}

// The stats and flags that a program touches whatever its branches do, for prefetching.
struct footprint {
    uint64_t stats[MACHINE_COLUMN_COUNT / 64 + 1];
    uint64_t flags[(FLAG_FIRST_EFFECT + MAX_EFFECTS) / 64 + 1];
};

static inline void footprint_merge(struct footprint *into, const struct footprint *from) {
    for (size_t i = 0; i < COUNT_OF(into->stats); i++) {
        into->stats[i] |= from->stats[i];
    }
    for (size_t i = 0; i < COUNT_OF(into->flags); i++) {
        into->flags[i] |= from->flags[i];
    }
}

struct program {
    const struct instruction *code;
    const number *constants;
    uint32_t size;
    uint32_t own_fields; // that it reads in BANK_OWN, each as 1 << field
    bool writes_life;
    struct step_set settles;      // the steps that its writes can reach
    struct step_set sure_settles; // those that it reaches other than by storing to a stat
    struct footprint footprint;
};
