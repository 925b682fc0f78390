#include "command/snapshot.h"

#include "base/codec.h"
#include "default_preset.h"
#include "rules/meaning.h"
#include "version.h"

#define WORLD_SECTION "world"

struct loading {
    struct simulation *simulation;
    struct snapshot_rules *rules;
    struct text late_notes;
    struct decoder in; // one section's body
};

static void save_rules(const struct simulation *simulation, struct buffer *out) {
    encode_unsigned(out, MEANING);
    encode_text(out, buffer_text(&simulation->config->canonical));
    encode_text(out, text_of(DEFAULT_PRESET));
    encode_text(out, text_of(SURVIVALD_VERSION));
    encode_unsigned(out, simulation->revision);
}

static bool load_rules(struct loading *loading) {
    loading->rules->meaning = decode_unsigned(&loading->in, UINT32_MAX);
    loading->rules->config = decode_text(&loading->in, SIZE_MAX);
    loading->rules->preset = decode_text(&loading->in, SIZE_MAX);
    loading->rules->version = decode_text(&loading->in, SIZE_MAX);
    loading->simulation->revision = (uint32_t)decode_unsigned(&loading->in, UINT32_MAX);
    return true;
}

static void save_store_id(const struct simulation *simulation, struct buffer *out) {
    encode_text(out, text_of(simulation->store_id));
}

static bool load_store_id(struct loading *loading) {
    decode_string(&loading->in, loading->simulation->store_id, STORE_ID_SIZE + 1);
    return true;
}

static void save_epoch(const struct simulation *simulation, struct buffer *out) {
    encode_unsigned(out, simulation->epoch_event);
}

static bool load_epoch(struct loading *loading) {
    loading->simulation->epoch_event = decode_unsigned(&loading->in, INT64_MAX);
    return true;
}

static void save_clock(const struct simulation *simulation, struct buffer *out) {
    encode_unsigned(out, simulation->paused);
    encode_unsigned(out, (uint64_t)simulation->dropped_ms);
    encode_unsigned(out, (uint64_t)simulation->attach_timeout_ms);
}

static bool load_clock(struct loading *loading) {
    struct simulation *simulation = loading->simulation;
    simulation->paused = decode_unsigned(&loading->in, 1);
    simulation->dropped_ms = (int64_t)decode_unsigned(&loading->in, NEVER);
    simulation->attach_timeout_ms = (int64_t)decode_unsigned(&loading->in, MAX_DURATION_MS);
    return true;
}

static void save_once(const struct simulation *simulation, struct buffer *out) {
    once_save(&simulation->once, out);
}

static bool load_once(struct loading *loading) {
    return once_load(&loading->simulation->once, &loading->in);
}

static void save_notes(const struct simulation *simulation, struct buffer *out) {
    buffer_append(out, simulation->watcher_notes.data, simulation->watcher_notes.size);
    out->failed |= simulation->watcher_notes.failed;
}

static bool load_notes(struct loading *loading) {
    struct text notes = decode_bytes(&loading->in, loading->in.rest.size);
    buffer_append(&loading->simulation->watcher_notes, notes.data, notes.size);
    buffer_append(&loading->simulation->watcher_notes, loading->late_notes.data,
                  loading->late_notes.size);
    return !loading->simulation->watcher_notes.failed;
}

static void save_once_marks(const struct simulation *simulation, struct buffer *out) {
    once_save_marks(&simulation->once, out);
}

static bool load_once_marks(struct loading *loading) {
    once_load_marks(&loading->simulation->once, &loading->in);
    return true;
}

static void save_game(const struct simulation *simulation, struct buffer *out) {
    buffer_append(out, simulation->game_name, simulation->game_name_size);
}

static bool load_game(struct loading *loading) {
    size_t size = loading->in.rest.size;
    loading->in.failed = size > MAX_CLIENT_NAME_SIZE;
    loading->simulation->game_name_size = loading->in.failed ? 0 : size;
    decode_into(&loading->in, loading->simulation->game_name, loading->simulation->game_name_size);
    return true;
}

static void save_fleet(const struct simulation *simulation, struct buffer *out) {
    roaming_save(&simulation->roaming, out);
}

static bool load_fleet(struct loading *loading) {
    return roaming_load(&loading->simulation->roaming, &loading->in);
}

