#include "history/segments.h"

#include "history/briefs.h"
#include "rules/interpreter.h"

// A row of postings is for the actors whose hashes give one bucket. Each posting has two more bytes
// of the hash, and then the pack's place in the segment.
enum { BUCKETS = 32, POSTING_SIZE = 3, RECENT_ACTORS = 256 };

static size_t bucket_of(uint64_t hash) {
    return (size_t)(hash >> 16) % BUCKETS;
}

// A bucket's rows lie together, so that a search of many segments reads few pages.
static int64_t row_of(size_t bucket, int64_t segment) {
    return (int64_t)bucket * FIRST_PLAIN_PACK + segment;
}

static void add_postings(const struct pack *pack, struct buffer *buckets) {
    uint64_t recent[RECENT_ACTORS] = {0};
    struct text lines = pack_lines(pack);
    for (struct line line; pack_next(pack, &lines, &line);) {
        struct text rest = line.fields;
        struct line_field field;
        if (!line_next_field(&rest, &field) || field.column != ENTRY_ACTOR) {
            continue;
        }
        uint64_t hash = text_hash((struct text){line.fields.data, line.fields.size - rest.size}, 0);
        if (recent[hash % RECENT_ACTORS] != hash) {
            recent[hash % RECENT_ACTORS] = hash;
            const uint8_t posting[POSTING_SIZE] = {(uint8_t)hash, (uint8_t)(hash >> 8),
                                                   (uint8_t)(pack->number % SEGMENT_PACKS)};
            buffer_append(&buckets[bucket_of(hash)], posting, sizeof posting);
        }
    }
}

void segments_delete(struct history_file *file, int64_t first, int64_t end) {
    (void)file_step(file, FILE_QUERY(file, "DELETE FROM segments WHERE number >= ? AND number < ?",
                                     first, end));
    bool had_any = !file->has_failed && sqlite3_changes(file->database) > 0;
    (void)file_step(file, FILE_QUERY(file, "DELETE FROM briefs WHERE segment >= ? AND segment < ?",
                                     first, end));
    for (size_t i = 0; had_any && i < BUCKETS; i++) {
        (void)file_step(file,
                        FILE_QUERY(file, "DELETE FROM postings WHERE number >= ? AND number < ?",
                                   row_of(i, first), row_of(i, end)));
    }
}

// Frees the bytes. With none there is no row.
static void insert_bytes(struct history_file *file, sqlite3_stmt *row, struct buffer *bytes) {
    if (row != NULL && bytes->size > 0) {
        (void)sqlite3_bind_blob64(row, 2, bytes->data, bytes->size, SQLITE_STATIC);
        (void)file_step(file, row);
    }
    file_free_buffer(file, bytes);
}

void segment_index(struct history_file *file, int64_t segment) {
    struct buffer buckets[BUCKETS] = {0};
    struct buffer briefs = {0};
    struct extent extent = {0};
    struct pack pack = {0};
    for (int64_t place = 0; place < SEGMENT_PACKS; place++) {
        if (pack_load(file, segment * SEGMENT_PACKS + place, &pack)) {
            extent_merge(&extent, &pack.extent);
            add_postings(&pack, buckets);
            if (pack.extent.types & TYPE_BIT(TYPE_DIED)) {
                briefs_of_pack(&pack, &briefs);
            }
        }
    }
    buffer_free(&pack.text);
    segments_delete(file, segment, segment + 1);
    if (extent.types != 0) {
        (void)file_step(file, FILE_QUERY(file, "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)",
                                         segment, extent.first_entry, extent.last_entry,
                                         extent.first_ms, extent.last_ms, (int64_t)extent.types));
    }
    for (size_t i = 0; i < BUCKETS; i++) {
        insert_bytes(file,
                     FILE_QUERY(file, "INSERT INTO postings VALUES (?, ?)", row_of(i, segment)),
                     &buckets[i]);
    }
    insert_bytes(file, FILE_QUERY(file, "INSERT INTO briefs VALUES (?, ?)", segment), &briefs);
}

struct pack_set segment_packs_with(struct history_file *file, int64_t segment, struct text actor) {
    struct pack_set packs = {0};
    uint64_t hash = text_hash(actor, 0);
    sqlite3_stmt *row = FILE_QUERY(file, "SELECT bytes FROM postings WHERE number = ?",
                                   row_of(bucket_of(hash), segment));
    struct text bytes = file_step(file, row) ? statement_bytes(row, 0) : text_of("");
    for (size_t at = 0; at + POSTING_SIZE <= bytes.size; at += POSTING_SIZE) {
        const uint8_t *posting = (const uint8_t *)bytes.data + at;
        if (posting[0] == (uint8_t)hash && posting[1] == (uint8_t)(hash >> 8)) {
            bit_put(packs.words, posting[2], true);
        }
    }
    (void)sqlite3_reset(row);
    return packs;
}

void segments_brief_deaths(struct history_file *file, int64_t since_ms, int64_t until_ms,
                           struct buffer *out) {
    sqlite3_stmt *row = FILE_QUERY(file,
                                   "SELECT bytes FROM briefs JOIN segments ON number = segment "
                                   "WHERE last_ms >= ? AND first_ms <= ?",
                                   since_ms, until_ms);
    while (file_step(file, row)) {
        struct text bytes = statement_bytes(row, 0);
        buffer_append(out, bytes.data, bytes.size - bytes.size % sizeof(struct death));
    }
    struct pack pack = {0};
    int64_t last = shelf_last_pack(file, SHELF_DEATHS);
    for (int64_t next = last - last % SEGMENT_PACKS; next <= last; next++) {
        if (pack_load(file, next, &pack) && pack.extent.last_ms >= since_ms) {
            briefs_of_pack(&pack, out);
        }
    }
    buffer_free(&pack.text);
}

int64_t shelf_last_pack(struct history_file *file, enum shelf shelf) {
    return file_integer(
        file,
        FILE_QUERY(file, "SELECT CASE WHEN ? THEN last_pack ELSE last_death_pack END FROM progress",
                   shelf),
        shelf_first_pack(shelf));
}
