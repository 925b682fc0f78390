// The work that the history's thread does, a task at a time. The loop fills one in, and leaves it
// alone until the thread is done.
#pragma once

#include "command/history_query.h"
#include "command/reply.h"
#include "history/backlog.h"
#include "history/file.h"

enum task_kind {
    TASK_WRITE, // `delivery`, which may be empty, and then trim
    TASK_READ,  // answer `query`
    TASK_SCRUB, // clear away what is left of `erased_ids` in the history and the kept backups
    TASK_CLOSE,
};

struct history_task {
    struct history_file file;
    const char *store_path;
    char store_id[33]; // the half that stays when the store is restored

    enum task_kind kind;
    int64_t now_unix_ms;
    struct delivery delivery;
    bool trims_by_age;
    const struct history_query *query;
    enum reply_encoding encoding;
    struct text erased_ids; // a run of encoded texts

    bool succeeded;
    struct error error;
    bool has_more_to_trim;
    struct buffer reply;
};

// `user` is a struct history_task. It blocks.
void history_task_run(void *user);
