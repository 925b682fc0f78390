// The client's calls, on a world in this process.
#include "survival_client.h"

#include "suite.h"

#include <math.h>
#include <stdio.h>

#define OK(call) ((call) == 0 ? (void)0 : ck_abort_msg("%s", survival_client_error_message(client)))

enum { FOOD, HEALTH, LIFE, EFFECTS, SPRINTING };

static const char RULES[] = "[survival]\npreset = none\n"
                            "[stat.food]\nstart = 100\n[stat.health]\nstart = 100\nmin = 0\n"
                            "[input.sprinting]\n[life]\nstat = health\n"
                            "[effect.poison]\nduration = 1s\n";

static survival_client *client;
static survival_player ann;

static survival_client_def make_def(void) {
    survival_client_def def = survival_client_default_def();
    def.rules = RULES;
    def.fields = "food, health, life, effects, sprinting";
    def.inputs = "sprinting";
    return def;
}

static void start(void) {
    survival_client_def def = make_def();
    survival_client_error error;
    client = survival_client_create(&def, &error);
    ck_assert_msg(client != NULL, "%s", error.message);
    OK(survival_client_join(client, "ann", NULL, &ann));
    ck_assert_ptr_null(survival_client_values(client, ann));
    OK(survival_client_update(client, 0));
    while (survival_client_next_event(client, NULL)) {
    }
}

static void stop(void) {
    survival_client_destroy(client);
}

static survival_client_event find_event(survival_client_event_type type) {
    survival_client_event event;
    do {
        ck_assert(survival_client_next_event(client, &event));
    } while (event.type != type);
    return event;
}

START_TEST(one_call_sets_inputs_and_counts_the_news) {
    survival_player gone = SURVIVAL_NO_PLAYER;
    survival_ticket ticket = 0;
    survival_client_news news;
    OK(survival_client_join(client, "bob", NULL, &gone));
    OK(survival_client_leave(client, gone, NULL));
    OK(survival_client_add(client, ann, "food", 0, NULL, &ticket));
    const survival_client_change inputs[] = {{gone, 1, 0}, {ann, 1, 0}, {ann, (double)NAN, 0}};
    OK(survival_client_run_frame(client, inputs, 2, 0, &news));
    ck_assert(news.change_count == 1 && news.result_count == 1 && news.event_count > 0);
    ck_assert(news.results[0].ticket == ticket && news.results[0].number == 100);
    ck_assert(news.changes[0].field == SPRINTING && news.changes[0].value == 1);
    while (survival_client_next_event(client, NULL)) {
        news.event_count--;
    }
    ck_assert_uint_eq(news.event_count, 0);
    ck_assert_int_eq(survival_client_run_frame(client, inputs, 3, 0, &news),
                     SURVIVAL_CLIENT_ERROR_INVALID);
    ck_assert(news.change_count == 0 && !survival_client_next_result(client, NULL));
}
END_TEST

START_TEST(values_stay_in_place_and_only_changes_are_listed) {
    const double *values = survival_client_values(client, ann);
    survival_ticket ticket = 0;
    OK(survival_client_add(client, ann, "food", -0.25, NULL, &ticket));
    for (int i = 0; i < 100; i++) {
        char id[16];
        (void)snprintf(id, sizeof id, "%d", i);
        survival_player player = SURVIVAL_NO_PLAYER;
        OK(survival_client_join(client, id, NULL, &player));
        OK(survival_client_leave(client, player, NULL));
    }
    OK(survival_client_update(client, 0));
    ck_assert(values == survival_client_values(client, ann) && values[FOOD] == 99.75);
    ck_assert(isnan(values[LIFE]));
    ck_assert_str_eq(survival_client_text(client, ann, LIFE), "alive");

    size_t count = 0;
    const survival_client_change *change = survival_client_changes(client, &count);
    ck_assert(count == 1 && change->player == ann && change->field == FOOD);
    survival_client_result result;
    ck_assert(survival_client_next_result(client, &result));
    ck_assert(result.ticket == ticket && result.number == 99.75);
    ck_assert(!survival_client_next_result(client, &result));
    OK(survival_client_update(client, 0));
    (void)survival_client_changes(client, &count);
    ck_assert_uint_eq(count, 0);
}
END_TEST

