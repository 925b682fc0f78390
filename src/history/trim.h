// Keeps the history within `keep` and `max_size`. Both calls are made inside a transaction.
#pragma once

#include "history/file.h"

// trim_by_size leaves this much room, so that a full file reuses its pages and does not grow.
enum { PAGES_BETWEEN_TRIMS = 16 };

// Each removes some of the oldest entries, and returns whether more must go.
bool trim_by_age(struct history_file *file, int64_t now_unix_ms);
bool trim_by_size(struct history_file *file, int64_t last_entry);
