// The calls that take rows as arguments or say who did it, and those that list instances and
// modifiers.
#include "library/enums.h"

#include "core/explain.h"

SAME(SURVIVAL_MAX_ARGUMENTS, MAX_ARGUMENTS);
SAME(SURVIVAL_MAX_ID_SIZE, MAX_CAUSE_SIZE);
SAME(SURVIVAL_MAX_ID_SIZE, MAX_ROW_NAME_SIZE);

static const survival_details *or_none(const survival_details *details) {
    static const survival_details none;
    return details != NULL ? details : &none;
}

struct blame blame_of(const survival_details *details) {
    return (struct blame){text_or_empty(or_none(details)->cause),
                          text_or_empty(or_none(details)->by)};
}

static bool take_argument(survival *instance, const struct parameters *parameters, uint32_t index,
                          survival_argument argument, number *value) {
    bool is_row = parameters->tables[index] != NO_TABLE;
    if (is_row != (argument.row != NULL)) {
        return FAIL(
            &instance->error, ERROR_INVALID, "the argument '%s' is %s", parameters->names[index],
            is_row ? "a row, so give its name in survival_details" : "a number, and not a row");
    }
    return is_row ? rules_parse_argument(instance->config->rules, parameters, index,
                                         text_of(argument.row), value, &instance->error)
                  : take_number(instance, argument.number, value);
}

// The core refuses a wrong count, with the names of the arguments.
static bool take_arguments(survival *instance, const struct parameters *parameters,
                           const survival_details *details, number *values) {
    bool good =
        details->count == 0 || check_given(instance, details->arguments, "the array of arguments");
    for (uint32_t i = 0; good && details->count == parameters->count && i < details->count; i++) {
        good = take_argument(instance, parameters, i, details->arguments[i], &values[i]);
    }
    return good;
}

bool act_with(survival *instance, survival_actor actor, uint32_t action,
              const survival_details *details, bool *done) {
    number values[MAX_ARGUMENTS] = {0};
    const struct blame blame = blame_of(details);
    return action != NO_INDEX &&
           take_arguments(instance, &instance->config->rules->actions[action].parameters,
                          or_none(details), values) &&
           actor_act(instance->world, actor, action, values, or_none(details)->count, blame,
                     done != NULL ? done : &(bool){0}, &instance->error);
}

bool apply_effect_with(survival *instance, survival_actor actor, uint32_t effect,
                       int64_t duration_ms, const survival_details *details, bool *applied) {
    number values[MAX_ARGUMENTS] = {0};
    struct application application = {effect, duration_ms > 0 ? duration_ms : 0, values,
                                      or_none(details)->count, blame_of(details).by};
    if (duration_ms == SURVIVAL_DEFAULT_DURATION) {
        application.duration_ms = DEFAULT_DURATION;
    }
    return effect != NO_INDEX &&
           (duration_ms <= MAX_DURATION_MS ||
            FAIL(&instance->error, ERROR_INVALID, "an effect lasts at most 1000000000 seconds")) &&
           take_arguments(instance, &instance->config->rules->effects[effect].parameters,
                          or_none(details), values) &&
           actor_apply_effect(instance->world, actor, application,
                              applied != NULL ? applied : &(bool){0}, &instance->error);
}

survival_code survival_act_with(survival *instance, survival_actor actor, const char *action,
                                const survival_details *details, bool *done) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_ACTION, action);
    return outcome(instance, act_with(instance, actor, index, details, done));
}

survival_code survival_apply_effect_with(survival *instance, survival_actor actor,
                                         const char *effect, int64_t duration_ms,
                                         const survival_details *details, bool *applied) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_EFFECT, effect);
    return outcome(instance,
                   apply_effect_with(instance, actor, index, duration_ms, details, applied));
}

survival_code survival_add_stat_with(survival *instance, survival_actor actor, const char *stat,
                                     double amount, const survival_details *details) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    number exact = 0;
    return outcome(instance, index != NO_INDEX && take_number(instance, amount, &exact) &&
                                 actor_add(instance->world, actor, index, exact, blame_of(details),
                                           &instance->error));
}

survival_code survival_kill_with(survival *instance, survival_actor actor,
                                 const survival_details *details) {
    ENTER(instance);
    return outcome(instance, instance != NULL && actor_kill(instance->world, actor,
                                                            blame_of(details), &instance->error));
}

