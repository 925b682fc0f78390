// Statements to instructions: writes and whom they blame, lines, and the calls of actions.
#include "rules/lower.h"

static bool is_life_stat(const struct lowering *lowering, uint32_t stat) {
    return rules_have_life(lowering->rules) && lowering->rules->life.stat == stat;
}

struct operand lower_is_down(struct lowering *lowering, uint32_t use) {
    struct builder *builder = &lowering->builder;
    const uint32_t life = lowering->rules->life.stat;
    if (!rules_have_life(lowering->rules) || lowering->dry_depth > 0 ||
        lowering->program.is_settling ||
        (use != USE_STAT + life &&
         !bit_get(lowering->syntax->stats[life].settling.uses.words, use))) {
        return FIXED_MASK(MASK_ALL);
    }
    // A change may move a bound through a state, which only the next settling judges.
    lowering->program.foresees = use != USE_STAT + life;
    struct operand min = lower_stat(lowering, life, STAT_MIN);
    struct operand max = lower_stat(lowering, life, STAT_MAX);
    lowering->program.foresees = false;
    struct operand is_down =
        build_number(builder, OP_LESS_EQUAL, lowering_column(lowering, life), min);
    return build_logic(builder, OP_OR, is_down, build_number(builder, OP_LESS_EQUAL, max, min));
}

struct operand lower_fallen(struct lowering *lowering, uint32_t use, struct operand was_down,
                            struct operand mask) {
    struct builder *builder = &lowering->builder;
    struct operand was_up = build_logic(builder, OP_AND_NOT, mask, was_down);
    return build_logic(builder, OP_AND, was_up, lower_is_down(lowering, use));
}

void lower_blame(struct lowering *lowering, uint32_t label, struct operand mask) {
    build_instruction(&lowering->builder, (struct instruction){OP_BLAME, label, .mask = mask});
}

struct scales lower_scales(struct lowering *lowering, uint32_t stat) {
    struct scales scales = {0};
    struct modifier_syntax *const *modifiers = lowering->syntax->stats[stat].modifiers;
    if (modifiers[STAT_GAIN] != NULL || modifiers[STAT_LOSS] != NULL) {
        scales.gain = lower_stat(lowering, stat, STAT_GAIN);
        scales.loss = lower_stat(lowering, stat, STAT_LOSS);
    }
    return scales;
}

struct operand lower_scaled(struct lowering *lowering, struct scales scales,
                            struct operand amount) {
    struct builder *builder = &lowering->builder;
    if (scales.gain.kind == OPERAND_NONE) {
        return amount;
    }
    struct operand falls =
        build_number(builder, OP_EXACTLY_LESS, amount, build_constant(builder, 0));
    struct operand scale = build_where(builder, OP_SELECT, falls, scales.loss, scales.gain);
    return build_number(builder, OP_MULTIPLY, amount, scale);
}

// The time since the last pulse was spent at the old value, and not at the new one.
static void correct_averages(struct lowering *lowering, uint32_t stat, struct operand old,
                             struct operand mask) {
    struct builder *builder = &lowering->builder;
    for (uint32_t i = 0; i < lowering->rules->average_count && lowering->dry_depth == 0; i++) {
        const struct average *average = &lowering->rules->averages[i];
        if (average->stat != stat) {
            continue;
        }
        struct operand since = {OPERAND_VARIABLE,
                                VARIABLE_FIRST_SINCE + (uint32_t)average->trigger};
        struct operand drop =
            build_number(builder, OP_SUBTRACT, old, lowering_column(lowering, stat));
        struct instruction store = {OP_ACCUMULATE, HIDDEN_FIRST_AVERAGE + i, .mask = mask};
        store.a = build_number(builder, OP_MULTIPLY, drop, since);
        store.b = build_constant(builder, -NUMBER_HUGE);
        store.c = build_constant(builder, NUMBER_HUGE);
        lowering_store(lowering, store);
    }
}

// After the write. A probe counts an amount whole, even where a bound cuts it short.
static void note_probed_change(struct lowering *lowering, uint32_t stat, enum opcode opcode,
                               struct operand value, struct operand mask) {
    struct builder *builder = &lowering->builder;
    struct operand *change = &lowering->program.changes[stat];
    *change = change->kind != OPERAND_NONE ? *change : build_constant(builder, 0);
    if (opcode == OP_ACCUMULATE) {
        *change = build_where(builder, OP_ADD_WHERE, mask, *change, value);
        return;
    }
    struct operand stored = {OPERAND_COLUMN, stat};
    struct operand difference =
        build_number(builder, OP_SUBTRACT, lowering_column(lowering, stat), stored);
    *change = build_where(builder, OP_SELECT, mask, difference, *change);
}

