// Preloaded into a daemon, this makes its disk slow. Each sync takes as many milliseconds as the
// file that $SYNC_DELAY_FILE names has bytes, so a test can change that at any time, and end a
// hang. With $SYNC_LOG_FILE, the path of all that is synced is appended there. With
// $SYNCS_BEFORE_CRASH, the daemon is killed in place of the sync after that many.
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static long now_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void delay(const char *path) {
    struct stat status;
    for (long start_ms = now_ms();
         stat(path, &status) == 0 && now_ms() - start_ms < status.st_size;) {
        (void)usleep(1000);
    }
}

static void note(const char *log_path, int descriptor) {
    char link[64];
    char path[4096];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t size = readlink(link, path, sizeof path);
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    (void)dprintf(log, "%.*s\n", size > 0 ? (int)size : 0, path);
    (void)close(log);
}

static int sync_as_told(long call, int descriptor) {
    static atomic_long count;
    const char *delay_path = getenv("SYNC_DELAY_FILE");
    const char *log_path = getenv("SYNC_LOG_FILE");
    const char *most = getenv("SYNCS_BEFORE_CRASH");
    if (most != NULL && count++ == strtol(most, NULL, 10)) {
        (void)raise(SIGKILL);
    }
    if (delay_path != NULL) {
        delay(delay_path);
    }
    if (log_path != NULL) {
        note(log_path, descriptor);
    }
    return (int)syscall(call, descriptor);
}

int fsync(int fd) {
    return sync_as_told(SYS_fsync, fd);
}

int fdatasync(int fildes) {
    return sync_as_told(SYS_fdatasync, fildes);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t pwritev2(int descriptor, const struct iovec *parts, int count, off_t offset, int flags) {
    ssize_t size = pwritev(descriptor, parts, count, offset);
    return size > 0 && (flags & RWF_DSYNC) && fdatasync(descriptor) != 0 ? -1 : size;
}
