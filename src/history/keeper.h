// All that the history keeps on the daemon's loop, and how that outlives a crash: it goes into each
// snapshot of the store, and is brought up to date by watching the replay.
#pragma once

#include "history/erasures.h"
#include "history/recorder.h"
#include "store/recover.h"

// It points into itself, so it may not move.
struct keeper {
    struct storage_watcher storage_watcher;
    struct simulation_watcher watcher;
    struct simulation *simulation; // NULL until the store has been read
    uint64_t last_commit;          // as far as is known
    uint64_t unrepeatable_commit;  // the last with an entry that a replay would not bring back
    uint64_t saved_commit,
        saved_serial; // of the snapshot under way, and the last batch that it has
    struct backlog backlog;
    struct recorder recorder;
    struct erasures erasures;
    bool has_unsealed_erasure;
};

// It starts to record when its `storage_watcher` is given a simulation.
void keeper_init(struct keeper *keeper, bool is_on);
void keeper_free(struct keeper *keeper);
bool keeper_has_unsealed(struct keeper *keeper);
// Gives what has been recorded since the last call the commit that holds it, and the present time.
void keeper_seal(struct keeper *keeper, uint64_t commit);
int64_t keeper_now_unix_ms(void);
