// Tells an open file from another that has taken its name.
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct file_identity {
    uint64_t inode; // 0: there is no such file
    uint32_t device_major, device_minor;
    uint64_t size;
    int64_t changed_s; // only if it was asked for
};

static inline struct file_identity identify_with(const char *path, unsigned more) {
    struct statx status = {0};
    (void)statx(AT_FDCWD, path, 0, STATX_INO | STATX_SIZE | more, &status);
    return (struct file_identity){status.stx_ino, status.stx_dev_major, status.stx_dev_minor,
                                  status.stx_size, status.stx_ctime.tv_sec};
}

// It does not ask for the file's times. Once they have been read, Linux stamps the next write
// exactly, and the sync after it may then have to write the inode too.
static inline struct file_identity identify(const char *path) {
    return identify_with(path, 0);
}

static inline bool is_same_file(struct file_identity a, struct file_identity b) {
    return a.inode != 0 && a.inode == b.inode && a.device_major == b.device_major &&
           a.device_minor == b.device_minor;
}
