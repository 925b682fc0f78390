// Expressions, and the stats and states that they read, to instructions.
#include "rules/lower.h"

struct operand lower_condition(struct lowering *lowering, struct node *node,
                               const struct environment *environment) {
    return node != NULL ? build_as_mask(&lowering->builder, lower_node(lowering, node, environment))
                        : FIXED_MASK(MASK_ALL);
}

// Each part of an `and` narrows the mask in turn, so that it can be skipped once nobody is left.
struct operand lower_those_where(struct lowering *lowering, struct node *node, struct operand mask,
                                 const struct environment *environment) {
    if (node == NULL || node->kind != NODE_OPERATION || node->operation->opcode != OP_AND) {
        return build_logic(&lowering->builder, OP_AND, mask,
                           lower_condition(lowering, node, environment));
    }
    if (lowering_enter(lowering)) {
        mask = lower_those_where(lowering, node->operands[0], mask, environment);
        mask = lower_those_where(lowering, node->operands[1], mask, environment);
        lowering_leave(lowering);
    }
    return mask;
}

struct operand lower_number_or(struct lowering *lowering, struct node *node, number absent,
                               const struct environment *environment) {
    struct builder *builder = &lowering->builder;
    return node != NULL ? build_as_number(builder, lower_node(lowering, node, environment))
                        : build_constant(builder, absent);
}

static struct operand lower_within_bounds(struct lowering *lowering, uint32_t stat,
                                          struct operand value) {
    struct builder *builder = &lowering->builder;
    bool has_min = stat_has_bound(&lowering->syntax->stats[stat], STAT_MIN);
    bool has_max = stat_has_bound(&lowering->syntax->stats[stat], STAT_MAX);
    if (!has_min || !has_max) {
        value = build_hold(builder, value);
    }
    if (has_min) {
        value = build_number(builder, OP_MAX, value, lower_stat(lowering, stat, STAT_MIN));
    }
    return has_max ? build_number(builder, OP_MIN, value, lower_stat(lowering, stat, STAT_MAX))
                   : value;
}

static struct operand work_out_stat(struct lowering *lowering, uint32_t stat, enum stat_part part) {
    const struct stat_syntax *syntax = &lowering->syntax->stats[stat];
    struct builder *builder = &lowering->builder;
    struct operand value;
    switch (part) {
    case STAT_VALUE:
        value = syntax->value != NULL ? lower_node(lowering, syntax->value, FOR_EVERYONE)
                                      : lowering_column(lowering, stat);
        return lower_within_bounds(lowering, stat, lower_modifiers(lowering, stat, part, value));
    case STAT_MIN:
    case STAT_MAX:
        value = part == STAT_MIN ? lower_number_or(lowering, syntax->min, -NUMBER_MAX, FOR_EVERYONE)
                                 : lower_number_or(lowering, syntax->max, NUMBER_MAX, FOR_EVERYONE);
        return build_hold(builder, lower_modifiers(lowering, stat, part, value));
    default:
        value = lower_modifiers(lowering, stat, part, build_constant(builder, NUMBER_ONE));
        return build_number(builder, OP_MAX, value, build_constant(builder, 0));
    }
}

// A stored value is within its bounds, unless they have moved since it was last settled.
static bool reads_as_stored(const struct lowering *lowering, uint32_t stat) {
    const struct stat_definition *definition = &lowering->rules->stats[stat];
    bool may_have_moved = lowering->program.foresees
                              ? lowering->syntax->stats[stat].settling.sites != NULL
                              : definition->is_computed;
    return !stat_is_derived(definition) && (lowering->program.is_settling || !may_have_moved);
}

struct operand lower_stat(struct lowering *lowering, uint32_t stat, enum stat_part part) {
    struct operand value;
    if (part == STAT_VALUE && reads_as_stored(lowering, stat)) {
        return lowering_column(lowering, stat);
    }
    if (!lowering_recall(lowering, stat * STAT_PART_COUNT + part, &value)) {
        value = work_out_stat(lowering, stat, part);
        lowering_remember(lowering, stat * STAT_PART_COUNT + part, value);
    }
    return value;
}

