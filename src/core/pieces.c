#include "core/pieces.h"

#include "core/format.h"
#include "core/state.h"

#include <math.h>

static void encode_string(struct buffer *out, const char *string) {
    encode_text(out, text_of(string));
}

static void encode_column(const struct column *column, struct buffer *out) {
    size_t start = section_begin(out, "column");
    encode_string(out, column_kinds[column->kind].name);
    encode_string(out, column->name);
    encode_string(out,
                  column_is_sparse(column) ? "sparse" : value_traits[column->field->type].name);
    encode_unsigned(out, column_is_retired(column));
    encode_unsigned(out, column->ends_with_life);
    if (column->key_kind != KEYLESS) {
        encode_unsigned(out, column->key_kind);
        encode_string(out, column->key_argument);
    }
    section_end(out, start);
}

static void encode_layout(const struct layout *layout, struct buffer *out) {
    size_t start = section_begin(out, "fields");
    encode_string(out, layout->name);
    for (size_t i = 0; i < layout->count; i++) {
        encode_string(out, layout->fields[i].name);
        encode_string(out, value_traits[layout->fields[i].type].name);
    }
    section_end(out, start);
}

void header_encode(const struct world *world, struct buffer *out) {
    const struct scene *scene = world->scene;
    const struct roster *roster = &scene->roster;
    encode_unsigned(out, WORLD_FORMAT);
    size_t start = section_begin(out, "world");
    world_fields_encode(world, false, out);
    section_end(out, start);
    for (size_t i = 0; i < world->globals.count; i++) {
        start = section_begin(out, "global");
        encode_string(out, world->globals.items[i].name);
        value_encode(out, VALUE_NUMBER, bits_of_number(world->globals.items[i].value));
        section_end(out, start);
    }
    for (size_t i = 0; i < roster->table.column_count; i++) {
        encode_column(&roster->table.columns[i], out);
    }
    encode_layout(&instance_layout, out);
    encode_layout(&argument_layout, out);
    encode_layout(&event_layout, out);
    start = section_begin(out, "event_types");
    for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
        encode_string(out, event_type_name(type));
    }
    section_end(out, start);
    const size_t sizes[] = {
        roster->table.rows,      roster->in_play,         event_log_size(&scene->events),
        scene->names.slot_count, scene->names.first_free, roster->ids.slot_count,
        roster->ids.first_free};
    start = section_begin(out, "sizes");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        encode_unsigned(out, sizes[i]);
    }
    section_end(out, start);
}

static bool has_cells_to_save(const struct column *column) {
    return column->is_used && !column_has_instances(column) &&
           !(column->field->flags & FIELD_IS_DERIVED);
}

struct span part_span(const struct scene *scene, size_t part) {
    const struct table *table = &scene->roster.table;
    switch (part) {
    case PART_NAMES:
        return (struct span){1, scene->names.slot_count - 1};
    case PART_IDS:
        return (struct span){1, scene->roster.ids.slot_count - 1};
    case PART_EVENTS:
        return (struct span){event_log_first_id(&scene->events), event_log_size(&scene->events)};
    default:
        return (struct span){
            0, has_cells_to_save(&table->columns[part - PART_FIRST_COLUMN]) ? table->rows : 0};
    }
}

static void encode_slots(const struct dictionary *dictionary, size_t first, size_t count,
                         struct buffer *out) {
    for (uint32_t slot = (uint32_t)first; slot < first + count; slot++) {
        const struct entry *entry = &dictionary->entries[slot];
        if (!buffer_reserve(out, UINT8_MAX + 3 * MAX_UNSIGNED_SIZE)) {
            return;
        }
        const struct text text = dictionary_text(dictionary, slot);
        char *at = put_unsigned(out->data + out->size, text.size);
        memmove(at, text.data, text.size); // gcc would make memcpy a slow `rep movs`
        at = put_unsigned(at + text.size, entry->generation);
        at = put_unsigned(at, text.size > 0 ? entry->is_listed : entry->value);
        out->size = (size_t)(at - out->data);
    }
}

#define PUT_FIELD(member, bits, name, ...) \
    at = value_put(at, FIELD_TYPE(__VA_ARGS__), (uint64_t)record->member);
