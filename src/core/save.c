// Saves a world with no second copy of it. A piece is encoded when the writer asks for more, or
// else just before something first changes it.
#include "core/format.h"
#include "core/pieces.h"
#include "core/state.h"

#include <stdlib.h>

struct part {
    struct span span;
    size_t first_piece, piece_count; // among all the pieces
    bool pulses;                     // every row will soon change, so it goes first
};

struct world_saver {
    struct scene *scene;
    uint64_t *is_taken;    // a bit for each piece
    struct buffer waiting; // the header, and pieces that were about to change
    size_t given;          // of `waiting`
    size_t next_part;      // goes over the parts twice, first for those that pulse
    size_t next_piece;
    size_t part_count;
    struct part parts[];
};

static size_t piece_count(struct span span) {
    return (size_t)(span.count + PIECE_SIZE - 1) / PIECE_SIZE;
}

void world_save(const struct world *world, struct buffer *out) {
    const struct scene *scene = world->scene;
    header_encode(world, out);
    for (size_t part = 0; part < PART_FIRST_COLUMN + scene->roster.table.column_count; part++) {
        struct span span = part_span(scene, part);
        for (size_t piece = 0; piece < piece_count(span); piece++) {
            piece_encode(scene, part, span, piece, out);
        }
    }
    section_end(out, section_begin(out, "end"));
}

static void take(struct world_saver *saver, size_t index, size_t piece, struct buffer *out) {
    const struct part *part = &saver->parts[index];
    if (!bit_get(saver->is_taken, part->first_piece + piece)) {
        bit_put(saver->is_taken, part->first_piece + piece, true);
        piece_encode(saver->scene, index, part->span, piece, out);
    }
}

static void take_early(void *watcher, size_t index, uint64_t place) {
    struct world_saver *saver = watcher;
    if (index >= saver->part_count || place < saver->parts[index].span.first) {
        return;
    }
    uint64_t piece = (place - saver->parts[index].span.first) / PIECE_SIZE;
    if (piece < saver->parts[index].piece_count) {
        take(saver, index, (size_t)piece, &saver->waiting);
    }
}

static void set_watches(struct scene *scene, struct world_saver *saver) {
    struct watch watch = {saver != NULL ? take_early : NULL, saver};
    struct watch *watches[] = {[PART_NAMES] = &scene->names.watch,
                               [PART_IDS] = &scene->roster.ids.watch,
                               [PART_EVENTS] = &scene->events.watch,
                               [PART_FIRST_COLUMN] = &scene->roster.table.watch};
    for (; watch.first_part < COUNT_OF(watches); watch.first_part++) {
        *watches[watch.first_part] = watch;
    }
}

static bool changes_with_pulses(const struct scene *scene, size_t part) {
    if (part < PART_FIRST_COLUMN) {
        return part == PART_EVENTS;
    }
    const struct rules *rules = scene->binding.rules;
    const struct column *column = &scene->roster.table.columns[part - PART_FIRST_COLUMN];
    if (rules == NULL || column_is_retired(column)) {
        return false;
    }
    return column->kind == COLUMN_STAT
               ? rules->stats[column->definition].pulse != PULSE_COUNT
               : column->kind != COLUMN_BUILT_IN || part == PART_FIRST_COLUMN + BUILT_IN_INSTANCES;
}

struct world_saver *world_save_begin(struct world *world) {
    struct scene *scene = world->scene;
    assert(scene->events.watch.changing == NULL && world->hooks.depth == 0);
    size_t part_count = PART_FIRST_COLUMN + scene->roster.table.column_count;
    struct world_saver *saver = calloc(1, sizeof *saver + part_count * sizeof *saver->parts);
    if (saver == NULL) {
        return NULL;
    }
    saver->scene = scene;
    saver->part_count = part_count;
    size_t pieces = 0;
    for (size_t i = 0; i < part_count; i++) {
        struct span span = part_span(scene, i);
        saver->parts[i] =
            (struct part){span, pieces, piece_count(span), changes_with_pulses(scene, i)};
        pieces += piece_count(span);
    }
    saver->is_taken = calloc(pieces / 64 + 1, sizeof *saver->is_taken);
    header_encode(world, &saver->waiting);
    if (saver->is_taken == NULL) {
        world_save_end(saver);
        return NULL;
    }
    set_watches(scene, saver);
    return saver;
}

// False if every piece has been taken.
static bool take_next(struct world_saver *saver, struct buffer *out) {
    for (; saver->next_part < 2 * saver->part_count; saver->next_part++, saver->next_piece = 0) {
        size_t index = saver->next_part % saver->part_count;
        const struct part *part = &saver->parts[index];
        if (part->pulses == (saver->next_part < saver->part_count) &&
            saver->next_piece < part->piece_count) {
            take(saver, index, saver->next_piece++, out);
            return true;
        }
    }
    return false;
}

enum save_progress world_save_next(struct world_saver *saver, struct buffer *out,
                                   size_t wanted_size) {
    assert(wanted_size > 0);
    size_t start = out->size;
    struct text waiting = text_from(buffer_text(&saver->waiting), saver->given);
    size_t size = waiting.size < wanted_size ? waiting.size : wanted_size;
    buffer_append(out, waiting.data, size);
    saver->given += size;
    if (saver->waiting.failed) {
        return SAVE_OUT_OF_MEMORY;
    }
    if (size == waiting.size) {
        buffer_free(&saver->waiting);
        saver->given = 0;
    }
    while (!out->failed && out->size - start < wanted_size) {
        if (!take_next(saver, out)) {
            section_end(out, section_begin(out, "end"));
            return out->failed ? SAVE_OUT_OF_MEMORY : SAVE_DONE;
        }
    }
    return out->failed ? SAVE_OUT_OF_MEMORY : SAVE_MORE;
}

bool world_save_is_pressed(const struct world_saver *saver) {
    return saver->next_part < saver->part_count || saver->waiting.size > 0;
}

void world_save_end(struct world_saver *saver) {
    if (saver != NULL) {
        set_watches(saver->scene, NULL);
        buffer_free(&saver->waiting);
        free(saver->is_taken);
        free(saver);
    }
}
