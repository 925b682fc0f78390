// Runs the rules' programs on actors of one block, settles those actors, and runs the reactions
// that this sets off.
#pragma once

#include "core/life.h"
#include "core/life_watch.h"
#include "core/quiet_hits.h"

// What to do before settling, in this order. Any part may be left out.
struct job {
    const uint32_t *stats; // if given, each of these is set to its value
    const number *values;  // otherwise these are the programs' parameters
    size_t value_count;
    const struct program *program;
    uint32_t cause; // the name that the writes above are blamed on
    uint32_t by;
    const uint32_t *sources; // by lane, in place of `by`
    const struct rule_definition **rules;
    const struct step_set *steps; // of settling, beside those that the programs ask for
    uint32_t rule_count;
    bool is_command;
    bool is_fatal;      // the actors die of `cause`, whatever their life stat says
    bool is_up_to_date; // what follows time has been settled at this instant already
};

struct runner {
    struct reader own;     // first, so that the machine's calls can find their runner
    struct reader *reader; // for reads, which must leave the runner alone
    struct quiet_hits *quiet_hits;
    struct scene *scene;
    uint64_t work;     // a unit is about a nanosecond
    size_t step_words; // those of a set of steps that the rules use
    struct world_calls calls;

    // Of the job that is running.
    struct step_set pending;
    uint32_t cause;
    // For a bound that moves at settling: the cause of the one program that could have moved it.
    uint32_t suspect, suspect_count;
    bool is_command, has_killed;
    struct mask blamed, killed;
    struct culprit culprits[BLOCK_ROWS]; // for the lanes in those two
    struct life_watch life_watch;
};

// For `rules`, which the scene need not be bound to yet. NULL when out of memory.
struct runner *runner_create(struct scene *scene, const struct rules *rules,
                             interpreter *interpret);
void runner_destroy(struct runner *runner);
// `rows` is not empty.
void runner_run(struct runner *runner, size_t first_row, const struct mask *rows,
                const struct job *job);
// Gives whether the program's first result holds, which for an action means that it was done.
bool runner_run_row(struct runner *runner, size_t row, const struct job *job);
// Runs these steps of settling for every actor in play.
void runner_settle_all(struct runner *runner, const struct step_set *steps, uint32_t cause);

static inline struct job job_of_rules(const struct rules *rules, int trigger) {
    return (struct job){.rules = rules->on[trigger].rules, .rule_count = rules->on[trigger].count};
}
