// Answers ACTOR.HISTORY, HISTORY.ENTRIES and HISTORY.DEATHS from the file.
#pragma once

#include "command/history_query.h"
#include "command/reply.h"
#include "history/file.h"

enum entry_order { OLDEST_FIRST, NEWEST_FIRST };

void read_entries(struct history_file *file, const struct history_query *query,
                  enum entry_order order, struct reply *reply);
void read_deaths(struct history_file *file, const struct history_query *query, int64_t now_unix_ms,
                 struct reply *reply);
