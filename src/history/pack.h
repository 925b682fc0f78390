// A pack is a row of the file that holds a run of entries, as a JSON array with a line for each.
// Writing a page at a time, and only at the end, is what makes an entry cheap.
#pragma once

#include "history/file.h"
#include "history/line.h"

// Deaths are packed apart from the rest, since they are kept longer.
enum shelf { SHELF_DEATHS, SHELF_PLAIN, SHELF_COUNT };

static inline int64_t shelf_first_pack(enum shelf shelf) {
    return FIRST_PLAIN_PACK * shelf;
}

// What some entries span. `types` is 0 while there are none.
struct extent {
    int64_t first_entry, last_entry;
    int64_t first_ms, last_ms; // the earliest and latest unix_ms
    uint64_t types;
};

#define SQL_EXTENT "first_entry, last_entry, first_ms, last_ms, types"
struct extent extent_of_row(sqlite3_stmt *row, int first_column);
void extent_merge(struct extent *extent, const struct extent *other);

struct line {
    int64_t entry, unix_ms;
    enum entry_type type;
    struct text fields; // the actor's is the first
};

// Starts zeroed.
struct pack {
    int64_t number;
    struct extent extent;
    struct buffer text; // without its closing bracket
};

// Empties it, and gives it that number.
void pack_clear(struct pack *pack, int64_t pack_number);
// False if the file has no such pack, which leaves it empty.
bool pack_load(struct history_file *file, int64_t pack_number, struct pack *pack);
// An empty one is deleted.
void pack_store(struct history_file *file, struct pack *pack);

// False if the line should start the next pack.
bool pack_suits(const struct pack *pack, const struct line *line);
void pack_add(struct pack *pack, const struct line *line);

static inline struct text pack_lines(const struct pack *pack) {
    return buffer_text(&pack->text);
}
// Cuts the first line off `lines`, which start as pack_lines gives them. False if there is none.
bool pack_next(const struct pack *pack, struct text *lines, struct line *line);
