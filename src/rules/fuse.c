// Joins an instruction to the one whose value only it reads, so that both take one pass over a
// block. The arithmetic stays as it was, to the last bit.
#include "rules/builder.h"

#include <math.h>

struct fusion {
    struct builder *builder;
    // The last entry that acts or jumps. What comes before it may read something else by now.
    size_t barrier;
    // Of the present instruction. A uniform value is never joined to one that varies, since it
    // would then be worked out for every actor.
    bool is_uniform;
};

static void count_uses(struct builder *builder) {
    for (size_t i = builder->count; i-- > FIRST_ENTRY;) {
        struct entry *entry = &builder->entries[i];
        struct instruction *instruction = &entry->key.instruction;
        if (entry->use_count == 0 && opcode_traits[instruction->opcode].makes != OPERAND_NONE) {
            continue;
        }
        for (size_t j = 0; j < OPERAND_COUNT; j++) {
            const struct operand operand = *operand_at(instruction, j);
            if (names_entry(operand)) {
                builder->entries[operand.index].use_count++;
            }
        }
    }
}

// The instruction that makes a value, if it would make the same one now.
static const struct instruction *repeatable(const struct fusion *fusion, struct operand value) {
    if (!names_entry(value) || value.index <= fusion->barrier) {
        return NULL;
    }
    const struct entry *entry = &fusion->builder->entries[value.index];
    return entry->is_uniform == fusion->is_uniform ? &entry->key.instruction : NULL;
}

// The same, if nothing else reads the value and it is made by `opcode`.
static const struct instruction *sole(const struct fusion *fusion, struct operand value,
                                      enum opcode opcode) {
    const struct instruction *maker = repeatable(fusion, value);
    return maker != NULL && maker->opcode == opcode &&
                   fusion->builder->entries[value.index].use_count == 1
               ? maker
               : NULL;
}

// The same for any comparison that has no mask yet.
static const struct instruction *sole_comparison(const struct fusion *fusion,
                                                 struct operand value) {
    const struct instruction *maker = repeatable(fusion, value);
    return maker != NULL && opcode_traits[maker->opcode].compares &&
                   maker->mask.kind == OPERAND_NONE
               ? sole(fusion, value, maker->opcode)
               : NULL;
}

static number constant_of(const struct fusion *fusion, struct operand constant) {
    return entry_constant(&fusion->builder->entries[constant.index]);
}

// An effect's flag is copied in case it changes, which it mostly does not.
static void read_flags_directly(const struct fusion *fusion, struct instruction *instruction) {
    for (size_t j = 0; j < OPERAND_COUNT; j++) {
        struct operand *operand = operand_at(instruction, j);
        const struct instruction *copy = repeatable(fusion, *operand);
        if (copy != NULL && copy->opcode == OP_OR &&
            operand_equal(copy->b, FIXED_MASK(MASK_NONE))) {
            *operand = copy->a;
        }
    }
}

static void fuse_sum(const struct fusion *fusion, struct instruction *sum) {
    const struct instruction *first = sole(fusion, sum->a, OP_MULTIPLY);
    const struct instruction *product = first != NULL ? first : sole(fusion, sum->b, OP_MULTIPLY);
    if (product != NULL) {
        *sum = (struct instruction){OP_MULTIPLY_ADD, .a = product->a, .b = product->b,
                                    .c = first != NULL ? sum->b : sum->a};
    }
}

static void fuse_quotient(const struct fusion *fusion, struct instruction *quotient) {
    const struct instruction *gap = sole(fusion, quotient->a, OP_SUBTRACT);
    if (gap != NULL) {
        *quotient = (struct instruction){OP_DIVIDE_GAP, .a = gap->a, .b = gap->b, .c = quotient->b};
    }
}

static void fuse_max(const struct fusion *fusion, struct instruction *max) {
    const struct instruction *sum = sole(fusion, max->a, OP_ADD);
    if (sum != NULL && max->b.kind == OPERAND_CONSTANT) {
        *max = (struct instruction){OP_CLAMP, .a = sum->a, .b = sum->b,
                                    .limit = constant_of(fusion, max->b)};
    }
}

static void fuse_min(const struct fusion *fusion, struct instruction *min) {
    const struct instruction *sum = sole(fusion, min->a, OP_ADD);
    const struct instruction *max = sole(fusion, min->a, OP_MAX);
    const struct instruction *clamp = sole(fusion, min->a, OP_CLAMP);
    const struct operand high = min->b;
    if (sum != NULL) {
        *min = (struct instruction){OP_CLAMP, .a = sum->a, .b = sum->b, .c = high,
                                    .limit = -(number)INFINITY};
    } else if (max != NULL && max->b.kind == OPERAND_CONSTANT) {
        *min = (struct instruction){OP_CLAMP, .a = max->a, .c = high,
                                    .limit = constant_of(fusion, max->b)};
    } else if (clamp != NULL && clamp->c.kind == OPERAND_NONE) {
        *min = *clamp;
        min->c = high;
    }
}

