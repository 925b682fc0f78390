#include "store/tail.h"

#include "base/codec.h"
#include "store/mark.h"

#include <assert.h>
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    TAIL_START = 4096, // so that syncing an entry does not write the mark's page too
    TAIL_SIZE = 256 << 10,
    LARGEST_COMMIT = TAIL_SIZE / 8, // a larger one is not worth writing twice
    MOST_ENTRY_OVERHEAD = sizeof(uint64_t) + MAX_UNSIGNED_SIZE,
};

bool tail_open_file(struct tail *tail, const char *path, struct error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) {
        return FAIL(error, ERROR_INVALID, "%s: %s", path, strerror(errno));
    }
    tail_close(tail);
    *tail = (struct tail){file, identify(path)};
    return true;
}

bool tail_wipe_file(struct tail *tail, struct error *error) {
    assert(tail->entries.size == 0);
    tail->identity.size = 0;
    return (ftruncate(tail->file, sizeof(struct mark)) == 0 && fsync(tail->file) == 0) ||
           FAIL(error, ERROR_INVALID, "%s", strerror(errno));
}

bool tail_is_in_place(const struct tail *tail, const char *path) {
    struct file_identity found = identify(path);
    return is_same_file(found, tail->identity) && found.size >= tail->identity.size;
}

void tail_close(struct tail *tail) {
    if (tail->file >= 0) {
        (void)close(tail->file);
    }
    buffer_free(&tail->entries);
}

void tail_empty(struct tail *tail) {
    tail->is_open = false;
    tail->entries.size = 0;
}

void tail_begin(struct tail *tail, uint64_t seed, uint64_t first_commit, bool syncs) {
    tail->is_open = true;
    tail->syncs = syncs;
    tail->seed = seed;
    tail->first_commit = first_commit;
}

// A synced commit is worth nothing after one that a power cut can take.
static bool can_take(const struct tail *tail, size_t size, bool syncs) {
    return tail->is_open && syncs == tail->syncs && size <= LARGEST_COMMIT &&
           tail->entries.size + MOST_ENTRY_OVERHEAD + size < TAIL_SIZE;
}

// Unlike fdatasync, the flag syncs only the bytes that are written.
static bool write_entries_from(const struct tail *tail, size_t start) {
    for (ssize_t written = 0; start < tail->entries.size; start += (size_t)written) {
        struct iovec rest = {tail->entries.data + start, tail->entries.size - start};
        written = pwritev2(tail->file, &rest, 1, (off_t)(TAIL_START + start),
                           tail->syncs ? RWF_DSYNC : 0);
        if (written <= 0) {
            return false;
        }
    }
    return true;
}

bool tail_append(struct tail *tail, uint64_t commit, struct text records, bool syncs) {
    struct buffer *entries = &tail->entries;
    size_t start = entries->size;
    if (!can_take(tail, records.size, syncs) ||
        !buffer_reserve(entries, MOST_ENTRY_OVERHEAD + records.size)) {
        entries->failed = false;
        return false;
    }
    uint64_t checksum = text_hash(records, tail->seed + commit);
    buffer_append(entries, &checksum, sizeof checksum);
    encode_text(entries, records);
    if (!write_entries_from(tail, start)) {
        entries->size = start;
        return false;
    }
    if (tail->identity.size < TAIL_START + entries->size) {
        tail->identity.size = TAIL_START + entries->size;
    }
    return true;
}

bool tail_read_file(const char *path, struct buffer *entries, struct error *error) {
    if (!buffer_reserve(entries, TAIL_SIZE)) {
        return FAIL_NO_MEMORY(error);
    }
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file >= 0 ? pread(file, entries->data, TAIL_SIZE, TAIL_START) : -1;
    bool good =
        size >= 0 || errno == ENOENT || FAIL(error, ERROR_INVALID, "%s: %s", path, strerror(errno));
    entries->size = size > 0 ? (size_t)size : 0;
    if (file >= 0) {
        (void)close(file);
    }
    return good;
}

bool tail_next(struct tail_cursor *cursor, struct text *records) {
    struct decoder in = {cursor->rest};
    uint64_t checksum = 0;
    decode_into(&in, &checksum, sizeof checksum);
    *records = decode_text(&in, LARGEST_COMMIT);
    if (records->size == 0 || checksum != text_hash(*records, cursor->seed + cursor->commit)) {
        return false;
    }
    cursor->rest = in.rest;
    cursor->commit++;
    return true;
}
