#include "core/export_names.h"

#include "core/export.h"
#include "core/fields.h"

// ROLE_ACTOR stands for no name.
static enum name_role role_after(struct text key) {
    if (text_is(key, "source") || text_is(key, built_in_fields[BUILT_IN_DOWNED_BY].name)) {
        return ROLE_PERSON;
    }
    return text_is(key, built_in_fields[BUILT_IN_DOWNED_CAUSE].name) ? ROLE_CAUSE : ROLE_ACTOR;
}

bool export_has_names(struct text exported) {
    for (struct text rest = exported; rest.data != NULL;) {
        struct text field = text_split(&rest, ',');
        struct text key = text_split(&field, '=');
        if (role_after(key) != ROLE_ACTOR ||
            (field.data != NULL && memchr(field.data, ':', field.size) != NULL)) {
            return true;
        }
    }
    return false;
}

// Names are escaped, so these marks always part one piece of an export from the next.
static size_t piece_size(struct text text) {
    size_t size = 0;
    while (size < text.size && strchr(",=/:", text.data[size]) == NULL) {
        size++;
    }
    return size;
}

void export_censor(struct text exported, const struct erased_ids *ids, struct buffer *out) {
    struct error unused;
    struct text rest;
    if (!export_open(exported, &(uint64_t){0}, &rest, &unused)) {
        return;
    }
    size_t start = out->size;
    enum name_role role = ROLE_ACTOR;
    buffer_append(out, exported.data, (size_t)(rest.data - exported.data));
    while (rest.size > 0) {
        struct text piece = {rest.data, piece_size(rest)};
        struct text mark = {rest.data + piece.size, piece.size < rest.size ? 1 : 0};
        char name[UINT8_MAX];
        size_t size = 0;
        struct censored censored;
        if (role != ROLE_ACTOR && export_unescape(piece, name, sizeof name, &size) &&
            erased_ids_censor(ids, role, (struct text){name, size}, &censored)) {
            export_escape(censored_text(&censored), out);
        } else {
            buffer_append(out, piece.data, piece.size);
        }
        buffer_append(out, mark.data, mark.size);
        role = text_is(mark, "=") || text_is(mark, ":") ? role_after(piece) : ROLE_ACTOR;
        rest = text_from(rest, piece.size + mark.size);
    }
    export_seal(out, start);
}
