// Builds one program at a time. It folds constants, shares repeated work, drops unused work and
// assigns registers. Numbers and masks are converted to each other as needed.
#pragma once

#include "base/arena.h"
#include "rules/dialect.h"
#include "rules/interpreter.h"

#define NO_OPERAND ((struct operand){OPERAND_NONE, 0})
#define FIXED_MASK(which) ((struct operand){OPERAND_MASK, which})

enum { BUILDER_BUCKETS = 1024 };

// Until the program is finished, a constant or a register is named by the entry that makes it.
struct entry {
    struct entry_key {
        struct instruction instruction;
        uint32_t versions[4]; // of the stats and effects that a and b read; or a constant's bits
    } key;
    uint32_t next_in_bucket;
    bool expired;    // it may have been skipped, so later code cannot share it
    bool is_held;    // its value lies within the range of a stat
    bool is_uniform; // its value is the same for every actor
    bool live;
    uint32_t use_count;
    uint32_t last_use;
    uint32_t place; // its register, constant or instruction in the finished program
};

struct builder {
    struct entry *entries;
    size_t count, capacity;
    uint32_t buckets[BUILDER_BUCKETS];
    uint32_t column_versions[MACHINE_COLUMN_COUNT], effect_versions[MAX_EFFECTS];
    const struct dialect *dialect;
    uint32_t result_count;
    bool out_of_memory;
    struct machine folding_machine;

    // The most that any finished program needs.
    uint32_t number_registers, mask_registers, most_results;
};

bool builder_init(struct builder *builder, const struct dialect *dialect);
void builder_free(struct builder *builder);
// Ends the program, and starts the next. False when out of memory.
bool builder_finish(struct builder *builder, struct arena *arena, struct program *program);
void builder_restart(struct builder *builder);
// The first step of builder_finish.
void builder_fuse(struct builder *builder);

struct operand build_constant(struct builder *builder, number value);
// Arithmetic and comparisons.
struct operand build_number(struct builder *builder, enum opcode opcode, struct operand a,
                            struct operand b);
struct operand build_where(struct builder *builder, enum opcode opcode, struct operand mask,
                           struct operand a, struct operand b);
struct operand build_logic(struct builder *builder, enum opcode opcode, struct operand a,
                           struct operand b);
struct operand build_as_mask(struct builder *builder, struct operand value);
struct operand build_as_number(struct builder *builder, struct operand value);
// The value as it is now, whatever is written later.
struct operand build_keep(struct builder *builder, struct operand value);
// Within the range of a stat.
struct operand build_hold(struct builder *builder, struct operand value);
struct operand build_lookup(struct builder *builder, const struct lookup *lookup,
                            struct operand row);
// `value` plus `correction` divided by the variable `since`.
struct operand build_average(struct builder *builder, struct operand value,
                             struct operand correction, struct operand since);
// The value in a register with all its lanes, as the world reads one.
struct operand build_in_lanes(struct builder *builder, struct operand value);
// False if a skip or a loop that has ended may have left it unmade.
bool builder_can_use(const struct builder *builder, struct operand operand);
bool builder_is_constant(const struct builder *builder, struct operand operand, number value);

// A value that is never shared: one that OP_UPDATE changes, or that the world gives.
struct operand build_unshared(struct builder *builder, struct instruction instruction);
// Sets the lanes in `mask` of a register: a bank's, or an unshared one.
void build_update(struct builder *builder, struct operand changed, struct operand value,
                  struct operand mask);
// An instruction that makes no value.
void build_instruction(struct builder *builder, struct instruction instruction);
void build_result(struct builder *builder, struct operand value);
// Of a stat's column, or an effect.
void builder_note_write(struct builder *builder, struct operand written);

// What is built between these is skipped when `mask` is empty.
size_t build_skip(struct builder *builder, struct operand mask);
void build_skip_end(struct builder *builder, size_t skip);

// What is built between these runs for each instance that OP_VISIT_FIRST or OP_VISIT_MATCH reaches.
size_t build_visit(struct builder *builder, enum opcode opcode, uint32_t effect);
// Nothing happens for 0.
void build_visit_end(struct builder *builder, size_t visit);

// The first entries are left unused, so that fixed masks and registers need no kind of their own.
enum { FIRST_ENTRY = REGISTER_FIRST_FREE };
_Static_assert((int)MASK_FIRST_FREE <= (int)FIRST_ENTRY, "the fixed masks have entries too");

enum { OPERAND_COUNT = 4 };

static inline struct operand *operand_at(struct instruction *instruction, size_t index) {
    struct operand *operands[OPERAND_COUNT] = {&instruction->mask, &instruction->c, &instruction->b,
                                               &instruction->a};
    return operands[index];
}

static inline bool operand_is_fixed(struct operand operand, uint32_t which) {
    return operand.kind == OPERAND_MASK && operand.index == which;
}

static inline bool operand_is_mask(struct operand operand) {
    return operand.kind == OPERAND_FLAG || operand.kind == OPERAND_MASK;
}

static inline bool names_entry(struct operand operand) {
    return operand.index >= FIRST_ENTRY &&
           (operand.kind == OPERAND_CONSTANT || operand.kind == OPERAND_REGISTER ||
            operand.kind == OPERAND_MASK);
}

static inline struct operand bank_register(enum bank bank, uint32_t field) {
    return (struct operand){OPERAND_REGISTER, bank * INSTANCE_FIELD_COUNT + field};
}

static inline struct operand effect_flag(uint32_t effect) {
    return (struct operand){OPERAND_FLAG, FLAG_FIRST_EFFECT + effect};
}

static inline number entry_constant(const struct entry *entry) {
    number value = 0;
    memcpy(&value, entry->key.versions, sizeof value);
    return value;
}
