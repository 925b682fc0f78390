// Hits that run out of turn give what they would have given in it.
#include "game.h"

#include <stdio.h>

enum { CROWD = 1100 };

#define BITES                                                                      \
    NO_PRESET "stamina_interval = 700ms\n[stat.health]\nstart = 100\n"             \
              "min = 0\nmax = 100\n[life]\nstat = health\n[state.hurt]\n"          \
              "enter = health <= 25\n[effect.venom]\nperiod = 1s\nduration = 9s\n" \
              "do = health -= 7\n[effect.cut]\nperiod = 300ms\ninstances = 2\n"    \
              "do = if venom: health -= random(0, 2)\ndo = if chance(0.01): remove(venom)\n"

static struct game bitten_crowd(void) {
    struct game game = game_start(BITES);
    actor_handle actors[CROWD];
    for (int i = 0; i < CROWD; i++) {
        char id[16];
        (void)snprintf(id, sizeof id, "a%d", i);
        actors[i] = game_spawn(&game, id, NULL);
        game_set(&game, actors[i], "health", 30 + i % 71);
    }
    for (int phase = 0; phase < 100; phase++) {
        for (int i = phase; i < CROWD; i += 100) {
            game_apply(&game, actors[i], "venom");
            game_apply(&game, actors[i * 7 % CROWD / 2], "cut");
        }
        game_advance(&game, 7);
    }
    return game;
}

// With no budget, each call runs one instant, so nothing runs ahead of the clock.
START_TEST(a_world_that_stops_early_is_where_one_that_steps_is) {
    static const uint64_t budgets[] = {5000, 100000, UNLIMITED_WORK};
    struct game stepping = bitten_crowd();
    struct game running = bitten_crowd();
    while (world_time_ms(running.world) < 10000) {
        MUST(&running, world_advance(running.world, 10000, budgets[_i], &running.error));
        const int64_t reached_ms = world_time_ms(running.world);
        while (world_time_ms(stepping.world) < reached_ms) {
            MUST(&stepping, world_advance(stepping.world, reached_ms, 0, &stepping.error));
        }
        ck_assert(strcmp(game_events(&running, NULL), game_events(&stepping, NULL)) == 0);
        ck_assert_uint_eq(world_hash(running.world), world_hash(stepping.world));
    }
    ck_assert_uint_gt(world_census(running.world).downed + world_census(running.world).dead, 0);
    game_stop(&stepping);
    game_stop(&running);
}
END_TEST

struct witness {
    struct game *game;
    struct buffer notes;
};

static void ignore_event(void *context, enum event_type type, uint64_t id) {
    (void)context, (void)type, (void)id;
}

static void note_harm(void *context, const struct life_change *change) {
    struct witness *witness = context;
    buffer_printf(&witness->notes, "%d %.*s %g; ", (int)world_time_ms(witness->game->world),
                  (int)change->cause.size, change->cause.data, number_to_double(change->amount));
}

START_TEST(an_observer_hears_of_each_hit_at_its_own_time) {
    struct game game = game_start(BITES);
    struct witness witness = {&game};
    const struct world_observer observer = {&witness, ignore_event, note_harm};
    game_apply(&game, game_spawn(&game, "ann", NULL), "venom");
    game_advance(&game, 120);
    actor_handle bob = game_spawn(&game, "bob", NULL);
    game_set(&game, bob, "health", 35);
    game_apply(&game, bob, "venom");
    (void)game_events(&game, NULL);
    world_observe(game.world, &observer);
    game_advance(&game, 2000);
    ck_assert_str_eq(buffer_string(&witness.notes),
                     "1000 venom -7; 1120 venom -7; 2000 venom -7; 2120 venom -7; ");
    EXPECT_CONTAINS(game_events(&game, NULL), "2120 bob state_entered hurt");
    ck_assert_double_eq(game_get(&game, bob, "health"), 21);
    buffer_free(&witness.notes);
    game_stop(&game);
}
END_TEST

// The result depends on the order of an actor's hits. With `more` to give an event, each runs in
// its turn.
#define AILMENTS(more)                                                                    \
    NO_PRESET "stamina_interval = 1s\n[stat.health]\nstart = 100\nmin = 0\n[life]\n"      \
              "stat = health\ndowned_time = 1s\n[state.hurt]\nenter = health < 60\n"      \
              "on_enter = apply(cut(1), 2), apply(salve)\n"                               \
              "[effect.salve]\nperiod = 200ms\nduration = 1s\ndo = health += 3" more "\n" \
              "[effect.cut]\nargs = depth\nperiod = 200ms\ninstances = 4\n"               \
              "do = health = health * 0.98 - depth * left / 9" more "\n"                  \
              "[effect.fever]\nperiod = 330ms\nwhile_downed = true\nmax_stacks = 3\n"     \
              "do = health = health * 1.01 - stacks" more "\n"

