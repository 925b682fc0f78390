// Finds the modifiers that have a cheaper way than the general one, and marks them for lowering.
#pragma once

#include "rules/lowering.h"

// Fading modifiers on bounds get a place among the shared totals, and runs of constant ones are put
// in lists. It is called between programs. False when out of memory.
bool plan_modifiers(struct rules *rules, struct lowering *lowering);
