// Passes the waiting connections' requests through the gate, a slice at a time, and acts on what
// comes out. A long WORLD.ADVANCE or EXEC is spread over turns. Meanwhile others may only
// run the commands that can interrupt, such as PING and STATUS.
#pragma once

#include "command/gate.h"
#include "daemon/feed.h"
#include "daemon/game.h"
#include "daemon/storage.h"

struct dispatcher {
    struct simulation *simulation;
    struct roster *roster;
    struct feed *feed;
    struct game *game;
    struct storage *storage;

    struct connection *executing; // its EXEC runs to the end, even if it closes
    bool snapshot_lags;           // so a long WORLD.ADVANCE waits; set in each turn
    uint64_t busy_since_ns;
    uint64_t slice_end_ns;
    bool has_shown_world;                   // in the replies to the connection that is being run
    uint64_t clock_ns;                      // when the clock was last read
    unsigned commands_since, changes_since; // that reading

    uint64_t commands[MAX_COMMANDS]; // that have run, by row of the table
    uint64_t errors[ERROR_CODE_COUNT];
};

// In the middle of a WORLD.ADVANCE or an EXEC, when nothing else may see or commit the world.
static inline bool dispatcher_is_busy(const struct dispatcher *dispatcher) {
    return dispatcher->executing != NULL || simulation_owes_time(dispatcher->simulation);
}

// Answers the commands that can interrupt, while the others must wait.
void dispatcher_run_interruptions(struct dispatcher *dispatcher);
bool dispatcher_has_work(const struct dispatcher *dispatcher);
void dispatcher_run(struct dispatcher *dispatcher);
void dispatcher_free(struct dispatcher *dispatcher);
