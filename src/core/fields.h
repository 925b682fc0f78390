// One description of each field of an actor, an effect instance and an event. Saving, loading,
// hashing, exporting and moving all work from these, so a new field is one row here.
#pragma once

#include "core/dictionary.h"
#include "core/subsystem.h"

enum value_type {
    VALUE_FLAG,
    VALUE_COUNT,
    VALUE_TOTAL, // a count of 64 bits, which wraps round
    VALUE_NUMBER,
    VALUE_REAL,      // a double that only programs read, with no range of its own
    VALUE_SINCE,     // a world time + SINCE_BIAS, or 0 for none
    VALUE_TIME,      // in milliseconds, or NEVER
    VALUE_NAME,      // a slot of the world's names, or 0
    VALUE_INSTANCES, // the link to the actor's first effect instance
};

extern const struct value_traits {
    const char *name;
    uint8_t cell_bits;
} value_traits[];

// An import can bring a time from before this world's began.
#define SINCE_BIAS (MAX_DURATION_MS + 1)

// A derived field is worked out from the others and the rules, and so is not saved.
enum { FIELD_IS_HASHED = 1, FIELD_IS_EXPORTED = 2, FIELD_IS_STATE = 3, FIELD_IS_DERIVED = 4 };

// A value travels as a uint64_t, which for a number holds its bits. A field that a save or an
// export lacks is 0.
struct field {
    const char *name;
    enum value_type type;
    unsigned flags;
    unsigned hash_salt;
    unsigned bits; // of an instance's or event's member
};

// The columns that every actor has, whatever the rules.
#define BUILT_IN_COLUMNS(X)                                                      \
    X(BUILT_IN_SLOT, "slot", VALUE_COUNT, 0)                                     \
    X(BUILT_IN_INSTANCES, "effects", VALUE_INSTANCES, 0)                         \
    X(BUILT_IN_REVISION, "revision", VALUE_TOTAL, FIELD_IS_EXPORTED)             \
    X(BUILT_IN_ARCHETYPE, "archetype", VALUE_NAME, FIELD_IS_EXPORTED)            \
    X(BUILT_IN_PAUSED, "paused", VALUE_FLAG, FIELD_IS_HASHED)                    \
    X(BUILT_IN_DOWNED, "downed", VALUE_FLAG, FIELD_IS_STATE)                     \
    X(BUILT_IN_DEAD, "dead", VALUE_FLAG, FIELD_IS_STATE)                         \
    X(BUILT_IN_DOWNED_END, "downed_end", VALUE_TIME, FIELD_IS_STATE, 5)          \
    X(BUILT_IN_DOWNED_CAUSE, "downed_cause", VALUE_NAME, FIELD_IS_STATE, 6)      \
    X(BUILT_IN_DOWNED_BY, "downed_by", VALUE_NAME, FIELD_IS_STATE, 7)            \
    X(BUILT_IN_DICE, "dice", VALUE_REAL, FIELD_IS_STATE, 8)                      \
    X(BUILT_IN_AWAY, "away", VALUE_SINCE, FIELD_IS_STATE, 9)                     \
    X(BUILT_IN_ARCHETYPE_INDEX, "archetype_index", VALUE_REAL, FIELD_IS_DERIVED) \
    X(BUILT_IN_SEEN, "seen", VALUE_COUNT, 0)                                     \
    X(BUILT_IN_NOTE, "note", VALUE_TOTAL, 0)

enum built_in {
#define X(id, ...) id,
    BUILT_IN_COLUMNS(X)
#undef X
        BUILT_IN_COUNT
};
extern const struct field built_in_fields[BUILT_IN_COUNT];

// One application of an effect to an actor. Its times are on the actor's clock; see scene.h.
struct instance {
    int64_t end_ms, hit_ms;
    uint64_t total_ms : 40;      // what was left when that was last set; 0 if endless or unknown
    uint64_t source : SLOT_BITS; // the name of who applied it, or 0
    uint32_t next;               // the link to the actor's next instance, or 0
    uint32_t arguments;          // the link to its first argument, or 0
    uint64_t column : 16;        // the effect's
    uint64_t stacks : 24;
    uint64_t queued_row : SLOT_BITS; // its row + 1 while its next hit is in the hit queue, or 0
};

// A field with a salt is hashed only where it is not 0.
#define INSTANCE_FIELDS(X)                                   \
    X(column, 16, "column", VALUE_COUNT, 0)                  \
    X(stacks, 20, "stacks", VALUE_COUNT, FIELD_IS_EXPORTED)  \
    X(end_ms, 63, "end", VALUE_TIME, FIELD_IS_STATE)         \
    X(hit_ms, 63, "hit", VALUE_TIME, FIELD_IS_STATE)         \
    X(total_ms, 40, "total", VALUE_TOTAL, FIELD_IS_EXPORTED) \
    X(source, SLOT_BITS, "source", VALUE_NAME, FIELD_IS_STATE, 1)

// An instance's argument is known by its name, and so is a table's row, so both outlast reloads.
struct argument {
    uint64_t value;    // a number's bits
    uint32_t name;     // a slot of the world's names
    uint32_t row_name; // 0 for a number
    uint32_t row;      // that row's index under the present rules
    uint32_t next;
};

#define ARGUMENT_FIELDS(X)                    \
    X(name, SLOT_BITS, "name", VALUE_NAME)    \
    X(row_name, SLOT_BITS, "row", VALUE_NAME) \
    X(value, 64, "number", VALUE_NUMBER)

struct stored_event {
    int64_t time_ms;
    uint32_t slot;          // the actor's; 0 for an event of the world
    uint32_t detail, extra; // names
    uint8_t type, ending;
    bool frees_slot; // its actor is gone, and no later event needs the id
};

#define EVENT_FIELDS(X)                        \
    X(type, 8, "type", VALUE_COUNT)            \
    X(time_ms, 63, "time", VALUE_TIME)         \
    X(slot, SLOT_BITS, "slot", VALUE_COUNT)    \
    X(detail, SLOT_BITS, "detail", VALUE_NAME) \
    X(extra, SLOT_BITS, "extra", VALUE_NAME)   \
    X(ending, 8, "ending", VALUE_COUNT)

// Of the rest of a row above, after its name.
#define FIELD_TYPE(type, ...) type

// The fields of a struct, and how to copy them to and from an array of values.
enum { MAX_RECORD_FIELDS = 16 };
struct layout {
    const char *name;
    const struct field *fields;
    size_t count;
    void (*get)(const void *record, uint64_t *values);
    void (*set)(void *record, const uint64_t *values);
};
extern const struct layout instance_layout, argument_layout, event_layout;

// The field's place, or `count`.
size_t fields_find(const struct field *fields, size_t count, struct text name);

static inline uint64_t bits_of_number(number value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline number number_of_bits(uint64_t bits) {
    number value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
