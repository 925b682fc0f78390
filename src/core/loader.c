#include "core/loader.h"

#include "core/format.h"
#include "core/state.h"

#include <stdlib.h>

// Where each of a saved record's fields goes in this version's layout.
struct saved_layout {
    const struct layout *layout;
    size_t places[MAX_RECORD_FIELDS], count;
    size_t count_in_place; // of those that have the same place in both
};

// Damage sets `in.failed`. Other failures set the error.
struct loader {
    struct world *world;
    struct scene *scene;
    struct decoder in; // the present section
    struct error *error;
    size_t event_capacity, saved_size;
    bool has_sizes;
    struct saved_layout instances, arguments, events;
    uint8_t event_types[EVENT_TYPE_COUNT];
    size_t event_type_count, column_count;
    uint16_t columns[MAX_COLUMNS];
};

static bool require_known(struct loader *loader, bool is_known) {
    return is_known || loader->in.failed || FAIL(loader->error, ERROR_INVALID, NEWER_WORLD);
}

static bool has_more(const struct loader *loader) {
    return loader->in.rest.size > 0 && !loader->in.failed;
}

static struct text read_word(struct loader *loader) {
    return decode_text(&loader->in, MAX_COLUMN_NAME_SIZE);
}

static bool read_world(struct loader *loader) {
    bool is_known = true;
    loader->in.failed |= loader->has_sizes;
    while (is_known && has_more(loader)) {
        is_known = world_field_decode(loader->world, &loader->in);
    }
    return require_known(loader, is_known);
}

static bool read_global(struct loader *loader) {
    struct text name = read_word(loader);
    number value = number_of_bits(value_decode(&loader->in, &column_kinds[COLUMN_STAT]));
    loader->in.failed |= !rules_name_is_valid(name);
    if (loader->in.failed) {
        return true;
    }
    if (!globals_reserve(&loader->world->globals, 1, loader->error)) {
        return false;
    }
    globals_put(&loader->world->globals, name, value);
    return true;
}

static void read_key(struct loader *loader, struct column *column) {
    column->key_kind = (uint8_t)decode_unsigned(&loader->in, KEYED_BY_ROW);
    struct text argument = read_word(loader);
    loader->in.failed |= argument.size > MAX_NAME_SIZE;
    if (!loader->in.failed && argument.size > 0) {
        memcpy(column->key_argument, argument.data, argument.size);
    }
}

static bool read_column(struct loader *loader) {
    struct table *table = &loader->scene->roster.table;
    size_t kind = fields_find(column_kinds, COLUMN_KIND_COUNT, read_word(loader));
    struct text name = read_word(loader);
    struct text type = read_word(loader);
    bool is_retired = decode_unsigned(&loader->in, 1);
    bool ends_with_life = decode_unsigned(&loader->in, 1);
    loader->in.failed |=
        loader->has_sizes || loader->column_count == MAX_COLUMNS ||
        (kind == COLUMN_AVERAGE ? memchr(name.data, 0, name.size) != NULL || text_is(type, "sparse")
                                : !rules_name_is_valid(name));
    if (loader->in.failed || kind == COLUMN_KIND_COUNT) {
        return require_known(loader, false);
    }
    uint32_t index = 0;
    if (kind == COLUMN_BUILT_IN) {
        index = table_find(table, COLUMN_BUILT_IN, name);
    } else if (table_column(table, kind, name, text_is(type, "sparse"), &index, loader->error)) {
        // Until there are rules, it only matters that a column was not retired.
        table->columns[index].definition =
            is_retired || column_is_sparse(&table->columns[index]) ? RETIRED : 0;
        table->columns[index].ends_with_life = ends_with_life;
        if (has_more(loader)) {
            read_key(loader, &table->columns[index]);
        }
    } else {
        return false;
    }
    loader->columns[loader->column_count++] = (uint16_t)index;
    return require_known(loader,
                         index < table->column_count &&
                             (column_is_sparse(&table->columns[index]) ||
                              text_is(type, value_traits[table->columns[index].field->type].name)));
}

static bool read_fields(struct loader *loader) {
    struct text name = read_word(loader);
    struct saved_layout *saved = text_is(name, instance_layout.name)   ? &loader->instances
                                 : text_is(name, argument_layout.name) ? &loader->arguments
                                                                       : &loader->events;
    const struct layout *layout = saved->layout;
    bool is_known = text_is(name, layout->name);
    for (saved->count = saved->count_in_place = 0; is_known && has_more(loader); saved->count++) {
        size_t place = fields_find(layout->fields, layout->count, read_word(loader));
        is_known = saved->count < layout->count && place < layout->count &&
                   text_is(read_word(loader), value_traits[layout->fields[place].type].name);
        saved->places[is_known ? saved->count : 0] = place;
        saved->count_in_place += place == saved->count ? 1 : 0;
    }
    return require_known(loader, is_known);
}

