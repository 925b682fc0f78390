// What a dialogue says.
#include "clients/native/dialogue.h"

#include "command/stream.h"

static void ask(struct dialogue *dialogue, const char *const *words, size_t count) {
    struct reply request = {&dialogue->out};
    reply_array(&request, count);
    for (size_t i = 0; i < count; i++) {
        reply_string(&request, words[i]);
    }
    dialogue->replies_due++;
}

// The watch finds out, with no harm done, whether the daemon is new enough.
static void write_greeting(struct dialogue *dialogue) {
    const char *password = dialogue->password.data;
    ask(dialogue, (const char *[]){"HELLO", "3", "AUTH", "default", password},
        password != NULL ? 5 : 2);
    ask(dialogue, (const char *[]){"GAME.WATCH", "phase"}, 2);
}

static void write_attach(struct dialogue *dialogue) {
    const struct outbox *outbox = &dialogue->game.outbox;
    struct number_text timeout = duration_format(dialogue->timeout_ms);
    struct number_text answered = integer_format((int64_t)outbox->answered);
    struct number_text sent = integer_format((int64_t)outbox->sent);
    struct number_text event = event_id_format(dialogue->last_event);
    const char *how = dialogue->has_attached ? "RESUME" : "FRESH";
    const char *words[] = {"GAME.ATTACH", dialogue->name.data, "TIMEOUT",       timeout.string,
                           how,           dialogue->store_id,  answered.string, sent.string,
                           event.string};
    ask(dialogue, words, dialogue->has_attached ? COUNT_OF(words) : 5);
}

static void write_watch(struct dialogue *dialogue) {
    const struct name_list *fields = &dialogue->game.party.fields;
    struct buffer *list = &dialogue->game.scratch;
    for (size_t i = 0; i < fields->count; i++) {
        buffer_append(list, ",", i > 0 ? 1 : 0);
        // A stand-in keeps the other fields in their places.
        struct text name = dialogue->game.party.is_lost[i] ? text_of("phase") : fields->names[i];
        buffer_append(list, name.data, name.size);
    }
    struct number_text event = event_id_format(dialogue->last_event);
    ask(dialogue, (const char *[]){"GAME.WATCH", buffer_string(list), "AFTER", event.string}, 4);
}

static void write_each_watch(struct dialogue *dialogue) {
    const struct name_list *fields = &dialogue->game.party.fields;
    struct reply request = {&dialogue->out};
    for (; dialogue->replies_due < fields->count; dialogue->replies_due++) {
        reply_array(&request, 2);
        reply_string(&request, "GAME.WATCH");
        reply_text(&request, fields->names[dialogue->replies_due]);
    }
}

// dialogue_finish_writing adds the inputs.
static void write_frame(struct dialogue *dialogue) {
    struct game *game = &dialogue->game;
    struct reply request = {&dialogue->out};
    size_t checked_count = dialogue->must_check_inputs ? game->party.inputs.count : 0;
    dialogue->must_check_inputs = false;
    dialogue->replies_due = outbox_write(&game->outbox, dialogue->name, &dialogue->out) + 1;
    reply_array(&request, 1 + 3 * (checked_count + party_take_inputs(&game->party)));
    reply_string(&request, "GAME.SYNC");
    // No actor has an empty id, so this sets nothing. A misspelt input is still refused.
    for (size_t i = 0; i < checked_count; i++) {
        reply_string(&request, "");
        reply_text(&request, game->party.inputs.names[i]);
        reply_string(&request, "0");
    }
}

bool dialogue_write(struct dialogue *dialogue) {
    struct game *game = &dialogue->game;
    if (dialogue->replies_due > 0 || dialogue->stage == STAGE_CLOSED) {
        return true;
    }
    if (dialogue->stage == STAGE_PLAY) {
        game_hold_for_awaited(game, dialogue->is_closing);
    }
    if (dialogue->stage == STAGE_PLAY && dialogue->is_closing && game_waiting_count(game) == 0) {
        dialogue->stage = STAGE_DETACH;
    } else if (dialogue->stage == STAGE_PLAY && game->needs_watch) {
        dialogue->stage = STAGE_WATCH;
    }
    game->scratch.size = 0;
    game->scratch.failed = false;
    if (dialogue->stage == STAGE_DETACH) {
        ask(dialogue, (const char *[]){"GAME.DETACH"}, 1);
    } else {
        static void (*const writers[])(struct dialogue *) = {
            write_greeting, write_attach, write_watch, write_each_watch, write_frame};
        writers[dialogue->stage](dialogue);
    }
    return (!dialogue->out.failed && !game->scratch.failed) ||
           dialogue_fail(dialogue, SURVIVAL_PROBLEM_REFUSED, "out of memory");
}

bool dialogue_finish_writing(struct dialogue *dialogue) {
    party_write_inputs(&dialogue->game.party, &dialogue->out);
    return !dialogue->out.failed;
}
