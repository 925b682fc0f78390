#include "store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool database_fail(const struct store *store, struct error *error) {
    int code = sqlite3_errcode(store->database);
    int cause = sqlite3_system_errno(store->database);
    const char *message = sqlite3_errmsg(store->database);
    if (code == SQLITE_BUSY) {
        return FAIL(error, ERROR_INVALID, "it is in use: another daemon or program has it locked");
    }
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        return FAIL(error, ERROR_STORE_DAMAGED, "it is damaged: %s", message);
    }
    bool has_cause = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    return FAIL(error, ERROR_INVALID, "%s%s%s", message, has_cause ? ": " : "",
                has_cause ? strerror(cause) : "");
}

bool check_system_call(int result, struct error *error) {
    return result >= 0 || FAIL(error, ERROR_INVALID, "%s", strerror(errno));
}

bool database_run(const struct store *store, struct error *error, const char *format, ...) {
    char sql[1024];
    va_list arguments;
    va_start(arguments, format);
    sqlite3_vsnprintf(sizeof sql, sql, format, arguments);
    va_end(arguments);
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(store, error);
}

sqlite3_stmt *database_prepare(const struct store *store, const char *sql, struct error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) != SQLITE_OK) {
        (void)database_fail(store, error);
    }
    return statement;
}

bool database_query(const struct store *store, const char *sql, int64_t *values, int count,
                    struct error *error) {
    sqlite3_stmt *statement = database_prepare(store, sql, error);
    if (statement == NULL) {
        return false;
    }
    int code = sqlite3_step(statement);
    bool good = code == SQLITE_ROW || code == SQLITE_DONE || database_fail(store, error);
    for (int i = 0; i < count; i++) {
        values[i] = code == SQLITE_ROW ? sqlite3_column_int64(statement, i) : 0;
    }
    sqlite3_finalize(statement);
    return good;
}

bool database_put_head(const struct store *store, const struct head *head, struct error *error) {
    return database_run(
        store, error, "DELETE FROM head; INSERT INTO head VALUES(%lld, %lld, %lld, %lld, %lld)",
        (long long)head->file_id, (long long)head->first_chunk, (long long)head->chunk_count,
        (long long)head->last_commit, (long long)head_checksum(head));
}

bool database_put_state(const struct store *store, enum store_state state, struct error *error) {
    return database_run(store, error,
                        "CREATE TABLE IF NOT EXISTS state(value);"
                        "DELETE FROM state; INSERT INTO state VALUES(%d)",
                        state);
}

// Every byte of the path is escaped, since a URI gives a meaning to some.
static int open_bare(const char *path, sqlite3 **database) {
    struct buffer uri = {0};
    buffer_append_string(&uri, "file:");
    for (const char *c = path; *c != '\0'; c++) {
        buffer_printf(&uri, "%%%02x", (unsigned char)*c);
    }
    buffer_append_string(&uri, "?immutable=1");
    int code = uri.failed ? SQLITE_NOMEM
                          : sqlite3_open_v2(buffer_string(&uri), database,
                                            SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    buffer_free(&uri);
    return code;
}

static bool open_connection(struct store *store, const char *path, bool bare, struct error *error) {
    struct stat log = {0};
    store->last_path = sqlite3_mprintf("%s-last", path);
    store->log_path = sqlite3_mprintf("%s-wal", path);
    if (store->last_path == NULL || store->log_path == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    store->had_log = stat(store->log_path, &log) == 0;
    store->had_empty_log = store->had_log && log.st_size == 0;
    int code = bare ? open_bare(path, &store->database)
                    : sqlite3_open_v2(path, &store->database,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    store->path = code == SQLITE_OK ? sqlite3_db_filename(store->database, "main") : NULL;
    store->identity = identify(path);
    // Closing would otherwise fold the log into a store that turns out to be damaged.
    return ((code == SQLITE_OK &&
             sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) ==
                 SQLITE_OK) ||
            database_fail(store, error)) &&
           database_run(store, error,
                        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
                        "PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;"
                        "PRAGMA cache_size = -1024");
}

struct store *database_open(const char *given_path, bool bare, struct error *error) {
    struct store *store = calloc(1, sizeof *store);
    // SQLite gives a meaning to names such as ":memory:", and keeps its log beside a link's target.
    char *path = store != NULL ? realpath(given_path, NULL) : NULL;
    if (path == NULL) {
        error_set(error, errno == ENOMEM ? ERROR_LIMIT : ERROR_INVALID, "%s", strerror(errno));
        free(store);
        return NULL;
    }
    store->tail.file = -1;
    bool connected = open_connection(store, path, bare, error);
    free(path);
    if (!connected) {
        database_close(store);
        return NULL;
    }
    return store;
}

static bool holds_lock(const struct store *store) {
    int level = SQLITE_LOCK_NONE;
    return store->database != NULL &&
           sqlite3_file_control(store->database, "main", SQLITE_FCNTL_LOCKSTATE, &level) ==
               SQLITE_OK &&
           level == SQLITE_LOCK_EXCLUSIVE;
}

void database_close(struct store *store) {
    if (store->tail.file < 0 && store->log_path != NULL && !store->had_log && holds_lock(store)) {
        // Reading has made an empty log, which was not there before.
        (void)unlink(store->log_path);
    }
    tail_close(&store->tail);
    sqlite3_finalize(store->insert_commit);
    sqlite3_finalize(store->insert_chunk);
    sqlite3_close(store->database);
    sqlite3_free(store->last_path);
    sqlite3_free(store->log_path);
    free(store);
}
