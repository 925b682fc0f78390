#include "history/lives.h"

// A note has these bits under a time: the play so far, or, while it runs, when that would have
// begun with no break.
enum { IS_KNOWN = 1, IS_PART = 2, IS_RUNNING = 4, TIME_UNIT = 8 };

static uint64_t note_of(int64_t time_ms, uint64_t bits) {
    return (uint64_t)time_ms * TIME_UNIT | IS_KNOWN | bits;
}

static int64_t time_of(uint64_t note) {
    return (int64_t)(note / TIME_UNIT);
}

// An actor that has no note has come from elsewhere, or from before there was a history.
static uint64_t after_joining(const struct world *world, const struct event *event, uint64_t note) {
    if (actor_status(world, event->actor).seen_unix_s == 0) {
        return note_of(event->time_ms, IS_RUNNING);
    }
    if ((note & (IS_KNOWN | IS_RUNNING)) != IS_KNOWN || time_of(note) > event->time_ms) {
        return note_of(event->time_ms, IS_RUNNING | IS_PART);
    }
    return note_of(event->time_ms - time_of(note), IS_RUNNING | (note & IS_PART));
}

struct life_length lives_follow(struct world *world, const struct event *event) {
    struct life_length length = {ENTRY_NO_LIFE};
    if (!actor_exists(world, event->actor)) {
        return length;
    }
    // Where nobody can die, notes would only take memory. One from earlier rules is kept true.
    uint64_t note = actor_note(world, event->actor);
    if (note == 0 && !rules_have_life(world_rules(world))) {
        return length;
    }
    if (event->type == EVENT_BEGIN_PLAY) {
        note = after_joining(world, event, note);
    } else if (event->type == EVENT_RESPAWNED) {
        note = note_of(event->time_ms, IS_RUNNING);
    } else if (event->type == EVENT_END_PLAY || event->type == EVENT_DIED) {
        bool is_known = (note & IS_RUNNING) && time_of(note) <= event->time_ms;
        if (is_known) {
            length.column = note & IS_PART ? ENTRY_PART_LIFE_MS : ENTRY_WHOLE_LIFE_MS;
            length.played_ms = event->time_ms - time_of(note);
        }
        note = is_known && event->type == EVENT_END_PLAY ? note_of(length.played_ms, note & IS_PART)
                                                         : 0;
    }
    actor_set_note(world, event->actor, note);
    return length;
}
