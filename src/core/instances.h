// The effect instances that actors have. Rules may define hundreds of effects, of which an actor
// has a few, so the instances are kept in one pool and chained from their actors' rows.
//
// The instances of one effect are next to each other in a chain, oldest first. Results must not
// depend on the order of different effects.
#pragma once

#include "core/layers.h"
#include "core/table.h"

// A link is a place in the pool. Place 0 is never used, and means none.
struct instances {
    struct table *table; // holds each row's first link, and each effect's flags
    struct instance *pool;
    size_t size, capacity;
    size_t count; // in use
    uint32_t first_free;
    struct argument *arguments; // another such pool
    size_t argument_size, argument_capacity, argument_count;
    uint32_t first_free_argument;
    uint32_t (*set_aside)[BLOCK_ROWS]; // for each trial that is open, the first links by lane
    size_t trial_depth, trial_capacity;
    struct layer_index layers;
    uint64_t version; // it changes whenever anything that programs read of instances does
};

static inline uint32_t instances_first(const struct instances *instances, size_t row) {
    return instances->table->columns[BUILT_IN_INSTANCES].words[row];
}

// NULL for link 0. It is valid until an instance is next added.
static inline struct instance *instances_at(const struct instances *instances, uint32_t link) {
    return link != 0 ? &instances->pool[link] : NULL;
}

static inline struct column *instance_column(const struct instances *instances,
                                             const struct instance *instance) {
    return &instances->table->columns[instance->column];
}

typedef struct instance *instance_pointer;

#define FOR_EACH_ARGUMENT(it, instances, instance)                             \
    for (argument_pointer it = &(instances)->arguments[(instance)->arguments]; \
         (it) != (instances)->arguments; (it) = &(instances)->arguments[(it)->next])
typedef struct argument *argument_pointer;

// Those of retired effects too. The body may not add or remove any.
#define FOR_EACH_INSTANCE(it, instances, row)                                            \
    for (instance_pointer it = instances_at(instances, instances_first(instances, row)); \
         (it) != NULL; (it) = instances_at(instances, (it)->next))

// The row's oldest instance of the effect with this column, or NULL.
static inline struct instance *instances_find(const struct instances *instances, size_t row,
                                              uint32_t column) {
    if (!column_is_sparse(&instances->table->columns[column]) &&
        !table_flag(instances->table, column, row)) {
        return NULL;
    }
    uint32_t link = instances_first(instances, row);
    while (link != 0 && instances->pool[link].column != column) {
        link = instances->pool[link].next;
    }
    return instances_at(instances, link);
}

// The row's instances of one effect, oldest first.
#define FOR_EACH_INSTANCE_OF(it, instances, row, index)               \
    for (instance_pointer it = instances_find(instances, row, index); \
         (it) != NULL && (it)->column == (index); (it) = instances_at(instances, (it)->next))

// What an instance in the sparse column of a stat or a state stands for.
static inline uint64_t instances_sparse_value(const struct instances *instances,
                                              const struct instance *instance) {
    return instance->arguments != 0 ? instances->arguments[instance->arguments].value : 1;
}

// Its first timer in its row's schedule.
static inline int64_t instance_due_ms(const struct instance *instance) {
    return instance->queued_row == 0 && instance->hit_ms < instance->end_ms ? instance->hit_ms
                                                                            : instance->end_ms;
}

// Drops all that has been worked out from a row's instances.
static inline void instances_outdate(struct instances *instances, size_t row) {
    instances->version++;
    layers_outdate(&instances->layers, row, EVERY_EFFECT);
}

// Call this before writing to an instance of a row's.
static inline void instances_will_change(struct instances *instances, size_t row,
                                         const struct instance *instance) {
    watch_notify(&instances->table->watch, BUILT_IN_INSTANCES, row);
    instances->version++;
    layers_outdate(&instances->layers, row, instance_column(instances, instance)->definition);
}

// The same for only the time of its next hit, which programs cannot read.
static inline void instances_will_hit(const struct instances *instances, size_t row) {
    watch_notify(&instances->table->watch, BUILT_IN_INSTANCES, row);
}

bool instances_grow(struct instances *instances, size_t count, size_t argument_count);

// Makes sure that this many more can be added.
static inline bool instances_reserve(struct instances *instances, size_t count,
                                     size_t argument_count) {
    return (instances->count + count < instances->capacity &&
            instances->argument_count + argument_count < instances->argument_capacity) ||
           instances_grow(instances, count, argument_count);
}

bool instances_init(struct instances *instances, struct table *table);
void instances_free(struct instances *instances);
// Adds a copy of `model` as the newest of its effect, with no arguments. NULL when out of memory.
struct instance *instances_add(struct instances *instances, size_t row,
                               const struct instance *model);
// Replaces its arguments by copies of these. False when out of memory.
bool instances_set_arguments(struct instances *instances, struct instance *instance,
                             const struct argument *arguments, size_t count);
// Copies them to an array with room for MAX_ARGUMENTS, and gives their number.
size_t instances_get_arguments(const struct instances *instances, const struct instance *instance,
                               struct argument *arguments);
void instances_remove(struct instances *instances, size_t row, const struct instance *instance);
// Removes a row's instances in the columns that `goes` picks; NULL picks all.
void instances_remove_where(struct instances *instances, size_t row,
                            bool (*goes)(const struct column *));
// Sets the chains of some rows of a block aside, and gives them copies until the trial ends. Trials
// nest. False when out of memory.
bool instances_begin_trial(struct instances *instances, size_t first_row, const struct mask *rows);
void instances_end_trial(struct instances *instances, size_t first_row, const struct mask *rows);
// Before a chain leaves a row, and after it has come to one.
void instances_flip_flags(struct instances *instances, size_t row);
// After the table's columns have moved.
void instances_renumber(struct instances *instances, const uint16_t *new_indexes);
