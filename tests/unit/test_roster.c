// Effect instances under churn, as their actors' rows move, beside a plain array.
#include "suite.h"

#include "core/roster.h"

#include <stdio.h>

enum { SEEDS = 4, EFFECTS = 20, ACTORS = 700, MOST_INSTANCES = 3 };

static struct roster roster;
// By id. Each instance has its own number of stacks, and the oldest comes first.
static struct {
    uint32_t stacks[MOST_INSTANCES + 1];
    size_t count;
} expected[ACTORS][EFFECTS];

static uint32_t column_for(uint32_t effect) {
    char name[16];
    uint32_t column = 0;
    struct error error;
    (void)snprintf(name, sizeof name, "e%u", effect);
    EXPECT(table_column(&roster.table, COLUMN_EFFECT, text_of(name), false, &column, &error));
    roster.table.columns[column].definition = (uint16_t)effect;
    return column;
}

static uint32_t slot_for(uint32_t actor) {
    struct number_text id = integer_format(actor);
    uint32_t slot = dictionary_find(&roster.ids, text_of(id.string));
    if (slot == 0) {
        EXPECT(roster_reserve(&roster, roster.table.rows + 1));
        slot = roster_add(&roster, text_of(id.string));
    }
    return slot;
}

static void give(uint32_t actor, uint32_t effect, uint32_t stacks) {
    const struct instance model = {NEVER, NEVER, .stacks = LOW_BITS(stacks, 24),
                                   .column = (uint16_t)column_for(effect)};
    size_t row = roster_row(&roster, slot_for(actor));
    EXPECT(instances_add(&roster.instances, row, &model) != NULL);
    expected[actor][effect].stacks[expected[actor][effect].count++] = stacks;
}

static void take_away(uint32_t actor, uint32_t effect, size_t place) {
    size_t row = roster_row(&roster, slot_for(actor));
    const struct instance *instance = instances_find(&roster.instances, row, column_for(effect));
    for (size_t i = 0; i < place; i++) {
        instance = instances_at(&roster.instances, instance->next);
    }
    instances_remove(&roster.instances, row, instance);
    uint32_t *stacks = expected[actor][effect].stacks;
    memmove(stacks + place, stacks + place + 1, (MOST_INSTANCES - place) * sizeof *stacks);
    expected[actor][effect].count--;
}

static void move(uint32_t actor, bool destroys) {
    uint32_t slot = slot_for(actor);
    if (roster_row(&roster, slot) < roster.in_play) {
        roster_park(&roster, slot, 0);
    } else if (destroys) {
        roster_remove(&roster, slot);
        dictionary_release(&roster.ids, slot);
        memset(expected[actor], 0, sizeof expected[actor]);
    } else {
        roster_enter_play(&roster, slot);
    }
}

static void purge(uint32_t effect) {
    uint32_t column = column_for(effect);
    roster.table.columns[column].definition = RETIRED;
    EXPECT(roster_purge(&roster) == 1);
    for (size_t actor = 0; actor < ACTORS; actor++) {
        expected[actor][effect].count = 0;
    }
}

static void check_all(void) {
    size_t total = 0;
    for (uint32_t effect = 0; effect < EFFECTS; effect++) {
        uint32_t column = column_for(effect);
        for (uint32_t actor = 0; actor < ACTORS; actor++) {
            size_t row = roster_row(&roster, slot_for(actor));
            size_t count = 0;
            FOR_EACH_INSTANCE_OF(instance, &roster.instances, row, column) {
                EXPECT(count < MOST_INSTANCES &&
                       instance->stacks == expected[actor][effect].stacks[count++]);
            }
            EXPECT(count == expected[actor][effect].count);
            total += count;
        }
    }
    EXPECT(total == roster.instances.count);
}

START_TEST(instances_keep_their_order_through_moves_and_purges) {
    struct chance dice = {_i};
    memset(expected, 0, sizeof expected);
    ck_assert(roster_init(&roster, _i));
    size_t most = 0;
    for (uint32_t step = 1; step <= 40000; step++) {
        uint32_t actor = roll(&dice, ACTORS);
        uint32_t effect = roll(&dice, EFFECTS);
        uint32_t choice = roll(&dice, 1000);
        size_t count = expected[actor][effect].count;
        if (choice < 550 && count < MOST_INSTANCES) {
            give(actor, effect, step);
        } else if (choice < 850 && count > 0) {
            take_away(actor, effect, roll(&dice, count));
        } else if (choice == 999) {
            purge(effect);
        } else if (choice >= 850) {
            move(actor, choice >= 980);
        }
        most = roster.instances.count > most ? roster.instances.count : most;
        if (step % 4000 == 0) {
            check_all();
        }
    }
    ck_assert_uint_eq(roster.instances.size, most);
    roster_free(&roster);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, instances_keep_their_order_through_moves_and_purges, 0, SEEDS);
}
