#include "core/packing.h"

#include <math.h>

// Packing a block costs about three walks of it. It is done anew once the actors who are left out
// have cost many more, so it adds little even where instances change all the time.
enum { MOST_WALKS = 16 * BLOCK_ROWS };

static const number cell_unit = 1000;

static uint32_t count_lanes(const struct mask *mask) {
    uint32_t count = 0;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        count += mask->words[i] != 0 ? (uint32_t)__builtin_popcountll(mask->words[i]) : 0;
    }
    return count;
}

// How many layers have enough instances.
static uint32_t find_depth(const struct scene *scene, size_t first_row, uint32_t column,
                           const struct mask *holders) {
    uint16_t counts[MAX_INSTANCES + 1] = {0};
    FOR_EACH_LANE(lane, holders) {
        uint16_t *count = counts;
        FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, first_row + lane, column) {
            ++*count++;
        }
    }
    uint32_t depth = 0;
    while (counts[depth] >= FEWEST_PACKED) {
        depth++;
    }
    return depth;
}

// False if the cell would not give the field's value exactly, now and later.
static bool pack_field(const struct scene *scene, const struct instance *instance, uint32_t effect,
                       uint32_t field, int64_t packed_ms, int32_t *cell) {
    const number value = instance_field(scene, instance, effect,
                                        field == INSTANCE_LEFT ? packed_ms : scene->time_ms, field);
    *cell = fabs(value) <= INT32_MAX * cell_unit ? (int32_t)(value / cell_unit) : 0;
    return bits_of_number(*cell * cell_unit) == bits_of_number(value) &&
           (field != INSTANCE_TOTAL || *cell == (int64_t)instance->total_ms);
}

static bool pack_row(const struct scene *scene, size_t row, struct layers *layers) {
    const size_t lane = row % BLOCK_ROWS;
    int32_t(*cells)[BLOCK_ROWS] = layers->cells;
    uint32_t layer = 0;
    bool fits = roster_clock_runs(&scene->roster, row);
    FOR_EACH_INSTANCE_OF(instance, &scene->roster.instances, row,
                         scene->binding.effects[layers->effect]) {
        if (layer == layers->depth) {
            return false;
        }
        bit_put(layers->holders[layer++].words, lane, true);
        for (uint32_t fields = layers->fields; fields != 0; fields &= fields - 1) {
            fits &= pack_field(scene, instance, layers->effect, (uint32_t)__builtin_ctz(fields),
                               layers->packed_ms, &(*cells++)[lane]);
        }
    }
    return fits;
}

static void pack_rows(const struct scene *scene, size_t first_row, const struct mask *rows,
                      struct layers *layers) {
    for (size_t layer = 0; layer < layers->depth; layer++) {
        for (size_t i = 0; i < MASK_WORDS; i++) {
            layers->holders[layer].words[i] &= ~rows->words[i];
        }
    }
    FOR_EACH_LANE(lane, rows) {
        bit_put(layers->packed.words, lane, pack_row(scene, first_row + lane, layers));
    }
    layers->changed = (struct mask){0};
}

// Brings a few changed rows up to date. False if it is time to pack the whole block anew.
static bool refresh(const struct scene *scene, size_t first_row, const struct mask *holders,
                    struct layers *layers) {
    if (mask_any(&layers->changed) && count_lanes(&layers->changed) < FEWEST_PACKED) {
        const struct mask changed = layers->changed;
        pack_rows(scene, first_row, &changed, layers);
    }
    struct mask left_out;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        left_out.words[i] = holders->words[i] & ~layers->packed.words[i];
    }
    layers->walk_count += count_lanes(&left_out);
    return layers->walk_count < MOST_WALKS;
}

static struct layers *pack(struct scene *scene, size_t first_row, uint32_t effect, uint32_t fields,
                           const struct mask *holders) {
    if (count_lanes(holders) < FEWEST_PACKED) {
        return NULL;
    }
    struct layers *layers =
        layers_add(&scene->roster.instances.layers, first_row, effect, fields,
                   find_depth(scene, first_row, scene->binding.effects[effect], holders));
    if (layers != NULL) {
        layers->packed_ms = scene->time_ms;
        pack_rows(scene, first_row, holders, layers);
    }
    return layers;
}

const struct layers *packing_prepare(struct scene *scene, size_t first_row, uint32_t effect,
                                     uint32_t fields) {
    struct layer_index *index = &scene->roster.instances.layers;
    const struct mask *holders =
        table_flags(&scene->roster.table, scene->binding.effects[effect], first_row);
    struct layers *layers = layers_find(index, first_row, effect);
    if (layers != NULL) {
        if ((fields & ~layers->fields) == 0 && refresh(scene, first_row, holders, layers)) {
            return layers;
        }
        fields |= layers->fields;
        layers_remove(index, first_row, layers);
    }
    return pack(scene, first_row, effect, fields, holders);
}

// The interpreter does it, since it has the widest vectors.
static void widen(struct reader *reader, const int32_t *cells, number less, uint32_t field) {
    const number constants[] = {less, cell_unit};
    struct instruction instruction = {OP_WIDEN, BANK_VISITED * INSTANCE_FIELD_COUNT + field,
                                      .a = {OPERAND_CONSTANT, 0}, .b = {OPERAND_CONSTANT, 1}};
    instruction.cells = cells;
    reader->interpret(&reader->machine,
                      &(struct program){.code = &instruction, .constants = constants, .size = 1});
}

static size_t layer_size(const struct layers *layers) {
    return (size_t)__builtin_popcount(layers->fields) * sizeof *layers->cells;
}

// Has the interpreter fetch the layer that comes after this one, which may be the next block's.
static void look_ahead(const struct scene *scene, const struct layers *layers,
                       struct machine *machine) {
    struct lookahead *ahead = &machine->lookahead;
    size_t layer = machine->visit_count + 1;
    if (layer == layers->depth) {
        layers = layers_find(&scene->roster.instances.layers, machine->first_row + BLOCK_ROWS,
                             layers->effect);
        layer = 0;
    }
    if (ahead->next == ahead->end) {
        ahead->next = ahead->end = 0;
    }
    if (layers != NULL) {
        lookahead_add(ahead, (const char *)layers->cells + layer * layer_size(layers),
                      layer_size(layers));
    }
}

void packing_read(struct reader *reader, const struct layers *layers, uint32_t fields,
                  struct mask *holders) {
    const struct scene *scene = reader->scene;
    struct machine *machine = &reader->machine;
    const size_t layer = machine->visit_count;
    if (layer >= layers->depth) {
        *holders = (struct mask){0};
        return;
    }
    mask_intersect(holders, &layers->holders[layer]);
    int32_t(*cells)[BLOCK_ROWS] = layers->cells + layer * layer_size(layers) / sizeof *cells;
    for (uint32_t rest = layers->fields; rest != 0; rest &= rest - 1, cells++) {
        const uint32_t field = (uint32_t)__builtin_ctz(rest);
        if (fields >> field & 1) {
            const int64_t passed_ms =
                field == INSTANCE_LEFT ? scene->time_ms - layers->packed_ms : 0;
            widen(reader, *cells, (number)passed_ms, field);
        }
    }
    look_ahead(scene, layers, machine);
}
