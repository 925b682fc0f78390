// Watches a simulation on the daemon's loop, and makes the history's entries of what it sees. It
// watches a replay in the same way, which is how entries come back after a crash.
#pragma once

#include "command/call.h"
#include "command/roaming.h"
#include "core/events.h"
#include "history/backlog.h"
#include "history/harms.h"

enum { SAMPLE_INTERVAL_MS = 5 * 60 * 1000 };

// Starts zeroed but for `backlog`.
struct recorder {
    struct backlog *backlog;
    struct world *world;
    const struct roaming *roaming;
    bool is_on;
    bool is_erasing;             // so the events are of actors whose entries are about to go
    bool has_unrepeatable_entry; // a replay knows no senders, and takes no rounds of samples
    struct world_observer observer;
    uint64_t recorded_event, told_event; // those between wait in the world, to be read together
    struct {
        enum entry_column detail, extra;
    } event_columns[EVENT_TYPE_COUNT];
    struct harms harms;
    actor_handle joining; // it is sampled once its begin_play rules have run

    // The round of samples that is under way, or was last.
    int64_t round;
    uint64_t cursor;
    bool is_sampling;

    struct buffer scratch;
};

void recorder_watch(struct recorder *recorder, struct world *world, bool is_on);
void recorder_free(struct recorder *recorder);
// Records the events that wait.
void recorder_catch_up(struct recorder *recorder);
// After each command that changed something.
void recorder_note_command(struct recorder *recorder, const struct call *call);
// Before an actor is rolled back or mended, so that this can be undone too.
void recorder_sample(struct recorder *recorder, actor_handle actor);
// Says who did something that concerns no actor.
void recorder_note(struct recorder *recorder, enum entry_type type, const char *who);
// Works whether history is on or off.
void recorder_erase(struct recorder *recorder, const struct text *ids, size_t count);
// Takes some of the samples that are due. Returns whether it could take more at once.
bool recorder_take_samples(struct recorder *recorder);
