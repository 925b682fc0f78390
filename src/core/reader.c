#include "core/reader.h"

#include "core/shared_totals.h"
#include "core/visits.h"

static void apply(struct machine *machine, uint32_t effect, const struct mask *mask) {
    struct reader *reader = (struct reader *)machine;
    FOR_EACH_LANE(lane, mask) {
        struct effect_request request = reader_request(reader, effect, lane);
        request.duration_ms =
            duration_of(machine_field(machine, BANK_APPLIED, INSTANCE_LEFT)[lane]);
        if (reader->failed_trials == 0) {
            effect_apply(reader->scene, &request);
        }
    }
}

static void keep_applicable(struct machine *machine, uint32_t effect, struct mask *mask) {
    const struct reader *reader = (struct reader *)machine;
    FOR_EACH_LANE(lane, mask) {
        const struct effect_request request = reader_request(reader, effect, lane);
        bit_put(mask->words, lane, effect_has_room(reader->scene, &request));
    }
}

static void remove_effect(struct machine *machine, uint32_t effect, bool by_key,
                          const struct mask *mask) {
    struct reader *reader = (struct reader *)machine;
    if (reader->failed_trials > 0) {
        return;
    }
    FOR_EACH_LANE(lane, mask) {
        size_t row = machine->first_row + lane;
        const struct instance *instance = by_key ? reader_match(reader, effect, lane) : NULL;
        if (instance != NULL) {
            effect_end_instance(reader->scene, row, instance, ENDING_REMOVED,
                                reader_source(reader, lane));
        } else if (!by_key) {
            (void)effect_end(reader->scene, row, effect, ENDING_REMOVED,
                             reader_source(reader, lane));
        }
    }
}

static void begin_trial(struct machine *machine) {
    struct reader *reader = (struct reader *)machine;
    if (reader->failed_trials > 0 ||
        !instances_begin_trial(&reader->scene->roster.instances, machine->first_row,
                               &machine->masks[MASK_ACTIVE])) {
        reader->failed_trials++;
        reader->scene->has_lost_work = true;
    }
}

static void end_trial(struct machine *machine) {
    struct reader *reader = (struct reader *)machine;
    if (reader->failed_trials > 0) {
        reader->failed_trials--;
    } else {
        instances_end_trial(&reader->scene->roster.instances, machine->first_row,
                            &machine->masks[MASK_ACTIVE]);
    }
}

static void blame_nobody(struct machine *machine, uint32_t label, const struct mask *mask) {
    (void)machine, (void)label, (void)mask;
}

const struct world_calls reader_calls = {
    .blame = blame_nobody,
    .apply = apply,
    .keep_applicable = keep_applicable,
    .remove = remove_effect,
    .read_stacks = visit_stacks,
    .read_total = shared_totals_read,
    .visit = visit_instances,
    .begin_trial = begin_trial,
    .end_trial = end_trial,
};

bool reader_init(struct reader *reader, struct scene *scene, const struct rules *rules,
                 interpreter *interpret) {
    *reader = (struct reader){.scene = scene, .interpret = interpret};
    if (!machine_init(&reader->machine, rules->number_registers, rules->mask_registers,
                      rules->result_count, rules->counts[KIND_STATE])) {
        return false;
    }
    reader->machine.columns = scene->binding.columns;
    reader->machine.flags = scene->binding.flags;
    reader->machine.variables = scene->binding.variables;
    reader->machine.world = &reader_calls;
    return rules->shared_total_count == 0 ||
           (reader->totals = shared_totals_create(reader, rules)) != NULL;
}

void reader_free(struct reader *reader) {
    machine_free(&reader->machine);
    shared_totals_destroy(reader->totals);
}

const number *reader_run(struct reader *reader, size_t row, const struct program *program) {
    machine_select_row(&reader->machine, row);
    reader->interpret(&reader->machine, program);
    return reader->machine.results;
}

const number *reader_run_with(struct reader *reader, size_t row, const struct program *program,
                              int64_t dt_ms, const struct instance *instance) {
    const struct scene *scene = reader->scene;
    number variables[VARIABLE_COUNT];
    memcpy(variables, scene->binding.variables,
           (VARIABLE_FIRST_GLOBAL + scene->binding.rules->counts[KIND_GLOBAL]) * sizeof *variables);
    variables[0] = seconds_of(dt_ms);
    if (instance != NULL) {
        instance_read(scene, instance,
                      instance_column(&scene->roster.instances, instance)->definition,
                      scene_now(scene, row), program->own_fields,
                      machine_field(&reader->machine, BANK_OWN, 0) + row % BLOCK_ROWS, BLOCK_ROWS);
        reader->by = instance->source;
    }
    reader->machine.variables = variables;
    (void)reader_run(reader, row, program);
    reader->machine.variables = scene->binding.variables;
    reader->by = 0;
    return reader->machine.results;
}
