#include "rules/lowering.h"

#include <stdlib.h>

struct lowering *lowering_create(const struct rules *rules, const struct order *order) {
    struct lowering *lowering = calloc(1, sizeof *lowering);
    if (lowering == NULL || !builder_init(&lowering->builder, &rules->syntax->dialect)) {
        lowering_destroy(lowering);
        return NULL;
    }
    lowering->rules = rules;
    lowering->syntax = rules->syntax;
    lowering->order = order;
    lowering->archetype = ARCHETYPE_OF_ACTOR;
    return lowering;
}

void lowering_destroy(struct lowering *lowering) {
    if (lowering != NULL) {
        builder_free(&lowering->builder);
        free(lowering->overwritten);
        free(lowering);
    }
}

static void forget_all(struct lowering *lowering) {
    for (size_t i = 0; i < COUNT_OF(lowering->memos); i++) {
        memset(lowering->memos[i].known, 0, sizeof lowering->memos[i].known);
    }
}

void lowering_restart(struct lowering *lowering) {
    assert(lowering->dry_depth == 0);
    lowering->program = (struct program_notes){0};
    forget_all(lowering);
}

bool lowering_enter(struct lowering *lowering) {
    struct program_notes *program = &lowering->program;
    program->size++;
    program->too_deep |= program->depth == MAX_EXPANDED_DEPTH;
    if (lowering_is_over_limit(lowering)) {
        return false;
    }
    program->depth++;
    return true;
}

bool lowering_recall(const struct lowering *lowering, uint32_t memo, struct operand *value) {
    const struct memo *memos = &lowering->memos[lowering->program.foresees ? 1 : 0];
    *value = memos->values[memo];
    return bit_get(memos->known, memo) && builder_can_use(&lowering->builder, *value);
}

void lowering_remember(struct lowering *lowering, uint32_t memo, struct operand value) {
    struct memo *memos = &lowering->memos[lowering->program.foresees ? 1 : 0];
    memos->values[memo] = value;
    bit_put(memos->known, memo, true);
}

static bool memo_depends_on(const struct syntax *syntax, size_t memo, uint32_t use) {
    if (memo >= MEMO_FIRST_STATE) {
        return bit_get(syntax->states[memo - MEMO_FIRST_STATE].settling.uses.words, use);
    }
    const struct stat_syntax *stat = &syntax->stats[memo / STAT_PART_COUNT];
    enum stat_part part = memo % STAT_PART_COUNT;
    if (part == STAT_GAIN || part == STAT_LOSS) {
        return bit_get(stat->scales.uses.words, use);
    }
    return bit_get(stat->settling.uses.words, use) ||
           (part == STAT_VALUE && use == USE_STAT + memo / STAT_PART_COUNT);
}

static void note_change(struct lowering *lowering, uint32_t use) {
    for (size_t i = 0; i < COUNT_OF(lowering->memos); i++) {
        FOR_EACH_MEMBER(memo, lowering->memos[i].known) {
            bit_put(lowering->memos[i].known, memo, !memo_depends_on(lowering->syntax, memo, use));
        }
    }
    if (lowering->dry_depth == 0) {
        step_set_merge(&lowering->program.settles, &lowering->order->reach[use]);
        if (use - USE_STAT >= MAX_STATS) {
            step_set_merge(&lowering->program.sure_settles, &lowering->order->reach[use]);
        }
    }
}

struct operand lowering_column(const struct lowering *lowering, uint32_t column) {
    struct operand written = lowering->written[column];
    return written.kind != OPERAND_NONE ? written : (struct operand){OPERAND_COLUMN, column};
}

static void store_dry(struct lowering *lowering, struct instruction store) {
    struct builder *builder = &lowering->builder;
    struct operand old = lowering_column(lowering, store.target);
    struct operand value =
        store.opcode == OP_ACCUMULATE ? build_number(builder, OP_ADD, old, store.a) : store.a;
    value = build_number(builder, OP_MIN, build_number(builder, OP_MAX, value, store.b), store.c);
    if (!ARRAY_RESERVE(lowering->overwritten, lowering->overwritten_capacity,
                       lowering->overwritten_count + 1)) {
        builder->out_of_memory = true;
        return;
    }
    lowering->overwritten[lowering->overwritten_count++] =
        (struct overwritten){store.target, lowering->written[store.target]};
    lowering->written[store.target] = build_where(builder, OP_SELECT, store.mask, value, old);
}

void lowering_store(struct lowering *lowering, struct instruction store) {
    assert(store.opcode == OP_STORE || store.opcode == OP_ACCUMULATE);
    if (lowering->dry_depth > 0) {
        store_dry(lowering, store);
    } else {
        build_instruction(&lowering->builder, store);
        builder_note_write(&lowering->builder, (struct operand){OPERAND_COLUMN, store.target});
    }
    if (store.target < MAX_STATS) {
        note_change(lowering, USE_STAT + store.target);
    } else if (store.target == HIDDEN_DICE) {
        forget_all(lowering); // a derived stat may ask whether a gamble can be done
    }
}

bool lowering_needs_change(const struct lowering *lowering, uint32_t effect) {
    return lowering->dry_depth == 0 ||
           (lowering->dry_uses != NULL && bit_get(lowering->dry_uses->words, USE_EFFECT + effect));
}

void lowering_change_effect(struct lowering *lowering, struct instruction change) {
    assert(lowering_needs_change(lowering, change.target));
    build_instruction(&lowering->builder, change);
    builder_note_write(&lowering->builder, (struct operand){OPERAND_EFFECT, change.target});
    note_change(lowering, USE_EFFECT + change.target);
}

size_t lowering_skip(struct lowering *lowering, struct operand mask) {
    return lowering->dry_depth == 0 ? build_skip(&lowering->builder, mask) : 0;
}

// Instances are the world's, so it must take back what a dry run does to them.
static void mark_trial(struct lowering *lowering, enum opcode opcode) {
    const struct uses *uses = lowering->dry_uses;
    bool is_needed = false;
    for (uint32_t i = 0; uses != NULL && i < lowering->rules->counts[KIND_EFFECT]; i++) {
        if (bit_get(uses->words, USE_EFFECT + i) && bit_get(uses->words, USE_CHANGE + i)) {
            builder_note_write(&lowering->builder, (struct operand){OPERAND_EFFECT, i});
            is_needed = true;
        }
    }
    if (is_needed) {
        build_instruction(&lowering->builder, (struct instruction){opcode, .mask = ACTIVE});
    }
}

struct dry_run lowering_begin_dry(struct lowering *lowering, const struct uses *uses) {
    struct dry_run run = {lowering->overwritten_count, lowering->dry_uses};
    lowering->dry_depth++;
    lowering->dry_uses = uses;
    mark_trial(lowering, OP_BEGIN_TRIAL);
    return run;
}

void lowering_end_dry(struct lowering *lowering, struct dry_run run) {
    mark_trial(lowering, OP_END_TRIAL);
    while (lowering->overwritten_count > run.overwritten_count) {
        struct overwritten last = lowering->overwritten[--lowering->overwritten_count];
        lowering->written[last.column] = last.value;
    }
    lowering->dry_depth--;
    lowering->dry_uses = run.outer_uses;
    forget_all(lowering);
}
