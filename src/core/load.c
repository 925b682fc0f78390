// Loads a saved world: decodes it, builds its indexes, checks it, and binds the rules.
#include "core/loader.h"
#include "core/state.h"

bool world_error_is_newer_version(const struct error *error) {
    return strstr(error->message, NEWER_WORLD) != NULL;
}

// What this leaves undone in a damaged world, world_validate finds.
static void link_slots(struct scene *scene) {
    struct roster *roster = &scene->roster;
    struct entry *entries = roster->ids.entries;
    for (size_t row = 0; row < roster->table.rows; row++) {
        if (dictionary_lists(&roster->ids, roster_slot(roster, row))) {
            entries[roster_slot(roster, row)].value = LOW_BITS(row, SLOT_BITS);
        }
    }
    // An actor that is gone has no row, so its value can note that its last event has been found.
    for (size_t i = scene->events.next; i-- > 0;) {
        struct stored_event *event = &scene->events.ring[i];
        struct entry *entry = &entries[event->slot < roster->ids.slot_count ? event->slot : 0];
        if (entry->text_size > 0 && !entry->is_listed && entry->value == 0) {
            event->frees_slot = true;
            entry->value = 1;
        }
    }
}

static bool build_indexes(struct world *world, struct error *error) {
    struct scene *scene = world->scene;
    struct roster *roster = &scene->roster;
    bool is_sound = true;
    if (!dictionary_index(&scene->names, &is_sound) || !dictionary_index(&roster->ids, &is_sound)) {
        return FAIL_NO_MEMORY(error);
    }
    link_slots(scene);
    bool has_timers = roster->instances.count > 0 || roster->table.columns[BUILT_IN_DOWNED].is_used;
    for (size_t row = 0; has_timers && row < roster->in_play; row++) {
        int64_t due_ms = roster_next_due_ms(roster, row);
        roster_wake_by(roster, row, due_ms > 0 ? due_ms : 0);
    }
    if ((is_sound || FAIL(error, ERROR_INVALID, "its names or ids clash")) &&
        world_validate(world, error)) {
        return true;
    }
    error_prefix(error, DAMAGED_WORLD ": ");
    return false;
}

static struct world *read_with_room(struct text saved, struct world_options options,
                                    size_t event_capacity, struct error *error) {
    struct world *world = world_allocate(options, error);
    if (world != NULL && loader_run(world, saved, event_capacity, error) &&
        build_indexes(world, error)) {
        return world;
    }
    world_destroy(world);
    return NULL;
}

struct world *world_read(struct text saved, struct world_options options, struct error *error) {
    return read_with_room(saved, options, 0, error);
}

// The world keeps its address, and the hooks that are not tied to an actor.
static void swap_state(struct world *world, struct world *loaded) {
    const struct roster *roster = &world->scene->roster;
    for (size_t row = 0; world->hooks.count > 0 && row < roster->in_play; row++) {
        hook_lists_remove_actor(&world->hooks, roster_slot(roster, row));
    }
    struct world old = *world;
    *world = *loaded;
    *loaded = old;
    world->hooks = old.hooks;
    world->scene->observer = old.scene->observer;
    loaded->hooks = (struct hook_lists){0};
    hooks_update_tick(world);
}

bool world_load(struct world *world, struct text saved, struct error *error) {
    struct world *loaded =
        world_check_idle(world, error)
            ? read_with_room(saved, world->options, world->scene->events.capacity, error)
            : NULL;
    if (loaded == NULL) {
        return false;
    }
    // So that a tick which only hooks ask for keeps its phase.
    loaded->hooks.point_counts[HOOK_TICK] = world->hooks.point_counts[HOOK_TICK];
    bool good = (hook_lists_reserve(&world->hooks, loaded->scene->roster.table.rows + 1) ||
                 FAIL_NO_MEMORY(error)) &&
                world_reconfigure(loaded, &world->subsystem.settings, rules_of(world), error);
    if (good) {
        swap_state(world, loaded);
    }
    world_destroy(loaded);
    return good;
}
