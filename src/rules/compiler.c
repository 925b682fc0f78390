#include "rules/compiler.h"

bool compiler_finish_counted(struct compiler *compiler, const struct heading *heading,
                             struct program *program, size_t *total_size) {
    struct lowering *lowering = compiler->lowering;
    *total_size += lowering->program.size;
    if (lowering->program.too_deep) {
        return FAIL_AT(compiler->error, heading->origin,
                       "'%s' is more than %d operations deep, with its actions and derived stats "
                       "expanded",
                       heading->name, MAX_EXPANDED_DEPTH);
    }
    if (lowering_is_over_limit(lowering) || *total_size > MAX_COMPILED_SIZE) {
        return FAIL_AT(compiler->error, heading->origin,
                       "'%s' is too large, with its actions and derived stats expanded: the limit "
                       "is %d operations for one definition, and %d for all",
                       heading->name, MAX_PROGRAM_SIZE, MAX_COMPILED_SIZE);
    }
    if (!builder_finish(compiler->builder, &compiler->rules->arena, program)) {
        return FAIL_NO_MEMORY(compiler->error);
    }
    program->settles = lowering->program.settles;
    program->sure_settles = lowering->program.sure_settles;
    program->writes_life = lowering->program.writes_life;
    lowering_restart(lowering);
    return true;
}