#define DEFINE_ENCODER(function, type, FIELDS)                                    \
    static inline void function(const struct type *record, struct buffer *out) {  \
        if (buffer_reserve(out, (size_t)MAX_RECORD_FIELDS * MAX_UNSIGNED_SIZE)) { \
            char *at = out->data + out->size;                                     \
            FIELDS(PUT_FIELD)                                                     \
            out->size = (size_t)(at - out->data);                                 \
        }                                                                         \
    }

DEFINE_ENCODER(encode_instance, instance, INSTANCE_FIELDS)
DEFINE_ENCODER(encode_argument, argument, ARGUMENT_FIELDS)
DEFINE_ENCODER(encode_event, stored_event, EVENT_FIELDS)

static void encode_instances(const struct instances *instances, size_t first, size_t count,
                             struct buffer *out) {
    for (size_t row = first; row < first + count; row++) {
        FOR_EACH_INSTANCE(instance, instances, row) {
            encode_unsigned(out, row - first);
            encode_instance(instance, out);
            FOR_EACH_ARGUMENT(argument, instances, instance) {
                encode_unsigned(out, 1);
                encode_argument(argument, out);
            }
            encode_unsigned(out, 0);
        }
    }
}

// Most stats are whole millionths below 2,147, and then take half the room.
static bool narrow_numbers(const number *numbers, size_t count, int32_t *narrowed) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(numbers[i]) <= INT32_MAX)) {
            return false;
        }
        narrowed[i] = (int32_t)numbers[i];
        if (bits_of_number(narrowed[i]) != bits_of_number(numbers[i])) {
            return false;
        }
    }
    return true;
}

static void encode_cells(const struct column *column, size_t first, size_t count,
                         struct buffer *out) {
    size_t bits = column->cell_bits;
    size_t cell_size = bits / 8;
    const char *cells = (const char *)column->cells + first / 8 * bits;
    int32_t narrowed[PIECE_SIZE];
    if (cell_size > 0 && memcmp(cells, cells + cell_size, (count - 1) * cell_size) == 0) {
        encode_unsigned(out, CELLS_ALL_EQUAL);
        buffer_append(out, cells, cell_size);
    } else if (column->field->type == VALUE_NUMBER &&
               narrow_numbers(column->numbers + first, count, narrowed)) {
        encode_unsigned(out, CELLS_SMALL_NUMBERS);
        buffer_append(out, narrowed, count * sizeof *narrowed);
    } else {
        encode_unsigned(out, CELLS_RAW);
        buffer_append(out, cells, (count * bits + 7) / 8);
    }
}

void piece_encode(const struct scene *scene, size_t part, struct span span, size_t piece,
                  struct buffer *out) {
    static const char *const tags[] = {
        [PART_NAMES] = "names", [PART_IDS] = "ids", [PART_EVENTS] = "events"};
    const struct roster *roster = &scene->roster;
    size_t offset = piece * PIECE_SIZE;
    size_t count = span.count - offset < PIECE_SIZE ? (size_t)span.count - offset : PIECE_SIZE;
    const struct dictionary *dictionary = part == PART_NAMES ? &scene->names : &roster->ids;
    bool has_slots = part == PART_NAMES || part == PART_IDS;
    static const struct entry unused[PIECE_SIZE];
    if (has_slots &&
        memcmp(dictionary->entries + 1 + offset, unused, count * sizeof *unused) == 0) {
        return;
    }
    size_t start = section_begin(out, part < PART_FIRST_COLUMN ? tags[part] : "cells");
    if (part >= PART_FIRST_COLUMN) {
        encode_unsigned(out, part - PART_FIRST_COLUMN);
    }
    encode_unsigned(out, offset);
    encode_unsigned(out, count);
    if (has_slots) {
        encode_slots(dictionary, 1 + offset, count, out);
    } else if (part == PART_EVENTS) {
        for (uint64_t i = 0; i < count; i++) {
            encode_event(event_log_at(&scene->events, span.first + offset + i), out);
        }
    } else if (part == PART_FIRST_COLUMN + BUILT_IN_INSTANCES) {
        encode_instances(&roster->instances, offset, count, out);
    } else {
        encode_cells(&roster->table.columns[part - PART_FIRST_COLUMN], offset, count, out);
    }
    section_end(out, start);
}
