// Makes every program of a rule set.
#include "rules/check.h"
#include "rules/compiler.h"
#include "rules/constants.h"
#include "rules/modifier_plan.h"
#include "rules/warnings.h"

#include <stdlib.h>

static bool finish_question(struct compiler *compiler, const struct heading *heading,
                            struct program *program) {
    return compiler_finish_counted(compiler, heading, program, &compiler->questions_size);
}

static void lower_body(struct lowering *lowering, const struct body_syntax *body,
                       struct operand mask) {
    struct environment environment = {mask};
    environment.mask = lower_those_where(lowering, body->condition, mask, &environment);
    size_t skip = lowering_skip(lowering, environment.mask);
    lower_lines(lowering, body->lines, environment);
    build_skip_end(&lowering->builder, skip);
}

static bool compile_reaction(struct compiler *compiler, const struct heading *heading,
                             const struct body_syntax *body, struct program *program) {
    compiler->rules->has_reactions |= body->lines != NULL;
    lower_body(compiler->lowering, body, ACTIVE);
    return compiler_finish(compiler, heading, program);
}

static bool compile_probe(struct compiler *compiler, const struct heading *heading,
                          const struct body_syntax *body, struct probe *probe) {
    struct lowering *lowering = compiler->lowering;
    struct operand changes[MAX_STATS] = {0};
    uint32_t stats[MAX_STATS];
    lowering->program.changes = changes;
    lowering->program.ignores_averages = true;
    struct dry_run run = lowering_begin_dry(lowering, &body->dependent.uses);
    lower_body(lowering, body, ACTIVE);
    lowering_end_dry(lowering, run);
    lowering->program.changes = NULL;
    for (uint32_t stat = 0; stat < compiler->rules->counts[KIND_STAT]; stat++) {
        if (changes[stat].kind != OPERAND_NONE) {
            stats[probe->count++] = stat;
            build_result(compiler->builder, build_hold(compiler->builder, changes[stat]));
        }
    }
    uint32_t *kept = ARENA_NEW(&compiler->rules->arena, uint32_t, probe->count);
    if (kept == NULL) {
        return FAIL_NO_MEMORY(compiler->error);
    }
    probe->stats = memcpy(kept, stats, probe->count * sizeof *stats);
    return finish_question(compiler, heading, &probe->program);
}

static bool compile_stat(struct compiler *compiler, uint32_t index) {
    struct stat_definition *stat = &compiler->rules->stats[index];
    struct lowering *lowering = compiler->lowering;
    const struct operand given = {OPERAND_VARIABLE, 0};
    build_result(compiler->builder, lower_stat(lowering, index, STAT_VALUE));
    build_result(compiler->builder, lower_stat(lowering, index, STAT_MIN));
    build_result(compiler->builder, lower_stat(lowering, index, STAT_MAX));
    if (!compiler_finish(compiler, &stat->heading, &stat->read)) {
        return false;
    }
    if (stat_is_derived(stat)) {
        return true;
    }
    lower_blamed_write(lowering, index, OP_STORE, given, ACTIVE);
    if (!compiler_finish(compiler, &stat->heading, &stat->set)) {
        return false;
    }
    lower_blamed_write(lowering, index, OP_ACCUMULATE, given, ACTIVE);
    if (!compiler_finish(compiler, &stat->heading, &stat->add)) {
        return false;
    }
    lower_pulse_parts(lowering, index);
    return finish_question(compiler, &stat->heading, &stat->amounts);
}

static bool compile_global(struct compiler *compiler, uint32_t index) {
    compiler->rules->globals[index].settles = compiler->order.reach[USE_GLOBAL + index];
    return true;
}

static bool compile_state(struct compiler *compiler, uint32_t index) {
    struct state_definition *state = &compiler->rules->states[index];
    const struct state_syntax *syntax = &compiler->rules->syntax->states[index];
    return compile_reaction(compiler, &state->heading, &syntax->on_enter, &state->on_enter) &&
           compile_reaction(compiler, &state->heading, &syntax->on_leave, &state->on_leave);
}

static bool compile_application(struct compiler *compiler, uint32_t index, struct operand duration,
                                struct program *program) {
    struct application application = {index, .duration = duration, .mask = ACTIVE};
    for (uint32_t i = 0; i < MAX_ARGUMENTS; i++) {
        application.arguments[i] = (struct operand){OPERAND_VARIABLE, i};
    }
    lower_admission(compiler->lowering, &application);
    lower_application(compiler->lowering, &application);
    build_result(compiler->builder, application.mask);
    return compiler_finish(compiler, &compiler->rules->effects[index].heading, program);
}

