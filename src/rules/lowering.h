// What is known while trees are turned into one program: its size, the values that it has worked
// out already, and the writes of a dry run.
//
// A dry run finds out what statements would do. Its writes to columns stay in registers, where
// later reads find them. That is how an action is refused as a whole, and how `can` and
// ACTOR.EXPLAIN change nothing.
#pragma once

#include "rules/dependencies.h"

#define ACTIVE FIXED_MASK(MASK_ACTIVE)

// Whose constants are read, if not one archetype's.
enum { ARCHETYPE_OF_ACTOR = MAX_ARCHETYPES, ARCHETYPE_NONE };

// Each part of each stat, and then each state.
enum { MEMO_FIRST_STATE = MAX_STATS * STAT_PART_COUNT, MEMO_COUNT = MEMO_FIRST_STATE + MAX_STATES };

struct memo {
    uint64_t known[MEMO_COUNT / 64];
    struct operand values[MEMO_COUNT];
};

// What one cross-affect does to a pulse's amount, kept as it was before the write.
struct influence {
    uint32_t cross_affect;
    struct operand before, after; // the amount, round its multiply; no operands without one
    struct operand when, added;   // likewise for its add
};

struct lowering {
    const struct rules *rules;
    const struct syntax *syntax;
    const struct order *order; // NULL for a query
    struct builder builder;

    // Of the program being built. lowering_restart clears it.
    struct program_notes {
        struct step_set settles, sure_settles;
        size_t size;
        int depth;
        bool too_deep;
        bool writes_life;
        bool runs_for_the_dead;
        bool is_settling;      // so what it reads has been clamped already
        bool foresees;         // it reads states and stats as the next settling will leave them
        bool ignores_averages; // it takes each as the present value
        bool read_archetype;
        struct operand *changes; // of a probe, by stat
    } program;
    uint32_t archetype;
    struct memo memos[2]; // without and with `foresees`
    struct influence influences[MAX_CROSS_AFFECTS];

    int dry_depth;
    const struct uses *dry_uses; // of what the innermost dry run tries; may be NULL
    struct operand written[MACHINE_COLUMN_COUNT]; // OPERAND_NONE: the column is as stored
    struct overwritten {
        uint32_t column;
        struct operand value;
    } * overwritten;
    size_t overwritten_count, overwritten_capacity;
};

// NULL when out of memory.
struct lowering *lowering_create(const struct rules *rules, const struct order *order);
void lowering_destroy(struct lowering *lowering);
// Forgets the program that has been finished.
void lowering_restart(struct lowering *lowering);

static inline bool lowering_is_over_limit(const struct lowering *lowering) {
    return lowering->program.too_deep || lowering->program.size > MAX_PROGRAM_SIZE;
}

// Counts one operation and one level. False past a limit, where nothing more is expanded.
bool lowering_enter(struct lowering *lowering);

static inline void lowering_leave(struct lowering *lowering) {
    lowering->program.depth--;
}

// False if it has not been worked out, or has changed since.
bool lowering_recall(const struct lowering *lowering, uint32_t memo, struct operand *value);
void lowering_remember(struct lowering *lowering, uint32_t memo, struct operand value);

struct operand lowering_column(const struct lowering *lowering, uint32_t column);
// `store` is an OP_STORE or an OP_ACCUMULATE.
void lowering_store(struct lowering *lowering, struct instruction store);
// `change` applies or removes an effect.
void lowering_change_effect(struct lowering *lowering, struct instruction change);
// In a dry run, only a change that something may read has to be made.
bool lowering_needs_change(const struct lowering *lowering, uint32_t effect);

// As build_skip. A dry run skips nothing, since its registers stand for columns.
size_t lowering_skip(struct lowering *lowering, struct operand mask);

struct dry_run {
    size_t overwritten_count;
    const struct uses *outer_uses;
};
// `uses` are those of what is tried; NULL if it changes no effect.
struct dry_run lowering_begin_dry(struct lowering *lowering, const struct uses *uses);
void lowering_end_dry(struct lowering *lowering, struct dry_run run);
