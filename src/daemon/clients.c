#include "daemon/clients.h"

#include "command/stream.h"
#include "daemon/deadline.h"
#include "daemon/log.h"

#include <assert.h>
#include <inttypes.h>

void clients_init(struct clients *clients, const char *name, const struct simulation *simulation,
                  const struct daemon_calls *daemon, struct alarm *alarm,
                  size_t descriptor_budget) {
    *clients = (struct clients){{.name = name, .alarm = alarm, .next_close_ns = NO_DEADLINE},
                                simulation,
                                daemon,
                                descriptor_budget};
    TAILQ_INIT(&clients->roster.open);
    TAILQ_INIT(&clients->roster.waiting);
    TAILQ_INIT(&clients->roster.unsent);
}

// It is closed at once, so that a flood of clients holds no descriptors.
static void turn_away(struct connection *connection, size_t limit) {
    struct error error;
    error_set(
        &error, ERROR_LIMIT,
        "there are already %zu clients; raise clients in [limits], and the limit on open files",
        limit);
    connection_reject(connection, &error);
    struct buffer *message = &connection->output.pending;
    (void)uv_try_write(&connection->stream,
                       &(uv_buf_t){.base = message->data, .len = message->size}, 1);
    connection_close(connection);
}

void clients_accept(struct clients *clients, uv_stream_t *server) {
    alarm_ring(clients->roster.alarm);
    struct connection *connection = connection_accept(&clients->roster, server);
    if (connection == NULL) {
        return;
    }
    const struct daemon_calls *daemon = clients->daemon;
    connection->session.daemon = daemon;
    connection->session.id = ++clients->last_id;
    connection->session.login =
        daemon->has_password(daemon->instance, LOGIN_FULL) ? LOGIN_NONE : LOGIN_FULL;
    size_t limit = clients->simulation->config->limits.clients;
    limit = limit < clients->descriptor_budget ? limit : clients->descriptor_budget;
    if (clients->roster.open_count > limit) {
        turn_away(connection, limit);
        return;
    }
    connection_await_input(connection);
    if (connection->session.login == LOGIN_NONE) {
        connection_set_deadline(connection);
    }
}

static void evict(struct connection *connection, uint32_t limit) {
    struct error error;
    error_set(&error, ERROR_LIMIT,
              "the clients hold more than %u bytes together, and this one the most; raise "
              "client_memory in [limits]",
              limit);
    log_line(LOG_LEVEL_WARNING, connection->roster->name, "closing client %" PRIu64 ": %s",
             connection->session.id, error.message);
    // Unread replies would stay in memory ahead of the error.
    bool can_be_told = !connection->is_leaving && output_size(&connection->output) == 0;
    connection_reject(connection, &error);
    if (can_be_told) {
        connection_trim(connection);
    } else {
        connection_close(connection);
    }
}

// The largest client is not counted, since one alone may rightly need more, as for a backup.
// Returns whether it has closed any.
static bool limit_memory(struct clients *clients) {
    struct roster *roster = &clients->roster;
    uint32_t limit = clients->simulation->config->limits.client_bytes;
    bool has_evicted = false;
    while (roster->held_bytes > limit) {
        struct connection *largest = NULL;
        FOR_EACH_CONNECTION(connection, &roster->open) {
            connection_trim(connection);
            if (largest == NULL || connection->held_bytes > largest->held_bytes) {
                largest = connection;
            }
        }
        if (largest == NULL || roster->held_bytes - largest->held_bytes <= limit) {
            break;
        }
        evict(largest, limit);
        has_evicted = true;
    }
    return has_evicted;
}

uint64_t clients_sweep(struct clients *clients) {
    struct roster *roster = &clients->roster;
    uint64_t now_ns = roster->next_close_ns != NO_DEADLINE ? uv_hrtime() : 0;
    if (now_ns >= roster->next_close_ns) {
        roster->next_close_ns = NO_DEADLINE;
        FOR_EACH_CONNECTION(connection, &roster->open) {
            if (connection->close_ns > now_ns) {
                roster->next_close_ns = earlier(roster->next_close_ns, connection->close_ns);
            } else {
                connection_close(connection);
            }
        }
    }
    return limit_memory(clients) ? 0 : roster->next_close_ns;
}

void clients_close(struct clients *clients) {
    FOR_EACH_CONNECTION(connection, &clients->roster.open) {
        connection_close(connection);
    }
    buffer_free(&clients->roster.courier.replies);
}

void clients_answer(struct clients *clients, uint64_t session_id, struct text reply) {
    FOR_EACH_CONNECTION(connection, &clients->roster.open) {
        if (connection->session.id == session_id && !connection->is_leaving) {
            assert(connection->session.is_waiting);
            connection->session.is_waiting = false;
            buffer_append(connection->reply.out, reply.data, reply.size);
            connection_mark_unsent(connection);
            list_join(&clients->roster.waiting, &connection->waiting, connection);
        }
    }
}

void clients_retry(struct clients *clients) {
    struct roster *roster = &clients->roster;
    if (!roster->has_put_off) {
        return;
    }
    roster->has_put_off = false;
    FOR_EACH_CONNECTION(connection, &roster->open) {
        if (connection->session.is_put_off && !connection->is_leaving) {
            connection->session.is_put_off = connection->session.is_waiting = false;
            list_join(&roster->waiting, &connection->waiting, connection);
        }
    }
}

void clients_hold(struct clients *clients, uint64_t ticket) {
    FOR_EACH_CONNECTION(connection, &clients->roster.unsent) {
        output_hold(&connection->output, ticket);
    }
}

void clients_flush(struct clients *clients, uint64_t done_ticket) {
    FOR_EACH_CONNECTION(connection, &clients->roster.unsent) {
        output_release(&connection->output, done_ticket);
        connection_flush(connection);
    }
}

// Once its output has gone, it is hung up on, or given the events that there was no room for.
static bool needs_turn_after_output(const struct clients *clients,
                                    const struct connection *connection) {
    const struct session *session = &connection->session;
    return connection->is_leaving ||
           ((session->channels & 1U << CHANNEL_EVENTS) &&
            stream_has_news(clients->simulation->world, session->last_event));
}

void clients_send_courier(struct clients *clients, struct lone_write write) {
    struct roster *roster = &clients->roster;
    struct membership *first = TAILQ_FIRST(&roster->unsent);
    uv_os_fd_t socket = -1;
    if (write.worker != NULL && first != NULL && TAILQ_NEXT(first, link) == NULL &&
        !needs_turn_after_output(clients, first->connection) &&
        uv_fileno(&first->connection->handle, &socket) == 0) {
        courier_send_out(&roster->courier, &first->connection->output, socket, write);
    }
}

size_t clients_count_held(const struct clients *clients) {
    size_t count = 0;
    FOR_EACH_CONNECTION(connection, &clients->roster.unsent) {
        count += output_is_held(&connection->output) && connection->session.channels == 0 ? 1 : 0;
    }
    return count;
}

void clients_close_held(struct clients *clients) {
    FOR_EACH_CONNECTION(connection, &clients->roster.unsent) {
        if (output_is_held(&connection->output)) {
            connection_close(connection);
        }
    }
}
