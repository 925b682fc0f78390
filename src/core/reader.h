// Runs programs on a scene, and serves what they ask about effects. On its own it runs only those
// that leave the scene as it was; the runner adds what the others need.
#pragma once

#include "core/effects.h"

struct reader {
    struct machine machine; // first, so that the machine's calls can find their reader
    // Not const, since asking whether an action would be done may try effects on copied instances.
    struct scene *scene;
    interpreter *interpret;
    const uint32_t *rows; // by lane, if the machine runs on copies of actors
    // Who is behind the program that is running: for each lane if `sources` is given, else `by`.
    const uint32_t *sources;
    uint32_t by;
    size_t failed_trials;         // that are open, and had no memory
    struct shared_totals *totals; // NULL if the rules have none
    const struct layers *layers;  // that the visit under way reads; may be NULL
    uint32_t visited[BLOCK_ROWS]; // the link that each other lane's visit has reached
};

// All but `emit`, `drain` and `kill`. Its `blame` does nothing.
extern const struct world_calls reader_calls;

static inline size_t reader_row(const struct reader *reader, size_t lane) {
    return reader->rows != NULL ? reader->rows[lane] : reader->machine.first_row + lane;
}

static inline uint32_t reader_source(const struct reader *reader, size_t lane) {
    return reader->sources != NULL ? reader->sources[lane] : reader->by;
}

// What a program is applying to a lane, or looking for.
static inline struct effect_request reader_request(const struct reader *reader, uint32_t effect,
                                                   size_t lane) {
    const struct machine *machine = &reader->machine;
    const struct effect_definition *definition = &reader->scene->binding.rules->effects[effect];
    struct effect_request request = {
        reader_row(reader, lane), effect, reader_source(reader, lane),
        .locked = definition->replace_when.text != NULL ? machine->locked : NULL};
    for (uint32_t i = 0; i < definition->parameters.count; i++) {
        request.arguments[i] =
            machine_field(machine, BANK_APPLIED, INSTANCE_FIRST_ARGUMENT + i)[lane];
    }
    return request;
}

static inline const struct instance *reader_match(const struct reader *reader, uint32_t effect,
                                                  size_t lane) {
    const struct effect_request request = reader_request(reader, effect, lane);
    return effect_match(reader->scene, &request);
}

// For `rules`, which the scene need not be bound to yet.
bool reader_init(struct reader *reader, struct scene *scene, const struct rules *rules,
                 interpreter *interpret);
void reader_free(struct reader *reader);
// Gives the program's results, which are valid until the next run.
const number *reader_run(struct reader *reader, size_t row, const struct program *program);
// The same for a program that reads `dt`, or an instance's own values. `instance` may be NULL.
const number *reader_run_with(struct reader *reader, size_t row, const struct program *program,
                              int64_t dt_ms, const struct instance *instance);
