// Removes every trace of some ids from a world.
#pragma once

#include "core/actor.h"
#include "core/erased_ids.h"

// Stands for the actor in the kept events of one that has been erased.
#define ERASED_ID "(erased)"

// Makes the list for an erasure of these ids from this world. Free it even if memory ran out, which
// gives false.
bool world_list_erased(const struct world *world, const struct text *ids, size_t count,
                       struct erased_ids *erased);
// Destroys those that are actors, with no rules or hooks, and gives their number. It takes them all
// out of sources, attackers, causes and keys.
bool world_erase(struct world *world, const struct erased_ids *ids, int64_t *count,
                 struct error *error);
