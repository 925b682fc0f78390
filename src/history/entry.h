// An entry of the history, and its bytes on the way from the daemon's loop to the file: its type,
// time and actor, and then any fields.
#pragma once

#include "base/codec.h"
#include "command/history_query.h"
#include "core/erased_ids.h"

enum column_form {
    FORM_TEXT,
    FORM_NAME, // may hold a player's id
    FORM_INTEGER,
    FORM_NUMBER,
    FORM_STATS, // a JSON object of numbers
    FORM_EXPORT,
    FORM_RECAP, // a run of encoded harms
};

// The column, its name, its key in the file, and its form. Snapshots hold entries by these numbers,
// so a new column goes last.
#define ENTRY_COLUMNS(X)                             \
    X(ENTRY_ACTOR, "actor", "a", FORM_NAME)          \
    X(ENTRY_TIME_MS, "time_ms", "t", FORM_INTEGER)   \
    X(ENTRY_EVENT, "event", "e", FORM_INTEGER)       \
    X(ENTRY_AMOUNT, "amount", "m", FORM_NUMBER)      \
    X(ENTRY_CAUSE, "cause", "c", FORM_NAME)          \
    X(ENTRY_BY, "by", "b", FORM_NAME)                \
    X(ENTRY_VALUE, "value", "v", FORM_NUMBER)        \
    X(ENTRY_STATE, "state", "s", FORM_TEXT)          \
    X(ENTRY_EFFECT, "effect", "f", FORM_TEXT)        \
    X(ENTRY_KEY, "key", "k", FORM_NAME)              \
    X(ENTRY_REASON, "reason", "r", FORM_TEXT)        \
    X(ENTRY_NAME, "name", "g", FORM_TEXT)            \
    X(ENTRY_MAP, "map", "p", FORM_TEXT)              \
    X(ENTRY_MODE, "mode", "d", FORM_TEXT)            \
    X(ENTRY_OWNER, "owner", "o", FORM_TEXT)          \
    X(ENTRY_CLIENT, "client", "i", FORM_NAME)        \
    X(ENTRY_WHO, "who", "w", FORM_TEXT)              \
    X(ENTRY_COUNT, "count", "q", FORM_INTEGER)       \
    X(ENTRY_LIVED_MS, "lived_ms", "l", FORM_INTEGER) \
    X(ENTRY_ARCHETYPE, "archetype", "A", FORM_TEXT)  \
    X(ENTRY_LIFE, "life", "L", FORM_TEXT)            \
    X(ENTRY_STATS, "stats", "V", FORM_STATS)         \
    X(ENTRY_STATES, "states", "S", FORM_TEXT)        \
    X(ENTRY_EFFECTS, "effects", "F", FORM_TEXT)      \
    X(ENTRY_EXPORT, "export", "X", FORM_EXPORT)      \
    X(ENTRY_RECAP, "recap", "R", FORM_RECAP)

enum entry_column {
#define X(column, name, key, form) column,
    ENTRY_COLUMNS(X)
#undef X
        ENTRY_COLUMN_COUNT,
    // These are integers, for the file's table of lives. No entry there has them.
    ENTRY_WHOLE_LIFE_MS = 100, // all the play of a life so far
    ENTRY_PART_LIFE_MS,        // the play since it came to this instance
    ENTRY_NO_LIFE,
};

extern const struct column_traits {
    const char *name, *key;
    enum column_form form;
} column_traits[ENTRY_COLUMN_COUNT];

// Such a type, plus an erased_kind, adds the actor to an erasure. The file gets no entry for it.
enum { TYPE_ERASURE = 100 };

static inline bool type_is_death(unsigned type) {
    return type == TYPE_DOWNED || type == TYPE_DIED;
}

// ENTRY_COLUMN_COUNT if there is none, and for NULL.
enum entry_column entry_column_find(const char *name);

static inline void entry_begin(struct buffer *out, unsigned type, int64_t time_ms,
                               struct text actor) {
    if (buffer_reserve(out, (size_t)3 * MAX_UNSIGNED_SIZE + actor.size)) {
        char *at = put_unsigned(out->data + out->size, type);
        at = put_unsigned(put_unsigned(at, (uint64_t)time_ms), actor.size);
        out->size = (size_t)(at - out->data);
        buffer_append(out, actor.data, actor.size);
    }
}

static inline void entry_put_integer(struct buffer *out, enum entry_column column, uint64_t value) {
    if (buffer_reserve(out, (size_t)2 * MAX_UNSIGNED_SIZE)) {
        char *at = put_unsigned(put_unsigned(out->data + out->size, column + 1U), value);
        out->size = (size_t)(at - out->data);
    }
}

static inline void entry_put_text(struct buffer *out, enum entry_column column, struct text text) {
    entry_put_integer(out, column, text.size);
    buffer_append(out, text.data, text.size);
}

void entry_put_number(struct buffer *out, enum entry_column column, number value);

static inline void entry_end(struct buffer *out) {
    encode_unsigned(out, 0);
}

struct entry_head {
    unsigned type;
    int64_t time_ms;
    struct text actor; // empty for the world's
};

struct entry_value {
    enum entry_column column;
    int64_t integer; // or a number's millionths
    struct text text;
};

// These are false at the end of the entries, or of this one's fields, and for damage. What they
// give borrows the bytes.
bool entry_decode_head(struct decoder *in, struct entry_head *head);
bool entry_decode_value(struct decoder *in, struct entry_value *value);

// What one cause and one attacker took of the life stat.
struct harm {
    struct text cause, by;
    number amount;
};

void harm_encode(const struct harm *harm, struct buffer *out);
bool harm_decode(struct decoder *in, struct harm *harm);
