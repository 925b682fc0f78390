// A client's life, and the update that moves its dialogue's bytes.
#include "clients/native/client.h"

#include "clients/native/courier.h"
#include "clients/native/local.h"
#include "clients/native/thread.h"
#include "version.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FRAME_SECONDS = 86400 };

const char *survival_client_version(void) {
    return SURVIVALD_VERSION;
}

survival_client_def survival_client_default_def(void) {
    return (survival_client_def){
        .name = "game", .fields = "life", .inputs = "", .timeout_ms = 5000, .retry_ms = 500};
}

// Makes round trips until a frame has been answered and no change waits.
static void exchange_locally(survival_client *client, int64_t now_us) {
    struct dialogue *dialogue = &client->dialogue;
    uint64_t frames = dialogue->frames;
    struct error error;
    do {
        bool is_sound = dialogue_write(dialogue) &&
                        (dialogue_finish_writing(dialogue) ||
                         dialogue_fail(dialogue, SURVIVAL_PROBLEM_REFUSED, "out of memory")) &&
                        (local_serve(client->local, &dialogue->out, &dialogue->in, &error) ||
                         dialogue_fail(dialogue, SURVIVAL_PROBLEM_REFUSED, error.message)) &&
                        dialogue_read(dialogue, now_us / 1000);
        if (!is_sound) {
            return;
        }
    } while (dialogue->stage != STAGE_CLOSED &&
             (dialogue->frames == frames || dialogue->game.outbox.command_count > 0));
}

static bool finish_writing(void *dialogue) {
    return dialogue_finish_writing(dialogue);
}

// Reads what the courier has brought, and sends it off again. False if the connection must end.
static bool turn_courier_round(survival_client *client, int64_t now_us) {
    struct dialogue *dialogue = &client->dialogue;
    const char *failure = courier_failure(client->courier);
    if (!dialogue_read(dialogue, now_us / 1000) || dialogue->stage == STAGE_CLOSED) {
        return false;
    }
    if (failure != NULL) {
        return dialogue_fail(dialogue, SURVIVAL_PROBLEM_UNREACHABLE, failure);
    }
    if (!dialogue_write(dialogue)) {
        return false;
    }
    const struct trip trip = {&dialogue->out, &dialogue->in, dialogue->replies_due, finish_writing,
                              dialogue};
    courier_send(client->courier, trip, now_us);
    return true;
}

static void exchange_remotely(survival_client *client, int64_t now_us) {
    if (now_us >= client->retry_us && courier_is_back(client->courier) &&
        !turn_courier_round(client, now_us)) {
        courier_hang_up(client->courier);
        client->retry_us = now_us + client->dialogue.game.retry_ms * 1000;
    }
}

static void step(survival_client *client) {
    if (client->dialogue.stage == STAGE_CLOSED) {
        return;
    }
    (client->local != NULL ? exchange_locally : exchange_remotely)(client, thread_clock_us());
}

static bool start(survival_client *client, const survival_client_def *def) {
    struct error *error = &client->error;
    if (def == NULL || (def->address == NULL) == (def->rules == NULL)) {
        return FAIL(error, ERROR_INVALID, "give the def either an address or rules");
    }
    if (!dialogue_init(&client->dialogue, def, error)) {
        return false;
    }
    if (def->address != NULL) {
        client->courier = courier_create(def->address, def->timeout_ms, error);
        return client->courier != NULL;
    }
    client->local = local_create(def->rules, error);
    if (client->local == NULL) {
        return false;
    }
    // These rules will never change, so a field or an input that they lack is refused now.
    step(client);
    return client->dialogue.problem == SURVIVAL_PROBLEM_NONE ||
           FAIL(error, ERROR_CONFIG, "%s", client->dialogue.message.message);
}

survival_client *survival_client_create(const survival_client_def *def,
                                        survival_client_error *error) {
    USE_DEFAULT_FLOAT_MODE;
    survival_client *client = calloc(1, sizeof *client);
    bool has_started = client != NULL && start(client, def);
    if (error != NULL && client == NULL) {
        *error = (survival_client_error){SURVIVAL_CLIENT_ERROR_LIMIT, "out of memory"};
    } else if (error != NULL) {
        *error = (survival_client_error){outcome(client, has_started)};
        memcpy(error->message, client->error.message, has_started ? 0 : sizeof error->message);
    }
    if (!has_started) {
        survival_client_destroy(client);
        return NULL;
    }
    return client;
}

