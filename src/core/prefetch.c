// Reaching an actor in a large world is a chain of cache misses. These take several actors a link
// at a time, so that the misses overlap.
#include "core/hit_plan.h"
#include "core/state.h"

bool actors_need_prefetch(const struct world *world) {
    return world->scene->roster.table.rows > FEWEST_UNCACHED_ROWS;
}

void actors_prefetch(const struct world *world, const struct text *ids, size_t count) {
    enum { MOST_PREFETCHED_STATS = 6 };
    const struct dictionary *dictionary = &world->scene->roster.ids;
    number *const *columns = world->scene->binding.columns;
    uint32_t stat_count = rules_of(world)->counts[KIND_STAT];
    uint32_t slots[MAX_PREFETCHED_ACTORS];
    assert(count <= MAX_PREFETCHED_ACTORS);
    dictionary_guess(dictionary, ids, count, slots);
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &dictionary->entries[slots[i]];
        __builtin_prefetch(dictionary->texts.data + entry->text_offset);
        __builtin_prefetch(
            &world->scene->roster.table.columns[BUILT_IN_REVISION].times[entry->value]);
        if (world->scene->observer != NULL) {
            __builtin_prefetch(
                &world->scene->roster.table.columns[BUILT_IN_SLOT].words[entry->value]);
        }
        for (uint32_t stat = 0; stat < stat_count && stat < MOST_PREFETCHED_STATS; stat++) {
            if (columns[stat] != NULL) {
                __builtin_prefetch(&columns[stat][entry->value]);
            }
        }
    }
}

// A stale handle gives some other row, which does no harm to fetch.
static void find_rows(const struct world *world, const actor_handle *actors, size_t count,
                      uint32_t *rows) {
    const struct roster *roster = &world->scene->roster;
    assert(count <= ACTORS_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slot_of(actors[i]) < roster->ids.slot_count ? slot_of(actors[i]) : 0;
        size_t row = roster_row(roster, slot);
        rows[i] = row < roster->table.rows ? (uint32_t)row : 0;
    }
}

bool actors_stat(const struct world *world, const actor_handle *actors, size_t count, uint32_t stat,
                 number *values) {
    const number *column = world->scene->binding.columns[stat];
    const bool is_computed = rules_of(world)->stats[stat].is_computed;
    uint32_t rows[ACTORS_AT_ONCE];
    find_rows(world, actors, count, rows);
    for (size_t i = 0; column != NULL && i < count; i++) {
        __builtin_prefetch(&column[rows[i]]);
    }
    bool all_exist = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_live_handle(world, actors[i])) {
            all_exist = false;
            values[i] = 0;
        } else if (is_computed || column == NULL) {
            values[i] = actor_stat(world, actors[i], stat);
        } else {
            values[i] = column[rows[i]];
        }
    }
    return all_exist;
}

struct footprint world_footprint_of_add(const struct world *world, uint32_t stat) {
    struct footprint touched = {0};
    if (actors_need_prefetch(world)) {
        touched = hit_plan_of(rules_of(world), &rules_of(world)->stats[stat].add).touches;
        bit_put(touched.flags, FLAG_DOWNED, true);
        bit_put(touched.flags, FLAG_DEAD, true);
    }
    return touched;
}

void actors_prefetch_cells(const struct world *world, const actor_handle *actors, size_t count,
                           const struct footprint *touched) {
    const struct binding *binding = &world->scene->binding;
    uint32_t rows[ACTORS_AT_ONCE];
    find_rows(world, actors, count, rows);
    FOR_EACH_MEMBER(stat, touched->stats) {
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&binding->columns[stat][rows[i]]);
        }
    }
    FOR_EACH_MEMBER(flag, touched->flags) {
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&binding->flags[flag][rows[i] / 64]);
        }
    }
}
