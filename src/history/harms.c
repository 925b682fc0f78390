#include "history/harms.h"

#include "core/binding.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SERIES = 128, BURST_MS = 1000, NOT_HELD = -1, FEWEST_SWEPT = 1024 };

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

static actor_handle actor_of(const struct harms *harms, size_t slot) {
    return (actor_handle)harms->victims[slot].generation << 32 | slot;
}

// NULL if the actor has no series.
static struct victim *victim_of(const struct harms *harms, actor_handle actor) {
    size_t slot = slot_of(actor);
    return slot < harms->victim_count && harms->victims[slot].newest != 0 &&
                   actor_of(harms, slot) == actor
               ? &harms->victims[slot]
               : NULL;
}

static int64_t held_ms_of(const struct harms *harms, const struct victim *victim) {
    FOR_EACH_SERIES(series, harms, victim->newest) {
        if (series->count == 0) {
            return series->first_ms;
        }
    }
    return NOT_HELD;
}

// The window holds what came after this time.
static int64_t window_start_ms(const struct harms *harms, const struct victim *victim,
                               int64_t now_ms) {
    int64_t held_ms = held_ms_of(harms, victim);
    return (held_ms != NOT_HELD ? held_ms : now_ms) - RECAP_WINDOW_MS;
}

static void drop_series(struct harms *harms, uint32_t *link) {
    uint32_t dropped = *link;
    *link = harms->pool[dropped].older;
    harms->pool[dropped] = (struct series){.older = harms->first_free};
    harms->first_free = dropped;
    harms->series_count--;
}

// Gives how many are left.
static size_t drop_series_until(struct harms *harms, struct victim *victim, int64_t until_ms) {
    size_t kept = 0;
    for (uint32_t *link = &victim->newest; *link != 0;) {
        if (harms->pool[*link].last_ms <= until_ms) {
            drop_series(harms, link);
        } else {
            link = &harms->pool[*link].older;
            kept++;
        }
    }
    return kept;
}

// Of equal ones, the oldest.
static void drop_smallest_series(struct harms *harms, struct victim *victim) {
    uint32_t *smallest = NULL;
    for (uint32_t *link = &victim->newest; *link != 0; link = &harms->pool[*link].older) {
        const struct series *series = &harms->pool[*link];
        if (series->count > 0 &&
            (smallest == NULL || series->total <= harms->pool[*smallest].total)) {
            smallest = link;
        }
    }
    if (smallest != NULL) {
        drop_series(harms, smallest);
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
        (void)drop_series_until(harms, &harms->victims[slot_of(actor)], INT64_MAX);
    }
    if (harms->series_count == 0 && harms->pool_size > FEWEST_SWEPT) {
        harms_free(harms);
    }
}

static bool start(struct harms *harms) {
    harms->pool_size = 1;
    if (ARRAY_RESERVE(harms->pool, harms->pool_capacity, 1) &&
        dictionary_init(&harms->names, (uintptr_t)harms->pool)) {
        return true;
    }
    harms_free(harms);
    return false;
}

static void sweep_names(struct harms *harms) {
    struct dictionary *names = &harms->names;
    uint64_t *held = calloc(names->slot_count / 64 + 1, sizeof *held);
    if (held == NULL) {
        return;
    }
    for (size_t link = 1; link < harms->pool_size; link++) {
        bit_put(held, harms->pool[link].cause, true);
        bit_put(held, harms->pool[link].by, true);
    }
    for (uint32_t slot = 1; slot < names->slot_count; slot++) {
        if (dictionary_lists(names, slot) && !bit_get(held, slot)) {
            dictionary_unlist(names, slot);
            dictionary_release(names, slot);
        }
    }
    free(held);
    harms->names_after_sweep = names->listed_count;
    harms->last_cause = harms->last_by = 0;
}

static inline uint32_t name_of(struct harms *harms, struct text text, uint32_t *last) {
    if (!text_equal(dictionary_text(&harms->names, *last), text)) {
        *last = names_intern(&harms->names, text);
    }
    return *last;
}

