// A crowd, whose instances are packed into layers and whose totals are shared, fares exactly as its
// actors do in small worlds, under rules that share nothing.
#include "game.h"

enum { CROWD = 700, WORLDS = 10, STEPS = 60 };

// `more` adds 0. If it reads a stat, the totals cannot be shared.
#define FEASTS(more)                                                                              \
    NO_PRESET "[input.nothing]\n[const]\ngut = 1\n[archetype.ogre]\ngut = 3\n"                    \
              "[table.dish]\ncolumns = worth\nrow = nut, 3\nrow = pie, 20\nrow = ox, 75\n"        \
              "[stat.health]\nstart = 20\nmin = 0\nmax = 20\nper_pulse = healing\n"               \
              "[stat.stamina]\nmin = 0\nmax = 5\nper_pulse = 9\n[stat.healing]\nvalue = -1\n"     \
              "[life]\nstat = health\n[state.strong]\nenter = stamina > 90\n"                     \
              "on_enter = if can(feast(nut, 1, 2)): feast(nut, 1, 2)\n"                           \
              "[effect.meal]\nargs = item: dish, size\ninstances = 5\nmax_stacks = 3\n"           \
              "modify = health.max += gut * item.worth * pow(left / total, 0.3)" more "\n"        \
              "modify = stamina.max += size * item.worth * left / total" more "\n"                \
              "modify = healing += size * stacks\n"                                               \
              "[effect.curse]\nperiod = 300ms\nduration = 4s\ndo = health -= 0.5, stamina += 1\n" \
              "modify = health.max *= 1 - left / 100" more "\n"                                   \
              "[action.fill]\nrequire = stamina.max > 20\ndo = stamina += 1\n"                    \
              "[action.feast]\nargs = item: dish, size, lasts\n"                                  \
              "do = apply(meal(item, size), lasts), fill()\n"

static void eat(struct game *game, actor_handle actor, struct chance *dice) {
    // Some of these do not fit in a cell.
    static const number sizes[] = {1e6, 5e5, 2e6, 1e6, 25e4, 1e6, 1e6, 1e6 / 3, 1e13};
    static const int64_t times_ms[] = {900, 5000, 20000, 60001, 60000, 7777, 1LL << 33, NEVER};
    number arguments[2] = {roll(dice, 3) * NUMBER_ONE};
    arguments[1] = sizes[roll(dice, COUNT_OF(sizes))];
    const struct application meal = {game_index(game, KIND_EFFECT, "meal"),
                                     times_ms[roll(dice, COUNT_OF(times_ms))], arguments, 2};
    bool applied = false;
    (void)actor_apply_effect(game->world, actor, meal, &applied, &game->error);
}

// A command, which may be refused.
static void meddle(struct game *game, const char *id, struct chance dice) {
    struct world *world = game->world;
    struct error *error = &game->error;
    actor_handle actor = actor_find(world, text_of(id));
    enum spawn_result result = 0;
    bool done = false;
    const uint32_t choice = roll(&dice, 8);
    if (actor == NO_ACTOR || choice == 0) {
        (void)actor_spawn(world, text_of(id), roll(&dice, 2), &actor, &result, error);
        for (uint32_t count = roll(&dice, 4); count > 0; count--) {
            eat(game, actor, &dice);
        }
    } else if (choice == 1) {
        (void)actor_end_play(world, actor, roll(&dice, 2) ? END_QUIT : END_DESTROYED, error);
    } else if (choice == 2) {
        (void)actor_set_paused(world, actor, roll(&dice, 2), error);
    } else if (choice == 3) {
        (void)actor_remove_effect(world, actor, game_index(game, KIND_EFFECT, "meal"), &done,
                                  error);
    } else if (choice == 4) {
        const struct application curse = {game_index(game, KIND_EFFECT, "curse"), DEFAULT_DURATION};
        (void)actor_apply_effect(world, actor, curse, &done, error);
    } else {
        eat(game, actor, &dice);
    }
}

static void expect_same_actor(struct game *crowd, struct game *few, const char *id) {
    actor_handle a = actor_find(crowd->world, text_of(id));
    actor_handle b = actor_find(few->world, text_of(id));
    EXPECT((a == NO_ACTOR) == (b == NO_ACTOR));
    for (uint32_t stat = 0; a != NO_ACTOR && stat < world_rules(few->world)->counts[KIND_STAT];
         stat++) {
        EXPECT(actor_stat(crowd->world, a, stat) == actor_stat(few->world, b, stat));
    }
}

START_TEST(a_crowd_fares_as_its_actors_do_apart) {
    struct chance dice = {_i};
    const enum instruction_set set = interpreter_for(_i) != NULL ? _i : ISA_BEST;
    struct game crowd = game_start_with(FEASTS(""), (struct world_options){0, set});
    struct game few[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        few[i] = game_start(FEASTS(" + nothing"));
    }
    ck_assert_uint_eq(world_rules(crowd.world)->shared_total_count, 3);
    ck_assert_uint_eq(world_rules(few[0].world)->shared_total_count, 0);
    for (int step = 0; step < STEPS; step++) {
        for (uint32_t i = 0; i < CROWD; i++) {
            const struct number_text id = integer_format(i);
            expect_same_actor(&crowd, &few[i % WORLDS], id.string);
            const struct chance own = {roll(&dice, UINT32_MAX)};
            if (step % 25 == 0 || roll(&dice, 30) == 0) {
                meddle(&crowd, id.string, own);
                meddle(&few[i % WORLDS], id.string, own);
            }
        }
        const int64_t span_ms = roll(&dice, 600);
        game_advance(&crowd, span_ms);
        for (int i = 0; i < WORLDS; i++) {
            game_advance(&few[i], span_ms);
        }
        if (step == 40) {
            game_reload(&crowd, FEASTS(" + 0"));
            for (int i = 0; i < WORLDS; i++) {
                game_reload(&few[i], FEASTS(" + nothing + 0"));
            }
        }
    }
    game_stop(&crowd);
    for (int i = 0; i < WORLDS; i++) {
        game_stop(&few[i]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_crowd_fares_as_its_actors_do_apart, 0, 4);
}