struct operand lower_verdict(struct lowering *lowering, uint32_t state) {
    const struct state_syntax *syntax = &lowering->syntax->states[state];
    struct builder *builder = &lowering->builder;
    struct operand holds;
    if (lowering_recall(lowering, MEMO_FIRST_STATE + state, &holds)) {
        return holds;
    }
    holds = lower_condition(lowering, syntax->enter, FOR_EVERYONE);
    if (syntax->leave != NULL) {
        struct operand held = {OPERAND_FLAG, FLAG_FIRST_STATE + state};
        struct operand leaves = lower_condition(lowering, syntax->leave, FOR_EVERYONE);
        holds = build_logic(builder, OP_OR, holds, build_logic(builder, OP_AND_NOT, held, leaves));
    }
    lowering_remember(lowering, MEMO_FIRST_STATE + state, holds);
    return holds;
}

static struct operand lower_constant(struct lowering *lowering, uint32_t index) {
    const struct constant_definition *constant = &lowering->rules->constants[index];
    struct builder *builder = &lowering->builder;
    bool varies = constant->by_archetype.values != NULL;
    lowering->program.read_archetype |= varies;
    if (!varies || lowering->archetype == ARCHETYPE_NONE) {
        return build_constant(builder, constant->value);
    }
    return build_lookup(builder, &constant->by_archetype,
                        lowering->archetype == ARCHETYPE_OF_ACTOR
                            ? lowering_column(lowering, HIDDEN_ARCHETYPE)
                            : build_constant(builder, lowering->archetype * NUMBER_ONE));
}

static struct operand lower_tag(struct lowering *lowering, const struct node *node) {
    struct builder *builder = &lowering->builder;
    struct operand value = build_constant(builder, 0);
    FOR_EACH_MEMBER(effect, lowering->rules->tags[node->index].effects) {
        lowering->program.size++;
        value = node->kind == NODE_TAG_LEFT
                    ? lower_left_of(lowering, (uint32_t)effect, value)
                    : build_number(builder, OP_ADD,
                                   (struct operand){OPERAND_EFFECT, (uint32_t)effect}, value);
    }
    return value;
}

static struct operand lower_average(struct lowering *lowering, uint32_t index) {
    const struct average *average = &lowering->rules->averages[index];
    struct builder *builder = &lowering->builder;
    struct operand value = lowering_column(lowering, average->stat);
    if (lowering->program.ignores_averages) {
        return value;
    }
    struct operand since = {OPERAND_VARIABLE, VARIABLE_FIRST_SINCE + (uint32_t)average->trigger};
    struct operand correction = lowering_column(lowering, HIDDEN_FIRST_AVERAGE + index);
    return build_average(builder, value, correction, since);
}

// Each point takes over from the one before it, for those whose x has reached it.
static struct operand lower_curve(struct lowering *lowering, uint32_t index, struct operand x) {
    const struct curve_syntax *curve = &lowering->syntax->curves[index];
    struct builder *builder = &lowering->builder;
    struct operand result = lower_node(lowering, curve->points[0].y, FOR_EVERYONE);
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        struct operand from_x = lower_node(lowering, point->x, FOR_EVERYONE);
        struct operand y = lower_node(lowering, point->y, FOR_EVERYONE);
        if (lowering->rules->curves[index].shape == SHAPE_LINEAR &&
            point + 1 < curve->points + curve->count) {
            struct operand run = build_number(
                builder, OP_SUBTRACT, lower_node(lowering, point[1].x, FOR_EVERYONE), from_x);
            struct operand rise = build_number(builder, OP_SUBTRACT,
                                               lower_node(lowering, point[1].y, FOR_EVERYONE), y);
            struct operand slope = build_number(builder, OP_DIVIDE, rise, run);
            struct operand past = build_number(builder, OP_SUBTRACT, x, from_x);
            y = build_number(builder, OP_ADD, y, build_number(builder, OP_MULTIPLY, past, slope));
        }
        result = build_where(builder, OP_SELECT, build_number(builder, OP_LESS_EQUAL, from_x, x), y,
                             result);
    }
    return result;
}

