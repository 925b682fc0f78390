// survivald: one loop, and an instance on it for each file.
#include "daemon/fallback.h"
#include "daemon/log.h"
#include "daemon/service.h"
#include "daemon/turn.h"
#include "version.h"

#include <fcntl.h>
#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

// Descriptors kept back from clients: for the loop, and for each instance's store, files and HTTP.
enum { PROCESS_DESCRIPTORS = 24, INSTANCE_DESCRIPTORS = 32, FEWEST_CLIENTS = 4, KEEP_GOING = -1 };

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

static const char usage[] =
    "Usage: survivald [FILE...] [--set section.key=value]...\n"
    "\n"
    "Runs the survival stats of a game server. Each INI file is one game instance.\n"
    "With no file, one instance runs on the built-in defaults.\n"
    "\n"
    "  --set section.key=value  override a setting or a rule, in every instance\n"
    "  -h, --help               show this text\n"
    "  -V, --version            show the version\n"
    "\n"
    "SIGHUP reloads the files. SIGTERM and SIGINT store everything and stop.\n"
    "Exit status: 0 stopped, 64 bad usage, 65 damaged store, 74 store not written,\n"
    "78 bad config, 1 anything else.\n";

struct daemon {
    uv_loop_t loop;
    struct instance *instances;
    struct turn *turns; // one for each instance
    size_t count;
    const char **overrides;
    size_t override_count;
    uv_signal_t signals[COUNT_OF(handled_signals)];
    struct service service;
};

