#include "command/seating.h"

#include "command/pattern.h"
#include "command/sheet.h"
#include "command/stream.h"
#include "core/dictionary.h"

#include <stdlib.h>

enum { MAX_FRAME_EVENTS = 1000, KEPT_JSON_SIZE = 1 << 20 };

struct seat {
    actor_handle actor; // NO_ACTOR: the seat is free
    bool has_joined;    // in this frame
    uint64_t marks[];   // by field: equal for equal values
};

struct watched_field {
    struct field field;
    bool is_known; // to the present rules
};

struct change {
    uint32_t seat, field;
};

struct seating {
    struct seating_request request; // its texts are in `arena`
    struct arena arena;
    struct watched_field *fields;
    struct marks *marks; // by field, of the seats that are being looked at
    size_t field_count;
    uint64_t rules_digest;
    bool has_told_rules;

    struct dictionary ids; // an id's slot is its seat
    struct buffer seats;   // of seat_size each
    uint64_t seated_event; // those who began play up to this event have seats
    bool needs_search;     // of all the actors, since events cannot tell who is in play

    // Of the frame that is being made. The first two hold seats.
    struct buffer left, joined, changes;
    struct buffer text, json;
};

static size_t seat_size(const struct seating *seating) {
    return sizeof(struct seat) + seating->field_count * sizeof(uint64_t);
}

static struct seat *seat_at(const struct seating *seating, size_t seat) {
    return (struct seat *)(void *)(seating->seats.data + seat * seat_size(seating));
}

// A reload may move any field, or take it away.
static void find_fields(struct seating *seating, const struct rules *rules) {
    struct text names = seating->request.fields;
    struct error unused;
    for (size_t i = 0, count = 0; i < seating->field_count; i++) {
        struct watched_field *watched = &seating->fields[i];
        watched->is_known =
            fields_parse(rules, text_split(&names, ','), &watched->field, &count, &unused);
    }
    seating->rules_digest = rules->digest;
    seating->has_told_rules = false;
}

static bool keep_text(struct arena *arena, struct text *text) {
    text->data = arena_copy(arena, *text);
    return text->data != NULL;
}

