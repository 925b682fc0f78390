// The interpreter's call for its longer instructions.
#pragma once

#include "rules/lanes.h"
#include "rules/program.h"

struct argument {
    bool uniform;
    union {
        number value;         // if it is uniform
        const number *values; // by lane
    };
};

// Fills the lanes of `out` from `first` up to `end`.
void FOR_THIS_SET(run_function)(const struct instruction *instruction, struct argument a,
                                struct argument b, number *out, size_t first, size_t end);
