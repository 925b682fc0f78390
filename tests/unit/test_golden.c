// One hash for every compiler, optimisation level and instruction set: test_variants.py builds this
// program in each of those ways.
#include "story.h"

#include "rules/meaning.h"

#include <inttypes.h>

// By meaning. A change of the simulation's results adds a row and raises MEANING, since journals
// would replay differently. A change of only the story or the hash replaces the last row.
static const uint64_t golden[] = {
    [1] = UINT64_C(0x5353a56db19f91da), [2] = UINT64_C(0x42b0ddf1cd53309a)};
_Static_assert(COUNT_OF(golden) == MEANING + 1, "each meaning has its hash");

enum { CHAPTERS = 16, STEPS = 60, ACTORS = 270 };

struct record_of_play {
    uint64_t hash;
    uint64_t opcodes, event_types; // a bit for each that was met
};

static void note_program(struct record_of_play *record, const struct program *program) {
    for (uint32_t i = 0; i < program->size; i++) {
        record->opcodes |= UINT64_C(1) << program->code[i].opcode;
    }
}

static void note_programs(struct record_of_play *record, const struct rules *rules) {
    for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
        note_program(record, &rules->amounts[pulse][true]);
    }
    for (uint32_t i = 0; i < rules->step_count; i++) {
        note_program(record, &rules->steps[i]);
    }
    for (uint32_t i = 0; i < rules->counts[KIND_STAT]; i++) {
        note_program(record, &rules->stats[i].read);
    }
    for (uint32_t i = 0; i < rules->counts[KIND_RULE]; i++) {
        note_program(record, &rules->rules[i].program);
    }
    for (uint32_t i = 0; i < rules->counts[KIND_EFFECT]; i++) {
        note_program(record, &rules->effects[i].apply);
        note_program(record, &rules->effects[i].hit);
    }
    for (uint32_t i = 0; i < rules->counts[KIND_ACTION]; i++) {
        note_program(record, &rules->actions[i].program);
    }
}

static void play_chapter(struct record_of_play *record, int chapter, enum instruction_set set) {
    struct story story = story_start(chapter, (struct world_options){.instruction_set = set});
    struct game *game = &story.game;
    note_programs(record, game->config->rules);
    story_spawn_crowd(game, ACTORS, &story.dice);
    for (int step = 0; step < STEPS; step++) {
        story_step(&story, ACTORS);
        EXPECT(world_first_event(game->world) <= game->last_read + 1);
        for (uint64_t id = game->last_read + 1; id <= world_last_event(game->world); id++) {
            record->event_types |= UINT64_C(1) << world_event(game->world, id).type;
        }
        record->hash =
            text_hash(text_of(game_events(game, NULL)), record->hash ^ world_hash(game->world));
        if (step == STEPS / 2) {
            game_load_from(game, game);
        }
    }
    story_stop(&story);
}

START_TEST(the_story_gives_the_golden_hash) {
    if (interpreter_for(_i) == NULL) {
        ck_assert_int_gt(_i, ISA_BASELINE);
        return;
    }
    struct record_of_play record = {0};
    for (int chapter = 0; chapter < CHAPTERS; chapter++) {
        play_chapter(&record, chapter, _i);
    }
    for (int opcode = 0; opcode < OP_CONSTANT; opcode++) {
        // Only rules of meaning 1 round to six places. Layers and lists of modifiers have tests of
        // their own.
        ck_assert_msg(record.opcodes >> opcode & 1 || opcode == OP_SIX_PLACES ||
                          opcode == OP_WIDEN || opcode == OP_MODIFY,
                      "no program has the opcode %d", opcode);
    }
    // All but the two that only a fleet announces.
    ck_assert_uint_eq(record.event_types, (UINT64_C(1) << (EVENT_TYPE_COUNT - 2)) - 1);
    ck_assert_msg(record.hash == golden[MEANING], "the hash is 0x%016" PRIx64, record.hash);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_story_gives_the_golden_hash, ISA_BEST, ISA_AVX512 + 1);
}
