#include "daemon/history.h"

#include "daemon/deadline.h"
#include "daemon/heap.h"
#include "daemon/history_answers.h"
#include "daemon/log.h"
#include "daemon/worker.h"
#include "history/keeper.h"
#include "history/task.h"
#include "host/paths.h"
#include "host/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SECONDS(count) ((uint64_t)(count)*1000 * NS_PER_MS)
// A transaction costs a sync and some pages, however few entries it has. Nobody waits for this
// delay: a read ends it, and after a crash the store's journal has the entries.
#define SHORTEST_WRITE_DELAY_NS SECONDS(20)
#define RETRY_NS SECONDS(1)
#define TRIM_INTERVAL_NS SECONDS(600)
#define WARNING_INTERVAL_NS SECONDS(60)
#define STOP_PATIENCE_NS SECONDS(2)

enum { HURRY_SIZE = 256 << 10, BURST_SIZE = 2 << 20 };

struct history {
    const char *name;
    char path[sizeof(struct path) + sizeof "-history"];
    struct history_limits limits;
    struct storage *storage;
    struct clients *clients;
    struct keeper keeper;
    struct questions questions;

    struct worker worker;
    struct history_task task;
    bool is_started, is_busy, is_failing;
    bool owes_write; // so that an erasure which keeps failing does not stop the entries
    uint64_t write_ns, retry_ns, trim_ns, warning_ns; // when each is next due
    uint64_t warned_dropped;
    bool has_had_burst; // since the backlog was last small
};

static void set_state(struct history *history, bool is_failing) {
    history->is_failing = is_failing;
    history->keeper.simulation->history_state = is_failing                    ? HISTORY_FAILING
                                                : history->limits.keep_ms > 0 ? HISTORY_OK
                                                                              : HISTORY_OFF;
}

static struct history_limits limits_of(const struct config *config) {
    return (struct history_limits){config->host->history.keep_ms, config->host->history.max_size};
}

struct history *history_create(const char *name, const char *store_path,
                               const struct config *config) {
    struct history *history = calloc(1, sizeof *history);
    if (history != NULL) {
        history->name = name;
        history->limits = limits_of(config);
        keeper_init(&history->keeper, history->limits.keep_ms > 0);
        history->task.store_path = store_path;
        history->task.file.path = history->path;
        (void)snprintf(history->path, sizeof history->path, "%s-history", store_path);
        STAILQ_INIT(&history->questions);
    }
    return history;
}

const struct storage_watcher *history_watcher(struct history *history) {
    return *history->task.store_path != '\0' ? &history->keeper.storage_watcher : NULL;
}

bool history_start(struct history *history, struct storage *storage, struct clients *clients,
                   const struct alarm *alarm, struct error *error) {
    if (history->keeper.simulation == NULL) {
        return true;
    }
    history->storage = storage;
    history->clients = clients;
    memcpy(history->task.store_id, history->keeper.simulation->store_id, STORE_ID_SIZE / 2);
    set_state(history, false);
    history->is_started = worker_start(&history->worker, alarm, error);
    return history->is_started;
}

static void seal_news(struct history *history) {
    if (keeper_has_unsealed(&history->keeper)) {
        keeper_seal(&history->keeper, storage_ticket_for_now(history->storage));
    }
}

static void give(struct history *history, enum task_kind kind) {
    history->task.kind = kind;
    history->task.file.limits = history->limits;
    history->task.now_unix_ms = keeper_now_unix_ms();
    history->is_busy = true;
    worker_give(&history->worker, history_task_run, &history->task);
}

static void take_up_failure(struct history *history) {
    struct erasures *erasures = &history->keeper.erasures;
    if (!history->is_failing) {
        log_line(LOG_LEVEL_ERROR, history->name,
                 "cannot write %s; the game goes on, and its entries wait in memory",
                 history->task.error.message);
    }
    set_state(history, true);
    history->retry_ns = uv_hrtime() + RETRY_NS;
    erasers_answer(history->clients, &erasures->waiting, &history->task.error);
    erasers_answer(history->clients, &erasures->in_files, &history->task.error);
}

static void drop_delivered(struct history *history) {
    struct backlog *backlog = &history->keeper.backlog;
    history->has_had_burst |= backlog_size(backlog) > BURST_SIZE;
    backlog_drop_delivered(backlog, history->task.delivery);
    if (history->has_had_burst && backlog_size(backlog) <= HURRY_SIZE) {
        history->has_had_burst = false;
        heap_give_back();
    }
}

