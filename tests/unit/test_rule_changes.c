// A reload carries state over by name, retires what the new rules lack, and restores it later.
#include "game.h"

#define BASE NO_PRESET "[stat.hp]\nstart = 50\nmin = 0\n"
#define LIFE "[life]\nstat = hp\ndowned_time = 5s\n"
#define THIRST "[stat.thirst]\nstart = 10\npulse = food\nper_pulse = 1\n"
#define POISON "[effect.poison]\nduration = 10s\nperiod = 2s\ndo = hp -= poison\n"
#define HURT "[state.hurt]\nenter = hp < 20\nleave = hp > 30\n"
#define NIGHT "[global.night]\nstart = 1\n[stat.dark]\nvalue = night\n"

static struct game game;
static actor_handle ann;

static void start(const char *ini) {
    game = game_start(ini);
    ann = game_spawn(&game, "ann", NULL);
    (void)game_events(&game, NULL);
}

static void stop(void) {
    game_stop(&game);
}

// The events that the reload itself brings.
static const char *reload(const char *ini) {
    (void)game_events(&game, NULL);
    game_reload(&game, ini);
    return game_events(&game, NULL);
}

START_TEST(a_stat_is_frozen_while_retired_and_survives_a_save) {
    start(BASE THIRST);
    game_advance(&game, 3000);
    reload(BASE);
    actor_handle bob = game_spawn(&game, "bob", NULL);
    game_advance(&game, 5000);
    game_load_from(&game, &game);
    reload(THIRST BASE);
    ck_assert_double_eq(game_get(&game, ann, "thirst"), 13);
    ck_assert_double_eq(game_get(&game, bob, "thirst"), 10);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 50);
}
END_TEST

START_TEST(a_stat_that_was_derived_for_a_while_has_its_value_again) {
    start(BASE THIRST);
    game_set(&game, ann, "thirst", 33);
    reload(BASE "[stat.thirst]\nvalue = hp * 2\n");
    ck_assert_double_eq(game_get(&game, ann, "thirst"), 100);
    reload(BASE "[input.thirst]\n");
    ck_assert_double_eq(game_get(&game, ann, "thirst"), 33);
}
END_TEST

START_TEST(an_effect_keeps_its_time_and_phase_while_retired) {
    start(BASE POISON);
    game_apply(&game, ann, "poison");
    game_advance(&game, 2500);
    ck_assert_str_eq(reload(BASE), "2500 ann effect_ended poison; ");
    game_advance(&game, 60000);
    ck_assert_str_eq(reload(BASE POISON), "62500 ann effect_started poison; ");
    ck_assert_int_eq(actor_effect_left_ms(game.world, ann, 0), 7500);
    game_advance(&game, 1499);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 49);
    game_advance(&game, 1);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 48);
}
END_TEST

START_TEST(what_is_retired_ends_with_life_as_it_would_have) {
    start(BASE LIFE THIRST POISON "[input.pace]\n");
    game_set(&game, ann, "thirst", 33);
    game_set(&game, ann, "pace", 2);
    game_apply(&game, ann, "poison");
    reload(BASE LIFE);
    game_load_from(&game, &game);
    MUST(&game, actor_kill(game.world, ann, (struct blame){text_of("")}, &game.error));
    MUST(&game, actor_respawn(game.world, ann, &game.error));
    ck_assert_str_eq(reload(BASE LIFE THIRST POISON "[input.pace]\n"), "");
    ck_assert_double_eq(game_get(&game, ann, "thirst"), 10);
    ck_assert_double_eq(game_get(&game, ann, "pace"), 2);
}
END_TEST

START_TEST(a_retired_global_counts_in_the_hash) {
    start(BASE NIGHT);
    game_set_global(&game, "night", 7);
    reload(BASE);
    uint64_t hash = world_hash(game.world);
    ck_assert_uint_eq(world_purge(game.world), 1);
    ck_assert_uint_ne(world_hash(game.world), hash);
}
END_TEST

START_TEST(an_effect_takes_a_lower_stack_limit_and_a_new_period) {
    start(BASE "[effect.poison]\nmax_stacks = 5\n");
    for (int i = 0; i < 4; i++) {
        game_apply(&game, ann, "poison");
    }
    reload(BASE POISON "max_stacks = 2\n");
    game_advance(&game, 2000);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 48);
    ck_assert_int_eq(actor_effect_left_ms(game.world, ann, 0), NEVER);
}
END_TEST

START_TEST(a_state_is_left_when_retired_and_judged_afresh_when_restored) {
    start(BASE HURT);
    game_set(&game, ann, "hp", 10);
    ck_assert_str_eq(reload(BASE), "0 ann state_left hurt; ");
    ck_assert_str_eq(reload(BASE HURT), "0 ann state_entered hurt; ");
    game_set(&game, ann, "hp", 25);
    ck_assert_str_eq(reload(BASE "[state.other]\nenter = 0\n" HURT), "");
    ck_assert(actor_in_state(game.world, ann, game_index(&game, KIND_STATE, "hurt")));
    reload(BASE);
    ck_assert_str_eq(reload(BASE HURT), "");
}
END_TEST

START_TEST(a_global_follows_its_start_until_it_is_set) {
    start(BASE "[global.night]\nstart = 5\n");
    reload(BASE NIGHT);
    ck_assert_double_eq(game_get(&game, ann, "dark"), 1);
    game_set_global(&game, "night", 7);
    reload(BASE);
    game_load_from(&game, &game);
    reload(BASE "[global.first]\n" NIGHT);
    ck_assert_double_eq(game_get(&game, ann, "dark"), 7);
}
END_TEST

