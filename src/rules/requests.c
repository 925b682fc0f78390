#include "rules/requests.h"

static uint32_t effect_of(const struct instruction *instruction) {
    return instruction->a.index - FLAG_FIRST_EFFECT;
}

bool machine_visit(struct machine *machine, const struct instruction *instruction,
                   enum visit_kind which) {
    struct mask *holders = &machine->masks[MASK_VISITED];
    machine->visit_count = which == VISIT_NEXT ? machine->visit_count + 1 : 0;
    if (which != VISIT_NEXT) {
        memcpy(holders, machine->flags[instruction->a.index] + machine->first_row / 64,
               sizeof *holders);
        mask_intersect(holders, &machine->masks[MASK_ACTIVE]);
    }
    if (!mask_any(holders)) {
        return false;
    }
    machine->world->visit(machine, effect_of(instruction), which, (uint32_t)instruction->fields,
                          holders);
    return mask_any(holders);
}

static void ask_world(struct machine *machine, const struct instruction *instruction,
                      struct mask *mask) {
    const struct world_calls *world = machine->world;
    uint32_t target = instruction->target;
    switch (instruction->opcode) {
    case OP_APPLICABLE:
        world->keep_applicable(machine, effect_of(instruction), mask);
        break;
    case OP_TOTAL:
        world->read_total(machine, (uint32_t)instruction->total,
                          machine->registers + (size_t)target * BLOCK_ROWS);
        break;
    case OP_APPLY:
        world->apply(machine, target, mask);
        break;
    case OP_REMOVE:
    case OP_REMOVE_KEY:
        world->remove(machine, target, instruction->opcode == OP_REMOVE_KEY, mask);
        break;
    case OP_EMIT:
        world->emit(machine, target, mask);
        break;
    case OP_BLAME:
        world->blame(machine, target, mask);
        break;
    case OP_DRAIN:
        assert(instruction->a.kind == OPERAND_REGISTER);
        world->drain(machine, target, mask,
                     machine->registers + (size_t)instruction->a.index * BLOCK_ROWS);
        break;
    case OP_KILL:
        world->kill(machine, mask);
        break;
    case OP_BEGIN_TRIAL:
        world->begin_trial(machine);
        break;
    case OP_END_TRIAL:
        world->end_trial(machine);
        break;
    default:
        assert(false);
    }
}

void machine_request(struct machine *machine, const struct instruction *instruction,
                     const struct mask *where) {
    struct mask mask = *where;
    mask_intersect(&mask, &machine->masks[MASK_ACTIVE]);
    if (instruction->opcode == OP_LOCK) {
        assert(machine->visit_count < MAX_INSTANCES);
        machine->locked[machine->visit_count] = mask;
    } else if (mask_any(&mask)) {
        ask_world(machine, instruction, &mask);
    }
    if (instruction->opcode == OP_APPLICABLE) {
        machine->masks[instruction->target] = mask;
    }
}