static bool compile_effect(struct compiler *compiler, uint32_t index) {
    struct effect_definition *effect = &compiler->rules->effects[index];
    const struct effect_syntax *syntax = &compiler->rules->syntax->effects[index];
    const struct heading *heading = &effect->heading;
    effect->settles = compiler->order.reach[USE_EFFECT + index];
    lower_body(compiler->lowering, &syntax->hit, ACTIVE);
    return compiler_finish(compiler, heading, &effect->hit) &&
           compile_probe(compiler, heading, &syntax->hit, &effect->probe) &&
           compile_reaction(compiler, heading, &syntax->on_start, &effect->on_start) &&
           compile_reaction(compiler, heading, &syntax->on_end, &effect->on_end) &&
           compile_application(compiler, index, NO_OPERAND, &effect->apply) &&
           compile_application(compiler, index,
                               (struct operand){OPERAND_VARIABLE, VARIABLE_DURATION},
                               &effect->apply_for);
}

// Whom a stat or a rule acts on, of those that its pulse or tick selects.
static struct operand lower_reached(const struct compiler *compiler, int trigger,
                                    bool while_downed) {
    struct operand downed = {OPERAND_FLAG, FLAG_DOWNED};
    return compiler->rules->on[trigger].reaches_downed && !while_downed
               ? build_logic(compiler->builder, OP_AND_NOT, ACTIVE, downed)
               : ACTIVE;
}

static bool compile_rule(struct compiler *compiler, uint32_t index) {
    struct rules *rules = compiler->rules;
    struct rule_definition *rule = &rules->rules[index];
    const struct trigger_traits *traits = &trigger_traits[rule->trigger];
    const struct body_syntax *body = &rules->syntax->rules[index];
    rules->on[rule->trigger].rules[rules->on[rule->trigger].count++] = rule;
    rules->has_reactions |= traits->is_reaction;
    compiler->lowering->program.runs_for_the_dead = traits->runs_for_the_dead;
    lower_body(compiler->lowering, body,
               lower_reached(compiler, rule->trigger, rule->while_downed));
    return compiler_finish(compiler, &rule->heading, &rule->program) &&
           (!traits->is_periodic || compile_probe(compiler, &rule->heading, body, &rule->probe));
}

static bool compile_action(struct compiler *compiler, uint32_t index) {
    struct action_definition *action = &compiler->rules->actions[index];
    build_result(compiler->builder, lower_do(compiler->lowering, index, NULL, ACTIVE));
    if (!compiler_finish(compiler, &action->heading, &action->program)) {
        return false;
    }
    build_result(compiler->builder, lower_can_do(compiler->lowering, index, NULL, ACTIVE));
    return finish_question(compiler, &action->heading, &action->can);
}

static bool compile_amounts(struct compiler *compiler, int pulse, bool with_cross_affects) {
    struct rules *rules = compiler->rules;
    const struct heading *last = &rules->archetypes[0].heading;
    for (uint32_t i = 0; i < rules->counts[KIND_STAT]; i++) {
        if (rules->stats[i].pulse == pulse && !lowering_is_over_limit(compiler->lowering)) {
            struct operand mask = lower_reached(compiler, pulse, rules->stats[i].while_downed);
            lower_pulse_write(compiler->lowering, i, with_cross_affects, mask);
            last = &rules->stats[i].heading;
        }
    }
    return compiler_finish(compiler, last, &rules->amounts[pulse][with_cross_affects ? 1 : 0]);
}

static bool compile_modifiers(struct compiler *compiler) {
    struct rules *rules = compiler->rules;
    struct modifier *modifier = rules->modifiers =
        ARENA_NEW(&rules->arena, struct modifier, rules->modifier_count);
    bool good = modifier != NULL || FAIL_NO_MEMORY(compiler->error);
    for (const struct modifier_syntax *each = rules->syntax->modifiers; good && each;
         each = each->next) {
        *modifier = each->modifier;
        build_result(compiler->builder,
                     build_hold(compiler->builder,
                                lower_node(compiler->lowering, each->amount, FOR_EVERYONE)));
        good =
            finish_question(compiler, rules_heading(rules, modifier->owner_kind, modifier->owner),
                            &modifier->amount);
        modifier++;
    }
    return good;
}

