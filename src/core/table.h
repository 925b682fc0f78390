// Actors' values, by column. A column is known by its name, so values follow the rules by name.
#pragma once

#include "core/fields.h"
#include "rules/interpreter.h"

enum column_kind {
    COLUMN_BUILT_IN,
    COLUMN_STAT,
    COLUMN_STATE,
    COLUMN_EFFECT,
    COLUMN_AVERAGE,
    COLUMN_KIND_COUNT
};

// Each kind's name, and the type, flags and salt of its columns. Built-in ones have their own.
extern const struct field column_kinds[COLUMN_KIND_COUNT];

enum { MAX_COLUMN_NAME_SIZE = MAX_NAME_SIZE + 16 }; // an average's is STAT@TRIGGER

// Imports stop short of the limit, so that they cannot keep new rules from loading.
enum {
    MAX_IMPORTED_COLUMNS = BUILT_IN_COUNT + 4090,
    MAX_COLUMNS = MAX_IMPORTED_COLUMNS + 1024,
    RETIRED = UINT16_MAX
};

// In a retired stat's column: the actor has never had that stat.
#define UNSET 0x1p61

// What tells an effect's instances apart.
enum key_kind { KEYLESS, KEYED_BY_SOURCE, KEYED_BY_NUMBER, KEYED_BY_ROW };

// An effect's column has a flag for each actor that has an instance of it.
//
// A column that only imports have brought is sparse: it has no cells, and so costs only the actors
// that have it. Each of those has an instance in it. A stat's value is that instance's argument.
struct column {
    union {
        void *cells;
        number *numbers;
        int64_t *times;
        uint32_t *words;
        uint64_t *bits;
    };
    enum column_kind kind;
    uint8_t cell_bits;   // 0: sparse
    bool is_used;        // some cell may be other than 0
    uint16_t definition; // its index in the present rules, or RETIRED if they lack it
    bool ends_with_life; // as its rules last had it, which goes on holding while it is retired
    bool has_stacked;    // of an effect: some actor may have more than one stack
    const struct field *field;
    void *allocation;
    char name[MAX_COLUMN_NAME_SIZE + 1];
    // Of an effect, as its rules last had it, for the events of a reload that takes it away.
    uint8_t key_kind;
    char key_argument[MAX_NAME_SIZE + 1];
};

// Cells past the last row are zero. A cell is written only when it changes, so that a column that
// nobody uses, such as a rare input's, takes no memory.
struct table {
    struct column *columns; // the built-in ones first
    size_t column_count, column_capacity;
    size_t rows;
    size_t capacity; // whole blocks
    struct watch watch;
    // The columns that are used, but for effects'. Moving a row need not look at any other.
    size_t used_count;
    uint16_t used[MAX_COLUMNS];
};

static inline bool column_is_sparse(const struct column *column) {
    return column->cell_bits == 0;
}

static inline bool column_has_instances(const struct column *column) {
    return column->kind == COLUMN_EFFECT || column_is_sparse(column);
}

static inline bool column_is_retired(const struct column *column) {
    return column->definition == RETIRED;
}

static inline bool column_is_retired_and_mortal(const struct column *column) {
    return column_is_retired(column) && column->ends_with_life;
}

static inline bool table_flag(const struct table *table, size_t column, size_t row) {
    return bit_get(table->columns[column].bits, row);
}

static inline const struct mask *table_flags(const struct table *table, size_t column,
                                             size_t first_row) {
    return (const struct mask *)table->columns[column].bits + first_row / BLOCK_ROWS;
}

static inline uint64_t column_get(const struct column *column, size_t row) {
    uint64_t value = 0;
    if (column->cell_bits == 64) {
        memcpy(&value, &column->times[row], sizeof value);
        return value;
    }
    return column->cell_bits == 32 ? column->words[row]
                                   : column->cell_bits == 1 && bit_get(column->bits, row);
}

static inline uint64_t table_get(const struct table *table, size_t column, size_t row) {
    return column_get(&table->columns[column], row);
}

// Call this before writing to a column's cells.
static inline void table_use(struct table *table, size_t index) {
    struct column *column = &table->columns[index];
    if (!column->is_used && column->kind != COLUMN_EFFECT) {
        table->used[table->used_count++] = (uint16_t)index;
    }
    column->is_used = true;
}

static inline void table_change(struct table *table, size_t index, size_t row, uint64_t value) {
    struct column *column = &table->columns[index];
    assert(row < table->capacity);
    watch_notify(&table->watch, index, row);
    table_use(table, index);
    if (column->cell_bits == 64) {
        memcpy(&column->times[row], &value, sizeof value);
    } else if (column->cell_bits == 32) {
        column->words[row] = (uint32_t)value;
    } else {
        bit_put(column->bits, row, value != 0);
    }
}

// All writes go through here, but for those of programs and of effects' flags.
static inline void table_put(struct table *table, size_t column, size_t row, uint64_t value) {
    if (table_get(table, column, row) != value) {
        table_change(table, column, row, value);
    }
}

// What a row holds in a column that it has no value for.
uint64_t column_absent_value(const struct column *column);

bool table_init(struct table *table);
void table_free(struct table *table);
// Moves the columns' cells, even if it then fails.
bool table_reserve(struct table *table, size_t rows);
// Gives `column_count` if there is none.
uint32_t table_find(const struct table *table, enum column_kind kind, struct text name);
// Finds a column, or adds it as retired.
bool table_column(struct table *table, enum column_kind kind, struct text name, bool is_sparse,
                  uint32_t *index, struct error *error);
// Gives a sparse column cells, in which no actor has a value.
bool table_give_cells(struct table *table, size_t index);
// Gives memory back, if most rows have gone. True if that moved the cells.
bool table_shrink(struct table *table);
// Removes the columns from `first` on.
void table_drop_columns(struct table *table, size_t first);
// Removes the retired columns, and tells where each other one went.
void table_purge(struct table *table, uint16_t *new_indexes);
// In a large world each of a row's cells is a cache miss, and asking for all at once overlaps them.
void table_prefetch_row(const struct table *table, size_t row);
// These leave effects' flags to the caller, who knows the few that are set.
void table_swap_rows(struct table *table, size_t a, size_t b);
void table_drop_last_row(struct table *table);
