// What a read of the history asks for. It holds its own text, since another thread answers it.
#pragma once

#include "core/events.h"

#define MAX_UNIX_MS INT64_C(1000000000000000)

enum { MAX_HISTORY_COUNT = 10000, MAX_LATEST_DEATHS = 1000, MAX_DEATH_BUCKETS = 1000 };

// The types of entries. Histories and snapshots hold these numbers.
enum entry_type {
    TYPE_HIT,
    TYPE_HEAL,
    TYPE_SAMPLE,
    TYPE_ATTACHED,
    TYPE_DETACHED,
    TYPE_RELOADED,
    TYPE_IMPORTED,
    TYPE_KILLED,
    TYPE_ROLLED_BACK,
    TYPE_MENDED,
    TYPE_ERASED,
    TYPE_DROPPED,
    TYPE_FIRST_EVENT = 20, // and then each event_type
    TYPE_END_PLAY = TYPE_FIRST_EVENT + EVENT_END_PLAY,
    TYPE_DOWNED = TYPE_FIRST_EVENT + EVENT_DOWNED,
    TYPE_DIED = TYPE_FIRST_EVENT + EVENT_DIED,
    TYPE_COUNT = TYPE_FIRST_EVENT + EVENT_TYPE_COUNT,
};
_Static_assert(EVENT_SUPERSEDED == 15, "a new type of event goes last");

// A set of types has a bit for each.
#define TYPE_BIT(type) (UINT64_C(1) << (type))
#define ALL_TYPES (TYPE_BIT(TYPE_COUNT) - 1)

// NULL for a number that no type has.
const char *entry_type_name(enum entry_type type);

struct history_query {
    bool sums_up_deaths;
    char id[MAX_ID_SIZE];
    size_t id_size;             // 0: everyone's
    int64_t since_ms, until_ms; // -1 and MAX_UNIX_MS if they were not given
    int64_t after, before;      // entries; -1 if they were not given
    int64_t count, buckets;
    uint64_t types;
    bool with_exports;
};

// Reads a list such as "died,downed".
bool history_types_parse(struct text list, uint64_t *types, struct error *error);