static bool read_event_types(struct loader *loader) {
    while (has_more(loader)) {
        struct text name = read_word(loader);
        uint8_t type = 0;
        while (type < EVENT_TYPE_COUNT && !text_is(name, event_type_name(type))) {
            type++;
        }
        if (type == EVENT_TYPE_COUNT || loader->event_type_count == EVENT_TYPE_COUNT) {
            return require_known(loader, false);
        }
        loader->event_types[loader->event_type_count++] = type;
    }
    return true;
}

// Each thing takes at least a byte, which keeps a short text from asking for much memory.
static size_t read_size(struct loader *loader, uint64_t most) {
    return (size_t)decode_unsigned(&loader->in,
                                   most < loader->saved_size ? most : loader->saved_size);
}

static bool read_dictionary_size(struct loader *loader, struct dictionary *dictionary) {
    size_t slot_count = (size_t)decode_unsigned(&loader->in, MAX_SLOTS);
    dictionary->first_free = (uint32_t)decode_unsigned(&loader->in, slot_count);
    loader->in.failed |= slot_count == 0;
    return loader->in.failed || dictionary_set_size(dictionary, slot_count);
}

static bool read_sizes(struct loader *loader) {
    struct roster *roster = &loader->scene->roster;
    struct event_log *log = &loader->scene->events;
    size_t rows = read_size(loader, MOST_ACTORS);
    roster->in_play = read_size(loader, rows);
    size_t kept = read_size(loader, MOST_EVENTS);
    loader->in.failed |= loader->has_sizes || kept > log->last_id || log->last_id > NEVER;
    if (loader->in.failed) {
        return true;
    }
    loader->has_sizes = true;
    log->capacity = loader->event_capacity > kept ? loader->event_capacity : kept + 1;
    log->next = kept;
    log->earliest_id = log->last_id + 1 - kept;
    log->ring = malloc(log->capacity * sizeof *log->ring);
    if (log->ring == NULL || !roster_reserve(roster, rows) ||
        !read_dictionary_size(loader, &loader->scene->names) ||
        !read_dictionary_size(loader, &roster->ids)) {
        return FAIL_NO_MEMORY(loader->error);
    }
    memset(log->ring, 0, kept * sizeof *log->ring); // a damaged save may lack some
    roster->table.rows = rows;
    return true;
}

// Which of `total` things a piece holds. Gives the count.
static size_t read_range(struct loader *loader, size_t total, size_t *first) {
    *first = (size_t)decode_unsigned(&loader->in, total);
    return (size_t)decode_unsigned(&loader->in, total - *first);
}

static bool read_slots(struct loader *loader, struct dictionary *dictionary) {
    struct decoder *in = &loader->in;
    size_t first = 0;
    size_t count = read_range(loader, dictionary->slot_count - 1, &first);
    for (size_t slot = first + 1; slot <= first + count && !in->failed; slot++) {
        struct text text = decode_text(in, UINT8_MAX);
        uint64_t generation = decode_unsigned(in, INT32_MAX);
        uint64_t last = decode_unsigned(in, text.size > 0 ? 1 : MAX_SLOTS - 1);
        in->failed |= dictionary->texts.size + text.size > UINT32_MAX;
        dictionary->entries[slot] = (struct entry){
            (uint32_t)dictionary->texts.size, LOW_BITS(generation, 31), text.size > 0 && last,
            LOW_BITS(text.size > 0 ? 0 : last, SLOT_BITS), (uint8_t)text.size};
        buffer_append(&dictionary->texts, text.data, text.size);
    }
    return !dictionary->texts.failed || FAIL_NO_MEMORY(loader->error);
}

static bool read_names(struct loader *loader) {
    return read_slots(loader, &loader->scene->names);
}

static bool read_ids(struct loader *loader) {
    return read_slots(loader, &loader->scene->roster.ids);
}

static void read_record(struct loader *loader, const struct saved_layout *saved, void *record) {
    uint64_t values[MAX_RECORD_FIELDS] = {0};
    for (size_t i = 0; i < saved->count; i++) {
        values[saved->places[i]] =
            value_decode(&loader->in, &saved->layout->fields[saved->places[i]]);
    }
    saved->layout->set(record, values);
}

#define READ_FIELD(member, width, ...) \
    event->member =                    \
        LOW_BITS(value_decode(&in, &(const struct field){__VA_ARGS__, .bits = (width)}), width);

// Events can be most of a save, and are nearly always in this version's layout.
static void read_event(struct loader *loader, struct stored_event *event) {
    if (loader->events.count_in_place < event_layout.count) {
        read_record(loader, &loader->events, event);
        return;
    }
    struct decoder in = loader->in;
    EVENT_FIELDS(READ_FIELD)
    loader->in = in;
}

static bool read_events(struct loader *loader) {
    struct event_log *log = &loader->scene->events;
    size_t first = 0;
    size_t count = read_range(loader, log->next, &first);
    for (size_t i = first; i < first + count && !loader->in.failed; i++) {
        struct stored_event *event = &log->ring[i];
        read_event(loader, event);
        loader->in.failed |= event->type >= loader->event_type_count;
        event->type = loader->event_types[loader->in.failed ? 0 : event->type];
    }
    return true;
}

