#include "history/whole_actor.h"

#include "command/fields.h"

void entry_put_scratch(struct buffer *entry, enum entry_column column, struct buffer *scratch) {
    if (scratch->failed) {
        buffer_free(scratch);
    } else {
        entry_put_text(entry, column, buffer_text(scratch));
        scratch->size = 0;
    }
}

void entry_put_whole_actor(struct buffer *entry, struct world *world, actor_handle actor,
                           struct buffer *scratch) {
    struct actor_status status = actor_status(world, actor);
    entry_put_text(entry, ENTRY_ARCHETYPE, status.archetype);
    entry_put_text(entry, ENTRY_LIFE, text_of(life_names[status.life]));
    stats_json(world, actor, scratch);
    entry_put_scratch(entry, ENTRY_STATS, scratch);
    (void)field_text(world, actor, (struct field){KIND_COUNT, FIELD_STATES}, scratch);
    entry_put_scratch(entry, ENTRY_STATES, scratch);
    (void)field_text(world, actor, (struct field){KIND_COUNT, FIELD_EFFECTS}, scratch);
    entry_put_scratch(entry, ENTRY_EFFECTS, scratch);
    actor_export(world, actor, scratch);
    entry_put_scratch(entry, ENTRY_EXPORT, scratch);
}
