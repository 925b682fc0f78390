#include "daemon/output.h"

#include <assert.h>

enum { KEPT_OUTPUT_SIZE = 1 << 20 };

void output_hold(struct output *output, uint64_t ticket) {
    if (output->later.end == output->pending.size) {
        return;
    }
    output->later = (struct hold){output->pending.size, ticket};
    if (output->sooner.end == output->released || output->sooner.ticket == ticket) {
        output->sooner = output->later;
    }
}

void output_release(struct output *output, uint64_t done_ticket) {
    for (int i = 0; i < 2 && output->sooner.ticket <= done_ticket; i++) {
        output->released = output->sooner.end;
        output->sooner = output->later;
    }
    assert(output->released <= output->pending.size);
}

void output_release_all(struct output *output) {
    output->released = output->sooner.end = output->later.end = output->pending.size;
}

// Keeps each mark on its byte when bytes are added and removed at `at`.
static void move_marks(struct output *output, size_t at, size_t added, size_t removed) {
    size_t *marks[] = {&output->released, &output->sooner.end, &output->later.end,
                       &output->subscribed};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (*marks[i] >= at) {
            *marks[i] = *marks[i] >= at + removed ? *marks[i] + added - removed : at;
        }
    }
}

void output_insert(struct output *output, struct text message) {
    struct buffer *pending = &output->pending;
    size_t at = output->subscribed > output->released ? output->subscribed : output->released;
    if (buffer_reserve(pending, message.size)) {
        memmove(pending->data + at + message.size, pending->data + at, pending->size - at);
        memcpy(pending->data + at, message.data, message.size);
        pending->size += message.size;
        move_marks(output, at, message.size, 0);
    }
}

void output_drop_sent(struct output *output, size_t size) {
    move_marks(output, 0, 0, size);
    buffer_consume(&output->pending, size);
    if (output->pending.size == 0 && output->pending.capacity > KEPT_OUTPUT_SIZE) {
        buffer_free(&output->pending);
    }
}

bool output_send(struct output *output, uv_stream_t *stream, uv_write_cb on_sent) {
    size_t size = output->released;
    if (output->pending.failed || size == 0 || output->sending.size > 0) {
        return !output->pending.failed;
    }
    uv_buf_t part = {.base = output->pending.data, .len = size};
    int sent = uv_try_write(stream, &part, 1);
    if (sent < 0 && sent != UV_EAGAIN) {
        return false;
    }
    part.base += sent > 0 ? sent : 0;
    part.len -= sent > 0 ? (size_t)sent : 0;
    if (part.len == 0) {
        output_drop_sent(output, size);
        return true;
    }
    move_marks(output, 0, 0, size);
    output->sending = output->pending;
    output->pending = (struct buffer){0};
    buffer_append(&output->pending, output->sending.data + size, output->sending.size - size);
    output->sending.size = part.len;
    return !output->pending.failed && uv_write(&output->write, stream, &part, 1, on_sent) == 0;
}
