#include "soak/disk.h"

#include "base/error.h"
#include "tool/wall_clock.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// A filter cannot be taken off again, so these last as long as the process.
static int notifications;
static _Atomic int64_t held_until_ns;

static void *pass_calls_on(void *unused) {
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(notifications, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
            if (errno == EINTR || errno == ENOENT) { // ENOENT: the caller has been killed
                continue;
            }
            (void)close(notifications); // the calls now fail, which is better than hanging
            return unused;
        }
        while (now_ns() < held_until_ns) {
            sleep_until(now_ns() + NS_PER_MS);
        }
        struct seccomp_notif_resp answer = {call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        (void)ioctl(notifications, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

bool disk_take_control(bool holds_writes) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fsync, 6, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fdatasync, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, holds_writes ? SYS_pwrite64 : SYS_fsync, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pwritev2, 0, 2),
        // Its flags may ask for a sync.
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, holds_writes ? 0 : RWF_DSYNC, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };
    struct sock_fprog program = {COUNT_OF(filter), filter};
    pthread_t thread;
    (void)prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    notifications = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                 SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    if (notifications >= 0 && pthread_create(&thread, NULL, pass_calls_on, NULL) == 0) {
        return pthread_detach(thread) == 0;
    }
    (void)close(notifications);
    return false;
}

void disk_hold_until(int64_t time_ns) {
    held_until_ns = time_ns;
}
