// Reads RESP3 replies in place, trusting no byte of them. Requests are written with reply.h, since
// a request is spelt as an array of bulk strings is.
#pragma once

#include "command/reply.h"

enum { MAX_REPLY_SIZE = 256 << 20 };

enum wire_state { WIRE_INCOMPLETE, WIRE_READY, WIRE_BAD };

// Start zeroed. It remembers how far an incomplete reply was read.
struct wire_scan {
    size_t scanned;
    uint64_t remaining; // values
};

// Finds the size of the reply that starts `input`. After WIRE_INCOMPLETE, call again with the same
// bytes and more.
enum wire_state wire_scan(struct wire_scan *scan, struct text input, size_t *size);

// Walks one whole reply. A value of the wrong type sets `failed`, and gives zeros from then on.
struct wire {
    const char *at, *end;
    bool failed;
};

static inline bool wire_is_error(const struct wire *wire) {
    return wire->at < wire->end && *wire->at == '-';
}

// Not negative.
uint64_t wire_unsigned(struct wire *wire);
// A string, a status or an error.
struct text wire_text(struct wire *wire);
// These give the number of members, or of pairs, which follow.
size_t wire_array(struct wire *wire);
size_t wire_map(struct wire *wire);
void wire_skip(struct wire *wire);
// Any value as text: a container as JSON in `scratch`, a nil as nothing, and the others as they are
// spelt.
struct text wire_print(struct wire *wire, struct buffer *scratch);

// NaN if it is no number.
double wire_to_double(struct text text);
