#include "daemon/connection.h"

#include "daemon/deadline.h"
#include "daemon/log.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define GRACE_NS (UINT64_C(10000) * NS_PER_MS)

enum { READ_SIZE = 16 * 1024, MOST_UNRUN_INPUT = 256 * 1024, KEPT_WORDS = 4096 };
// A stranger is a client that has yet to give the password.
enum { STRANGER_REQUEST_SIZE = 4096, STRANGER_OUTPUT_SIZE = 16 * 1024 };

void list_join(struct connection_list *list, struct membership *place,
               struct connection *connection) {
    if (place->connection == NULL) {
        place->connection = connection;
        TAILQ_INSERT_TAIL(list, place, link);
    }
}

void list_leave(struct connection_list *list, struct membership *place) {
    if (place->connection != NULL) {
        place->connection = NULL;
        TAILQ_REMOVE(list, place, link);
    }
}

static void count_memory(struct connection *connection) {
    size_t held = connection->input.capacity + connection->request.capacity * sizeof(struct text) +
                  connection->session.transaction.queue.capacity +
                  seating_size(connection->session.seating) + connection->output.pending.capacity +
                  connection->output.sending.capacity;
    held = connection->is_closed ? 0 : held;
    connection->roster->held_bytes += held - connection->held_bytes;
    connection->held_bytes = held;
}

void connection_release(struct connection *connection) {
    assert(connection->references > 0);
    if (--connection->references == 0) {
        buffer_free(&connection->input);
        buffer_free(&connection->output.pending);
        buffer_free(&connection->output.sending);
        transaction_end(&connection->session.transaction);
        seating_destroy(connection->session.seating);
        request_free(&connection->request);
        free(connection);
    }
}

static void on_closed(uv_handle_t *handle) {
    struct connection *connection = handle->data;
    alarm_ring(connection->roster->alarm);
    connection_release(connection);
}

void connection_mark_unsent(struct connection *connection) {
    if (!connection->is_closed) {
        list_join(&connection->roster->unsent, &connection->unsent, connection);
    }
}

void connection_leave(struct connection *connection) {
    connection->is_leaving = true;
    list_leave(&connection->roster->waiting, &connection->waiting);
    connection_mark_unsent(connection);
}

void connection_close(struct connection *connection) {
    struct roster *roster = connection->roster;
    if (!connection->is_closed) {
        courier_recall(&roster->courier);
        connection->is_closed = true;
        connection_leave(connection);
        count_memory(connection);
        roster->open_count--;
        list_leave(&roster->open, &connection->open);
        list_leave(&roster->unsent, &connection->unsent);
        uv_close(&connection->handle, on_closed);
    }
}

void connection_set_deadline(struct connection *connection) {
    connection->close_ns = earlier(connection->close_ns, uv_hrtime() + GRACE_NS);
    connection->roster->next_close_ns =
        earlier(connection->roster->next_close_ns, connection->close_ns);
}

void connection_reject(struct connection *connection, const struct error *error) {
    connection->roster->rejections[error->code]++;
    // In the middle of an EXEC's reply, an error would pass for that of one of its commands.
    if (connection->session.transaction.state == TRANSACTION_RUNNING) {
        connection_close(connection);
        return;
    }
    reply_error(&connection->reply, error);
    connection_leave(connection);
    connection_set_deadline(connection);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    struct connection *connection = handle->data;
    struct buffer *input = &connection->input;
    *space = uv_buf_init(NULL, 0);
    if (buffer_reserve(input, READ_SIZE)) {
        size_t room = input->capacity - input->size - 1;
        *space = uv_buf_init(input->data + input->size,
                             (unsigned)(room < MOST_UNRUN_INPUT ? room : MOST_UNRUN_INPUT));
    }
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space) {
    (void)space;
    struct connection *connection = stream->data;
    bool is_blocked = connection->session.is_blocked;
    alarm_ring(connection->roster->alarm);
    if (size < 0 && size != UV_EOF) {
        connection_close(connection);
        return;
    }
    connection->input_ended = size == UV_EOF;
    if (connection->is_leaving || (connection->input_ended && is_blocked)) {
        connection_leave(connection);
        return;
    }
    if (size > 0) {
        connection->input.size += (size_t)size;
        connection->unrun_size += (size_t)size;
        connection->has_spoken = true;
    }
    if (!is_blocked) {
        list_join(&connection->roster->waiting, &connection->waiting, connection);
    }
    if (connection->unrun_size >= MOST_UNRUN_INPUT && is_blocked) {
        // Reading cannot simply stop, since its hang-up would then not be seen.
        struct error error;
        error_set(&error, ERROR_LIMIT, "more than %d bytes were sent while XREAD was blocked",
                  MOST_UNRUN_INPUT);
        connection_reject(connection, &error);
    } else if (connection->unrun_size >= MOST_UNRUN_INPUT) {
        connection->is_reading = false;
        uv_read_stop(stream);
    }
}

static void start_reading(struct connection *connection) {
    if (!connection->is_reading) {
        connection->is_reading = true;
        uv_read_start(&connection->stream, on_allocate, on_read);
    }
}

