#include "core/settling.h"

#include <stdlib.h>

enum { WORK_PER_REACTION = 50 };

static void emit(struct machine *machine, uint32_t label, const struct mask *mask) {
    struct scene *scene = ((struct runner *)machine)->scene;
    FOR_EACH_LANE(lane, mask) {
        scene_record_row(scene, EVENT_EMITTED, machine->first_row + lane,
                         scene->binding.names[label]);
    }
}

// LABEL_BOUNDS takes a blame back.
static void blame(struct machine *machine, uint32_t label, const struct mask *mask) {
    struct runner *runner = (struct runner *)machine;
    uint32_t cause = label == BLAME_CALLER ? runner->cause : runner->scene->binding.names[label];
    FOR_EACH_LANE(lane, mask) {
        if (!bit_get(runner->killed.words, lane)) {
            bit_put(runner->blamed.words, lane, label != LABEL_BOUNDS && cause != 0);
            runner->culprits[lane] = (struct culprit){cause, reader_source(&runner->own, lane)};
        }
    }
}

static void drain(struct machine *machine, uint32_t label, const struct mask *mask,
                  const number *amounts) {
    struct runner *runner = (struct runner *)machine;
    FOR_EACH_LANE(lane, mask) {
        life_watch_drain(
            &runner->life_watch,
            (struct drain){(uint32_t)lane, runner->scene->binding.names[label], amounts[lane]});
    }
}

static void kill_actors(struct machine *machine, const struct mask *mask) {
    struct runner *runner = (struct runner *)machine;
    struct mask living = *mask;
    roster_leave_out(&runner->scene->roster, BUILT_IN_DEAD, machine->first_row, &living);
    FOR_EACH_LANE(lane, &living) {
        if (!bit_get(runner->killed.words, lane)) {
            bit_put(runner->killed.words, lane, true);
            runner->culprits[lane] =
                (struct culprit){runner->cause, reader_source(&runner->own, lane)};
            runner->has_killed = true;
        }
    }
}

struct runner *runner_create(struct scene *scene, const struct rules *rules,
                             interpreter *interpret) {
    struct runner *runner = calloc(1, sizeof *runner);
    if (runner == NULL) {
        return NULL;
    }
    runner->scene = scene;
    runner->step_words = (rules->step_count + 63) / 64;
    runner->reader = calloc(1, sizeof *runner->reader);
    if (runner->reader == NULL || !reader_init(&runner->own, scene, rules, interpret) ||
        !reader_init(runner->reader, scene, rules, interpret) ||
        (runner->quiet_hits = quiet_hits_create(rules, runner->reader)) == NULL) {
        runner_destroy(runner);
        return NULL;
    }
    runner->calls = reader_calls;
    runner->calls.emit = emit;
    runner->calls.blame = blame;
    runner->calls.drain = drain;
    runner->calls.kill = kill_actors;
    runner->own.machine.world = &runner->calls;
    return runner;
}

void runner_destroy(struct runner *runner) {
    if (runner == NULL) {
        return;
    }
    reader_free(&runner->own);
    if (runner->reader != NULL) {
        reader_free(runner->reader);
    }
    free(runner->reader);
    quiet_hits_destroy(runner->quiet_hits);
    free(runner->life_watch.drains);
    free(runner);
}

// Runs one actor's reactions from `first` up to `end`, and settles it.
static void run_round(struct runner *runner, size_t first, size_t end) {
    const struct scene *scene = runner->scene;
    struct machine *machine = &runner->own.machine;
    size_t row = scene->reactions.items[first].row;
    machine_select_row(machine, row);
    runner->own.sources = NULL;
    runner->suspect_count = 0;
    for (size_t i = first; i < end; i++) {
        const struct reaction *reaction = &scene->reactions.items[i]; // moves once its program runs
        if (roster_is(&scene->roster, row, BUILT_IN_DEAD) && !reaction->runs_for_the_dead) {
            continue;
        }
        for (uint32_t fields = reaction->program->own_fields; fields != 0; fields &= fields - 1) {
            uint32_t field = (uint32_t)__builtin_ctz(fields);
            machine_field(machine, BANK_OWN, field)[row % BLOCK_ROWS] = reaction->fields[field];
        }
        runner->own.by = reaction->by;
        runner->work += WORK_PER_REACTION;
        settling_run(runner, reaction->program, reaction->cause);
    }
    settle(runner);
}

// One actor at a time, so that the bounds are the same whoever else is in the block.
static void run_reactions(struct runner *runner) {
    struct reactions *queue = &runner->scene->reactions;
    const size_t count = queue->count;
    reactions_sort(queue);
    queue->limit = count + MAX_REACTIONS;
    for (size_t next = 0; next < count; queue->count = count) {
        size_t first = next;
        while (next < count && queue->items[next].row == queue->items[first].row) {
            next++;
        }
        for (size_t round = 0, end = next; first < end && round < MAX_REACTION_ROUNDS; round++) {
            size_t added_from = queue->count;
            run_round(runner, first, end);
            first = added_from;
            end = queue->count;
        }
    }
    queue->count = queue->limit = 0;
}

static inline bool run_job(struct runner *runner, const struct job *job) {
    struct binding *binding = &runner->scene->binding;
    assert(job->stats != NULL || job->value_count <= MAX_ARGUMENTS);
    runner->own.by = job->by;
    runner->own.sources = job->sources;
    runner->is_command = job->is_command;
    runner->suspect = runner->cause = job->cause;
    runner->suspect_count = job->cause != 0 ? 1 : 0;
    if (job->is_fatal) {
        kill_actors(&runner->own.machine, &runner->own.machine.masks[MASK_ACTIVE]);
    }
    for (size_t i = 0; i < job->value_count; i++) {
        binding->variables[job->stats != NULL ? 0 : i] = job->values[i];
        if (job->stats != NULL) {
            settling_run(runner, &binding->rules->stats[job->stats[i]].set, job->cause);
        }
    }
    if (job->program != NULL) {
        settling_run(runner, job->program, job->cause);
    }
    runner->is_command = false;
    bool holds = runner->own.machine.results[0] != 0;
    for (size_t i = 0; i < job->rule_count; i++) {
        settling_run_rule(runner, job->rules[i]);
    }
    if (job->steps != NULL) {
        settling_ask(runner, job->steps);
    }
    if (binding->rules->follows_time && !job->is_up_to_date) {
        settling_ask(runner, &binding->rules->timed_steps);
    }
    settle(runner);
    if (runner->scene->reactions.count > 0) {
        run_reactions(runner);
    }
    return holds;
}

void runner_run(struct runner *runner, size_t first_row, const struct mask *rows,
                const struct job *job) {
    machine_select(&runner->own.machine, first_row, rows);
    (void)run_job(runner, job);
}

bool runner_run_row(struct runner *runner, size_t row, const struct job *job) {
    assert(row < runner->scene->roster.in_play);
    machine_select_row(&runner->own.machine, row);
    return run_job(runner, job);
}

void runner_settle_all(struct runner *runner, const struct step_set *steps, uint32_t cause) {
    const struct roster *roster = &runner->scene->roster;
    for (size_t first_row = 0; first_row < roster->in_play; first_row += BLOCK_ROWS) {
        struct mask rows = roster_in_play(roster, first_row);
        runner_run(runner, first_row, &rows, &(struct job){.steps = steps, .cause = cause});
    }
}
