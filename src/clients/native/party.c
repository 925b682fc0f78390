#include "clients/native/party.h"

#include "clients/native/wire.h"
#include "command/fields.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Well within the daemon's default limit on a request. The rest go with the next frame.
enum { MOST_INPUT_BYTES = 256 << 10 };

// What a word of RESP adds to its text, at most, with a terminator.
enum { WORD_OVERHEAD = 32 };

static struct text spell_word(char *room, struct text text) {
    int size = snprintf(room, text.size + WORD_OVERHEAD, "$%d\r\n%.*s\r\n", (int)text.size,
                        (int)text.size, text.data);
    return (struct text){room, (size_t)size};
}

static bool spell_inputs(struct party *party) {
    party->input_words = ARENA_NEW(&party->arena, struct text, party->inputs.count + 1);
    for (size_t i = 0; party->input_words != NULL && i < party->inputs.count; i++) {
        char *room = ARENA_NEW(&party->arena, char, party->inputs.names[i].size + WORD_OVERHEAD);
        if (room == NULL) {
            return false;
        }
        party->input_words[i] = spell_word(room, party->inputs.names[i]);
    }
    return party->input_words != NULL;
}

static bool parse_names(struct arena *arena, const char *string, size_t most, const char *what,
                        struct name_list *list, struct error *error) {
    struct text rest = text_trim(text_of(string));
    size_t count = rest.size > 0 ? 1 : 0;
    for (size_t i = 0; i < rest.size; i++) {
        count += rest.data[i] == ',' ? 1 : 0;
    }
    if (count > most) {
        return FAIL(error, ERROR_INVALID, "there can be at most %d %s", (int)most, what);
    }
    rest.data = arena_copy(arena, rest);
    list->names = ARENA_NEW(arena, struct text, count + 1);
    if (rest.data == NULL || list->names == NULL) {
        return FAIL_NO_MEMORY(error);
    }
    for (; list->count < count; list->count++) {
        list->names[list->count] = text_trim(text_split(&rest, ','));
        if (list->names[list->count].size == 0) {
            return FAIL(error, ERROR_INVALID, "one of the %s '%s' is empty", what,
                        SHOW(text_of(string)));
        }
    }
    return true;
}

static bool is_text_field(struct text name) {
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        if (text_is(name, actor_field_names[field])) {
            return field != FIELD_DOWNED_MS;
        }
    }
    return false;
}

bool party_init(struct party *party, const char *fields, const char *inputs, struct error *error) {
    struct arena *arena = &party->arena;
    if (!parse_names(arena, fields, MAX_FIELDS, "fields", &party->fields, error) ||
        !parse_names(arena, inputs, SURVIVAL_CLIENT_MAX_INPUTS, "inputs", &party->inputs, error)) {
        return false;
    }
    if (party->fields.count == 0) {
        return FAIL(error, ERROR_INVALID, "name at least one field, such as life");
    }
    party->text_places = ARENA_NEW(arena, int32_t, party->fields.count);
    party->is_lost = ARENA_NEW(arena, bool, party->fields.count);
    if (party->text_places == NULL || party->is_lost == NULL || !spell_inputs(party) ||
        !dictionary_init(&party->ids, (uintptr_t)party)) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < party->fields.count; i++) {
        bool is_text = is_text_field(party->fields.names[i]);
        party->text_places[i] = is_text ? (int32_t)party->text_count++ : -1;
    }
    return true;
}

static void free_player(const struct party *party, struct player *player) {
    if (player == NULL) {
        return;
    }
    for (size_t i = 0; i < party->text_count; i++) {
        buffer_free(&player->texts[i]);
    }
    free(player);
}

void party_free(struct party *party) {
    for (size_t slot = 0; slot < party->slot_count; slot++) {
        free_player(party, party->players[slot]);
    }
    free((void *)party->players);
    free((void *)party->seats);
    dictionary_free(&party->ids);
    buffer_free(&party->unsent);
    buffer_free(&party->going);
    buffer_free(&party->changes);
    arena_free(&party->arena);
}

int32_t name_list_find(const struct name_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++) {
        if (text_is(list->names[i], name)) {
            return (int32_t)i;
        }
    }
    return -1;
}

// Makes `index` a place in a table, in which new places are empty.
static bool reach(struct player ***table, size_t *count, size_t *capacity, size_t index) {
    if (!array_reserve((void *)table, capacity, index + 1, sizeof(void *))) {
        return false;
    }
    while (*count <= index) {
        (*table)[(*count)++] = NULL;
    }
    return true;
}

// In one block: the player, its numbers, its texts, its id twice and its archetype.
static struct player *allocate_player(const struct party *party, struct text id,
                                      struct text archetype) {
    size_t number_count = party->fields.count + party->inputs.count;
    struct player *player = calloc(1, sizeof *player + number_count * sizeof(double) +
                                          party->text_count * sizeof(struct buffer) + 2 * id.size +
                                          WORD_OVERHEAD + archetype.size + 2);
    if (player == NULL) {
        return NULL;
    }
    player->texts = (struct buffer *)(player->numbers + number_count);
    char *strings = (char *)(player->texts + party->text_count);
    player->id_word = spell_word(strings, id);
    strings += id.size + WORD_OVERHEAD;
    player->id = memcpy(strings, id.data, id.size);
    player->archetype = memcpy(strings + id.size + 1, archetype.data, archetype.size);
    for (size_t i = 0; i < number_count; i++) {
        player->numbers[i] = (double)NAN;
    }
    return player;
}

