// The events and results that the game has not taken yet.
#pragma once

#include "clients/native/fifo.h"
#include "clients/native/survival_client.h"

enum note_text { NOTE_NAME, NOTE_ACTOR, NOTE_DETAIL, NOTE_BY, NOTE_KEY, NOTE_REASON, NOTE_TEXTS };

// An event whose texts are still borrowed. With no name, it gets that of its type.
struct note {
    survival_client_event_type type;
    survival_player player;
    struct text texts[NOTE_TEXTS];
    survival_client_problem problem;
    uint64_t id;
    int64_t time_ms;
};

struct inbox {
    struct fifo events, results;
    uint64_t dropped_events; // the game is told of them by a gap
    char gap_detail[32];
};

void inbox_free(struct inbox *inbox);
// SURVIVAL_ON_OTHER if the daemon's name for it is not known.
survival_client_event_type inbox_event_type(struct text name);

// These two make room by dropping the oldest.
void inbox_add_event(struct inbox *inbox, const struct note *note);
void inbox_add_result(struct inbox *inbox, survival_ticket ticket, survival_client_outcome outcome,
                      struct text text);

static inline size_t inbox_event_count(const struct inbox *inbox) {
    return inbox->events.count + (inbox->dropped_events > 0 ? 1 : 0);
}

// The texts are valid until something is added.
bool inbox_take_event(struct inbox *inbox, survival_client_event *event);
bool inbox_take_result(struct inbox *inbox, survival_client_result *result);
