// One write to a store. It is made ready on the loop, and then run on the worker. After a failure
// it is kept as it is, to be run again.
#pragma once

#include "command/simulation.h"
#include "host/paths.h"
#include "store/commits.h"
#include "store/recover.h"

struct store_job {
    struct store *store;
    const char *path;
    const struct storage_watcher *watcher; // or NULL
    struct world_saver *saver;             // while a snapshot has more of the world to give
    size_t late_notes_size;                // so far

    struct buffer backup; // to be written first
    struct store_write write;
    struct buffer commit, chunk;
    bool has_backup; // still true once it is written
    bool scrubs;     // after the write

    uint64_t end_ns;
    bool succeeded, has_scrubbed;
    struct path backup_path; // of one that was written; its reader empties it
    struct error error;
};

// Takes the steps of the plan. False if there was no memory for the chunk. If there was none for
// the commit, its buffer has failed.
bool store_job_prepare(struct store_job *job, struct simulation *simulation,
                       const struct write_plan *plan, uint64_t commit);
// These two are for the worker.
void store_job_run(void *user);
void store_job_close_store(void *user);
// Gives up a snapshot that is under way.
void store_job_end_snapshot(struct store_job *job);
void store_job_free(struct store_job *job);
