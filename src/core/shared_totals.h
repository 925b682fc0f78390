// Runs the rules' shared totals when a program asks for one, and keeps the results for the programs
// that follow. They hold while the block, the time and the instances stay the same.
#pragma once

#include "core/reader.h"

// For a reader of these rules. NULL when out of memory.
struct shared_totals *shared_totals_create(const struct reader *owner, const struct rules *rules);
void shared_totals_destroy(struct shared_totals *totals);
// The world's `read_total`, for a reader's machine.
void shared_totals_read(struct machine *machine, uint32_t total, number *values);
// For a reader whose `rows` have changed. `totals` may be NULL.
void shared_totals_forget(struct shared_totals *totals);
