// A stat's amount on its pulse to instructions, with the parts that it is made of.
#include "rules/lower.h"

struct amount {
    struct operand own, total;
    struct scales scales;
    struct influence *influences;
    size_t count;
};

static void lower_multiply(struct lowering *lowering, const struct cross_affect_syntax *syntax,
                           struct influence *influence, struct amount *amount) {
    struct operand when = lower_condition(lowering, syntax->when, FOR_EVERYONE);
    struct operand factor = lower_node(lowering, syntax->multiply, FOR_EVERYONE);
    influence->before = amount->total;
    amount->total = build_where(&lowering->builder, OP_MULTIPLY_WHERE, when, amount->total, factor);
    influence->after = amount->total;
}

static void lower_add(struct lowering *lowering, const struct cross_affect_syntax *syntax,
                      struct influence *influence, struct amount *amount) {
    struct builder *builder = &lowering->builder;
    influence->when = lower_condition(lowering, syntax->when, FOR_EVERYONE);
    struct operand added =
        lower_scaled(lowering, amount->scales, lower_node(lowering, syntax->add, FOR_EVERYONE));
    influence->added = build_keep(builder, added);
    amount->total = build_where(builder, OP_ADD_WHERE, influence->when, amount->total, added);
}

// Every multiply comes before every add.
static struct amount lower_amount(struct lowering *lowering, uint32_t stat,
                                  bool with_cross_affects) {
    const struct rules *rules = lowering->rules;
    const struct cross_affect_syntax *syntax = lowering->syntax->cross_affects;
    const uint32_t affect_count = with_cross_affects ? rules->counts[KIND_CROSS_AFFECT] : 0;
    struct amount amount = {.influences = lowering->influences};
    amount.scales = lower_scales(lowering, stat);
    amount.own =
        lower_number_or(lowering, lowering->syntax->stats[stat].per_pulse, 0, FOR_EVERYONE);
    amount.total = amount.own = build_keep(&lowering->builder, amount.own);
    for (uint32_t i = 0; i < affect_count; i++) {
        if (rules->cross_affects[i].stat == stat) {
            struct influence *influence = &amount.influences[amount.count++];
            *influence = (struct influence){i};
            if (syntax[i].multiply != NULL) {
                lower_multiply(lowering, &syntax[i], influence, &amount);
            }
        }
    }
    amount.total = lower_scaled(lowering, amount.scales, amount.total);
    for (struct influence *each = amount.influences; each < amount.influences + amount.count;
         each++) {
        if (syntax[each->cross_affect].add != NULL) {
            lower_add(lowering, &syntax[each->cross_affect], each, &amount);
        }
    }
    return amount;
}

// Part 0 is the stat's own, and each cross-affect's follows.
static struct operand lower_part(struct lowering *lowering, const struct amount *amount,
                                 size_t part) {
    struct builder *builder = &lowering->builder;
    if (part == 0) {
        return lower_scaled(lowering, amount->scales, amount->own);
    }
    const struct influence *influence = &amount->influences[part - 1];
    struct operand value = build_constant(builder, 0);
    if (influence->after.kind != OPERAND_NONE) {
        value = lower_scaled(lowering, amount->scales, influence->after);
        value = build_number(builder, OP_SUBTRACT, value,
                             lower_scaled(lowering, amount->scales, influence->before));
    }
    return influence->added.kind != OPERAND_NONE
               ? build_where(builder, OP_ADD_WHERE, influence->when, value, influence->added)
               : value;
}

static uint32_t label_of_part(const struct rules *rules, uint32_t stat, const struct amount *amount,
                              size_t part) {
    return part == 0
               ? rules->stats[stat].heading.label
               : rules->cross_affects[amount->influences[part - 1].cross_affect].heading.label;
}

// A later blame replaces an earlier one, so the largest loss ends up as the cause.
static void blame_largest_loss(struct lowering *lowering, uint32_t stat,
                               const struct amount *amount, struct operand fell) {
    struct builder *builder = &lowering->builder;
    size_t skip = build_skip(builder, fell);
    struct operand worst = lower_part(lowering, amount, 0);
    lower_blame(lowering, label_of_part(lowering->rules, stat, amount, 0), fell);
    for (size_t part = 1; part <= amount->count; part++) {
        struct operand value = lower_part(lowering, amount, part);
        // Parts that are equal but for the last bits of their arithmetic count as equal.
        struct operand margin = build_number(builder, OP_ADD, value, build_constant(builder, 1e-6));
        struct operand is_worse = build_number(builder, OP_EXACTLY_LESS, margin, worst);
        worst = build_where(builder, OP_SELECT, is_worse, value, worst);
        lower_blame(lowering, label_of_part(lowering->rules, stat, amount, part),
                    build_logic(builder, OP_AND, is_worse, fell));
    }
    build_skip_end(builder, skip);
}

static void report_losses(struct lowering *lowering, uint32_t stat, const struct amount *amount,
                          struct operand mask) {
    struct builder *builder = &lowering->builder;
    struct operand zero = build_constant(builder, 0);
    size_t unwatched = build_skip(builder, FIXED_MASK(MASK_WATCHED));
    mask = build_logic(builder, OP_AND, mask,
                       build_number(builder, OP_EXACTLY_LESS, amount->total, zero));
    size_t unharmed = build_skip(builder, mask);
    for (size_t part = 0; part <= amount->count; part++) {
        struct operand value = lower_part(lowering, amount, part);
        struct instruction drain = {OP_DRAIN, label_of_part(lowering->rules, stat, amount, part)};
        drain.mask =
            build_logic(builder, OP_AND, mask, build_number(builder, OP_EXACTLY_LESS, value, zero));
        drain.a = build_in_lanes(builder, value);
        build_instruction(builder, drain);
    }
    build_skip_end(builder, unharmed);
    build_skip_end(builder, unwatched);
}

void lower_pulse_write(struct lowering *lowering, uint32_t stat, bool with_cross_affects,
                       struct operand mask) {
    const struct rules *rules = lowering->rules;
    struct amount amount = lower_amount(lowering, stat, with_cross_affects);
    // Even a change of 0 is clamped, which matters only if an earlier write has moved a bound.
    bool may_need_clamp =
        lowering->syntax->stats[stat].settling.sites != NULL && !rules->stats[stat].is_computed;
    if (builder_is_constant(&lowering->builder, amount.total, 0) && !may_need_clamp) {
        return;
    }
    struct operand fell = lower_write(lowering, stat, OP_ACCUMULATE, amount.total, mask);
    if (rules_have_life(rules) && rules->life.stat == stat) {
        blame_largest_loss(lowering, stat, &amount, fell);
        report_losses(lowering, stat, &amount, mask);
    } else {
        lower_blame(lowering, rules->stats[stat].heading.label, fell);
    }
}

void lower_pulse_parts(struct lowering *lowering, uint32_t stat) {
    lowering->program.ignores_averages = true;
    struct amount amount = lower_amount(lowering, stat, true);
    for (size_t part = 0; part <= amount.count; part++) {
        build_result(&lowering->builder,
                     build_hold(&lowering->builder, lower_part(lowering, &amount, part)));
    }
}
