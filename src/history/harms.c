#include "history/harms.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SERIES = 128, BURST_MS = 1000, NOT_HELD = -1 };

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
    if (harms->pool == NULL && !harms_start(harms)) {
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
        series_drop_until(harms, victim, window_start_ms(harms, victim, now_ms)) >= MAX_SERIES) {
        series_drop_smallest(harms, victim);
    }
    series_append(harms, actor, added);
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
            series_drop(harms, link);
            return;
        }
    }
}

void harms_hold(struct harms *harms, actor_handle actor, int64_t now_ms) {
    harms_release(harms, actor);
    if (victim_of(harms, actor) != NULL) {
        series_append(harms, actor, (struct series){now_ms, now_ms});
    }
}

void harms_expire(struct harms *harms, actor_handle actor, int64_t now_ms) {
    struct victim *victim = victim_of(harms, actor);
    if (victim == NULL ||
        series_drop_until(harms, victim, window_start_ms(harms, victim, now_ms)) == 0) {
        harms_forget(harms, actor);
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
    for (struct harm harm;
         harm_decode(&in, &harm) && (harms->pool != NULL || harms_start(harms));) {
        actor_handle actor = actor_find(world, decode_text(&in, MAX_ID_SIZE));
        int64_t held_ms = (int64_t)decode_unsigned(&in, MAX_TIME_MS) - 1;
        struct series series = series_of(harms, &harm, (int64_t)decode_unsigned(&in, MAX_TIME_MS));
        series.last_ms = (int64_t)decode_unsigned(&in, MAX_TIME_MS);
        series.count = (uint32_t)decode_unsigned(&in, UINT32_MAX);
        if (!in.failed && actor != NO_ACTOR) {
            series_append(harms, actor, series);
        }
        if (!in.failed && held_ms != NOT_HELD) {
            harms_hold(harms, actor, held_ms);
        }
    }
}
