#include "daemon/store_job.h"

#include "command/journal.h"
#include "command/snapshot.h"
#include "host/settings.h"
#include "store/backups.h"

#include <uv.h>

enum { KEPT_BUFFER_SIZE = 1 << 20 };

void store_job_end_snapshot(struct store_job *job) {
    world_save_end(job->saver);
    job->saver = NULL;
}

static void seal(struct store_job *job, struct simulation *simulation) {
    struct journal *journal = simulation->journal;
    uv_timeval64_t now;
    (void)uv_gettimeofday(&now);
    if (job->commit.capacity > KEPT_BUFFER_SIZE) {
        buffer_free(&job->commit);
    }
    journal_seal(simulation, now.tv_sec * 1000 + now.tv_usec / 1000, &job->commit);
    job->backup = journal->backup;
    job->has_backup = job->backup.size > 0;
    journal->backup = (struct buffer){0};
}

// Returns whether that has ended the snapshot.
static bool add_late_notes(struct store_job *job) {
    if (job->watcher == NULL) {
        return true;
    }
    size_t start = job->chunk.size;
    bool has_more =
        job->watcher->save_late(job->watcher->context, SNAPSHOT_CHUNK_SIZE, &job->chunk);
    job->late_notes_size += job->chunk.size - start;
    if (!has_more) {
        snapshot_write_end(job->late_notes_size, &job->chunk);
    }
    return !has_more;
}

static bool make_chunk(struct store_job *job, struct simulation *simulation, bool is_first) {
    job->chunk.size = 0;
    if (is_first) {
        store_job_end_snapshot(job);
        snapshot_write_start(simulation, &job->chunk);
        job->late_notes_size = 0;
        job->saver = world_save_begin(simulation->world);
    }
    enum save_progress progress = is_first ? SAVE_OUT_OF_MEMORY : SAVE_DONE;
    if (job->saver != NULL) {
        progress = world_save_next(job->saver, &job->chunk, SNAPSHOT_CHUNK_SIZE);
    }
    if (progress != SAVE_MORE) {
        store_job_end_snapshot(job);
    }
    job->write.is_last_chunk = progress == SAVE_DONE && add_late_notes(job);
    if (progress == SAVE_OUT_OF_MEMORY || job->chunk.failed) {
        buffer_free(&job->chunk);
        return false;
    }
    job->write.chunk = buffer_text(&job->chunk);
    job->write.is_first_chunk = is_first;
    return true;
}

bool store_job_prepare(struct store_job *job, struct simulation *simulation,
                       const struct write_plan *plan, uint64_t commit) {
    if (plan->seals) {
        seal(job, simulation);
    }
    job->write = (struct store_write){.commit = commit, .asks_for_scrub = job->scrubs};
    if (plan->has_commit) {
        job->write.records = buffer_text(&job->commit);
    }
    if (plan->has_chunk && !make_chunk(job, simulation, plan->begins_snapshot)) {
        return false;
    }
    // Syncing a snapshot's last chunk syncs those before it.
    job->write.full_sync = simulation->config->host->storage.sync == SYNC_FULL &&
                           (plan->has_commit || job->write.is_last_chunk);
    return true;
}

void store_job_run(void *user) {
    struct store_job *job = user;
    job->succeeded = job->backup.size == 0 || backups_add(job->path, buffer_text(&job->backup),
                                                          &job->backup_path, &job->error);
    if (job->succeeded) {
        buffer_free(&job->backup);
        job->succeeded = store_write(job->store, &job->write, &job->error);
    }
    if (job->succeeded && job->write.is_last_chunk) {
        buffer_free(&job->chunk);
        job->has_scrubbed = job->scrubs && store_scrub(job->store, &job->error);
    }
    job->end_ns = uv_hrtime();
}

void store_job_close_store(void *user) {
    struct store_job *job = user;
    store_close(job->store);
    job->store = NULL;
}

void store_job_free(struct store_job *job) {
    store_close(job->store);
    buffer_free(&job->backup);
    buffer_free(&job->commit);
    buffer_free(&job->chunk);
}
