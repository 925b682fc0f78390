// Finds the entries that ACTOR.HISTORY and HISTORY.ENTRIES ask for.
#include "history/line_reply.h"
#include "history/read.h"
#include "history/search.h"

#include <stdlib.h>

struct found_line {
    struct line line;
    size_t offset; // of its fields
};

struct finds {
    struct search search;
    size_t enough; // the count at which the search of a shelf ends
    struct found_line *lines;
    size_t count, capacity;
    struct buffer fields;
};

static bool collect(void *context, const struct pack *pack) {
    struct finds *finds = context;
    struct text lines = pack_lines(pack);
    for (struct line line; pack_next(pack, &lines, &line);) {
        if (!search_wants(&finds->search, &line)) {
            continue;
        }
        if (!ARRAY_RESERVE(finds->lines, finds->capacity, finds->count + 1)) {
            finds->fields.failed = true;
            break;
        }
        finds->lines[finds->count++] = (struct found_line){line, finds->fields.size};
        buffer_append(&finds->fields, line.fields.data, line.fields.size);
    }
    return finds->count < finds->enough && !finds->fields.failed;
}

static int by_entry(const void *a, const void *b) {
    int64_t first = ((const struct found_line *)a)->line.entry;
    int64_t second = ((const struct found_line *)b)->line.entry;
    return (first > second) - (first < second);
}

// Keeps the `most` entries that are nearest to where the search starts, oldest first.
static void search_shelf(struct history_file *file, enum shelf shelf, size_t most,
                         struct finds *finds) {
    finds->enough = finds->count + most;
    search_packs(file, shelf, &finds->search, collect, finds);
    if (finds->count > 0) {
        qsort(finds->lines, finds->count, sizeof *finds->lines, by_entry);
    }
    if (finds->count < most || finds->lines == NULL) {
        return;
    }
    if (finds->search.is_backward) {
        memmove(finds->lines, finds->lines + finds->count - most, most * sizeof *finds->lines);
        finds->search.first_entry = finds->lines[0].line.entry;
    } else {
        finds->search.last_entry = finds->lines[most - 1].line.entry;
    }
    finds->count = most;
}

void read_entries(struct history_file *file, const struct history_query *query,
                  enum entry_order order, struct reply *reply) {
    struct buffer actor = {0};
    if (query->id_size > 0) {
        line_put_text(&actor, ENTRY_ACTOR, (struct text){query->id, query->id_size});
    }
    struct finds finds = {
        .search = {.first_entry = query->after < INT64_MAX ? query->after + 1 : INT64_MAX,
                   .last_entry = query->before > 0 ? query->before - 1 : INT64_MAX,
                   .since_ms = query->since_ms,
                   .until_ms = query->until_ms,
                   .types = query->types,
                   .actor = buffer_text(&actor),
                   .is_backward = query->after < 0}};
    search_shelf(file, SHELF_PLAIN, (size_t)query->count, &finds);
    search_shelf(file, SHELF_DEATHS, (size_t)query->count, &finds);
    reply->out->failed |= actor.failed || finds.fields.failed;
    reply_array(reply, finds.count);
    for (size_t i = 0; i < finds.count && !reply->out->failed; i++) {
        struct found_line *found = &finds.lines[order == NEWEST_FIRST ? finds.count - 1 - i : i];
        found->line.fields.data = buffer_text(&finds.fields).data + found->offset;
        line_reply(&found->line, query->with_exports, reply);
    }
    free(finds.lines);
    buffer_free(&finds.fields);
    buffer_free(&actor);
}
