// A game's whole frame in two commands, for script languages in which each word and reply costs.
#include "command/call.h"
#include "command/roaming_hooks.h"
#include "command/sheet.h"
#include "core/departures.h"

#include <stdlib.h>

enum { MAX_FRAME_EVENTS = 1000 };

static bool parse_stats(const struct call *call, uint32_t *stats, size_t *count) {
    const struct rules *rules = world_rules(call->world);
    struct text list = call->words[1];
    for (*count = 0; list.data != NULL; ++*count) {
        if (*count == MAX_STATS) {
            return FAIL(call->error, ERROR_LIMIT, "at most %d stats can be set at once", MAX_STATS);
        }
        if (!rules_require(rules, KIND_STAT, text_trim(text_split(&list, ',')), &stats[*count],
                           call->error) ||
            !stat_check_writable(&rules->stats[stats[*count]], call->error)) {
            return false;
        }
    }
    return (call->count - 2) % (*count + 1) == 0 || call_usage(call);
}

bool command_actor_mset(struct call *call) {
    uint32_t stats[MAX_STATS];
    size_t count = 0;
    if (!parse_stats(call, stats, &count)) {
        return false;
    }
    // By word. Every value is checked before any is written.
    number *values = call_allocate(call, call->count * sizeof *values);
    if (values == NULL) {
        return false;
    }
    for (size_t id = 2; id < call->count; id += count + 1) {
        for (size_t word = id + 1; word <= id + count; word++) {
            if (!number_parse(call->words[word], &values[word], call->error)) {
                return false;
            }
        }
    }
    int64_t set = 0;
    for (size_t id = 2; id < call->count; id += count + 1) {
        actor_handle actor = call_walk_actor(call, 2, count + 1, id);
        if (actor_set(call->world, actor, stats, &values[id + 1], count, call->error)) {
            actor_revise(call->world, actor, 1);
            set++;
        } else {
            roaming_keep_inputs(call->simulation, call->words[id], stats, &values[id + 1], count);
        }
    }
    call->changed_nothing = set == 0;
    reply_integer(call->reply, set);
    return true;
}

// Of the ids from `first` on, as many as fit on a sheet.
static bool write_sheet(const struct call *call, size_t first, const struct field *fields,
                        struct marks *marks, size_t field_count, struct reply *json) {
    struct sheet sheet;
    actor_handle actors[MOST_SURVEYED];
    size_t count = call->count - first < MOST_SURVEYED ? call->count - first : MOST_SURVEYED;
    sheet_begin(&sheet, call->world);
    for (size_t i = 0; i < count; i++) {
        if ((actors[i] = call_walk_actor(call, first, 1, first + i)) != NO_ACTOR) {
            sheet_add(&sheet, actors[i]);
        }
    }
    for (size_t field = 0; field < field_count; field++) {
        sheet_read(&sheet, fields[field], &marks[field]);
    }
    struct buffer *scratch = call_scratch(call);
    for (size_t i = 0, line = 0; i < count; i++) {
        if (actors[i] == NO_ACTOR) {
            reply_nil(json);
            continue;
        }
        reply_array(json, field_count);
        for (size_t field = 0; field < field_count; field++) {
            mark_reply(call->world, actors[i], fields[field], &marks[field].of[line], scratch,
                       json);
        }
        line++;
        if (!call_check_reply_size(call, json->out->size)) {
            return false;
        }
    }
    return true;
}

static bool write_actors(const struct call *call, const struct field *fields, size_t field_count,
                         struct reply *json) {
    struct marks *marks = malloc(field_count * sizeof *marks);
    bool good = marks != NULL || FAIL_NO_MEMORY(call->error);
    reply_array(json, call->count - 3);
    for (size_t first = 3; good && first < call->count; first += MOST_SURVEYED) {
        good = write_sheet(call, first, fields, marks, field_count, json);
    }
    free(marks);
    return good;
}

static bool write_frame(const struct call *call, struct reply *json) {
    struct field fields[MAX_FIELDS];
    size_t count = 0;
    uint64_t after = 0;
    if (!stream_position_parse(call->world, call->words[1], &after, call->error) ||
        !fields_parse(world_rules(call->world), call->words[2], fields, &count, call->error)) {
        return false;
    }
    reply_map(json, 3);
    reply_string(json, "actors");
    if (!write_actors(call, fields, count, json)) {
        return false;
    }
    reply_string(json, "events");
    stream_reply_entries(call->world, &after, MAX_FRAME_EVENTS, json);
    reply_string_field(json, "last_event", event_id_format(after).string);
    return true;
}

bool command_game_frame(struct call *call) {
    struct buffer frame = {0};
    bool written =
        write_frame(call, &(struct reply){&frame, REPLY_JSON}) && call_reply_buffer(call, &frame);
    buffer_free(&frame);
    return written;
}
