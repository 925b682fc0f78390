// A game's rules: what its file says, and the programs that it compiles to.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "rules/definitions.h"
#include "rules/dialect.h"

// One statement of a `modify` line.
struct modifier {
    enum definition_kind owner_kind; // a state or an effect
    uint32_t owner, stat;
    enum stat_part part;
    enum modifier_operation operation;
    struct program amount; // result: its right side, for the instance in BANK_OWN
};

// Column HIDDEN_FIRST_AVERAGE + i belongs to the ith of these.
struct average {
    uint32_t stat;
    int trigger;
    const char *name; // "stat@trigger"
};

// Labels are the words that rules can put in events.
enum { LABEL_BOUNDS, LABEL_COMMAND, LABEL_FIRST_REASON };

// A section that `enabled = false` has dropped.
struct disabled_section {
    enum definition_kind kind;
    const char *name;
    const char *file; // the one that disables it
    const struct disabled_section *next;
};

struct rules {
    struct arena arena;

    // Each in file order. Archetype 0 is `default`.
    uint32_t counts[KIND_COUNT];
    struct stat_definition *stats;
    struct global_definition *globals;
    struct state_definition *states;
    struct effect_definition *effects;
    struct cross_affect_definition *cross_affects;
    struct rule_definition *rules;
    struct action_definition *actions;
    struct archetype_definition *archetypes;
    struct constant_definition *constants;
    struct tag_definition *tags;
    struct curve_definition *curves;
    struct table_definition *tables;
    struct life_definition life;
    const struct disabled_section *disabled;
    uint64_t digest; // equal for rule sets that were written the same

    // A hash table of every definition, by kind and name.
    uint32_t *index;
    uint32_t index_size;

    // The rest is made by rules_compile.
    struct syntax *syntax;                  // kept for queries
    struct program amounts[PULSE_COUNT][2]; // without and with cross-affects
    struct {
        const struct rule_definition **rules;
        uint32_t count;
        bool reaches_downed; // select the downed too; the programs leave them out where they must
    } on[TRIGGER_COUNT];
    struct program *steps; // of settling, in dependency order; the last judges life
    uint32_t step_count;
    struct step_set all_steps;
    struct step_set busy_steps;  // the others have been joined to an earlier one, and are empty
    struct step_set timed_steps; // they read `time`, or an effect's time left
    struct modifier *modifiers;
    uint32_t modifier_count;
    // It ends with a result for each fading modifier on a bound that only its instances decide: the
    // total over those instances. The programs of one instant share one run of it.
    struct program shared_totals;
    uint32_t shared_total_count;
    struct average averages[MAX_AVERAGES];
    uint32_t average_count;
    bool follows_time; // there are timed steps
    bool has_reactions, rolls_dice, varies_by_archetype;
    bool settling_reads_dice; // through `can`; so a step may find a change that no write has made
    bool always_judges_life;  // the life stat's bounds read `downed`
    const char **labels;
    uint32_t label_count;
    uint32_t number_registers, mask_registers, result_count; // the most that any program needs
};

// An empty rule set with room for `counts` definitions; NULL when out of memory.
struct rules *rules_create(const uint32_t counts[KIND_COUNT]);
void rules_destroy(struct rules *rules);
// Names the next definition of a kind. Refuses a name that is malformed, reserved or taken.
struct heading *rules_define(struct rules *rules, enum definition_kind kind, struct text name,
                             struct origin origin, struct error *error);
// Parses, checks and compiles the definitions. Appends a line to `warnings` for each thing that is
// valid, but cannot be what was meant. A NULL dialect is today's language.
bool rules_compile(struct rules *rules, const struct dialect *dialect, struct buffer *warnings,
                   struct error *error);

// A condition that is asked of compiled rules. It leaves the actors that match in machine.answer.
struct query {
    struct program program;
    uint32_t number_registers, mask_registers;
};
// The program lives in `arena`, and is good for as long as the rules are.
bool rules_compile_query(const struct rules *rules, struct text expression, struct arena *arena,
                         struct query *query, struct error *error);

struct heading *rules_heading(const struct rules *rules, enum definition_kind kind, uint32_t index);
// Ignores letter case.
bool rules_find(const struct rules *rules, enum definition_kind kind, struct text name,
                uint32_t *index);
// The same, with an error that suggests the nearest name.
bool rules_require(const struct rules *rules, enum definition_kind kind, struct text name,
                   uint32_t *index, struct error *error);
void rules_offer_names(const struct rules *rules, enum definition_kind kind,
                       struct nearest *nearest);
// For a name that was not found, in the namespace of `kind`.
bool rules_check_not_disabled(const struct rules *rules, enum definition_kind kind,
                              struct text name, struct error *error);
bool rules_name_is_valid(struct text name);
bool rules_check_name(struct text name, struct error *error);
bool rules_name_is_reserved(struct text name);
// Finds a name of any kind that expressions read.
bool rules_find_shared(const struct rules *rules, struct text name, enum definition_kind *kind,
                       uint32_t *index);

static inline const char *rules_kind_name(enum definition_kind kind) {
    return kind_traits[kind].name;
}

// Makes room for a table's rows and columns.
bool table_allocate(struct table_definition *table, struct arena *arena, uint32_t column_count,
                    uint32_t most_rows, struct error *error);
// Refuses a name that is empty, too long or taken.
bool table_add_row(struct table_definition *table, struct arena *arena, struct text name,
                   struct table_row row, struct error *error);
// Ignores letter case.
bool table_find_row(const struct table_definition *table, struct text name, uint32_t *row);
// The same, with an error that suggests the nearest name.
bool table_require_row(const struct table_definition *table, struct text name, uint32_t *row,
                       struct error *error);
static inline struct text table_cell(const struct table_definition *table, uint32_t row,
                                     uint32_t column) {
    return text_of(column < table->rows[row].cell_count ? table->rows[row].cells[column] : "");
}

// A number or a duration.
bool table_parse_cell(struct text text, number *value, struct error *error);
// Reads what a command gives as an argument: a number, or a row's name.
bool rules_parse_argument(const struct rules *rules, const struct parameters *parameters,
                          uint32_t index, struct text text, number *value, struct error *error);

static inline bool stat_is_derived(const struct stat_definition *stat) {
    return stat->value.text != NULL;
}

static inline bool stat_check_writable(const struct stat_definition *stat, struct error *error) {
    return !stat_is_derived(stat) ||
           FAIL(error, ERROR_INVALID, "'%s' is derived, so it cannot be written",
                stat->heading.name);
}

static inline bool rules_have_life(const struct rules *rules) {
    return rules->life.stat_name.text != NULL;
}

// Makes `error` a CONFIG error that starts with file, line and column. Always false.
static inline bool fail_at(struct error *error, struct origin origin) {
    error->code = ERROR_CONFIG;
    if (origin.line == 0) {
        error_prefix(error, "%s: ", origin.file);
    } else if (origin.column == 0) {
        error_prefix(error, "%s:%d: ", origin.file, origin.line);
    } else {
        error_prefix(error, "%s:%d:%d: ", origin.file, origin.line, origin.column);
    }
    return false;
}

#define FAIL_AT(error, origin, ...) \
    (error_set(error, ERROR_CONFIG, __VA_ARGS__), fail_at(error, origin))
