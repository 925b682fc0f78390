#include "core/state.h"

static const struct {
    const char *name, *field, *extra;
} types[] = {
#define X(type, ...) {__VA_ARGS__},
    EVENT_TYPES(X)
#undef X
};

const char *event_type_name(enum event_type type) {
    return types[type].name;
}

const char *event_field_name(enum event_type type) {
    return types[type].field;
}

const char *event_extra_name(enum event_type type) {
    return types[type].extra;
}

void world_observe(struct world *world, const struct world_observer *observer) {
    world->scene->observer = observer;
}

uint64_t world_first_event(const struct world *world) {
    return event_log_first_id(&world->scene->events);
}

uint64_t world_last_event(const struct world *world) {
    return world->scene->events.last_id;
}

struct event world_event(const struct world *world, uint64_t id) {
    return scene_event(world->scene, id);
}

void world_events(const struct world *world, uint64_t first_id, size_t count,
                  struct event *events) {
    const struct scene *scene = world->scene;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &scene->roster.ids.entries[event_log_at(&scene->events, first_id + i)->slot]);
    }
    for (size_t i = 0; i < count; i++) {
        events[i] = scene_event(scene, first_id + i);
        __builtin_prefetch(events[i].actor_id.data);
    }
}

uint64_t actor_note(const struct world *world, actor_handle actor) {
    return table_get(&world->scene->roster.table, BUILT_IN_NOTE, row_of(world, actor));
}

void actor_set_note(struct world *world, actor_handle actor, uint64_t note) {
    table_put(&world->scene->roster.table, BUILT_IN_NOTE, row_of(world, actor), note);
}

void world_clear_notes(struct world *world) {
    struct table *table = &world->scene->roster.table;
    for (size_t row = 0; table->columns[BUILT_IN_NOTE].is_used && row < table->rows; row++) {
        table_put(table, BUILT_IN_NOTE, row, 0);
    }
}

bool world_deaths(const struct world *world, size_t index, struct text *cause, uint64_t *count) {
    const struct deaths *deaths = &world->scene->deaths;
    if (index >= deaths->count) {
        *cause = text_of("other");
        *count = deaths->others;
        return index == deaths->count && deaths->others > 0;
    }
    *cause = (struct text){deaths->items[index].cause, deaths->items[index].cause_size};
    *count = deaths->items[index].count;
    return true;
}

void world_reset_deaths(struct world *world) {
    memset(&world->scene->deaths, 0, sizeof world->scene->deaths);
}
