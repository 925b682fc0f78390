#include "core/instance_values.h"

static struct text argument_text(const struct scene *scene, const struct instance *instance,
                                 struct argument_key key, struct number_text *room) {
    if (key.is_row) {
        const struct argument *argument = instance_find_argument(scene, instance, key);
        return dictionary_text(&scene->names, argument != NULL ? argument->row_name : 0);
    }
    *room = number_format(instance_argument_by(scene, instance, key));
    return text_of(room->string);
}

struct text instance_argument_text(const struct scene *scene, const struct instance *instance,
                                   uint32_t effect, size_t index, struct number_text *room) {
    return argument_text(scene, instance, argument_key_of(scene, effect, index), room);
}

struct text instance_key_text(const struct scene *scene, const struct instance *instance,
                              uint32_t effect, struct number_text *room) {
    int key = scene->binding.rules->effects[effect].key;
    if (key == KEY_NONE || key == KEY_SOURCE) {
        return dictionary_text(&scene->names, key == KEY_SOURCE ? instance->source : 0);
    }
    return instance_argument_text(scene, instance, effect, (size_t)key, room);
}

uint32_t instance_key_name(struct scene *scene, const struct instance *instance) {
    const struct column *column = instance_column(&scene->roster.instances, instance);
    if (column->key_kind == KEYLESS || column->key_kind == KEYED_BY_SOURCE) {
        return column->key_kind == KEYLESS ? 0 : instance->source;
    }
    const struct argument_key key = {dictionary_find(&scene->names, text_of(column->key_argument)),
                                     column->key_kind == KEYED_BY_ROW};
    struct number_text room;
    struct text text = argument_text(scene, instance, key, &room);
    uint32_t name = names_intern(&scene->names, text);
    scene->has_lost_work |= name == 0 && text.size > 0;
    return name;
}

bool instance_write_arguments(struct scene *scene, struct instance *instance, uint32_t effect,
                              const number *values) {
    const struct rules *rules = scene->binding.rules;
    const struct parameters *parameters = &rules->effects[effect].parameters;
    struct argument arguments[MAX_ARGUMENTS];
    bool has_names = true;
    for (size_t i = 0; i < parameters->count; i++) {
        struct argument *argument = &arguments[i];
        *argument = (struct argument){.name = binding_argument_name(&scene->binding, effect, i),
                                      .row = NO_ROW};
        if (parameters->tables[i] == NO_TABLE) {
            argument->value = bits_of_number(values[i]);
            continue;
        }
        const struct table_definition *table = &rules->tables[parameters->tables[i]];
        if (values[i] >= 0 && values[i] < table->row_count * NUMBER_ONE) {
            argument->row = (uint32_t)(values[i] / NUMBER_ONE);
            argument->row_name =
                names_intern(&scene->names, text_of(table->row_names[argument->row]));
            has_names &= argument->row_name != 0;
        }
    }
    return instances_set_arguments(&scene->roster.instances, instance, arguments,
                                   parameters->count) &&
           has_names;
}

void instances_find_rows(struct scene *scene, size_t row) {
    const struct rules *rules = scene->binding.rules;
    const struct instances *instances = &scene->roster.instances;
    FOR_EACH_INSTANCE(instance, instances, row) {
        uint32_t effect = instance_column(instances, instance)->definition;
        for (size_t i = 0; effect != RETIRED && i < rules->effects[effect].parameters.count; i++) {
            uint32_t table = rules->effects[effect].parameters.tables[i];
            const struct argument *found =
                instance_find_argument(scene, instance, argument_key_of(scene, effect, i));
            if (table == NO_TABLE || found == NULL) {
                continue;
            }
            uint32_t *index = &instances->arguments[found - instances->arguments].row;
            if (!table_find_row(&rules->tables[table],
                                dictionary_text(&scene->names, found->row_name), index)) {
                *index = NO_ROW;
            }
        }
    }
}