// A command, which may be refused.
static void meddle(struct game *game, const char *id, struct chance dice) {
    struct world *world = game->world;
    actor_handle actor = actor_find(world, text_of(id));
    enum spawn_result result = 0;
    bool done = false;
    const uint32_t choice = roll(&dice, 10);
    const uint32_t effect = roll(&dice, 3);
    if (actor == NO_ACTOR || choice < 2) {
        (void)actor_spawn(world, text_of(id), 0, &actor, &result, &game->error);
    } else if (choice == 2) {
        (void)actor_end_play(world, actor, effect > 0 ? END_QUIT : END_DESTROYED, &game->error);
    } else if (choice == 3) {
        (void)actor_set_paused(world, actor, effect == 0, &game->error);
    } else if (choice == 4) {
        (void)actor_remove_effect(world, actor, effect, &done, &game->error);
    }
    for (uint32_t count = choice < 4 ? 0 : 1 + roll(&dice, 2); count > 0; count--) {
        const number depth = roll(&dice, 5) * NUMBER_ONE;
        const struct application application = {effect, 100 * (1 + (int64_t)roll(&dice, 40)),
                                                &depth,
                                                effect == game_index(game, KIND_EFFECT, "cut")};
        (void)actor_apply_effect(world, actor, application, &done, &game->error);
    }
}

START_TEST(hits_give_the_same_whether_or_not_they_are_quiet) {
    struct chance dice = {_i};
    struct game games[] = {game_start(AILMENTS("")), game_start(AILMENTS(", emit(hit)"))};
    for (int step = 0; step < 80; step++) {
        for (uint32_t i = 0; i < CROWD; i++) {
            const struct number_text id = integer_format(i);
            const struct chance own = {roll(&dice, UINT32_MAX)};
            if (step < 3 || roll(&dice, 8) == 0) {
                meddle(&games[0], id.string, own);
                meddle(&games[1], id.string, own);
            }
            actor_handle a = actor_find(games[0].world, text_of(id.string));
            actor_handle b = actor_find(games[1].world, text_of(id.string));
            EXPECT(a == NO_ACTOR ||
                   actor_stat(games[0].world, a, 0) == actor_stat(games[1].world, b, 0));
        }
        EXPECT(world_next_due_ms(games[0].world) == world_next_due_ms(games[1].world));
        const int64_t span_ms = (int64_t)roll(&dice, 30) * (step % 2 == 0 ? 10 : 7);
        for (size_t i = 0; i < COUNT_OF(games); i++) {
            game_advance(&games[i], span_ms);
            MUST(&games[i], world_validate(games[i].world, &games[i].error));
        }
    }
    game_stop(&games[0]);
    game_stop(&games[1]);
}
END_TEST

START_TEST(a_hit_that_has_been_called_off_is_not_due_and_does_not_land) {
    struct game game = game_start(NO_PRESET "stamina_interval = 1s\n[stat.health]\n"
                                            "[effect.venom]\nperiod = 100ms\ndo = health -= 1\n");
    actor_handle ann = game_spawn(&game, "ann", NULL);
    actor_handle bob = game_spawn(&game, "bob", NULL);
    bool removed = false;
    game_apply(&game, bob, "venom");
    for (int i = 0; i < 1000; i++) {
        game_apply(&game, ann, "venom");
        MUST(&game, actor_remove_effect(game.world, ann, 0, &removed, &game.error));
    }
    game_apply(&game, ann, "venom");
    game_advance(&game, 250);
    ck_assert_double_eq(game_get(&game, ann, "health"), -2);
    MUST(&game, actor_remove_effect(game.world, ann, 0, &removed, &game.error));
    ck_assert_int_eq(world_next_due_ms(game.world), 300);
    game_end(&game, bob, END_QUIT);
    ck_assert_int_eq(world_next_due_ms(game.world), 1000);
    game_stop(&game);
}
END_TEST

// The pulse starts each younger instance at an instant at which the older ones have yet to hit.
START_TEST(instances_that_come_to_be_due_together_hit_oldest_first) {
    struct game game = game_start(NO_PRESET "[stat.digits]\n[rule.again]\non = food\n"
                                            "do = apply(mark(mark + 1))\n[effect.mark]\nargs = n\n"
                                            "instances = 9\nperiod = 1s\n"
                                            "do = digits = digits * 10 + n\n");
    actor_handle ann = game_spawn(&game, "ann", NULL);
    game_advance(&game, 4000);
    ck_assert_double_eq(game_get(&game, ann, "digits"), 112123);
    game_stop(&game);
}
END_TEST

// The queue keeps only the low 32 bits of a time.
START_TEST(hits_keep_their_rhythm_over_months) {
    struct game game =
        game_start(NO_PRESET "use_subsystem_timers = false\n[stat.fast]\n[stat.slow]\n"
                             "[effect.a]\nperiod = 576h\ndo = fast += 1\n"
                             "[effect.b]\nperiod = 1440h\ndo = slow += 1\n");
    actor_handle ann = game_spawn(&game, "ann", NULL);
    game_apply(&game, ann, "a");
    game_apply(&game, ann, "b");
    game_advance(&game, INT64_C(240) * 86400000);
    ck_assert_double_eq(game_get(&game, ann, "fast"), 10);
    ck_assert_double_eq(game_get(&game, ann, "slow"), 4);
    ck_assert_int_eq(world_next_due_ms(game.world), INT64_C(264) * 86400000);
    game_stop(&game);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_world_that_stops_early_is_where_one_that_steps_is, 0, 3);
    tcase_add_loop_test(tests, hits_give_the_same_whether_or_not_they_are_quiet, 0, 4);
    tcase_add_test(tests, a_hit_that_has_been_called_off_is_not_due_and_does_not_land);
    tcase_add_test(tests, instances_that_come_to_be_due_together_hit_oldest_first);
    tcase_add_test(tests, hits_keep_their_rhythm_over_months);
    tcase_add_test(tests, an_observer_hears_of_each_hit_at_its_own_time);
}
