#include "daemon/courier.h"

#include <assert.h>
#include <sys/socket.h>

// Copying more would cost what the loop's wake-up does.
enum { MOST_REPLY_BYTES = 64 << 10 };

// On the worker. Whatever goes wrong here, the loop meets again when it sends the rest.
static bool deliver(void *user) {
    struct courier *courier = user;
    ssize_t sent = *courier->write.has_succeeded
                       ? send(courier->socket, courier->replies.data, courier->replies.size,
                              MSG_DONTWAIT | MSG_NOSIGNAL)
                       : 0;
    courier->sent = sent > 0 ? (size_t)sent : 0;
    return courier->sent == courier->replies.size;
}

void courier_send_out(struct courier *courier, struct output *output, uv_os_fd_t socket,
                      struct lone_write write) {
    assert(courier->output == NULL);
    if (!output_waits_only_for(output, write.ticket) || output->pending.size > MOST_REPLY_BYTES) {
        return;
    }
    *courier = (struct courier){output, write, socket, courier->replies};
    courier->replies.size = 0;
    buffer_append(&courier->replies, output->pending.data, output->pending.size);
    if (!courier->replies.failed) {
        worker_set_sequel(write.worker, deliver, courier);
    }
}

void courier_recall(struct courier *courier) {
    if (courier->output != NULL) {
        worker_set_sequel(courier->write.worker, NULL, NULL);
        output_drop_sent(courier->output, courier->sent);
        courier->output = NULL;
    }
}
