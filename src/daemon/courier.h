// Has the store's thread send a lone client its replies, the moment that their commit is stored.
// The loop then need not wake for that commit at all.
//
// A courier is out only between two turns. Nothing else may send to its socket, or close that,
// until it has been recalled.
#pragma once

#include "daemon/output.h"
#include "daemon/worker.h"

// A write under way, whose end nothing awaits but the replies with its ticket.
struct lone_write {
    struct worker *worker; // NULL: there is none
    const bool *has_succeeded;
    uint64_t ticket;
};

struct courier {
    struct output *output; // NULL: it is not out
    struct lone_write write;
    uv_os_fd_t socket;
    struct buffer replies;
    size_t sent;
};

// It stays in unless all of the output waits for just that write.
void courier_send_out(struct courier *courier, struct output *output, uv_os_fd_t socket,
                      struct lone_write write);
// Takes what it has sent off the output. If the write has not ended, its end will ring as usual.
void courier_recall(struct courier *courier);
