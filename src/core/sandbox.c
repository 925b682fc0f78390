#include "core/sandbox.h"

#include "core/effects.h"
#include "core/rebind.h"

#include <stdlib.h>

void sandbox_destroy(struct sandbox *sandbox) {
    if (sandbox != NULL) {
        runner_destroy(sandbox->runner);
        scene_destroy(sandbox->scene);
        free(sandbox);
    }
}

static void match_columns(struct sandbox *sandbox) {
    const struct table *source = &sandbox->source->roster.table;
    const struct table *table = &sandbox->scene->roster.table;
    memset(sandbox->from_source, 0xff, sizeof sandbox->from_source);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        uint32_t found = table_find(source, column->kind, text_of(column->name));
        // A state that comes back starts as not holding.
        bool is_kept =
            found < source->column_count &&
            !(column->kind == COLUMN_STATE && column_is_retired(&source->columns[found]));
        sandbox->to_source[i] = is_kept ? found : NO_COLUMN;
        if (is_kept) {
            sandbox->from_source[found] = i;
        }
    }
}

struct sandbox *sandbox_create(const struct world *world, const struct rules *rules) {
    struct sandbox *sandbox = calloc(1, sizeof *sandbox);
    struct scene *scene = sandbox != NULL ? sandbox->scene = scene_create(0) : NULL;
    struct stored_event *ring = calloc(1, sizeof *ring);
    struct binding binding = {0};
    struct error error;
    if (scene == NULL || ring == NULL ||
        !binding_init(&binding, rules, &scene->roster, &scene->names, &error) ||
        (sandbox->runner = runner_create(
             scene, rules, interpreter_for(world->options.instruction_set))) == NULL) {
        binding_free(&binding);
        free(ring);
        sandbox_destroy(sandbox);
        return NULL;
    }
    sandbox->source = world->scene;
    scene->time_ms = world->scene->time_ms;
    event_log_resize(&scene->events, ring, 1);
    scene_rebind(scene, &binding);
    globals_read(&world->globals, rules, &scene->binding.variables[VARIABLE_FIRST_GLOBAL]);
    match_columns(sandbox);
    return sandbox;
}

// From a name of the source to the same of the sandbox.
static uint32_t translate(const struct sandbox *sandbox, uint32_t source_name) {
    uint32_t name =
        names_intern(&sandbox->scene->names, dictionary_text(&sandbox->source->names, source_name));
    sandbox->scene->has_lost_work |= name == 0 && source_name != 0;
    return name;
}

// Neighbours mostly have the same name, so it is looked up only where it changes.
static void translate_column(const struct sandbox *sandbox, uint32_t *names, size_t rows) {
    uint32_t source_name = 0;
    uint32_t name = 0;
    for (size_t row = 0; row < rows; row++) {
        if (names[row] != source_name) {
            source_name = names[row];
            name = translate(sandbox, source_name);
        }
        names[row] = name;
    }
}

static void give_start_values(const struct sandbox *sandbox, const struct column *column,
                              bool is_new) {
    const uint32_t *archetypes = sandbox->scene->roster.table.columns[BUILT_IN_ARCHETYPE].words;
    const number *starts = NULL;
    uint32_t archetype = 0;
    for (size_t row = 0; row < sandbox->scene->roster.table.rows; row++) {
        if (is_new || column->numbers[row] == UNSET) {
            if (starts == NULL || archetypes[row] != archetype) {
                archetype = archetypes[row];
                starts = scene_start_values(sandbox->scene, row);
            }
            column->numbers[row] = starts[column->definition];
        }
    }
}

