// All that rules act on: the actors, the time, the events, and the binding of the present rules.
//
// An actor's times are on its own clock. That is the world's while it plays, and one that stands at
// 0 while it is paused or parked. A retired effect's times are always on the one that stands still.
#pragma once

#include "core/binding.h"
#include "core/deaths.h"
#include "core/event_log.h"
#include "core/events.h"
#include "core/reactions.h"

// It points into itself, so it may not move.
struct scene {
    int64_t time_ms;
    int64_t fired_ms[TRIGGER_TICK + 1]; // when each pulse, and the tick, last came
    uint64_t dice_seed;
    struct reactions reactions;
    struct roster roster;
    struct event_log events;
    struct binding binding; // has no rules in a world that has only been read
    // The words in events and in actors' fields. Games choose causes freely, so the words that
    // nothing holds any more are swept away.
    struct dictionary names;
    size_t names_after_sweep;
    struct deaths deaths;
    const struct world_observer *observer;
    bool has_lost_work; // memory ran out in the middle of a pulse, so something was left undone
};

// NULL when out of memory.
struct scene *scene_create(uint64_t hash_seed);
void scene_destroy(struct scene *scene);

static inline int64_t scene_now(const struct scene *scene, size_t row) {
    return roster_clock_runs(&scene->roster, row) ? scene->time_ms : 0;
}

static inline int64_t time_left_ms(int64_t time_ms, int64_t now_ms) {
    return time_ms == NEVER ? NEVER : time_ms - now_ms;
}

// Of a VALUE_SINCE that is not 0.
static inline int64_t time_since_ms(int64_t value, int64_t now_ms) {
    int64_t since_ms = now_ms - (value - SINCE_BIAS);
    return since_ms < 0 ? 0 : since_ms < MAX_DURATION_MS ? since_ms : MAX_DURATION_MS;
}

static inline int64_t duration_of(number seconds) {
    int64_t duration_ms = number_to_duration_ms(seconds);
    return duration_ms == DURATION_NEVER ? NEVER : duration_ms;
}

static inline void scene_set_since(struct scene *scene, int trigger, int64_t since_ms) {
    scene->binding.variables[VARIABLE_FIRST_SINCE + trigger] = (number)since_ms * 1000;
}

static inline void scene_set_time(struct scene *scene, int64_t time_ms) {
    scene->time_ms = time_ms;
    scene->binding.variables[VARIABLE_TIME] = (number)time_ms * 1000;
    for (int i = 0; scene->binding.rules->average_count > 0 && i <= TRIGGER_TICK; i++) {
        scene_set_since(scene, i, time_ms - scene->fired_ms[i]);
    }
}

static inline void scene_react(struct scene *scene, const struct reaction *reaction) {
    scene->has_lost_work |= !reactions_add(&scene->reactions, reaction);
}

static inline actor_handle scene_handle(const struct scene *scene, uint32_t slot) {
    return (uint64_t)scene->roster.ids.entries[slot].generation << 32 | slot;
}

static inline struct event scene_event(const struct scene *scene, uint64_t id) {
    const struct stored_event *stored = event_log_at(&scene->events, id);
    return (struct event){
        .type = stored->type,
        .time_ms = stored->time_ms,
        .actor = scene_handle(scene, stored->slot),
        .actor_id = dictionary_text(&scene->roster.ids, stored->slot),
        .detail = dictionary_text(&scene->names, stored->detail),
        .extra = dictionary_text(&scene->names, stored->extra),
        .reason = ending_names[stored->ending],
    };
}

// Fills in the time.
static inline void scene_record_event(struct scene *scene, struct stored_event event) {
    event.time_ms = scene->time_ms;
    event_log_add(&scene->events, event);
    if (scene->observer != NULL) {
        scene->observer->event(scene->observer->context, event.type, scene->events.last_id);
    }
}

static inline void scene_record(struct scene *scene, enum event_type type, uint32_t slot,
                                uint32_t detail) {
    scene_record_event(scene, (struct stored_event){.slot = slot,
                                                    .detail = detail,
                                                    .type = (uint8_t)type,
                                                    .frees_slot = type == EVENT_DESTROYED});
}

static inline void scene_record_row(struct scene *scene, enum event_type type, size_t row,
                                    uint32_t detail) {
    scene_record(scene, type, roster_slot(&scene->roster, row), detail);
}

// Makes sure that an actor with an id of this size can be added.
bool scene_reserve_actor(struct scene *scene, size_t id_size);
// Adds a parked actor with its archetype's start values, and gives its slot.
uint32_t scene_add_actor(struct scene *scene, struct text id, uint32_t archetype_name);
// Gives a row the hidden values that the present rules need, and that it does not have yet.
void scene_equip(struct scene *scene, size_t row);
// Has a row's averages count as if its values had not changed since the last pulses.
void scene_restart_averages(struct scene *scene, size_t row);
// Removes a parked actor. Its slot is left unlisted, for its last event to free.
void scene_remove_actor(struct scene *scene, uint32_t slot);
// Of a row's archetype, or of `default` if the rules no longer have it.
const number *scene_start_values(const struct scene *scene, size_t row);
enum { FEWEST_SWEPT_NAMES = 1024 };
// Unless it is forced, it does so only now and then. Whatever has been interned must be in its
// place by now.
void scene_sweep_names(struct scene *scene, bool is_forced);