static void take_up_task(struct history *history) {
    struct history_task *task = &history->task;
    struct erasures *erasures = &history->keeper.erasures;
    history->is_busy = false;
    if (task->file.was_set_aside) {
        task->file.was_set_aside = false;
        log_line(LOG_LEVEL_ERROR, history->name,
                 "the history is damaged; it is now %s-damaged, and a new one is begun",
                 history->path);
    }
    if (task->kind == TASK_READ) {
        questions_answer_first(&history->questions, history->clients, task);
        return;
    }
    history->owes_write = task->kind == TASK_SCRUB && !task->succeeded;
    if (!task->succeeded) {
        take_up_failure(history);
        return;
    }
    if (task->kind == TASK_WRITE) {
        drop_delivered(history);
        if (task->has_more_to_trim) {
            history->trim_ns = 0;
        }
        // Up to twice as long, or instances that started together would always write together.
        history->write_ns =
            uv_hrtime() + SHORTEST_WRITE_DELAY_NS +
            text_hash(text_of(history->name), uv_hrtime()) % SHORTEST_WRITE_DELAY_NS;
    } else if (task->kind == TASK_SCRUB) {
        buffer_free(&erasures->in_files.ids);
        erasure_group_move(&erasures->in_files, &erasures->in_store);
        erasures->is_scrubbing_store = true;
        storage_scrub(history->storage);
    }
    if (history->is_failing && (task->kind == TASK_SCRUB || erasures->in_files.ids.size == 0)) {
        log_line(LOG_LEVEL_INFO, history->name, "the history can be written again");
        set_state(history, false);
    }
}

static bool has_written(const struct history *history, uint64_t commit) {
    const struct batch *first = history->keeper.backlog.first;
    return first == NULL || first->commit > commit;
}

static void move_erasures_on(struct history *history) {
    struct erasures *erasures = &history->keeper.erasures;
    if (erasures->is_scrubbing_store && storage_is_scrubbed(history->storage)) {
        erasures->is_scrubbing_store = false;
        erasers_answer(history->clients, &erasures->in_store, NULL);
    }
    if (erasures->in_files.ids.size == 0 && erasures->waiting.ids.size > 0) {
        erasure_group_move(&erasures->waiting, &erasures->in_files);
    }
}

// Gives when to look again, if no task's end will bring a turn.
static uint64_t start_task(struct history *history, uint64_t now_ns) {
    struct history_task *task = &history->task;
    const struct backlog *backlog = &history->keeper.backlog;
    const struct erasures *erasures = &history->keeper.erasures;
    const struct question *question = STAILQ_FIRST(&history->questions);
    bool is_erasing = erasures->in_files.ids.size > 0;
    bool is_stalled = history->is_failing || history->keeper.simulation->storage_is_failing;
    bool may_retry = !history->is_failing || now_ns >= history->retry_ns;
    if (question != NULL && (has_written(history, question->commit) || is_stalled) &&
        !(history->is_failing && may_retry)) {
        task->query = &question->query;
        task->encoding = question->encoding;
        give(history, TASK_READ);
        return NO_DEADLINE;
    }
    if (!may_retry) {
        return history->retry_ns;
    }
    if (is_erasing && !erasures->is_scrubbing_store && !history->owes_write &&
        has_written(history, erasures->in_files.commit)) {
        task->erased_ids = buffer_text(&erasures->in_files.ids);
        give(history, TASK_SCRUB);
        return NO_DEADLINE;
    }
    bool is_urgent = question != NULL || is_erasing || backlog_size(backlog) > HURRY_SIZE ||
                     !has_written(history, history->keeper.unrepeatable_commit);
    bool is_due = history->is_failing || now_ns >= history->trim_ns;
    if (!is_due && !is_urgent && (backlog->first == NULL || now_ns < history->write_ns)) {
        return backlog->first != NULL ? history->write_ns : history->trim_ns;
    }
    task->delivery = backlog_deliver(backlog, storage_done(history->storage));
    task->trims_by_age = is_due;
    if (is_due) {
        history->trim_ns = now_ns + TRIM_INTERVAL_NS;
    }
    if (is_due || task->delivery.count > 0) {
        give(history, TASK_WRITE);
    } else if (backlog->first != NULL) {
        (void)storage_await(history->storage, history->keeper.last_commit);
    }
    return NO_DEADLINE;
}

