// Runs programs over a block of actors. A command is a block with one actor active.
#pragma once

#include "rules/lookahead.h"
#include "rules/program.h"

struct machine;

enum visit_kind { VISIT_FIRST, VISIT_NEXT, VISIT_MATCH };

// What programs ask of the world. Each mask is within the selection, and not empty.
struct world_calls {
    void (*emit)(struct machine *machine, uint32_t label, const struct mask *mask);
    // `label` may be BLAME_CALLER.
    void (*blame)(struct machine *machine, uint32_t label, const struct mask *mask);
    // A part of a pulse that lowered the life stat: `amounts` is by lane. See machine_watch_life.
    void (*drain)(struct machine *machine, uint32_t label, const struct mask *mask,
                  const number *amounts);
    void (*kill)(struct machine *machine, const struct mask *mask);

    // These three find the arguments, and so the key, in BANK_APPLIED.
    void (*apply)(struct machine *machine, uint32_t effect, const struct mask *mask);
    // Clears those for whom every instance that `apply` could take is locked.
    void (*keep_applicable)(struct machine *machine, uint32_t effect, struct mask *mask);
    void (*remove)(struct machine *machine, uint32_t effect, bool by_key, const struct mask *mask);

    // `stacks[lane]` is 1 for all who have the effect. Corrects it for the active who have more.
    void (*read_stacks)(struct machine *machine, uint32_t effect, number *stacks);
    // Gives the active lanes' values of one result of the rules' shared totals.
    void (*read_total)(struct machine *machine, uint32_t total, number *values);
    // Reads `fields` of one instance of each holder's into BANK_VISITED, and clears the holders
    // who have no such instance. Visits do not nest, and no instance changes during one.
    void (*visit)(struct machine *machine, uint32_t effect, enum visit_kind which, uint32_t fields,
                  struct mask *holders);

    // Between these, which nest, applying and removing give no events and set nothing off. The
    // end puts the selected actors' instances back as they were.
    void (*begin_trial)(struct machine *machine);
    void (*end_trial)(struct machine *machine);
};

// The memory that programs run on, and the actors that they act on.
struct machine {
    // What programs read and write. Columns are aligned, and hold whole blocks.
    number *const *columns;
    uint64_t *const *flags;
    const number *variables;
    size_t first_row; // of the block

    // Scratch, sized for the rule set.
    number *registers; // aligned; BLOCK_ROWS each
    struct mask *masks;
    number *results;
    number *first_results; // unless NULL, it gets each active lane's first result

    // Set by machine_select.
    uint32_t first_group, end_group;
    // A bit for each average that has been found to have no corrections in those groups.
    uint64_t zero_averages;

    // Each store sets the bit of its column's index, modulo 64.
    uint64_t stored_columns;

    // OP_JUDGE notes here for whom a state has changed. Only the words that it lists count, each
    // as bit `state * MASK_WORDS + word`. Whoever reads that list clears it.
    uint64_t changed_words[MAX_STATES * MASK_WORDS / 64];
    struct mask *changes; // by state

    // Those who match a query; or, after the last step of settling, whose life is at its minimum.
    union {
        struct mask answer, at_minimum;
    };

    // `locked[n]` holds the actors whose nth oldest instance may not be reapplied or replaced.
    struct mask *locked;
    uint32_t visit_count;

    const struct world_calls *world;
    struct lookahead lookahead;
};

// By lane.
static inline number *machine_field(const struct machine *machine, enum bank bank, uint32_t field) {
    return machine->registers + ((size_t)bank * INSTANCE_FIELD_COUNT + field) * BLOCK_ROWS;
}

// Chooses the actors that the next programs act on.
static inline void machine_select(struct machine *machine, size_t first_row,
                                  const struct mask *active) {
    assert(first_row % BLOCK_ROWS == 0 && mask_any(active));
    uint32_t first = 0;
    uint32_t last = MASK_WORDS - 1;
    while (active->words[first] == 0) {
        first++;
    }
    while (active->words[last] == 0) {
        last--;
    }
    machine->first_row = first_row;
    machine->first_group =
        (first * 64 + (uint32_t)__builtin_ctzll(active->words[first])) / GROUP_ROWS;
    machine->end_group =
        (last * 64 + 63 - (uint32_t)__builtin_clzll(active->words[last])) / GROUP_ROWS + 1;
    machine->masks[MASK_ACTIVE] = *active;
    machine->zero_averages = 0;
}

static inline void machine_select_row(struct machine *machine, size_t row) {
    size_t lane = row % BLOCK_ROWS;
    machine->first_row = row - lane;
    machine->first_group = (uint32_t)(lane / GROUP_ROWS);
    machine->end_group = machine->first_group + 1;
    machine->zero_averages = 0;
    struct mask *active = &machine->masks[MASK_ACTIVE];
    *active = (struct mask){0};
    active->words[lane / 64] = UINT64_C(1) << lane % 64;
}

// The words of a mask that the selection reaches are from the first of these up to the second.
static inline size_t machine_first_word(const struct machine *machine) {
    return machine->first_group / (64 / GROUP_ROWS);
}

static inline size_t machine_end_word(const struct machine *machine) {
    return (machine->end_group - 1) / (64 / GROUP_ROWS) + 1;
}

// Whether pulses call the world's `drain`. At first they do not.
static inline void machine_watch_life(struct machine *machine, bool watches) {
    machine->masks[MASK_WATCHED] = machine->masks[watches ? MASK_ALL : MASK_NONE];
}

// Allocates the scratch. The caller fills in the rest.
bool machine_init(struct machine *machine, uint32_t number_registers, uint32_t mask_registers,
                  uint32_t result_count, uint32_t state_count);
void machine_free(struct machine *machine);

typedef void interpreter(struct machine *machine, const struct program *program);

// One source is built once for each of these, and all give the same bits.
enum instruction_set { ISA_BEST, ISA_BASELINE, ISA_AVX2, ISA_AVX512 };

// NULL if this build or this CPU lacks it.
interpreter *interpreter_for(enum instruction_set set);

// The first value of an actor's HIDDEN_DICE.
number dice_start(uint64_t seed, struct text id, int64_t made_ms);
