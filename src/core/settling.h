// The runner's lower half, which acts on the actors that are selected. Running a program notes
// which steps of settling it needs. Settling clamps stats, judges states and life, and records the
// events.
#pragma once

#include "core/runner.h"

// For when a save or an observer must be told what a program writes.
void settling_interpret_watched(struct runner *runner, const struct program *program);

static inline void settling_count_work(struct runner *runner, uint64_t instruction_count) {
    const struct machine *machine = &runner->own.machine;
    runner->work += instruction_count * (4 + (machine->end_group - machine->first_group) / 2);
}

static inline void settling_interpret(struct runner *runner, const struct program *program) {
    struct machine *machine = &runner->own.machine;
    const struct scene *scene = runner->scene;
    settling_count_work(runner, program->size);
    if (scene->roster.table.watch.changing != NULL ||
        (program->writes_life && scene->observer != NULL)) {
        settling_interpret_watched(runner, program);
    } else {
        runner->own.interpret(machine, program);
    }
}

static inline void settling_ask(struct runner *runner, const struct step_set *steps) {
    for (size_t word = 0; word < runner->step_words; word++) {
        runner->pending.words[word] |= steps->words[word];
    }
}

// After a program that runs for `runner->cause`.
static inline void settling_note_suspect(struct runner *runner, const struct program *program) {
    if (bit_get(program->settles.words, runner->scene->binding.rules->step_count - 1)) {
        runner->suspect_count +=
            runner->suspect_count == 0 || runner->cause != runner->suspect ? 1 : 0;
        runner->suspect = runner->cause;
    }
}

// `cause` is the name that the program's writes are blamed on.
static inline void settling_run(struct runner *runner, const struct program *program,
                                uint32_t cause) {
    runner->cause = cause;
    settling_interpret(runner, program);
    settling_ask(runner, &program->settles);
    settling_note_suspect(runner, program);
}

// Most of a rule's lines are skipped most of the time. So this asks only for the steps that follow
// from the stores that were made. The others would find all as they left it.
void settling_run_rule(struct runner *runner, const struct rule_definition *rule);

// It may change the selection.
void settle(struct runner *runner);
