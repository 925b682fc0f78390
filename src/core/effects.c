#include "core/effects.h"

struct effect_set effects_of(const struct scene *scene, size_t row) {
    struct effect_set effects = {0};
    FOR_EACH_INSTANCE(instance, &scene->roster.instances, row) {
        const struct column *column = instance_column(&scene->roster.instances, instance);
        if (!column_is_retired(column)) {
            bit_put(effects.words, column->definition, true);
        }
    }
    return effects;
}

static bool matches(const struct scene *scene, const struct effect_request *request,
                    const struct instance *instance) {
    const struct effect_definition *effect = &scene->binding.rules->effects[request->effect];
    if (effect->key == KEY_NONE) {
        return effect->instances == 1;
    }
    if (effect->key == KEY_SOURCE) {
        return instance->source == request->source;
    }
    return number_round(instance_argument(scene, instance, request->effect, (size_t)effect->key)) ==
           number_round(request->arguments[effect->key]);
}

struct instance *effect_match(const struct scene *scene, const struct effect_request *request) {
    FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, request->row,
                         scene->binding.effects[request->effect]) {
        if (matches(scene, request, instance)) {
            return instance;
        }
    }
    return NULL;
}

struct choice {
    enum { REFUSE, START, REAPPLY, REPLACE } what;
    struct instance *instance;
};

static struct choice choose(const struct scene *scene, const struct effect_request *request) {
    struct instance *shortest = NULL;
    size_t count = 0;
    FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, request->row,
                         scene->binding.effects[request->effect]) {
        bool is_locked = request->locked != NULL &&
                         bit_get(request->locked[count].words, request->row % BLOCK_ROWS);
        if (matches(scene, request, instance)) {
            return (struct choice){is_locked ? REFUSE : REAPPLY, instance};
        }
        if (!is_locked && (shortest == NULL || instance->end_ms < shortest->end_ms)) {
            shortest = instance;
        }
        count++;
    }
    if (count < scene->binding.rules->effects[request->effect].instances) {
        return (struct choice){START};
    }
    return (struct choice){shortest != NULL ? REPLACE : REFUSE, shortest};
}

bool effect_has_room(const struct scene *scene, const struct effect_request *request) {
    return choose(scene, request).what != REFUSE;
}

// Records that an instance starts, with ENDING_UNKNOWN, or ends, and queues its reaction.
static void announce(struct scene *scene, size_t row, const struct instance *instance,
                     enum event_type type, enum ending ending, uint32_t by) {
    uint32_t effect = instance_column(&scene->roster.instances, instance)->definition;
    const struct effect_definition *definition = &scene->binding.rules->effects[effect];
    const struct program *program =
        type == EVENT_EFFECT_STARTED ? &definition->on_start : &definition->on_end;
    uint32_t name = binding_name(&scene->binding, &definition->heading);
    scene_record_event(scene, (struct stored_event){.slot = roster_slot(&scene->roster, row),
                                                    .detail = name,
                                                    .extra = instance_key_name(scene, instance),
                                                    .type = (uint8_t)type,
                                                    .ending = (uint8_t)ending});
    if (program->size == 0 || ending == ENDING_DEATH) {
        return;
    }
    struct reaction reaction = {program, (uint32_t)row, name,
                                instance->source != 0 ? instance->source : by};
    instance_read(scene, instance, effect, scene_now(scene, row), program->own_fields,
                  reaction.fields, 1);
    reaction.fields[INSTANCE_EXPIRED] = ending == ENDING_EXPIRED ? NUMBER_ONE : 0;
    scene_react(scene, &reaction);
}

static bool is_for_real(const struct scene *scene) {
    return scene->roster.instances.trial_depth == 0;
}

static void set_time_left(struct instance *instance, int64_t now_ms, int64_t left_ms) {
    bool is_endless = left_ms >= NEVER;
    left_ms = left_ms < MAX_DURATION_MS ? left_ms : MAX_DURATION_MS;
    instance->end_ms = is_endless ? NEVER : now_ms + left_ms;
    instance->total_ms = LOW_BITS(is_endless ? 0 : left_ms, 40);
}

static void reapply(struct scene *scene, const struct effect_request *request,
                    struct instance *instance) {
    const struct effect_definition *effect = &scene->binding.rules->effects[request->effect];
    int64_t now_ms = scene_now(scene, request->row);
    int64_t left_ms = time_left_ms(instance->end_ms, now_ms);
    int64_t old_due_ms = instance_due_ms(instance);
    int64_t duration_ms = request->duration_ms;
    instances_will_change(&scene->roster.instances, request->row, instance);
    if (effect->reapply == REAPPLY_EXTEND) {
        set_time_left(instance, now_ms, duration_ms == NEVER ? NEVER : left_ms + duration_ms);
    } else if (effect->reapply == REAPPLY_REFRESH ||
               (effect->reapply == REAPPLY_LONGEST && duration_ms >= left_ms)) {
        set_time_left(instance, now_ms, duration_ms);
    }
    if (instance->stacks < effect->max_stacks) {
        instance->stacks++;
        instance_column(&scene->roster.instances, instance)->has_stacked = true;
    }
    if (is_for_real(scene) && instance_due_ms(instance) > old_due_ms) {
        roster_forget_time(&scene->roster, request->row, old_due_ms, scene->time_ms);
    }
}