START_TEST(thirty_frames_are_a_second_unless_it_is_paused) {
    OK(survival_client_apply_effect(client, ann, "poison", -1, NULL, NULL));
    OK(survival_client_send(client, (const char *[]){"WORLD.PAUSE"}, 1, NULL));
    OK(survival_client_update(client, 0));
    OK(survival_client_send(client, (const char *[]){"WORLD.RESUME"}, 1, NULL));
    OK(survival_client_update(client, 60));
    for (int frame = 0; frame < 30; frame++) {
        ck_assert_str_eq(survival_client_text(client, ann, EFFECTS), "poison:1");
        OK(survival_client_update(client, 1.0 / 30));
    }
    survival_client_event event = find_event(SURVIVAL_ON_EFFECT_ENDED);
    ck_assert(event.player == ann && event.time_ms == 1000);
    ck_assert_str_eq(event.detail, "poison");
    ck_assert_str_eq(event.reason, "expired");
}
END_TEST

START_TEST(a_death_names_its_cause_and_killer) {
    const survival_client_details details = {.cause = "arrow", .by = "bob"};
    OK(survival_client_add(client, ann, "health", -100, &details, NULL));
    OK(survival_client_add(client, ann, "food", 1, NULL, NULL));
    OK(survival_client_respawn(client, ann, NULL));
    OK(survival_client_update(client, 0));
    survival_client_event event = find_event(SURVIVAL_ON_DIED);
    ck_assert_str_eq(event.detail, "arrow");
    ck_assert_str_eq(event.by, "bob");
    survival_client_result result;
    ck_assert(survival_client_next_result(client, &result));
    ck_assert(result.outcome == SURVIVAL_OUTCOME_ERROR && strncmp(result.text, "DEAD ", 5) == 0);
    ck_assert(survival_client_value(client, ann, HEALTH, 0) == 100);
}
END_TEST

START_TEST(a_load_brings_back_the_values_and_keeps_the_inputs) {
    OK(survival_client_add(client, ann, "food", -40, NULL, NULL));
    OK(survival_client_update(client, 0));
    const void *data = NULL;
    size_t size = 0;
    OK(survival_client_save(client, &data, &size));
    OK(survival_client_add(client, ann, "food", -40, NULL, NULL));
    OK(survival_client_set_input(client, ann, 0, 1));
    OK(survival_client_update(client, 0));
    ck_assert_int_eq(survival_client_load(client, data, size - 1), SURVIVAL_CLIENT_ERROR_INVALID);
    ck_assert(survival_client_value(client, ann, FOOD, 0) == 20);

    OK(survival_client_load(client, data, size));
    OK(survival_client_update(client, 0));
    ck_assert(survival_client_value(client, ann, FOOD, 0) == 60);
    ck_assert(find_event(SURVIVAL_ON_READY).player == ann);
    OK(survival_client_update(client, 0));
    ck_assert(survival_client_value(client, ann, SPRINTING, 0) == 1);
}
END_TEST

START_TEST(a_save_loads_under_other_rules) {
    OK(survival_client_add(client, ann, "food", -40, NULL, NULL));
    OK(survival_client_close(client, 0));
    const void *data = NULL;
    size_t size = 0;
    OK(survival_client_save(client, &data, &size));
    survival_client *first = client;
    survival_client_def def = make_def();
    def.rules = "";
    client = survival_client_create(&def, NULL);
    OK(survival_client_load(client, data, size));
    survival_client_destroy(first);
    OK(survival_client_join(client, "ann", NULL, &ann));
    OK(survival_client_update(client, 0));
    ck_assert(survival_client_value(client, ann, FOOD, 0) == 60);
}
END_TEST

