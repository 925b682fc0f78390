// The index. Each run of 256 packs is a segment. Once that is full it gets a row with its extent,
// and postings that say which of its packs have each actor. Those hold only a few bits of a hash of
// the id, so a pack that they name may not have the actor after all.
#pragma once

#include "history/pack.h"

enum { SEGMENT_PACKS = 256 };

struct pack_set {
    uint64_t words[SEGMENT_PACKS / 64];
};

// Makes the index of a full segment, or makes it anew after its packs have changed.
void segment_index(struct history_file *file, int64_t segment);
// `actor` is the whole field, as it is spelt.
struct pack_set segment_packs_with(struct history_file *file, int64_t segment, struct text actor);
// Of the segments from `first` up to, and without, `end`.
void segments_delete(struct history_file *file, int64_t first, int64_t end);
// Appends a struct death for each death of that span, and for some others.
void segments_brief_deaths(struct history_file *file, int64_t since_ms, int64_t until_ms,
                           struct buffer *out);
// The pack that entries are added to. Its segment has no index yet.
int64_t shelf_last_pack(struct history_file *file, enum shelf shelf);
