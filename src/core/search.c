#include "core/search.h"

#include "core/state.h"

#include <stdlib.h>

// Instructions, each over a whole block.
enum { MOST_WORK = 100000 };

// The expression is worked out for a whole block when the first of its actors is asked about.
struct search {
    struct reader reader;
    const struct world *world;
    struct arena arena;
    struct query query;
    uint64_t work;
    struct answer {
        bool is_known;
        struct mask matches;
    } * blocks;
};

// Like the world's own reader, but with room for the query.
static bool init_reader(struct search *search) {
    const struct reader *model = search->world->runner->reader;
    struct machine *machine = &search->reader.machine;
    search->reader = (struct reader){
        .scene = model->scene, .interpret = model->interpret, .totals = model->totals};
    if (!machine_init(machine, search->query.number_registers, search->query.mask_registers, 0,
                      0)) {
        return false;
    }
    machine->columns = model->machine.columns;
    machine->flags = model->machine.flags;
    machine->variables = model->machine.variables;
    machine->world = model->machine.world;
    return true;
}

struct search *search_begin(const struct world *world, struct text expression,
                            struct error *error) {
    struct search *search = calloc(1, sizeof *search);
    if (search == NULL) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    search->world = world;
    search->blocks =
        calloc(world->scene->roster.table.rows / BLOCK_ROWS + 1, sizeof *search->blocks);
    if (!rules_compile_query(rules_of(world), expression, &search->arena, &search->query, error) ||
        !((search->blocks != NULL && init_reader(search)) || FAIL_NO_MEMORY(error))) {
        search_end(search);
        return NULL;
    }
    return search;
}

bool search_matches(struct search *search, actor_handle actor) {
    size_t row = row_of(search->world, actor);
    struct answer *answer = &search->blocks[row / BLOCK_ROWS];
    if (!answer->is_known) {
        struct machine *machine = &search->reader.machine;
        size_t first_row = row - row % BLOCK_ROWS;
        size_t count = search->world->scene->roster.table.rows - first_row;
        struct mask rows = {0};
        for (size_t word = 0; word < MASK_WORDS && word * 64 < count; word++) {
            rows.words[word] =
                count - word * 64 >= 64 ? UINT64_MAX : (UINT64_C(1) << count % 64) - 1;
        }
        machine_select(machine, first_row, &rows);
        machine->answer = (struct mask){0};
        search->reader.interpret(machine, &search->query.program);
        *answer = (struct answer){true, machine->answer};
        search->work += search->query.program.size;
    }
    return bit_get(answer->matches.words, row % BLOCK_ROWS);
}

bool search_is_spent(const struct search *search) {
    return search != NULL && search->work > MOST_WORK;
}

void search_end(struct search *search) {
    if (search != NULL) {
        machine_free(&search->reader.machine);
        arena_free(&search->arena);
        free(search->blocks);
        free(search);
    }
}

// Dates are whole seconds, so a second is allowed for, and nobody counts as unseen too soon.
bool actor_is_unseen(const struct world *world, actor_handle actor, int64_t age_ms) {
    int64_t seen_s = world->scene->roster.table.columns[BUILT_IN_SEEN].words[row_of(world, actor)];
    return !is_in_play(world, actor) &&
           (age_ms == 0 || (seen_s != 0 && (world->date_unix_s - seen_s - 1) * 1000 >= age_ms));
}
