#include "daemon/instance.h"

#include "command/reload.h"
#include "daemon/deadline.h"
#include "daemon/fallback.h"
#include "daemon/log.h"
#include "daemon/metrics.h"
#include "version.h"

#include <stdio.h>
#include <unistd.h>

#define PASSWORD_READ_INTERVAL_NS (UINT64_C(20) * NS_PER_MS)
#define LONGEST_BUSY_NS (UINT64_C(5000) * NS_PER_MS)

static void log_warnings(const struct instance *instance, const struct config *config) {
    struct text rest = buffer_text(&config->warnings);
    while (rest.size > 0) {
        struct text line = text_split(&rest, '\n');
        log_line(LOG_LEVEL_WARNING, instance->name, "%.*s", (int)line.size, line.data);
    }
}

bool instance_configure(struct instance *instance, struct error *error) {
    struct config *fallback = fallback_read(&instance->files.source);
    struct config *config = instance->files.first_config =
        fallback != NULL ? fallback : host_config_load(&instance->files.source, error);
    instance->files.are_refused = fallback != NULL;
    if (config == NULL) {
        error->code = ERROR_CONFIG; // one that is too large would be no better after a restart
        return false;
    }
    (void)snprintf(instance->name, sizeof instance->name, "%s", config->name);
    log_warnings(instance, config);
    return fleet_check(config, error) &&
           passwords_read(config->host->server.password_file,
                          config->host->server.viewer_password_file, &instance->files.passwords,
                          error) &&
           config_socket_path(config, &instance->files.socket_path, error) &&
           config_store_path(config, &instance->files.store_path, error);
}

