// Decodes the sections of a saved world.
#pragma once

#include "core/world.h"

// Fills in a new world. Its indexes are left for the caller to build, and its contents to check.
// It gets room for `event_capacity` events, if that is more than it has.
bool loader_run(struct world *world, struct text saved, size_t event_capacity, struct error *error);

#define DAMAGED_WORLD "the saved world is damaged"
#define NEWER_WORLD "the saved world is from a newer version"
