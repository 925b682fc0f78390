#include "core/visits.h"

#include "core/packing.h"

void visit_stacks(struct machine *machine, uint32_t effect, number *stacks) {
    const struct reader *reader = (const struct reader *)machine;
    const struct scene *scene = reader->scene;
    const struct roster *roster = &scene->roster;
    uint32_t column = scene->binding.effects[effect];
    if (!roster->table.columns[column].has_stacked) {
        return;
    }
    struct mask holders;
    memcpy(&holders, machine->flags[FLAG_FIRST_EFFECT + effect] + machine->first_row / 64,
           sizeof holders);
    mask_intersect(&holders, &machine->masks[MASK_ACTIVE]);
    FOR_EACH_LANE(lane, &holders) {
        uint32_t sum = 0;
        FOR_EACH_INSTANCE_OF(instance, &roster->instances, reader_row(reader, lane), column) {
            sum += instance->stacks;
        }
        stacks[lane] = sum * NUMBER_ONE;
    }
}

// The link to a holder's next instance in a visit, or 0.
static inline uint32_t find_visited(const struct reader *reader, uint32_t effect,
                                    enum visit_kind kind, size_t lane) {
    const struct instances *instances = &reader->scene->roster.instances;
    const struct instance *pool = instances->pool;
    const uint32_t column = reader->scene->binding.effects[effect];
    if (kind == VISIT_NEXT) {
        uint32_t link = pool[reader->visited[lane]].next;
        return link != 0 && pool[link].column == column ? link : 0;
    }
    if (kind == VISIT_FIRST) {
        uint32_t link = instances_first(instances, reader_row(reader, lane));
        while (link != 0 && pool[link].column != column) {
            link = pool[link].next;
        }
        return link;
    }
    const struct instance *match = reader_match(reader, effect, lane);
    return match != NULL ? (uint32_t)(match - pool) : 0;
}

// Moves each holder on, and lists the lanes of those who still have an instance.
__attribute__((always_inline)) static inline size_t
step_visit(struct reader *reader, uint32_t effect, enum visit_kind kind, struct mask *holders,
           uint16_t *lanes) {
    size_t count = 0;
    for (size_t word = 0; word < MASK_WORDS; word++) {
        uint64_t finished = 0;
        for (uint64_t bits = holders->words[word]; bits != 0; bits &= bits - 1) {
            const size_t lane = word * 64 + (size_t)__builtin_ctzll(bits);
            const uint32_t link = find_visited(reader, effect, kind, lane);
            reader->visited[lane] = link;
            lanes[count] = (uint16_t)lane;
            count += link != 0;
            finished |= bits & -bits & -(uint64_t)(link == 0);
        }
        holders->words[word] ^= finished;
    }
    return count;
}

// A field at a time, so that what is the same for all is worked out once.
static void walk_chains(struct reader *reader, uint32_t effect, enum visit_kind kind,
                        uint32_t fields, struct mask *holders) {
    const struct machine *machine = &reader->machine;
    const struct scene *scene = reader->scene;
    const struct instance *pool = scene->roster.instances.pool;
    uint16_t lanes[BLOCK_ROWS];
    const size_t count = kind == VISIT_NEXT ? step_visit(reader, effect, VISIT_NEXT, holders, lanes)
                                            : step_visit(reader, effect, kind, holders, lanes);
    for (; fields != 0; fields &= fields - 1) {
        const uint32_t field = (uint32_t)__builtin_ctz(fields);
        number *out = machine_field(machine, BANK_VISITED, field);
        if (field >= INSTANCE_FIRST_ARGUMENT) {
            const struct argument_key key =
                argument_key_of(scene, effect, field - INSTANCE_FIRST_ARGUMENT);
            for (const uint16_t *lane = lanes; lane < lanes + count; lane++) {
                out[*lane] = instance_argument_by(scene, &pool[reader->visited[*lane]], key);
            }
            continue;
        }
        for (const uint16_t *lane = lanes; lane < lanes + count; lane++) {
            out[*lane] = instance_field(scene, &pool[reader->visited[*lane]], effect,
                                        scene_now(scene, reader_row(reader, *lane)), field);
        }
    }
}

void visit_instances(struct machine *machine, uint32_t effect, enum visit_kind kind,
                     uint32_t fields, struct mask *holders) {
    struct reader *reader = (struct reader *)machine;
    if (kind != VISIT_NEXT) {
        bool is_wide = (machine->end_group - machine->first_group) * GROUP_ROWS >= FEWEST_PACKED;
        reader->layers = is_wide && kind == VISIT_FIRST && reader->rows == NULL
                             ? packing_prepare(reader->scene, machine->first_row, effect, fields)
                             : NULL;
    }
    const struct layers *layers = reader->layers;
    if (layers == NULL) {
        walk_chains(reader, effect, kind, fields, holders);
        return;
    }
    struct mask loose;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        loose.words[i] = holders->words[i] & ~layers->packed.words[i];
        holders->words[i] ^= loose.words[i];
    }
    packing_read(reader, layers, fields, holders);
    if (mask_any(&loose)) {
        walk_chains(reader, effect, kind, fields, &loose);
    }
    for (size_t i = 0; i < MASK_WORDS; i++) {
        holders->words[i] |= loose.words[i];
    }
}