static bool read_instances(struct loader *loader, size_t first, size_t count) {
    struct roster *roster = &loader->scene->roster;
    while (has_more(loader)) {
        struct instance instance = {0};
        size_t offset = (size_t)decode_unsigned(&loader->in, count);
        read_record(loader, &loader->instances, &instance);
        instance.column =
            instance.column < loader->column_count ? loader->columns[instance.column] : 0;
        struct argument arguments[MAX_ARGUMENTS] = {0};
        size_t argument_count = 0;
        while (loader->arguments.count > 0 &&
               decode_unsigned(&loader->in, argument_count < MAX_ARGUMENTS)) {
            read_record(loader, &loader->arguments, &arguments[argument_count++]);
        }
        loader->in.failed |= offset == count ||
                             !column_has_instances(instance_column(&roster->instances, &instance));
        if (loader->in.failed) {
            break;
        }
        struct instance *added = instances_add(&roster->instances, first + offset, &instance);
        if (added == NULL ||
            !instances_set_arguments(&roster->instances, added, arguments, argument_count)) {
            return FAIL_NO_MEMORY(loader->error);
        }
    }
    return true;
}

static bool read_cells(struct loader *loader) {
    struct table *table = &loader->scene->roster.table;
    struct decoder *in = &loader->in;
    size_t saved_index = (size_t)decode_unsigned(in, MAX_COLUMNS - 1);
    size_t index = loader->columns[saved_index];
    struct column *column = &table->columns[index];
    size_t bits = column->cell_bits;
    size_t first = 0;
    size_t count = read_range(loader, table->rows, &first);
    in->failed |=
        saved_index >= loader->column_count || first % 8 != 0 || column_has_instances(column);
    if (in->failed) {
        return true;
    }
    if (index == BUILT_IN_INSTANCES) {
        return read_instances(loader, first, count);
    }
    table_use(table, index);
    uint64_t encoding = decode_unsigned(in, UINT8_MAX);
    if (encoding == CELLS_RAW) {
        decode_into(in, (char *)column->cells + first / 8 * bits, (count * bits + 7) / 8);
    } else if (encoding == CELLS_ALL_EQUAL && bits > 1) {
        uint64_t value = 0;
        decode_into(in, &value, bits / 8);
        for (size_t row = first; value != 0 && bits == 64 && row < first + count; row++) {
            column->times[row] = (int64_t)value;
        }
        for (size_t row = first; value != 0 && bits == 32 && row < first + count; row++) {
            column->words[row] = (uint32_t)value;
        }
    } else if (encoding == CELLS_SMALL_NUMBERS && column->field->type == VALUE_NUMBER) {
        struct text bytes = decode_bytes(in, count * sizeof(int32_t));
        for (size_t i = 0; i < bytes.size / sizeof(int32_t); i++) {
            int32_t value = 0;
            memcpy(&value, bytes.data + i * sizeof value, sizeof value);
            column->numbers[first + i] = value;
        }
    } else {
        return require_known(loader, false);
    }
    return true;
}

static bool read_section(struct loader *loader, struct text tag) {
    static const struct {
        const char *tag;
        bool (*read)(struct loader *);
    } readers[] = {
        {"cells", read_cells},   {"ids", read_ids},       {"names", read_names},
        {"events", read_events}, {"world", read_world},   {"global", read_global},
        {"column", read_column}, {"fields", read_fields}, {"event_types", read_event_types},
        {"sizes", read_sizes},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (text_is(tag, readers[i].tag)) {
            return readers[i].read(loader);
        }
    }
    return require_known(loader, false);
}

bool loader_run(struct world *world, struct text saved, size_t event_capacity,
                struct error *error) {
    struct loader loader = {world,
                            world->scene,
                            .error = error,
                            .saved_size = saved.size,
                            .event_capacity = event_capacity,
                            .instances.layout = &instance_layout,
                            .arguments.layout = &argument_layout,
                            .events.layout = &event_layout};
    struct decoder in = {saved};
    uint64_t format = decode_unsigned(&in, UINT32_MAX);
    if (format > WORLD_FORMAT) {
        return FAIL(error, ERROR_INVALID, NEWER_WORLD);
    }
    for (in.failed |= format < WORLD_FORMAT; !in.failed;) {
        struct text tag = section_read(&in, &loader.in);
        if (text_is(tag, "end") && !in.failed && in.rest.size == 0 && loader.has_sizes) {
            return true;
        }
        in.failed |= text_is(tag, "end");
        if (!in.failed && !read_section(&loader, tag)) {
            return false;
        }
        in.failed |= loader.in.failed || loader.in.rest.size > 0;
    }
    return FAIL(error, ERROR_INVALID, DAMAGED_WORLD);
}
