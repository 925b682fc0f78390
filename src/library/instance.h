// The inside of an instance, and the checks that the library's calls share.
#pragma once

#include "config/config.h"
#include "core/actor.h"
#include "library/float_mode.h"
#include "library/survival.h"

#include <math.h>

#define NO_INDEX UINT32_MAX

// A key is 1 + the place of one of these.
struct looked_up {
    enum definition_kind kind;
    uint32_t index; // in the present rules, or NO_INDEX
    char name[MAX_NAME_SIZE + 1];
};

struct survival {
    struct world *world;
    struct config *config;
    struct looked_up *keys;
    size_t key_count, key_capacity;
    uint64_t last_drained; // the id of an event
    int64_t carried_ns;    // of a millisecond
    float_mode games_mode; // which its hooks run in
    struct error error;
};

enum { NS_PER_MS = 1000000 };

// For the constants that the public header repeats.
#define SAME(public, core) _Static_assert((int)(public) == (int)(core), #public " is " #core)

#define PUT(output, value)       \
    do {                         \
        if ((output) != NULL) {  \
            *(output) = (value); \
        }                        \
    } while (0)

// Starts each call that computes, or that may run rules or hooks.
#define ENTER(instance)                      \
    USE_DEFAULT_FLOAT_MODE;                  \
    if ((instance) != NULL) {                \
        (instance)->games_mode = games_mode; \
    }

survival_code public_code(const struct error *error);

// Every call is one chain of checks that starts with `instance != NULL`, and ends here.
static inline survival_code outcome(const survival *instance, bool succeeded) {
    if (succeeded) {
        return SURVIVAL_OK;
    }
    return instance != NULL ? public_code(&instance->error) : SURVIVAL_ERROR_INVALID;
}

// These are false for a NULL instance too.

static inline bool check_given(survival *instance, const void *pointer, const char *what) {
    return instance != NULL &&
           (pointer != NULL || FAIL(&instance->error, ERROR_INVALID, "%s is NULL", what));
}

static inline bool check_actor(survival *instance, survival_actor actor) {
    return instance != NULL && actor_check_exists(instance->world, actor, &instance->error);
}

static inline bool check_idle(survival *instance) {
    return instance != NULL && world_check_idle(instance->world, &instance->error);
}

static inline struct text text_or_empty(const char *string) {
    return text_of(string != NULL ? string : "");
}

// Cuts it to fit. It is not inline, since gcc would then copy a few bytes with a slow `rep movs`.
void copy_text(char *out, size_t capacity, struct text text);

static inline int64_t public_time_left(int64_t left_ms) {
    return left_ms == NEVER ? SURVIVAL_NEVER : left_ms;
}

static inline bool take_number(survival *instance, double real, number *value) {
    return (!isnan(real) || FAIL(&instance->error, ERROR_INVALID, "NaN is not a number")) &&
           number_from_double(real, value, &instance->error);
}

// details.c. The index may be NO_INDEX, and the details NULL.

struct blame blame_of(const survival_details *details);
bool act_with(survival *instance, survival_actor actor, uint32_t action,
              const survival_details *details, bool *done);
bool apply_effect_with(survival *instance, survival_actor actor, uint32_t effect,
                       int64_t duration_ms, const survival_details *details, bool *applied);

// keys.c. The first two give an index in the present rules, or NO_INDEX with the error set.

uint32_t index_by_name(survival *instance, enum definition_kind kind, const char *name);
uint32_t index_by_key(survival *instance, enum definition_kind kind, survival_key key);
// After the rules have changed.
void keys_refresh(survival *instance);
