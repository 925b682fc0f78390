#include "history/search.h"

#include "history/segments.h"
#include "rules/interpreter.h"

#include <stdlib.h>

static bool overlaps(const struct search *search, const struct extent *extent) {
    return extent->last_entry >= search->first_entry && extent->first_entry <= search->last_entry &&
           extent->last_ms >= search->since_ms && extent->first_ms <= search->until_ms &&
           (extent->types & search->types) != 0;
}

bool search_wants(const struct search *search, const struct line *line) {
    const struct text actor = search->actor;
    return line->fields.size >= actor.size &&
           text_equal((struct text){line->fields.data, actor.size}, actor) &&
           overlaps(search, &(struct extent){line->entry, line->entry, line->unix_ms, line->unix_ms,
                                             TYPE_BIT(line->type)});
}

struct walk {
    struct history_file *file;
    const struct search *search;
    int64_t last_pack;
    int64_t *segments;
    size_t count, capacity;
    struct pack pack;
};

static void add_segment(struct walk *walk, int64_t segment) {
    if (ARRAY_RESERVE(walk->segments, walk->capacity, walk->count + 1)) {
        walk->segments[walk->count++] = segment;
    } else {
        file_fail(walk->file, "out of memory");
    }
}

static void list_segments(struct walk *walk, enum shelf shelf) {
    int64_t last = walk->last_pack / SEGMENT_PACKS;
    sqlite3_stmt *row =
        FILE_QUERY(walk->file,
                   "SELECT number, " SQL_EXTENT
                   " FROM segments WHERE number >= ? AND number < ? ORDER BY number",
                   shelf_first_pack(shelf) / SEGMENT_PACKS, last);
    while (file_step(walk->file, row)) {
        const struct extent extent = extent_of_row(row, 1);
        if (overlaps(walk->search, &extent)) {
            add_segment(walk, sqlite3_column_int64(row, 0));
        }
    }
    add_segment(walk, last);
}

static bool visit_segment(struct walk *walk, int64_t segment, pack_visitor *visit, void *context) {
    const struct search *search = walk->search;
    struct pack_set packs;
    memset(&packs, 0xff, sizeof packs);
    if (search->actor.size > 0 && segment != walk->last_pack / SEGMENT_PACKS) {
        packs = segment_packs_with(walk->file, segment, search->actor);
    }
    for (size_t i = 0; i < SEGMENT_PACKS; i++) {
        size_t place = search->is_backward ? SEGMENT_PACKS - 1 - i : i;
        int64_t pack_number = segment * SEGMENT_PACKS + (int64_t)place;
        if (bit_get(packs.words, place) && pack_number <= walk->last_pack &&
            pack_load(walk->file, pack_number, &walk->pack) &&
            overlaps(search, &walk->pack.extent) && !visit(context, &walk->pack)) {
            return false;
        }
    }
    return !walk->file->has_failed;
}

void search_packs(struct history_file *file, enum shelf shelf, const struct search *search,
                  pack_visitor *visit, void *context) {
    const uint64_t deaths = TYPE_BIT(TYPE_DOWNED) | TYPE_BIT(TYPE_DIED);
    if ((search->types & (shelf == SHELF_DEATHS ? deaths : ~deaths)) == 0) {
        return;
    }
    struct walk walk = {file, search, shelf_last_pack(file, shelf)};
    list_segments(&walk, shelf);
    for (size_t i = 0;
         i < walk.count &&
         visit_segment(&walk, walk.segments[search->is_backward ? walk.count - 1 - i : i], visit,
                       context);
         i++) {
    }
    free(walk.segments);
    buffer_free(&walk.pack.text);
}

enum { NO_SEGMENT = -1 };

struct editing {
    struct history_file *file;
    pack_editor *edit;
    void *context;
    size_t packs_left;
    int64_t last_segment, changed_segment;
    struct pack edited;
};

static void move_to_segment(struct editing *editing, int64_t segment) {
    int64_t changed = editing->changed_segment;
    if (changed != segment && changed != NO_SEGMENT && changed != editing->last_segment) {
        segment_index(editing->file, changed);
    }
    editing->changed_segment = segment;
}

static bool edit_pack(void *context, const struct pack *pack) {
    struct editing *editing = context;
    pack_clear(&editing->edited, pack->number);
    if (editing->edit(editing->context, pack, &editing->edited)) {
        move_to_segment(editing, pack->number / SEGMENT_PACKS);
        pack_store(editing->file, &editing->edited);
        editing->packs_left--;
    }
    return editing->packs_left > 0;
}

bool search_and_edit(struct history_file *file, const struct search *search, size_t most_packs,
                     pack_editor *edit, void *context) {
    struct editing editing = {file, edit, context, most_packs, .changed_segment = NO_SEGMENT};
    for (enum shelf shelf = 0; shelf < SHELF_COUNT && editing.packs_left > 0; shelf++) {
        editing.last_segment = shelf_last_pack(file, shelf) / SEGMENT_PACKS;
        search_packs(file, shelf, search, edit_pack, &editing);
        move_to_segment(&editing, NO_SEGMENT);
    }
    buffer_free(&editing.edited.text);
    return editing.packs_left == 0;
}
