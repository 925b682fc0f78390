// The ids that an erasure removes, and what it leaves of a text that names one of them.
#pragma once

#include "core/dictionary.h"

// The stronger come first.
enum erased_kind {
    ERASED_EVERYWHERE = 1,
    ERASED_AS_PERSON, // it is a word of the rules too, and stays as a cause or key
    ERASED_NOWHERE,   // another actor's id, or a word of the rules, that has an erased id in it
};

// What a text stands for.
enum name_role { ROLE_ACTOR, ROLE_PERSON, ROLE_KEY, ROLE_CAUSE };

struct erased_ids {
    struct dictionary texts;              // the value is an erased_kind
    uint64_t sizes[(UINT8_MAX + 1) / 64]; // a bit for each size that they have
    size_t shortest;
};

// These are false when out of memory.
bool erased_ids_init(struct erased_ids *ids, uint64_t seed);
bool erased_ids_add(struct erased_ids *ids, struct text text, enum erased_kind kind);
void erased_ids_free(struct erased_ids *ids);

static inline enum erased_kind erased_ids_kind(const struct erased_ids *ids, uint32_t slot) {
    return (enum erased_kind)ids->texts.entries[slot].value;
}

struct censored {
    char bytes[UINT8_MAX];
    uint8_t size;
};

static inline struct text censored_text(const struct censored *censored) {
    return (struct text){censored->bytes, censored->size};
}

// False if the text may stay. Otherwise an id becomes empty, and one that is a word of a longer
// text becomes a star: pvp:*
bool erased_ids_censor(const struct erased_ids *ids, enum name_role role, struct text text,
                       struct censored *out);
