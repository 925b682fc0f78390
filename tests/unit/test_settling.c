// A rule asks only for the steps of settling that its stores reach. Nobody may be able to tell.
#include "game.h"

#include <stdio.h>

#define PLAIN NO_PRESET "food_interval = 1s\n[input.asks]\n"

// The machine notes a store by its column's index modulo 64.
START_TEST(a_store_to_any_stat_is_settled) {
    enum { STATS = 130 };
    char ini[4096] = PLAIN;
    for (int i = 0; i < STATS; i++) {
        (void)snprintf(ini + strlen(ini), sizeof ini - strlen(ini), "[stat.s%d]\n", i);
    }
    (void)snprintf(ini + strlen(ini), sizeof ini - strlen(ini),
                   "[state.high]\nenter = s%d > 0\n[rule.r]\non = food\ndo = if asks: s%d = 1\n",
                   _i, _i);
    struct game game = game_start(ini);
    const uint32_t high = game_index(&game, KIND_STATE, "high");
    const actor_handle ann = game_spawn(&game, "ann", NULL);
    game_advance(&game, 1000);
    EXPECT(!actor_in_state(game.world, ann, high));
    game_set(&game, ann, "asks", 1);
    game_advance(&game, 1000);
    EXPECT(actor_in_state(game.world, ann, high));
    game_stop(&game);
}
END_TEST

// Gives whether ann is lucky after each of 64 pulses. Bob's line is either always or never taken.
static uint64_t luck_beside_bob(double bob_asks) {
    struct game game = game_start(PLAIN "[stat.coins]\n[stat.rolled]\n"
                                        "[action.win]\nrequire = coins > 1000\n"
                                        "[action.gamble]\ndo = if chance(0.5): win()\n"
                                        "[state.lucky]\nenter = can(gamble())\n"
                                        "[rule.r]\non = food\ndo = rolled = chance(0.5)\n"
                                        "do = if asks: coins += 1\n");
    const actor_handle ann = game_spawn(&game, "ann", NULL);
    game_set(&game, game_spawn(&game, "bob", NULL), "asks", bob_asks);
    uint64_t luck = 0;
    for (size_t pulse = 0; pulse < 64; pulse++) {
        game_advance(&game, 1000);
        bit_put(&luck, pulse,
                actor_in_state(game.world, ann, game_index(&game, KIND_STATE, "lucky")));
    }
    game_stop(&game);
    return luck;
}

// A roll changes such a state with no store to anything that it names.
START_TEST(a_state_that_reads_the_dice_does_not_depend_on_the_crowd) {
    const uint64_t luck = luck_beside_bob(0);
    EXPECT(luck != 0 && luck != UINT64_MAX);
    ck_assert_uint_eq(luck, luck_beside_bob(1));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_store_to_any_stat_is_settled, 62, 65);
    tcase_add_loop_test(tests, a_store_to_any_stat_is_settled, 127, 130);
    tcase_add_test(tests, a_state_that_reads_the_dice_does_not_depend_on_the_crowd);
}
