#include "daemon/storage.h"

#include "command/journal.h"
#include "core/events.h"
#include "daemon/log.h"
#include "daemon/startup.h"
#include "daemon/store_job.h"
#include "daemon/worker.h"

#include <stdlib.h>
#include <sysexits.h>

// Nobody waits for a daemon that has not started, so its first snapshot may take long.
#define MOST_PATIENCE_NS COMMITS_MS(600000)

struct storage {
    struct startup startup;
    struct simulation *simulation;
    bool is_started; // it has a worker and a journal
    bool is_stuck;   // the worker never came back

    struct journal journal;
    uint64_t flushed_event;  // the last that a commit is sure to cover
    uint64_t awaited_commit; // by anything but replies
    struct commits commits;
    struct worker worker;
    struct store_job job;
    struct {
        uint64_t asked, begun, done; // counts of calls: all, and those before a snapshot began
    } scrubs;
    struct error failure;
    struct storage_counts counts;
};

// The world is ahead of its journal and cannot be brought back, so only recovery is safe.
static void require_whole(const struct storage *storage, const struct buffer *records) {
    if (records->failed) {
        log_line(LOG_LEVEL_ERROR, storage->startup.name,
                 "out of memory for the journal; all that was acknowledged is stored");
        _Exit(EX_OSERR);
    }
}

static bool prepare_write(struct storage *storage, const struct write_plan *plan) {
    const struct storage_watcher *watcher = storage->startup.watcher;
    struct simulation *simulation = storage->simulation;
    struct store_job *job = &storage->job;
    if (plan->begins_snapshot) {
        storage->scrubs.begun = storage->scrubs.asked;
        job->scrubs = !storage_is_scrubbed(storage);
        if (watcher != NULL) {
            watcher->save(watcher->context, storage->commits.sealed, &simulation->watcher_notes);
        }
    }
    bool prepared = store_job_prepare(job, simulation, plan, storage->commits.sealed);
    require_whole(storage, &job->commit);
    if (plan->seals) {
        storage->flushed_event = world_last_event(simulation->world);
    }
    if (plan->begins_snapshot) {
        buffer_free(&simulation->watcher_notes);
        histogram_add(&storage->counts.snapshot_pause,
                      uv_hrtime() - storage->commits.write.start_ns);
    }
    if (prepared && plan->has_chunk) {
        commits_note_chunk(&storage->commits, job->chunk.size, job->write.is_last_chunk);
    }
    return prepared;
}

// False if a snapshot had to be given up, and no write was started for that reason.
static bool follow_plan(struct storage *storage, struct write_plan plan, uint64_t *wake_ns) {
    *wake_ns = plan.wake_ns;
    if (plan.is_wanted && !plan.is_retry && !prepare_write(storage, &plan)) {
        log_line(LOG_LEVEL_WARNING, storage->startup.name, "out of memory for a snapshot");
        commits_abandon_snapshot(&storage->commits, uv_hrtime());
        *wake_ns = 0;
        return FAIL_NO_MEMORY(&storage->failure);
    }
    if (plan.is_wanted) {
        worker_give(&storage->worker, store_job_run, &storage->job);
    }
    return true;
}

static bool start_write(struct storage *storage, size_t waiting_clients, uint64_t *wake_ns) {
    require_whole(storage, &storage->journal.records);
    return follow_plan(storage,
                       commits_plan(&storage->commits, uv_hrtime(),
                                    journal_awaited_size(&storage->journal), waiting_clients),
                       wake_ns);
}

static void end_snapshot(struct storage *storage) {
    storage->counts.snapshots++;
    if (storage->job.has_scrubbed) {
        storage->scrubs.done = storage->scrubs.begun;
    } else if (storage->job.scrubs) {
        log_line(LOG_LEVEL_WARNING, storage->startup.name, "cannot yet rebuild the store %s: %s",
                 storage->startup.path, storage->job.error.message);
        commits_ask_for_snapshot(&storage->commits, uv_hrtime() + HUNG_WRITE_NS);
    }
}

static void take_up_write(struct storage *storage, size_t waiting_clients) {
    struct store_job *job = &storage->job;
    commits_note_end(&storage->commits, job->end_ns, job->succeeded, waiting_clients);
    if (job->backup_path.string[0] != '\0') {
        log_line(LOG_LEVEL_INFO, storage->startup.name, "the world as it was is in the backup %s",
                 job->backup_path.string);
        job->backup_path.string[0] = '\0';
    }
    if (!job->succeeded) {
        storage->counts.commit_failures++;
        storage->failure = job->error;
        return;
    }
    histogram_add(&storage->counts.commit, storage->commits.write.duration_ns);
    if (job->write.is_last_chunk) {
        end_snapshot(storage);
    }
}

