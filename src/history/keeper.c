#include "history/keeper.h"

#include <time.h>

enum { SAVED_HARMS_SIZE = 1 << 20 };

static void before_mending(void *keeper, actor_handle actor) {
    recorder_sample(&((struct keeper *)keeper)->recorder, actor);
}

static void after_change(void *keeper, const struct call *call) {
    recorder_note_command(&((struct keeper *)keeper)->recorder, call);
}

static void set_erasing(void *keeper, bool is_erasing) {
    ((struct keeper *)keeper)->recorder.is_erasing = is_erasing;
}

static bool after_erasure(void *context, const struct call *call, int64_t count) {
    struct keeper *keeper = context;
    // The note comes first, so that the erasure reaches the name of its own sender.
    recorder_note_command(&keeper->recorder, call);
    recorder_erase(&keeper->recorder, call->words + 1, call->count - 1);
    for (size_t word = 1; word < call->count; word++) {
        erasures_add_id(&keeper->erasures, call->words[word]);
    }
    keeper->has_unsealed_erasure = true;
    return call->session != NULL &&
           erasures_add_eraser(&keeper->erasures, (struct eraser){call->session->id, count});
}

int64_t keeper_now_unix_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool keeper_has_unsealed(struct keeper *keeper) {
    recorder_catch_up(&keeper->recorder);
    return backlog_has_unsealed(&keeper->backlog);
}

static void seal(struct keeper *keeper, uint64_t commit, int64_t unix_ms, bool is_recovered) {
    keeper->last_commit = commit;
    backlog_seal(&keeper->backlog, commit, unix_ms, is_recovered);
    if (keeper->recorder.has_unrepeatable_entry) {
        keeper->unrepeatable_commit = commit;
        keeper->recorder.has_unrepeatable_entry = false;
    }
    if (keeper->has_unsealed_erasure) {
        keeper->erasures.waiting.commit = commit;
        keeper->has_unsealed_erasure = false;
    }
}

void keeper_seal(struct keeper *keeper, uint64_t commit) {
    seal(keeper, commit, keeper_now_unix_ms(), false);
}

static void on_loaded(void *context, struct simulation *simulation, uint64_t commit,
                      struct text notes) {
    struct keeper *keeper = context;
    struct decoder in = {notes};
    keeper->simulation = simulation;
    keeper->last_commit = keeper->erasures.waiting.commit = commit;
    simulation->watcher = &keeper->watcher;
    keeper->recorder.roaming = &simulation->roaming;
    recorder_watch(&keeper->recorder, simulation->world, keeper->recorder.is_on);
    erasures_load(&keeper->erasures, decode_text(&in, SIZE_MAX));
    struct text harms = decode_text(&in, SIZE_MAX);
    if (keeper->recorder.is_on) {
        harms_load(&keeper->recorder.harms, simulation->world, harms);
    }
    backlog_load(&keeper->backlog, in.rest);
    backlog_excuse_recovered(&keeper->backlog);
}

static void on_replayed(void *context, uint64_t commit, int64_t unix_ms) {
    struct keeper *keeper = context;
    if (keeper_has_unsealed(keeper)) {
        seal(keeper, commit, unix_ms > 0 ? unix_ms : keeper_now_unix_ms(), true);
        backlog_excuse_recovered(&keeper->backlog);
    }
}

static void end_part(struct buffer *part, struct buffer *notes) {
    encode_text(notes, buffer_text(part));
    notes->failed |= part->failed;
    part->size = 0;
}

static void on_save(void *context, uint64_t commit, struct buffer *notes) {
    struct keeper *keeper = context;
    const struct recorder *recorder = &keeper->recorder;
    struct buffer part = {0};
    if (keeper_has_unsealed(keeper)) {
        keeper_seal(keeper, commit);
    }
    keeper->saved_commit = commit;
    keeper->saved_serial = 0;
    erasures_save(&keeper->erasures, &part);
    end_part(&part, notes);
    harms_save(&recorder->harms, recorder->world, SAVED_HARMS_SIZE, &part);
    end_part(&part, notes);
    buffer_free(&part);
}

// By the end of a large snapshot the file has most of what was waiting at its start.
static bool on_save_late(void *context, size_t wanted_size, struct buffer *out) {
    struct keeper *keeper = context;
    return backlog_save(&keeper->backlog, keeper->saved_commit, &keeper->saved_serial, wanted_size,
                        out);
}

void keeper_init(struct keeper *keeper, bool is_on) {
    *keeper = (struct keeper){
        .storage_watcher = {keeper, on_loaded, on_replayed, on_save, on_save_late},
        .watcher = {keeper, before_mending, after_change, set_erasing, after_erasure},
        .recorder = {.backlog = &keeper->backlog, .is_on = is_on}};
}

void keeper_free(struct keeper *keeper) {
    recorder_free(&keeper->recorder);
    backlog_free(&keeper->backlog);
    erasures_free(&keeper->erasures);
}
