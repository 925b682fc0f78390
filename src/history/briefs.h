// Deaths in brief, which is all that a summary needs. A full segment of deaths keeps them with its
// index. They spell no name, so an erasure need not reach every stray copy.
#pragma once

#include "history/pack.h"

enum { UNKNOWN_LIFE = -1, NO_CAUSE = 0 };

// The file holds these as they are.
struct death {
    int64_t unix_ms, lived_ms;
    uint64_t cause; // a hash
    int64_t pack;
};

// Appends a struct death for each `died` entry.
void briefs_of_pack(const struct pack *pack, struct buffer *out);
// The cause as its pack has it. That lies in `pack`, which is loaded, or in `room`.
struct text brief_spell_cause(struct history_file *file, const struct death *death,
                              struct pack *pack, char room[MAX_NAME_BYTES]);
