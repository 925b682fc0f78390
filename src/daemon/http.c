#include "daemon/http.h"

#ifdef HAVE_MICROHTTPD

#include "host/listening_socket.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_HTTP_CLIENTS = 16,
    STAY_MS = 5000,
    CROWDED_STAY_MS = 500,
    CHECK_MS = 100,
    LONGEST_HOLD_MS = 400
};

// libmicrohttpd's own timeout starts anew with each byte, so it would keep a client that trickles.
struct visit {
    struct MHD_Connection *connection; // NULL: the place is free
    uint64_t start_ms;
    // The metrics are held until what they count is committed, or a crash could set a counter back.
    bool is_held;
    uint64_t ticket, held_ms;
};

struct http {
    const struct daemon_calls *daemon;
    bool is_loopback;
    struct visit visits[MAX_HTTP_CLIENTS];
    size_t visit_count;
    struct MHD_Daemon *server;
    uv_poll_t poll;
    uv_timer_t timer;
};

static bool gives_password(const struct daemon_calls *daemon, struct MHD_Connection *connection) {
    static const char scheme[] = "Bearer ";
    const char *header =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    return header != NULL && strncasecmp(header, scheme, strlen(scheme)) == 0 &&
           daemon->check_password(daemon->instance, text_of(header + strlen(scheme))) != LOGIN_NONE;
}

static unsigned write_page(const struct http *http, struct MHD_Connection *connection,
                           const char *url, struct buffer *body, uint64_t *ticket) {
    const struct daemon_calls *daemon = http->daemon;
    struct error error;
    if (strcmp(url, "/metrics") == 0) {
        bool is_guarded =
            !http->is_loopback || daemon->has_password(daemon->instance, LOGIN_VIEWER);
        if (is_guarded && !gives_password(daemon, connection)) {
            buffer_append_string(body, "send a password as a bearer token\n");
            return MHD_HTTP_UNAUTHORIZED;
        }
        *ticket = daemon->write_metrics(daemon->instance, body);
    } else if (strcmp(url, "/readyz") == 0 && !daemon->check_ready(daemon->instance, &error)) {
        buffer_printf(body, "%s\n", error.message);
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    } else if (strcmp(url, "/readyz") == 0 || strcmp(url, "/healthz") == 0) {
        buffer_append_string(body, "ok\n");
    } else {
        buffer_append_string(body, "not found; there are /metrics, /healthz and /readyz\n");
        return MHD_HTTP_NOT_FOUND;
    }
    return MHD_HTTP_OK;
}

static struct visit *find_visit(struct http *http, const struct MHD_Connection *connection) {
    for (struct visit *visit = http->visits; visit < http->visits + MAX_HTTP_CLIENTS; visit++) {
        if (visit->connection == connection) {
            return visit;
        }
    }
    return NULL;
}

static void hold_until_committed(struct http *http, struct MHD_Connection *connection,
                                 uint64_t ticket) {
    struct visit *visit = find_visit(http, connection);
    if (visit != NULL && !http->daemon->is_committed(http->daemon->instance, ticket)) {
        *visit =
            (struct visit){connection, visit->start_ms, true, ticket, uv_now(http->timer.loop)};
        MHD_suspend_connection(connection);
    }
}

// A slow disk must not hide the metrics that tell of it. Returns whether any visit was held, and
// so needs another run soon.
static bool release_visits(struct http *http, bool all) {
    bool was_any_held = false;
    for (struct visit *visit = http->visits; visit < http->visits + MAX_HTTP_CLIENTS; visit++) {
        was_any_held |= visit->is_held;
        if (visit->is_held && (all || uv_now(http->timer.loop) - visit->held_ms > LONGEST_HOLD_MS ||
                               http->daemon->is_committed(http->daemon->instance, visit->ticket))) {
            visit->is_held = false;
            MHD_resume_connection(visit->connection);
        }
    }
    return was_any_held;
}