static bool compile_downed_time(struct compiler *compiler) {
    struct life_definition *life = &compiler->rules->life;
    struct operand seconds =
        lower_number_or(compiler->lowering, compiler->rules->syntax->downed_time, 0, FOR_EVERYONE);
    if (seconds.kind == OPERAND_CONSTANT) {
        life->downed_time_ms =
            number_to_duration_ms(entry_constant(&compiler->builder->entries[seconds.index]));
    } else {
        build_result(compiler->builder, seconds);
    }
    const struct heading heading = {"downed_time", .origin = life->downed_time_source.origin};
    return compiler_finish(compiler, &heading, &life->downed_time);
}

// What programs need to know of the whole rule set.
static bool survey(struct rules *rules, struct error *error) {
    for (uint32_t i = 0; i < rules->counts[KIND_STAT]; i++) {
        struct stat_definition *stat = &rules->stats[i];
        stat->is_computed =
            stat_is_derived(stat) || bit_get(rules->syntax->stats[i].settling.uses.words, USE_TIME);
        if (stat->while_downed && stat->pulse != PULSE_COUNT) {
            rules->on[stat->pulse].reaches_downed = true;
        }
    }
    for (uint32_t i = 0; i < rules->counts[KIND_RULE]; i++) {
        const struct rule_definition *rule = &rules->rules[i];
        rules->on[rule->trigger].reaches_downed |=
            rule->while_downed && trigger_traits[rule->trigger].is_periodic;
    }
    for (size_t trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
        rules->on[trigger].rules =
            ARENA_NEW(&rules->arena, const struct rule_definition *, rules->counts[KIND_RULE]);
        if (rules->on[trigger].rules == NULL) {
            return FAIL_NO_MEMORY(error);
        }
    }
    return true;
}

static bool compile_shared_totals(struct compiler *compiler) {
    struct rules *rules = compiler->rules;
    const struct heading heading = {"modify", .origin = rules->archetypes[0].heading.origin};
    if (!plan_modifiers(rules, compiler->lowering)) {
        return FAIL_NO_MEMORY(compiler->error);
    }
    lower_shared_totals(compiler->lowering);
    return compiler_finish(compiler, &heading, &rules->shared_totals);
}

static bool compile_all(struct compiler *compiler) {
    static bool (*const compilers[KIND_COUNT])(struct compiler *, uint32_t) = {
        [KIND_STAT] = compile_stat,   [KIND_GLOBAL] = compile_global,
        [KIND_STATE] = compile_state, [KIND_EFFECT] = compile_effect,
        [KIND_RULE] = compile_rule,   [KIND_ACTION] = compile_action,
    };
    struct rules *rules = compiler->rules;
    bool good = survey(rules, compiler->error) &&
                constants_evaluate(rules, compiler->lowering, compiler->error) &&
                compile_shared_totals(compiler);
    for (enum definition_kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; good && compilers[kind] != NULL && i < rules->counts[kind]; i++) {
            good = compilers[kind](compiler, i);
        }
    }
    for (int pulse = 0; good && pulse < PULSE_COUNT; pulse++) {
        good = compile_amounts(compiler, pulse, false) && compile_amounts(compiler, pulse, true);
    }
    good = good && compile_modifiers(compiler) && compile_downed_time(compiler) &&
           compile_settling(compiler);
    rules->number_registers = compiler->builder->number_registers;
    rules->mask_registers = compiler->builder->mask_registers;
    rules->result_count = compiler->builder->most_results;
    return good;
}

bool rules_compile(struct rules *rules, const struct dialect *dialect, struct buffer *warnings,
                   struct error *error) {
    struct compiler *compiler = calloc(1, sizeof *compiler);
    if (compiler == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    compiler->rules = rules;
    compiler->error = error;
    bool good =
        rules_check(rules, dialect, error) && dependencies_order(rules, &compiler->order, error);
    compiler->lowering = good ? lowering_create(rules, &compiler->order) : NULL;
    if (compiler->lowering != NULL) {
        compiler->builder = &compiler->lowering->builder;
        good = compile_all(compiler);
    } else if (good) {
        good = FAIL_NO_MEMORY(error);
    }
    if (good) {
        warn_of_idle_rules(rules, warnings);
        warn_of_feedback(rules, &compiler->order, warnings);
    }
    lowering_destroy(compiler->lowering);
    free(compiler);
    return good;
}
