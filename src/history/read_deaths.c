// Sums up the deaths of a span, for HISTORY.DEATHS.
#include "history/briefs.h"
#include "history/read.h"
#include "history/segments.h"

#include <stdlib.h>

enum { SHOWN_CAUSES = 12 };

static const int64_t life_limits_s[] = {10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 36000, 86400};

// A run of deaths, once they are sorted by cause.
struct cause {
    const struct death *first;
    size_t count;
};

struct summary {
    int64_t since_ms, until_ms, bucket_ms;
    size_t bucket_count;
    struct death *deaths;
    size_t count;
    struct cause *causes;
    size_t cause_count, cause_capacity;
};

static int compare(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int by_life(const void *a, const void *b) {
    return compare(((const struct death *)a)->lived_ms, ((const struct death *)b)->lived_ms);
}

static int by_cause(const void *a, const void *b) {
    return compare((int64_t)((const struct death *)a)->cause,
                   (int64_t)((const struct death *)b)->cause);
}

// Deaths whose cause has been erased come last.
static int most_first(const void *a, const void *b) {
    const struct cause *first = a;
    const struct cause *second = b;
    int order = compare(first->first->cause == NO_CAUSE, second->first->cause == NO_CAUSE);
    order = order != 0 ? order : compare((int64_t)second->count, (int64_t)first->count);
    return order != 0 ? order : by_cause(first->first, second->first);
}

// Trimming by size leaves a segment's briefs until its last pack goes.
static void keep_those_of_the_span(struct history_file *file, struct summary *summary) {
    int64_t first_pack =
        file_integer(file, file_statement(file, "SELECT min(number) FROM packs"), INT64_MAX);
    size_t kept = 0;
    for (size_t i = 0; i < summary->count; i++) {
        int64_t unix_ms = summary->deaths[i].unix_ms;
        if (summary->deaths[i].pack >= first_pack && unix_ms >= 0 && unix_ms >= summary->since_ms &&
            unix_ms <= summary->until_ms) {
            summary->deaths[kept++] = summary->deaths[i];
        }
    }
    summary->count = kept;
}

// With no start given, the span starts at the first death.
static void size_buckets(struct summary *summary) {
    if (summary->since_ms < 0) {
        summary->since_ms = summary->until_ms;
        for (size_t i = 0; i < summary->count; i++) {
            int64_t unix_ms = summary->deaths[i].unix_ms;
            summary->since_ms = unix_ms < summary->since_ms ? unix_ms : summary->since_ms;
        }
    }
    int64_t span_ms =
        summary->until_ms > summary->since_ms ? summary->until_ms - summary->since_ms : 0;
    summary->bucket_ms = span_ms / (int64_t)summary->bucket_count + 1;
}

static bool collect_causes(struct summary *summary) {
    qsort(summary->deaths, summary->count, sizeof *summary->deaths, by_cause);
    for (size_t i = 0; i < summary->count; i++) {
        const struct death *death = &summary->deaths[i];
        if (i == 0 || death->cause != death[-1].cause) {
            if (!ARRAY_RESERVE(summary->causes, summary->cause_capacity,
                               summary->cause_count + 1)) {
                return false;
            }
            summary->causes[summary->cause_count++] = (struct cause){death};
        }
        summary->causes[summary->cause_count - 1].count++;
    }
    if (summary->cause_count > 0) {
        qsort(summary->causes, summary->cause_count, sizeof *summary->causes, most_first);
    }
    return true;
}

struct tally {
    int64_t count, mean_lived_ms;
    int64_t buckets[MAX_DEATH_BUCKETS];
};

static void tally_causes(const struct summary *summary, const struct cause *causes, size_t count,
                         struct tally *tally) {
    double lived_ms = 0;
    int64_t lives = 0;
    *tally = (struct tally){0};
    for (size_t i = 0; i < count; i++) {
        for (const struct death *death = causes[i].first; death < causes[i].first + causes[i].count;
             death++) {
            tally->count++;
            tally->buckets[(death->unix_ms - summary->since_ms) / summary->bucket_ms]++;
            lives += death->lived_ms != UNKNOWN_LIFE ? 1 : 0;
            lived_ms += death->lived_ms != UNKNOWN_LIFE ? (double)death->lived_ms : 0;
        }
    }
    tally->mean_lived_ms = lives > 0 ? (int64_t)(lived_ms / (double)lives) : UNKNOWN_LIFE;
}

static size_t tally_field_count(const struct tally *tally) {
    return tally->mean_lived_ms != UNKNOWN_LIFE ? 3 : 2;
}

static void reply_tally(const struct tally *tally, size_t bucket_count, struct reply *reply) {
    reply_integer_field(reply, "count", tally->count);
    if (tally->mean_lived_ms != UNKNOWN_LIFE) {
        reply_integer_field(reply, "mean_lived_ms", tally->mean_lived_ms);
    }
    reply_string(reply, "buckets");
    reply_array(reply, bucket_count);
    for (size_t i = 0; i < bucket_count; i++) {
        reply_integer(reply, tally->buckets[i]);
    }
}

static void reply_causes(struct history_file *file, const struct summary *summary,
                         struct reply *reply) {
    size_t named = 0;
    while (named < summary->cause_count && named < SHOWN_CAUSES &&
           summary->causes[named].first->cause != NO_CAUSE) {
        named++;
    }
    struct tally tally;
    struct pack pack = {0};
    char room[MAX_NAME_BYTES];
    reply_array(reply, named < summary->cause_count ? named + 1 : named);
    for (size_t i = 0; i < named; i++) {
        tally_causes(summary, &summary->causes[i], 1, &tally);
        reply_map(reply, 1 + tally_field_count(&tally));
        reply_string(reply, "cause");
        reply_text(reply, brief_spell_cause(file, summary->causes[i].first, &pack, room));
        reply_tally(&tally, summary->bucket_count, reply);
    }
    buffer_free(&pack.text);
    if (named < summary->cause_count) {
        tally_causes(summary, &summary->causes[named], summary->cause_count - named, &tally);
        reply_map(reply, tally_field_count(&tally));
        reply_tally(&tally, summary->bucket_count, reply);
    }
}

// It sorts the deaths anew, so the causes are of no use afterwards.
static void reply_lives(struct summary *summary, struct reply *reply) {
    const struct death *death = summary->deaths;
    const struct death *end = death + summary->count;
    qsort(summary->deaths, summary->count, sizeof *death, by_life);
    while (death < end && death->lived_ms == UNKNOWN_LIFE) {
        death++;
    }
    if (death < end) {
        reply_integer_field(
            reply, "median_lived_ms",
            (death[(end - death - 1) / 2].lived_ms + death[(end - death) / 2].lived_ms) / 2);
    }
    reply_string(reply, "lives");
    reply_array(reply, COUNT_OF(life_limits_s) + 1);
    for (size_t i = 0; i < COUNT_OF(life_limits_s); i++) {
        const struct death *first = death;
        while (death < end && death->lived_ms < life_limits_s[i] * 1000) {
            death++;
        }
        reply_map(reply, 2);
        reply_integer_field(reply, "under_ms", life_limits_s[i] * 1000);
        reply_integer_field(reply, "count", death - first);
    }
    reply_map(reply, 1);
    reply_integer_field(reply, "count", end - death);
}

static void reply_latest(struct history_file *file, const struct summary *summary, int64_t most,
                         struct reply *reply) {
    const struct history_query latest = {.since_ms = summary->since_ms,
                                         .until_ms = summary->until_ms,
                                         .after = -1,
                                         .before = -1,
                                         .count = most,
                                         .types = TYPE_BIT(TYPE_DIED)};
    read_entries(file, &latest, NEWEST_FIRST, reply);
}

static void reply_summary(struct history_file *file, struct summary *summary, int64_t latest_count,
                          struct reply *reply) {
    struct tally all;
    tally_causes(summary, summary->causes, summary->cause_count, &all);
    reply_map(reply, 6 + tally_field_count(&all) + (all.mean_lived_ms != UNKNOWN_LIFE ? 1 : 0));
    reply_integer_field(reply, "since", summary->since_ms);
    reply_integer_field(reply, "until", summary->until_ms);
    reply_integer_field(reply, "bucket_ms", summary->bucket_ms);
    reply_tally(&all, summary->bucket_count, reply);
    reply_string(reply, "causes");
    reply_causes(file, summary, reply);
    reply_lives(summary, reply);
    reply_string(reply, "latest");
    reply_latest(file, summary, latest_count, reply);
}

void read_deaths(struct history_file *file, const struct history_query *query, int64_t now_unix_ms,
                 struct reply *reply) {
    struct summary summary = {.since_ms = query->since_ms,
                              .until_ms =
                                  query->until_ms < MAX_UNIX_MS ? query->until_ms : now_unix_ms,
                              .bucket_count = (size_t)query->buckets};
    struct buffer briefs = {0};
    (void)buffer_reserve(&briefs, 1);
    segments_brief_deaths(file, summary.since_ms, summary.until_ms, &briefs);
    summary.deaths = (void *)briefs.data;
    summary.count = briefs.size / sizeof *summary.deaths;
    keep_those_of_the_span(file, &summary);
    size_buckets(&summary);
    if (!briefs.failed && collect_causes(&summary)) {
        reply_summary(file, &summary, query->count, reply);
    } else {
        reply->out->failed = true;
    }
    buffer_free(&briefs);
    free(summary.causes);
}
