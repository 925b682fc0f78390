#include "history/pack.h"

// When SQLite moves rows between pages, it can leave copies of them in the gaps, out of an
// erasure's reach. So every pack is padded to fill its page, and whole overflow pages. The sizes
// are from SQLite's file format, less the most that the row's other columns can take.
enum {
    FIRST_PAGE_ROOM = HISTORY_PAGE_SIZE - 35 - 53,
    OVERFLOW_PAGE_ROOM = HISTORY_PAGE_SIZE - 4,
    MOST_PADDING = HISTORY_PAGE_SIZE / 8, // rather than have more, a small pack takes another page
    SMALL_PACK_SIZE = 4 * HISTORY_PAGE_SIZE,
    USUAL_LINE_OVERHEAD = 40,
    LABEL_SIZE = sizeof "{\"n\":" - 1,
};

struct extent extent_of_row(sqlite3_stmt *row, int first_column) {
    return (struct extent){
        sqlite3_column_int64(row, first_column), sqlite3_column_int64(row, first_column + 1),
        sqlite3_column_int64(row, first_column + 2), sqlite3_column_int64(row, first_column + 3),
        (uint64_t)sqlite3_column_int64(row, first_column + 4)};
}

// `other` has the later entries.
void extent_merge(struct extent *extent, const struct extent *other) {
    if (extent->types == 0) {
        *extent = *other;
    }
    extent->last_entry = other->last_entry;
    extent->first_ms = other->first_ms < extent->first_ms ? other->first_ms : extent->first_ms;
    extent->last_ms = other->last_ms > extent->last_ms ? other->last_ms : extent->last_ms;
    extent->types |= other->types;
}

void pack_clear(struct pack *pack, int64_t pack_number) {
    pack->number = pack_number;
    pack->extent = (struct extent){0};
    pack->text.size = 0;
}

bool pack_load(struct history_file *file, int64_t pack_number, struct pack *pack) {
    sqlite3_stmt *row =
        FILE_QUERY(file, "SELECT lines, " SQL_EXTENT " FROM packs WHERE number = ?", pack_number);
    pack_clear(pack, pack_number);
    if (file_step(file, row)) {
        struct text text = statement_bytes(row, 0);
        const char *end = memrchr(text.data, ']', text.size);
        buffer_append(&pack->text, text.data, end != NULL ? (size_t)(end - text.data) : 0);
        pack->extent = pack->text.size > 0 ? extent_of_row(row, 1) : pack->extent;
    }
    (void)sqlite3_reset(row);
    if (pack->text.failed) {
        file_fail(file, "out of memory");
    }
    return pack->text.size > 0;
}

static size_t padding_for(size_t size) {
    return size <= FIRST_PAGE_ROOM
               ? FIRST_PAGE_ROOM - size
               : OVERFLOW_PAGE_ROOM - 1 - (size - FIRST_PAGE_ROOM - 1) % OVERFLOW_PAGE_ROOM;
}

void pack_store(struct history_file *file, struct pack *pack) {
    const struct extent *extent = &pack->extent;
    struct buffer *text = &pack->text;
    size_t tail_size = 1 + padding_for(text->size + 1);
    if (!buffer_reserve(text, tail_size) || text->failed) {
        file_fail(file, "out of memory");
    } else if (text->size == 0) {
        (void)file_step(file, FILE_QUERY(file, "DELETE FROM packs WHERE number = ?", pack->number));
    } else {
        memset(text->data + text->size, ' ', tail_size);
        text->data[text->size] = ']';
        sqlite3_stmt *row = FILE_QUERY(file, "REPLACE INTO packs VALUES (?, ?, ?, ?, ?, ?, ?)",
                                       pack->number, extent->first_entry, extent->last_entry,
                                       extent->first_ms, extent->last_ms, (int64_t)extent->types);
        statement_bind(row, 7, (struct text){text->data, text->size + tail_size});
        (void)file_step(file, row);
    }
}

// Times count from the pack's first, so a wall clock that steps back starts a new one.
bool pack_suits(const struct pack *pack, const struct line *line) {
    size_t room = padding_for(pack->text.size + 1);
    return pack->text.size == 0 || (line->unix_ms >= pack->extent.first_ms &&
                                    (line->fields.size + USUAL_LINE_OVERHEAD <= room ||
                                     (room > MOST_PADDING && pack->text.size < SMALL_PACK_SIZE)));
}

static void put_labelled(struct buffer *text, const char *label, int64_t value) {
    const struct number_text digits = integer_format(value);
    buffer_append(text, label, LABEL_SIZE);
    buffer_append(text, digits.string, digits.size);
}

void pack_add(struct pack *pack, const struct line *line) {
    struct buffer *text = &pack->text;
    extent_merge(&pack->extent, &(struct extent){line->entry, line->entry, line->unix_ms,
                                                 line->unix_ms, TYPE_BIT(line->type)});
    buffer_append(text, text->size == 0 ? "[\n" : ",\n", 2);
    put_labelled(text, "{\"n\":", line->entry - pack->extent.first_entry);
    put_labelled(text, ",\"u\":", line->unix_ms - pack->extent.first_ms);
    put_labelled(text, ",\"y\":", line->type);
    buffer_append(text, line->fields.data, line->fields.size);
    buffer_append(text, "}", 1);
}

static inline uint64_t take_labelled(const char **at, const char *end) {
    uint64_t value = 0;
    for (*at = end - *at > LABEL_SIZE ? *at + LABEL_SIZE : end; *at < end && ascii_is_digit(**at);
         ++*at) {
        value = value * 10 + (uint64_t)(**at - '0');
    }
    return value;
}

bool pack_next(const struct pack *pack, struct text *lines, struct line *line) {
    if (lines->size <= 3) {
        return false;
    }
    const char *at = lines->data + 2;
    const char *next = memchr(at + 1, '\n', lines->size - 3);
    const char *end = next != NULL ? next - 1 : lines->data + lines->size;
    *lines = text_from(*lines, (size_t)(end - lines->data));
    line->entry = (int64_t)((uint64_t)pack->extent.first_entry + take_labelled(&at, end));
    line->unix_ms = (int64_t)((uint64_t)pack->extent.first_ms + take_labelled(&at, end));
    uint64_t type = take_labelled(&at, end);
    line->type = type < TYPE_COUNT ? (enum entry_type)type : TYPE_COUNT;
    line->fields = (struct text){at, at < end ? (size_t)(end - at - 1) : 0};
    return line->type < TYPE_COUNT && entry_type_name(line->type) != NULL;
}
