// A thread that can be woken, and a clock: what the client needs of POSIX threads or Windows.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define THREAD_FOREVER INT64_MAX

// Whether a wait ends when it should. On Windows it may be 16 ms late.
extern const bool thread_waits_are_exact;

struct thread;

// Sets `*thread`, and then runs `run(user)` on it. It takes none of the game's signals.
bool thread_start(struct thread **thread, void (*run)(void *user), void *user);
// Waits for `run` to return, and frees the thread. NULL is allowed.
void thread_join(struct thread *thread);

// For the thread itself: sleeps until that time, or until it is woken. It may return early.
void thread_wait(struct thread *thread, int64_t until_us);
// Ends the thread's present wait, or else its next one.
void thread_wake(struct thread *thread);

// For any thread: sleeps for about a millisecond.
void thread_pause(void);
// It never goes back.
int64_t thread_clock_us(void);
