#include "core/survey.h"

#include "core/state.h"

// For fewer, a run over the block could cost more than a run for each.
enum { FEWEST_READ_TOGETHER = 8 };

bool actor_is_in_play(const struct world *world, actor_handle actor) {
    return is_live_handle(world, actor) && is_in_play(world, actor);
}

void survey_begin(struct survey *survey, const struct world *world) {
    survey->world = world;
    survey->count = 0;
}

void survey_add(struct survey *survey, actor_handle actor) {
    assert(survey->count < MOST_SURVEYED);
    survey->rows[survey->count++] = row_of(survey->world, actor);
}

// Of the actors from `start` on whose rows are in one group of `size`.
static inline size_t end_of_run(const struct survey *survey, size_t start, size_t size) {
    size_t end = start + 1;
    while (end < survey->count && survey->rows[end] / size == survey->rows[start] / size) {
        end++;
    }
    return end;
}

// The rows are of one block.
static void compute(struct reader *reader, const struct program *program, const size_t *rows,
                    size_t count, number *values) {
    if (count < FEWEST_READ_TOGETHER) {
        for (size_t i = 0; i < count; i++) {
            values[i] = *reader_run(reader, rows[i], program);
        }
        return;
    }
    number by_lane[BLOCK_ROWS];
    struct mask lanes = {0};
    for (size_t i = 0; i < count; i++) {
        bit_put(lanes.words, rows[i] % BLOCK_ROWS, true);
    }
    machine_select(&reader->machine, rows[0] - rows[0] % BLOCK_ROWS, &lanes);
    reader->machine.first_results = by_lane;
    reader->interpret(&reader->machine, program);
    reader->machine.first_results = NULL;
    for (size_t i = 0; i < count; i++) {
        values[i] = by_lane[rows[i] % BLOCK_ROWS];
    }
}

void survey_stat(const struct survey *survey, uint32_t stat, number *values) {
    const struct world *world = survey->world;
    const struct stat_definition *definition = &rules_of(world)->stats[stat];
    const size_t *rows = survey->rows;
    if (!definition->is_computed) {
        const number *column = world->scene->binding.columns[stat];
        for (size_t i = 0; i < survey->count; i++) {
            values[i] = column[rows[i]];
        }
        return;
    }
    for (size_t first = 0, end = 0; first < survey->count; first = end) {
        end = end_of_run(survey, first, BLOCK_ROWS);
        compute(world->runner->reader, &definition->read, rows + first, end - first,
                values + first);
    }
}

void survey_lives(const struct survey *survey, uint64_t *lives) {
    const struct roster *roster = &survey->world->scene->roster;
    for (size_t i = 0; i < survey->count; i++) {
        size_t row = survey->rows[i];
        lives[i] = roster_is(roster, row, BUILT_IN_DEAD) ? LIFE_DEAD : LIFE_ALIVE;
        lives[i] = roster_is(roster, row, BUILT_IN_DOWNED) ? LIFE_DOWNED : lives[i];
    }
}

// Few actors are in any one state, so most words of flags are zero.
void survey_states(const struct survey *survey, uint32_t first, uint32_t count, uint64_t *states) {
    assert(count <= MOST_SURVEYED_STATES);
    const size_t *rows = survey->rows;
    memset(states, 0, survey->count * sizeof *states);
    for (size_t start = 0, end = 0; start < survey->count; start = end) {
        end = end_of_run(survey, start, 64);
        for (uint32_t state = 0; state < count; state++) {
            uint64_t word = survey->world->scene->binding
                                .flags[FLAG_FIRST_STATE + first + state][rows[start] / 64];
            for (size_t i = start; word != 0 && i < end; i++) {
                states[i] |= (word >> rows[i] % 64 & 1) << state;
            }
        }
    }
}
