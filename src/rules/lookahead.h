// Memory that the next block will need. The hardware does not follow many columns that are read in
// short bursts, and a burst of requests stalls it. So they are spread over all the passes of the
// present block, a line or two in each round of their loops.
#pragma once

#include "rules/mask.h"

enum { LOOKAHEAD_PIECE_SIZE = 1024, LOOKAHEAD_PIECES = 256 };

struct lookahead {
    uint32_t next, end;
    // This block is expected to have as many passes as the one before.
    uint32_t pass_count, expected_passes;
    const char *pieces[LOOKAHEAD_PIECES];
};

static inline void lookahead_add(struct lookahead *ahead, const void *start, size_t size) {
    for (size_t at = 0; at < size && ahead->end < LOOKAHEAD_PIECES; at += LOOKAHEAD_PIECE_SIZE) {
        ahead->pieces[ahead->end++] = (const char *)start + at;
    }
}

// Fetches what the passes have left, and empties the list for another block.
static inline void lookahead_restart(struct lookahead *ahead) {
    for (; ahead->next < ahead->end; ahead->next++) {
        for (size_t at = 0; at < LOOKAHEAD_PIECE_SIZE; at += COLUMN_ALIGNMENT) {
            __builtin_prefetch(ahead->pieces[ahead->next] + at);
        }
    }
    ahead->expected_passes = ahead->pass_count;
    ahead->next = ahead->end = ahead->pass_count = 0;
}

// The two pieces that one pass fetches. They may be the same, or memory that is at hand already.
struct lookahead_share {
    const char *first, *second;
};

static inline struct lookahead_share lookahead_take(struct lookahead *ahead) {
    ahead->pass_count++;
    if (ahead->next == ahead->end) {
        return (struct lookahead_share){(const char *)ahead, (const char *)ahead};
    }
    const char *first = ahead->pieces[ahead->next++];
    const uint32_t left = ahead->end - ahead->next;
    const bool is_behind = left > 0 && ahead->pass_count + left > ahead->expected_passes;
    return (struct lookahead_share){first, is_behind ? ahead->pieces[ahead->next++] : first};
}
