#include "clients/native/thread.h"

#include <stdlib.h>

#ifdef _WIN32

#include <windows.h>

const bool thread_waits_are_exact = false;

struct thread {
    void (*run)(void *user);
    void *user;
    HANDLE handle, wake;
};

static DWORD WINAPI enter(void *argument) {
    const struct thread *thread = argument;
    thread->run(thread->user);
    return 0;
}

static bool launch(struct thread *thread) {
    thread->wake = CreateEventW(NULL, FALSE, FALSE, NULL);
    thread->handle = thread->wake != NULL ? CreateThread(NULL, 0, enter, thread, 0, NULL) : NULL;
    if (thread->handle == NULL && thread->wake != NULL) {
        (void)CloseHandle(thread->wake);
    }
    return thread->handle != NULL;
}

static void finish(struct thread *thread) {
    (void)WaitForSingleObject(thread->handle, INFINITE);
    (void)CloseHandle(thread->handle);
    (void)CloseHandle(thread->wake);
}

void thread_wait(struct thread *thread, int64_t until_us) {
    int64_t left_ms = (until_us - thread_clock_us()) / 1000;
    (void)WaitForSingleObject(thread->wake, (DWORD)min(max(left_ms, 0), INFINITE));
}

void thread_wake(struct thread *thread) {
    (void)SetEvent(thread->wake);
}

void thread_pause(void) {
    Sleep(1);
}

int64_t thread_clock_us(void) {
    return (int64_t)GetTickCount64() * 1000;
}

#else

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>

const bool thread_waits_are_exact = true;

struct thread {
    void (*run)(void *user);
    void *user;
    pthread_t handle;
    sem_t wake;
};

static void *enter(void *argument) {
    const struct thread *thread = argument;
    thread->run(thread->user);
    return NULL;
}

// A new thread has the signal mask of the one that makes it.
static bool launch(struct thread *thread) {
    sigset_t all;
    sigset_t games;
    (void)sem_init(&thread->wake, 0, 0);
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &games);
    bool has_started = pthread_create(&thread->handle, NULL, enter, thread) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &games, NULL);
    return has_started;
}

static void finish(struct thread *thread) {
    (void)pthread_join(thread->handle, NULL);
    (void)sem_destroy(&thread->wake);
}

void thread_wait(struct thread *thread, int64_t until_us) {
    const struct timespec until = {(time_t)(until_us / 1000000), (long)(until_us % 1000000) * 1000};
    (void)(until_us == THREAD_FOREVER ? sem_wait(&thread->wake)
                                      : sem_clockwait(&thread->wake, CLOCK_MONOTONIC, &until));
}

void thread_wake(struct thread *thread) {
    (void)sem_post(&thread->wake);
}

void thread_pause(void) {
    (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

int64_t thread_clock_us(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#endif

bool thread_start(struct thread **thread, void (*run)(void *user), void *user) {
    *thread = malloc(sizeof **thread);
    if (*thread == NULL) {
        return false;
    }
    **thread = (struct thread){run, user};
    if (!launch(*thread)) {
        free(*thread);
        *thread = NULL;
    }
    return *thread != NULL;
}

void thread_join(struct thread *thread) {
    if (thread != NULL) {
        finish(thread);
        free(thread);
    }
}
