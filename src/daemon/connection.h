// One client: its socket, input, output and session. Its callbacks only put it on a list, and ring
// for the next turn. A part that keeps a pointer to it retains it, and lets go on seeing that it is
// leaving.
#pragma once

#include "command/session.h"
#include "daemon/alarm.h"
#include "daemon/courier.h"

#include <sys/queue.h>

TAILQ_HEAD(connection_list, membership);

// A connection's place in one list.
struct membership {
    TAILQ_ENTRY(membership) link;
    struct connection *connection; // NULL: it is not in the list
};

// Joining twice, or leaving twice, does nothing.
void list_join(struct connection_list *list, struct membership *place,
               struct connection *connection);
void list_leave(struct connection_list *list, struct membership *place);

// The body may take `each` off the list, but no other.
#define FOR_EACH_CONNECTION(each, list)                                                     \
    for (struct membership *place = TAILQ_FIRST(list), *next_place = NULL;                  \
         place != NULL && (next_place = TAILQ_NEXT(place, link), true); place = next_place) \
        for (struct connection * (each) = place->connection; (each) != NULL; (each) = NULL)

// Where an instance's connections enter themselves, and their totals.
struct roster {
    const char *name; // the instance's
    struct alarm *alarm;
    struct connection_list open;
    struct connection_list waiting; // have input to run
    struct connection_list unsent;  // have output that is not yet with the kernel
    struct courier courier;
    size_t open_count, held_bytes;
    uint64_t rejections[ERROR_CODE_COUNT];
    bool has_put_off;       // some connection's request waits for clients_retry
    uint64_t next_close_ns; // no connection's deadline is sooner
};

struct connection {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tcp_t tcp;
    };
    struct roster *roster;
    struct membership open, waiting, unsent;
    unsigned references;
    uint64_t close_ns; // for a stranger, or one that is leaving; otherwise NO_DEADLINE
    size_t held_bytes; // as last counted

    struct buffer input;
    size_t input_used;
    size_t unrun_size; // read since its input was last run to the end
    struct request request;
    bool is_put_back; // `request` is whole, but has yet to run
    struct session session;
    struct reply reply; // into output.pending
    struct output output;

    // The feed's.
    struct membership following;
    unsigned followed_channels;
    uint64_t unblock_ns;

    bool has_spoken; // since the flag was last cleared
    bool is_reading, input_ended;
    bool is_leaving; // runs nothing more, and closes when its output has gone
    bool is_closed;
};

// Takes the client that a listening socket has waiting. NULL if that fails.
struct connection *connection_accept(struct roster *roster, uv_stream_t *server);
void connection_release(struct connection *connection);
static inline struct connection *connection_retain(struct connection *connection) {
    connection->references++;
    return connection;
}

void connection_close(struct connection *connection);
// Closes once what has been written is sent.
void connection_leave(struct connection *connection);
// Sends a last error, and then closes.
void connection_reject(struct connection *connection, const struct error *error);
// It is closed if it is still a stranger, or still leaving, after a few seconds.
void connection_set_deadline(struct connection *connection);

// Parses its next request into `request`. False if there is no whole one.
bool connection_take_request(struct connection *connection, const struct config *config);
// The next call gives the same request again.
void connection_put_back(struct connection *connection);
// Call when no more of its input can be run for now.
void connection_await_input(struct connection *connection);

// Call after writing to its reply.
void connection_mark_unsent(struct connection *connection);
// Rejects a connection that is past the output limit, and then returns false.
bool connection_check_output(struct connection *connection, const struct config *config);
void connection_flush(struct connection *connection);
// Frees the buffers that are only kept for reuse.
void connection_trim(struct connection *connection);
