// What concerns an effect's instances, to instructions: modifiers, time left, applying, removing.
#include "rules/lower.h"
#include "rules/modifiers.h"

#define IN_LOOP (&(const struct environment){.mask = ACTIVE, .bank = BANK_VISITED})
#define VISITED FIXED_MASK(MASK_VISITED)

// Works out, before a loop, all of a tree that is the same for every instance. So a loop has only
// arithmetic in it, and never another loop.
static void hoist(struct lowering *lowering, struct node *node) {
    if (node->fields == 0) {
        node->hoisted = build_keep(&lowering->builder, lower_node(lowering, node, FOR_EVERYONE));
    } else if (lowering_enter(lowering)) {
        for (size_t i = 0; i < COUNT_OF(node->operands) && node->operands[i] != NULL; i++) {
            hoist(lowering, node->operands[i]);
        }
        lowering_leave(lowering);
    }
}

// A register that a loop may change.
static struct operand make_running(struct builder *builder, struct operand start) {
    return build_unshared(builder,
                          (struct instruction){OP_COPY, .a = build_as_number(builder, start)});
}

static void start_total(struct lowering *lowering, struct modifier_syntax *syntax) {
    struct builder *builder = &lowering->builder;
    hoist(lowering, syntax->amount);
    syntax->total = make_running(
        builder, build_constant(builder, modifier_traits[syntax->modifier.operation].none));
}

static void add_to_total(struct lowering *lowering, const struct modifier_syntax *syntax) {
    struct builder *builder = &lowering->builder;
    struct operand amount = lower_node(lowering, syntax->amount, IN_LOOP);
    enum opcode opcode = modifier_traits[syntax->modifier.operation].totalled_by;
    build_update(builder, syntax->total, build_number(builder, opcode, syntax->total, amount),
                 VISITED);
}

// One loop for each effect, whose modifiers stand together in the list.
void lower_shared_totals(struct lowering *lowering) {
    size_t visit = 0;
    for (struct modifier_syntax *each = lowering->syntax->modifiers; each != NULL;
         each = each->next) {
        if (each->is_shared) {
            start_total(lowering, each);
        }
    }
    uint32_t effect = MAX_EFFECTS;
    for (const struct modifier_syntax *each = lowering->syntax->modifiers; each != NULL;
         each = each->next) {
        if (!each->is_shared) {
            continue;
        }
        if (each->modifier.owner != effect) {
            build_visit_end(&lowering->builder, visit);
            effect = each->modifier.owner;
            visit = build_visit(&lowering->builder, OP_VISIT_FIRST, effect);
        }
        add_to_total(lowering, each);
    }
    build_visit_end(&lowering->builder, visit);
    for (const struct modifier_syntax *each = lowering->syntax->modifiers; each != NULL;
         each = each->next) {
        if (each->is_shared) {
            build_result(&lowering->builder, each->total);
        }
    }
}

static struct operand lower_modifier(struct lowering *lowering, struct modifier_syntax *syntax,
                                     struct operand value) {
    const struct modifier *modifier = &syntax->modifier;
    struct builder *builder = &lowering->builder;
    enum opcode opcode = modifier_traits[modifier->operation].opcode;
    if (syntax->list != NULL) {
        struct instruction modify = {OP_MODIFY, .a = make_running(builder, value)};
        modify.modifiers = syntax->list;
        build_instruction(builder, modify);
        return modify.a;
    }
    if (syntax->is_listed) {
        return value;
    }
    if (!modifier_needs_loop(lowering->rules, syntax)) {
        struct node owner = {modifier->owner_kind == KIND_STATE ? NODE_STATE : NODE_EFFECT,
                             .index = modifier->owner};
        struct operand holds = lower_condition(lowering, &owner, FOR_EVERYONE);
        struct operand amount = lower_node(lowering, syntax->amount, FOR_EVERYONE);
        return build_where(builder, OP_SELECT, holds, build_number(builder, opcode, value, amount),
                           value);
    }
    if (syntax->is_shared) {
        struct instruction read = {OP_TOTAL, .mask = ACTIVE};
        read.total = syntax->result;
        return build_number(builder, opcode, value, build_unshared(builder, read));
    }
    start_total(lowering, syntax);
    size_t visit = build_visit(builder, OP_VISIT_FIRST, modifier->owner);
    add_to_total(lowering, syntax);
    build_visit_end(builder, visit);
    return build_number(builder, opcode, value, syntax->total);
}

struct operand lower_modifiers(struct lowering *lowering, uint32_t stat, enum stat_part part,
                               struct operand base) {
    for (int turn = 0; turn < TURN_COUNT; turn++) {
        for (struct modifier_syntax *each = lowering->syntax->stats[stat].modifiers[part];
             each != NULL && !lowering_is_over_limit(lowering); each = each->next_on_part) {
            if (modifier_traits[each->modifier.operation].turn == turn) {
                base = lower_modifier(lowering, each, base);
            }
        }
    }
    return base;
}

struct operand lower_left_of(struct lowering *lowering, uint32_t effect, struct operand least) {
    struct builder *builder = &lowering->builder;
    struct operand most = make_running(builder, least);
    size_t visit = build_visit(builder, OP_VISIT_FIRST, effect);
    struct operand left = bank_register(BANK_VISITED, INSTANCE_LEFT);
    build_update(builder, most, build_number(builder, OP_MAX, most, left), VISITED);
    build_visit_end(builder, visit);
    return most;
}

static void pass_field(struct lowering *lowering, uint32_t field, struct operand value) {
    build_update(&lowering->builder, bank_register(BANK_APPLIED, field), value, ACTIVE);
}

