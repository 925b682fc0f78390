#include "rules/modifier_plan.h"

#include "rules/lower.h"
#include "rules/modifiers.h"

// Whether no write, state or global can change a tree's value. It says no of a very deep one.
static bool reads_only_its_instance(const struct node *node, int depth) {
    switch (node->kind) {
    case NODE_NUMBER:
    case NODE_CONSTANT:
    case NODE_FIELD:
    case NODE_PERIOD:
        return true;
    case NODE_OPERATION:
    case NODE_CURVE:
    case NODE_CELL:
        for (size_t i = 0; i < COUNT_OF(node->operands) && node->operands[i] != NULL; i++) {
            if (depth == MAX_NESTING || !reads_only_its_instance(node->operands[i], depth + 1)) {
                return false;
            }
        }
        return true;
    default:
        return false;
    }
}

// Every settling needs every stored stat's fading bounds, so one run for all does no idle work.
static void choose_shared(struct rules *rules) {
    enum { MOST_SHARED_TOTALS = 64 }; // each takes a register
    for (struct modifier_syntax *each = rules->syntax->modifiers;
         each != NULL && rules->shared_total_count < MOST_SHARED_TOTALS; each = each->next) {
        each->is_shared = (each->modifier.part == STAT_MIN || each->modifier.part == STAT_MAX) &&
                          !stat_is_derived(&rules->stats[each->modifier.stat]) &&
                          (each->amount->fields >> INSTANCE_LEFT & 1) &&
                          reads_only_its_instance(each->amount, 0);
        each->result = each->is_shared ? rules->shared_total_count++ : 0;
    }
}

// False unless it is an effect's, and changes the value once, by a constant.
static bool find_fixed(struct lowering *lowering, const struct modifier_syntax *syntax,
                       struct fixed_modifier *fixed) {
    if (syntax->modifier.owner_kind != KIND_EFFECT ||
        modifier_needs_loop(lowering->rules, syntax) ||
        !reads_only_its_instance(syntax->amount, 0)) {
        return false;
    }
    const struct operand amount = lower_number_or(lowering, syntax->amount, 0, FOR_EVERYONE);
    const bool is_fixed = amount.kind == OPERAND_CONSTANT && !lowering_is_over_limit(lowering);
    *fixed = (struct fixed_modifier){
        effect_flag(syntax->modifier.owner).index,
        modifier_traits[syntax->modifier.operation].opcode,
        is_fixed ? entry_constant(&lowering->builder.entries[amount.index]) : 0};
    builder_restart(&lowering->builder);
    lowering_restart(lowering);
    return is_fixed;
}

// The first from `each` on, among a stat part's modifiers, that applies in this turn.
static struct modifier_syntax *find_in_turn(struct modifier_syntax *each, int turn) {
    while (each != NULL && modifier_traits[each->modifier.operation].turn != turn) {
        each = each->next_on_part;
    }
    return each;
}

// Their order counts to the last bit, so a list has only modifiers that apply one after another.
static bool list_turn(struct lowering *lowering, struct arena *arena, struct modifier_syntax *first,
                      int turn) {
    enum { FEWEST_LISTED = 4, MOST_LISTED = MAX_EFFECTS };
    struct fixed_modifier items[MOST_LISTED];
    for (struct modifier_syntax *end = NULL; (first = find_in_turn(first, turn)) != NULL;
         first = end) {
        uint32_t count = 0;
        for (end = first;
             end != NULL && count < MOST_LISTED && find_fixed(lowering, end, &items[count]);
             end = find_in_turn(end->next_on_part, turn)) {
            count++;
        }
        if (count < FEWEST_LISTED) {
            end = first->next_on_part;
            continue;
        }
        struct modifier_list *list = arena_allocate(arena, 1, sizeof *list + count * sizeof *items);
        if (list == NULL) {
            return false;
        }
        list->count = count;
        memcpy(list->items, items, count * sizeof *items);
        first->list = list;
        for (; first != end; first = find_in_turn(first->next_on_part, turn)) {
            first->is_listed = true;
        }
    }
    return true;
}

bool plan_modifiers(struct rules *rules, struct lowering *lowering) {
    bool good = true;
    choose_shared(rules);
    for (uint32_t stat = 0; stat < rules->counts[KIND_STAT]; stat++) {
        for (size_t part = 0; part < STAT_PART_COUNT; part++) {
            for (int turn = 0; good && turn < TURN_COUNT; turn++) {
                good = list_turn(lowering, &rules->arena,
                                 rules->syntax->stats[stat].modifiers[part], turn);
            }
        }
    }
    return good;
}
