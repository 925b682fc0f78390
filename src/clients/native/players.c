// The calls about players, their values and inputs, and what has happened to them.
#include "clients/native/client.h"

#include "core/actor.h"

#include <math.h>

static struct player *join(survival_client *client, const char *id, const char *archetype) {
    if (!check_open(client) || !check_given(client, id, "the id") ||
        !actor_check_id(text_of(id), &client->error) ||
        (archetype[0] != '\0' && !rules_check_name(text_of(archetype), &client->error))) {
        return NULL;
    }
    struct game *game = &client->dialogue.game;
    struct player *player = party_find(&game->party, text_of(id));
    return player != NULL ? player : game_join(game, text_of(id), archetype, &client->error);
}

survival_client_code survival_client_join(survival_client *client, const char *id,
                                          const char *archetype, survival_player *player) {
    bool is_default = archetype == NULL || text_is(text_of(archetype), "default");
    const struct player *joined = join(client, id, is_default ? "" : archetype);
    if (player != NULL) {
        *player = joined != NULL ? joined->handle : SURVIVAL_NO_PLAYER;
    }
    return outcome(client, joined != NULL);
}

survival_client_code survival_client_leave(survival_client *client, survival_player player,
                                           const char *reason) {
    struct player *leaving = require_player(client, player);
    int index = END_QUIT;
    return outcome(
        client,
        leaving != NULL &&
            (reason == NULL ||
             keyword_parse(text_of(reason), end_reason_names, "reason", &index, &client->error)) &&
            game_leave(&client->dialogue.game, leaving, end_reason_names[index], &client->error));
}

survival_player survival_client_find(const survival_client *client, const char *id) {
    const struct player *player =
        client != NULL && id != NULL ? party_find(&client->dialogue.game.party, text_of(id)) : NULL;
    return player != NULL ? player->handle : SURVIVAL_NO_PLAYER;
}

const char *survival_client_id(const survival_client *client, survival_player player) {
    const struct player *present = present_player(client, player);
    return present != NULL ? present->id : NULL;
}

int32_t survival_client_find_field(const survival_client *client, const char *name) {
    return client != NULL && name != NULL
               ? name_list_find(&client->dialogue.game.party.fields, name)
               : -1;
}

int32_t survival_client_find_input(const survival_client *client, const char *name) {
    return client != NULL && name != NULL
               ? name_list_find(&client->dialogue.game.party.inputs, name)
               : -1;
}

// NULL unless the player has a value for that field.
static struct player *with_value(const survival_client *client, survival_player handle,
                                 int32_t field) {
    struct player *player = present_player(client, handle);
    bool has_value = player != NULL && player->has_values &&
                     (size_t)field < client->dialogue.game.party.fields.count;
    return has_value ? player : NULL;
}

const double *survival_client_values(const survival_client *client, survival_player player) {
    struct player *valued = with_value(client, player, 0);
    return valued != NULL ? party_values(&client->dialogue.game.party, valued) : NULL;
}

double survival_client_value(const survival_client *client, survival_player player, int32_t field,
                             double fallback) {
    struct player *valued = with_value(client, player, field);
    double value =
        valued != NULL ? party_values(&client->dialogue.game.party, valued)[field] : (double)NAN;
    return isnan(value) ? fallback : value;
}

const char *survival_client_text(const survival_client *client, survival_player player,
                                 int32_t field) {
    struct player *valued = with_value(client, player, field);
    int32_t place = valued != NULL ? client->dialogue.game.party.text_places[field] : -1;
    return place >= 0 ? buffer_text(&valued->texts[place]).data : NULL;
}

__attribute__((noinline)) static survival_client_code
change_input(survival_client *client, survival_player player, int32_t input, double value) {
    struct player *target = require_player(client, player);
    if (target == NULL) {
        return outcome(client, false);
    }
    struct party *party = &client->dialogue.game.party;
    if ((size_t)input >= party->inputs.count) {
        return outcome(client, FAIL(&client->error, ERROR_INVALID,
                                    "the def's list of inputs has no position %d", (int)input));
    }
    if (!islessequal(fabs(value), NUMBER_MAX / NUMBER_ONE)) {
        return outcome(client, FAIL(&client->error, ERROR_INVALID,
                                    "%g is out of range: numbers lie within +-1000000000", value));
    }
    target->numbers[input] = value;
    target->given_inputs |= UINT64_C(1) << input;
    party_resend(party, target, UINT64_C(1) << input);
    return SURVIVAL_CLIENT_OK;
}

// Nearly every call repeats the last value.
survival_client_code survival_client_set_input(survival_client *client, survival_player player,
                                               int32_t input, double value) {
    const struct player *target = present_player(client, player);
    bool is_same = target != NULL && (size_t)input < client->dialogue.game.party.inputs.count &&
                   target->numbers[input] == value && !client->dialogue.is_closing;
    return is_same ? SURVIVAL_CLIENT_OK : change_input(client, player, input, value);
}

const survival_client_change *survival_client_changes(const survival_client *client,
                                                      size_t *count) {
    const struct buffer *changes =
        client != NULL ? &client->dialogue.game.party.changes : &(struct buffer){0};
    if (count != NULL) {
        *count = changes->size / sizeof(survival_client_change);
    }
    return (const void *)changes->data;
}

int32_t survival_client_next_event(survival_client *client, survival_client_event *event) {
    survival_client_event unwanted;
    return client != NULL &&
           inbox_take_event(&client->dialogue.game.inbox, event != NULL ? event : &unwanted);
}

static void take_news(survival_client *client, survival_client_news *news) {
    struct inbox *inbox = &client->dialogue.game.inbox;
    struct buffer *taken = &client->taken_results;
    survival_client_result result;
    taken->size = 0;
    while (buffer_reserve(taken, sizeof result) && inbox_take_result(inbox, &result)) {
        buffer_append(taken, &result, sizeof result);
    }
    size_t change_count = 0;
    news->changes = survival_client_changes(client, &change_count);
    news->results = (const void *)taken->data;
    news->change_count = (uint32_t)change_count;
    news->result_count = (uint32_t)(taken->size / sizeof result);
    news->event_count = (uint32_t)inbox_event_count(inbox);
}

survival_client_code survival_client_run_frame(survival_client *client,
                                               const survival_client_change *inputs, uint32_t count,
                                               double seconds, survival_client_news *news) {
    if (client == NULL || !check_given(client, news, "the place for the news")) {
        return outcome(client, false);
    }
    *news = (survival_client_news){0};
    if (count > 0 && !check_given(client, inputs, "the list of inputs")) {
        return outcome(client, false);
    }
    survival_client_code code = SURVIVAL_CLIENT_OK;
    for (size_t i = 0; i < count && code == SURVIVAL_CLIENT_OK; i++) {
        if (present_player(client, inputs[i].player) != NULL) {
            const survival_client_change *input = &inputs[i];
            code = survival_client_set_input(client, input->player, input->field, input->value);
        }
    }
    code = code == SURVIVAL_CLIENT_OK ? survival_client_update(client, seconds) : code;
    if (code == SURVIVAL_CLIENT_OK) {
        take_news(client, news);
    }
    return code;
}