static void describe_peer(struct connection *connection) {
    char *peer = connection->session.peer;
    uv_os_fd_t socket = -1;
    struct ucred user;
    struct sockaddr_in6 address = {0}; // an IPv4 address has its port in the same place
    char name[INET6_ADDRSTRLEN];
    if (connection->handle.type == UV_TCP &&
        uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&address, &(int){sizeof address}) ==
            0 &&
        uv_ip_name((struct sockaddr *)&address, name, sizeof name) == 0) {
        (void)snprintf(peer, sizeof connection->session.peer,
                       address.sin6_family == AF_INET6 ? "[%s]:%d" : "%s:%d", name,
                       ntohs(address.sin6_port));
    } else if (uv_fileno(&connection->handle, &socket) == 0 &&
               getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &user, &(socklen_t){sizeof user}) == 0) {
        (void)snprintf(peer, sizeof connection->session.peer, "uid %u pid %d", user.uid, user.pid);
    }
}

struct connection *connection_accept(struct roster *roster, uv_stream_t *server) {
    struct connection *connection = calloc(1, sizeof *connection);
    if (connection == NULL) {
        return NULL;
    }
    if (server->type == UV_TCP) {
        uv_tcp_init(server->loop, &connection->tcp);
        uv_tcp_nodelay(&connection->tcp, true);
        uv_tcp_keepalive(&connection->tcp, true, 60);
    } else {
        uv_pipe_init(server->loop, &connection->pipe, false);
    }
    connection->handle.data = connection_retain(connection);
    connection->roster = roster;
    connection->close_ns = NO_DEADLINE;
    connection->reply.out = &connection->output.pending;
    roster->open_count++;
    list_join(&roster->open, &connection->open, connection);
    if (uv_accept(server, &connection->stream) != 0) {
        connection_close(connection);
        return NULL;
    }
    describe_peer(connection);
    return connection;
}

void connection_await_input(struct connection *connection) {
    buffer_consume(&connection->input, connection->input_used);
    connection->input_used = 0;
    connection->unrun_size = 0;
    if (connection->input.size == 0 && connection->input.capacity > (size_t)4 * MOST_UNRUN_INPUT) {
        buffer_free(&connection->input);
    }
    if (connection->input.size == 0 && connection->request.capacity > KEPT_WORDS) {
        request_free(&connection->request);
    }
    if (connection->input_ended) {
        connection_leave(connection);
    } else {
        start_reading(connection);
    }
}

bool connection_take_request(struct connection *connection, const struct config *config) {
    if (connection->is_put_back) {
        connection->is_put_back = false;
        return true;
    }
    struct buffer *input = &connection->input;
    size_t limit = connection->session.login != LOGIN_NONE ? config->limits.request_bytes
                                                           : STRANGER_REQUEST_SIZE;
    struct error error;
    enum request_state state =
        input->size == connection->input_used
            ? REQUEST_INCOMPLETE
            : request_parse(&connection->request, input->data + connection->input_used,
                            input->size - connection->input_used, limit, &error);
    if (state == REQUEST_READY) {
        connection->input_used += connection->request.size;
    } else if (state == REQUEST_BAD) {
        connection_reject(connection, &error);
    } else {
        connection_await_input(connection);
    }
    return state == REQUEST_READY;
}

// The request points into the input, so nothing more may be read until it has run.
void connection_put_back(struct connection *connection) {
    connection->is_put_back = true;
    connection->is_reading = false;
    uv_read_stop(&connection->stream);
}

bool connection_check_output(struct connection *connection, const struct config *config) {
    bool is_logged_in = connection->session.login != LOGIN_NONE;
    uint32_t limit = is_logged_in ? config->limits.output_bytes : STRANGER_OUTPUT_SIZE;
    if (output_size(&connection->output) <= limit && !connection->output.pending.failed) {
        return true;
    }
    struct error error;
    error_set(&error, ERROR_LIMIT,
              "more than %u bytes of output are unread; read replies sooner, or raise output_size "
              "in [limits]",
              limit);
    if (is_logged_in) {
        log_line(LOG_LEVEL_WARNING, connection->roster->name, "closing client %" PRIu64 ": %s",
                 connection->session.id, error.message);
    }
    connection_reject(connection, &error);
    return false;
}

static void on_sent(uv_write_t *write, int status) {
    struct connection *connection = write->handle->data;
    alarm_ring(connection->roster->alarm);
    buffer_free(&connection->output.sending);
    if (status != 0) {
        connection_close(connection);
    }
    connection_mark_unsent(connection);
}

// Closing on unread input would reset the connection, and could cost the client its last reply.
// So input is dropped until the client hangs up too.
static void hang_up(struct connection *connection) {
    uv_os_fd_t socket = -1;
    if (connection->input_ended || uv_fileno(&connection->handle, &socket) != 0 ||
        shutdown(socket, SHUT_WR) != 0) {
        connection_close(connection);
        return;
    }
    start_reading(connection);
    connection_set_deadline(connection);
}

void connection_flush(struct connection *connection) {
    if (!output_send(&connection->output, &connection->stream, on_sent)) {
        connection_close(connection);
    } else if (!output_is_held(&connection->output)) {
        list_leave(&connection->roster->unsent, &connection->unsent);
        if (connection->is_leaving && output_size(&connection->output) == 0) {
            hang_up(connection);
        }
    }
    count_memory(connection);
}

void connection_trim(struct connection *connection) {
    if (connection->input.size == 0 || connection->is_leaving) {
        buffer_free(&connection->input);
        connection->input_used = 0;
        request_free(&connection->request);
    }
    if (connection->output.pending.size == 0 && !connection->output.pending.failed) {
        buffer_free(&connection->output.pending);
    }
    if (connection->is_leaving && transaction_is_open(&connection->session.transaction)) {
        transaction_end(&connection->session.transaction);
    }
    count_memory(connection);
}
