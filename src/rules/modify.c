#include "rules/modify.h"

#include "rules/number_passes.h"

// `out` is the register's lanes for one word of the masks.
INLINE void modify_holders(enum opcode opcode, number amount, uint64_t holders, number *out) {
    while (holders != 0) {
        const size_t group = (size_t)__builtin_ctzll(holders) / GROUP_ROWS;
        const uint8_t chosen = (uint8_t)(holders >> group * GROUP_ROWS);
        EACH_PART(OLD = WHERE(calculate(opcode, OLD, lanes_splat(amount)), OLD);)
        holders ^= (uint64_t)chosen << group * GROUP_ROWS;
    }
}

void FOR_THIS_SET(run_modify)(const struct machine *machine,
                              const struct instruction *instruction) {
    const struct modifier_list *list = instruction->modifiers;
    const size_t first_word = machine->first_row / 64;
    for (size_t word = machine_first_word(machine); word < machine_end_word(machine); word++) {
        const uint64_t active = machine->masks[MASK_ACTIVE].words[word];
        number *out = machine->registers + (size_t)instruction->a.index * BLOCK_ROWS + word * 64;
        for (const struct fixed_modifier *each = list->items; each < list->items + list->count;
             each++) {
            const uint64_t holders = machine->flags[each->flag][first_word + word] & active;
            if (holders != 0) {
                modify_holders(each->opcode, each->amount, holders, out);
            }
        }
    }
}
