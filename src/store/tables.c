#include "store/tables.h"

static bool insert(const struct store *store, sqlite3_stmt **statement, const char *sql, int64_t id,
                   struct text data, struct error *error) {
    if (*statement == NULL && (*statement = database_prepare(store, sql, error)) == NULL) {
        return false;
    }
    sqlite3_bind_int64(*statement, 1, id);
    sqlite3_bind_int64(*statement, 2, checksum_of(data, id));
    sqlite3_bind_blob64(*statement, 3, data.data, data.size, SQLITE_STATIC);
    bool inserted = sqlite3_step(*statement) == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(*statement);
    return inserted;
}

static bool insert_commit(struct store *store, uint64_t commit, struct text records,
                          struct error *error) {
    return insert(store, &store->insert_commit, "REPLACE INTO journal VALUES(?, ?, ?)",
                  (int64_t)commit, records, error);
}

static bool insert_commits(struct store *store, const struct store_write *write,
                           struct error *error) {
    const struct tail *tail = &store->tail;
    struct tail_cursor cursor = {buffer_text(&tail->entries), tail->seed, tail->first_commit};
    for (struct text records; tail_next(&cursor, &records);) {
        if (!insert_commit(store, cursor.commit - 1, records, error)) {
            return false;
        }
    }
    return write->records.size == 0 || insert_commit(store, write->commit, write->records, error);
}

// Makes `head` the snapshot, and drops all that it replaces.
static bool switch_head(const struct store *store, const struct head *head, struct error *error) {
    return database_put_head(store, head, error) &&
           database_run(store, error,
                        "DELETE FROM chunks WHERE id < %lld; DELETE FROM chunks WHERE id >= %lld;"
                        "DELETE FROM journal WHERE id <= %lld; PRAGMA user_version = %d",
                        (long long)head->first_chunk,
                        (long long)head->first_chunk + head->chunk_count,
                        (long long)head->last_commit, store->next_format);
}

// Adds it to `head`.
static bool insert_chunk(struct store *store, const struct store_write *write, struct head *head,
                         struct error *error) {
    if (write->is_first_chunk) {
        *head =
            (struct head){store->head.file_id, store->head.first_chunk + store->head.chunk_count, 0,
                          (int64_t)write->commit};
        // A snapshot starts with its format, which is the whole store's.
        store->next_format = (unsigned char)write->chunk.data[0];
    }
    return insert(store, &store->insert_chunk, "REPLACE INTO chunks VALUES(?, ?, ?)",
                  head->first_chunk + head->chunk_count++, write->chunk, error) &&
           (!write->is_last_chunk ||
            (switch_head(store, head, error) &&
             (!write->asks_for_scrub ||
              database_run(store, error, "CREATE TABLE IF NOT EXISTS unscrubbed(unused)"))));
}

bool tables_write(struct store *store, const struct store_write *write, struct error *error) {
    struct head head = store->next_head;
    if (!database_run(store, error, "BEGIN") || !insert_commits(store, write, error) ||
        (write->chunk.size > 0 && !insert_chunk(store, write, &head, error)) ||
        !database_run(store, error, "COMMIT")) {
        (void)sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
        return false;
    }
    store->next_head = head;
    if (write->is_last_chunk) {
        store->head = head;
    }
    return true;
}
