#include "history/censor.h"

#include "core/export_names.h"
#include "history/search.h"

enum { MOST_CLUES = 8 };

struct censor {
    const struct erased_ids *ids;
    // With few ids, only a pack that has one of these texts can have an id.
    struct text clues[MOST_CLUES + 1];
    size_t clue_count; // 0: any pack can
    struct buffer fields, scratch;
};

static enum name_role role_of(enum entry_column column) {
    return column == ENTRY_ACTOR   ? ROLE_ACTOR
           : column == ENTRY_CAUSE ? ROLE_CAUSE
           : column == ENTRY_KEY   ? ROLE_KEY
                                   : ROLE_PERSON;
}

// These append what is left of a field, and return whether that differs.
static bool censor_name(struct censor *censor, const struct line_field *field) {
    char room[MAX_NAME_BYTES];
    struct censored censored;
    if (column_traits[field->column].form != FORM_NAME ||
        !erased_ids_censor(censor->ids, role_of(field->column), line_name(field->value, room),
                           &censored)) {
        line_put_field(&censor->fields, field);
        return false;
    }
    if (censored.size > 0) {
        line_put_text(&censor->fields, field->column, censored_text(&censored));
    }
    return true;
}

static bool censor_export(struct censor *censor, const struct line_field *field) {
    char room[MAX_NAME_BYTES];
    struct text exported = line_name(field->value, room);
    if (!export_has_names(exported)) {
        return censor_name(censor, field);
    }
    censor->scratch.size = 0;
    export_censor(exported, censor->ids, &censor->scratch);
    line_put_text(&censor->fields, field->column, buffer_text(&censor->scratch));
    return !text_equal(exported, buffer_text(&censor->scratch));
}

// It is "name (peer)", or just the peer. Only the name can be a player's.
static bool censor_who(struct censor *censor, const struct line_field *field) {
    char room[MAX_NAME_BYTES];
    struct text who = line_name(field->value, room);
    const char *bracket = memrchr(who.data, '(', who.size);
    bool has_name = bracket != NULL && bracket > who.data;
    struct text name = {who.data, has_name ? (size_t)(bracket - who.data) - 1 : 0};
    struct text rest = text_from(who, name.size);
    struct censored censored;
    if (!erased_ids_censor(censor->ids, ROLE_PERSON, name, &censored)) {
        return censor_name(censor, field);
    }
    name = censored.size > 0 ? censored_text(&censored) : text_of("*");
    censor->scratch.size = 0;
    buffer_append(&censor->scratch, name.data, name.size);
    buffer_append(&censor->scratch, rest.data, rest.size);
    line_put_text(&censor->fields, field->column, buffer_text(&censor->scratch));
    return true;
}

static bool censor_recap(struct censor *censor, struct text recap) {
    struct buffer *out = &censor->fields;
    bool has_changed = false;
    line_put_field(out, &(struct line_field){ENTRY_RECAP, text_of("")});
    size_t start = out->size;
    for (struct text fields; line_next_harm(&recap, &fields);) {
        size_t fields_start = line_begin_harm(out, start);
        for (struct line_field field; line_next_field(&fields, &field);) {
            has_changed |= censor_name(censor, &field);
        }
        line_end_harm(out, fields_start);
    }
    line_end_recap(out, start);
    return has_changed;
}

enum verdict { VERDICT_KEEP, VERDICT_CHANGE, VERDICT_DELETE };

static enum verdict censor_fields(struct censor *censor, struct text fields) {
    bool has_changed = false;
    censor->fields.size = 0;
    for (struct line_field field; line_next_field(&fields, &field);) {
        has_changed |= field.column == ENTRY_RECAP    ? censor_recap(censor, field.value)
                       : field.column == ENTRY_EXPORT ? censor_export(censor, &field)
                       : field.column == ENTRY_WHO    ? censor_who(censor, &field)
                                                      : censor_name(censor, &field);
        if (has_changed && field.column == ENTRY_ACTOR) {
            return VERDICT_DELETE;
        }
    }
    // What cannot be read may hold anything.
    return has_changed || fields.size > 0 ? VERDICT_CHANGE : VERDICT_KEEP;
}

bool censor_concerns(const struct erased_ids *ids, struct text fields) {
    struct censor censor = {ids};
    enum verdict verdict = censor_fields(&censor, fields);
    buffer_free(&censor.fields);
    buffer_free(&censor.scratch);
    return verdict != VERDICT_KEEP;
}

static bool has_clue(const struct censor *censor, struct text text) {
    bool found = censor->clue_count == 0;
    for (size_t i = 0; !found && i < censor->clue_count; i++) {
        found = memmem(text.data, text.size, censor->clues[i].data, censor->clues[i].size) != NULL;
    }
    return found;
}

static bool censor_pack(void *context, const struct pack *pack, struct pack *edited) {
    struct censor *censor = context;
    struct text lines = pack_lines(pack);
    bool has_changed = false;
    if (!has_clue(censor, lines)) {
        return false;
    }
    for (struct line line; pack_next(pack, &lines, &line);) {
        enum verdict verdict = censor_fields(censor, line.fields);
        has_changed |= verdict != VERDICT_KEEP;
        line.fields = buffer_text(&censor->fields);
        if (verdict != VERDICT_DELETE) {
            pack_add(edited, &line);
        }
    }
    return has_changed || lines.size > 0;
}

// Neither JSON nor an export escapes these bytes.
static struct text longest_word(struct text id) {
    struct text longest = {id.data, 0};
    for (size_t end = 0, size = 0; end < id.size; end++) {
        size = ascii_is_word(id.data[end]) ? size + 1 : 0;
        longest = size > longest.size ? (struct text){id.data + end + 1 - size, size} : longest;
    }
    return longest;
}

void censor_packs(struct history_file *file, const struct erased_ids *ids) {
    struct censor censor = {ids};
    if (ids->texts.listed_count <= MOST_CLUES) {
        censor.clues[censor.clue_count++] = text_of(HEX_START);
        for (uint32_t slot = 1; slot < ids->texts.slot_count; slot++) {
            censor.clues[censor.clue_count++] = longest_word(dictionary_text(&ids->texts, slot));
        }
    }
    const struct search all = search_for_all();
    (void)search_and_edit(file, &all, SIZE_MAX, censor_pack, &censor);
    file_free_buffer(file, &censor.fields);
    file_free_buffer(file, &censor.scratch);
}