void survival_client_destroy(survival_client *client) {
    if (client != NULL) {
        courier_destroy(client->courier);
        local_destroy(client->local);
        dialogue_free(&client->dialogue);
        buffer_free(&client->saved);
        buffer_free(&client->taken_results);
        free(client);
    }
}

survival_client_code survival_client_update(survival_client *client, double seconds) {
    USE_DEFAULT_FLOAT_MODE;
    if (client == NULL || !((seconds >= 0 && seconds <= MAX_FRAME_SECONDS) ||
                            FAIL(&client->error, ERROR_INVALID,
                                 "a frame takes from 0 to 86400 seconds, not %g", seconds))) {
        return SURVIVAL_CLIENT_ERROR_INVALID;
    }
    client->dialogue.game.party.changes.size = 0;
    if (client->local != NULL && client->dialogue.is_attached && !client->dialogue.is_closing) {
        local_advance(client->local, seconds);
    }
    step(client);
    return SURVIVAL_CLIENT_OK;
}

survival_client_code survival_client_close(survival_client *client, int32_t wait_ms) {
    USE_DEFAULT_FLOAT_MODE;
    if (client == NULL) {
        return SURVIVAL_CLIENT_ERROR_INVALID;
    }
    struct dialogue *dialogue = &client->dialogue;
    int64_t deadline_us = thread_clock_us() + (int64_t)wait_ms * 1000;
    dialogue->is_closing = true;
    if (!dialogue->has_attached && dialogue->stage == STAGE_GREET &&
        dialogue->game.outbox.queue.count == 0 && client->courier != NULL) {
        courier_stop(client->courier);
        dialogue->stage = STAGE_CLOSED;
    }
    step(client);
    if (client->local != NULL) {
        step(client); // the first has emptied the queue
    }
    while (client->courier != NULL && dialogue->stage != STAGE_CLOSED &&
           thread_clock_us() < deadline_us) {
        thread_pause();
        step(client);
    }
    if (dialogue->stage == STAGE_CLOSED) {
        return SURVIVAL_CLIENT_OK;
    }
    error_set(&client->error, ERROR_INVALID, "%s has not let the game go; %u changes still wait",
              dialogue->peer, (unsigned)game_waiting_count(&dialogue->game));
    return SURVIVAL_CLIENT_ERROR_TIMEOUT;
}

const char *survival_client_error_message(const survival_client *client) {
    return client != NULL ? client->error.message : "the client is NULL";
}

void survival_client_get_status(const survival_client *client, survival_client_status *status) {
    if (status == NULL) {
        return;
    }
    *status = (survival_client_status){SURVIVAL_CLIENT_CLOSED, .message = ""};
    if (client == NULL) {
        return;
    }
    const struct dialogue *dialogue = &client->dialogue;
    if (dialogue->stage != STAGE_CLOSED) {
        status->state =
            dialogue->is_attached ? SURVIVAL_CLIENT_ATTACHED : SURVIVAL_CLIENT_CONNECTING;
        status->problem = dialogue->problem;
        status->message = dialogue->message.message;
    }
    status->frames = dialogue->frames;
    status->waiting = (uint32_t)game_waiting_count(&dialogue->game);
    status->players = (uint32_t)dialogue->game.party.ids.listed_count;
}

static bool check_local(survival_client *client) {
    return client != NULL &&
           (client->local != NULL || FAIL(&client->error, ERROR_MODE,
                                          "the daemon stores this world; only one that runs in "
                                          "the game's process is saved and loaded"));
}

survival_client_code survival_client_save(survival_client *client, const void **data,
                                          size_t *size) {
    USE_DEFAULT_FLOAT_MODE;
    if (!check_local(client) ||
        !check_given(client, (const void *)data, "the place for the data") ||
        !check_given(client, size, "the place for the size")) {
        return outcome(client, false);
    }
    buffer_free(&client->saved);
    local_save(client->local, &client->saved);
    *data = client->saved.data;
    *size = client->saved.size;
    return outcome(client, !client->saved.failed || FAIL_NO_MEMORY(&client->error));
}

survival_client_code survival_client_load(survival_client *client, const void *data, size_t size) {
    USE_DEFAULT_FLOAT_MODE;
    if (!check_local(client) || !check_open(client) || !check_given(client, data, "the data") ||
        !local_load(client->local, (struct text){data, size}, &client->error)) {
        return outcome(client, false);
    }
    dialogue_forget_store(&client->dialogue);
    return SURVIVAL_CLIENT_OK;
}
