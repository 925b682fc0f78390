// One connection's replies. They leave in order, each once the commit that it waits for is done.
// A ticket is the number of that commit.
#pragma once

#include "base/buffer.h"

#include <uv.h>

struct output {
    struct buffer pending;
    size_t released; // these first bytes of `pending` may be sent
    // The bytes up to `end` wait for `ticket`. One commit is being written, and one gathered.
    struct hold {
        size_t end;
        uint64_t ticket;
    } sooner, later;
    size_t subscribed;     // a pulse may go ahead of what is held, but not of these first bytes
    struct buffer sending; // libuv has it
    uv_write_t write;
};

static inline size_t output_size(const struct output *output) {
    return output->pending.size + output->sending.size;
}

static inline bool output_is_held(const struct output *output) {
    return output->released < output->pending.size;
}

static inline bool output_waits_only_for(const struct output *output, uint64_t ticket) {
    return output->released == 0 && output->sending.size == 0 && !output->pending.failed &&
           output->sooner.end == output->pending.size && output->sooner.ticket == ticket;
}

// Gives the ticket to what has been written since the last call.
void output_hold(struct output *output, uint64_t ticket);
// For output that shows nothing which could yet be lost.
void output_release_all(struct output *output);
void output_release(struct output *output, uint64_t done_ticket);
// Puts a whole message ahead of what is held.
void output_insert(struct output *output, struct text message);
// Forgets the first bytes, which have been sent.
void output_drop_sent(struct output *output, size_t size);
// Sends what is released. What the socket will not take now is left with libuv, which calls
// `on_sent`; that must free `sending`. False if the connection is lost.
bool output_send(struct output *output, uv_stream_t *stream, uv_write_cb on_sent);