// NULL when out of memory.
static struct instance *start(struct scene *scene, const struct effect_request *request) {
    int64_t period_ms = scene->binding.rules->effects[request->effect].period_ms;
    int64_t now_ms = scene_now(scene, request->row);
    struct instance model = {.hit_ms = period_ms > 0 ? now_ms + period_ms : NEVER,
                             .stacks = 1,
                             .column = (uint16_t)scene->binding.effects[request->effect]};
    set_time_left(&model, now_ms, request->duration_ms);
    struct roster *roster = &scene->roster;
    struct instance *instance = instances_add(&roster->instances, request->row, &model);
    if (instance != NULL && period_ms > 0 && is_for_real(scene) &&
        roster_clock_runs(roster, request->row)) {
        hit_queue_offer(&roster->hits, &roster->instances, request->row, instance, period_ms);
    }
    return instance;
}

void effect_apply(struct scene *scene, const struct effect_request *request) {
    assert(request->duration_ms > 0 && request->duration_ms <= NEVER);
    struct choice choice = choose(scene, request);
    if (choice.what == REFUSE) {
        return;
    }
    if (choice.what == REPLACE) {
        effect_end_instance(scene, request->row, choice.instance, ENDING_REPLACED, request->source);
    }
    struct instance *instance = choice.what == REAPPLY ? choice.instance : start(scene, request);
    if (instance == NULL) {
        scene->has_lost_work = true;
        return;
    }
    if (choice.what == REAPPLY) {
        reapply(scene, request, instance);
    }
    instance->source = LOW_BITS(request->source, SLOT_BITS);
    if (instance->arguments != 0 ||
        scene->binding.rules->effects[request->effect].parameters.count > 0) {
        scene->has_lost_work |=
            !instance_write_arguments(scene, instance, request->effect, request->arguments);
    }
    if (is_for_real(scene)) {
        roster_wake_by(&scene->roster, request->row, instance_due_ms(instance));
    }
    if (is_for_real(scene) && choice.what != REAPPLY) {
        announce(scene, request->row, instance, EVENT_EFFECT_STARTED, ENDING_UNKNOWN, 0);
    }
}

void effect_end_instance(struct scene *scene, size_t row, const struct instance *instance,
                         enum ending ending, uint32_t by) {
    int64_t due_ms = instance_due_ms(instance);
    if (is_for_real(scene)) {
        announce(scene, row, instance, EVENT_EFFECT_ENDED, ending, by);
    }
    instances_remove(&scene->roster.instances, row, instance);
    if (is_for_real(scene)) {
        roster_forget_time(&scene->roster, row, due_ms, scene->time_ms);
    }
}

bool effect_end(struct scene *scene, size_t row, uint32_t effect, enum ending ending, uint32_t by) {
    const struct instances *instances = &scene->roster.instances;
    uint32_t column = scene->binding.effects[effect];
    bool had_it = table_flag(&scene->roster.table, column, row);
    while (table_flag(&scene->roster.table, column, row)) {
        effect_end_instance(scene, row, instances_find(instances, row, column), ending, by);
    }
    return had_it;
}

static bool is_retired_and_mortal_effect(const struct column *column) {
    return column->kind == COLUMN_EFFECT && column_is_retired_and_mortal(column);
}

void effects_end_with_life(struct scene *scene, size_t row) {
    const struct effect_set held = effects_of(scene, row);
    FOR_EACH_MEMBER(effect, held.words) {
        if (!scene->binding.rules->effects[effect].survives_death) {
            (void)effect_end(scene, row, (uint32_t)effect, ENDING_DEATH, 0);
        }
    }
    instances_remove_where(&scene->roster.instances, row, is_retired_and_mortal_effect);
}

void effects_conform(struct scene *scene, size_t row) {
    struct instances *instances = &scene->roster.instances;
    FOR_EACH_INSTANCE(instance, instances, row) {
        const struct column *column = instance_column(instances, instance);
        if (column_is_retired(column)) {
            continue;
        }
        const struct effect_definition *effect = &scene->binding.rules->effects[column->definition];
        instances_will_change(instances, row, instance);
        if (instance->stacks > effect->max_stacks) {
            instance->stacks = LOW_BITS(effect->max_stacks, 24);
        }
        if (effect->period_ms == 0 || instance->hit_ms > effect->period_ms) {
            instance->hit_ms = effect->period_ms > 0 ? effect->period_ms : NEVER;
        }
        // Format 1 did not store it.
        if (instance->total_ms == 0 && instance->end_ms != NEVER) {
            instance->total_ms = LOW_BITS(instance->end_ms, 40);
        }
    }
}

void effects_pass_time_away(struct scene *scene, size_t row, int64_t away_ms) {
    struct instances *instances = &scene->roster.instances;
    const struct effect_set held = effects_of(scene, row);
    FOR_EACH_MEMBER(effect, held.words) {
        uint32_t column = scene->binding.effects[effect];
        struct instance *instance = scene->binding.rules->effects[effect].runs_parked
                                        ? instances_find(instances, row, column)
                                        : NULL;
        while (instance != NULL && instance->column == column) {
            struct instance *next = instances_at(instances, instance->next);
            instances_will_change(instances, row, instance);
            if (time_left_ms(instance->end_ms, scene->time_ms) > away_ms) {
                instance->end_ms = time_left_ms(instance->end_ms, away_ms);
            } else {
                instance->end_ms = scene->time_ms;
                effect_end_instance(scene, row, instance, ENDING_EXPIRED, 0);
            }
            instance = next;
        }
    }
    schedule_set(&scene->roster.schedule, row, roster_next_due_ms(&scene->roster, row));
}
