// The native client: any bytes may come from its socket, in pieces of any size.
#include "harness.h"

#include "clients/native/dialogue.h"

#include <stdlib.h>

static const char *const ids[] = {"ann", "bob"};

// Each piece, the game joins or leaves, sets an input and queues a change.
static void play(struct game *game, size_t turn) {
    struct error error;
    struct text id = text_of(ids[turn % COUNT_OF(ids)]);
    struct player *player = party_find(&game->party, id);
    if (player == NULL) {
        player = game_join(game, id, "", &error);
        REQUIRE(player != NULL);
        player->given_inputs = 1;
        player->numbers[0] = 1;
        const struct waiting waiting = {REQUEST_COMMAND, player->handle, turn, true, 1};
        REQUIRE(outbox_add(&game->outbox, waiting, text_of("$6\r\nSTATUS\r\n")));
    } else if (turn % 64 == 63) {
        REQUIRE(game_leave(game, player, "quit", &error));
    }
}

static void take_news(struct game *game) {
    for (survival_client_event event; inbox_take_event(&game->inbox, &event);) {
        REQUIRE(event.name[0] != '\0' && strlen(event.reason) <= MAX_REPLY_SIZE);
    }
    for (survival_client_result result; inbox_take_result(&game->inbox, &result);) {
        REQUIRE(strlen(result.text) <= MAX_REPLY_SIZE);
    }
    for (size_t seat = 0; seat < game->party.seat_count; seat++) {
        const struct player *player = game->party.seats[seat];
        REQUIRE(player == NULL || (player->seat == seat && !player->has_left));
    }
}

// A piece is a line or less, so that no reply comes before its request.
static void receive(struct text rest, size_t most) {
    const survival_client_def def = {"daemon:1", .name = "game", .fields = "health,life",
                                     .inputs = "sprinting", .timeout_ms = 1};
    struct dialogue dialogue = {0};
    struct error error;
    REQUIRE(dialogue_init(&dialogue, &def, &error));
    play(&dialogue.game, 0);
    for (size_t turn = 1; rest.size > 0; turn++) {
        size_t size = rest.size < most ? rest.size : most;
        const char *line_end = memchr(rest.data, '\n', size);
        size = line_end != NULL ? (size_t)(line_end - rest.data) + 1 : size;
        play(&dialogue.game, turn);
        REQUIRE(dialogue_write(&dialogue) && dialogue_finish_writing(&dialogue));
        dialogue.out.size = 0;

        // With no spare room, so that a read past the end is caught.
        char *exact = realloc(dialogue.in.data, dialogue.in.size + size);
        REQUIRE(exact != NULL);
        memcpy(exact + dialogue.in.size, rest.data, size);
        dialogue.in = (struct buffer){exact, dialogue.in.size + size, dialogue.in.size + size};
        REQUIRE(dialogue_read(&dialogue, (int64_t)turn) ||
                dialogue.problem != SURVIVAL_PROBLEM_NONE);
        take_news(&dialogue.game);
        rest = text_from(rest, size);
    }
    dialogue_free(&dialogue);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct text input = {(const char *)data, size};
    receive(input, size);
    receive(input, 1 + size % 7);
    return 0;
}
