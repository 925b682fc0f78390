// A block of copies of actors from anywhere in the table, on which a hit can be tried. They are
// alive and not downed.
#pragma once

#include "core/hit_plan.h"
#include "core/reader.h"

struct gathering {
    struct reader reader; // first, so that the machine's calls can find their gathering
    // The caller fills these in, by lane, and BANK_OWN too.
    size_t count;
    uint32_t rows[BLOCK_ROWS], sources[BLOCK_ROWS];

    struct mask quiet;        // those for whom the run only moved stats
    number harms[BLOCK_ROWS]; // what the hit added to the life stat, if the scene is observed
    uint64_t work;

    struct world_calls calls;
    number *cells; // a block for each column that the rules have
    struct mask *masks;
    number *columns[MACHINE_COLUMN_COUNT];
    uint64_t *flags[FLAG_FIRST_EFFECT + MAX_EFFECTS];
};

// It shares the scratch memory of `lender`, a reader for the same rules.
bool gathering_init(struct gathering *gathering, const struct rules *rules,
                    const struct reader *lender);
void gathering_free(struct gathering *gathering);
// Copies the actors, runs the hit on the copies and settles them.
void gathering_run(struct gathering *gathering, const struct program *hit,
                   const struct hit_plan *plan);
// Gives the quiet actors their copies' values.
void gathering_write_back(struct gathering *gathering, const struct hit_plan *plan);
