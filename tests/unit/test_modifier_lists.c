// Modifiers by constants, which are put in lists, give the bits that they give one by one.
#include "game.h"

enum { CROWD = 600, EFFECTS = 40 };

// With `more` to read a stat, no amount is a constant.
static struct game start_with_buffs(uint64_t seed, const char *more, enum instruction_set set) {
    static const char *const operators[] = {"+=", "-=", "*=", "/=", ">=", "<="};
    static const double sizes[] = {9, 3, 1, 1, 10, 400};
    struct chance dice = {seed};
    struct buffer ini = {0};
    buffer_append_string(&ini, NO_PRESET "[input.nothing]\n[stat.speed]\nvalue = 7\n"
                                         "[stat.health]\nmax = 10\nper_pulse = speed\n"
                                         "[effect.balm]\nperiod = 70ms\ndo = health += speed\n");
    for (int i = 0; i < EFFECTS; i++) {
        buffer_printf(&ini, "[effect.e%d]\nduration = %ds\n", i, 1 + i % 4);
        for (int line = 0; line < 3; line++) {
            static const char *const parts[] = {"speed", "health.max", "health.gain"};
            const uint32_t which = roll(&dice, COUNT_OF(operators));
            const double amount = sizes[which] * (0.5 + roll(&dice, 1000) / 997.0);
            buffer_printf(&ini, "modify = %s %s %.9f%s%s\n", parts[line], operators[which], amount,
                          roll(&dice, 12) == 0 ? " * stacks" : "", more);
        }
    }
    struct game game = game_start_with(buffer_string(&ini), (struct world_options){0, set});
    for (int i = 0; i < CROWD; i++) {
        actor_handle actor = game_spawn(&game, integer_format(i).string, NULL);
        for (uint32_t count = roll(&dice, 12); count > 0; count--) {
            const struct application buff = {roll(&dice, EFFECTS + 1), DEFAULT_DURATION};
            bool applied = false;
            MUST(&game, actor_apply_effect(game.world, actor, buff, &applied, &game.error));
        }
    }
    buffer_free(&ini);
    return game;
}

START_TEST(lists_change_no_bit) {
    const enum instruction_set set = interpreter_for(_i % 4) != NULL ? _i % 4 : ISA_BEST;
    struct game listed = start_with_buffs(_i, "", set);
    struct game single = start_with_buffs(_i, " + nothing", ISA_BASELINE);
    const uint32_t speed = game_index(&listed, KIND_STAT, "speed");
    ck_assert_uint_lt(world_rules(listed.world)->stats[speed].read.size, 2 * EFFECTS);
    ck_assert_uint_gt(world_rules(single.world)->stats[speed].read.size, 2 * EFFECTS);
    for (int step = 0; step < 10; step++) {
        game_advance(&listed, 450);
        game_advance(&single, 450);
        ck_assert_uint_eq(world_hash(listed.world), world_hash(single.world));
    }
    game_stop(&listed);
    game_stop(&single);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, lists_change_no_bit, 0, 8);
}