survival_code survival_remove_instance(survival *instance, survival_actor actor, const char *effect,
                                       const char *key, bool *removed) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_EFFECT, effect);
    return outcome(instance, index != NO_INDEX && check_given(instance, key, "the key") &&
                                 actor_remove_instance(instance->world, actor, index, text_of(key),
                                                       removed != NULL ? removed : &(bool){0},
                                                       &instance->error));
}

survival_code survival_can_act(survival *instance, survival_actor actor, const char *action,
                               bool *can) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_ACTION, action);
    if (index == NO_INDEX || !check_actor(instance, actor)) {
        return outcome(instance, false);
    }
    if (instance->config->rules->actions[index].parameters.count > 0) {
        return outcome(instance, FAIL(&instance->error, ERROR_INVALID,
                                      "'%s' takes arguments; ask in a derived stat, with can(...)",
                                      SHOW(text_of(action))));
    }
    PUT(can, actor_can(instance->world, actor, index));
    return SURVIVAL_OK;
}

survival_code survival_get_rate(survival *instance, survival_actor actor, const char *stat,
                                double *per_second) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_STAT, stat);
    if (index == NO_INDEX || !check_actor(instance, actor)) {
        return outcome(instance, false);
    }
    PUT(per_second, number_to_double(actor_rate(instance->world, actor, index)));
    return SURVIVAL_OK;
}

survival_code survival_unset_global(survival *instance, const char *global) {
    ENTER(instance);
    uint32_t index = index_by_name(instance, KIND_GLOBAL, global);
    return outcome(instance, index != NO_INDEX &&
                                 world_unset_global(instance->world, index, &instance->error));
}

struct listing {
    const struct rules *rules;
    survival_effect_instance *items;
    size_t capacity, count;
};

static void list_instance(void *context, const struct instance_view *view) {
    struct listing *listing = context;
    if (listing->count++ >= listing->capacity) {
        return;
    }
    const struct effect_definition *effect = &listing->rules->effects[view->effect];
    survival_effect_instance *item = &listing->items[listing->count - 1];
    *item = (survival_effect_instance){
        effect->heading.name, view->stacks, public_time_left(view->left_ms),
        public_time_left(view->total_ms), .argument_count = view->argument_count};
    copy_text(item->key, sizeof item->key, view->key);
    copy_text(item->source, sizeof item->source, view->source);
    for (size_t i = 0; i < view->argument_count; i++) {
        if (!view->arguments[i].is_row) {
            item->arguments[i].number = number_to_double(view->arguments[i].value);
            continue;
        }
        const struct table_definition *table =
            &listing->rules->tables[effect->parameters.tables[i]];
        uint32_t row = 0;
        item->arguments[i].row =
            table_find_row(table, view->arguments[i].text, &row) ? table->row_names[row] : "";
    }
}

survival_code survival_list_effects(survival *instance, survival_actor actor,
                                    survival_effect_instance *items, size_t capacity,
                                    size_t *count) {
    ENTER(instance);
    if (!check_actor(instance, actor) ||
        (capacity > 0 && !check_given(instance, items, "the array"))) {
        return outcome(instance, false);
    }
    struct listing listing = {instance->config->rules, items, capacity};
    actor_instances(instance->world, actor, list_instance, &listing);
    PUT(count, listing.count);
    return SURVIVAL_OK;
}

survival_code survival_list_modifiers(survival *instance, survival_actor actor,
                                      survival_modifier *items, size_t capacity, size_t *count) {
    ENTER(instance);
    struct explanation found;
    if (instance == NULL || (capacity > 0 && !check_given(instance, items, "the array")) ||
        !actor_explain(instance->world, actor, &found, &instance->error)) {
        return outcome(instance, false);
    }
    for (size_t i = 0; i < found.modifier_count && i < capacity; i++) {
        const struct modifier *modifier = found.modifiers[i].modifier;
        items[i] = (survival_modifier){
            .owner = found.modifiers[i].owner,
            .stat = instance->config->rules->stats[modifier->stat].heading.name,
            .part = modifier_part_names[modifier->part],
            .operation = modifier_operation_names[modifier->operation],
            .amount = number_to_double(found.modifiers[i].amount),
        };
        copy_text(items[i].key, sizeof items[i].key, text_of(found.modifiers[i].key));
    }
    PUT(count, found.modifier_count);
    explanation_free(&found);
    return SURVIVAL_OK;
}
