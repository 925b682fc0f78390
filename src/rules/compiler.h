// What is known while a rule set is compiled, and the ending of each of its programs.
#pragma once

#include "rules/lower.h"

struct compiler {
    struct rules *rules;
    struct order order;
    struct lowering *lowering;
    struct builder *builder;
    // Of all programs so far. Those that only answer questions have a count of their own.
    size_t total_size, questions_size;
    struct error *error;
};

// Ends the program that has been lowered. `heading` is blamed if it is past a limit.
bool compiler_finish_counted(struct compiler *compiler, const struct heading *heading,
                             struct program *program, size_t *total_size);

static inline bool compiler_finish(struct compiler *compiler, const struct heading *heading,
                                   struct program *program) {
    return compiler_finish_counted(compiler, heading, program, &compiler->total_size);
}

// compile_settling.c

bool compile_settling(struct compiler *compiler);
