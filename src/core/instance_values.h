// An effect instance's values, as the present rules see them.
#pragma once

#include "core/scene.h"

// What an argument's row is when its table does not have it. Its cells read as 0.
enum { NO_ROW = MAX_ROWS };

// How instances know one of their effect's arguments.
struct argument_key {
    uint32_t name;
    bool is_row;
};

static inline struct argument_key argument_key_of(const struct scene *scene, uint32_t effect,
                                                  size_t index) {
    return (struct argument_key){binding_argument_name(&scene->binding, effect, index),
                                 scene->binding.rules->effects[effect].parameters.tables[index] !=
                                     NO_TABLE};
}

// NULL if the instance was applied under rules that did not have it.
static inline const struct argument *instance_find_argument(const struct scene *scene,
                                                            const struct instance *instance,
                                                            struct argument_key key) {
    FOR_EACH_ARGUMENT(argument, &scene->roster.instances, instance) {
        if (argument->name == key.name) {
            return argument;
        }
    }
    return NULL;
}

static inline number instance_argument_by(const struct scene *scene,
                                          const struct instance *instance,
                                          struct argument_key key) {
    const struct argument *argument = instance_find_argument(scene, instance, key);
    if (key.is_row) {
        return (argument != NULL ? argument->row : NO_ROW) * NUMBER_ONE;
    }
    return argument != NULL ? number_of_bits(argument->value) : 0;
}

static inline number instance_argument(const struct scene *scene, const struct instance *instance,
                                       uint32_t effect, size_t index) {
    return instance_argument_by(scene, instance, argument_key_of(scene, effect, index));
}

static inline int64_t instance_total_ms(const struct instance *instance, int64_t now_ms) {
    int64_t left_ms = time_left_ms(instance->end_ms, now_ms);
    return left_ms > (int64_t)instance->total_ms ? left_ms : (int64_t)instance->total_ms;
}

static inline number seconds_of(int64_t duration_ms) {
    return duration_ms == NEVER ? NUMBER_MAX : (number)duration_ms * 1000;
}

static inline number instance_field(const struct scene *scene, const struct instance *instance,
                                    uint32_t effect, int64_t now_ms, size_t field) {
    switch (field) {
    case INSTANCE_STACKS:
        return instance->stacks * NUMBER_ONE;
    case INSTANCE_LEFT:
        return seconds_of(time_left_ms(instance->end_ms, now_ms));
    case INSTANCE_TOTAL:
        return seconds_of(instance_total_ms(instance, now_ms));
    case INSTANCE_EXPIRED:
        return 0;
    default:
        return instance_argument(scene, instance, effect, field - INSTANCE_FIRST_ARGUMENT);
    }
}

// Writes each of `fields` to out[field * stride].
static inline void instance_read(const struct scene *scene, const struct instance *instance,
                                 uint32_t effect, int64_t now_ms, uint32_t fields, number *out,
                                 size_t stride) {
    for (; fields != 0; fields &= fields - 1) {
        size_t field = (size_t)__builtin_ctz(fields);
        out[field * stride] = instance_field(scene, instance, effect, now_ms, field);
    }
}

// A row's name, or a number, which is written in `room`.
struct text instance_argument_text(const struct scene *scene, const struct instance *instance,
                                   uint32_t effect, size_t index, struct number_text *room);
// The same for its key. Empty if the effect has none.
struct text instance_key_text(const struct scene *scene, const struct instance *instance,
                              uint32_t effect, struct number_text *room);
// The key as a name, for events. The effect may be retired.
uint32_t instance_key_name(struct scene *scene, const struct instance *instance);
// Stores what programs give as its arguments. False when out of memory.
bool instance_write_arguments(struct scene *scene, struct instance *instance, uint32_t effect,
                              const number *values);
// Finds the rows that the arguments of a row's instances name.
void instances_find_rows(struct scene *scene, size_t row);