static enum MHD_Result answer(void *user, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, // NOLINT(readability-non-const-parameter)
                              void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    struct buffer body = {0};
    bool reads =
        strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0;
    uint64_t ticket = 0;
    unsigned status =
        reads ? write_page(user, connection, url, &body, &ticket) : MHD_HTTP_METHOD_NOT_ALLOWED;
    struct MHD_Response *response =
        body.failed ? NULL
                    : MHD_create_response_from_buffer(body.size, body.data, MHD_RESPMEM_MUST_COPY);
    buffer_free(&body);
    if (response == NULL) {
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            "text/plain; version=0.0.4; charset=utf-8");
    if (status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    }
    hold_until_committed(user, connection, ticket);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static void on_visit(void *user, struct MHD_Connection *connection, void **state,
                     enum MHD_ConnectionNotificationCode code) {
    (void)state;
    struct http *http = user;
    bool starts = code == MHD_CONNECTION_NOTIFY_STARTED;
    struct visit *visit = find_visit(http, starts ? NULL : connection);
    if (visit != NULL) {
        *visit = (struct visit){starts ? connection : NULL, uv_now(http->timer.loop)};
        http->visit_count += starts ? 1 : (size_t)-1;
    }
}

static void end_long_visits(const struct http *http) {
    uint64_t stay_ms = http->visit_count == MAX_HTTP_CLIENTS ? CROWDED_STAY_MS : STAY_MS;
    for (const struct visit *visit = http->visits; visit < http->visits + MAX_HTTP_CLIENTS;
         visit++) {
        if (visit->connection != NULL && uv_now(http->timer.loop) - visit->start_ms > stay_ms) {
            (void)shutdown(
                MHD_get_connection_info(visit->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                    ->connect_fd,
                SHUT_RDWR);
        }
    }
}

static void on_timer(uv_timer_t *timer) {
    struct http *http = timer->data;
    MHD_UNSIGNED_LONG_LONG timeout_ms = CHECK_MS;
    // A server that was full starts to accept again only in the next run, so one more is due.
    bool had_visits = http->visit_count > 0;
    // This comes first, so that a request is not dropped for a stall of our own loop.
    MHD_run(http->server);
    end_long_visits(http);
    bool was_any_held = release_visits(http, false);
    if (MHD_get_timeout(http->server, &timeout_ms) == MHD_YES || had_visits ||
        http->visit_count > 0) {
        timeout_ms = was_any_held ? 0 : timeout_ms;
        // A timer of 0 that restarts itself would starve the loop.
        uv_timer_start(timer, on_timer, 1 + (timeout_ms < CHECK_MS ? timeout_ms : CHECK_MS), 0);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    on_timer(&((struct http *)poll->data)->timer);
}

struct http *http_start(uv_loop_t *loop, const struct sockaddr_storage *address, bool is_loopback,
                        const struct daemon_calls *daemon, struct error *error) {
    int descriptor = listening_socket_open(address);
    if (descriptor < 0) {
        error_set(error, ERROR_INVALID, "%s", strerror(errno));
        return NULL;
    }
    struct http *http = malloc(sizeof *http);
    if (http == NULL) {
        (void)close(descriptor);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    *http = (struct http){daemon, is_loopback, .poll.data = http, .timer.data = http};
    // From here on, the socket is the library's.
    http->server = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, answer,
                                    http, MHD_OPTION_LISTEN_SOCKET, descriptor,
                                    MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_HTTP_CLIENTS,
                                    MHD_OPTION_NOTIFY_CONNECTION, on_visit, http, MHD_OPTION_END);
    if (http->server == NULL) {
        error_set(error, ERROR_INVALID, "libmicrohttpd cannot serve it");
        free(http);
        return NULL;
    }
    uv_poll_init(loop, &http->poll,
                 MHD_get_daemon_info(http->server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &http->timer);
    uv_poll_start(&http->poll, UV_READABLE, on_ready);
    on_timer(&http->timer);
    return http;
}

static void on_timer_closed(uv_handle_t *timer) {
    free(timer->data);
}

static void on_poll_closed(uv_handle_t *poll) {
    uv_close((uv_handle_t *)&((struct http *)poll->data)->timer, on_timer_closed);
}

void http_stop(struct http *http) {
    if (http != NULL) {
        (void)release_visits(http, true);
        uv_timer_stop(&http->timer);
        uv_close((uv_handle_t *)&http->poll, on_poll_closed);
        MHD_stop_daemon(http->server);
    }
}

#else

struct http *http_start(uv_loop_t *loop, const struct sockaddr_storage *address, bool is_loopback,
                        const struct daemon_calls *daemon, struct error *error) {
    (void)loop, (void)address, (void)is_loopback, (void)daemon;
    error_set(error, ERROR_CONFIG,
              "http is set, but this build has no libmicrohttpd; build with -Dhttp=enabled");
    return NULL;
}

void http_stop(struct http *http) {
    (void)http;
}

#endif
