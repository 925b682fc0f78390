#include "core/pulses.h"

enum { WORK_PER_BLOCK = 10 };

// The columns that the jobs and their settling touch.
static struct footprint footprint_of(const struct rules *rules, const struct pulse_job *jobs,
                                     size_t job_count) {
    struct footprint footprint = {0};
    struct step_set steps = rules->timed_steps;
    for (size_t place = 0; place < job_count; place++) {
        const struct job *job = &jobs[place].job;
        for (size_t i = 0; i <= job->rule_count; i++) {
            const struct program *program =
                i < job->rule_count ? &job->rules[i]->program : job->program;
            if (program != NULL) {
                footprint_merge(&footprint, &program->footprint);
                step_set_merge(&steps, &program->settles);
            }
        }
    }
    FOR_EACH_MEMBER(step, steps.words) {
        footprint_merge(&footprint, &rules->steps[step].footprint);
    }
    return footprint;
}

// Has the interpreter fetch a block's memory while it works on the block before.
static void prefetch_block(struct runner *runner, const struct footprint *footprint, size_t row) {
    const struct scene *scene = runner->scene;
    const struct table *table = &scene->roster.table;
    struct lookahead *ahead = &runner->own.machine.lookahead;
    lookahead_restart(ahead);
    if (row >= scene->roster.in_play) {
        return;
    }
    // A block has one cache line of each flag, and waiting for it would hold up all that follows.
    __builtin_prefetch(table_flags(table, BUILT_IN_PAUSED, row));
    __builtin_prefetch(table_flags(table, BUILT_IN_DOWNED, row));
    __builtin_prefetch(table_flags(table, BUILT_IN_DEAD, row));
    FOR_EACH_MEMBER(flag, footprint->flags) {
        __builtin_prefetch(scene->binding.flags[flag] + row / 64);
    }
    FOR_EACH_MEMBER(stat, footprint->stats) {
        lookahead_add(ahead, scene->binding.columns[stat] + row, BLOCK_ROWS * sizeof(number));
    }
    lookahead_add(ahead, table->columns[BUILT_IN_SLOT].words + row, BLOCK_ROWS * sizeof(uint32_t));
}

// A pulse that has just run has mostly read them all.
static bool has_corrections(const struct runner *runner, size_t first_row, uint32_t average,
                            bool has_run) {
    static const number zeros[BLOCK_ROWS];
    const struct machine *machine = &runner->own.machine;
    const size_t rows_left = runner->scene->roster.table.rows - first_row;
    const size_t rows = rows_left < BLOCK_ROWS ? rows_left : BLOCK_ROWS;
    const bool is_known = has_run && machine->first_group == 0 &&
                          (size_t)machine->end_group * GROUP_ROWS >= rows &&
                          (machine->zero_averages >> average & 1);
    return !is_known &&
           memcmp((const void *)(machine->columns[HIDDEN_FIRST_AVERAGE + average] + first_row),
                  (const void *)zeros, rows * sizeof(number)) != 0;
}

static void restart_averages(struct runner *runner, size_t first_row, int trigger, bool has_run) {
    struct scene *scene = runner->scene;
    const struct rules *rules = scene->binding.rules;
    for (uint32_t i = 0; i < rules->average_count; i++) {
        const uint32_t column = HIDDEN_FIRST_AVERAGE + i;
        if (rules->averages[i].trigger == trigger &&
            has_corrections(runner, first_row, i, has_run)) {
            watch_notify(&scene->roster.table.watch, scene->binding.stats[column], first_row);
            memset(scene->binding.columns[column] + first_row, 0, BLOCK_ROWS * sizeof(number));
        }
    }
    scene_set_since(scene, trigger, 0);
}

// What follows time is judged for the downed and the dead too, who are not among `pulsing`.
static void settle_the_others(struct runner *runner, size_t first_row, struct mask rows,
                              const struct mask *pulsing) {
    roster_leave_out(&runner->scene->roster, BUILT_IN_PAUSED, first_row, &rows);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        rows.words[i] &= ~pulsing->words[i];
    }
    if (mask_any(&rows)) {
        runner_run(runner, first_row, &rows, &(struct job){0});
    }
}

static void run_block(struct runner *runner, size_t first_row, const struct pulse_job *jobs,
                      size_t job_count) {
    struct scene *scene = runner->scene;
    const struct rules *rules = scene->binding.rules;
    const struct mask in_play = roster_in_play(&scene->roster, first_row);
    scene_set_time(scene, scene->time_ms);
    for (size_t i = 0; i < job_count; i++) {
        struct mask rows = in_play;
        roster_keep_pulsing(&scene->roster, first_row, rules->on[jobs[i].trigger].reaches_downed,
                            &rows);
        const bool has_pulsing = mask_any(&rows);
        if (has_pulsing) {
            runner_run(runner, first_row, &rows, &jobs[i].job);
        }
        if (i == 0 && rules->follows_time) {
            settle_the_others(runner, first_row, in_play, &rows);
        }
        if (rules->average_count > 0) {
            restart_averages(runner, first_row, jobs[i].trigger, has_pulsing);
        }
    }
    runner->work += WORK_PER_BLOCK;
}

// Actors never affect each other, so a block can take all that is due while it is in the cache.
void pulses_run(struct runner *runner, const struct pulse_job *jobs, size_t job_count) {
    struct scene *scene = runner->scene;
    if (job_count == 0) {
        return;
    }
    bool prefetches = scene->roster.in_play > FEWEST_UNCACHED_ROWS;
    struct footprint footprint;
    if (prefetches) {
        footprint = footprint_of(scene->binding.rules, jobs, job_count);
    }
    for (size_t first_row = 0; first_row < scene->roster.in_play; first_row += BLOCK_ROWS) {
        if (prefetches) {
            prefetch_block(runner, &footprint, first_row + BLOCK_ROWS);
        }
        run_block(runner, first_row, jobs, job_count);
    }
    for (size_t i = 0; i < job_count; i++) {
        scene->fired_ms[jobs[i].trigger] = scene->time_ms;
        scene_set_since(scene, jobs[i].trigger, 0);
    }
}