struct operand lower_write(struct lowering *lowering, uint32_t stat, enum opcode opcode,
                           struct operand value, struct operand mask) {
    struct builder *builder = &lowering->builder;
    if (is_life_stat(lowering, stat) && lowering->program.runs_for_the_dead) {
        mask = build_logic(builder, OP_AND_NOT, mask, (struct operand){OPERAND_FLAG, FLAG_DEAD});
    }
    lowering->program.writes_life |= is_life_stat(lowering, stat) && lowering->dry_depth == 0;
    struct instruction store = {opcode, stat, .mask = mask};
    store.a = build_as_number(builder, value);
    store.b = lower_stat(lowering, stat, STAT_MIN);
    store.c = lower_stat(lowering, stat, STAT_MAX);
    // Time has moved its bounds since it settled, so the amount goes onto the clamped value.
    if (opcode == OP_ACCUMULATE && lowering->rules->stats[stat].is_computed) {
        store.opcode = OP_STORE;
        store.a = build_number(builder, OP_ADD, lower_stat(lowering, stat, STAT_VALUE), store.a);
    }
    struct operand old = build_keep(builder, lowering_column(lowering, stat));
    struct operand was_down = lower_is_down(lowering, USE_STAT + stat);
    // Made before the store, so that each comparison can be fused with its mask.
    (void)build_logic(builder, OP_AND_NOT, mask, was_down);
    lowering_store(lowering, store);
    correct_averages(lowering, stat, old, mask);
    if (lowering->program.changes != NULL && lowering->dry_depth == 1) {
        note_probed_change(lowering, stat, opcode, value, mask);
    }
    return lower_fallen(lowering, USE_STAT + stat, was_down, mask);
}

void lower_blamed_write(struct lowering *lowering, uint32_t stat, enum opcode opcode,
                        struct operand value, struct operand mask) {
    if (opcode == OP_ACCUMULATE) {
        value = lower_scaled(lowering, lower_scales(lowering, stat), value);
    }
    lower_blame(lowering, BLAME_CALLER, lower_write(lowering, stat, opcode, value, mask));
}

// Runs an action's lines dry, and gives those whom nothing refuses.
static struct operand lower_attempt(struct lowering *lowering, uint32_t action,
                                    const struct operand *arguments, struct operand mask) {
    const struct body_syntax *body = &lowering->syntax->actions[action];
    struct builder *builder = &lowering->builder;
    struct operand refused = FIXED_MASK(MASK_NONE);
    struct environment environment = {mask, arguments, .refusal = REFUSAL_IS_NOTED,
                                      .refused = &refused};
    environment.mask = lower_those_where(lowering, body->condition, mask, &environment);
    lower_lines(lowering, body->lines, environment);
    return build_logic(builder, OP_AND_NOT, environment.mask, refused);
}

struct operand lower_can_do(struct lowering *lowering, uint32_t action,
                            const struct operand *arguments, struct operand mask) {
    const struct body_syntax *body = &lowering->syntax->actions[action];
    if (!body->can_fail_midway) {
        return lower_those_where(lowering, body->condition, mask,
                                 &(struct environment){mask, arguments});
    }
    struct dry_run run = lowering_begin_dry(lowering, &body->dependent.uses);
    mask = lower_attempt(lowering, action, arguments, mask);
    lowering_end_dry(lowering, run);
    return mask;
}

static void lower_passed(struct lowering *lowering, uint32_t action,
                         const struct operand *arguments, struct operand mask) {
    enum refusal refusal =
        lowering->syntax->dialect.goes_on_after_refusal ? REFUSAL_IS_IGNORED : REFUSAL_CANNOT_BE;
    lower_lines(lowering, lowering->syntax->actions[action].lines,
                (struct environment){mask, arguments, .refusal = refusal});
}

struct operand lower_do(struct lowering *lowering, uint32_t action, const struct operand *arguments,
                        struct operand mask) {
    struct operand done = lower_can_do(lowering, action, arguments, mask);
    size_t skip = memcmp(&done, &mask, sizeof mask) != 0 ? lowering_skip(lowering, done) : 0;
    lower_passed(lowering, action, arguments, done);
    build_skip_end(&lowering->builder, skip);
    return done;
}

// The arguments and any duration of a call, as they are now.
static struct application lower_arguments(struct lowering *lowering, const struct statement *call,
                                          const struct environment *environment) {
    struct builder *builder = &lowering->builder;
    struct application values = {call->target, .mask = environment->mask};
    for (size_t i = 0; i < MAX_ARGUMENTS && call->arguments[i] != NULL; i++) {
        values.arguments[i] =
            build_keep(builder, lower_node(lowering, call->arguments[i], environment));
    }
    if (call->duration != NULL) {
        values.duration = build_keep(builder, lower_node(lowering, call->duration, environment));
    }
    return values;
}

// Even the dice that its arguments roll are put back.
struct operand lower_can(struct lowering *lowering, const struct statement *call,
                         const struct environment *environment) {
    struct dry_run run = lowering_begin_dry(lowering, NULL);
    struct application values = lower_arguments(lowering, call, environment);
    if (call->kind == STATEMENT_APPLY) {
        lower_admission(lowering, &values);
    } else {
        values.mask = lower_can_do(lowering, call->target, values.arguments, values.mask);
    }
    lowering_end_dry(lowering, run);
    return values.mask;
}