struct seating *seating_create(const struct world *world, const struct seating_request *request,
                               struct error *error) {
    struct field fields[MAX_FIELDS];
    size_t count = 0;
    if (!fields_parse(world_rules(world), request->fields, fields, &count, error)) {
        return NULL;
    }
    struct seating *seating = calloc(1, sizeof *seating);
    if (seating != NULL) {
        *seating = (struct seating){*request, .field_count = count, .needs_search = true};
        seating->fields = ARENA_NEW(&seating->arena, struct watched_field, count);
        seating->marks = ARENA_NEW(&seating->arena, struct marks, count);
    }
    if (seating == NULL || seating->fields == NULL || seating->marks == NULL ||
        !keep_text(&seating->arena, &seating->request.fields) ||
        !keep_text(&seating->arena, &seating->request.pattern) ||
        !dictionary_init(&seating->ids, (uintptr_t)seating)) {
        seating_destroy(seating);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    find_fields(seating, world_rules(world));
    return seating;
}

void seating_destroy(struct seating *seating) {
    if (seating == NULL) {
        return;
    }
    struct buffer *buffers[] = {&seating->seats,   &seating->left, &seating->joined,
                                &seating->changes, &seating->text, &seating->json};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    dictionary_free(&seating->ids);
    arena_free(&seating->arena);
    free(seating);
}

size_t seating_size(const struct seating *seating) {
    return seating == NULL ? 0
                           : seating->field_count * sizeof(struct marks) + seating->seats.capacity +
                                 seating->changes.capacity + seating->ids.texts.capacity +
                                 seating->json.capacity;
}

static void free_seats(struct seating *seating, const struct world *world) {
    for (uint32_t seat = 1; seat < seating->ids.slot_count; seat++) {
        actor_handle *actor = &seat_at(seating, seat)->actor;
        if (*actor != NO_ACTOR && !actor_is_in_play(world, *actor)) {
            *actor = NO_ACTOR;
            dictionary_unlist(&seating->ids, seat);
            dictionary_release(&seating->ids, seat);
            buffer_append(&seating->left, &seat, sizeof seat);
        }
    }
}

// False if it should have a seat, and there is no room.
static bool give_seat(struct seating *seating, const struct world *world, actor_handle actor) {
    if (!actor_is_in_play(world, actor)) {
        return true;
    }
    struct text id = actor_status(world, actor).id;
    if (!pattern_matches(seating->request.pattern, id)) {
        return true;
    }
    uint32_t seat = dictionary_find(&seating->ids, id);
    if (seat == 0) {
        size_t values = (seating->ids.listed_count + 1) * seating->field_count;
        if (values > seating->request.most_values ||
            !buffer_reserve(&seating->seats, 2 * seat_size(seating)) ||
            (seat = dictionary_add(&seating->ids, id)) == 0) {
            return false;
        }
        seating->seats.size = seating->ids.slot_count * seat_size(seating);
    } else if (seat_at(seating, seat)->has_joined) {
        return true;
    }
    memset(seat_at(seating, seat), 0, seat_size(seating));
    seat_at(seating, seat)->actor = actor;
    seat_at(seating, seat)->has_joined = true;
    buffer_append(&seating->joined, &seat, sizeof seat);
    return true;
}

// False if someone was left without a seat.
static bool give_seats(struct seating *seating, const struct world *world) {
    uint64_t next = seating->seated_event + 1;
    bool has_room = true;
    seating->seated_event = world_last_event(world);
    if (seating->needs_search || next < world_first_event(world)) {
        seating->needs_search = false;
        actor_handle actor = NO_ACTOR;
        for (uint64_t cursor = 0; has_room && actor_next(world, &cursor, &actor);) {
            has_room = give_seat(seating, world, actor);
        }
        return has_room;
    }
    for (; next <= seating->seated_event; next++) {
        struct event event = world_event(world, next);
        has_room &= event.type != EVENT_BEGIN_PLAY || give_seat(seating, world, event.actor);
    }
    return has_room;
}

static void compare_seat(struct seating *seating, uint32_t place, size_t line) {
    struct seat *seat = seat_at(seating, place);
    const struct marks *marks = seating->marks;
    bool is_new = seat->has_joined || !seating->has_told_rules;
    size_t count = seating->field_count;
    uint64_t difference = is_new;
    for (size_t i = 0; i < count; i++) {
        difference |= marks[i].of[line] ^ seat->marks[i];
    }
    for (size_t i = 0; difference != 0 && i < count; i++) {
        if ((is_new || marks[i].of[line] != seat->marks[i]) && seating->fields[i].is_known) {
            seat->marks[i] = marks[i].of[line];
            buffer_append(&seating->changes, &(struct change){place, (uint32_t)i},
                          sizeof(struct change));
        }
    }
    seat->has_joined = false;
}

static void find_changes(struct seating *seating, struct world *world) {
    struct sheet sheet;
    uint32_t places[MOST_SURVEYED];
    for (uint32_t place = 1; place < seating->ids.slot_count;) {
        size_t count = 0;
        sheet_begin(&sheet, world);
        for (; place < seating->ids.slot_count && count < MOST_SURVEYED; place++) {
            if (seat_at(seating, place)->actor != NO_ACTOR) {
                sheet_add(&sheet, seat_at(seating, place)->actor);
                places[count++] = place;
            }
        }
        for (size_t i = 0; i < seating->field_count; i++) {
            if (seating->fields[i].is_known) {
                sheet_mark(&sheet, seating->fields[i].field, &seating->marks[i], &seating->text);
            }
        }
        for (size_t line = 0; line < count; line++) {
            compare_seat(seating, places[line], line);
        }
    }
}

static void reply_seats(const struct seating *seating, const char *name, const struct buffer *list,
                        struct reply *reply) {
    const uint32_t *seats = (const uint32_t *)(const void *)list->data;
    size_t count = list->size / sizeof *seats;
    bool with_ids = list == &seating->joined;
    if (count == 0) {
        return;
    }
    reply_string(reply, name);
    reply_array(reply, with_ids ? 2 * count : count);
    for (size_t i = 0; i < count; i++) {
        reply_integer(reply, seats[i]);
        if (with_ids) {
            reply_text(reply, dictionary_text(&seating->ids, seats[i]));
        }
    }
}

static void reply_values(struct seating *seating, struct world *world, struct reply *reply) {
    const struct change *changes = (const struct change *)(const void *)seating->changes.data;
    size_t count = seating->changes.size / sizeof *changes;
    if (count == 0) {
        return;
    }
    reply_string(reply, "values");
    reply_array(reply, 3 * count);
    for (const struct change *change = changes; change < changes + count; change++) {
        reply_integer(reply, change->seat);
        reply_integer(reply, change->field);
        const struct seat *seat = seat_at(seating, change->seat);
        mark_reply(world, seat->actor, seating->fields[change->field].field,
                   &seat->marks[change->field], &seating->text, reply);
    }
}

static void reply_parts(struct seating *seating, struct world *world, const char *refusal,
                        struct reply *reply) {
    uint64_t *last_event = &seating->request.last_event;
    const bool has_part[] = {*refusal != '\0',
                             !seating->has_told_rules,
                             seating->left.size > 0,
                             seating->joined.size > 0,
                             seating->changes.size > 0,
                             stream_has_news(world, *last_event),
                             stream_has_news(world, *last_event)};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(has_part); i++) {
        count += has_part[i] ? 1 : 0;
    }
    reply_map(reply, count);
    if (*refusal != '\0') {
        reply_string_field(reply, "refused", refusal);
    }
    if (!seating->has_told_rules) {
        reply_string(reply, "rules");
        reply_digest(reply, seating->rules_digest);
    }
    reply_seats(seating, "left", &seating->left, reply);
    reply_seats(seating, "joined", &seating->joined, reply);
    reply_values(seating, world, reply);
    if (stream_has_news(world, *last_event)) {
        reply_string(reply, "events");
        stream_reply_entries(world, last_event, MAX_FRAME_EVENTS, reply);
        reply_string_field(reply, "last_event", event_id_format(*last_event).string);
    }
}

void seating_reply(struct seating *seating, struct world *world, const char *refusal,
                   struct reply *reply) {
    if (world_rules(world)->digest != seating->rules_digest) {
        find_fields(seating, world_rules(world));
    }
    seating->left.size = seating->joined.size = seating->changes.size = seating->json.size = 0;
    free_seats(seating, world);
    if (!give_seats(seating, world)) {
        refusal = "too many actors are in play to watch them all; give GAME.WATCH a MATCH or fewer "
                  "fields, or raise output_size in [limits]";
    }
    find_changes(seating, world);
    if (seating->request.wants_json) {
        reply_parts(seating, world, refusal, &(struct reply){&seating->json, REPLY_JSON});
        reply_text(reply, buffer_text(&seating->json));
    } else {
        reply_parts(seating, world, refusal, reply);
    }
    seating->has_told_rules = true;
    reply->out->failed |= seating->left.failed || seating->joined.failed ||
                          seating->changes.failed || seating->text.failed || seating->json.failed;
    if (seating->json.capacity > KEPT_JSON_SIZE) {
        buffer_free(&seating->json);
    }
}
