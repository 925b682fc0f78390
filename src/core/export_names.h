// Takes erased ids out of an exported actor, and changes nothing else in it.
#pragma once

#include "core/erased_ids.h"

// Appends the export, with a new checksum, or nothing if it is damaged.
void export_censor(struct text exported, const struct erased_ids *ids, struct buffer *out);
// False if it names nobody but its own actor, and no cause.
bool export_has_names(struct text exported);
