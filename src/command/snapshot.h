// A whole simulation as bytes: named sections, and then the saved world. docs/storage.md has the
// format.
#pragma once

#include "command/simulation.h"

enum { SNAPSHOT_FORMAT = 2 };

// The rules that a snapshot was written under. It loads without them.
struct snapshot_rules {
    struct text config; // within the snapshot
    uint64_t meaning;
    struct text preset, version; // the default preset, and the number, of the release that wrote it
};

void snapshot_write(const struct simulation *simulation, struct buffer *out);
// All that comes before the saved world, for a caller that saves the world a part at a time.
void snapshot_write_start(const struct simulation *simulation, struct buffer *out);
// If the simulation had notes at the start, more of them may follow the world, and then this must.
void snapshot_write_end(size_t late_notes_size, struct buffer *out);

// The simulation has no config until simulation_reconfigure gives it one. A snapshot from a newer
// version gives ERROR_STORE_DAMAGED, and one that makes no sense ERROR_INVALID.
struct simulation *snapshot_load(struct text snapshot, struct world_options options,
                                 struct snapshot_rules *rules, struct error *error);