static void copy_column(const struct sandbox *sandbox, size_t index, size_t first_row) {
    struct table *table = &sandbox->scene->roster.table;
    struct column *column = &table->columns[index];
    size_t size = BLOCK_ROWS / 8 * column->cell_bits;
    uint32_t found = sandbox->to_source[index];
    const struct column *source =
        found != NO_COLUMN ? &sandbox->source->roster.table.columns[found] : NULL;
    bool has_cells = source != NULL && !column_has_instances(source) &&
                     index != BUILT_IN_INSTANCES && index != BUILT_IN_SLOT;
    table_use(table, index);
    if (has_cells) {
        memcpy(column->cells, (const char *)source->cells + first_row / BLOCK_ROWS * size, size);
    } else {
        memset(column->cells, 0, size);
    }
    if (column->kind == COLUMN_STAT && (!has_cells || column_is_retired(source))) {
        give_start_values(sandbox, column, !has_cells);
    } else if (column->field->type == VALUE_NAME) {
        translate_column(sandbox, column->words, table->rows);
    }
}

static void copy_instance(const struct sandbox *sandbox, const struct instance *source,
                          size_t row) {
    const struct instances *sources = &sandbox->source->roster.instances;
    struct roster *roster = &sandbox->scene->roster;
    uint32_t column = sandbox->from_source[source->column];
    if (roster->table.columns[column].kind != COLUMN_EFFECT) {
        table_put(&roster->table, column, row, instances_sparse_value(sources, source));
        return;
    }
    struct instance model = *source;
    model.column = (uint16_t)column;
    model.source =
        source->source != 0 ? LOW_BITS(translate(sandbox, source->source), SLOT_BITS) : 0;
    struct instance *copy = instances_add(&roster->instances, row, &model);
    sandbox->scene->has_lost_work |= copy == NULL;
    if (copy != NULL && source->arguments != 0) {
        struct argument arguments[MAX_ARGUMENTS];
        size_t count = instances_get_arguments(sources, source, arguments);
        for (size_t i = 0; i < count; i++) {
            arguments[i].name = translate(sandbox, arguments[i].name);
            arguments[i].row_name = translate(sandbox, arguments[i].row_name);
        }
        sandbox->scene->has_lost_work |=
            !instances_set_arguments(&roster->instances, copy, arguments, count);
    }
}

static void copy_instances(const struct sandbox *sandbox, size_t first_row) {
    const struct roster *roster = &sandbox->scene->roster;
    for (size_t row = 0; row < roster->table.rows; row++) {
        FOR_EACH_INSTANCE(instance, &sandbox->source->roster.instances, first_row + row) {
            if (sandbox->from_source[instance->column] != NO_COLUMN) {
                copy_instance(sandbox, instance, row);
            }
        }
        if (instances_first(&roster->instances, row) != 0) {
            effects_conform(sandbox->scene, row);
            instances_find_rows(sandbox->scene, row);
        }
    }
}

bool sandbox_settle_block(const struct sandbox *sandbox, size_t first_row) {
    const struct roster *source = &sandbox->source->roster;
    struct roster *roster = &sandbox->scene->roster;
    for (size_t row = 0; roster->instances.count > 0 && row < roster->table.rows; row++) {
        if (instances_first(&roster->instances, row) != 0) {
            instances_remove_where(&roster->instances, row, NULL);
        }
    }
    size_t rows = source->table.rows - first_row;
    roster->table.rows = roster->in_play = rows < BLOCK_ROWS ? rows : BLOCK_ROWS;
    for (size_t i = 0; i < roster->table.column_count; i++) {
        copy_column(sandbox, i, first_row);
    }
    // The clock of a parked actor stands still, as that of a paused one does.
    struct mask playing = roster_in_play(source, first_row);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        roster->table.columns[BUILT_IN_PAUSED].bits[i] |= ~playing.words[i];
    }
    if (source->instances.count > 0) {
        copy_instances(sandbox, first_row);
    }
    for (size_t row = 0; row < roster->table.rows; row++) {
        scene_equip(sandbox->scene, row);
    }
    runner_settle_all(sandbox->runner, &sandbox->scene->binding.rules->all_steps, 0);
    return !sandbox->scene->has_lost_work;
}
