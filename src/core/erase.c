#include "core/erase.h"

#include "core/state.h"

#include <stdlib.h>

// What one of the world's names becomes, in each role.
struct new_name {
    uint32_t person, key, cause;
};

static bool is_rules_word(const struct world *world, struct text word) {
    const struct rules *rules = rules_of(world);
    uint32_t name = dictionary_find(&world->scene->names, word);
    for (uint32_t label = 0; name != 0 && label < rules->label_count; label++) {
        if (world->scene->binding.names[label] == name) {
            return true;
        }
    }
    for (uint32_t table = 0; table < rules->counts[KIND_TABLE]; table++) {
        if (table_find_row(&rules->tables[table], word, &(uint32_t){0})) {
            return true;
        }
    }
    return false;
}

static bool spare(struct erased_ids *erased, struct text text) {
    struct censored unused;
    return !erased_ids_censor(erased, ROLE_CAUSE, text, &unused) ||
           erased_ids_add(erased, text, ERASED_NOWHERE);
}

bool world_list_erased(const struct world *world, const struct text *ids, size_t count,
                       struct erased_ids *erased) {
    const struct dictionary *actors = &world->scene->roster.ids;
    const struct rules *rules = rules_of(world);
    bool good = erased_ids_init(erased, actors->seed);
    for (size_t i = 0; good && i < count; i++) {
        good = erased_ids_add(erased, ids[i],
                              is_rules_word(world, ids[i]) ? ERASED_AS_PERSON : ERASED_EVERYWHERE);
    }
    for (uint32_t label = 0; good && label < rules->label_count; label++) {
        good = spare(erased, text_of(rules->labels[label]));
    }
    for (uint32_t slot = 1; good && slot < actors->slot_count; slot++) {
        good = !dictionary_lists(actors, slot) ||
               actors->entries[slot].text_size <= erased->shortest ||
               spare(erased, dictionary_text(actors, slot));
    }
    return good;
}

static int64_t destroy_actors(struct scene *scene, const struct erased_ids *ids) {
    struct roster *roster = &scene->roster;
    int64_t count = 0;
    for (uint32_t i = 1; i < ids->texts.slot_count; i++) {
        uint32_t slot = dictionary_find(&roster->ids, dictionary_text(&ids->texts, i));
        if (slot == 0 || erased_ids_kind(ids, i) == ERASED_NOWHERE) {
            continue;
        }
        if (roster_row(roster, slot) < roster->in_play) {
            roster_park(roster, slot, scene->time_ms);
        }
        scene_remove_actor(scene, slot);
        scene_record(scene, EVENT_DESTROYED, slot, 0);
        count++;
    }
    return count;
}

// An actor that is gone keeps a slot while it has events, and an id may have had many.
static void rename_gone_actors(struct dictionary *slots, const struct erased_ids *ids) {
    struct censored unused;
    const struct text erased = text_of(ERASED_ID);
    uint32_t offset = (uint32_t)slots->texts.size;
    buffer_append(&slots->texts, erased.data, erased.size);
    for (uint32_t slot = 1; slot < slots->slot_count; slot++) {
        struct entry *entry = &slots->entries[slot];
        if (!entry->is_listed && entry->text_size > 0 &&
            erased_ids_censor(ids, ROLE_ACTOR, dictionary_text(slots, slot), &unused)) {
            watch_notify(&slots->watch, 0, slot);
            entry->text_offset = offset;
            entry->text_size = (uint8_t)erased.size;
        }
    }
}

static void rename_in_events(struct event_log *log, const struct new_name *names) {
    for (uint64_t id = event_log_first_id(log); id <= log->last_id; id++) {
        struct stored_event *event = event_log_at(log, id);
        bool is_death = event->type == EVENT_DOWNED || event->type == EVENT_DIED;
        uint32_t detail = is_death ? names[event->detail].cause : event->detail;
        uint32_t extra = is_death ? names[event->extra].person : names[event->extra].key;
        if (detail != event->detail || extra != event->extra) {
            watch_notify(&log->watch, 0, id);
            event->detail = detail;
            event->extra = extra;
        }
    }
}

static void rename_in_actors(struct roster *roster, const struct new_name *names) {
    struct table *table = &roster->table;
    const uint32_t *attackers = table->columns[BUILT_IN_DOWNED_BY].words;
    const uint32_t *causes = table->columns[BUILT_IN_DOWNED_CAUSE].words;
    for (size_t row = 0; row < table->rows; row++) {
        table_put(table, BUILT_IN_DOWNED_BY, row, names[attackers[row]].person);
        table_put(table, BUILT_IN_DOWNED_CAUSE, row, names[causes[row]].cause);
        FOR_EACH_INSTANCE(instance, &roster->instances, row) {
            if (names[instance->source].person != instance->source) {
                instances_will_change(&roster->instances, row, instance);
                instance->source = LOW_BITS(names[instance->source].person, SLOT_BITS);
            }
        }
    }
}

// With no memory for what is left of a name, it is blank.
static uint32_t censor_name(struct dictionary *names, uint32_t name, const struct erased_ids *ids,
                            enum name_role role) {
    struct censored censored;
    return erased_ids_censor(ids, role, dictionary_text(names, name), &censored)
               ? names_intern(names, censored_text(&censored))
               : name;
}

bool world_erase(struct world *world, const struct erased_ids *ids, int64_t *count,
                 struct error *error) {
    struct scene *scene = world->scene;
    assert(world->hooks.count == 0);
    const size_t name_count = scene->names.slot_count;
    struct new_name *names = calloc(name_count, sizeof *names);
    if (names == NULL || !buffer_reserve(&scene->roster.ids.texts, sizeof ERASED_ID)) {
        free(names);
        return FAIL_NO_MEMORY(error);
    }
    *count = destroy_actors(scene, ids);
    rename_gone_actors(&scene->roster.ids, ids);
    bool has_changes = false;
    for (uint32_t name = 1; name < name_count; name++) {
        names[name].person = censor_name(&scene->names, name, ids, ROLE_PERSON);
        names[name].key = censor_name(&scene->names, name, ids, ROLE_KEY);
        names[name].cause = censor_name(&scene->names, name, ids, ROLE_CAUSE);
        has_changes |= names[name].person != name || names[name].cause != name;
    }
    if (has_changes) {
        rename_in_events(&scene->events, names);
        rename_in_actors(&scene->roster, names);
        scene_sweep_names(scene, true);
    }
    free(names);
    return true;
}
