#include "core/table.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

enum { MEMORY_PAGE_SIZE = 4096 };

const struct field column_kinds[] = {
    [COLUMN_BUILT_IN] = {"actor"},
    [COLUMN_STAT] = {"stat", VALUE_NUMBER, FIELD_IS_STATE, 3},
    [COLUMN_STATE] = {"state", VALUE_FLAG, FIELD_IS_STATE, 1},
    [COLUMN_EFFECT] = {"effect", VALUE_FLAG},
    [COLUMN_AVERAGE] = {"average", VALUE_REAL, FIELD_IS_HASHED, 10},
};

uint64_t column_absent_value(const struct column *column) {
    return column->kind == COLUMN_STAT && !column_is_sparse(column) ? bits_of_number(UNSET) : 0;
}

static void copy_unless_zero(char *to, const char *from, size_t size) {
    static const char zeros[MEMORY_PAGE_SIZE];
    for (size_t at = 0; at < size; at += MEMORY_PAGE_SIZE) {
        size_t part = size - at < MEMORY_PAGE_SIZE ? size - at : MEMORY_PAGE_SIZE;
        if (memcmp(from + at, zeros, part) != 0) {
            memcpy(to + at, from + at, part);
        }
    }
}

static bool resize_column(struct table *table, size_t index, size_t kept_rows, size_t rows) {
    struct column *column = &table->columns[index];
    size_t size = rows / 8 * column->cell_bits;
    // Large columns would all start at one offset in a page, and compete for the same cache sets.
    size_t stagger = size > MEMORY_PAGE_SIZE ? index * 11 * COLUMN_ALIGNMENT % MEMORY_PAGE_SIZE : 0;
    char *allocation = memory_allocate_aligned(size + stagger);
    if (allocation == NULL) {
        return false;
    }
    char *cells = allocation + stagger;
    if (column->kind == COLUMN_STAT) {
        memory_prefer_huge_pages(cells, size);
    }
    copy_unless_zero(cells, column->cells, column->is_used ? kept_rows / 8 * column->cell_bits : 0);
    memory_free_aligned(column->allocation);
    column->allocation = allocation;
    column->cells = cells;
    return true;
}

bool table_give_cells(struct table *table, size_t index) {
    struct column *column = &table->columns[index];
    assert(column_is_sparse(column));
    column->cell_bits = value_traits[column->field->type].cell_bits;
    if (!resize_column(table, index, 0, table->capacity)) {
        column->cell_bits = 0;
        return false;
    }
    if (column->kind != COLUMN_BUILT_IN) {
        table_use(table, index);
    }
    for (size_t row = 0; column->kind == COLUMN_STAT && row < table->rows; row++) {
        column->numbers[row] = UNSET;
    }
    return true;
}

static bool add_column(struct table *table, enum column_kind kind, struct text name,
                       bool is_sparse) {
    assert(name.size <= MAX_COLUMN_NAME_SIZE);
    size_t index = table->column_count;
    if (!ARRAY_RESERVE(table->columns, table->column_capacity, index + 1)) {
        return false;
    }
    bool is_built_in = kind == COLUMN_BUILT_IN;
    table->columns[index] = (struct column){
        .kind = kind,
        .definition = is_built_in ? 0 : RETIRED,
        .field = is_built_in ? &built_in_fields[index] : &column_kinds[kind],
    };
    memcpy(table->columns[index].name, name.data, name.size);
    if (!is_sparse && !table_give_cells(table, index)) {
        return false;
    }
    table->column_count++;
    return true;
}

bool table_init(struct table *table) {
    *table = (struct table){.capacity = BLOCK_ROWS};
    bool added = true;
    for (size_t i = 0; added && i < BUILT_IN_COUNT; i++) {
        added = add_column(table, COLUMN_BUILT_IN, text_of(built_in_fields[i].name), false);
    }
    return added;
}

static void list_used_anew(struct table *table) {
    table->used_count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].is_used) {
            table->columns[i].is_used = false;
            table_use(table, i);
        }
    }
}

void table_drop_columns(struct table *table, size_t first) {
    while (table->column_count > first) {
        memory_free_aligned(table->columns[--table->column_count].allocation);
    }
    list_used_anew(table);
}

