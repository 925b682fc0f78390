// The mark: the number of the last commit, kept at the start of NAME.db-last while a store is open.
// What follows a damaged commit looks as if it was never written, and this is how that is noticed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mark {
    int64_t file_id; // of its store; 0: no sound mark was found
    int64_t synced_commit;
    int64_t commit;  // this one is sure only until the machine stops
    int64_t boot_ms; // when the machine started, by the wall clock
    int64_t checksum;
};

// A blank mark is an empty file, or zeros.
enum mark_finding { MARK_MISSING, MARK_BLANK, MARK_WRITTEN };

struct mark mark_read(const char *path, enum mark_finding *finding);
// It is not synced, so on the disk it may lag.
void mark_write(int file, struct mark *mark);
bool mark_blank(int file);
bool mark_is_from_this_boot(const struct mark *mark);
