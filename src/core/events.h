// What happened, in order. The newest `max_events` are kept.
#pragma once

#include "core/actor.h"

// The type, its name, and the names of its detail and of its extra field.
#define EVENT_TYPES(X)                                                               \
    X(EVENT_BEGIN_PLAY, "begin_play", NULL)                                          \
    X(EVENT_END_PLAY, "end_play", "reason")                                          \
    X(EVENT_DESTROYED, "destroyed", NULL)                                            \
    X(EVENT_STATE_ENTERED, "state_entered", "state")                                 \
    X(EVENT_STATE_LEFT, "state_left", "state")                                       \
    X(EVENT_EFFECT_STARTED, "effect_started", "effect", "key")                       \
    X(EVENT_EFFECT_ENDED, "effect_ended", "effect", "key")                           \
    X(EVENT_DOWNED, "downed", "cause", "by")                                         \
    X(EVENT_DIED, "died", "cause", "by")                                             \
    X(EVENT_REVIVED, "revived", NULL)                                                \
    X(EVENT_RESPAWNED, "respawned", NULL)                                            \
    X(EVENT_EMITTED, "emitted", "name")                                              \
    X(EVENT_MAP_LOADED, "map_loaded", "map")                                         \
    X(EVENT_MODE_CHANGED, "mode_changed", "mode")                                    \
    X(EVENT_JOIN_FAILED, "join_failed", "reason") /* and after a space, the owner */ \
    X(EVENT_SUPERSEDED, "superseded", "owner")

enum event_type {
#define X(type, ...) type,
    EVENT_TYPES(X)
#undef X
        EVENT_TYPE_COUNT
};

// These numbers are stored.
enum ending {
    ENDING_UNKNOWN = 0,
    ENDING_EXPIRED = 1,
    ENDING_REMOVED = 2,
    ENDING_REPLACED = 3,
    ENDING_DEATH = 4,
    ENDING_COUNT
};
extern const char *const ending_names[ENDING_COUNT];

// Text is valid until the world next changes, and is not terminated.
struct event {
    enum event_type type;
    int64_t time_ms;
    actor_handle actor;   // NO_ACTOR for an event of the world; stale once it is destroyed
    struct text actor_id; // empty for an event of the world
    struct text detail;   // see event_field_name
    struct text extra;    // see event_extra_name; empty where nobody did it, or there is no key
    const char *reason;   // why an effect ended, or NULL
};

const char *event_type_name(enum event_type type);
// NULL if the type has no such field.
const char *event_field_name(enum event_type type);
const char *event_extra_name(enum event_type type);

// Ids count from 1. The kept ones are first..last; there are none while first > last.
uint64_t world_first_event(const struct world *world);
uint64_t world_last_event(const struct world *world);
struct event world_event(const struct world *world, uint64_t id);
// Several in a row. In a large world the cache misses of their actors' ids then overlap.
enum { EVENTS_AT_ONCE = 32 };
void world_events(const struct world *world, uint64_t first_id, size_t count, struct event *events);

// What a command added to the life stat, or anything took from it, after its bounds.
struct life_change {
    actor_handle actor;
    number amount;
    struct text cause, by;
    bool is_command;
};

// Is told of things as they happen, and may change nothing but its notes. It may read the actor
// of a `begin_play`, `end_play`, `downed` or `died`, whose effects have then not ended yet.
struct world_observer {
    void *context;
    void (*event)(void *context, enum event_type type, uint64_t id);
    void (*life_changed)(void *context, const struct life_change *change);
};
// It is borrowed, and kept through reloads and loads. NULL stops it.
void world_observe(struct world *world, const struct world_observer *observer);
// A number that the observer keeps with an actor, at first 0. It is saved, but it is no part of the
// world's hash or of an export.
uint64_t actor_note(const struct world *world, actor_handle actor);
void actor_set_note(struct world *world, actor_handle actor, uint64_t note);
void world_clear_notes(struct world *world);
