#include "rules/builder.h"

#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>

void builder_restart(struct builder *builder) {
    memset(builder->entries, 0, FIRST_ENTRY * sizeof *builder->entries);
    memset(builder->buckets, 0, sizeof builder->buckets);
    builder->count = FIRST_ENTRY;
    builder->result_count = 0;
}

bool builder_init(struct builder *builder, const struct dialect *dialect) {
    *builder = (struct builder){.dialect = dialect};
    if (!ARRAY_RESERVE(builder->entries, builder->capacity, FIRST_ENTRY) ||
        !machine_init(&builder->folding_machine, 1, 1, 0, 0)) {
        return false;
    }
    machine_select_row(&builder->folding_machine, 0);
    builder_restart(builder);
    return true;
}

void builder_free(struct builder *builder) {
    free(builder->entries);
    machine_free(&builder->folding_machine);
}

static uint32_t append(struct builder *builder, struct entry_key key) {
    if (!ARRAY_RESERVE(builder->entries, builder->capacity, builder->count + 1)) {
        builder->out_of_memory = true;
        return 0;
    }
    builder->entries[builder->count] = (struct entry){.key = key};
    return (uint32_t)builder->count++;
}

static struct operand share(struct builder *builder, struct entry_key key, enum operand_kind kind) {
    uint64_t hash = text_hash((struct text){(const char *)&key, sizeof key}, 0);
    uint32_t *bucket = &builder->buckets[hash % BUILDER_BUCKETS];
    uint32_t *link = bucket;
    while (*link != 0) {
        struct entry *entry = &builder->entries[*link];
        if (entry->expired) {
            *link = entry->next_in_bucket;
        } else if (memcmp((const void *)&entry->key, (const void *)&key, sizeof key) == 0) {
            return (struct operand){kind, *link};
        } else {
            link = &entry->next_in_bucket;
        }
    }
    uint32_t index = append(builder, key);
    if (index != 0) {
        builder->entries[index].next_in_bucket = *bucket;
        *bucket = index;
    }
    return (struct operand){kind, index};
}

struct operand build_constant(struct builder *builder, number value) {
    struct entry_key key = {.instruction.opcode = OP_CONSTANT};
    value += 0.0;
    memcpy(key.versions, &value, sizeof value);
    return share(builder, key, OPERAND_CONSTANT);
}

bool builder_is_constant(const struct builder *builder, struct operand operand, number value) {
    return operand.kind == OPERAND_CONSTANT &&
           entry_constant(&builder->entries[operand.index]) == value;
}

static bool is_held(const struct builder *builder, struct operand operand) {
    if (operand.kind == OPERAND_CONSTANT) {
        return fabs(entry_constant(&builder->entries[operand.index])) <= NUMBER_MAX;
    }
    return operand.kind == OPERAND_REGISTER ? builder->entries[operand.index].is_held
                                            : operand.kind != OPERAND_VARIABLE;
}

bool builder_can_use(const struct builder *builder, struct operand operand) {
    return (operand.kind != OPERAND_REGISTER && operand.kind != OPERAND_MASK) ||
           !builder->entries[operand.index].expired;
}

static bool is_uniform(const struct builder *builder, struct operand operand) {
    return operand_is_uniform(operand) || operand_is_fixed(operand, MASK_NONE) ||
           operand_is_fixed(operand, MASK_ALL) ||
           (names_entry(operand) && builder->entries[operand.index].is_uniform);
}

static struct operand build_value(struct builder *builder, struct instruction instruction) {
    struct entry_key key = {.instruction = instruction};
    const struct operand read[] = {instruction.a, instruction.b};
    for (size_t i = 0; i < COUNT_OF(read); i++) {
        if (read[i].kind == OPERAND_COLUMN) {
            key.versions[i] = builder->column_versions[read[i].index];
        } else if (read[i].kind == OPERAND_FLAG && read[i].index >= FLAG_FIRST_EFFECT) {
            key.versions[i] = builder->effect_versions[read[i].index - FLAG_FIRST_EFFECT];
        }
    }
    const struct opcode_traits *traits = &opcode_traits[instruction.opcode];
    struct operand value = share(builder, key, traits->makes);
    builder->entries[value.index].is_held =
        traits->is_held ||
        (traits->chooses && is_held(builder, instruction.a) && is_held(builder, instruction.b));
    builder->entries[value.index].is_uniform = is_uniform(builder, instruction.a) &&
                                               is_uniform(builder, instruction.b) &&
                                               is_uniform(builder, instruction.mask);
    return value;
}