START_TEST(an_old_handle_reaches_nobody) {
    OK(survival_client_leave(client, ann, "destroyed"));
    for (int updates = 0; updates < 2; updates++) {
        survival_player again = SURVIVAL_NO_PLAYER;
        OK(survival_client_join(client, updates == 0 ? "ann" : "bob", NULL, &again));
        OK(survival_client_update(client, 0));
        ck_assert(again != ann && survival_client_values(client, again) != NULL);
        ck_assert_ptr_null(survival_client_values(client, ann));
        ck_assert_int_eq(survival_client_respawn(client, ann, NULL),
                         SURVIVAL_CLIENT_ERROR_NO_PLAYER);
    }
}
END_TEST

START_TEST(events_that_are_never_taken_become_a_gap) {
    for (int frame = 0; frame < SURVIVAL_CLIENT_MAX_UNREAD / 500 + 1; frame++) {
        for (int i = 0; i < 500; i++) {
            OK(survival_client_respawn(client, ann, NULL));
        }
        OK(survival_client_update(client, 0));
    }
    survival_client_event event;
    ck_assert(survival_client_next_event(client, &event) && event.type == SURVIVAL_ON_GAP);
    ck_assert_str_eq(event.detail, "500");
}
END_TEST

START_TEST(bad_arguments_change_nothing) {
    const survival_client_code codes[] = {
        survival_client_update(client, (double)NAN),
        survival_client_update(client, -1),
        survival_client_update(NULL, 0),
        survival_client_join(client, "", NULL, NULL),
        survival_client_join(client, NULL, NULL, NULL),
        survival_client_leave(client, ann, "bored"),
        survival_client_set_input(client, ann, -1, 0),
        survival_client_set_input(client, ann, 0, (double)NAN),
        survival_client_add(client, ann, "food", 1e10, NULL, NULL),
        survival_client_act(client, ann, NULL, NULL, NULL),
        survival_client_act(client, ann, "eat", &(survival_client_details){.count = 1}, NULL),
        survival_client_send(client, NULL, 0, NULL),
        survival_client_load(client, "junk", 4),
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        ck_assert_msg(codes[i] == SURVIVAL_CLIENT_ERROR_INVALID, "call %zu", i);
    }
    survival_client_status status;
    survival_client_get_status(client, &status);
    ck_assert(status.waiting == 0 && status.players == 1);
    ck_assert(survival_client_value(client, ann, -1, 7) == 7);
}
END_TEST

START_TEST(a_bad_def_is_refused_with_its_cause) {
    survival_client_def defs[] = {make_def(), make_def(), make_def(), make_def(), make_def()};
    defs[0].rules = "[stat.food]\nstrat = 1\n";
    defs[1].fields = "helth";
    defs[2].inputs = "food";
    defs[3].address = "127.0.0.1:1";
    defs[4].address = "nowhere";
    defs[4].rules = NULL;
    const char *causes[] = {"strat", "'health'", "not an input", "either", "host:port"};
    for (size_t i = 0; i < sizeof defs / sizeof *defs; i++) {
        survival_client_error error;
        ck_assert_ptr_null(survival_client_create(&defs[i], &error));
        ck_assert_msg(strstr(error.message, causes[i]) != NULL, "%s", error.message);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, values_stay_in_place_and_only_changes_are_listed);
    tcase_add_test(tests, one_call_sets_inputs_and_counts_the_news);
    tcase_add_test(tests, thirty_frames_are_a_second_unless_it_is_paused);
    tcase_add_test(tests, a_death_names_its_cause_and_killer);
    tcase_add_test(tests, a_load_brings_back_the_values_and_keeps_the_inputs);
    tcase_add_test(tests, a_save_loads_under_other_rules);
    tcase_add_test(tests, an_old_handle_reaches_nobody);
    tcase_add_test(tests, events_that_are_never_taken_become_a_gap);
    tcase_add_test(tests, bad_arguments_change_nothing);
    tcase_add_test(tests, a_bad_def_is_refused_with_its_cause);
}
