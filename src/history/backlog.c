#include "history/backlog.h"

#include <stdlib.h>

enum { MB = 1 << 20, DELIVERY_SIZE = MB, BATCH_SIZE = 32 << 10, MOST_RECOVERED_SIZE = 64 * MB };

static const size_t room_for[] = {
    [WORTH_DETAIL] = (size_t)5 * MB,
    [WORTH_EVENT] = (size_t)7 * MB,
    [WORTH_DEAD_ACTOR] = (size_t)32 * MB,
    [WORTH_DEATH] = (size_t)128 * MB,
};

void backlog_free(struct backlog *backlog) {
    while (backlog->first != NULL) {
        backlog_drop_delivered(backlog, (struct delivery){backlog->first, 1});
    }
    buffer_free(&backlog->open);
}

void backlog_count_dropped(struct backlog *backlog, size_t count) {
    backlog->open_dropped += count;
    backlog->dropped += count;
}

bool backlog_admit(struct backlog *backlog, enum worth worth, size_t count) {
    if (backlog_size(backlog) < room_for[worth] + backlog->extra_room) {
        return true;
    }
    backlog_count_dropped(backlog, count);
    return false;
}

void backlog_excuse_recovered(struct backlog *backlog) {
    size_t size = backlog_size(backlog);
    size = size < MOST_RECOVERED_SIZE ? size : MOST_RECOVERED_SIZE;
    backlog->extra_room = size > backlog->extra_room ? size : backlog->extra_room;
}

static bool append_batch(struct backlog *backlog, const struct batch *header, const char *entries) {
    struct batch *batch = malloc(sizeof *batch + header->size);
    if (batch == NULL) {
        return false;
    }
    *batch = *header;
    batch->serial = ++backlog->last_serial;
    memcpy(batch->entries, entries, header->size);
    *(backlog->last != NULL ? &backlog->last->next : &backlog->first) = batch;
    backlog->last = batch;
    backlog->batches_size += sizeof *batch + batch->size;
    return true;
}

// With no memory for a batch, the entries stay where they are.
static void cut_batch(struct backlog *backlog) {
    const struct batch header = {
        .commit = UINT64_MAX, .dropped = backlog->open_dropped, .size = backlog->open.size};
    if (append_batch(backlog, &header, buffer_text(&backlog->open).data)) {
        backlog->open.size = backlog->open_dropped = 0;
        if (backlog->first_unsealed == NULL) {
            backlog->first_unsealed = backlog->last;
        }
    }
}

void backlog_end_entry(struct backlog *backlog) {
    entry_end(&backlog->open);
    if (backlog->open.failed) {
        backlog->open.failed = false;
        backlog->open.size = backlog->entry_start;
        backlog_count_dropped(backlog, 1);
    } else if (backlog->open.size >= BATCH_SIZE) {
        cut_batch(backlog);
    }
}

void backlog_seal(struct backlog *backlog, uint64_t commit, int64_t unix_ms, bool is_recovered) {
    // While the file is away and the backlog full, a count alone must not make it grow for ever.
    if (backlog->open.size > 0 || backlog->first_unsealed != NULL ||
        backlog_size(backlog) < room_for[WORTH_DETAIL]) {
        cut_batch(backlog);
    }
    for (struct batch *batch = backlog->first_unsealed; batch != NULL; batch = batch->next) {
        batch->commit = commit;
        batch->unix_ms = unix_ms;
        batch->is_recovered = is_recovered;
    }
    backlog->first_unsealed = NULL;
}

struct delivery backlog_deliver(const struct backlog *backlog, uint64_t done_commit) {
    struct delivery delivery = {backlog->first, 0};
    size_t size = 0;
    uint64_t commit = 0;
    for (const struct batch *batch = backlog->first;
         batch != NULL && batch->commit <= done_commit &&
         (size < DELIVERY_SIZE || batch->commit == commit);
         batch = batch->next) {
        delivery.count++;
        size += batch->size;
        commit = batch->commit;
    }
    return delivery;
}

void backlog_drop_delivered(struct backlog *backlog, struct delivery delivery) {
    assert(delivery.count == 0 || delivery.first == backlog->first);
    for (size_t i = 0; i < delivery.count; i++) {
        struct batch *batch = backlog->first;
        backlog->first = batch->next;
        backlog->batches_size -= sizeof *batch + batch->size;
        free(batch);
    }
    if (backlog->extra_room > backlog_size(backlog)) {
        backlog->extra_room = backlog_size(backlog);
    }
    backlog->last = backlog->first != NULL ? backlog->last : NULL;
}

bool backlog_save(const struct backlog *backlog, uint64_t commit, uint64_t *saved_serial,
                  size_t wanted_size, struct buffer *out) {
    size_t start = out->size;
    for (const struct batch *batch = backlog->first; batch != NULL && batch->commit <= commit;
         batch = batch->next) {
        if (batch->serial <= *saved_serial) {
            continue;
        }
        if (out->size - start >= wanted_size) {
            return true;
        }
        *saved_serial = batch->serial;
        encode_unsigned(out, batch->commit);
        encode_unsigned(out, (uint64_t)batch->unix_ms);
        encode_unsigned(out, batch->dropped);
        encode_text(out, (struct text){batch->entries, batch->size});
    }
    return false;
}

void backlog_load(struct backlog *backlog, struct text saved) {
    for (struct decoder in = {saved}; in.rest.size > 0;) {
        struct batch header = {.commit = decode_unsigned(&in, UINT64_MAX), .is_recovered = true};
        header.unix_ms = (int64_t)decode_unsigned(&in, INT64_MAX);
        header.dropped = decode_unsigned(&in, INT64_MAX);
        struct text entries = decode_text(&in, SIZE_MAX);
        header.size = entries.size;
        if (in.failed || !append_batch(backlog, &header, entries.data)) {
            return;
        }
    }
}
