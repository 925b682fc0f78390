// What one hit runs, reads and writes, with the settling that follows it.
#pragma once

#include "rules/rules.h"

struct hit_plan {
    struct step_set steps;
    struct footprint touches, writes;
    uint32_t effect_count;  // whose flags it touches
    bool reads_clock;       // so hits at different times cannot share a run
    bool settling_may_harm; // a step writes the life stat
};

struct hit_plan hit_plan_of(const struct rules *rules, const struct program *hit);
