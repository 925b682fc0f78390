// Runs effects' hits for many actors at once, though they are scattered and due at different times.
//
// Most hits are quiet: they move some stats, and give no event. Actors never affect each other, so
// a quiet hit may run out of turn. The actors' values are gathered into one block, the usual
// programs run on that, and the results are written back. A hit that turns out not to be quiet is
// dropped, and timers.c runs it in its turn.
#pragma once

#include "core/reader.h"

// `lender` is a reader for these rules, which must outlive it. NULL when out of memory.
struct quiet_hits *quiet_hits_create(const struct rules *rules, const struct reader *lender);
void quiet_hits_destroy(struct quiet_hits *hits);
// How far past the present a run may reach, if it is to stay within about that much work.
int64_t quiet_hits_reach_ms(const struct quiet_hits *hits, uint64_t work_budget);
// Runs each actor's queued hits that are due by then, up to its first timer that is not quiet. The
// rest go to its schedule. Only timers may run from now until then. Gives the work that it did.
uint64_t quiet_hits_run(struct quiet_hits *hits, int64_t until_ms);
