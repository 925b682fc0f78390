#include "history/series.h"

#include "core/binding.h"

#include <stdlib.h>

void series_drop(struct harms *harms, uint32_t *link) {
    uint32_t dropped = *link;
    *link = harms->pool[dropped].older;
    harms->pool[dropped] = (struct series){.older = harms->first_free};
    harms->first_free = dropped;
    harms->series_count--;
}

size_t series_drop_until(struct harms *harms, struct victim *victim, int64_t until_ms) {
    size_t kept = 0;
    for (uint32_t *link = &victim->newest; *link != 0;) {
        if (harms->pool[*link].last_ms <= until_ms) {
            series_drop(harms, link);
        } else {
            link = &harms->pool[*link].older;
            kept++;
        }
    }
    return kept;
}

void series_drop_smallest(struct harms *harms, struct victim *victim) {
    uint32_t *smallest = NULL;
    for (uint32_t *link = &victim->newest; *link != 0; link = &harms->pool[*link].older) {
        const struct series *series = &harms->pool[*link];
        if (series->count > 0 &&
            (smallest == NULL || series->total <= harms->pool[*smallest].total)) {
            smallest = link;
        }
    }
    if (smallest != NULL) {
        series_drop(harms, smallest);
    }
}

void harms_free(struct harms *harms) {
    if (harms->pool != NULL) {
        dictionary_free(&harms->names);
    }
    free(harms->pool);
    free(harms->victims);
    *harms = (struct harms){0};
}

void harms_forget(struct harms *harms, actor_handle actor) {
    if (slot_of(actor) < harms->victim_count) {
        (void)series_drop_until(harms, &harms->victims[slot_of(actor)], INT64_MAX);
    }
    if (harms->series_count == 0 && harms->pool_size > FEWEST_SWEPT) {
        harms_free(harms);
    }
}

bool harms_start(struct harms *harms) {
    harms->pool_size = 1;
    if (ARRAY_RESERVE(harms->pool, harms->pool_capacity, 1) &&
        dictionary_init(&harms->names, (uintptr_t)harms->pool)) {
        return true;
    }
    harms_free(harms);
    return false;
}

uint32_t harms_name(struct harms *harms, struct text text) {
    return names_intern(&harms->names, text);
}

void harms_sweep_names(struct harms *harms) {
    struct dictionary *names = &harms->names;
    uint64_t *held = calloc(names->slot_count / 64 + 1, sizeof *held);
    if (held == NULL) {
        return;
    }
    for (size_t link = 1; link < harms->pool_size; link++) {
        bit_put(held, harms->pool[link].cause, true);
        bit_put(held, harms->pool[link].by, true);
    }
    dictionary_keep_only(names, held);
    free(held);
    harms->names_after_sweep = names->listed_count;
    harms->last_cause = harms->last_by = 0;
}

void series_append(struct harms *harms, actor_handle actor, struct series series) {
    size_t slot = slot_of(actor);
    if (!ARRAY_RESERVE(harms->victims, harms->victim_capacity, slot + 1)) {
        return;
    }
    while (harms->victim_count <= slot) {
        harms->victims[harms->victim_count++] = (struct victim){0};
    }
    struct victim *victim = &harms->victims[slot];
    if (actor_of(harms, slot) != actor) {
        (void)series_drop_until(harms, victim, INT64_MAX);
        victim->generation = (uint32_t)(actor >> 32);
    }
    uint32_t link = harms->first_free;
    if (link != 0) {
        harms->first_free = harms->pool[link].older;
    } else if (harms->pool_size < UINT32_MAX &&
               ARRAY_RESERVE(harms->pool, harms->pool_capacity, harms->pool_size + 1)) {
        link = (uint32_t)harms->pool_size++;
    } else {
        return;
    }
    series.older = victim->newest;
    harms->pool[link] = series;
    victim->newest = link;
    harms->series_count++;
}

static void censor(struct harms *harms, const struct erased_ids *ids, enum name_role role,
                   uint32_t *name) {
    struct censored censored;
    if (erased_ids_censor(ids, role, dictionary_text(&harms->names, *name), &censored)) {
        *name = harms_name(harms, censored_text(&censored));
    }
}

void harms_erase(struct harms *harms, const struct erased_ids *ids) {
    for (size_t link = 1; link < harms->pool_size; link++) {
        censor(harms, ids, ROLE_CAUSE, &harms->pool[link].cause);
        censor(harms, ids, ROLE_PERSON, &harms->pool[link].by);
    }
}
