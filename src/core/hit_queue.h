// The coming hits of periodic effects, in the order in which they fall due: by time, then by
// effect.
//
// An effect's instances share a period, so they hit in the same order every time. Each effect has
// a ring: a hit leaves its front, and the instance's next hit joins its back. Nothing is searched
// or sorted, and an entry whose instance has gone is dropped when it reaches the front.
//
// An instance can join only when its next hit is a whole period away. Until then, and whenever it
// leaves, its hit is a timer in its row's schedule, like its end.
#pragma once

#include "core/instances.h"
#include "core/schedule.h"

struct hit_queue {
    // Two for each effect. Hits run ahead of the clock, so an instance may join with a hit that is
    // earlier than the back of the first. It then waits in the second for one period.
    struct hit_ring *rings; // NULL until an instance joins
    struct schedule fronts; // by ring: its first entry's place in the order
};

struct due_hit {
    int64_t due_ms;
    uint32_t row, link, effect, source;
};

// Before the rules change. No instance may count as queued any more.
void hit_queue_clear(struct hit_queue *queue);
// Queues an instance whose next hit is `period_ms` from now, if it can. The row's clock runs.
void hit_queue_offer(struct hit_queue *queue, const struct instances *instances, size_t row,
                     struct instance *instance, int64_t period_ms);
// When the first hit is due, or NEVER. It must be asked before the clock moves on.
int64_t hit_queue_earliest(struct hit_queue *queue, const struct instances *instances,
                           int64_t now_ms);
// Takes up to `room` of the hits that are due by `until_ms`, which is less than any period away.
// Their instances move on to their next hits. Gives how many it took.
size_t hit_queue_take(struct hit_queue *queue, const struct instances *instances, int64_t now_ms,
                      int64_t until_ms, struct due_hit *hits, size_t room);
// How many entries name an instance that is queued. Some may name the same one.
size_t hit_queue_count(const struct hit_queue *queue, const struct instances *instances,
                       int64_t now_ms);
