#include "history/write.h"

#include "history/censor.h"
#include "history/segments.h"
#include "history/trim.h"

enum { UNKNOWN = -1 };

struct writer {
    struct history_file *file;
    int64_t last_entry;
    int64_t unix_ms, time_ms; // of the entry that was last taken up
    uint64_t dropped;         // and not yet said
    struct pack packs[SHELF_COUNT];
    bool has_news[SHELF_COUNT];
    size_t untrimmed_size;
    struct buffer fields;
    // An erasure reads the whole file, so it waits for any others.
    bool is_erasing;
    struct erased_ids erased;
};

static void open_packs(struct writer *writer) {
    for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        (void)pack_load(writer->file, shelf_last_pack(writer->file, shelf), &writer->packs[shelf]);
    }
}

static void store_pack(struct writer *writer, enum shelf shelf) {
    if (writer->has_news[shelf]) {
        writer->has_news[shelf] = false;
        pack_store(writer->file, &writer->packs[shelf]);
    }
}

// The file is whole after this, and can be searched.
static void store_packs(struct writer *writer) {
    store_pack(writer, SHELF_DEATHS);
    store_pack(writer, SHELF_PLAIN);
    (void)file_step(
        writer->file,
        FILE_QUERY(writer->file,
                   "UPDATE progress SET last_entry = ?, last_death_pack = ?, last_pack = ?",
                   writer->last_entry, writer->packs[SHELF_DEATHS].number,
                   writer->packs[SHELF_PLAIN].number));
}

static void begin_next_pack(struct writer *writer, enum shelf shelf) {
    struct pack *pack = &writer->packs[shelf];
    store_pack(writer, shelf);
    writer->untrimmed_size += pack->text.size;
    pack_clear(pack, pack->number + 1);
    if (pack->number % SEGMENT_PACKS == 0) {
        segment_index(writer->file, pack->number / SEGMENT_PACKS - 1);
    }
    if (writer->untrimmed_size > (size_t)PAGES_BETWEEN_TRIMS * HISTORY_PAGE_SIZE / 4 * 3) {
        writer->untrimmed_size = 0;
        (void)trim_by_size(writer->file, writer->last_entry);
    }
}

static void finish_erasure(struct writer *writer) {
    store_packs(writer);
    censor_packs(writer->file, &writer->erased);
    open_packs(writer);
    erased_ids_free(&writer->erased);
    writer->is_erasing = false;
}

static void add_line(struct writer *writer, enum entry_type type) {
    const struct text fields = buffer_text(&writer->fields);
    // An erased id may play again.
    if (writer->is_erasing && censor_concerns(&writer->erased, fields)) {
        finish_erasure(writer);
    }
    const struct line line = {writer->last_entry + 1, writer->unix_ms, type, fields};
    enum shelf shelf = type_is_death(type) ? SHELF_DEATHS : SHELF_PLAIN;
    if (!pack_suits(&writer->packs[shelf], &line)) {
        begin_next_pack(writer, shelf);
    }
    pack_add(&writer->packs[shelf], &line);
    writer->has_news[shelf] = true;
    writer->last_entry++;
}

// The table of lives has the play so far of the roaming players who have left. This takes a row out
// of it, and gives the length of the whole life if that is known.
static int64_t take_life(struct history_file *file, int64_t hash, const struct entry_value *value) {
    int64_t earlier_ms = file_integer(
        file, FILE_QUERY(file, "SELECT played_ms FROM lives WHERE hash = ?", hash), UNKNOWN);
    if (earlier_ms != UNKNOWN) {
        (void)file_step(file, FILE_QUERY(file, "DELETE FROM lives WHERE hash = ?", hash));
    }
    if (value->column == ENTRY_PART_LIFE_MS) {
        return earlier_ms != UNKNOWN ? earlier_ms + value->integer : UNKNOWN;
    }
    return value->column == ENTRY_WHOLE_LIFE_MS ? value->integer : UNKNOWN;
}

static void follow_life(struct writer *writer, const struct entry_head *head,
                        const struct entry_value *value) {
    int64_t hash = (int64_t)text_hash(head->actor, 0);
    int64_t lived_ms = take_life(writer->file, hash, value);
    if (lived_ms != UNKNOWN && head->type == TYPE_DIED) {
        line_put_integer(&writer->fields, ENTRY_LIVED_MS, lived_ms);
    } else if (lived_ms != UNKNOWN) {
        (void)file_step(writer->file, FILE_QUERY(writer->file, "INSERT INTO lives VALUES (?, ?, ?)",
                                                 hash, lived_ms, writer->unix_ms));
    }
}

