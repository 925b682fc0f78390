#include "history/briefs.h"

static struct death brief_of(const struct pack *pack, struct line line, struct text *cause) {
    struct death death = {line.unix_ms, UNKNOWN_LIFE, NO_CAUSE, pack->number};
    // The whole actor and the recap come after these.
    for (struct line_field field;
         line_next_field(&line.fields, &field) && field.column <= ENTRY_LIVED_MS;) {
        if (field.column == ENTRY_CAUSE) {
            *cause = field.value;
            death.cause = text_hash(field.value, 0) | 1;
        } else if (field.column == ENTRY_LIVED_MS) {
            death.lived_ms = line_integer(field.value);
        }
    }
    return death;
}

void briefs_of_pack(const struct pack *pack, struct buffer *out) {
    struct text lines = pack_lines(pack);
    for (struct line line; pack_next(pack, &lines, &line);) {
        if (line.type == TYPE_DIED) {
            const struct death death = brief_of(pack, line, &(struct text){0});
            buffer_append(out, &death, sizeof death);
        }
    }
}

struct text brief_spell_cause(struct history_file *file, const struct death *death,
                              struct pack *pack, char room[MAX_NAME_BYTES]) {
    (void)pack_load(file, death->pack, pack);
    struct text lines = pack_lines(pack);
    for (struct line line; pack_next(pack, &lines, &line);) {
        struct text cause = text_of("");
        if (brief_of(pack, line, &cause).cause == death->cause) {
            return line_name(cause, room);
        }
    }
    return text_of("");
}
