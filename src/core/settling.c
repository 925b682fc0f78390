#include "core/settling.h"

void settling_interpret_watched(struct runner *runner, const struct program *program) {
    const struct scene *scene = runner->scene;
    const struct watch *watch = &scene->roster.table.watch;
    struct machine *machine = &runner->own.machine;
    for (uint32_t i = 0; watch->changing != NULL && i < program->size; i++) {
        const struct instruction *instruction = &program->code[i];
        bool judges = instruction->opcode == OP_JUDGE;
        if (judges || instruction->opcode == OP_STORE || instruction->opcode == OP_ACCUMULATE) {
            const uint32_t *columns = judges ? scene->binding.states : scene->binding.stats;
            watch_notify(watch, columns[instruction->target], machine->first_row);
        }
    }
    if (!program->writes_life || scene->observer == NULL) {
        runner->own.interpret(machine, program);
        return;
    }
    machine_watch_life(machine, true);
    life_watch_begin(&runner->life_watch, &runner->own);
    runner->own.interpret(machine, program);
    machine_watch_life(machine, false);
    if ((machine->stored_columns >> scene->binding.rules->life.stat % 64 & 1) == 0) {
        return;
    }
    // A pulse's amounts have no cause of their own.
    uint32_t cause = runner->cause != 0 ? runner->cause : scene->binding.names[LABEL_BOUNDS];
    life_watch_end(&runner->life_watch, &runner->own, cause, runner->is_command);
}

void settling_run_rule(struct runner *runner, const struct rule_definition *rule) {
    const struct rules *rules = runner->scene->binding.rules;
    const struct program *program = &rule->program;
    struct machine *machine = &runner->own.machine;
    runner->cause = binding_name(&runner->scene->binding, &rule->heading);
    machine->stored_columns = 0;
    settling_interpret(runner, program);
    settling_note_suspect(runner, program);
    settling_ask(runner, rules->settling_reads_dice ? &program->settles : &program->sure_settles);
    for (uint64_t bits = machine->stored_columns; bits != 0; bits &= bits - 1) {
        for (uint32_t stat = (uint32_t)__builtin_ctzll(bits); stat < rules->counts[KIND_STAT];
             stat += 64) {
            const struct step_set *reached = &rules->stats[stat].set.settles;
            for (size_t word = 0; word < runner->step_words; word++) {
                runner->pending.words[word] |= reached->words[word] & program->settles.words[word];
            }
        }
    }
}

static void queue_state_reaction(struct runner *runner, const struct state_definition *state,
                                 size_t row, bool holds) {
    const struct reaction reaction = {holds ? &state->on_enter : &state->on_leave, (uint32_t)row,
                                      binding_name(&runner->scene->binding, &state->heading),
                                      reader_source(&runner->own, row % BLOCK_ROWS)};
    if (reaction.program->size > 0) {
        scene_react(runner->scene, &reaction);
    }
}

// `place` is a bit of the machine's changed words.
static void announce_word(struct runner *runner, size_t place) {
    const struct machine *machine = &runner->own.machine;
    struct scene *scene = runner->scene;
    const struct rules *rules = scene->binding.rules;
    const size_t index = place / MASK_WORDS;
    const size_t first_row = machine->first_row + place % MASK_WORDS * 64;
    const struct state_definition *state = &rules->states[index];
    const uint32_t name = binding_name(&scene->binding, &state->heading);
    const uint64_t holders = scene->binding.flags[FLAG_FIRST_STATE + index][first_row / 64];
    uint64_t lanes = machine->changes[index].words[place % MASK_WORDS];
    do {
        const size_t lane = (size_t)__builtin_ctzll(lanes);
        const bool holds = holders >> lane & 1;
        scene_record_row(scene, holds ? EVENT_STATE_ENTERED : EVENT_STATE_LEFT, first_row + lane,
                         name);
        if (rules->has_reactions) {
            queue_state_reaction(runner, state, first_row + lane, holds);
        }
        lanes &= lanes - 1;
    } while (lanes != 0);
}

static void announce_states(struct runner *runner) {
    uint64_t *changed = runner->own.machine.changed_words;
    const size_t end = (size_t)runner->scene->binding.rules->counts[KIND_STATE] * MASK_WORDS;
    for (size_t first = 0; first < end; first += 64) {
        for (uint64_t words = changed[first / 64]; words != 0; words &= words - 1) {
            announce_word(runner, first + (size_t)__builtin_ctzll(words));
        }
        changed[first / 64] = 0;
    }
}

// Clamps stats and judges states. Returns whether life needs judging.
static bool run_steps(struct runner *runner) {
    const struct rules *rules = runner->scene->binding.rules;
    uint64_t *pending = runner->pending.words;
    uint32_t life_step = rules->step_count - 1;
    bool judges_life = rules->always_judges_life || bit_get(pending, life_step);
    const bool is_saving = runner->scene->roster.table.watch.changing != NULL;
    const struct program *steps = rules->steps;
    interpreter *interpret = runner->own.interpret;
    uint64_t size = 0;
    bit_put(pending, life_step, false);
    runner->cause = runner->suspect_count == 1 ? runner->suspect : 0;
    for (size_t word = 0; word < runner->step_words; word++) {
        for (uint64_t bits = pending[word] & rules->busy_steps.words[word]; bits != 0;
             bits &= bits - 1) {
            const struct program *step = &steps[word * 64 + (size_t)__builtin_ctzll(bits)];
            size += step->size;
            if (is_saving || step->writes_life) {
                settling_interpret_watched(runner, step);
            } else {
                interpret(&runner->own.machine, step);
            }
        }
        pending[word] = 0;
    }
    if (size > 0) {
        settling_count_work(runner, size);
        announce_states(runner);
    }
    return judges_life;
}

