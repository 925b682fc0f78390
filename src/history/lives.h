// How long each actor's present life has been in play. That is kept in the actor's note.
#pragma once

#include "history/entry.h"

struct life_length {
    enum entry_column column; // ENTRY_WHOLE_LIFE_MS, ENTRY_PART_LIFE_MS or ENTRY_NO_LIFE
    int64_t played_ms;
};

// For each event, as it happens. Gives the length of a life that leaves play or ends with it.
struct life_length lives_follow(struct world *world, const struct event *event);
