// The fields of an entry that hold a whole actor.
#pragma once

#include "history/entry.h"

// Moves what `scratch` holds into a field. If memory ran out while that was written, there is none.
void entry_put_scratch(struct buffer *entry, enum entry_column column, struct buffer *scratch);
// `scratch` is empty, and is left so.
void entry_put_whole_actor(struct buffer *entry, struct world *world, actor_handle actor,
                           struct buffer *scratch);
