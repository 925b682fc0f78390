// Makes the client's round trips on a thread of its own, one at a time. After a frame's other work
// the caches are cold, and the system calls of one trip would cost more than all the rest.
#pragma once

#include "base/buffer.h"

struct courier;

// Its buffers are the courier's until it is back.
struct trip {
    struct buffer *requests, *replies;
    size_t reply_count;
    // The thread calls this first, to end the requests. False when out of memory.
    bool (*prepare)(void *user);
    void *user;
};

// `address` is "host:port" or a Unix socket's path. A trip fails after `timeout_ms` in which no
// byte has moved. NULL on failure. It does not connect yet.
struct courier *courier_create(const char *address, int32_t timeout_ms, struct error *error);
// Gives up any trip, and ends the connection for good. It does not wait.
void courier_stop(struct courier *courier);
// The same, and waits for the thread, which only a name lookup can hold up. NULL is allowed.
void courier_destroy(struct courier *courier);

bool courier_is_back(const struct courier *courier);

// The rest are for a courier that is back.

// It connects first, if it must.
void courier_send(struct courier *courier, struct trip trip, int64_t now_us);
// Why the last trip failed, or NULL. Its `replies` hold what had come by then.
const char *courier_failure(const struct courier *courier);
// Ends the connection, and forgets the failure.
void courier_hang_up(struct courier *courier);