void table_free(struct table *table) {
    table_drop_columns(table, 0);
    free(table->columns);
}

bool table_reserve(struct table *table, size_t rows) {
    size_t capacity = table->capacity;
    while (capacity < rows) {
        capacity *= 2;
    }
    for (size_t i = 0; capacity > table->capacity && i < table->column_count; i++) {
        if (!column_is_sparse(&table->columns[i]) &&
            !resize_column(table, i, table->capacity, capacity)) {
            return false;
        }
    }
    table->capacity = capacity;
    return true;
}

bool table_shrink(struct table *table) {
    // A save in progress may still read the rows that it counted.
    if (table->capacity <= 8 * BLOCK_ROWS || table->rows >= table->capacity / 4 ||
        table->watch.changing != NULL) {
        return false;
    }
    table->capacity /= 2;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!column_is_sparse(&table->columns[i])) { // one that cannot move stays too large
            (void)resize_column(table, i, table->capacity, table->capacity);
        }
    }
    return true;
}

uint32_t table_find(const struct table *table, enum column_kind kind, struct text name) {
    uint32_t index = 0;
    while (index < table->column_count &&
           (table->columns[index].kind != kind || !text_is(name, table->columns[index].name))) {
        index++;
    }
    return index;
}

bool table_column(struct table *table, enum column_kind kind, struct text name, bool is_sparse,
                  uint32_t *index, struct error *error) {
    assert(kind != COLUMN_BUILT_IN);
    *index = table_find(table, kind, name);
    if (*index < table->column_count) {
        return true;
    }
    if (table->column_count >= (is_sparse ? MAX_IMPORTED_COLUMNS : MAX_COLUMNS)) {
        return FAIL(error, ERROR_LIMIT,
                    "too many retired stats, states and effects are kept; WORLD.PURGE drops them");
    }
    return add_column(table, kind, name, is_sparse) || FAIL_NO_MEMORY(error);
}

void table_purge(struct table *table, uint16_t *new_indexes) {
    // A save knows the columns by their places, so it must take them all before they move.
    for (size_t i = 0; i < table->column_count; i++) {
        for (size_t row = 0; row < table->capacity; row += BLOCK_ROWS) {
            watch_notify(&table->watch, i, row);
        }
    }
    uint16_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (column_is_retired(&table->columns[i])) {
            memory_free_aligned(table->columns[i].allocation);
        } else {
            new_indexes[i] = kept;
            table->columns[kept++] = table->columns[i];
        }
    }
    table->column_count = kept;
    list_used_anew(table);
}

static inline void swap_cells(const struct column *column, size_t a, size_t b) {
    if (column->cell_bits == 64 && column->times[a] != column->times[b]) {
        int64_t at_a = column->times[a];
        column->times[a] = column->times[b];
        column->times[b] = at_a;
    } else if (column->cell_bits == 32 && column->words[a] != column->words[b]) {
        uint32_t at_a = column->words[a];
        column->words[a] = column->words[b];
        column->words[b] = at_a;
    } else if (column->cell_bits == 1 && bit_get(column->bits, a) != bit_get(column->bits, b)) {
        bit_flip(column->bits, a);
        bit_flip(column->bits, b);
    }
}

void table_prefetch_row(const struct table *table, size_t row) {
    for (size_t i = 0; i < table->used_count; i++) {
        const struct column *column = &table->columns[table->used[i]];
        __builtin_prefetch((const char *)column->cells + row * column->cell_bits / 8);
    }
}

void table_swap_rows(struct table *table, size_t a, size_t b) {
    for (size_t i = 0; table->watch.changing != NULL && i < table->column_count; i++) {
        if (table_get(table, i, a) != table_get(table, i, b)) {
            watch_notify(&table->watch, i, a);
            watch_notify(&table->watch, i, b);
        }
    }
    const struct column *columns = table->columns;
    for (size_t i = 0, count = table->used_count; i < count; i++) {
        swap_cells(&columns[table->used[i]], a, b);
    }
}

void table_drop_last_row(struct table *table) {
    const size_t row = --table->rows;
    for (size_t i = 0; i < table->used_count; i++) {
        const struct column *column = &table->columns[table->used[i]];
        if (column_get(column, row) != 0) {
            table_change(table, table->used[i], row, 0);
        }
    }
}
