#include "history/task.h"

#include "history/old_backups.h"
#include "history/read.h"
#include "history/write.h"

static void answer(struct history_task *task) {
    struct reply reply = {.out = &task->reply, .encoding = task->encoding};
    // One transaction spares each statement the taking of a lock.
    file_run(&task->file, "BEGIN");
    if (task->query->sums_up_deaths) {
        read_deaths(&task->file, task->query, task->now_unix_ms, &reply);
    } else {
        read_entries(&task->file, task->query, OLDEST_FIRST, &reply);
    }
    file_run(&task->file, "COMMIT");
}

void history_task_run(void *user) {
    struct history_task *task = user;
    struct history_file *file = &task->file;
    task->has_more_to_trim = false;
    if (task->kind == TASK_CLOSE) {
        file_close(file);
        task->succeeded = true;
        return;
    }
    bool is_open = file_begin_task(file);
    if (is_open && task->kind == TASK_WRITE) {
        task->has_more_to_trim = write_batches(file, task->delivery, task->store_id,
                                               task->now_unix_ms, task->trims_by_age);
    } else if (is_open && task->kind == TASK_READ) {
        answer(task);
    } else if (is_open) {
        file_empty_log(file);
    }
    if (!is_open && !file->has_failed && task->kind == TASK_READ) {
        reply_array(&(struct reply){.out = &task->reply}, 0); // history was turned off meanwhile
    }
    if (task->kind == TASK_SCRUB) {
        file_remove_damaged(file);
    }
    task->succeeded = file_end_task(file, &task->error) &&
                      (task->kind != TASK_SCRUB ||
                       old_backups_erase(task->store_path, task->erased_ids, &task->error));
}
