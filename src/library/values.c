// Stats, states, effects, actions and globals. Each call is written once, on an index in the rules,
// which is NO_INDEX if finding the name or key has already failed.
#include "library/instance.h"

_Static_assert(MAX_STATS == 256 && MAX_GLOBALS <= MAX_STATS, "survival.h promises 256");

struct writes {
    uint32_t indexes[MAX_STATS];
    number values[MAX_STATS];
};

static bool take_numbers(survival *instance, const double *reals, size_t count, size_t most,
                         number *values) {
    bool good = count <= most ||
                FAIL(&instance->error, ERROR_INVALID, "at most %zu values can be given", most);
    for (size_t i = 0; good && i < count; i++) {
        good = check_given(instance, reals, "the array of values") &&
               take_number(instance, reals[i], &values[i]);
    }
    return good;
}

static bool take_writes(survival *instance, enum definition_kind kind, const survival_key *keys,
                        const double *reals, size_t count, struct writes *writes) {
    bool good = instance != NULL && take_numbers(instance, reals, count, MAX_STATS, writes->values);
    for (size_t i = 0; good && i < count; i++) {
        writes->indexes[i] = check_given(instance, keys, "the array of keys")
                                 ? index_by_key(instance, kind, keys[i])
                                 : NO_INDEX;
        good = writes->indexes[i] != NO_INDEX;
    }
    return good;
}

static bool get_stat(survival *instance, survival_actor actor, uint32_t stat, double *value) {
    ENTER(instance);
    if (stat == NO_INDEX || !check_actor(instance, actor)) {
        return false;
    }
    PUT(value, number_to_double(actor_stat(instance->world, actor, stat)));
    return true;
}

survival_code survival_get_stat(survival *instance, survival_actor actor, const char *stat,
                                double *value) {
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    return outcome(instance, get_stat(instance, actor, index, value));
}

survival_code survival_get_stat_by_key(survival *instance, survival_actor actor, survival_key stat,
                                       double *value) {
    uint32_t index = index_by_key(instance, KIND_STAT, stat);
    return outcome(instance, get_stat(instance, actor, index, value));
}

static bool get_bounds(survival *instance, survival_actor actor, uint32_t stat, double *min,
                       double *max) {
    ENTER(instance);
    if (stat == NO_INDEX || !check_actor(instance, actor)) {
        return false;
    }
    number low = 0;
    number high = 0;
    actor_bounds(instance->world, actor, stat, &low, &high);
    PUT(min, number_to_double(low));
    PUT(max, number_to_double(high));
    return true;
}

survival_code survival_get_bounds(survival *instance, survival_actor actor, const char *stat,
                                  double *min, double *max) {
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    return outcome(instance, get_bounds(instance, actor, index, min, max));
}

survival_code survival_get_bounds_by_key(survival *instance, survival_actor actor,
                                         survival_key stat, double *min, double *max) {
    uint32_t index = index_by_key(instance, KIND_STAT, stat);
    return outcome(instance, get_bounds(instance, actor, index, min, max));
}

static bool set_stat(survival *instance, survival_actor actor, uint32_t stat, double value) {
    ENTER(instance);
    number exact = 0;
    return stat != NO_INDEX && take_number(instance, value, &exact) &&
           actor_set(instance->world, actor, &stat, &exact, 1, &instance->error);
}

survival_code survival_set_stat(survival *instance, survival_actor actor, const char *stat,
                                double value) {
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    return outcome(instance, set_stat(instance, actor, index, value));
}

survival_code survival_set_stat_by_key(survival *instance, survival_actor actor, survival_key stat,
                                       double value) {
    uint32_t index = index_by_key(instance, KIND_STAT, stat);
    return outcome(instance, set_stat(instance, actor, index, value));
}

survival_code survival_set_stats_by_key(survival *instance, survival_actor actor,
                                        const survival_key *stats, const double *values,
                                        size_t count) {
    ENTER(instance);
    struct writes writes;
    return outcome(instance, take_writes(instance, KIND_STAT, stats, values, count, &writes) &&
                                 actor_set(instance->world, actor, writes.indexes, writes.values,
                                           count, &instance->error));
}

static bool add_stat(survival *instance, survival_actor actor, uint32_t stat, double amount,
                     const char *cause) {
    ENTER(instance);
    number exact = 0;
    return stat != NO_INDEX && take_number(instance, amount, &exact) &&
           actor_add(instance->world, actor, stat, exact, (struct blame){text_or_empty(cause)},
                     &instance->error);
}

survival_code survival_add_stat(survival *instance, survival_actor actor, const char *stat,
                                double amount, const char *cause) {
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    return outcome(instance, add_stat(instance, actor, index, amount, cause));
}

survival_code survival_add_stat_by_key(survival *instance, survival_actor actor, survival_key stat,
                                       double amount, const char *cause) {
    uint32_t index = index_by_key(instance, KIND_STAT, stat);
    return outcome(instance, add_stat(instance, actor, index, amount, cause));
}

static bool get_state(survival *instance, survival_actor actor, uint32_t state, bool *holds) {
    if (state == NO_INDEX || !check_actor(instance, actor)) {
        return false;
    }
    PUT(holds, actor_in_state(instance->world, actor, state));
    return true;
}

survival_code survival_get_state(survival *instance, survival_actor actor, const char *state,
                                 bool *holds) {
    uint32_t index = index_by_name(instance, KIND_STATE, state);
    return outcome(instance, get_state(instance, actor, index, holds));
}

