// Finds the packs that may have some entries, to read them or to change them.
#pragma once

#include "history/pack.h"

struct search {
    int64_t first_entry, last_entry;
    int64_t since_ms, until_ms;
    uint64_t types;
    struct text actor; // the whole field, as it is spelt; empty for anyone
    bool is_backward;
};

static inline struct search search_for_all(void) {
    return (struct search){0, INT64_MAX, INT64_MIN, INT64_MAX, ALL_TYPES};
}

bool search_wants(const struct search *search, const struct line *line);

// Returns whether to go on.
typedef bool pack_visitor(void *context, const struct pack *pack);
void search_packs(struct history_file *file, enum shelf shelf, const struct search *search,
                  pack_visitor *visit, void *context);

// Adds to `edited`, which is empty, the lines that are to stay. False leaves the pack as it is.
typedef bool pack_editor(void *context, const struct pack *pack, struct pack *edited);
// Edits the packs of both shelves, and keeps their index right. It stops once it has changed
// `most_packs`, and returns whether it did.
bool search_and_edit(struct history_file *file, const struct search *search, size_t most_packs,
                     pack_editor *edit, void *context);
