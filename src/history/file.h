// The history's SQLite file: its tables, and opening, querying and closing it. Only one thread uses
// it. Failure is sticky, so a task runs its statements and checks once, at its end.
#pragma once

#include "history/entry.h"

#include <sqlite3.h>

enum { HISTORY_PAGE_SIZE = 4096, MAX_STATEMENTS = 48 };

// The packs of `downed` and `died` entries are numbered from 0, and the others from here.
#define FIRST_PLAIN_PACK INT64_C(0x10000000000)
#define SQL_FIRST_PLAIN_PACK "0x10000000000"

struct history_limits {
    int64_t keep_ms; // 0: history is off, and a file that is there only has erasures done in it
    int64_t max_size;
};

// Starts zeroed but for `path`.
struct history_file {
    const char *path;
    struct history_limits limits;
    sqlite3 *database;
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_STATEMENTS];

    bool has_failed;
    struct error error;
    bool is_damaged;
    bool was_set_aside; // since its user last looked
};

// Opens the file if it is not open, and makes it if there is none. False if that failed, or if
// there is none and history is off.
bool file_begin_task(struct history_file *file);
// False if the task failed. The file is then closed, and set aside if it is damaged.
bool file_end_task(struct history_file *file, struct error *error);
void file_close(struct history_file *file);
// Folds SQLite's log into the file, and empties it.
void file_empty_log(struct history_file *file);
// Deletes the file that was set aside, if there is one.
void file_remove_damaged(struct history_file *file);

void file_fail(struct history_file *file, const char *message);
// Fails the task if the buffer ran out of memory.
void file_free_buffer(struct history_file *file, struct buffer *buffer);

void file_run(struct history_file *file, const char *script);
// A statement with nothing bound. `sql` is static, and is prepared once. NULL on failure, which
// every call that takes a statement allows.
sqlite3_stmt *file_statement(struct history_file *file, const char *sql);
// The same, with integers for its first parameters: FILE_QUERY(file, sql, 1, 2).
sqlite3_stmt *file_query(struct history_file *file, const char *sql, const int64_t *integers,
                         size_t count);
#define FILE_QUERY(file, sql, ...)                        \
    file_query(file, sql, (const int64_t[]){__VA_ARGS__}, \
               COUNT_OF(((const int64_t[]){__VA_ARGS__})))
// True if it gave a row.
bool file_step(struct history_file *file, sqlite3_stmt *statement);
// The first value of its first row, or `fallback` if there is none or it is NULL.
int64_t file_integer(struct history_file *file, sqlite3_stmt *statement, int64_t fallback);

// It is not copied.
void statement_bind(sqlite3_stmt *statement, int parameter, struct text text);
struct text statement_bytes(sqlite3_stmt *statement, int column);