// Takes the life stat of those who have been killed to its minimum.
static void empty_life_of_killed(struct runner *runner) {
    struct machine *machine = &runner->own.machine;
    struct binding *binding = &runner->scene->binding;
    const struct mask selected = machine->masks[MASK_ACTIVE];
    if (!rules_have_life(binding->rules)) {
        return;
    }
    FOR_EACH_LANE(lane, &runner->killed) {
        machine_select_row(machine, machine->first_row + lane);
        binding->variables[0] = -NUMBER_MAX;
        runner->cause = runner->culprits[lane].cause;
        settling_interpret(runner, &binding->rules->stats[binding->rules->life.stat].set);
    }
    settling_ask(runner, &binding->rules->stats[binding->rules->life.stat].set.settles);
    machine_select(machine, machine->first_row, &selected);
}

// Those who have been killed, have gone to the life stat's minimum, or have been raised from it.
// False if there are none.
static inline bool find_life_changes(struct runner *runner, struct mask *changed) {
    const struct rules *rules = runner->scene->binding.rules;
    struct machine *machine = &runner->own.machine;
    const struct table *table = &runner->scene->roster.table;
    const struct mask *downed = table_flags(table, BUILT_IN_DOWNED, machine->first_row);
    const struct mask *dead = table_flags(table, BUILT_IN_DEAD, machine->first_row);
    machine->answer = (struct mask){0};
    settling_interpret(runner, &rules->steps[rules->step_count - 1]);
    uint64_t any = 0;
    *changed = (struct mask){0};
    for (size_t i = machine_first_word(machine); i < machine_end_word(machine); i++) {
        changed->words[i] =
            ((machine->answer.words[i] ^ downed->words[i]) | runner->killed.words[i]) &
            ~dead->words[i] & machine->masks[MASK_ACTIVE].words[i];
        any |= changed->words[i];
    }
    return any != 0;
}

// Those who are about to go down get the `dying` rules first, which may save them.
static void run_dying_rules(struct runner *runner, struct mask *changed) {
    const struct binding *binding = &runner->scene->binding;
    struct machine *machine = &runner->own.machine;
    struct mask falling = *changed;
    roster_leave_out(&runner->scene->roster, BUILT_IN_DOWNED, machine->first_row, &falling);
    for (size_t i = 0; i < MASK_WORDS; i++) {
        falling.words[i] &= ~runner->killed.words[i];
    }
    if (!mask_any(&falling)) {
        return;
    }
    machine_select(machine, machine->first_row, &falling);
    for (uint32_t i = 0; i < binding->rules->on[TRIGGER_DYING].count; i++) {
        settling_run_rule(runner, binding->rules->on[TRIGGER_DYING].rules[i]);
    }
    if (runner->has_killed) {
        empty_life_of_killed(runner);
    }
    (void)run_steps(runner);
    machine_select(machine, machine->first_row, changed);
    (void)find_life_changes(runner, changed);
}

static int64_t downed_time_ms(const struct runner *runner, size_t row) {
    const struct life_definition *life = &runner->scene->binding.rules->life;
    if (life->downed_time.size > 0) {
        return duration_of(*reader_run(runner->reader, row, &life->downed_time));
    }
    return life->downed_time_ms == DURATION_NEVER ? NEVER : life->downed_time_ms;
}

static void change_life(struct runner *runner, size_t lane, uint32_t suspect) {
    struct scene *scene = runner->scene;
    size_t row = runner->own.machine.first_row + lane;
    bool is_killed = bit_get(runner->killed.words, lane);
    struct culprit culprit = {suspect != 0 ? suspect : scene->binding.names[LABEL_BOUNDS],
                              reader_source(&runner->own, lane)};
    if (!is_killed && roster_is(&scene->roster, row, BUILT_IN_DOWNED)) {
        life_revive(scene, row, culprit.by);
        return;
    }
    culprit = is_killed || bit_get(runner->blamed.words, lane) ? runner->culprits[lane] : culprit;
    int64_t time_ms = is_killed ? 0 : downed_time_ms(runner, row);
    if (time_ms > 0) {
        life_down(scene, row, culprit, time_ms);
    } else {
        life_die(scene, row, culprit);
    }
}

void settle(struct runner *runner) {
    const struct rules *rules = runner->scene->binding.rules;
    struct machine *machine = &runner->own.machine;
    if (runner->has_killed) {
        empty_life_of_killed(runner);
    }
    if (!run_steps(runner) && !runner->has_killed) {
        return;
    }
    uint32_t suspect = runner->cause;
    struct mask changed;
    bool has_changes = find_life_changes(runner, &changed);
    if (has_changes && rules->on[TRIGGER_DYING].count > 0) {
        run_dying_rules(runner, &changed);
        has_changes = mask_any(&changed);
    }
    if (has_changes) {
        FOR_EACH_LANE(lane, &changed) {
            change_life(runner, lane, suspect);
        }
        machine_select(machine, machine->first_row, &changed);
        settling_ask(runner, &rules->all_steps);
        (void)run_steps(runner);
        runner->killed = (struct mask){0};
    }
    runner->has_killed = false;
    runner->blamed = (struct mask){0};
}