static void add_to_erasure(struct writer *writer, struct text text, enum erased_kind kind) {
    bool good = writer->is_erasing || erased_ids_init(&writer->erased, (uint64_t)writer->unix_ms);
    writer->is_erasing = true;
    if (!good || !erased_ids_add(&writer->erased, text, kind)) {
        file_fail(writer->file, "out of memory");
    }
    if (kind != ERASED_NOWHERE) {
        (void)take_life(writer->file, (int64_t)text_hash(text, 0),
                        &(struct entry_value){ENTRY_NO_LIFE});
    }
}

static void write_entry(struct writer *writer, const struct entry_head *head, struct decoder *in) {
    writer->time_ms = head->time_ms;
    writer->fields.size = 0;
    if (head->actor.size > 0) {
        line_put_text(&writer->fields, ENTRY_ACTOR, head->actor);
    }
    line_put_integer(&writer->fields, ENTRY_TIME_MS, head->time_ms);
    for (struct entry_value value; entry_decode_value(in, &value);) {
        if (value.column < ENTRY_COLUMN_COUNT) {
            line_put_value(&writer->fields, &value);
        } else {
            follow_life(writer, head, &value);
        }
    }
    if (head->type > TYPE_ERASURE) {
        add_to_erasure(writer, head->actor, (enum erased_kind)(head->type - TYPE_ERASURE));
    } else {
        add_line(writer, (enum entry_type)head->type);
    }
}

static void write_batch(struct writer *writer, const struct batch *batch) {
    struct decoder in = {{batch->entries, batch->size}};
    writer->unix_ms = batch->unix_ms;
    writer->dropped += batch->dropped;
    for (struct entry_head head; !writer->file->has_failed && entry_decode_head(&in, &head);) {
        write_entry(writer, &head, &in);
    }
}

static void write_dropped(struct writer *writer) {
    writer->fields.size = 0;
    line_put_integer(&writer->fields, ENTRY_TIME_MS, writer->time_ms);
    line_put_integer(&writer->fields, ENTRY_COUNT, (int64_t)writer->dropped);
    add_line(writer, TYPE_DROPPED);
}

// Whether the file had this batch before the crash. A store that was put back uses the same numbers
// for other commits, but those are later than the file's last write.
static bool has_batch(struct history_file *file, const struct batch *batch, const char *store_id) {
    sqlite3_stmt *progress = FILE_QUERY(
        file, "SELECT 1 FROM progress WHERE last_commit >= ? AND unix_ms >= ? AND store_id = ?",
        (int64_t)batch->commit, batch->unix_ms);
    statement_bind(progress, 3, text_of(store_id));
    return file_integer(file, progress, 0) != 0;
}

// Gives the last batch that it wrote, or NULL.
static const struct batch *write_delivery(struct writer *writer, struct delivery delivery,
                                          const char *store_id) {
    const struct batch *batch = NULL;
    const struct batch *written = NULL;
    open_packs(writer);
    // The last batch's `next` belongs to the other thread.
    for (size_t i = 0; i < delivery.count; i++) {
        batch = i == 0 ? delivery.first : batch->next;
        if (!batch->is_recovered || !has_batch(writer->file, batch, store_id)) {
            write_batch(writer, batch);
            written = batch;
        }
    }
    if (writer->dropped > 0) {
        write_dropped(writer);
    }
    if (writer->is_erasing) {
        finish_erasure(writer);
    }
    if (written != NULL) {
        store_packs(writer);
    }
    buffer_free(&writer->packs[SHELF_DEATHS].text);
    buffer_free(&writer->packs[SHELF_PLAIN].text);
    file_free_buffer(writer->file, &writer->fields);
    return written;
}

bool write_batches(struct history_file *file, struct delivery delivery, const char *store_id,
                   int64_t now_unix_ms, bool trims_by_age) {
    struct writer writer = {file};
    file_run(file, "BEGIN IMMEDIATE");
    writer.last_entry =
        file_integer(file, file_statement(file, "SELECT last_entry FROM progress"), 0);
    const struct batch *written = write_delivery(&writer, delivery, store_id);
    if (written != NULL) {
        sqlite3_stmt *progress =
            FILE_QUERY(file, "UPDATE progress SET last_commit = ?, unix_ms = ?, store_id = ?",
                       (int64_t)written->commit,
                       now_unix_ms > written->unix_ms ? now_unix_ms : written->unix_ms);
        statement_bind(progress, 3, text_of(store_id));
        (void)file_step(file, progress);
    }
    bool is_on = file->limits.keep_ms > 0;
    bool is_too_old = is_on && trims_by_age && trim_by_age(file, now_unix_ms);
    bool is_too_large = is_on && trim_by_size(file, writer.last_entry);
    file_run(file, "COMMIT");
    return is_too_old || is_too_large;
}
