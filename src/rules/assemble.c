// Turns the builder's entries into a program: drops what is unused, and assigns registers.
#include "rules/builder.h"

#include <stdlib.h>

// Reuses the register that was freed last, which is the likeliest to be in the cache.
struct register_pool {
    uint32_t *free;
    uint32_t free_count;
    uint32_t next_unused;
};

static bool makes_value(uint32_t opcode) {
    return opcode_traits[opcode].makes != OPERAND_NONE;
}

static void mark_live(struct builder *builder, size_t *code_size, size_t *constant_count) {
    size_t loop_start = SIZE_MAX;
    size_t loop_end = 0;
    for (size_t i = builder->count; i-- > FIRST_ENTRY;) {
        struct entry *entry = &builder->entries[i];
        entry->live |= !makes_value(entry->key.instruction.opcode);
        if (!entry->live) {
            continue;
        }
        if (entry->key.instruction.opcode == OP_VISIT_NEXT) {
            loop_start = entry->key.instruction.target;
            loop_end = i;
        }
        ++*(entry->key.instruction.opcode == OP_CONSTANT ? constant_count : code_size);
        for (size_t j = 0; j < OPERAND_COUNT; j++) {
            struct operand operand = *operand_at(&entry->key.instruction, j);
            if (names_entry(operand) && !builder->entries[operand.index].live) {
                // What is made before a loop is needed again in each of its rounds.
                bool spans_loop = operand.index < loop_start && i >= loop_start;
                builder->entries[operand.index].live = true;
                builder->entries[operand.index].last_use = (uint32_t)(spans_loop ? loop_end : i);
            }
        }
    }
}

// Frees the registers that `instruction` reads, if entry `index` is their last use.
static void release_operands(struct builder *builder, struct instruction instruction, size_t index,
                             struct register_pool *numbers, struct register_pool *masks) {
    for (size_t j = 0; j < OPERAND_COUNT; j++) {
        struct operand operand = *operand_at(&instruction, j);
        if (names_entry(operand) && operand.kind != OPERAND_CONSTANT &&
            builder->entries[operand.index].last_use == index) {
            struct register_pool *pool = operand.kind == OPERAND_MASK ? masks : numbers;
            pool->free[pool->free_count++] = builder->entries[operand.index].place;
            builder->entries[operand.index].last_use = 0;
        }
    }
}

