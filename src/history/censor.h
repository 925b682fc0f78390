// Takes erased ids out of the file's entries.
#pragma once

#include "history/pack.h"

// Whether censor_packs would change or delete an entry with these fields.
bool censor_concerns(const struct erased_ids *ids, struct text fields);
// Deletes their own entries, and takes them out of the others. It reads the whole file.
void censor_packs(struct history_file *file, const struct erased_ids *ids);
