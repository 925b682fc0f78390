// All of an instance's connections: who gets in, whose replies may go, and their shared limits.
#pragma once

#include "command/simulation.h"
#include "daemon/connection.h"

struct clients {
    struct roster roster;
    const struct simulation *simulation; // for the limits in force
    const struct daemon_calls *daemon;
    size_t descriptor_budget; // its share of what the process may open
    uint64_t last_id;
};

void clients_init(struct clients *clients, const char *name, const struct simulation *simulation,
                  const struct daemon_calls *daemon, struct alarm *alarm, size_t descriptor_budget);
void clients_accept(struct clients *clients, uv_stream_t *server);
// Closes those that are past their deadline, or take too much memory. Gives the next deadline.
uint64_t clients_sweep(struct clients *clients);
void clients_close(struct clients *clients);

// Gives a waiting session its reply, as RESP, and lets it go on. It may have gone meanwhile.
void clients_answer(struct clients *clients, uint64_t session_id, struct text reply);
// Lets the requests that were put off run again.
void clients_retry(struct clients *clients);

// What has been written since the last call waits for this ticket.
void clients_hold(struct clients *clients, uint64_t ticket);
// Sends all that waits for no ticket after this one.
void clients_flush(struct clients *clients, uint64_t done_ticket);
// At the end of a turn, if one client alone waits for that write.
void clients_send_courier(struct clients *clients, struct lone_write write);
// How many wait for a commit. It leaves out subscribers, who will not answer with a change.
size_t clients_count_held(const struct clients *clients);
// For when a commit has failed. Whether their changes will be stored is unknown, and only a lost
// connection says that.
void clients_close_held(struct clients *clients);