static struct instruction place_instruction(struct builder *builder, size_t index,
                                            struct register_pool *numbers,
                                            struct register_pool *masks) {
    struct entry *entry = &builder->entries[index];
    struct instruction instruction = entry->key.instruction;
    size_t first_user = instruction.opcode == OP_VISIT_NEXT ? instruction.target : index;
    for (size_t user = first_user; user <= index; user++) {
        release_operands(builder, builder->entries[user].key.instruction, index, numbers, masks);
    }
    for (size_t j = 0; j < OPERAND_COUNT; j++) {
        struct operand *operand = operand_at(&instruction, j);
        if (names_entry(*operand)) {
            const struct entry *maker = &builder->entries[operand->index];
            const bool is_scalar = operand->kind == OPERAND_REGISTER && maker->is_uniform;
            *operand = (struct operand){is_scalar ? OPERAND_SCALAR : operand->kind, maker->place};
        }
    }
    instruction.form |= entry->is_uniform ? FORM_UNIFORM : 0;
    if (makes_value(instruction.opcode)) {
        bool makes_mask = opcode_traits[instruction.opcode].makes == OPERAND_MASK;
        struct register_pool *pool = makes_mask ? masks : numbers;
        entry->place = pool->free_count > 0 ? pool->free[--pool->free_count] : pool->next_unused++;
        instruction.target = entry->place;
    }
    return instruction;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// `scratch` has room for three numbers for each entry, and one more.
static void place_all(struct builder *builder, struct instruction *code, number *constants,
                      uint32_t *scratch) {
    struct register_pool numbers = {.free = scratch, .next_unused = REGISTER_FIRST_FREE};
    struct register_pool masks = {.free = scratch + builder->count, .next_unused = MASK_FIRST_FREE};
    uint32_t *positions = scratch + 2 * builder->count;
    uint32_t size = 0;
    uint32_t constant_count = 0;
    for (size_t i = FIRST_ENTRY; i < builder->count; i++) {
        struct entry *entry = &builder->entries[i];
        positions[i] = size;
        if (entry->live && entry->key.instruction.opcode == OP_CONSTANT) {
            entry->place = constant_count;
            constants[constant_count++] = entry_constant(entry);
        } else if (entry->live) {
            code[size++] = place_instruction(builder, i, &numbers, &masks);
        }
    }
    positions[builder->count] = size;
    for (uint32_t i = 0; i < size; i++) {
        if (opcode_traits[code[i].opcode].jumps) {
            code[i].target = positions[code[i].target];
        }
    }
    builder->number_registers =
        larger(builder->number_registers, numbers.next_unused - REGISTER_FIRST_FREE);
    builder->mask_registers = larger(builder->mask_registers, masks.next_unused);
    builder->most_results = larger(builder->most_results, builder->result_count);
}

static void find_footprint(struct program *program) {
    struct footprint *footprint = &program->footprint;
    for (uint32_t i = 0; i < program->size;) {
        struct instruction instruction = program->code[i];
        for (size_t j = 0; j < OPERAND_COUNT; j++) {
            struct operand operand = *operand_at(&instruction, j);
            if (operand.kind == OPERAND_COLUMN || operand.kind == OPERAND_FLAG) {
                bit_put(operand.kind == OPERAND_FLAG ? footprint->flags : footprint->stats,
                        operand.index, true);
            }
        }
        if (instruction.opcode == OP_STORE || instruction.opcode == OP_ACCUMULATE) {
            bit_put(footprint->stats, instruction.target, true);
        } else if (instruction.opcode == OP_JUDGE) {
            bit_put(footprint->flags, FLAG_FIRST_STATE + instruction.target, true);
        }
        i = instruction.opcode == OP_SKIP_IF_NONE ? instruction.target : i + 1;
    }
}

// Notes which fields the world must read: for the program's own instance, and for each visit.
static void find_fields(struct program *program, struct instruction *code) {
    struct instruction *visit = NULL;
    for (struct instruction *each = code; each < code + program->size; each++) {
        for (size_t j = 0; j < OPERAND_COUNT; j++) {
            struct operand operand = *operand_at(each, j);
            uint32_t bank = operand.index / INSTANCE_FIELD_COUNT;
            uint32_t field = 1U << operand.index % INSTANCE_FIELD_COUNT;
            if (operand.kind == OPERAND_REGISTER && bank == BANK_OWN) {
                program->own_fields |= field;
            } else if (operand.kind == OPERAND_REGISTER && bank == BANK_VISITED) {
                assert(visit != NULL);
                visit->fields |= field;
            }
        }
        if (each->opcode == OP_VISIT_FIRST || each->opcode == OP_VISIT_MATCH) {
            visit = each;
        } else if (each->opcode == OP_VISIT_NEXT) {
            assert(visit != NULL);
            each->fields = visit->fields;
        }
    }
}

bool builder_finish(struct builder *builder, struct arena *arena, struct program *program) {
    size_t size = 0;
    size_t constant_count = 0;
    builder_fuse(builder);
    mark_live(builder, &size, &constant_count);
    struct instruction *code = ARENA_NEW(arena, struct instruction, size);
    number *constants = ARENA_NEW(arena, number, constant_count);
    uint32_t *scratch = calloc(3 * builder->count + 1, sizeof *scratch);
    bool placed = !builder->out_of_memory && code != NULL && constants != NULL && scratch != NULL;
    if (placed) {
        place_all(builder, code, constants, scratch);
        *program = (struct program){.code = code, .constants = constants, .size = (uint32_t)size};
        find_footprint(program);
        find_fields(program, code);
    }
    free(scratch);
    builder_restart(builder);
    return placed;
}