static void lower_call(struct lowering *lowering, const struct statement *call,
                       const struct environment *environment) {
    struct builder *builder = &lowering->builder;
    struct application values = lower_arguments(lowering, call, environment);
    if (call->kind == STATEMENT_APPLY) {
        lower_admission(lowering, &values);
        lower_application(lowering, &values);
    } else if (call->kind == STATEMENT_REMOVE || call->kind == STATEMENT_REMOVE_KEY) {
        enum opcode opcode = call->kind == STATEMENT_REMOVE ? OP_REMOVE : OP_REMOVE_KEY;
        lower_removal(lowering, opcode, call->target, values.arguments[0], values.mask);
    } else if (call->kind == STATEMENT_TRY || environment->refusal == REFUSAL_IS_IGNORED) {
        (void)lower_do(lowering, call->target, values.arguments, values.mask);
    } else if (environment->refusal == REFUSAL_CANNOT_BE) {
        lower_passed(lowering, call->target, values.arguments, values.mask);
    } else {
        struct operand done = lower_attempt(lowering, call->target, values.arguments, values.mask);
        struct operand refused = build_logic(builder, OP_AND_NOT, values.mask, done);
        *environment->refused = build_logic(builder, OP_OR, *environment->refused, refused);
    }
}

static void lower_assignment(struct lowering *lowering, const struct statement *statement,
                             const struct environment *environment) {
    struct builder *builder = &lowering->builder;
    enum statement_kind kind = statement->kind;
    struct operand value = lower_number_or(lowering, statement->arguments[0], 0, environment);
    if (kind == STATEMENT_SUBTRACT) {
        value = build_number(builder, OP_SUBTRACT, build_constant(builder, 0), value);
    } else if (kind == STATEMENT_MULTIPLY || kind == STATEMENT_DIVIDE) {
        value = build_number(builder, kind == STATEMENT_MULTIPLY ? OP_MULTIPLY : OP_DIVIDE,
                             lower_stat(lowering, statement->target, STAT_VALUE), value);
    }
    enum opcode opcode =
        kind == STATEMENT_ADD || kind == STATEMENT_SUBTRACT ? OP_ACCUMULATE : OP_STORE;
    lower_blamed_write(lowering, statement->target, opcode, value, environment->mask);
}

static void lower_statement(struct lowering *lowering, const struct statement *statement,
                            const struct environment *environment, bool is_conditional) {
    struct builder *builder = &lowering->builder;
    switch (statement->kind) {
    case STATEMENT_LET: {
        struct operand *local = &environment->locals[statement->target];
        struct operand value =
            build_keep(builder, lower_node(lowering, statement->arguments[0], environment));
        *local = is_conditional ? build_where(builder, OP_SELECT, environment->mask, value, *local)
                                : value;
        break;
    }
    case STATEMENT_EMIT:
    case STATEMENT_KILL:
        if (lowering->dry_depth == 0) {
            bool kills = statement->kind == STATEMENT_KILL;
            build_instruction(builder,
                              (struct instruction){kills ? OP_KILL : OP_EMIT, statement->target,
                                                   .mask = environment->mask});
            if (kills) {
                bit_put(lowering->program.settles.words, lowering->order->step_count, true);
                bit_put(lowering->program.sure_settles.words, lowering->order->step_count, true);
            }
        }
        break;
    case STATEMENT_REMOVE_TAG:
        lower_tag_removal(lowering, statement->target, environment->mask);
        break;
    case STATEMENT_CALL:
    case STATEMENT_TRY:
    case STATEMENT_APPLY:
    case STATEMENT_REMOVE:
    case STATEMENT_REMOVE_KEY:
        lower_call(lowering, statement, environment);
        break;
    default:
        lower_assignment(lowering, statement, environment);
    }
}

void lower_lines(struct lowering *lowering, const struct line *lines,
                 struct environment environment) {
    struct builder *builder = &lowering->builder;
    const struct operand everyone = environment.mask;
    const struct operand zero = build_constant(builder, 0);
    struct operand undecided = everyone;
    struct operand locals[MAX_LOCALS];
    for (size_t i = 0; i < MAX_LOCALS; i++) {
        locals[i] = zero;
    }
    environment.locals = locals;
    for (const struct line *line = lines; line != NULL && !lowering_is_over_limit(lowering);
         line = line->next) {
        bool is_conditional = line->is_else || line->condition != NULL;
        const struct operand asked = environment.mask = line->is_else ? undecided : everyone;
        environment.mask = lower_those_where(lowering, line->condition, asked, &environment);
        undecided = build_logic(builder, OP_AND_NOT, asked, environment.mask);
        size_t skip =
            is_conditional && !line->has_let ? lowering_skip(lowering, environment.mask) : 0;
        for (const struct statement *statement = line->statements;
             statement != NULL && lowering_enter(lowering); statement = statement->next) {
            lower_statement(lowering, statement, &environment, is_conditional);
            lowering_leave(lowering);
        }
        build_skip_end(builder, skip);
    }
}
