// The part of the builder whose instructions make no value: updates, results, skips and loops.
#include "rules/builder.h"

void build_update(struct builder *builder, struct operand changed, struct operand value,
                  struct operand mask) {
    value = build_as_number(builder, value);
    build_instruction(builder,
                      (struct instruction){OP_UPDATE, .a = changed, .b = value, .mask = mask});
}

void build_instruction(struct builder *builder, struct instruction instruction) {
    assert(opcode_traits[instruction.opcode].makes == OPERAND_NONE);
    if (!operand_is_fixed(instruction.mask, MASK_NONE)) {
        (void)build_unshared(builder, instruction);
    }
}

void build_result(struct builder *builder, struct operand value) {
    value = operand_is_mask(value) ? value : build_as_number(builder, value);
    build_instruction(builder,
                      (struct instruction){OP_RESULT, builder->result_count++, .a = value});
}

void builder_note_write(struct builder *builder, struct operand written) {
    (written.kind == OPERAND_EFFECT ? builder->effect_versions
                                    : builder->column_versions)[written.index]++;
}

size_t build_skip(struct builder *builder, struct operand mask) {
    if (operand_is_fixed(mask, MASK_ACTIVE)) {
        return 0;
    }
    return build_unshared(builder, (struct instruction){OP_SKIP_IF_NONE, .mask = mask}).index;
}

void build_skip_end(struct builder *builder, size_t skip) {
    if (skip == 0) {
        return;
    }
    builder->entries[skip].key.instruction.target = (uint32_t)builder->count;
    for (size_t i = skip + 1; i < builder->count;) {
        struct entry *entry = &builder->entries[i];
        const struct instruction *instruction = &entry->key.instruction;
        entry->expired = instruction->opcode != OP_CONSTANT;
        // An inner skip has already expired what it covers.
        i = opcode_traits[instruction->opcode].jumps && instruction->target > i
                ? instruction->target
                : i + 1;
    }
}

size_t build_visit(struct builder *builder, enum opcode opcode, uint32_t effect) {
    return build_unshared(builder, (struct instruction){opcode, .a = effect_flag(effect)}).index;
}

void build_visit_end(struct builder *builder, size_t visit) {
    struct instruction first = builder->entries[visit].key.instruction;
    if (first.opcode == OP_VISIT_FIRST) {
        build_instruction(builder,
                          (struct instruction){OP_VISIT_NEXT, (uint32_t)visit + 1, .a = first.a});
    }
    build_skip_end(builder, visit);
}
