#include "soak/scratch.h"

#include "tool/files.h"
#include "tool/wall_clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRATCH_LOG "soak.log"

enum { POLLS_PER_S = 500, DYING_S = 3, LOG_TAIL_SIZE = 400, EXIT_NOT_EXECUTED = 127 };

struct path scratch_path(const struct scratch *scratch, const char *name) {
    struct path path;
    struct error unused; // scratch_create has left room
    (void)path_format(&path, &unused, "%s/%s", scratch->folder.string, name);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

// The pipe closes once the soak and its daemon have both gone, even by SIGKILL.
static _Noreturn void be_janitor(const struct scratch *scratch, int pipe) {
    sigset_t all;
    char byte = 0;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, NULL);
    (void)setsid();
    (void)!read(pipe, &byte, 1);
    _exit(nftw(scratch->folder.string, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0);
}

bool scratch_create(struct scratch *scratch, struct error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent != NULL && parent[0] == '/' ? parent : "/tmp";
    int ends[2];
    if (strlen(parent) > 64) {
        return FAIL(error, ERROR_INVALID, "TMPDIR is too long for a socket's path: %s",
                    SHOW(text_of(parent)));
    }
    if (!path_format(&scratch->folder, error, "%s/survival-soak-XXXXXX", parent) ||
        pipe(ends) != 0 || mkdtemp(scratch->folder.string) == NULL) {
        return FAIL(error, ERROR_INVALID, "cannot make a scratch folder in %s: %s",
                    SHOW(text_of(parent)), strerror(errno));
    }
    // Under systemd, the scratch daemon must not speak for the unit that runs the soak.
    (void)unsetenv("NOTIFY_SOCKET");
    (void)signal(SIGCHLD, SIG_DFL);
    scratch->janitor = fork();
    if (scratch->janitor == 0) {
        (void)close(ends[1]);
        be_janitor(scratch, ends[0]);
    }
    (void)close(ends[0]);
    scratch->janitor_pipe = ends[1];
    if (scratch->janitor < 0) {
        error_set(error, ERROR_INVALID, "cannot start a process: %s", strerror(errno));
        (void)rmdir(scratch->folder.string);
    }
    return scratch->janitor > 0;
}

void scratch_remove(struct scratch *scratch) {
    struct error unused;
    (void)scratch_stop(scratch, SIGKILL, &unused);
    if (scratch->janitor > 0) {
        (void)close(scratch->janitor_pipe);
        (void)waitpid(scratch->janitor, NULL, 0);
        scratch->janitor = 0;
    }
}

bool scratch_write(const struct scratch *scratch, const char *name, const struct buffer *text,
                   struct error *error) {
    return file_write(scratch_path(scratch, name).string, text, error);
}

// The last bytes of a file, with a terminator. Empty if it cannot be read.
static void read_end(const char *path, char *data, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    (void)fstat(file, &status);
    off_t room = (off_t)size - 1;
    ssize_t count = pread(file, data, size - 1, status.st_size > room ? status.st_size - room : 0);
    data[count > 0 ? count : 0] = '\0';
    (void)close(file);
}

// False if the daemon still runs.
static bool reap(struct scratch *scratch, int *status, struct error *error) {
    char log[LOG_TAIL_SIZE];
    if (waitpid(scratch->daemon, status, WNOHANG) == 0) {
        return false;
    }
    scratch->daemon = 0;
    read_end(scratch_path(scratch, SCRATCH_LOG).string, log, sizeof log);
    struct text tail = text_without_line_end(text_of(log));
    const char *line_end = memrchr(tail.data, '\n', tail.size);
    tail = text_from(tail, line_end != NULL ? (size_t)(line_end + 1 - tail.data) : 0);
    if (WIFSIGNALED(*status)) {
        error_set(error, ERROR_INVALID, "survivald ended on signal %d (%s); its log ends: %s",
                  WTERMSIG(*status), strsignal(WTERMSIG(*status)), SHOW(tail));
    } else if (WEXITSTATUS(*status) == EXIT_NOT_EXECUTED && tail.size == 0) {
        error_set(error, ERROR_INVALID, "there is no survivald beside survivalctl or in PATH");
    } else {
        error_set(error, ERROR_INVALID, "survivald exited with status %d; its log ends: %s",
                  WEXITSTATUS(*status), SHOW(tail));
    }
    return true;
}

static struct path program_beside_us(void) {
    struct path own = {0};
    struct path program = {0};
    struct error unused;
    (void)!readlink("/proc/self/exe", own.string, sizeof own.string - 1);
    (void)path_format(&program, &unused, "%s/survivald", dirname(own.string));
    return program;
}

static bool launch(struct scratch *scratch, struct error *error) {
    struct path program = program_beside_us();
    struct path config = scratch_path(scratch, SCRATCH_CONFIG);
    struct path log_path = scratch_path(scratch, SCRATCH_LOG);
    char *arguments[] = {"survivald", config.string, NULL};
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        // Its own group keeps the terminal's Ctrl-C from it.
        int log = open(log_path.string, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
            dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0) {
            (void)execv(program.string, arguments);
            (void)execvp(arguments[0], arguments);
        }
        _exit(EXIT_NOT_EXECUTED);
    }
    scratch->daemon = child > 0 ? child : 0;
    return child > 0 || FAIL(error, ERROR_INVALID, "cannot start survivald: %s", strerror(errno));
}

