#include "core/instances.h"

#include <assert.h>
#include <stdlib.h>

bool instances_grow(struct instances *instances, size_t count, size_t argument_count) {
    count += instances->count + 1;
    argument_count += instances->argument_count + 1;
    return count <= UINT32_MAX && argument_count <= UINT32_MAX &&
           ARRAY_RESERVE(instances->pool, instances->capacity, count) &&
           ARRAY_RESERVE(instances->arguments, instances->argument_capacity, argument_count);
}

bool instances_init(struct instances *instances, struct table *table) {
    *instances = (struct instances){table};
    table_use(table, BUILT_IN_INSTANCES);
    return instances_grow(instances, 0, 0);
}

void instances_free(struct instances *instances) {
    free(instances->pool);
    free(instances->arguments);
    free(instances->set_aside);
    layers_clear(&instances->layers);
}

static void put_flag(const struct column *column, size_t row, bool has_instances) {
    if (column->kind == COLUMN_EFFECT && !column_is_sparse(column)) {
        bit_put(column->bits, row, has_instances);
    }
}

bool instances_set_arguments(struct instances *instances, struct instance *instance,
                             const struct argument *arguments, size_t count) {
    assert(count <= MAX_ARGUMENTS);
    if (count > 0 && !instances_reserve(instances, 0, count)) {
        return false;
    }
    struct argument *pool = instances->arguments;
    for (uint32_t link = 0; (link = instance->arguments) != 0; instances->argument_count--) {
        instance->arguments = pool[link].next;
        pool[link] = (struct argument){.next = instances->first_free_argument};
        instances->first_free_argument = link;
    }
    for (; count > 0; count--, instances->argument_count++) {
        uint32_t link = instances->first_free_argument;
        if (link != 0) {
            instances->first_free_argument = pool[link].next;
        } else {
            link = (uint32_t)++instances->argument_size;
        }
        pool[link] = arguments[count - 1];
        pool[link].next = instance->arguments;
        instance->arguments = link;
    }
    return true;
}

size_t instances_get_arguments(const struct instances *instances, const struct instance *instance,
                               struct argument *arguments) {
    size_t count = 0;
    FOR_EACH_ARGUMENT(argument, instances, instance) {
        arguments[count++] = *argument;
    }
    return count;
}

// For a change to one instance, or with NULL to any.
static uint32_t *first_link_of(struct instances *instances, size_t row,
                               const struct instance *changed) {
    if (changed != NULL) {
        instances_will_change(instances, row, changed);
    } else {
        watch_notify(&instances->table->watch, BUILT_IN_INSTANCES, row);
        instances_outdate(instances, row);
    }
    return &instances->table->columns[BUILT_IN_INSTANCES].words[row];
}

struct instance *instances_add(struct instances *instances, size_t row,
                               const struct instance *model) {
    struct column *column = instance_column(instances, model);
    assert(column_has_instances(column) && row < instances->table->rows);
    if (!instances_reserve(instances, 1, 0)) {
        return NULL;
    }
    struct instance *pool = instances->pool;
    assert(pool != NULL);
    uint32_t *from = first_link_of(instances, row, model);
    struct instance *older = instances_find(instances, row, model->column);
    column->has_stacked |= older != NULL || model->stacks > 1;
    for (; older != NULL && older->column == model->column;
         older = instances_at(instances, *from)) {
        from = &older->next;
    }
    uint32_t link = instances->first_free;
    if (link != 0) {
        instances->first_free = pool[link].next;
    } else {
        link = (uint32_t)++instances->size;
    }
    instances->count++;
    pool[link] = *model;
    pool[link].next = *from;
    pool[link].arguments = 0;
    pool[link].queued_row = 0;
    *from = link;
    put_flag(column, row, true);
    return &pool[link];
}

// A free place is never due, so a list of due instances may go on naming it.
static void unlink_instance(struct instances *instances, uint32_t *from) {
    uint32_t link = *from;
    *from = instances->pool[link].next;
    if (instances->pool[link].arguments != 0) {
        (void)instances_set_arguments(instances, &instances->pool[link], NULL, 0);
    }
    instances->pool[link] = (struct instance){NEVER, NEVER, .next = instances->first_free};
    instances->first_free = link;
    instances->count--;
}

void instances_remove(struct instances *instances, size_t row, const struct instance *instance) {
    assert(instances->pool != NULL);
    const struct instance *next = instances_at(instances, instance->next);
    bool has_others = next != NULL && next->column == instance->column;
    uint32_t *from = first_link_of(instances, row, instance);
    for (; &instances->pool[*from] != instance; from = &instances->pool[*from].next) {
        assert(*from != 0);
        has_others |= instances->pool[*from].column == instance->column;
    }
    put_flag(instance_column(instances, instance), row, has_others);
    unlink_instance(instances, from);
}

void instances_remove_where(struct instances *instances, size_t row,
                            bool (*goes)(const struct column *)) {
    for (uint32_t *from = first_link_of(instances, row, NULL); *from != 0;) {
        struct column *column = instance_column(instances, &instances->pool[*from]);
        if (goes == NULL || goes(column)) {
            put_flag(column, row, false);
            unlink_instance(instances, from);
        } else {
            from = &instances->pool[*from].next;
        }
    }
}

bool instances_begin_trial(struct instances *instances, size_t first_row, const struct mask *rows) {
    size_t count = 0;
    FOR_EACH_LANE(lane, rows) {
        FOR_EACH_INSTANCE(instance, instances, first_row + lane) {
            count++;
        }
    }
    if (!instances_reserve(instances, count, count * MAX_ARGUMENTS) ||
        !ARRAY_RESERVE(instances->set_aside, instances->trial_capacity,
                       instances->trial_depth + 1)) {
        return false;
    }
    uint32_t *links = instances->set_aside[instances->trial_depth++];
    FOR_EACH_LANE(lane, rows) {
        links[lane] = instances_first(instances, first_row + lane);
        *first_link_of(instances, first_row + lane, NULL) = 0;
        for (uint32_t link = links[lane]; link != 0; link = instances->pool[link].next) {
            struct argument arguments[MAX_ARGUMENTS];
            count = instances_get_arguments(instances, &instances->pool[link], arguments);
            struct instance *copy =
                instances_add(instances, first_row + lane, &instances->pool[link]);
            assert(copy != NULL);
            (void)instances_set_arguments(instances, copy, arguments, count);
        }
    }
    return true;
}

void instances_end_trial(struct instances *instances, size_t first_row, const struct mask *rows) {
    assert(instances->trial_depth > 0);
    const uint32_t *links = instances->set_aside[--instances->trial_depth];
    FOR_EACH_LANE(lane, rows) {
        instances_remove_where(instances, first_row + lane, NULL);
        *first_link_of(instances, first_row + lane, NULL) = links[lane];
        instances_flip_flags(instances, first_row + lane);
    }
}

void instances_flip_flags(struct instances *instances, size_t row) {
    uint32_t last_column = BUILT_IN_SLOT;
    instances_outdate(instances, row);
    FOR_EACH_INSTANCE(instance, instances, row) {
        if (instance->column != last_column &&
            !column_is_sparse(instance_column(instances, instance))) {
            bit_flip(instance_column(instances, instance)->bits, row);
        }
        last_column = instance->column;
        instance->queued_row = instance->queued_row != 0 ? LOW_BITS(row + 1, SLOT_BITS) : 0;
    }
}

void instances_renumber(struct instances *instances, const uint16_t *new_indexes) {
    for (size_t link = 1; link <= instances->size; link++) {
        instances->pool[link].column = new_indexes[instances->pool[link].column];
    }
}
