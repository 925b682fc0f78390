#include "daemon/worker.h"

#include <assert.h>
#include <sched.h>

enum { STACK_SIZE = 1 << 20, QUICK_GAP_NS = 100000 };

// A client that sends each change as soon as the last is answered comes back sooner than a
// sleeping thread wakes. So after one such gap the worker stays awake for another.
static void await_news(struct worker *worker, bool *was_quick) {
    uint64_t give_up_ns = uv_hrtime() + QUICK_GAP_NS;
    bool has_news = false;
    while (*was_quick && !(has_news = uv_sem_trywait(&worker->has_news) == 0) &&
           uv_hrtime() < give_up_ns) {
        (void)sched_yield();
    }
    if (!has_news) {
        uv_sem_wait(&worker->has_news);
    }
    *was_quick = uv_hrtime() < give_up_ns;
}

static void work(void *argument) {
    struct worker *worker = argument;
    bool was_quick = false;
    for (bool is_ending = false, is_spared = false; !is_ending;) {
        was_quick = was_quick && is_spared;
        await_news(worker, &was_quick);
        if (worker->job == NULL) {
            return;
        }
        worker->job(worker->user);
        uv_mutex_lock(&worker->mutex);
        worker->job = NULL;
        is_ending = worker->is_ending;
        is_spared = worker->sequel != NULL && worker->sequel(worker->sequel_user);
        worker->sequel = NULL;
        uv_cond_signal(&worker->is_done);
        // The loop would wake only to wait for the lock. It joins this thread before it closes
        // the alarm.
        uv_mutex_unlock(&worker->mutex);
        if (!is_ending && !is_spared) {
            alarm_ring_from_afar(worker->alarm);
        }
    }
}

bool worker_start(struct worker *worker, const struct alarm *alarm, struct error *error) {
    *worker = (struct worker){.alarm = alarm};
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_SIZE};
    int code = uv_mutex_init(&worker->mutex);
    code = code != 0 ? code : uv_cond_init(&worker->is_done);
    code = code != 0 ? code : uv_sem_init(&worker->has_news, 0);
    code = code != 0 ? code : uv_thread_create_ex(&worker->thread, &options, work, worker);
    return code == 0 || FAIL(error, ERROR_INVALID, "cannot start a thread: %s", uv_strerror(code));
}

void worker_give(struct worker *worker, worker_job *job, void *user) {
    assert(worker->job == NULL);
    worker->job = job;
    worker->user = user;
    uv_sem_post(&worker->has_news);
}

void worker_set_sequel(struct worker *worker, worker_sequel *sequel, void *user) {
    uv_mutex_lock(&worker->mutex);
    worker->sequel = worker->job != NULL ? sequel : NULL;
    worker->sequel_user = user;
    uv_mutex_unlock(&worker->mutex);
}

bool worker_wait(struct worker *worker, uint64_t timeout_ns) {
    uv_mutex_lock(&worker->mutex);
    while (worker->job != NULL && timeout_ns > 0 &&
           uv_cond_timedwait(&worker->is_done, &worker->mutex, timeout_ns) == 0) {
    }
    bool is_idle = worker->job == NULL;
    uv_mutex_unlock(&worker->mutex);
    return is_idle;
}

bool worker_stop(struct worker *worker) {
    uv_mutex_lock(&worker->mutex);
    bool is_idle = worker->job == NULL;
    worker->is_ending = true;
    uv_mutex_unlock(&worker->mutex);
    if (is_idle) {
        uv_sem_post(&worker->has_news);
        uv_thread_join(&worker->thread);
        uv_sem_destroy(&worker->has_news);
        uv_cond_destroy(&worker->is_done);
        uv_mutex_destroy(&worker->mutex);
    }
    return is_idle;
}