// The cells that are left named have constants that differ by archetype, or are not known yet.
static struct operand lower_cell(struct lowering *lowering, struct column_syntax *column,
                                 struct operand row) {
    struct builder *builder = &lowering->builder;
    struct operand value = build_lookup(builder, &column->lookup, row);
    for (const struct named_cell *cell = column->named_cells;
         cell != NULL && !lowering_is_over_limit(lowering); cell = cell->next) {
        struct operand is_row =
            build_number(builder, OP_EQUAL, row, build_constant(builder, cell->row * NUMBER_ONE));
        value = build_where(builder, OP_SELECT, is_row,
                            lower_node(lowering, cell->value, FOR_EVERYONE), value);
    }
    return value;
}

// The dice are a column, so two rolls differ as two reads round a write do.
static struct operand lower_roll(struct lowering *lowering, struct operand mask) {
    struct builder *builder = &lowering->builder;
    struct operand roll =
        build_number(builder, OP_ROLL, lowering_column(lowering, HIDDEN_DICE), NO_OPERAND);
    struct instruction count = {OP_ACCUMULATE, HIDDEN_DICE, .mask = mask};
    count.a = build_constant(builder, 1);
    count.b = build_constant(builder, 0);
    count.c = build_constant(builder, NUMBER_HUGE);
    lowering_store(lowering, count);
    return roll;
}

static struct operand lower_operation(struct lowering *lowering, const struct node *node,
                                      const struct environment *environment) {
    const struct operation *operation = node->operation;
    struct operand operands[COUNT_OF(node->operands)] = {0};
    for (int i = 0; i < operation->operand_count; i++) {
        operands[i] = lower_node(lowering, node->operands[i], environment);
    }
    if (operation->rolls) {
        operands[operation->operand_count] = lower_roll(lowering, environment->mask);
    }
    return operation->build(&lowering->builder, operation->opcode, operands);
}

static struct operand lower_entered_node(struct lowering *lowering, const struct node *node,
                                         const struct environment *environment) {
    struct builder *builder = &lowering->builder;
    const uint32_t index = node->index;
    switch (node->kind) {
    case NODE_NUMBER:
        return build_constant(builder, node->value);
    case NODE_OPERATION:
        return lower_operation(lowering, node, environment);
    case NODE_CONSTANT:
        return lower_constant(lowering, index);
    case NODE_STAT:
        return lower_stat(lowering, index, node->part);
    case NODE_STATE:
        return lowering->program.foresees
                   ? lower_verdict(lowering, index)
                   : (struct operand){OPERAND_FLAG, FLAG_FIRST_STATE + index};
    case NODE_EFFECT:
        return (struct operand){OPERAND_EFFECT, index};
    case NODE_TAG:
    case NODE_TAG_LEFT:
        return lower_tag(lowering, node);
    case NODE_DOWNED:
        return (struct operand){OPERAND_FLAG, FLAG_DOWNED};
    case NODE_VARIABLE:
    case NODE_PARAMETER:
        return node->kind == NODE_PARAMETER && environment->parameters != NULL
                   ? environment->parameters[index]
                   : (struct operand){OPERAND_VARIABLE, index};
    case NODE_FIELD:
        return environment->fields != NULL ? environment->fields[index]
                                           : bank_register(environment->bank, index);
    case NODE_LOCAL:
        assert(environment->locals != NULL);
        return environment->locals[index];
    case NODE_PERIOD:
        return build_constant(builder, (number)lowering->rules->effects[index].period_ms * 1000);
    case NODE_EFFECT_LEFT:
        return lower_left_of(lowering, index, build_constant(builder, 0));
    case NODE_KEYED:
        return lower_keyed(lowering, index,
                           lower_number_or(lowering, node->operands[0], 0, environment),
                           node->field);
    case NODE_AVERAGE:
        return lower_average(lowering, index);
    case NODE_CURVE:
        return lower_curve(lowering, index, lower_node(lowering, node->operands[0], environment));
    case NODE_CELL:
        return lower_cell(lowering, node->column,
                          lower_node(lowering, node->operands[0], environment));
    default:
        return lower_can(lowering, node->call, environment);
    }
}

struct operand lower_node(struct lowering *lowering, struct node *node,
                          const struct environment *environment) {
    if (!lowering_enter(lowering)) {
        return build_constant(&lowering->builder, 0);
    }
    bool is_hoisted = environment->bank == BANK_VISITED && node->fields == 0;
    struct operand value =
        is_hoisted ? node->hoisted : lower_entered_node(lowering, node, environment);
    lowering_leave(lowering);
    return value;
}