static void collect(struct storage *storage, size_t waiting_clients, uint64_t timeout_ns) {
    if (!storage->commits.is_writing) {
        return;
    }
    if (worker_wait(&storage->worker, timeout_ns)) {
        take_up_write(storage, waiting_clients);
    } else if (commits_notice_hang(&storage->commits, uv_hrtime())) {
        storage->counts.commit_failures++;
        error_set(&storage->failure, ERROR_STORAGE, "the disk has not answered for %s",
                  duration_format(HUNG_WRITE_NS / COMMITS_MS(1)).string);
    }
}

// Blocks until nothing is left to write, or a write fails or outlasts `patience_ns`.
static bool write_all(struct storage *storage, uint64_t patience_ns) {
    for (uint64_t wake_ns = 0; start_write(storage, 0, &wake_ns);) {
        if (!storage->commits.is_writing) {
            return true;
        }
        collect(storage, 0, patience_ns);
        if (storage->commits.is_failing) {
            break;
        }
    }
    return false;
}

struct storage *storage_open(const char *name, const char *path, const struct config_source *source,
                             struct config *config, const struct storage_watcher *watcher,
                             struct simulation **simulation, struct error *error) {
    struct storage *storage = calloc(1, sizeof *storage);
    if (storage == NULL) {
        config_destroy(config);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    storage->startup = (struct startup){name, path, source, watcher};
    if (!startup_read(&storage->startup, config, error)) {
        free(storage);
        return NULL;
    }
    storage->job.path = path;
    storage->job.watcher = watcher;
    storage->job.store = storage->startup.store;
    storage->commits = commits_resume(storage->startup.last_commit, storage->startup.snapshot_size);
    *simulation = storage->simulation = storage->startup.simulation;
    return storage;
}

static void stop_worker(struct storage *storage) {
    store_job_end_snapshot(&storage->job);
    storage->is_started = false;
    storage->is_stuck = !worker_stop(&storage->worker);
}

bool storage_start(struct storage *storage, const struct alarm *alarm, struct error *error) {
    struct startup *startup = &storage->startup;
    if (*storage->startup.path == '\0') {
        return true;
    }
    if (!worker_start(&storage->worker, alarm, error)) {
        return false;
    }
    storage->is_started = true;
    journal_start(&storage->journal, storage->simulation);
    storage->flushed_event = world_last_event(storage->simulation->world);
    storage->journal.backup = startup->backup;
    startup->backup = (struct buffer){0};
    if (startup->needs_snapshot) {
        commits_require_snapshot(&storage->commits);
    }
    bool started = startup_open_for_writing(startup, &storage->failure);
    storage->job.store = startup->store;
    if (!started || !write_all(storage, MOST_PATIENCE_NS) ||
        !store_take_over(startup->store, &storage->failure)) {
        *error = storage->failure;
        stop_worker(storage);
        return startup_fail(startup, error);
    }
    storage->counts = (struct storage_counts){0};
    if (store_was_left_unscrubbed(startup->store)) {
        storage_scrub(storage);
    }
    return true;
}

void storage_collect(struct storage *storage, size_t waiting_clients) {
    collect(storage, waiting_clients, 0);
    if (storage->commits.is_failing == storage->simulation->storage_is_failing) {
        return;
    }
    storage->simulation->storage_is_failing = storage->commits.is_failing;
    if (storage->commits.is_failing) {
        log_line(LOG_LEVEL_ERROR, storage->startup.name,
                 "cannot write the store %s: %s; the clock stands still and commands are refused "
                 "until it can be written, but survivalctl backup still works",
                 storage->startup.path, storage->failure.message);
    } else {
        log_line(LOG_LEVEL_INFO, storage->startup.name, "the store can be written again");
    }
}

// Time that passes quietly, and records that can wait, are committed now and then, and before any
// event of theirs is shown. Returns whether there were any.
static bool flush_quietly(struct storage *storage, bool has_output, bool clock_runs) {
    const struct world *world = storage->simulation->world;
    const struct journal *journal = &storage->journal;
    bool has_time = clock_runs || journal->time_ms != world_time_ms(world);
    bool is_owed = journal->records.size > journal_awaited_size(journal) ||
                   (has_time && world_actors_in_play(world) > 0 &&
                    storage->simulation->config->clock.kind == CLOCK_KIND_REALTIME);
    if ((has_output && storage->flushed_event != world_last_event(world)) ||
        (is_owed && commits_take_quiet_time(&storage->commits, uv_hrtime()))) {
        journal_flush(storage->simulation);
        storage->flushed_event = world_last_event(world);
    }
    return is_owed;
}

uint64_t storage_run(struct storage *storage, size_t waiting_clients, bool has_output,
                     bool clock_runs) {
    uint64_t wake_ns = UINT64_MAX;
    if (!storage->is_started) {
        return wake_ns;
    }
    bool is_owed = flush_quietly(storage, has_output, clock_runs);
    (void)start_write(storage, waiting_clients, &wake_ns);
    uint64_t quiet_ns = is_owed ? storage->commits.quiet_commit_ns : UINT64_MAX;
    return quiet_ns < wake_ns ? quiet_ns : wake_ns;
}

uint64_t storage_run_mid_command(struct storage *storage) {
    uint64_t wake_ns = UINT64_MAX;
    (void)follow_plan(storage, commits_plan_chunk(&storage->commits, uv_hrtime()), &wake_ns);
    return wake_ns;
}

bool storage_snapshot_lags(const struct storage *storage) {
    const struct world_saver *saver = storage->job.saver;
    return commits_are_saving(&storage->commits) &&
           (commits_have_long_replay(&storage->commits) ||
            (saver != NULL && world_save_is_pressed(saver)));
}

void storage_note_pulse(struct storage *storage) {
    commits_note_pulse(&storage->commits, uv_hrtime());
}

void storage_count_work(struct storage *storage, uint64_t work_ns) {
    commits_count_work(&storage->commits, work_ns);
}

uint64_t storage_ticket(const struct storage *storage) {
    return storage->commits.is_failing
               ? storage->commits.done
               : commits_ticket(&storage->commits, journal_awaited_size(&storage->journal));
}

uint64_t storage_ticket_for_now(struct storage *storage) {
    if (storage->is_started) {
        journal_flush(storage->simulation);
    }
    return commits_ticket(&storage->commits, journal_awaited_size(&storage->journal));
}

uint64_t storage_done(const struct storage *storage) {
    return storage->commits.done;
}

uint64_t storage_await(struct storage *storage, uint64_t ticket) {
    if (ticket > storage->awaited_commit) {
        storage->awaited_commit = ticket;
    }
    return ticket;
}

struct lone_write storage_lone_write(struct storage *storage) {
    bool is_lone = storage->awaited_commit <= storage->commits.done && !storage->job.has_backup &&
                   commits_will_rest(&storage->commits, journal_awaited_size(&storage->journal));
    return (struct lone_write){is_lone ? &storage->worker : NULL, &storage->job.succeeded,
                               storage->commits.sealed};
}

void storage_scrub(struct storage *storage) {
    if (storage->is_started) {
        storage->scrubs.asked++;
        commits_ask_for_snapshot(&storage->commits, 0);
    }
}

bool storage_is_scrubbed(const struct storage *storage) {
    return storage->scrubs.done == storage->scrubs.asked;
}

bool storage_check(const struct storage *storage, struct error *error) {
    return !storage->commits.is_failing ||
           FAIL(error, ERROR_STORAGE, "storage is failing, so nothing can be acknowledged: %s",
                storage->failure.message);
}

bool storage_is_backed_up(const struct storage *storage) {
    return commits_are_backed_up(&storage->commits, journal_awaited_size(&storage->journal));
}

const struct storage_counts *storage_counts(const struct storage *storage) {
    return &storage->counts;
}

static bool write_rest(struct storage *storage, bool is_mid_command) {
    collect(storage, 0, HUNG_WRITE_NS);
    if (is_mid_command || storage->commits.is_writing) {
        return !storage->commits.is_failing;
    }
    journal_flush(storage->simulation);
    commits_stop(&storage->commits);
    return write_all(storage, HUNG_WRITE_NS);
}

bool storage_finish(struct storage *storage, bool is_mid_command) {
    bool good = true;
    bool is_in_place = true;
    if (storage->is_started) {
        good = write_rest(storage, is_mid_command);
        if (!storage->commits.is_writing) {
            is_in_place = store_is_in_place(storage->job.store);
            good = good && (is_in_place || FAIL(&storage->failure, ERROR_STORAGE,
                                                "its files have been moved or overwritten"));
            worker_give(&storage->worker, store_job_close_store, &storage->job);
            (void)worker_wait(&storage->worker, 3 * HUNG_WRITE_NS);
        }
        stop_worker(storage);
    } else if (*storage->startup.path != '\0') {
        return true;
    }
    if (!good) {
        log_line(LOG_LEVEL_ERROR, storage->startup.name,
                 "stopped without a snapshot, since the store %s cannot be written: %s%s",
                 storage->startup.path, storage->failure.message,
                 is_in_place ? "; all that was acknowledged is in it" : "");
    } else if (is_mid_command) {
        log_line(LOG_LEVEL_WARNING, storage->startup.name,
                 "stopped in the middle of a command, which is not applied");
    } else {
        log_line(LOG_LEVEL_INFO, storage->startup.name, "stopped");
    }
    return good;
}

void storage_close(struct storage *storage) {
    if (storage != NULL && !storage->is_stuck) {
        store_job_free(&storage->job);
        buffer_free(&storage->journal.records);
        buffer_free(&storage->journal.backup);
        buffer_free(&storage->startup.backup);
        free(storage);
    }
}