struct player *party_add(struct party *party, struct text id, const char *archetype) {
    struct player *player = allocate_player(party, id, text_of(archetype));
    bool has_room = player != NULL && reach(&party->players, &party->slot_count,
                                            &party->slot_capacity, party->ids.slot_count + 1);
    uint32_t slot = has_room ? dictionary_add(&party->ids, id) : 0;
    if (slot == 0) {
        free_player(party, player);
        return NULL;
    }
    player->handle = (uint64_t)party->ids.entries[slot].generation << 32 | slot;
    party->players[slot] = player;
    return player;
}

void party_mark_left(struct party *party, struct player *player) {
    if (player->seat != 0) {
        (void)party_seat(party, player->seat, NULL);
    }
    dictionary_unlist(&party->ids, (uint32_t)player->handle);
    player->has_left = true;
}

void party_remove(struct party *party, struct player *player) {
    if (!player->has_left) {
        party_mark_left(party, player);
    }
    uint32_t slot = (uint32_t)player->handle;
    dictionary_release(&party->ids, slot);
    party->players[slot] = NULL;
    free_player(party, player);
}

struct player *party_find(const struct party *party, struct text id) {
    uint32_t slot = id.size > 0 ? dictionary_find(&party->ids, id) : 0;
    return slot != 0 ? party->players[slot] : NULL;
}

bool party_seat(struct party *party, uint64_t seat, struct player *player) {
    // A new seat is the lowest that was never used.
    if (seat == 0 || seat > party->seat_count + 1 ||
        !reach(&party->seats, &party->seat_count, &party->seat_capacity, (size_t)seat)) {
        return false;
    }
    if (party->seats[seat] != NULL) {
        party->seats[seat]->seat = 0;
    }
    if (player != NULL) {
        party->seats[player->seat] = NULL;
        player->seat = (uint32_t)seat;
    }
    party->seats[seat] = player;
    return true;
}

void party_clear_seats(struct party *party) {
    for (size_t seat = 1; seat < party->seat_count; seat++) {
        (void)party_seat(party, seat, NULL);
    }
    party->seat_count = 0;
}

bool party_set_value(struct party *party, struct player *player, size_t field, struct text text) {
    int32_t place = party->text_places[field];
    double *values = party_values(party, player);
    if (party->is_lost[field]) {
        return true;
    }
    if (place < 0) {
        double value = wire_to_double(text);
        if (isnan(value) || value == values[field]) {
            return !isnan(value);
        }
        values[field] = value;
    } else {
        struct buffer *kept = &player->texts[place];
        if (player->has_values && text_equal(text, buffer_text(kept))) {
            return true;
        }
        kept->size = 0;
        buffer_append(kept, text.data, text.size);
        (void)buffer_string(kept);
    }
    const survival_client_change change = {player->handle, values[field], (int32_t)field};
    buffer_append(&party->changes, &change, sizeof change);
    return true;
}

void party_resend(struct party *party, struct player *player, uint64_t inputs) {
    if (player->unsent_inputs == 0 && inputs != 0) {
        if (!buffer_reserve(&party->unsent, sizeof player->handle)) {
            return;
        }
        buffer_append(&party->unsent, &player->handle, sizeof player->handle);
    }
    player->unsent_inputs |= inputs;
}

struct going_input {
    struct text id_word, name_word;
    double value;
};

size_t party_take_inputs(struct party *party) {
    size_t size = 0;
    size_t taken = 0;
    party->going.size = 0;
    for (survival_player handle;
         taken < party->unsent.size && size < MOST_INPUT_BYTES &&
         buffer_reserve(&party->going, party->inputs.count * sizeof(struct going_input));
         taken += sizeof handle) {
        memcpy(&handle, party->unsent.data + taken, sizeof handle);
        struct player *player = party_at(party, handle);
        while (player != NULL && !player->has_left && player->unsent_inputs != 0) {
            int input = __builtin_ctzll(player->unsent_inputs);
            player->unsent_inputs &= player->unsent_inputs - 1;
            const struct going_input going = {player->id_word, party->input_words[input],
                                              player->numbers[input]};
            buffer_append(&party->going, &going, sizeof going);
            size += going.id_word.size + going.name_word.size + WORD_OVERHEAD;
        }
    }
    buffer_consume(&party->unsent, taken);
    return party->going.size / sizeof(struct going_input);
}

void party_write_inputs(struct party *party, struct buffer *out) {
    struct reply words = {out};
    struct going_input going;
    for (size_t at = 0; at < party->going.size; at += sizeof going) {
        memcpy(&going, party->going.data + at, sizeof going);
        buffer_append(out, going.id_word.data, going.id_word.size);
        buffer_append(out, going.name_word.data, going.name_word.size);
        reply_number(&words, going.value * NUMBER_ONE);
    }
    party->going.size = 0;
}
