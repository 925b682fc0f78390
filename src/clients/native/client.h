// The inside of a client, and the checks that its calls share.
#pragma once

#include "clients/native/dialogue.h"
#include "library/float_mode.h"

struct survival_client {
    struct dialogue dialogue;
    // It has one of these two.
    struct courier *courier;
    struct local *local;

    int64_t retry_us; // when to connect again
    survival_ticket last_ticket;
    struct buffer saved, taken_results;
    struct error error;
};

// The code of the client's error, unless the call is `done`.
static inline survival_client_code outcome(const survival_client *client, bool done) {
    if (done) {
        return SURVIVAL_CLIENT_OK;
    }
    switch (client != NULL ? client->error.code : ERROR_INVALID) {
    case ERROR_NO_ACTOR:
        return SURVIVAL_CLIENT_ERROR_NO_PLAYER;
    case ERROR_LIMIT:
        return SURVIVAL_CLIENT_ERROR_LIMIT;
    case ERROR_MODE:
        return SURVIVAL_CLIENT_ERROR_MODE;
    case ERROR_CONFIG:
        return SURVIVAL_CLIENT_ERROR_CONFIG;
    default:
        return SURVIVAL_CLIENT_ERROR_INVALID;
    }
}

static inline bool check_open(survival_client *client) {
    return client != NULL && (!client->dialogue.is_closing ||
                              FAIL(&client->error, ERROR_MODE, "the client has been closed"));
}

static inline bool check_given(survival_client *client, const void *pointer, const char *what) {
    return pointer != NULL || FAIL(&client->error, ERROR_INVALID, "%s is NULL", what);
}

// NULL unless it has joined and not left.
static inline struct player *present_player(const survival_client *client, survival_player handle) {
    struct player *player = client != NULL ? party_at(&client->dialogue.game.party, handle) : NULL;
    return player != NULL && !player->has_left ? player : NULL;
}

// The same for a change, with the error set.
static inline struct player *require_player(survival_client *client, survival_player handle) {
    if (!check_open(client)) {
        return NULL;
    }
    struct player *player = present_player(client, handle);
    if (player == NULL) {
        error_set(&client->error, ERROR_NO_ACTOR, "that player has left, or never joined");
    }
    return player;
}
