#include "history/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x53525648,
    FORMAT_VERSION = 2,
    BUSY_TIMEOUT_MS = 250,
    LOG_SIZE_TO_FOLD = 4 << 20,
    MAX_LOG_SIZE = 16 << 20,
};

#define FIELD(from, key) "json_extract(" from ".value, '$." key "')"
#define SHOWN(column, name, key, form) ", " FIELD("line", key) " AS " name
#define EXTENT \
    " first_entry INTEGER, last_entry INTEGER, first_ms INTEGER, last_ms INTEGER, types INTEGER"

// clang-format off
static const char tables[] =
    "CREATE TABLE progress (store_id TEXT, last_commit INTEGER, unix_ms INTEGER,"
    " last_entry INTEGER, last_death_pack INTEGER, last_pack INTEGER);"
    "INSERT INTO progress VALUES ('', 0, 0, 0, 0, " SQL_FIRST_PLAIN_PACK ");"
    "CREATE TABLE types (number INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE packs (number INTEGER PRIMARY KEY," EXTENT ", lines TEXT);"
    "CREATE TABLE segments (number INTEGER PRIMARY KEY," EXTENT ");"
    "CREATE TABLE postings (number INTEGER PRIMARY KEY, bytes BLOB);"
    "CREATE TABLE briefs (segment INTEGER PRIMARY KEY, bytes BLOB);"
    "CREATE TABLE lives (hash INTEGER PRIMARY KEY, played_ms INTEGER, unix_ms INTEGER);";

#define ENTRY "first_entry + " FIELD("line", "n")
#define UNIX_MS "first_ms + " FIELD("line", "u")
#define LINES " FROM packs, json_each(lines) AS line"
#define ARE_DEATHS " WHERE number < " SQL_FIRST_PLAIN_PACK
#define TYPE "(SELECT name FROM types WHERE number = " FIELD("line", "y") ")"
#define UTC "datetime((" UNIX_MS ") / 1000, 'unixepoch') AS utc"
static const char *const views[] = {
    "CREATE VIEW entries AS SELECT " ENTRY " AS entry, " UNIX_MS " AS unix_ms, " TYPE " AS type"
    ENTRY_COLUMNS(SHOWN) ", " UTC LINES,

    // A limit makes SQLite index these two for a join, and not read one anew for each row.
    "CREATE VIEW deaths AS SELECT entry, unix_ms, time_ms, actor, cause, by, lived_ms, archetype,"
    " stats, states, effects, utc FROM (SELECT " ENTRY " AS entry, " UNIX_MS " AS unix_ms"
    ENTRY_COLUMNS(SHOWN) ", " UTC LINES ARE_DEATHS " AND " TYPE " = 'died') LIMIT -1",

    "CREATE VIEW recaps AS SELECT " ENTRY " AS entry, harm.key + 1 AS place, "
    FIELD("harm", "c") " AS cause, " FIELD("harm", "b") " AS by, " FIELD("harm", "m") " AS amount"
    LINES ", json_each(line.value, '$.R') AS harm" ARE_DEATHS " LIMIT -1",
};
// clang-format on

static void note_failure(struct history_file *file) {
    if (file->has_failed) {
        return;
    }
    int code = sqlite3_errcode(file->database);
    int cause = sqlite3_system_errno(file->database);
    bool has_cause = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    file->has_failed = true;
    file->is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    error_set(&file->error, ERROR_STORAGE, "%s",
              code == SQLITE_BUSY ? "another program has it locked"
              : has_cause         ? strerror(cause)
                                  : sqlite3_errmsg(file->database));
}

void file_fail(struct history_file *file, const char *message) {
    if (!file->has_failed) {
        file->has_failed = true;
        error_set(&file->error, ERROR_STORAGE, "%s", message);
    }
}

void file_free_buffer(struct history_file *file, struct buffer *buffer) {
    if (buffer->failed) {
        file_fail(file, "out of memory");
    }
    buffer_free(buffer);
}

