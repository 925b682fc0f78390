// The game's players: their inputs going out, and their values coming in by seat.
#pragma once

#include "base/arena.h"
#include "clients/native/survival_client.h"
#include "command/reply.h"
#include "core/dictionary.h"

// What every frame reads of every player stands together at the end, in few cache lines.
struct player {
    const char *id, *archetype; // the archetype is "" for the default
    struct text id_word;        // as RESP, spelt once since every input repeats it
    struct buffer *texts;       // by the text fields' places
    int64_t next_spawn_ms;
    uint64_t given_inputs, unsent_inputs; // a bit for each
    uint32_t seat;                        // 0: the daemon does not show it in play
    bool is_ready;                        // the game has been told that it is in play
    bool is_spawn_waiting;                // in the outbox
    bool is_joining;                      // the fleet is fetching it
    bool is_awaited;                      // from a reply of `joining` until it has a seat
    bool has_failed_spawn;                // and the game has been told

    bool has_left; // it is kept until its end is answered
    bool has_values;
    survival_player handle;
    double numbers[]; // its inputs, and then its values; NaN until they are given
};

struct name_list {
    struct text *names;
    size_t count;
};

struct party {
    struct arena arena;
    struct name_list fields, inputs;
    struct text *input_words; // as RESP
    bool *is_lost;            // by field: the rules had it once, and lack it now
    int32_t *text_places;     // by field; -1 for a number
    size_t text_count;

    struct dictionary ids;
    struct player **players; // by slot
    size_t slot_count, slot_capacity;
    struct player **seats; // NULL for an actor that is not ours
    size_t seat_count, seat_capacity;

    struct buffer unsent;  // the handles of players with unsent inputs
    struct buffer going;   // the inputs that have been taken for a frame
    struct buffer changes; // survival_client_change
};

// The lists are "a,b,c". Free it even if this fails.
bool party_init(struct party *party, const char *fields, const char *inputs, struct error *error);
void party_free(struct party *party);
int32_t name_list_find(const struct name_list *list, const char *name);

// NULL when out of memory. No player has that id, but for those who have left.
struct player *party_add(struct party *party, struct text id, const char *archetype);
// It can no longer be found by its id, and takes no more values.
void party_mark_left(struct party *party, struct player *player);
void party_remove(struct party *party, struct player *player);
struct player *party_find(const struct party *party, struct text id);

// Also one who has left. NULL if it has been removed.
static inline struct player *party_at(const struct party *party, survival_player handle) {
    size_t slot = (uint32_t)handle;
    struct player *player = slot < party->slot_count ? party->players[slot] : NULL;
    return player != NULL && player->handle == handle ? player : NULL;
}

static inline double *party_values(const struct party *party, struct player *player) {
    return player->numbers + party->inputs.count;
}

static inline struct player *party_seated(const struct party *party, uint64_t seat) {
    return seat < party->seat_count ? party->seats[seat] : NULL;
}

// `player` may be NULL. False if the daemon could not have given that seat, or memory is short.
bool party_seat(struct party *party, uint64_t seat, struct player *player);
void party_clear_seats(struct party *party);
// Lists it in `changes` if it is news. False if it should have been a number.
bool party_set_value(struct party *party, struct player *player, size_t field, struct text text);

// Has these inputs sent with the next frame.
void party_resend(struct party *party, struct player *player, uint64_t inputs);
// Takes the unsent inputs for a frame, in place of the last one's, and gives how many.
size_t party_take_inputs(struct party *party);
// Writes those as words for GAME.SYNC, three for each, and forgets them. Another thread may do so
// while the game goes on, as long as no player is removed.
void party_write_inputs(struct party *party, struct buffer *out);