bool scratch_connect(const struct scratch *scratch, struct client *client, struct error *error) {
    struct address address = {scratch_path(scratch, SCRATCH_SOCKET)};
    return client_connect(client, &address, PATIENCE_S * 1000, error);
}

bool scratch_start(struct scratch *scratch, struct client *client, struct error *error) {
    int status = 0;
    bool runs = launch(scratch, error);
    for (int poll = 0; runs && poll < PATIENCE_S * POLLS_PER_S; poll++) {
        if (scratch_connect(scratch, client, error)) {
            return true;
        }
        runs = !reap(scratch, &status, error);
        sleep_until(now_ns() + NS_PER_S / POLLS_PER_S);
    }
    return runs && FAIL(error, ERROR_INVALID, "survivald did not listen within %d s", PATIENCE_S);
}

void scratch_signal(const struct scratch *scratch, int signal_number) {
    pid_t daemon = scratch->daemon;
    if (daemon > 0) {
        (void)kill(daemon, signal_number);
    }
}

static bool await_end(struct scratch *scratch, int wait_s, int *status, struct error *error) {
    for (int poll = 0; scratch->daemon > 0 && poll < wait_s * POLLS_PER_S; poll++) {
        if (reap(scratch, status, error)) {
            return true;
        }
        sleep_until(now_ns() + NS_PER_S / POLLS_PER_S);
    }
    return false;
}

bool scratch_has_ended(struct scratch *scratch, struct error *error) {
    int status = 0;
    return await_end(scratch, DYING_S, &status, error);
}

bool scratch_stop(struct scratch *scratch, int signal_number, struct error *error) {
    int status = 0;
    for (; scratch->daemon > 0; signal_number = SIGKILL) {
        scratch_signal(scratch, signal_number);
        (void)await_end(scratch, PATIENCE_S, &status, error);
    }
    return status == 0;
}

static struct path process_path(const struct scratch *scratch, const char *name) {
    struct path path;
    (void)snprintf(path.string, sizeof path.string, "/proc/%d/%s", (int)scratch->daemon, name);
    return path;
}

static int64_t file_size(const struct scratch *scratch, const char *name) {
    struct stat status;
    return stat(scratch_path(scratch, name).string, &status) == 0 ? status.st_size : 0;
}

bool scratch_sample(const struct scratch *scratch, struct resource_sample *sample) {
    enum { SIZE, RESIDENT, OF_FILES, TEXT, LIBRARIES, DATA, FIELDS };
    char line[128];
    char *rest = line;
    int64_t bytes[FIELDS];
    read_end(process_path(scratch, "statm").string, line, sizeof line);
    for (int field = 0; field < FIELDS; field++) {
        bytes[field] = strtoll(rest, &rest, 10) * sysconf(_SC_PAGESIZE);
    }
    *sample = (struct resource_sample){
        .memory_bytes = bytes[RESIDENT] - bytes[OF_FILES],
        .allocated_bytes = bytes[DATA],
        .store_bytes = file_size(scratch, SCRATCH_STORE) +
                       file_size(scratch, SCRATCH_STORE "-wal") +
                       file_size(scratch, SCRATCH_STORE "-last"),
    };
    DIR *descriptors = opendir(process_path(scratch, "fd").string);
    if (descriptors == NULL) {
        return false;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(descriptors)) != NULL;) {
        sample->descriptors += entry->d_name[0] != '.';
    }
    (void)closedir(descriptors);
    return bytes[RESIDENT] > 0;
}

bool scratch_is_asleep(const struct scratch *scratch) {
    char status[128];
    read_end(process_path(scratch, "stat").string, status, sizeof status);
    return strstr(status, ") S ") != NULL;
}