bool instance_recover(struct instance *instance, struct error *error) {
    // First, so that a second daemon is turned away before it has made a store.
    if (!listener_check_socket(instance->files.socket_path.string, error)) {
        return false;
    }
    struct config *config = instance->files.first_config;
    instance->history = history_create(instance->name, instance->files.store_path.string, config);
    if (instance->history == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    instance->files.first_config = NULL;
    instance->storage =
        storage_open(instance->name, instance->files.store_path.string, &instance->files.source,
                     config, history_watcher(instance->history), &instance->simulation, error);
    if (instance->storage != NULL && instance->files.are_refused) {
        instance->simulation->is_on_fallback = true;
        log_line(LOG_LEVEL_WARNING, instance->name,
                 "its files were refused before the crash, so it is back on the rules that it had");
    }
    return instance->storage != NULL;
}

void instance_log_decision(struct instance *instance, bool always) {
    const struct subsystem *subsystem = world_subsystem(instance->simulation->world);
    if (!always && subsystem->mode == instance->files.logged_mode &&
        subsystem->reason == instance->files.logged_reason) {
        return;
    }
    instance->files.logged_mode = subsystem->mode;
    instance->files.logged_reason = subsystem->reason;
    bool is_inactive = subsystem->mode == MODE_INACTIVE;
    log_line(is_inactive ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, instance->name,
             "mode %s%s%s (map '%s', net_mode %s): %s", timer_mode_names[subsystem->mode],
             is_inactive ? ", reason " : "", inactive_reason_names[subsystem->reason],
             SHOW(text_of(subsystem->map)), net_mode_names[subsystem->net_mode],
             subsystem_advice(subsystem));
}

static bool apply_files(struct instance *instance, const struct reread_files *files, bool is_forced,
                        struct review *review, struct error *error) {
    struct config *config = files->config;
    if (!config_check_reloadable(instance->simulation->config, config, error)) {
        config_destroy(config);
        return false;
    }
    log_warnings(instance, config);
    if (!simulation_reload(instance->simulation, config, is_forced, review, error)) {
        return false;
    }
    instance->files.passwords = files->passwords;
    instance->files.new_password = files->passwords.full;
    if (!listener_set_access(&instance->listener, error)) {
        log_line(LOG_LEVEL_WARNING, instance->name, "%s", error->message);
    }
    return true;
}

static void note_applied(struct instance *instance, struct review *review) {
    instance->files.applied_reloads++;
    history_reconfigure(instance->history);
    if (instance->files.are_refused) {
        fallback_remove(&instance->files.source);
    }
    instance->files.are_refused = instance->simulation->is_on_fallback = false;
    log_line(review->does_harm ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, instance->name, "reloaded: %s",
             buffer_string(&review->report));
    instance_log_decision(instance, true);
    buffer_free(&instance->files.last_reload);
    instance->files.last_reload = review->report;
}

static void note_refused(struct instance *instance, const struct error *cause) {
    struct error error;
    instance->files.refused_reloads++;
    log_line(LOG_LEVEL_ERROR, instance->name, "reload refused, and nothing changed: %s",
             cause->message);
    if (cause->code == ERROR_STORAGE || instance->files.are_refused) {
        return;
    }
    instance->files.are_refused = true;
    if (instance->simulation->journal != NULL &&
        !fallback_write(&instance->files.source, instance->simulation->config, &error)) {
        log_line(LOG_LEVEL_WARNING, instance->name,
                 "it will not come back from a crash until its files are mended: %s",
                 error.message);
    }
}

enum reload_result instance_reload(struct instance *instance, struct reload_request request,
                                   struct error *error) {
    struct reread_request read = {&instance->files.source, &instance->alarm, request.asked_ns,
                                  request.must_block};
    struct reread_files files = {0};
    if (storage_check(instance->storage, error) &&
        !rereading_poll(&instance->files.rereading, &read, &files, error)) {
        return RELOAD_READING;
    }
    struct review review = {0};
    if (files.config != NULL && apply_files(instance, &files, request.is_forced, &review, error)) {
        note_applied(instance, &review);
        return RELOAD_APPLIED;
    }
    buffer_free(&review.report);
    note_refused(instance, error);
    return RELOAD_REFUSED;
}

// Nothing may run in the middle of a transaction, so there it waits for the files.
static bool reload(void *instance, struct session *session, bool is_forced, struct error *error) {
    session->asked_ns = session->asked_ns != 0 ? session->asked_ns : uv_hrtime();
    struct reload_request request = {session->asked_ns, is_forced,
                                     session->transaction.state == TRANSACTION_RUNNING};
    enum reload_result result = instance_reload(instance, request, error);
    session->is_put_off = result == RELOAD_READING;
    return result == RELOAD_APPLIED;
}

static bool check_game_is_quiet(void *instance, struct session *session, struct error *error) {
    return game_check_quiet(&((struct instance *)instance)->game, session, error);
}

static void log_command(void *instance, const char *line) {
    log_line(LOG_LEVEL_INFO, ((struct instance *)instance)->name, "%s", line);
}

static bool check_storage(void *instance, struct error *error) {
    return storage_check(((struct instance *)instance)->storage, error);
}

static bool has_password(void *instance, enum login login) {
    const struct passwords *passwords = &((struct instance *)instance)->files.passwords;
    return (login == LOGIN_VIEWER ? &passwords->viewer : &passwords->full)->size > 0;
}

// A new password in the file works at once, or the reload that is to apply it could not log in.
static bool is_new_password(struct instance *instance, struct text attempt) {
    uint64_t now_ns = uv_hrtime();
    if (now_ns >= instance->files.next_password_read_ns) {
        struct error unused;
        instance->files.next_password_read_ns = now_ns + PASSWORD_READ_INTERVAL_NS;
        if (!password_read(instance->simulation->config->host->server.password_file,
                           &instance->files.new_password, &unused)) {
            instance->files.new_password.size = 0;
        }
    }
    return instance->files.new_password.size > 0 &&
           password_matches(&instance->files.new_password, attempt);
}

static enum login check_password(void *user, struct text attempt) {
    struct instance *instance = user;
    bool is_viewer = password_matches(&instance->files.passwords.viewer, attempt);
    if (password_matches(&instance->files.passwords.full, attempt)) {
        return LOGIN_FULL;
    }
    if (is_viewer) {
        return LOGIN_VIEWER;
    }
    return is_new_password(instance, attempt) ? LOGIN_FULL : LOGIN_NONE;
}

static bool check_ready(void *user, struct error *error) {
    const struct instance *instance = user;
    const struct dispatcher *dispatcher = &instance->dispatcher;
    return storage_check(instance->storage, error) && listener_check(&instance->listener, error) &&
           simulation_check_time(instance->simulation, 1, error) &&
           (!dispatcher_is_busy(dispatcher) ||
            dispatcher->clock_ns - dispatcher->busy_since_ns < LONGEST_BUSY_NS ||
            FAIL(error, ERROR_LIMIT,
                 "one command or transaction has been running for more than 5 s, and the other "
                 "clients wait for it"));
}

void instance_log_readiness(struct instance *instance) {
    struct error cause;
    // Storage logs its own failures.
    bool is_unready = !check_ready(instance, &cause) && cause.code != ERROR_STORAGE;
    if (is_unready && !instance->was_unready) {
        log_line(LOG_LEVEL_ERROR, instance->name, "not ready: %s", cause.message);
    } else if (!is_unready && instance->was_unready && !instance->simulation->storage_is_failing) {
        log_line(LOG_LEVEL_INFO, instance->name, "ready again");
    }
    instance->was_unready = is_unready;
}

// ioredis waits for `loading:0`, and Valkey GLIDE for `role:master`.
static void write_info(void *user, struct buffer *out) {
    const struct instance *instance = user;
    buffer_printf(out,
                  "# Server\r\nsurvivald_version:%s\r\nname:%s\r\nprocess_id:%d\r\n\r\n"
                  "# Clients\r\nconnected_clients:%zu\r\n\r\n# Persistence\r\nloading:0\r\n\r\n"
                  "# Replication\r\nrole:master\r\nconnected_slaves:0\r\n",
                  SURVIVALD_VERSION, instance->name, (int)getpid(),
                  instance->clients.roster.open_count);
    struct text report = buffer_text(&instance->files.last_reload);
    if (report.size > 0) {
        buffer_printf(out, "\r\n# Config\r\nlast_reload:%.*s\r\n", (int)report.size, report.data);
    }
}

// The middle of a command cannot be committed, and is not shown either.
static uint64_t write_metrics(void *user, struct buffer *out) {
    struct instance *instance = user;
    metrics_write(instance, out);
    alarm_ring(&instance->alarm);
    return dispatcher_is_busy(&instance->dispatcher) || instance->simulation->storage_is_failing
               ? 0
               : storage_await(instance->storage, storage_ticket_for_now(instance->storage));
}

static bool is_committed(void *instance, uint64_t ticket) {
    return storage_done(((struct instance *)instance)->storage) >= ticket;
}

static bool ask_history(void *instance, struct session *session, enum reply_encoding encoding,
                        const struct history_query *query, struct error *error) {
    return history_ask(((struct instance *)instance)->history, session, encoding, query, error);
}

bool instance_listen(struct instance *instance, uv_loop_t *loop, size_t descriptor_budget,
                     struct error *error) {
    struct simulation *simulation = instance->simulation;
    instance->calls = (struct daemon_calls){instance,
                                            reload,
                                            check_game_is_quiet,
                                            check_storage,
                                            has_password,
                                            check_password,
                                            write_info,
                                            write_metrics,
                                            is_committed,
                                            check_ready,
                                            .ask_history = ask_history,
                                            .log = log_command};
    clients_init(&instance->clients, instance->name, simulation, &instance->calls, &instance->alarm,
                 descriptor_budget);
    feed_init(&instance->feed, simulation);
    instance->game =
        (struct game){instance->name, simulation, .is_attached = simulation->attach_timeout_ms > 0};
    instance->pacing = (struct pacing){instance->name, simulation, &instance->feed};
    instance->dispatcher = (struct dispatcher){simulation, &instance->clients.roster,
                                               &instance->feed, &instance->game, instance->storage};
    instance_log_decision(instance, true);
    return listener_open(&instance->listener, loop, instance->files.socket_path.string,
                         &instance->clients, error);
}

void instance_free(struct instance *instance) {
    dispatcher_free(&instance->dispatcher);
    game_free(&instance->game);
    feed_free(&instance->feed);
    storage_close(instance->storage);
    history_destroy(instance->history);
    simulation_destroy(instance->simulation);
    config_destroy(instance->files.first_config);
    buffer_free(&instance->files.last_reload);
    explicit_bzero(&instance->files.passwords, sizeof instance->files.passwords);
    explicit_bzero(&instance->files.new_password, sizeof instance->files.new_password);
}
