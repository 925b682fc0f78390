#include "store/mark.h"

#include "base/text.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BOOT_TOLERANCE_MS = 2000 };

static int64_t checksum(const struct mark *mark) {
    struct text fields = {(const char *)mark, offsetof(struct mark, checksum)};
    return (int64_t)text_hash(fields, 0);
}

// The boot id in /proc would be exact, but a sandbox may hide it.
static int64_t boot_ms(void) {
    struct timespec wall;
    struct timespec up;
    (void)clock_gettime(CLOCK_REALTIME, &wall);
    (void)clock_gettime(CLOCK_BOOTTIME, &up);
    return (int64_t)(wall.tv_sec - up.tv_sec) * 1000 + (wall.tv_nsec - up.tv_nsec) / 1000000;
}

struct mark mark_read(const char *path, enum mark_finding *finding) {
    struct mark mark = {0};
    FILE *file = fopen(path, "rbe");
    *finding = MARK_MISSING;
    if (file != NULL) {
        bool is_blank = fread(&mark, 1, sizeof mark, file) == 0 ||
                        memcmp(&mark, &(struct mark){0}, sizeof mark) == 0;
        *finding = is_blank ? MARK_BLANK : MARK_WRITTEN;
        (void)fclose(file);
    }
    return mark.checksum == checksum(&mark) ? mark : (struct mark){0};
}

void mark_write(int file, struct mark *mark) {
    mark->boot_ms = boot_ms();
    mark->checksum = checksum(mark);
    ssize_t ignored = pwrite(file, mark, sizeof *mark, 0);
    (void)ignored;
}

bool mark_blank(int file) {
    return pwrite(file, &(struct mark){0}, sizeof(struct mark), 0) >= 0;
}

bool mark_is_from_this_boot(const struct mark *mark) {
    int64_t now_ms = boot_ms();
    return mark->boot_ms > now_ms - BOOT_TOLERANCE_MS && mark->boot_ms < now_ms + BOOT_TOLERANCE_MS;
}