// The interpreter does the folding, so that the arithmetic is written once.
static struct operand fold(struct builder *builder, enum opcode opcode, struct operand a,
                           struct operand b) {
    struct machine *machine = &builder->folding_machine;
    bool makes_mask = opcode_traits[opcode].makes == OPERAND_MASK;
    const number constants[] = {entry_constant(&builder->entries[a.index]),
                                entry_constant(&builder->entries[b.index])};
    const struct instruction instruction = {opcode, makes_mask ? MASK_FIRST_FREE : 0,
                                            .a = {OPERAND_CONSTANT, 0}, .b = {OPERAND_CONSTANT, 1}};
    interpreter_for(ISA_BASELINE)(
        machine, &(struct program){.code = &instruction, .constants = constants, .size = 1});
    if (makes_mask) {
        return FIXED_MASK(bit_get(machine->masks[MASK_FIRST_FREE].words, 0) ? MASK_ALL : MASK_NONE);
    }
    return build_constant(builder, machine->registers[0]);
}

static bool is_identity(const struct builder *builder, enum opcode opcode, struct operand b) {
    return (opcode == OP_ADD || opcode == OP_SUBTRACT) && builder_is_constant(builder, b, 0);
}

static struct operand round_for_dialect(struct builder *builder, enum opcode opcode,
                                        struct operand value) {
    return builder->dialect->rounds[opcode]
               ? build_number(builder, OP_SIX_PLACES, value, NO_OPERAND)
               : value;
}

// Against a constant, rounding the other side comes to moving the constant by half a millionth.
static struct operand compare_with_threshold(struct builder *builder, enum opcode opcode,
                                             struct operand a, struct operand b) {
    bool is_ceiling = b.kind == OPERAND_CONSTANT;
    struct operand *constant = is_ceiling ? &b : &a;
    number inward = is_ceiling ? -1 : 1;
    number rounded = number_round(entry_constant(&builder->entries[constant->index]));
    number first_excluded = opcode == OP_LESS ? rounded : rounded - inward;
    number threshold = first_excluded + inward / 2;
    if (number_round(threshold) != first_excluded) {
        threshold = nextafter(threshold, first_excluded);
    }
    *constant = build_constant(builder, threshold);
    return build_value(builder, (struct instruction){OP_EXACTLY_LESS, .a = a, .b = b});
}

struct operand build_number(struct builder *builder, enum opcode opcode, struct operand a,
                            struct operand b) {
    a = build_as_number(builder, a);
    b = build_as_number(builder, b);
    if (a.kind == OPERAND_CONSTANT && (b.kind == OPERAND_CONSTANT || b.kind == OPERAND_NONE)) {
        return round_for_dialect(builder, opcode, fold(builder, opcode, a, b));
    }
    struct operand constant = b.kind == OPERAND_CONSTANT ? b : a;
    if ((opcode == OP_LESS || opcode == OP_LESS_EQUAL) && constant.kind == OPERAND_CONSTANT &&
        is_held(builder, constant)) {
        return compare_with_threshold(builder, opcode, a, b);
    }
    if (is_identity(builder, opcode, b)) {
        return a;
    }
    // A sum can be fused with more than a difference can.
    if (opcode == OP_SUBTRACT && b.kind == OPERAND_CONSTANT) {
        return build_number(builder, OP_ADD, a,
                            build_constant(builder, -entry_constant(&builder->entries[b.index])));
    }
    return round_for_dialect(builder, opcode,
                             build_value(builder, (struct instruction){opcode, .a = a, .b = b}));
}

struct operand build_where(struct builder *builder, enum opcode opcode, struct operand mask,
                           struct operand a, struct operand b) {
    mask = build_as_mask(builder, mask);
    a = build_as_number(builder, a);
    b = build_as_number(builder, b);
    bool is_fixed_mask = operand_is_fixed(mask, MASK_ALL) || operand_is_fixed(mask, MASK_NONE);
    if (opcode == OP_SELECT && is_fixed_mask) {
        return operand_is_fixed(mask, MASK_ALL) ? a : b;
    }
    if (opcode != OP_SELECT &&
        (is_fixed_mask || (a.kind == OPERAND_CONSTANT && b.kind == OPERAND_CONSTANT))) {
        enum opcode unmasked = opcode == OP_ADD_WHERE ? OP_ADD : OP_MULTIPLY;
        return build_where(builder, OP_SELECT, mask, build_number(builder, unmasked, a, b), a);
    }
    return round_for_dialect(
        builder, opcode,
        build_value(builder, (struct instruction){opcode, .a = a, .b = b, .mask = mask}));
}

