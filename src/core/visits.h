// Serves programs' loops over an effect's instances. `machine` is a reader's.
#pragma once

#include "core/reader.h"

// These are the world's `read_stacks` and `visit`.
void visit_stacks(struct machine *machine, uint32_t effect, number *stacks);
void visit_instances(struct machine *machine, uint32_t effect, enum visit_kind kind,
                     uint32_t fields, struct mask *holders);
