// Holds the series of harms that each actor has lately taken, as a chain from the newest back.
#pragma once

#include "history/entry.h"

enum { FEWEST_SWEPT = 1024 };

// Harms with one cause and attacker, taken to be equal and evenly spaced. A steady drain is one
// series however long it lasts. One with a count of 0 says when its actor went down.
struct series {
    int64_t first_ms, last_ms;
    number total;
    uint32_t count;
    uint32_t older; // a link
    uint32_t cause, by;
};

struct victim {
    uint32_t newest; // a link
    uint32_t generation;
};

#define FOR_EACH_SERIES(name, harms, first_link)                                         \
    for (struct series * (name) = (harms)->pool + (first_link); (name) != (harms)->pool; \
         (name) = (harms)->pool + (name)->older)

// Starts zeroed.
struct harms {
    struct victim *victims; // by the actor's slot
    size_t victim_count, victim_capacity;
    struct series *pool; // a link is a place in it, and 0 is none
    size_t pool_size, pool_capacity, series_count;
    uint32_t first_free;
    struct dictionary names; // the causes and attackers, once there is a pool
    size_t names_after_sweep;
    uint32_t last_cause, last_by; // a pulse gives the same ones to a whole crowd
};

// It must come before the first series. False when out of memory.
bool harms_start(struct harms *harms);
void harms_free(struct harms *harms);
void harms_forget(struct harms *harms, actor_handle actor);
void harms_erase(struct harms *harms, const struct erased_ids *ids);
// 0 for an empty text, and when out of memory.
uint32_t harms_name(struct harms *harms, struct text text);
// Frees the names that no series has.
void harms_sweep_names(struct harms *harms);

static inline actor_handle actor_of(const struct harms *harms, size_t slot) {
    return (actor_handle)harms->victims[slot].generation << 32 | slot;
}

// NULL if the actor has no series.
static inline struct victim *victim_of(const struct harms *harms, actor_handle actor) {
    size_t slot = slot_of(actor);
    return slot < harms->victim_count && harms->victims[slot].newest != 0 &&
                   actor_of(harms, slot) == actor
               ? &harms->victims[slot]
               : NULL;
}

static inline uint32_t name_of(struct harms *harms, struct text text, uint32_t *last) {
    if (!text_equal(dictionary_text(&harms->names, *last), text)) {
        *last = harms_name(harms, text);
    }
    return *last;
}

static inline struct series series_of(struct harms *harms, const struct harm *harm,
                                      int64_t now_ms) {
    // Enough new names must have come to pay for looking at every series.
    if (harms->names.listed_count >
        2 * harms->names_after_sweep + FEWEST_SWEPT + harms->pool_size / 16) {
        harms_sweep_names(harms);
    }
    return (struct series){now_ms,
                           now_ms,
                           harm->amount,
                           1,
                           .cause = name_of(harms, harm->cause, &harms->last_cause),
                           .by = name_of(harms, harm->by, &harms->last_by)};
}

// With no memory, it is left out.
void series_append(struct harms *harms, actor_handle actor, struct series series);
void series_drop(struct harms *harms, uint32_t *link);
// Gives how many are left.
size_t series_drop_until(struct harms *harms, struct victim *victim, int64_t until_ms);
// Of equal ones, the oldest.
void series_drop_smallest(struct harms *harms, struct victim *victim);