struct operand build_logic(struct builder *builder, enum opcode opcode, struct operand a,
                           struct operand b) {
    a = build_as_mask(builder, a);
    b = build_as_mask(builder, b);
    uint32_t neutral = opcode == OP_AND ? MASK_ALL : MASK_NONE;
    uint32_t absorbing = opcode == OP_OR ? MASK_ALL : MASK_NONE;
    if (operand_is_fixed(b, neutral) || operand_is_fixed(a, absorbing)) {
        return a;
    }
    if (operand_is_fixed(b, MASK_ALL) || operand_is_fixed(b, MASK_NONE)) {
        return FIXED_MASK(absorbing);
    }
    if (opcode == OP_AND_NOT && operand_equal(a, b)) {
        return FIXED_MASK(MASK_NONE);
    }
    if (opcode != OP_AND_NOT && operand_is_fixed(a, neutral)) {
        return b;
    }
    return build_value(builder, (struct instruction){opcode, .a = a, .b = b});
}

struct operand build_as_mask(struct builder *builder, struct operand value) {
    if (value.kind == OPERAND_EFFECT) {
        // A copy, since a later statement may apply or remove the effect.
        return build_value(builder, (struct instruction){OP_OR, .a = effect_flag(value.index),
                                                         .b = FIXED_MASK(MASK_NONE)});
    }
    return operand_is_mask(value)
               ? value
               : build_number(builder, OP_NOT_EQUAL, value, build_constant(builder, 0));
}

struct operand build_as_number(struct builder *builder, struct operand value) {
    if (value.kind == OPERAND_EFFECT) {
        return build_value(builder, (struct instruction){OP_STACKS, .a = effect_flag(value.index)});
    }
    if (!operand_is_mask(value)) {
        return value;
    }
    struct operand one = build_constant(builder, NUMBER_ONE);
    return build_where(builder, OP_SELECT, value, one, build_constant(builder, 0));
}

struct operand build_keep(struct builder *builder, struct operand value) {
    if (value.kind != OPERAND_COLUMN) {
        return value.kind == OPERAND_EFFECT ? build_as_number(builder, value) : value;
    }
    return build_number(builder, OP_COPY, value, NO_OPERAND);
}

struct operand build_hold(struct builder *builder, struct operand value) {
    if (is_held(builder, value)) {
        return value;
    }
    value = build_number(builder, OP_MAX, value, build_constant(builder, -NUMBER_MAX));
    value = build_number(builder, OP_MIN, value, build_constant(builder, NUMBER_MAX));
    builder->entries[value.index].is_held = true;
    return value;
}

struct operand build_lookup(struct builder *builder, const struct lookup *lookup,
                            struct operand row) {
    if (row.kind == OPERAND_CONSTANT) {
        number index = entry_constant(&builder->entries[row.index]) / NUMBER_ONE;
        assert(index >= 0 && index <= lookup->count);
        return build_constant(builder, lookup->values[(uint32_t)index]);
    }
    struct instruction instruction = {OP_LOOKUP, .a = row};
    instruction.lookup = lookup;
    return build_value(builder, instruction);
}

struct operand build_average(struct builder *builder, struct operand value,
                             struct operand correction, struct operand since) {
    value = is_uniform(builder, value) ? build_in_lanes(builder, value) : value;
    assert(correction.kind == OPERAND_COLUMN && since.kind == OPERAND_VARIABLE);
    return build_value(builder,
                       (struct instruction){OP_AVERAGE, .a = value, .b = correction, .c = since});
}

struct operand build_in_lanes(struct builder *builder, struct operand value) {
    value = build_as_number(builder, value);
    return value.kind == OPERAND_REGISTER && !is_uniform(builder, value)
               ? value
               : build_unshared(builder, (struct instruction){OP_COPY, .a = value});
}

struct operand build_unshared(struct builder *builder, struct instruction instruction) {
    return (struct operand){opcode_traits[instruction.opcode].makes,
                            append(builder, (struct entry_key){.instruction = instruction})};
}
