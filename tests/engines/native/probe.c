// A game that does what a test asks. Usage: probe ADDRESS|- PASSWORD NAME FIELDS INPUTS, where -
// runs the rules in the file `rules.ini`. A question is a file of words that each end in NUL.
#include "survival_client.h"

#include "command/reply.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WORDS = 32, FRAME_US = 5000, CLOSING_MS = 30000 };

static survival_client *client;
static struct buffer events, results; // as JSON, each followed by a comma
static survival_player target;
static long hits_left;

static struct buffer read_file(const char *path) {
    struct buffer text = {0};
    FILE *file = fopen(path, "rb");
    char block[4096];
    for (size_t size = sizeof block; file != NULL && size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        buffer_append(&text, block, size);
    }
    if (file != NULL) {
        (void)fclose(file);
    }
    return text;
}

static void write_file(const char *path, struct text text) {
    FILE *file = fopen("new", "wb");
    if (file == NULL || fwrite(text.data, 1, text.size, file) != text.size || fclose(file) != 0 ||
        rename("new", path) != 0) {
        abort();
    }
}

static void take_news(void) {
    for (survival_client_event event; survival_client_next_event(client, &event);) {
        struct reply json = {&events, REPLY_JSON};
        reply_map(&json, 9);
        reply_integer_field(&json, "number", (int64_t)event.id);
        reply_integer_field(&json, "code", event.type);
        reply_integer_field(&json, "problem", event.problem);
        reply_string_field(&json, "type", event.name);
        reply_string_field(&json, "actor", event.actor);
        reply_string_field(&json, "detail", event.detail);
        reply_string_field(&json, "by", event.by);
        reply_string_field(&json, "key", event.key);
        reply_string_field(&json, "reason", event.reason);
        buffer_append_string(&events, ",");
        if (event.type == SURVIVAL_ON_PROBLEM) {
            (void)fprintf(stderr, "%s\n", event.detail);
        }
    }
    for (survival_client_result result; survival_client_next_result(client, &result);) {
        struct reply json = {&results, REPLY_JSON};
        reply_array(&json, 3);
        reply_integer(&json, (int64_t)result.ticket);
        reply_integer(&json, result.outcome);
        reply_string(&json, result.text);
        buffer_append_string(&results, ",");
    }
}

static void hit(survival_player player) {
    const survival_client_details details = {&(survival_client_argument){.number = 5}, 1, "fall"};
    (void)survival_client_act(client, player, "damage", &details, NULL);
}

static void reply_value(survival_player player, const char *name, struct reply *json) {
    int32_t field = survival_client_find_field(client, name);
    double value = survival_client_value(client, player, field, (double)NAN);
    const char *text = survival_client_text(client, player, field);
    if (text != NULL) {
        reply_string(json, text);
    } else if (isnan(value)) {
        reply_nil(json);
    } else {
        reply_number(json, value * NUMBER_ONE);
    }
}

static void reply_list(const struct buffer *items, struct reply *json) {
    buffer_append_string(json->out, "[");
    buffer_append(json->out, items->data, items->size > 0 ? items->size - 1 : 0);
    buffer_append_string(json->out, "]");
}

// Those that are answered with a number.
static int64_t obey(const char *const *words, size_t count) {
    struct text verb = text_of(words[0]);
    survival_player player = survival_client_find(client, words[1]);
    survival_ticket ticket = 0;
    survival_client_status status;
    survival_client_get_status(client, &status);
    if (text_is(verb, "join")) {
        return survival_client_join(client, words[1], words[2], NULL);
    }
    if (text_is(verb, "leave")) {
        return survival_client_leave(client, player, NULL);
    }
    if (text_is(verb, "input")) {
        return survival_client_set_input(
            client, player, survival_client_find_input(client, words[2]), strtod(words[3], NULL));
    }
    if (text_is(verb, "send")) {
        (void)survival_client_send(client, words + 1, count - 1, &ticket);
        return (int64_t)ticket;
    }
    if (text_is(verb, "join_and_send")) {
        (void)survival_client_join(client, words[2], NULL, NULL);
        (void)survival_client_send(client, words + 1, count - 1, &ticket);
        return (int64_t)ticket;
    }
    if (text_is(verb, "change_often")) {
        int64_t accepted = 0;
        for (long left = strtol(words[1], NULL, 10); left > 0; left--) {
            accepted += survival_client_send(client, words + 2, count - 2, NULL) == 0 ? 1 : 0;
        }
        return accepted;
    }
    if (text_is(verb, "hit")) {
        hit(player);
    } else if (text_is(verb, "hit_each_frame")) {
        target = player;
        hits_left = strtol(words[2], NULL, 10);
    } else if (text_is(verb, "state")) {
        return status.state;
    } else if (text_is(verb, "problem")) {
        return status.problem;
    } else if (text_is(verb, "players")) {
        return status.players;
    }
    return hits_left;
}

// False once it is told to quit.
static bool answer(void) {
    struct buffer question = read_file("question");
    const char *words[MOST_WORDS];
    for (size_t i = 0; i < MOST_WORDS; i++) {
        words[i] = "";
    }
    size_t count = 0;
    for (size_t at = 0; at < question.size && count < MOST_WORDS;
         at += strlen(words[count++]) + 1) {
        words[count] = question.data + at;
    }
    bool goes_on = count == 0 || strcmp(words[0], "quit") != 0;
    if (count > 0 && goes_on) {
        struct buffer out = {0};
        struct reply json = {&out, REPLY_JSON};
        buffer_append_string(&out, "{\"value\":");
        if (strcmp(words[0], "value") == 0) {
            reply_value(survival_client_find(client, words[1]), words[2], &json);
        } else if (strcmp(words[0], "events") == 0 || strcmp(words[0], "results") == 0) {
            reply_list(words[0][0] == 'e' ? &events : &results, &json);
        } else {
            reply_integer(&json, obey(words, count));
        }
        buffer_append_string(&out, "}");
        (void)unlink("question");
        write_file("answer", buffer_text(&out));
        buffer_free(&out);
    }
    buffer_free(&question);
    return goes_on;
}

int main(int count, char **arguments) {
    if (count != 6) {
        return 2;
    }
    struct buffer rules = read_file("rules.ini");
    survival_client_def def = survival_client_default_def();
    if (strcmp(arguments[1], "-") == 0) {
        def.rules = buffer_string(&rules);
    } else {
        def.address = arguments[1];
    }
    def.password = arguments[2];
    def.name = arguments[3];
    def.fields = arguments[4];
    def.inputs = arguments[5];
    survival_client_error error;
    client = survival_client_create(&def, &error);
    buffer_free(&rules);
    if (client == NULL) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    while (answer()) {
        if (hits_left > 0) {
            hits_left--;
            hit(target);
        }
        (void)survival_client_update(client, FRAME_US / 1e6);
        take_news();
        (void)usleep(FRAME_US);
    }
    survival_client_code code = survival_client_close(client, CLOSING_MS);
    survival_client_destroy(client);
    return (int)code;
}