// A new field is a new row, and needs no new format: a section that would be empty is left out, and
// one that is missing leaves its fields at zero.
static const struct section {
    const char *name;
    void (*save)(const struct simulation *simulation, struct buffer *out);
    // Damage sets `in.failed`; false means out of memory.
    bool (*load)(struct loading *loading);
} sections[] = {
    {"rules", save_rules, load_rules}, {"store_id", save_store_id, load_store_id},
    {"epoch", save_epoch, load_epoch}, {"clock", save_clock, load_clock},
    {"once", save_once, load_once},    {"once_marks", save_once_marks, load_once_marks},
    {"game", save_game, load_game},    {"history", save_notes, load_notes},
    {"fleet", save_fleet, load_fleet},
};

void snapshot_write_start(const struct simulation *simulation, struct buffer *out) {
    struct buffer body = {0};
    encode_unsigned(out, SNAPSHOT_FORMAT);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        body.size = 0;
        sections[i].save(simulation, &body);
        if (body.size > 0) {
            encode_text(out, text_of(sections[i].name));
            encode_text(out, buffer_text(&body));
        }
    }
    encode_text(out, text_of(WORLD_SECTION));
    out->failed |= body.failed;
    buffer_free(&body);
}

void snapshot_write_end(size_t late_notes_size, struct buffer *out) {
    buffer_append(out, &(uint64_t){late_notes_size}, sizeof(uint64_t));
}

void snapshot_write(const struct simulation *simulation, struct buffer *out) {
    snapshot_write_start(simulation, out);
    world_save(simulation->world, out);
}

// Finds each section's body, and leaves `in` at the saved world.
static bool find_sections(struct decoder *in, struct text *bodies, struct error *error) {
    if (decode_unsigned(in, UINT32_MAX) > SNAPSHOT_FORMAT) {
        return FAIL(error, ERROR_STORE_DAMAGED, "it is from a newer version");
    }
    for (struct text name; !text_equal(name = decode_text(in, SIZE_MAX), text_of(WORLD_SECTION));) {
        size_t i = 0;
        while (i < COUNT_OF(sections) && !text_equal(name, text_of(sections[i].name))) {
            i++;
        }
        struct text body = decode_text(in, SIZE_MAX);
        if (in->failed) {
            return FAIL(error, ERROR_INVALID, "its snapshot is cut short");
        }
        // Passing over it would lose it at the next snapshot.
        if (i == COUNT_OF(sections)) {
            return FAIL(error, ERROR_STORE_DAMAGED,
                        "it is from a newer version: its snapshot has a section '%s'", SHOW(name));
        }
        bodies[i] = body;
    }
    return true;
}

// Cuts them off the end of `rest`, if the snapshot has notes.
static bool find_late_notes(const struct text *bodies, struct text *rest, struct text *notes,
                            struct error *error) {
    size_t section = 0;
    while (sections[section].load != load_notes) {
        section++;
    }
    if (bodies[section].size == 0) {
        return true;
    }
    uint64_t size = UINT64_MAX;
    if (rest->size >= sizeof size) {
        rest->size -= sizeof size;
        memcpy(&size, rest->data + rest->size, sizeof size);
    }
    if (size > rest->size) {
        return FAIL(error, ERROR_INVALID, "its snapshot is cut short");
    }
    *notes = text_from(*rest, rest->size - (size_t)size);
    rest->size -= notes->size;
    return true;
}

static bool load_sections(struct loading *loading, const struct text *bodies, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        loading->in = (struct decoder){bodies[i]};
        if (bodies[i].size > 0 && !sections[i].load(loading)) {
            return FAIL_NO_MEMORY(error);
        }
        if (loading->in.failed || loading->in.rest.size > 0) {
            return FAIL(error, ERROR_INVALID, "the section '%s' of its snapshot makes no sense",
                        sections[i].name);
        }
    }
    return true;
}

struct simulation *snapshot_load(struct text snapshot, struct world_options options,
                                 struct snapshot_rules *rules, struct error *error) {
    struct decoder in = {snapshot};
    struct text bodies[COUNT_OF(sections)] = {0};
    struct text late_notes = text_of("");
    if (!find_sections(&in, bodies, error) ||
        !find_late_notes(bodies, &in.rest, &late_notes, error)) {
        return NULL;
    }
    struct world *world = world_read(in.rest, options, error);
    if (world == NULL) {
        if (world_error_is_newer_version(error)) {
            error_set(error, ERROR_STORE_DAMAGED, "it is from a newer version");
        }
        return NULL;
    }
    *rules = (struct snapshot_rules){text_of("")};
    struct loading loading = {simulation_around(world, options.hash_seed, error), rules,
                              late_notes};
    if (loading.simulation != NULL && !load_sections(&loading, bodies, error)) {
        simulation_destroy(loading.simulation);
        return NULL;
    }
    return loading.simulation;
}
