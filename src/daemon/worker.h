// A thread that does one blocking job at a time, and rings an alarm after each. libuv's own pool
// would not do: four hung jobs would stop the jobs of every instance.
#pragma once

#include "daemon/alarm.h"

typedef void worker_job(void *user);
// Runs on the worker once a job is done, and must not block. True spares the alarm its ring.
typedef bool worker_sequel(void *user);

struct worker {
    uv_thread_t thread;
    const struct alarm *alarm;
    uv_sem_t has_news; // a job, or with none the end
    uv_mutex_t mutex;
    uv_cond_t is_done;
    worker_job *job; // NULL while it is idle
    void *user;
    worker_sequel *sequel;
    void *sequel_user;
    bool is_ending;
};

bool worker_start(struct worker *worker, const struct alarm *alarm, struct error *error);
// It must be idle. What the job uses is the worker's until worker_wait says that it is done.
void worker_give(struct worker *worker, worker_job *job, void *user);
// For the job that is running, if one is. The sequel that was set before has then run, or will not.
void worker_set_sequel(struct worker *worker, worker_sequel *sequel, void *user);
// Whether it is idle within that time. 0 only asks.
bool worker_wait(struct worker *worker, uint64_t timeout_ns);
// False if a job is still running. The worker and what the job uses must then never be freed.
bool worker_stop(struct worker *worker);
