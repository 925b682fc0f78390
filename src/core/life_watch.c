#include "core/life_watch.h"

static const number *life_column(const struct reader *reader) {
    const struct binding *binding = &reader->scene->binding;
    return binding->columns[binding->rules->life.stat] + reader->machine.first_row;
}

enum { WORD_LANES = 64 };

// For a word of a mask that has one lane, as a command's does, the others are not even read.
static bool is_crowded(uint64_t word) {
    return (word & (word - 1)) != 0;
}

void life_watch_begin(struct life_watch *watch, const struct reader *reader) {
    const struct machine *machine = &reader->machine;
    const number *life = life_column(reader);
    for (size_t i = machine_first_word(machine); i < machine_end_word(machine); i++) {
        uint64_t word = machine->masks[MASK_ACTIVE].words[i];
        size_t first = i * WORD_LANES;
        if (is_crowded(word)) {
            memcpy(watch->before + first, life + first, WORD_LANES * sizeof *life);
        } else if (word != 0) {
            size_t lane = first + (size_t)__builtin_ctzll(word);
            watch->before[lane] = life[lane];
        }
    }
}

void life_watch_drain(struct life_watch *watch, struct drain drain) {
    if (ARRAY_RESERVE(watch->drains, watch->drain_capacity, watch->drain_count + 1)) {
        watch->drains[watch->drain_count++] = drain;
        watch->drained[drain.lane] += drain.amount;
    }
}

static void report(const struct reader *reader, struct drain change, bool is_command) {
    const struct scene *scene = reader->scene;
    uint32_t slot = roster_slot(&scene->roster, reader->machine.first_row + change.lane);
    const struct life_change told = {
        .actor = scene_handle(scene, slot),
        .amount = change.amount,
        .cause = dictionary_text(&scene->names, change.cause),
        .by = dictionary_text(&scene->names, reader_source(reader, change.lane)),
        .is_command = is_command,
    };
    scene->observer->life_changed(scene->observer->context, &told);
}

// By the sign bits, so that it vectorises.
static bool has_any_fallen(const number *life, const number *before) {
    uint64_t signs = 0;
    for (size_t lane = 0; lane < WORD_LANES; lane++) {
        signs |= bits_of_number(life[lane] - before[lane]);
    }
    return signs >> 63 != 0;
}

void life_watch_end(struct life_watch *watch, const struct reader *reader, uint32_t cause,
                    bool is_command) {
    const struct machine *machine = &reader->machine;
    const number *life = life_column(reader);
    for (size_t i = machine_first_word(machine); i < machine_end_word(machine); i++) {
        uint64_t word = machine->masks[MASK_ACTIVE].words[i];
        size_t first = i * WORD_LANES;
        if (!is_command && is_crowded(word) &&
            !has_any_fallen(life + first, watch->before + first)) {
            continue;
        }
        for (; word != 0; word &= word - 1) {
            size_t lane = first + (size_t)__builtin_ctzll(word);
            number change = life[lane] - watch->before[lane];
            if ((change < 0 || (change > 0 && is_command)) && watch->drained[lane] == 0) {
                report(reader, (struct drain){(uint32_t)lane, cause, change}, is_command);
            }
        }
    }
    for (size_t i = 0; i < watch->drain_count; i++) {
        struct drain part = watch->drains[i];
        part.amount *= (life[part.lane] - watch->before[part.lane]) / watch->drained[part.lane];
        if (part.amount < 0) {
            report(reader, part, false);
        }
    }
    while (watch->drain_count > 0) {
        watch->drained[watch->drains[--watch->drain_count].lane] = 0;
    }
}