static uint64_t warn_of_drops(struct history *history, uint64_t now_ns) {
    uint64_t dropped = history->keeper.backlog.dropped - history->warned_dropped;
    if (dropped == 0 || now_ns < history->warning_ns) {
        return dropped == 0 ? NO_DEADLINE : history->warning_ns;
    }
    log_line(LOG_LEVEL_WARNING, history->name,
             "the history cannot keep up, and has dropped %" PRIu64
             " entries; hits and samples go first, and deaths last",
             dropped);
    history->warned_dropped += dropped;
    history->warning_ns = now_ns + WARNING_INTERVAL_NS;
    return NO_DEADLINE;
}

uint64_t history_run(struct history *history) {
    if (!history->is_started) {
        return NO_DEADLINE;
    }
    if (history->is_busy && worker_wait(&history->worker, 0)) {
        take_up_task(history);
    }
    bool has_samples_to_take = recorder_take_samples(&history->keeper.recorder);
    seal_news(history);
    move_erasures_on(history);
    uint64_t now_ns = uv_hrtime();
    uint64_t deadline_ns = history->is_busy ? NO_DEADLINE : start_task(history, now_ns);
    return has_samples_to_take ? now_ns : earlier(deadline_ns, warn_of_drops(history, now_ns));
}

void history_reconfigure(struct history *history) {
    if (history->is_started) {
        history->limits = limits_of(history->keeper.simulation->config);
        history->trim_ns = 0;
        recorder_watch(&history->keeper.recorder, history->keeper.simulation->world,
                       history->limits.keep_ms > 0);
        set_state(history, history->is_failing);
    }
}

void history_note_signalled_reload(struct history *history) {
    if (history->is_started) {
        recorder_note(&history->keeper.recorder, TYPE_RELOADED, "SIGHUP");
    }
}

bool history_ask(struct history *history, struct session *session, enum reply_encoding encoding,
                 const struct history_query *query, struct error *error) {
    if (!history->is_started || history->limits.keep_ms == 0) {
        return FAIL(error, ERROR_MODE, "there is no history, since %s",
                    history->is_started ? "keep is 0 in [history]"
                                        : "there is no store; set path in [storage]");
    }
    struct question *question = malloc(sizeof *question);
    if (question == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    seal_news(history);
    *question = (struct question){.session_id = session->id,
                                  .commit = history->keeper.last_commit,
                                  .encoding = encoding,
                                  .query = *query};
    STAILQ_INSERT_TAIL(&history->questions, question, link);
    session->is_waiting = true;
    return true;
}

struct history_counts history_counts(const struct history *history) {
    const struct backlog *backlog = &history->keeper.backlog;
    return (struct history_counts){history->is_failing, backlog->dropped, backlog_size(backlog)};
}

static bool await_task(struct history *history, uint64_t give_up_ns) {
    uint64_t now_ns = uv_hrtime();
    if (history->is_busy &&
        worker_wait(&history->worker, give_up_ns > now_ns ? give_up_ns - now_ns : 0)) {
        // An erasure that is not done is left to the next start, since the store has closed.
        history->task.kind = history->task.kind == TASK_SCRUB ? TASK_CLOSE : history->task.kind;
        take_up_task(history);
    }
    return !history->is_busy && uv_hrtime() < give_up_ns;
}

// The store's last snapshot has whatever this leaves unwritten.
void history_finish(struct history *history) {
    if (!history->is_started) {
        return;
    }
    uint64_t give_up_ns = uv_hrtime() + STOP_PATIENCE_NS;
    while (await_task(history, give_up_ns) && !history->is_failing) {
        history->task.delivery =
            backlog_deliver(&history->keeper.backlog, storage_done(history->storage));
        if (history->task.delivery.count == 0) {
            break;
        }
        give(history, TASK_WRITE);
    }
    if (await_task(history, give_up_ns + STOP_PATIENCE_NS)) {
        give(history, TASK_CLOSE);
        (void)worker_wait(&history->worker, STOP_PATIENCE_NS);
    }
    history->is_busy = !worker_stop(&history->worker);
    history->is_started = false;
}

void history_destroy(struct history *history) {
    // A thread that never came back may still use it.
    if (history == NULL || history->is_busy) {
        return;
    }
    questions_free(&history->questions);
    keeper_free(&history->keeper);
    buffer_free(&history->task.reply);
    free(history);
}