void file_run(struct history_file *file, const char *script) {
    if (!file->has_failed && sqlite3_exec(file->database, script, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(file);
    }
}

sqlite3_stmt *file_statement(struct history_file *file, const char *sql) {
    if (file->has_failed) {
        return NULL;
    }
    struct prepared *prepared = file->prepared;
    while (prepared->sql != NULL && prepared->sql != sql) {
        prepared++;
        assert(prepared < file->prepared + MAX_STATEMENTS);
    }
    if (prepared->sql != NULL) {
        (void)sqlite3_reset(prepared->statement);
        (void)sqlite3_clear_bindings(prepared->statement);
    } else if (sqlite3_prepare_v2(file->database, sql, -1, &prepared->statement, NULL) ==
               SQLITE_OK) {
        prepared->sql = sql;
    } else {
        note_failure(file);
    }
    return prepared->statement;
}

sqlite3_stmt *file_query(struct history_file *file, const char *sql, const int64_t *integers,
                         size_t count) {
    sqlite3_stmt *statement = file_statement(file, sql);
    for (size_t i = 0; statement != NULL && i < count; i++) {
        (void)sqlite3_bind_int64(statement, (int)i + 1, integers[i]);
    }
    return statement;
}

bool file_step(struct history_file *file, sqlite3_stmt *statement) {
    int code = file->has_failed ? SQLITE_DONE : sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        note_failure(file);
    }
    return code == SQLITE_ROW;
}

int64_t file_integer(struct history_file *file, sqlite3_stmt *statement, int64_t fallback) {
    bool has_value = file_step(file, statement) && sqlite3_column_type(statement, 0) != SQLITE_NULL;
    int64_t value = has_value ? sqlite3_column_int64(statement, 0) : fallback;
    if (sqlite3_reset(statement) != SQLITE_OK) {
        note_failure(file);
    }
    return value;
}

void statement_bind(sqlite3_stmt *statement, int parameter, struct text text) {
    if (statement != NULL) {
        (void)sqlite3_bind_text64(statement, parameter, text.data, text.size, SQLITE_STATIC,
                                  SQLITE_UTF8);
    }
}

struct text statement_bytes(sqlite3_stmt *statement, int column) {
    const char *data = sqlite3_column_blob(statement, column);
    return (struct text){data != NULL ? data : "", (size_t)sqlite3_column_bytes(statement, column)};
}

// A statement that stands on a row keeps a read transaction open, and the log from being emptied.
static void reset_statements(const struct history_file *file) {
    for (size_t i = 0; i < MAX_STATEMENTS && file->prepared[i].sql != NULL; i++) {
        (void)sqlite3_reset(file->prepared[i].statement);
    }
}

void file_empty_log(struct history_file *file) {
    reset_statements(file);
    if (!file->has_failed &&
        sqlite3_wal_checkpoint_v2(file->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL)) {
        note_failure(file);
    }
}

// Called after each commit. The log may take a sixteenth of max_size.
static int limit_log(void *context, sqlite3 *database, const char *name, int pages) {
    const struct history_file *file = context;
    int64_t size = (int64_t)pages * HISTORY_PAGE_SIZE;
    bool is_too_large = size > MAX_LOG_SIZE || size > file->limits.max_size / 16;
    if (is_too_large || size > LOG_SIZE_TO_FOLD) {
        // Writing over a log is cheaper than growing one. Another program's long query makes this
        // fail, and the next commit tries again.
        int mode = is_too_large ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE;
        (void)sqlite3_wal_checkpoint_v2(database, name, mode, NULL, NULL);
    }
    return SQLITE_OK;
}

static void make_views(struct history_file *file) {
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        file_run(file, views[i]);
    }
    for (enum entry_type type = 0; type < TYPE_COUNT; type++) {
        if (entry_type_name(type) != NULL) {
            sqlite3_stmt *row = FILE_QUERY(file, "INSERT INTO types VALUES (?, ?)", type);
            statement_bind(row, 2, text_of(entry_type_name(type)));
            (void)file_step(file, row);
        }
    }
}

