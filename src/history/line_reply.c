#include "history/line_reply.h"

// Cuts the first stat off a value such as {"health":95.5,"food":20}, or off the rest of one.
static bool next_stat(struct text *stats, struct text *name, struct text *value) {
    if (stats->data == NULL) {
        return false;
    }
    *value = text_split(stats, ',');
    struct text quoted = text_split(value, ':');
    *name = quoted.size > 2 ? (struct text){quoted.data + 1, quoted.size - 2} : quoted;
    return value->data != NULL;
}

static void reply_stats(struct text stats, struct reply *reply) {
    const struct text all =
        stats.size > 2 ? (struct text){stats.data + 1, stats.size - 2} : (struct text){0};
    struct text name;
    struct text value;
    size_t count = 0;
    for (stats = all; next_stat(&stats, &name, &value);) {
        count++;
    }
    reply_map(reply, count);
    for (stats = all; next_stat(&stats, &name, &value);) {
        reply_text(reply, name);
        reply_number_text(reply, value);
    }
}

// Any field but a recap.
static void reply_field(const struct line_field *field, struct reply *reply) {
    char room[MAX_NAME_BYTES];
    enum column_form form = column_traits[field->column].form;
    reply_string(reply, column_traits[field->column].name);
    if (form == FORM_INTEGER) {
        reply_integer(reply, line_integer(field->value));
    } else if (form == FORM_NUMBER) {
        reply_number_text(reply, field->value);
    } else if (form == FORM_STATS) {
        reply_stats(field->value, reply);
    } else {
        reply_text(reply, line_name(field->value, room));
    }
}

struct field_list {
    size_t count;
    struct line_field fields[ENTRY_COLUMN_COUNT];
};

static void list_fields(struct text text, bool with_export, struct field_list *list) {
    list->count = 0;
    for (struct line_field field;
         list->count < ENTRY_COLUMN_COUNT && line_next_field(&text, &field);) {
        if (with_export || field.column != ENTRY_EXPORT) {
            list->fields[list->count++] = field;
        }
    }
}

static void reply_recap(struct text recap, struct reply *reply) {
    struct text fields;
    size_t count = 0;
    for (struct text rest = recap; line_next_harm(&rest, &fields);) {
        count++;
    }
    reply_string(reply, column_traits[ENTRY_RECAP].name);
    reply_array(reply, count);
    for (struct field_list list; line_next_harm(&recap, &fields);) {
        list_fields(fields, false, &list);
        reply_map(reply, list.count);
        for (size_t i = 0; i < list.count; i++) {
            reply_field(&list.fields[i], reply);
        }
    }
}

void line_reply(const struct line *line, bool with_export, struct reply *reply) {
    struct field_list list;
    list_fields(line->fields, with_export, &list);
    reply_map(reply, 3 + list.count);
    reply_integer_field(reply, "entry", line->entry);
    reply_integer_field(reply, "unix_ms", line->unix_ms);
    reply_string_field(reply, "type", entry_type_name(line->type));
    for (size_t i = 0; i < list.count; i++) {
        if (list.fields[i].column == ENTRY_RECAP) {
            reply_recap(list.fields[i].value, reply);
        } else {
            reply_field(&list.fields[i], reply);
        }
    }
}