START_TEST(an_actor_keeps_a_retired_archetype_and_starts_as_default_meanwhile) {
    start(BASE "[archetype.wolf]\nhp = 20\n");
    actor_handle wolf = game_spawn(&game, "rex", "wolf");
    reload(BASE);
    ck_assert(text_is(actor_status(game.world, wolf).archetype, "wolf"));
    MUST(&game, actor_respawn(game.world, wolf, &game.error));
    ck_assert_double_eq(game_get(&game, wolf, "hp"), 50);
    reload(BASE THIRST "[archetype.bear]\nhp = 90\n[archetype.wolf]\nhp = 30\nthirst = 4\n");
    ck_assert_double_eq(game_get(&game, wolf, "thirst"), 4);
    MUST(&game, actor_respawn(game.world, wolf, &game.error));
    ck_assert_double_eq(game_get(&game, wolf, "hp"), 30);
}
END_TEST

START_TEST(a_parked_actor_settles_under_new_rules_only_when_it_returns) {
    start(BASE);
    actor_handle bob = game_spawn(&game, "bob", NULL);
    game_end(&game, ann, END_QUIT);
    ck_assert_str_eq(reload(BASE "max = 15\n" HURT), "0 bob state_entered hurt; ");
    ck_assert_double_eq(game_get(&game, bob, "hp"), 15);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 50);
    game_spawn(&game, "ann", NULL);
    ck_assert_str_eq(game_events(&game, NULL), "0 ann begin_play; 0 ann state_entered hurt; ");
}
END_TEST

START_TEST(life_is_judged_when_its_section_comes_and_goes) {
    start(BASE);
    game_set(&game, ann, "hp", 0);
    ck_assert_str_eq(reload(BASE LIFE), "0 ann downed bounds; ");
    ck_assert_str_eq(reload(BASE), "0 ann revived; ");
    game_advance(&game, 10000);
    ck_assert_int_eq(actor_status(game.world, ann).life, LIFE_ALIVE);
}
END_TEST

START_TEST(a_purge_forgets_what_is_retired_and_nothing_else) {
    start(THIRST POISON NIGHT BASE);
    game_set(&game, ann, "thirst", 33);
    game_set(&game, ann, "hp", 44);
    game_set_global(&game, "night", 7);
    game_apply(&game, ann, "poison");
    reload(BASE);
    ck_assert_uint_eq(world_purge(game.world), 3);
    ck_assert_double_eq(game_get(&game, ann, "hp"), 44);
    ck_assert_str_eq(reload(BASE THIRST POISON NIGHT), "");
    ck_assert_double_eq(game_get(&game, ann, "thirst"), 10);
    ck_assert_double_eq(game_get(&game, ann, "dark"), 1);
}
END_TEST

#define KEYED                                                               \
    "[table.limb]\ncolumns = flow\nrow = neck, 1\n"                         \
    "[effect.cut]\nargs = depth, where: limb\nkey = where\ninstances = 2\n" \
    "[effect.dose]\nargs = size\nkey = size\ninstances = 2\n"               \
    "[effect.burn]\nkey = source\ninstances = 2\n"                          \
    "[action.maul]\ndo = apply(cut(3, neck)), apply(dose(1.5)), apply(dose(2)), apply(burn)\n"

// The second time, the rules go by loading a save into a world that lacks them.
START_TEST(an_effect_that_is_retired_ends_with_its_keys) {
    start(BASE KEYED);
    bool done = false;
    MUST(&game, actor_act(game.world, ann, 0, NULL, 0, (struct blame){.by = text_of("bob")}, &done,
                          &game.error));
    (void)game_events(&game, NULL);
    if (_i == 0) {
        game_reload(&game, BASE);
    } else {
        struct game saved = game;
        game = game_start(BASE);
        game_load_from(&game, &saved);
        game.last_read = saved.last_read;
        game_stop(&saved);
    }
    ck_assert_str_eq(game_events(&game, NULL),
                     "0 ann effect_ended cut neck; 0 ann effect_ended dose 1.5; "
                     "0 ann effect_ended dose 2; 0 ann effect_ended burn bob; ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, a_stat_is_frozen_while_retired_and_survives_a_save);
    tcase_add_test(tests, a_stat_that_was_derived_for_a_while_has_its_value_again);
    tcase_add_test(tests, an_effect_keeps_its_time_and_phase_while_retired);
    tcase_add_loop_test(tests, an_effect_that_is_retired_ends_with_its_keys, 0, 2);
    tcase_add_test(tests, what_is_retired_ends_with_life_as_it_would_have);
    tcase_add_test(tests, a_retired_global_counts_in_the_hash);
    tcase_add_test(tests, an_effect_takes_a_lower_stack_limit_and_a_new_period);
    tcase_add_test(tests, a_state_is_left_when_retired_and_judged_afresh_when_restored);
    tcase_add_test(tests, a_global_follows_its_start_until_it_is_set);
    tcase_add_test(tests, an_actor_keeps_a_retired_archetype_and_starts_as_default_meanwhile);
    tcase_add_test(tests, a_parked_actor_settles_under_new_rules_only_when_it_returns);
    tcase_add_test(tests, life_is_judged_when_its_section_comes_and_goes);
    tcase_add_test(tests, a_purge_forgets_what_is_retired_and_nothing_else);
}