static void check_or_make_tables(struct history_file *file) {
    int64_t application = file_integer(file, file_statement(file, "PRAGMA application_id"), 0);
    int64_t version = file_integer(file, file_statement(file, "PRAGMA user_version"), 0);
    if (file_integer(file, file_statement(file, "SELECT count(*) FROM sqlite_master"), 0) == 0) {
        char header[256];
        (void)snprintf(header, sizeof header,
                       "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL;"
                       "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;"
                       "PRAGMA application_id = %d; PRAGMA user_version = %d",
                       HISTORY_PAGE_SIZE, APPLICATION_ID, FORMAT_VERSION);
        file_run(file, header);
        file_run(file, tables);
        make_views(file);
        file_run(file, "COMMIT");
    } else if (application != APPLICATION_ID) {
        file_fail(file, "it is another program's database; move it away");
    } else if (version != FORMAT_VERSION) {
        file_fail(file, "another version of survivald wrote it; use that, or move it away");
    }
}

static void open_file(struct history_file *file) {
    // SQLite would let everyone read a file that it makes.
    int made = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made >= 0) {
        (void)close(made);
    } else if (errno != EEXIST) {
        file_fail(file, strerror(errno));
        return;
    }
    if (sqlite3_open_v2(file->path, &file->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        note_failure(file);
        return;
    }
    (void)sqlite3_busy_timeout(file->database, BUSY_TIMEOUT_MS);
    (void)sqlite3_wal_hook(file->database, limit_log, file);
    // Erasure counts on freed pages being zeroed, and on no temporary file being written.
    file_run(file, "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                   "PRAGMA synchronous = FULL; PRAGMA trusted_schema = OFF;"
                   "PRAGMA cache_size = -1024");
    check_or_make_tables(file);
}

void file_close(struct history_file *file) {
    for (size_t i = 0; i < MAX_STATEMENTS; i++) {
        (void)sqlite3_finalize(file->prepared[i].statement);
        file->prepared[i] = (struct prepared){0};
    }
    (void)sqlite3_close(file->database);
    file->database = NULL;
}

bool file_begin_task(struct history_file *file) {
    int has_moved = 0;
    if (file->database != NULL &&
        sqlite3_file_control(file->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) ==
            SQLITE_OK &&
        has_moved) {
        file_empty_log(file);
        file_close(file);
    }
    file->has_failed = file->is_damaged = false;
    if (file->database == NULL && (file->limits.keep_ms > 0 || access(file->path, F_OK) == 0)) {
        open_file(file);
    }
    return file->database != NULL && !file->has_failed;
}

static const char *const suffixes[] = {"-shm", "-wal", ""};

static void set_aside(struct history_file *file) {
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char from[PATH_MAX + 32];
        char to[sizeof from];
        (void)snprintf(from, sizeof from, "%s%s", file->path, suffixes[i]);
        (void)snprintf(to, sizeof to, "%s-damaged%s", file->path, suffixes[i]);
        (void)unlink(to);
        file->was_set_aside = rename(from, to) == 0;
    }
}

void file_remove_damaged(struct history_file *file) {
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char path[PATH_MAX + 32];
        (void)snprintf(path, sizeof path, "%s-damaged%s", file->path, suffixes[i]);
        if (unlink(path) != 0 && errno != ENOENT) {
            file_fail(file, strerror(errno));
        }
    }
}

bool file_end_task(struct history_file *file, struct error *error) {
    reset_statements(file);
    if (!file->has_failed) {
        // A host has many games, and each is busy here for only a moment.
        if (file->database != NULL) {
            (void)sqlite3_db_release_memory(file->database);
        }
        return true;
    }
    file_close(file);
    if (file->is_damaged) {
        set_aside(file);
    }
    return FAIL(error, ERROR_STORAGE, "the history %s: %s", SHOW(text_of(file->path)),
                file->error.message);
}