survival_code survival_get_state_by_key(survival *instance, survival_actor actor,
                                        survival_key state, bool *holds) {
    uint32_t index = index_by_key(instance, KIND_STATE, state);
    return outcome(instance, get_state(instance, actor, index, holds));
}

static bool get_effect(survival *instance, survival_actor actor, uint32_t effect, uint32_t *stacks,
                       int64_t *left_ms) {
    if (effect == NO_INDEX || !check_actor(instance, actor)) {
        return false;
    }
    PUT(stacks, actor_stacks(instance->world, actor, effect));
    PUT(left_ms, public_time_left(actor_effect_left_ms(instance->world, actor, effect)));
    return true;
}

survival_code survival_get_effect(survival *instance, survival_actor actor, const char *effect,
                                  uint32_t *stacks, int64_t *left_ms) {
    uint32_t index = index_by_name(instance, KIND_EFFECT, effect);
    return outcome(instance, get_effect(instance, actor, index, stacks, left_ms));
}

survival_code survival_get_effect_by_key(survival *instance, survival_actor actor,
                                         survival_key effect, uint32_t *stacks, int64_t *left_ms) {
    uint32_t index = index_by_key(instance, KIND_EFFECT, effect);
    return outcome(instance, get_effect(instance, actor, index, stacks, left_ms));
}

static bool apply_effect(survival *instance, survival_actor actor, uint32_t effect,
                         int64_t duration_ms) {
    ENTER(instance);
    return apply_effect_with(instance, actor, effect, duration_ms, NULL, NULL);
}

survival_code survival_apply_effect(survival *instance, survival_actor actor, const char *effect,
                                    int64_t duration_ms) {
    uint32_t index = index_by_name(instance, KIND_EFFECT, effect);
    return outcome(instance, apply_effect(instance, actor, index, duration_ms));
}

survival_code survival_apply_effect_by_key(survival *instance, survival_actor actor,
                                           survival_key effect, int64_t duration_ms) {
    uint32_t index = index_by_key(instance, KIND_EFFECT, effect);
    return outcome(instance, apply_effect(instance, actor, index, duration_ms));
}

static bool remove_effect(survival *instance, survival_actor actor, uint32_t effect,
                          bool *removed) {
    ENTER(instance);
    bool unwanted = false;
    return effect != NO_INDEX &&
           actor_remove_effect(instance->world, actor, effect,
                               removed != NULL ? removed : &unwanted, &instance->error);
}

survival_code survival_remove_effect(survival *instance, survival_actor actor, const char *effect,
                                     bool *removed) {
    uint32_t index = index_by_name(instance, KIND_EFFECT, effect);
    return outcome(instance, remove_effect(instance, actor, index, removed));
}

survival_code survival_remove_effect_by_key(survival *instance, survival_actor actor,
                                            survival_key effect, bool *removed) {
    uint32_t index = index_by_key(instance, KIND_EFFECT, effect);
    return outcome(instance, remove_effect(instance, actor, index, removed));
}

static bool act(survival *instance, survival_actor actor, uint32_t action, const double *arguments,
                size_t count, const char *cause, bool *done) {
    ENTER(instance);
    survival_argument numbers[MAX_ARGUMENTS];
    for (size_t i = 0; arguments != NULL && i < count && count <= MAX_ARGUMENTS; i++) {
        numbers[i].row = NULL;
        numbers[i].number = arguments[i];
    }
    const survival_details details = {arguments != NULL ? numbers : NULL, count, cause};
    return act_with(instance, actor, action, &details, done);
}

survival_code survival_act(survival *instance, survival_actor actor, const char *action,
                           const double *arguments, size_t count, const char *cause, bool *done) {
    uint32_t index = index_by_name(instance, KIND_ACTION, action);
    return outcome(instance, act(instance, actor, index, arguments, count, cause, done));
}

survival_code survival_act_by_key(survival *instance, survival_actor actor, survival_key action,
                                  const double *arguments, size_t count, const char *cause,
                                  bool *done) {
    uint32_t index = index_by_key(instance, KIND_ACTION, action);
    return outcome(instance, act(instance, actor, index, arguments, count, cause, done));
}

static bool get_global(survival *instance, uint32_t global, double *value) {
    ENTER(instance);
    if (global == NO_INDEX) {
        return false;
    }
    PUT(value, number_to_double(world_global(instance->world, global)));
    return true;
}

survival_code survival_get_global(survival *instance, const char *global, double *value) {
    uint32_t index = index_by_name(instance, KIND_GLOBAL, global);
    return outcome(instance, get_global(instance, index, value));
}

survival_code survival_get_global_by_key(survival *instance, survival_key global, double *value) {
    uint32_t index = index_by_key(instance, KIND_GLOBAL, global);
    return outcome(instance, get_global(instance, index, value));
}

survival_code survival_set_global(survival *instance, const char *global, double value) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_GLOBAL, global);
    number exact = 0;
    return outcome(instance,
                   index != NO_INDEX && take_number(instance, value, &exact) &&
                       world_set_globals(instance->world, &index, &exact, 1, &instance->error));
}

survival_code survival_set_globals_by_key(survival *instance, const survival_key *globals,
                                          const double *values, size_t count) {
    ENTER(instance);
    struct writes writes;
    return outcome(instance, take_writes(instance, KIND_GLOBAL, globals, values, count, &writes) &&
                                 world_set_globals(instance->world, writes.indexes, writes.values,
                                                   count, &instance->error));
}
