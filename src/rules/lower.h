// Trees to instructions. Actions, derived stats and modifiers are expanded where they are used.
#pragma once

#include "rules/lowering.h"

// What a refused call does to the lines that make it.
enum refusal {
    REFUSAL_IS_IGNORED, // as in a rule
    REFUSAL_IS_NOTED,   // in the dry run of an action
    REFUSAL_CANNOT_BE,  // in an action that has passed its dry run
};

// What the names in a tree stand for, and whom it is for.
struct environment {
    struct operand mask;
    const struct operand *parameters; // NULL: the machine's variables
    const struct operand *fields;     // NULL: those in `bank`
    enum bank bank;
    struct operand *locals;
    enum refusal refusal;
    struct operand *refused; // for REFUSAL_IS_NOTED
};

#define FOR_EVERYONE (&(const struct environment){.mask = ACTIVE})

// lower_expression.c

struct operand lower_node(struct lowering *lowering, struct node *node,
                          const struct environment *environment);
// An absent one holds.
struct operand lower_condition(struct lowering *lowering, struct node *node,
                               const struct environment *environment);
// Those in `mask` for whom it holds. It may not be used in a loop over instances.
struct operand lower_those_where(struct lowering *lowering, struct node *node, struct operand mask,
                                 const struct environment *environment);
struct operand lower_number_or(struct lowering *lowering, struct node *node, number absent,
                               const struct environment *environment);
struct operand lower_stat(struct lowering *lowering, uint32_t stat, enum stat_part part);
// Whether a state holds once it is judged.
struct operand lower_verdict(struct lowering *lowering, uint32_t state);

// lower_statement.c

void lower_lines(struct lowering *lowering, const struct line *lines,
                 struct environment environment);
// Those in `mask` for whom the action would be done. It changes nothing.
struct operand lower_can_do(struct lowering *lowering, uint32_t action,
                            const struct operand *arguments, struct operand mask);
// Does it whole or not at all, and gives those for whom it is done.
struct operand lower_do(struct lowering *lowering, uint32_t action, const struct operand *arguments,
                        struct operand mask);
struct operand lower_can(struct lowering *lowering, const struct statement *call,
                         const struct environment *environment);

// A stat's gain and loss, or no operands if it has neither.
struct scales {
    struct operand gain, loss;
};
struct scales lower_scales(struct lowering *lowering, uint32_t stat);
struct operand lower_scaled(struct lowering *lowering, struct scales scales, struct operand amount);
// `opcode` is OP_STORE or OP_ACCUMULATE. Gives those whose life it takes to its minimum.
struct operand lower_write(struct lowering *lowering, uint32_t stat, enum opcode opcode,
                           struct operand value, struct operand mask);
// The same as a statement or a command makes it: scaled, and blamed on the caller.
void lower_blamed_write(struct lowering *lowering, uint32_t stat, enum opcode opcode,
                        struct operand value, struct operand mask);
void lower_blame(struct lowering *lowering, uint32_t label, struct operand mask);
// Those whose life is at its minimum, or will be at the next settling. Everyone if a change of
// `use` cannot take it there, so that nobody is seen to fall.
struct operand lower_is_down(struct lowering *lowering, uint32_t use);
// Those in `mask` who are down now, and were not.
struct operand lower_fallen(struct lowering *lowering, uint32_t use, struct operand was_down,
                            struct operand mask);

// lower_effect.c

struct operand lower_modifiers(struct lowering *lowering, uint32_t stat, enum stat_part part,
                               struct operand base);
// The rules' shared totals, which the programs that are lowered later read.
void lower_shared_totals(struct lowering *lowering);
// The greater of `least` and the most seconds that an instance has left.
struct operand lower_left_of(struct lowering *lowering, uint32_t effect, struct operand least);

// A field of the instance with that key, or 0. `key` is only for a key that is an argument.
struct operand lower_keyed(struct lowering *lowering, uint32_t effect, struct operand key,
                           enum instance_field field);

struct application {
    uint32_t effect;
    struct operand arguments[MAX_ARGUMENTS];
    struct operand duration; // OPERAND_NONE: the effect's own
    struct operand mask;
};
// Leaves in the mask those who are not refused, and works out the duration.
void lower_admission(struct lowering *lowering, struct application *application);
// Of one that has been admitted.
void lower_application(struct lowering *lowering, const struct application *application);
// `opcode` is OP_REMOVE or OP_REMOVE_KEY. `key` is only for a key that is an argument.
void lower_removal(struct lowering *lowering, enum opcode opcode, uint32_t effect,
                   struct operand key, struct operand mask);
void lower_tag_removal(struct lowering *lowering, uint32_t tag, struct operand mask);

// lower_pulse.c

void lower_pulse_write(struct lowering *lowering, uint32_t stat, bool with_cross_affects,
                       struct operand mask);
// As results: the stat's own part, and each cross-affect's.
void lower_pulse_parts(struct lowering *lowering, uint32_t stat);

// lower_settling.c

void lower_step(struct lowering *lowering, uint32_t step);
// States that have the same causes always settle together, and none can depend on another. So one
// program can judge them. This lowers a step with the later ones that can join it, and takes those
// out of `apart`. False if there are none. `sizes` are those of the steps' own programs.
bool lower_joined_steps(struct lowering *lowering, uint32_t step, const size_t *sizes,
                        struct step_set *apart);
