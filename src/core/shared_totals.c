#include "core/shared_totals.h"

#include <stdlib.h>

struct shared_totals {
    struct reader reader; // its selection is that of the last run, and its registers the results
    int64_t time_ms;      // of that run, or -1
    uint64_t version;     // of the instances then
};

struct shared_totals *shared_totals_create(const struct reader *owner, const struct rules *rules) {
    struct shared_totals *totals = calloc(1, sizeof *totals);
    if (totals == NULL || !machine_init(&totals->reader.machine, rules->number_registers,
                                        rules->mask_registers, rules->result_count, 0)) {
        free(totals);
        return NULL;
    }
    totals->reader.scene = owner->scene;
    totals->reader.interpret = owner->interpret;
    totals->reader.machine.variables = owner->machine.variables;
    totals->reader.machine.world = owner->machine.world;
    totals->time_ms = -1;
    return totals;
}

void shared_totals_destroy(struct shared_totals *totals) {
    if (totals != NULL) {
        machine_free(&totals->reader.machine);
        free(totals);
    }
}

void shared_totals_forget(struct shared_totals *totals) {
    if (totals != NULL) {
        totals->time_ms = -1;
    }
}

// Whether the last run gave what the asker needs.
static bool are_current(const struct shared_totals *totals, const struct reader *asker) {
    const struct machine *own = &totals->reader.machine;
    const struct machine *machine = &asker->machine;
    if (totals->time_ms != asker->scene->time_ms ||
        totals->version != asker->scene->roster.instances.version ||
        own->first_row != machine->first_row || totals->reader.rows != asker->rows) {
        return false;
    }
    uint64_t missing = 0;
    for (size_t i = machine_first_word(machine); i < machine_end_word(machine); i++) {
        missing |= machine->masks[MASK_ACTIVE].words[i] & ~own->masks[MASK_ACTIVE].words[i];
    }
    return missing == 0;
}

static void run_for(struct shared_totals *totals, const struct reader *asker) {
    struct machine *own = &totals->reader.machine;
    own->columns = asker->machine.columns;
    own->flags = asker->machine.flags;
    machine_select(own, asker->machine.first_row, &asker->machine.masks[MASK_ACTIVE]);
    totals->reader.rows = asker->rows;
    totals->time_ms = asker->scene->time_ms;
    totals->version = asker->scene->roster.instances.version;
    asker->interpret(own, &asker->scene->binding.rules->shared_totals);
}

void shared_totals_read(struct machine *machine, uint32_t total, number *values) {
    const struct reader *asker = (const struct reader *)machine;
    const struct rules *rules = asker->scene->binding.rules;
    const struct program *program = &rules->shared_totals;
    const struct instruction *result =
        &program->code[program->size - rules->shared_total_count + total];
    assert(result->opcode == OP_RESULT && result->a.kind == OPERAND_REGISTER);
    if (!are_current(asker->totals, asker)) {
        run_for(asker->totals, asker);
    }
    const size_t first = (size_t)machine->first_group * GROUP_ROWS;
    memcpy(values + first,
           asker->totals->reader.machine.registers + (size_t)result->a.index * BLOCK_ROWS + first,
           ((size_t)machine->end_group * GROUP_ROWS - first) * sizeof *values);
}
