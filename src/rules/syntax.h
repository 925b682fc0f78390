// Rule text as trees, with every name resolved.
#pragma once

#include "rules/builder.h"
#include "rules/rules.h"

// An operator or a function.
struct operation {
    const char *spelling;
    int level; // how tightly an operator binds; LEVEL_FUNCTION for a function
    int operand_count;
    bool takes_more;    // min(a, b, c) is min(min(a, b), c)
    enum opcode opcode; // for `build` to use
    struct operand (*build)(struct builder *builder, enum opcode opcode,
                            const struct operand *operands);
    bool rolls; // a roll of the actor's dice follows its operands
};

enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_NEGATION,
    LEVEL_FUNCTION
};

// Ends with an empty one.
extern const struct operation operations[];

enum node_kind {
    NODE_NUMBER,
    NODE_OPERATION,
    NODE_CONSTANT,
    NODE_STAT,
    NODE_STATE,
    NODE_EFFECT,
    NODE_TAG,
    NODE_DOWNED,
    NODE_VARIABLE,
    NODE_PARAMETER,
    NODE_FIELD, // of an instance
    NODE_LOCAL,
    NODE_PERIOD,
    NODE_EFFECT_LEFT,
    NODE_TAG_LEFT,
    NODE_KEYED, // a field of the effect's instance whose key is operand 0, or the source
    NODE_AVERAGE,
    NODE_CURVE,
    NODE_CELL,
    NODE_CAN,
};

struct node {
    enum node_kind kind;
    enum stat_part part;
    uint32_t index;
    enum instance_field field; // of NODE_KEYED
    number value;
    const struct operation *operation;
    struct node *operands[3];
    struct column_syntax *column; // of a cell, whose row is operand 0
    const struct statement *call; // that `can` asks about
    uint32_t fields;        // of an instance, that it and its operands read: each as 1 << field
    struct operand hoisted; // its value, while a loop over instances is being built
};

enum statement_kind {
    STATEMENT_SET,
    STATEMENT_ADD,
    STATEMENT_SUBTRACT,
    STATEMENT_MULTIPLY,
    STATEMENT_DIVIDE,
    STATEMENT_LET,
    STATEMENT_CALL,
    STATEMENT_TRY,
    STATEMENT_APPLY,
    STATEMENT_REMOVE,
    STATEMENT_REMOVE_KEY,
    STATEMENT_REMOVE_TAG,
    STATEMENT_EMIT,
    STATEMENT_KILL,
};

struct statement {
    enum statement_kind kind;
    uint32_t target; // a stat, local, action, effect, tag or label
    struct node *arguments[MAX_ARGUMENTS];
    struct node *duration; // of an application; NULL for the effect's own
    struct statement *next;
};

struct line {
    struct origin origin;
    bool is_else;           // continues the chain of the line before
    bool has_let;           // later lines may read what it works out
    struct node *condition; // may be NULL
    struct statement *statements;
    struct line *next;
};

// What one part of the rules can depend on. A use is its kind plus an index.
enum use_kind {
    USE_STAT = 0, // its value and its bounds
    USE_GLOBAL = USE_STAT + MAX_STATS,
    USE_STATE = USE_GLOBAL + MAX_GLOBALS,
    USE_EFFECT = USE_STATE + MAX_STATES,
    USE_DOWNED = USE_EFFECT + MAX_EFFECTS,
    USE_TIME,
    USE_SCALES,                          // a stat's gain and loss
    USE_GATE = USE_SCALES + MAX_STATS,   // an effect's require, duration and replace_when
    USE_CHANGE = USE_GATE + MAX_EFFECTS, // it applies or removes that effect
    USE_ACTION = USE_CHANGE + MAX_EFFECTS,
    USE_CONSTANT = USE_ACTION + MAX_ACTIONS,
    USE_COUNT = USE_CONSTANT + MAX_CONSTANTS
};

struct uses {
    uint64_t words[USE_COUNT / 64 + 1];
};

static inline void uses_merge(struct uses *into, const struct uses *from) {
    for (size_t i = 0; i < COUNT_OF(into->words); i++) {
        into->words[i] |= from->words[i];
    }
}

// Where a use first stands, for the error about a cycle.
struct use_site {
    uint32_t use;
    struct origin origin;
    const struct use_site *next;
};

// A part of the rules, with what it uses. dependencies_order adds what those use in turn.
struct dependent {
    const struct heading *heading;
    struct uses uses;
    const struct use_site *sites;
};

struct modifier_syntax {
    struct modifier modifier;
    struct node *amount;
    struct operand total; // of the amount over all instances, while it is being lowered
    bool is_shared;       // that total is result `result` of the rules' shared totals
    uint32_t result;
    bool is_listed;
    const struct modifier_list *list;     // that it is the first of, or NULL
    struct modifier_syntax *next;         // in file order
    struct modifier_syntax *next_on_part; // of those with the same stat and part, likewise
};

// An archetype's own value for a constant, or for a stat's start.
struct override {
    uint32_t archetype;
    struct node *value;
    struct origin origin;
    const struct override *next;
};

struct stat_syntax {
    struct node *start, *min, *max, *per_pulse, *value;
    const struct override *overrides;
    struct modifier_syntax *modifiers[STAT_PART_COUNT];
    struct dependent settling, scales;
};

// The lines of a rule, an action, a hit or a reaction.
struct body_syntax {
    struct node *condition;
    const struct line *lines;
    struct dependent dependent;
    bool can_fail_midway; // an action that it calls without `try` can be refused
};

struct state_syntax {
    struct node *enter, *leave;
    struct dependent settling;
    struct body_syntax on_enter, on_leave;
};

struct cross_affect_syntax {
    struct node *when, *multiply, *add;
};

struct effect_syntax {
    struct node *duration, *require, *replace_when, *period, *max_stacks, *instances;
    uint32_t matched_fields; // that `require` and `duration` read of the instance to be reapplied
    struct dependent gate;
    struct body_syntax hit, on_start, on_end;
};

struct constant_syntax {
    struct node *value;
    const struct override *overrides;
    struct dependent dependent;
};

struct curve_syntax {
    struct point {
        struct node *x, *y;
    } points[MAX_POINTS];
    uint32_t count;
    struct dependent dependent;
};

// A column of a table that some rule reads.
struct column_syntax {
    uint32_t table, index;
    struct lookup lookup;
    struct named_cell { // one that names a constant, and whose value is not in `lookup` yet
        uint32_t row;
        struct node *value;
        struct named_cell *next;
    } * named_cells;
    struct dependent dependent;
    struct column_syntax *next;
};

// Each array goes with the rules' own.
struct syntax {
    struct stat_syntax *stats;
    struct node **global_starts;
    struct state_syntax *states;
    struct effect_syntax *effects;
    struct cross_affect_syntax *cross_affects;
    struct body_syntax *rules, *actions;
    struct constant_syntax *constants;
    struct curve_syntax *curves;
    struct column_syntax *columns[MAX_TABLES]; // a list for each table
    struct modifier_syntax *modifiers;
    struct node *downed_time;
    struct dependent *dependents[USE_COUNT]; // NULL for what depends on nothing
    struct dialect dialect;
};

static inline bool stat_has_bound(const struct stat_syntax *stat, enum stat_part part) {
    return (part == STAT_MIN ? stat->min : stat->max) != NULL || stat->modifiers[part] != NULL;
}
