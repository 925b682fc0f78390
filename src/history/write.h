// Puts batches of entries into the file.
#pragma once

#include "history/backlog.h"
#include "history/file.h"

// In one transaction, which also notes how far the store's commits have been written, and trims.
// Returns whether there is more to trim.
bool write_batches(struct history_file *file, struct delivery delivery, const char *store_id,
                   int64_t now_unix_ms, bool trims_by_age);
