#include "core/erased_ids.h"

#include "rules/interpreter.h"

bool erased_ids_init(struct erased_ids *ids, uint64_t seed) {
    *ids = (struct erased_ids){.shortest = SIZE_MAX};
    return dictionary_init(&ids->texts, seed);
}

void erased_ids_free(struct erased_ids *ids) {
    dictionary_free(&ids->texts);
}

bool erased_ids_add(struct erased_ids *ids, struct text text, enum erased_kind kind) {
    if (text.size == 0 || text.size > UINT8_MAX) {
        return true;
    }
    uint32_t slot = dictionary_find(&ids->texts, text);
    if (slot != 0 && erased_ids_kind(ids, slot) < kind) {
        return true;
    }
    if (slot == 0 && (slot = dictionary_add(&ids->texts, text)) == 0) {
        return false;
    }
    ids->texts.entries[slot].value = LOW_BITS(kind, SLOT_BITS);
    bit_put(ids->sizes, text.size, true);
    ids->shortest = text.size < ids->shortest ? text.size : ids->shortest;
    return true;
}

// Where a text names somebody, ann-marie is not ann. In a cause, pvp-ann is.
static bool is_in_word(char c, enum name_role role) {
    return c == '_' || c == '-' || c == '.' ? role != ROLE_CAUSE
                                            : ascii_is_word(c) || (unsigned char)c >= 0x80;
}

// The longest of the texts that `rest` starts with, up to the end of a word. 0 if there is none.
static uint32_t longest_start(const struct erased_ids *ids, enum name_role role, struct text rest) {
    uint32_t slot = 0;
    for (size_t size = rest.size; slot == 0 && size >= ids->shortest; size--) {
        bool may_end = size == rest.size || !is_in_word(rest.data[size], role);
        if (may_end && bit_get(ids->sizes, size)) {
            slot = dictionary_find(&ids->texts, (struct text){rest.data, size});
        }
    }
    return slot;
}

static bool erases(enum erased_kind kind, enum name_role role) {
    return kind == ERASED_EVERYWHERE ||
           (kind == ERASED_AS_PERSON && (role == ROLE_ACTOR || role == ROLE_PERSON));
}

bool erased_ids_censor(const struct erased_ids *ids, enum name_role role, struct text text,
                       struct censored *out) {
    out->size = 0;
    if (text.size < ids->shortest || text.size > UINT8_MAX) {
        return false;
    }
    uint32_t whole = bit_get(ids->sizes, text.size) ? dictionary_find(&ids->texts, text) : 0;
    if (whole != 0 || role == ROLE_ACTOR || text.size == ids->shortest) {
        return whole != 0 && erases(erased_ids_kind(ids, whole), role);
    }
    bool has_changed = false;
    for (size_t at = 0; at < text.size;) {
        bool may_start = at == 0 || !is_in_word(text.data[at - 1], role);
        uint32_t slot = may_start ? longest_start(ids, role, text_from(text, at)) : 0;
        struct text part = {text.data + at, slot != 0 ? ids->texts.entries[slot].text_size : 1U};
        at += part.size;
        if (slot != 0 && erases(erased_ids_kind(ids, slot), role)) {
            part = text_of("*");
            has_changed = true;
        }
        memcpy(out->bytes + out->size, part.data, part.size);
        out->size = (uint8_t)(out->size + part.size);
    }
    return has_changed;
}
