#include "history/trim.h"

#include "history/search.h"
#include "history/segments.h"

enum {
    OLD_PACKS_AT_ONCE = 8 * SEGMENT_PACKS,
    ROUNDS_AT_ONCE = 256,
    DEATH_LONGEVITY = 16, // under max_size, deaths reach this many times as far back as the rest
};

static bool keep_recent_lines(void *context, const struct pack *pack, struct pack *edited) {
    const struct search *old = context;
    struct text lines = pack_lines(pack);
    for (struct line line;
         pack->extent.last_ms > old->until_ms && pack_next(pack, &lines, &line);) {
        if (line.unix_ms > old->until_ms) {
            pack_add(edited, &line);
        }
    }
    return true;
}

bool trim_by_age(struct history_file *file, int64_t now_unix_ms) {
    struct search old = search_for_all();
    old.until_ms = now_unix_ms - file->limits.keep_ms;
    (void)file_step(file, FILE_QUERY(file, "DELETE FROM lives WHERE unix_ms <= ?", old.until_ms));
    return search_and_edit(file, &old, OLD_PACKS_AT_ONCE, keep_recent_lines, &old);
}

static int64_t integer_of(struct history_file *file, const char *sql) {
    return file_integer(file, file_statement(file, sql), 0);
}

struct oldest {
    int64_t pack;
    int64_t reach; // in entries; 0 if the shelf is empty
};

static struct oldest oldest_of(struct history_file *file, enum shelf shelf, int64_t last_entry) {
    struct oldest oldest = {0};
    sqlite3_stmt *row =
        FILE_QUERY(file,
                   "SELECT number, first_entry FROM packs WHERE number >= ? AND number < ? ORDER "
                   "BY number LIMIT 1",
                   shelf_first_pack(shelf), shelf_first_pack(shelf) + FIRST_PLAIN_PACK);
    if (file_step(file, row)) {
        oldest = (struct oldest){sqlite3_column_int64(row, 0),
                                 last_entry + 1 - sqlite3_column_int64(row, 1)};
    }
    (void)sqlite3_reset(row);
    return oldest;
}

// False if there was nothing to remove.
static bool remove_oldest(struct history_file *file, int64_t last_entry) {
    struct oldest deaths = oldest_of(file, SHELF_DEATHS, last_entry);
    struct oldest plain = oldest_of(file, SHELF_PLAIN, last_entry);
    if (deaths.reach == 0 && plain.reach == 0) {
        return false;
    }
    enum shelf shelf = deaths.reach > plain.reach * DEATH_LONGEVITY ? SHELF_DEATHS : SHELF_PLAIN;
    int64_t pack = shelf == SHELF_DEATHS ? deaths.pack : plain.pack;
    (void)file_step(file, FILE_QUERY(file, "DELETE FROM packs WHERE number = ?", pack));
    segments_delete(file, shelf_first_pack(shelf) / SEGMENT_PACKS, (pack + 1) / SEGMENT_PACKS);
    return true;
}

bool trim_by_size(struct history_file *file, int64_t last_entry) {
    // The last eighth is left for SQLite's log.
    int64_t most_pages = file->limits.max_size / HISTORY_PAGE_SIZE / 8 * 7;
    for (int round = 0; round < ROUNDS_AT_ONCE; round++) {
        int64_t pages = integer_of(file, "PRAGMA page_count");
        int64_t free_pages = integer_of(file, "PRAGMA freelist_count");
        if (pages > most_pages && free_pages > 0) {
            file_run(file, "PRAGMA incremental_vacuum(64)");
        } else if (pages - free_pages + PAGES_BETWEEN_TRIMS <= most_pages ||
                   !remove_oldest(file, last_entry)) {
            return false;
        }
    }
    return !file->has_failed;
}