// Gives an exit status, or KEEP_GOING.
static int parse_arguments(struct daemon *daemon, int argc, char **argv) {
    static const struct option options[] = {{"set", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    for (int option = 0; (option = getopt_long(argc, argv, "hV", options, NULL)) != -1;) {
        if (option == 's') {
            daemon->overrides[daemon->override_count++] = optarg;
        } else if (option == 'h' || option == 'V') {
            return fputs(option == 'h' ? usage : "survivald " SURVIVALD_VERSION "\n", stdout) < 0;
        } else {
            (void)fputs("Try 'survivald --help'.\n", stderr);
            return EX_USAGE;
        }
    }
    daemon->count = optind < argc ? (size_t)(argc - optind) : 1;
    daemon->instances = calloc(daemon->count, sizeof *daemon->instances);
    daemon->turns = calloc(daemon->count, sizeof *daemon->turns);
    for (size_t i = 0; daemon->instances != NULL && i < daemon->count; i++) {
        daemon->instances[i].files.source = (struct config_source){
            argv[(size_t)optind + i], text_of(""), daemon->overrides, daemon->override_count};
    }
    return daemon->instances != NULL && daemon->turns != NULL ? KEEP_GOING : EXIT_FAILURE;
}

// At the descriptor limit libuv drops clients without a word, so the client limit stays below it.
static size_t descriptor_budget(size_t instance_count) {
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        limit.rlim_cur = limit.rlim_max;
    }
    size_t share = limit.rlim_cur > PROCESS_DESCRIPTORS
                       ? (limit.rlim_cur - PROCESS_DESCRIPTORS) / instance_count
                       : 0;
    return share > INSTANCE_DESCRIPTORS + FEWEST_CLIENTS ? share - INSTANCE_DESCRIPTORS
                                                         : FEWEST_CLIENTS;
}

// No store is opened until every config is good, no port until every store is, and nothing is
// written until every port is.
static bool start_instances(struct daemon *daemon, struct error *error) {
    struct instance *instances = daemon->instances;
    size_t budget = descriptor_budget(daemon->count);
    bool good = true;
    for (size_t i = 0; good && i < daemon->count; i++) {
        good = instance_configure(&instances[i], error);
        for (size_t other = 0; good && other < i; other++) {
            good = config_check_distinct(
                instances[i].files.first_config, instances[i].files.source.path,
                instances[other].files.first_config, instances[other].files.source.path, error);
        }
    }
    for (size_t i = 0; good && i < daemon->count; i++) {
        good = instance_recover(&instances[i], error);
    }
    for (size_t i = 0; good && i < daemon->count; i++) {
        good = instance_listen(&instances[i], &daemon->loop, budget, error);
    }
    for (size_t i = 0; good && i < daemon->count; i++) {
        struct instance *each = &instances[i];
        good = turn_start(&daemon->turns[i], each, &daemon->loop, error) &&
               storage_start(each->storage, &each->alarm, error) &&
               history_start(each->history, each->storage, &each->clients, &each->alarm, error) &&
               fleet_link_start(&each->fleet_link, each->name, each->simulation, each->storage,
                                &each->alarm, error);
    }
    for (size_t i = 0; good && i < daemon->count; i++) {
        good = listener_open_socket(&instances[i].listener, error);
    }
    return good;
}

static void stop(struct daemon *daemon) {
    service_stopping(&daemon->service);
    for (size_t i = 0; i < daemon->count; i++) {
        listener_close(&daemon->instances[i].listener);
        turn_stop(&daemon->turns[i]);
    }
}

static void on_signal(uv_signal_t *handle, int number_of_signal) {
    struct daemon *daemon = handle->data;
    if (number_of_signal != SIGHUP) {
        stop(daemon);
        return;
    }
    for (size_t i = 0; i < daemon->count; i++) {
        daemon->turns[i].reload.asked_ns = uv_hrtime();
        alarm_ring(&daemon->instances[i].alarm);
    }
}

static int report(const struct error *error) {
    log_line(LOG_LEVEL_ERROR, NULL, "%s", error->message);
    service_failed(error->message);
    if (error->code == ERROR_CONFIG) {
        return EX_CONFIG;
    }
    return error->code == ERROR_STORE_DAMAGED ? EX_DATAERR : EXIT_FAILURE;
}

static int run(struct daemon *daemon) {
    struct error error;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, handled_signals[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
    bool has_started = start_instances(daemon, &error);
    if (has_started) {
        service_ready(&daemon->service, &daemon->loop, daemon->instances, daemon->count);
    } else {
        status = report(&error);
        stop(daemon);
    }
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < daemon->count; i++) {
        status = status == EXIT_SUCCESS && daemon->turns[i].stop_failed ? EX_IOERR : status;
        if (has_started && daemon->instances[i].files.are_refused) {
            fallback_remove(&daemon->instances[i].files.source);
        }
        instance_free(&daemon->instances[i]);
    }
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    }
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&daemon->loop) != 0) {
        log_line(LOG_LEVEL_ERROR, NULL, "teardown left a handle on the loop");
        return EX_SOFTWARE;
    }
    return status;
}

// Otherwise a socket or the store would take a closed one's number. The log would then be written
// into it, and libuv aborts rather than close it.
static void fill_standard_descriptors(void) {
    int descriptor = -1;
    do {
        descriptor = open("/dev/null", O_RDWR);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0) {
        (void)close(descriptor);
    }
}

int main(int argc, char **argv) {
    fill_standard_descriptors();
    (void)umask(0077);
#ifdef M_MMAP_THRESHOLD
    // glibc would raise this after the first snapshot, and keep a freed one in each thread's arena.
    (void)mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    // Its statistics would have every instance's threads take one lock for each allocation.
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    // Each connection would start with 20 pages of cache, which it never gives back.
    (void)sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);

    // A client that hangs up, or a file that is too large, is an error to handle.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    struct daemon daemon = {.overrides = calloc((size_t)argc + 1, sizeof *daemon.overrides)};
    int status = daemon.overrides != NULL ? parse_arguments(&daemon, argc, argv) : EXIT_FAILURE;
    if (status == KEEP_GOING) {
        int code = uv_loop_init(&daemon.loop);
        if (code != 0) {
            log_line(LOG_LEVEL_ERROR, NULL, "cannot start the loop: %s", uv_strerror(code));
        }
        status = code == 0 ? run(&daemon) : EXIT_FAILURE;
    }
    free(daemon.instances);
    free(daemon.turns);
    free((void *)daemon.overrides);
    return status;
}