static inline struct series series_of(struct harms *harms, const struct harm *harm,
                                      int64_t now_ms) {
    // Enough new names must have come to pay for looking at every series.
    if (harms->names.listed_count >
        2 * harms->names_after_sweep + FEWEST_SWEPT + harms->pool_size / 16) {
        sweep_names(harms);
    }
    return (struct series){now_ms,
                           now_ms,
                           harm->amount,
                           1,
                           .cause = name_of(harms, harm->cause, &harms->last_cause),
                           .by = name_of(harms, harm->by, &harms->last_by)};
}

static void append_series(struct harms *harms, actor_handle actor, struct series series) {
    size_t slot = slot_of(actor);
    if (!ARRAY_RESERVE(harms->victims, harms->victim_capacity, slot + 1)) {
        return;
    }
    while (harms->victim_count <= slot) {
        harms->victims[harms->victim_count++] = (struct victim){0};
    }
    struct victim *victim = &harms->victims[slot];
    if (actor_of(harms, slot) != actor) {
        (void)drop_series_until(harms, victim, INT64_MAX);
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

// Joining a burst blurs the window's edge by a second at most. Joining a steady drain blurs
// nothing.
static bool can_join(const struct series *series, number amount, int64_t now_ms) {
    int64_t span_ms = series->last_ms - series->first_ms;
    int64_t gap_ms = now_ms - series->last_ms;
    number count = series->count;
    return series->count < UINT32_MAX &&
           (now_ms - series->first_ms < BURST_MS ||
            (gap_ms < RECAP_WINDOW_MS &&
             (series->count == 1 || gap_ms * (series->count - 1) == span_ms) &&
             fabs(amount * count - series->total) * 1000 < count));
}

void harms_add(struct harms *harms, actor_handle actor, const struct harm *harm, int64_t now_ms) {
    if (harms->pool == NULL && !start(harms)) {
        return;
    }
    const struct series added = series_of(harms, harm, now_ms);
    struct victim *victim = victim_of(harms, actor);
    FOR_EACH_SERIES(series, harms, victim != NULL ? victim->newest : 0) {
        if (series->cause != added.cause || series->by != added.by || series->count == 0) {
            continue;
        }
        if (!can_join(series, harm->amount, now_ms)) {
            break;
        }
        series->last_ms = now_ms;
        series->count++;
        series->total += harm->amount;
        return;
    }
    if (victim != NULL &&
        drop_series_until(harms, victim, window_start_ms(harms, victim, now_ms)) >= MAX_SERIES) {
        drop_smallest_series(harms, victim);
    }
    append_series(harms, actor, added);
}

static number amount_after(const struct series *series, int64_t start_ms) {
    if (series->first_ms > start_ms) {
        return series->total;
    }
    double period_ms = (double)(series->last_ms - series->first_ms) / (double)(series->count - 1);
    return series->total / (number)series->count *
           ceil((double)(series->last_ms - start_ms) / period_ms);
}

// A victim's series that reach into its window, the oldest first.
struct window {
    int64_t start_ms;
    size_t count;
    const struct series **series;
    const struct series *room[MAX_SERIES];
};

static void find_window(const struct harms *harms, const struct victim *victim, int64_t now_ms,
                        struct window *window) {
    window->start_ms = window_start_ms(harms, victim, now_ms);
    window->count = 0;
    FOR_EACH_SERIES(series, harms, victim->newest) {
        if (series->count > 0 && series->last_ms > window->start_ms && window->count < MAX_SERIES) {
            window->room[MAX_SERIES - ++window->count] = series;
        }
    }
    window->series = window->room + MAX_SERIES - window->count;
}

static struct harm harm_of(const struct harms *harms, const struct series *series) {
    return (struct harm){dictionary_text(&harms->names, series->cause),
                         dictionary_text(&harms->names, series->by), series->total};
}

static int larger_first(const void *a, const void *b) {
    number first = ((const struct series *)a)->total;
    number second = ((const struct series *)b)->total;
    return (first < second) - (first > second);
}

void harms_recap(const struct harms *harms, actor_handle actor, int64_t now_ms,
                 struct buffer *out) {
    const struct victim *victim = victim_of(harms, actor);
    if (victim == NULL) {
        return;
    }
    struct window window;
    struct series sums[MAX_SERIES];
    size_t count = 0;
    find_window(harms, victim, now_ms, &window);
    for (size_t i = 0; i < window.count; i++) {
        const struct series *series = window.series[i];
        size_t sum = 0;
        while (sum < count && (sums[sum].cause != series->cause || sums[sum].by != series->by)) {
            sum++;
        }
        if (sum == count) {
            sums[count++] = (struct series){.cause = series->cause, .by = series->by};
        }
        sums[sum].total += amount_after(series, window.start_ms);
    }
    qsort(sums, count, sizeof *sums, larger_first);
    for (size_t i = 0; i < count && rint(sums[i].total) > 0; i++) {
        const struct harm harm = harm_of(harms, &sums[i]);
        harm_encode(&harm, out);
    }
}

void harms_release(struct harms *harms, actor_handle actor) {
    struct victim *victim = victim_of(harms, actor);
    for (uint32_t *link = victim != NULL ? &victim->newest : &(uint32_t){0}; *link != 0;
         link = &harms->pool[*link].older) {
        if (harms->pool[*link].count == 0) {
            drop_series(harms, link);
            return;
        }
    }
}

void harms_hold(struct harms *harms, actor_handle actor, int64_t now_ms) {
    harms_release(harms, actor);
    if (victim_of(harms, actor) != NULL) {
        append_series(harms, actor, (struct series){now_ms, now_ms});
    }
}

void harms_expire(struct harms *harms, actor_handle actor, int64_t now_ms) {
    struct victim *victim = victim_of(harms, actor);
    if (victim == NULL ||
        drop_series_until(harms, victim, window_start_ms(harms, victim, now_ms)) == 0) {
        harms_forget(harms, actor);
    }
}

static void censor(struct harms *harms, const struct erased_ids *ids, enum name_role role,
                   uint32_t *name) {
    struct censored censored;
    if (erased_ids_censor(ids, role, dictionary_text(&harms->names, *name), &censored)) {
        *name = names_intern(&harms->names, censored_text(&censored));
    }
}

void harms_erase(struct harms *harms, const struct erased_ids *ids) {
    for (size_t link = 1; link < harms->pool_size; link++) {
        censor(harms, ids, ROLE_CAUSE, &harms->pool[link].cause);
        censor(harms, ids, ROLE_PERSON, &harms->pool[link].by);
    }
}

void harms_save(const struct harms *harms, const struct world *world, size_t most_bytes,
                struct buffer *out) {
    size_t start = out->size;
    for (size_t slot = 0; slot < harms->victim_count && out->size - start < most_bytes; slot++) {
        const struct victim *victim = &harms->victims[slot];
        if (victim->newest == 0 || !actor_exists(world, actor_of(harms, slot))) {
            continue;
        }
        struct window window;
        find_window(harms, victim, world_time_ms(world), &window);
        for (size_t i = 0; i < window.count; i++) {
            const struct series *series = window.series[i];
            const struct harm harm = harm_of(harms, series);
            harm_encode(&harm, out);
            encode_text(out, actor_status(world, actor_of(harms, slot)).id);
            encode_unsigned(out, (uint64_t)(held_ms_of(harms, victim) + 1));
            encode_unsigned(out, (uint64_t)series->first_ms);
            encode_unsigned(out, (uint64_t)series->last_ms);
            encode_unsigned(out, series->count);
        }
    }
}

void harms_load(struct harms *harms, const struct world *world, struct text saved) {
    struct decoder in = {saved};
    for (struct harm harm; harm_decode(&in, &harm) && (harms->pool != NULL || start(harms));) {
        actor_handle actor = actor_find(world, decode_text(&in, MAX_ID_SIZE));
        int64_t held_ms = (int64_t)decode_unsigned(&in, MAX_TIME_MS) - 1;
        struct series series = series_of(harms, &harm, (int64_t)decode_unsigned(&in, MAX_TIME_MS));
        series.last_ms = (int64_t)decode_unsigned(&in, MAX_TIME_MS);
        series.count = (uint32_t)decode_unsigned(&in, UINT32_MAX);
        if (!in.failed && actor != NO_ACTOR) {
            append_series(harms, actor, series);
        }
        if (!in.failed && held_ms != NOT_HELD) {
            harms_hold(harms, actor, held_ms);
        }
    }
}
