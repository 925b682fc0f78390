// What has lately taken each actor's life, for the recap of its death.
#pragma once

#include "history/series.h"

enum { RECAP_WINDOW_MS = 30000 };

// A harm for which there is no memory is left out.
void harms_add(struct harms *harms, actor_handle actor, const struct harm *harm, int64_t now_ms);
// Appends the harms of the window, summed by cause and attacker, the largest first.
void harms_recap(const struct harms *harms, actor_handle actor, int64_t now_ms, struct buffer *out);
// While an actor is downed nothing leaves its window, so that its death is still explained.
void harms_hold(struct harms *harms, actor_handle actor, int64_t now_ms);
void harms_release(struct harms *harms, actor_handle actor);
// Frees what has left the actor's window.
void harms_expire(struct harms *harms, actor_handle actor, int64_t now_ms);

// Saves as many actors as fit in about `most_bytes`.
void harms_save(const struct harms *harms, const struct world *world, size_t most_bytes,
                struct buffer *out);
void harms_load(struct harms *harms, const struct world *world, struct text saved);