// A choice between a value and its sum or product, as a modifier makes.
static void fuse_select(const struct fusion *fusion, struct instruction *select) {
    const struct instruction *sum = sole(fusion, select->a, OP_ADD);
    const struct instruction *change = sum != NULL ? sum : sole(fusion, select->a, OP_MULTIPLY);
    if (change != NULL && operand_equal(change->a, select->b)) {
        *select = (struct instruction){sum != NULL ? OP_ADD_WHERE : OP_MULTIPLY_WHERE,
                                       .a = change->a, .b = change->b, .mask = select->mask};
    }
}

// Has an instruction make its own test against a constant, in place of reading a mask.
static void fuse_test(const struct fusion *fusion, struct instruction *user) {
    const struct instruction *test = sole_comparison(fusion, user->mask);
    if (test == NULL || fusion->is_uniform) {
        return;
    }
    if (test->opcode == OP_NOT_EQUAL && builder_is_constant(fusion->builder, test->b, 0)) {
        user->form = FORM_ABOVE | FORM_OF_SIZE;
        user->c = test->a;
        user->limit = 0.5; // of a millionth, which still rounds to 0
    } else if (test->opcode == OP_EXACTLY_LESS && test->b.kind == OPERAND_CONSTANT) {
        user->c = test->a;
        user->limit = constant_of(fusion, test->b);
    } else if (test->opcode == OP_EXACTLY_LESS && test->a.kind == OPERAND_CONSTANT) {
        user->form = FORM_ABOVE;
        user->c = test->b;
        user->limit = constant_of(fusion, test->a);
    } else {
        return;
    }
    user->mask = NO_OPERAND;
}

static void fuse_negation(const struct fusion *fusion, struct instruction *both) {
    for (int side = 0; side < 2 && both->opcode == OP_AND; side++) {
        const struct instruction *negation =
            sole(fusion, side == 0 ? both->b : both->a, OP_AND_NOT);
        if (negation != NULL && operand_equal(negation->a, FIXED_MASK(MASK_ALL))) {
            *both = (struct instruction){OP_AND_NOT, .a = side == 0 ? both->a : both->b,
                                         .b = negation->b};
        }
    }
}

// A comparison with a mask is not made at all when the mask is empty.
static void fuse_conjunction(const struct fusion *fusion, struct instruction *both) {
    const bool negates = both->opcode == OP_AND_NOT;
    const struct instruction *comparison = sole_comparison(fusion, both->b);
    struct operand where = both->a;
    if (comparison == NULL && !negates) {
        comparison = sole_comparison(fusion, both->a);
        where = both->b;
    }
    // A plain negation is left for fuse_negation.
    if (comparison != NULL && !operand_equal(where, FIXED_MASK(MASK_ALL))) {
        *both = *comparison;
        both->mask = where;
        both->form = negates ? FORM_NEGATED : 0;
    }
}

static void fuse_update(const struct fusion *fusion, struct instruction *update) {
    const struct instruction *sum = sole(fusion, update->b, OP_MULTIPLY_ADD);
    if (sum != NULL && operand_equal(sum->c, update->a)) {
        update->b = sum->a;
        update->c = sum->b;
    }
}

static void fuse_judge(const struct fusion *fusion, struct instruction *judge) {
    const struct instruction *either = sole(fusion, judge->a, OP_OR);
    if (either != NULL) {
        judge->a = either->a;
        judge->b = either->b;
    }
}

static void fuse_one(const struct fusion *fusion, struct instruction *instruction) {
    read_flags_directly(fusion, instruction);
    switch (instruction->opcode) {
    case OP_ADD:
        fuse_sum(fusion, instruction);
        break;
    case OP_DIVIDE:
        fuse_quotient(fusion, instruction);
        break;
    case OP_MAX:
        fuse_max(fusion, instruction);
        break;
    case OP_MIN:
        fuse_min(fusion, instruction);
        break;
    case OP_SELECT:
        fuse_select(fusion, instruction);
        fuse_test(fusion, instruction);
        break;
    case OP_ADD_WHERE:
    case OP_MULTIPLY_WHERE:
        fuse_test(fusion, instruction);
        break;
    case OP_AND:
    case OP_AND_NOT:
        fuse_negation(fusion, instruction);
        fuse_conjunction(fusion, instruction);
        break;
    case OP_UPDATE:
        fuse_update(fusion, instruction);
        break;
    case OP_JUDGE:
        fuse_judge(fusion, instruction);
        break;
    default:
        break;
    }
}

void builder_fuse(struct builder *builder) {
    struct fusion fusion = {builder};
    count_uses(builder);
    for (size_t i = FIRST_ENTRY; i < builder->count; i++) {
        struct entry *entry = &builder->entries[i];
        fusion.is_uniform = entry->is_uniform;
        fuse_one(&fusion, &entry->key.instruction);
        if (opcode_traits[entry->key.instruction.opcode].makes == OPERAND_NONE) {
            fusion.barrier = i;
        }
    }
}