static void pass_arguments(struct lowering *lowering, const struct application *application) {
    for (uint32_t i = 0; i < lowering->rules->effects[application->effect].parameters.count; i++) {
        pass_field(lowering, INSTANCE_FIRST_ARGUMENT + i, application->arguments[i]);
    }
}

static void pass_key(struct lowering *lowering, uint32_t effect, struct operand key) {
    int argument = lowering->rules->effects[effect].key;
    if (argument != KEY_NONE && argument != KEY_SOURCE) {
        pass_field(lowering, INSTANCE_FIRST_ARGUMENT + (uint32_t)argument,
                   build_hold(&lowering->builder, key));
    }
}

struct operand lower_keyed(struct lowering *lowering, uint32_t effect, struct operand key,
                           enum instance_field field) {
    struct builder *builder = &lowering->builder;
    struct operand value = make_running(builder, build_constant(builder, 0));
    pass_key(lowering, effect, key);
    size_t visit = build_visit(builder, OP_VISIT_MATCH, effect);
    build_update(builder, value, bank_register(BANK_VISITED, field), VISITED);
    build_visit_end(builder, visit);
    return value;
}

// Tells the world which instances must stay, and asks it who then has room.
static struct operand lower_room(struct lowering *lowering, const struct application *application,
                                 struct node *replace_when) {
    struct builder *builder = &lowering->builder;
    size_t visit = build_visit(builder, OP_VISIT_FIRST, application->effect);
    struct operand stays =
        build_logic(builder, OP_AND_NOT, VISITED, lower_condition(lowering, replace_when, IN_LOOP));
    (void)build_unshared(builder, (struct instruction){OP_LOCK, .mask = stays});
    build_visit_end(builder, visit);
    pass_arguments(lowering, application);
    return build_unshared(builder,
                          (struct instruction){OP_APPLICABLE, .a = effect_flag(application->effect),
                                               .mask = application->mask});
}

void lower_admission(struct lowering *lowering, struct application *application) {
    const struct effect_syntax *syntax = &lowering->syntax->effects[application->effect];
    struct builder *builder = &lowering->builder;
    struct operand fields[INSTANCE_FIELD_COUNT] = {0};
    for (uint32_t i = 0; i < lowering->rules->effects[application->effect].parameters.count; i++) {
        application->arguments[i] = build_hold(builder, application->arguments[i]);
        fields[INSTANCE_FIRST_ARGUMENT + i] = application->arguments[i];
    }
    int key = lowering->rules->effects[application->effect].key;
    for (uint32_t field = 0; field < INSTANCE_FIRST_ARGUMENT; field++) {
        if (syntax->matched_fields >> field & 1) {
            fields[field] = lower_keyed(lowering, application->effect,
                                        application->arguments[key >= 0 ? key : 0], field);
        }
    }
    struct environment environment = {application->mask, .fields = fields};
    application->mask = build_logic(builder, OP_AND, application->mask,
                                    lower_condition(lowering, syntax->require, &environment));
    if (syntax->replace_when != NULL) {
        hoist(lowering, syntax->replace_when);
        application->mask = lower_room(lowering, application, syntax->replace_when);
    }
    if (application->duration.kind == OPERAND_NONE) {
        environment.mask = application->mask;
        application->duration =
            lower_number_or(lowering, syntax->duration, NUMBER_HUGE, &environment);
    }
    struct operand half_ms = build_constant(builder, NUMBER_ONE / 2000);
    struct operand lasts = build_number(builder, OP_LESS, half_ms, application->duration);
    application->mask = build_logic(builder, OP_AND, application->mask, lasts);
}

void lower_application(struct lowering *lowering, const struct application *application) {
    const uint32_t effect = application->effect;
    struct node *replace_when = lowering->syntax->effects[effect].replace_when;
    if (!lowering_needs_change(lowering, effect)) {
        return;
    }
    size_t skip = lowering_skip(lowering, application->mask);
    struct operand was_down = lower_is_down(lowering, USE_EFFECT + effect);
    // Since the admission, a `can` in the duration or a bound may have locked another's instances.
    if (replace_when != NULL) {
        hoist(lowering, replace_when);
        (void)lower_room(lowering, application, replace_when);
    } else {
        pass_arguments(lowering, application);
    }
    pass_field(lowering, INSTANCE_LEFT, application->duration);
    lowering_change_effect(lowering,
                           (struct instruction){OP_APPLY, effect, .mask = application->mask});
    lower_blame(lowering, BLAME_CALLER,
                lower_fallen(lowering, USE_EFFECT + effect, was_down, application->mask));
    build_skip_end(&lowering->builder, skip);
}

void lower_removal(struct lowering *lowering, enum opcode opcode, uint32_t effect,
                   struct operand key, struct operand mask) {
    if (!lowering_needs_change(lowering, effect)) {
        return;
    }
    struct operand was_down = lower_is_down(lowering, USE_EFFECT + effect);
    if (opcode == OP_REMOVE_KEY) {
        pass_key(lowering, effect, key);
    }
    lowering_change_effect(lowering, (struct instruction){opcode, effect, .mask = mask});
    lower_blame(lowering, BLAME_CALLER,
                lower_fallen(lowering, USE_EFFECT + effect, was_down, mask));
}

void lower_tag_removal(struct lowering *lowering, uint32_t tag, struct operand mask) {
    FOR_EACH_MEMBER(effect, lowering->rules->tags[tag].effects) {
        if (lowering_enter(lowering)) {
            lower_removal(lowering, OP_REMOVE, (uint32_t)effect, NO_OPERAND, mask);
            lowering_leave(lowering);
        }
    }
}
