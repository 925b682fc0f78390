#include "clients/native/courier.h"

#include "clients/native/socket.h"
#include "clients/native/thread.h"
#include "clients/native/wire.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    STOP_CHECK_MS = 20,
    // A trip may start this late, or an eighth of a frame if that is less.
    MOST_SLACK_US = 2000,
    SLACKS_PER_FRAME = 8,
    // After these, the game's frames are taken to have lost their rhythm.
    MOST_NAPS = 3,
};

struct courier {
    atomic_bool is_out, is_stopping;
    _Atomic int64_t next_look_us; // when the thread will look for a trip without being woken
    struct thread *thread;

    // These are the thread's while it is out, and otherwise the game's.
    struct trip trip;
    int64_t sent_us, frame_us; // of the last trip, and since the one before
    bool is_connected, has_failed;
    int32_t timeout_ms;
    struct socket *socket;
    struct error error;
};

static int64_t slack_us(int64_t frame_us) {
    int64_t share_us = frame_us / SLACKS_PER_FRAME;
    return share_us < MOST_SLACK_US ? share_us : MOST_SLACK_US;
}

// False once the socket has been silent for too long since `since_us`, or the courier must stop.
static bool await_socket(struct courier *courier, int ways, int64_t since_us) {
    while (!socket_wait(courier->socket, ways, STOP_CHECK_MS)) {
        if (courier->is_stopping || (thread_clock_us() - since_us) / 1000 >= courier->timeout_ms) {
            return false;
        }
    }
    return !courier->is_stopping;
}

static bool connect_socket(struct courier *courier) {
    while (!courier->is_connected) {
        if (!socket_connect(courier->socket, &courier->is_connected, &courier->error)) {
            return false;
        }
        if (!courier->is_connected && socket_is_open(courier->socket) &&
            !await_socket(courier, SOCKET_SEND, thread_clock_us())) {
            return FAIL(&courier->error, ERROR_INVALID, "cannot connect: no answer in time");
        }
    }
    return true;
}

// How far the replies have come.
struct progress {
    struct wire_scan scan;
    size_t whole_size, whole_count;
};

// Bytes that are no reply end a trip too. Their reader will find the same fault, and name it.
static bool has_all_replies(const struct trip *trip, struct progress *progress) {
    for (; progress->whole_count < trip->reply_count; progress->whole_count++) {
        size_t size = 0;
        struct text rest = text_from(buffer_text(trip->replies), progress->whole_size);
        enum wire_state state = wire_scan(&progress->scan, rest, &size);
        if (state != WIRE_READY) {
            return state == WIRE_BAD;
        }
        progress->whole_size += size;
    }
    return true;
}

// It receives while it sends, since a daemon stops reading from one who takes no replies.
static bool exchange(struct courier *courier) {
    const struct trip *trip = &courier->trip;
    struct error *error = &courier->error;
    struct progress progress = {0};
    if (!trip->prepare(trip->user)) {
        return FAIL_NO_MEMORY(error);
    }
    while (!has_all_replies(trip, &progress)) {
        if (trip->requests->size > 0 && !socket_send(courier->socket, trip->requests, error)) {
            return false;
        }
        int ways = SOCKET_RECEIVE | (trip->requests->size > 0 ? SOCKET_SEND : 0);
        if (!await_socket(courier, ways, thread_clock_us())) {
            return FAIL(error, ERROR_INVALID, "no reply in time");
        }
        if (!socket_receive(courier->socket, trip->replies, error)) {
            return false;
        }
        if (trip->replies->size > MAX_REPLY_SIZE) {
            return FAIL(error, ERROR_LIMIT, "its replies to one frame are over 256 MB");
        }
    }
    return true;
}

// To wake a thread is itself a dear system call. So this one wakes by itself just after the next
// frame is due, and a game with steady frames never has to.
static bool await_trip(struct courier *courier, int64_t sent_us, int64_t frame_us) {
    int64_t nap_us = slack_us(frame_us);
    int64_t look_us = sent_us + frame_us + nap_us / 2;
    for (int naps = thread_waits_are_exact ? MOST_NAPS : 0;; naps--, look_us += nap_us) {
        // Before the check, so that a trip which the check misses finds the right time here.
        courier->next_look_us = naps > 0 ? look_us : THREAD_FOREVER;
        if (courier->is_out || courier->is_stopping) {
            return !courier->is_stopping;
        }
        thread_wait(courier->thread, courier->next_look_us);
        if (courier->is_out) {
            return !courier->is_stopping;
        }
    }
}

static void run(void *user) {
    struct courier *courier = user;
    int64_t sent_us = 0;
    int64_t frame_us = 0;
    while (await_trip(courier, sent_us, frame_us)) {
        courier->has_failed = !connect_socket(courier) || !exchange(courier);
        sent_us = courier->sent_us;
        frame_us = courier->frame_us;
        courier->is_out = false;
    }
    socket_close(courier->socket);
}

struct courier *courier_create(const char *address, int32_t timeout_ms, struct error *error) {
    struct courier *courier = calloc(1, sizeof *courier);
    if (courier == NULL) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    courier->timeout_ms = timeout_ms;
    courier->socket = socket_create(address, error);
    if (courier->socket == NULL ||
        !(thread_start(&courier->thread, run, courier) ||
          FAIL(error, ERROR_LIMIT, "the client's thread cannot be started"))) {
        courier_destroy(courier);
        return NULL;
    }
    return courier;
}

void courier_stop(struct courier *courier) {
    courier->is_stopping = true;
    if (courier->thread != NULL) {
        thread_wake(courier->thread);
    }
}

void courier_destroy(struct courier *courier) {
    if (courier != NULL) {
        courier_stop(courier);
        thread_join(courier->thread);
        socket_destroy(courier->socket);
        free(courier);
    }
}

bool courier_is_back(const struct courier *courier) {
    return !courier->is_out;
}

void courier_send(struct courier *courier, struct trip trip, int64_t now_us) {
    int64_t frame_us = now_us - courier->sent_us;
    courier->trip = trip;
    courier->frame_us = frame_us;
    courier->sent_us = now_us;
    courier->is_out = true;
    if (courier->next_look_us > now_us + slack_us(frame_us)) {
        thread_wake(courier->thread);
    }
}

const char *courier_failure(const struct courier *courier) {
    return courier->has_failed ? courier->error.message : NULL;
}

void courier_hang_up(struct courier *courier) {
    socket_close(courier->socket);
    courier->is_connected = courier->has_failed = false;
}
