// What a dialogue hears. Each reader fails the wire if its reply makes no sense.
#include "clients/native/dialogue.h"

#include "clients/native/frame.h"
#include "command/stream.h"

#include <stdio.h>

static const char NOT_SURVIVALD[] = "what answered is no survivald, or its reply makes no sense";

static bool has_code(struct text reply, enum error_code code) {
    return text_equal(text_split(&reply, ' '), text_of(error_code_name(code)));
}

// These say nothing about a change, which has not run and must be sent again.
static bool concerns_connection(struct text reply) {
    return has_code(reply, ERROR_STORAGE) || has_code(reply, ERROR_NO_AUTH) ||
           has_code(reply, ERROR_NO_PERMISSION);
}

static bool fail_by_reply(struct dialogue *dialogue, struct text reply) {
    survival_client_problem problem = SURVIVAL_PROBLEM_REFUSED;
    const char *meaning = "it has refused the game";
    if (has_code(reply, ERROR_STORAGE)) {
        problem = SURVIVAL_PROBLEM_STORAGE;
        meaning = "it cannot write its store";
    } else if (concerns_connection(reply)) {
        problem = SURVIVAL_PROBLEM_PASSWORD;
        meaning = dialogue->password.data != NULL ? "the game has the wrong password"
                                                  : "it wants a password, and the game has none";
    } else if (has_code(reply, ERROR_ATTACHED)) {
        problem = SURVIVAL_PROBLEM_OTHER_GAME;
        meaning = "it serves another game";
    } else if (dialogue->stage == STAGE_GREET && dialogue->replies_due == 0 &&
               has_code(reply, ERROR_INVALID)) {
        problem = SURVIVAL_PROBLEM_TOO_OLD;
        meaning = "it is too old for this client; upgrade survivald";
    }
    struct error why;
    error_set(&why, ERROR_INVALID, "%s (%s)", meaning, SHOW(reply));
    return dialogue_fail(dialogue, problem, why.message);
}

static void read_greeting(struct dialogue *dialogue, struct wire *wire) {
    if (dialogue->replies_due == 0) {
        wire->failed |= !text_is(wire_text(wire), "ok");
        dialogue->stage = STAGE_ATTACH;
        return;
    }
    bool is_survivald = false;
    for (size_t count = wire_map(wire); count > 0 && !wire->failed; count--) {
        if (text_is(wire_text(wire), "server")) {
            is_survivald = text_is(wire_text(wire), "survivald");
        } else {
            wire_skip(wire);
        }
    }
    wire->failed |= !is_survivald;
}

static void read_attach(struct dialogue *dialogue, struct wire *wire) {
    uint64_t last_once = UINT64_MAX;
    uint64_t last_event = UINT64_MAX;
    uint64_t unsure_until = 0;
    bool is_fresh = !dialogue->has_attached;
    struct text store_id = text_of("");
    for (size_t count = wire_map(wire); count > 0 && !wire->failed; count--) {
        struct text name = wire_text(wire);
        if (text_is(name, "last_once")) {
            last_once = wire_unsigned(wire);
        } else if (text_is(name, "last_event")) {
            wire->failed |= !event_id_parse(wire_text(wire), &last_event);
        } else if (text_is(name, "store_id")) {
            store_id = wire_text(wire);
        } else if (text_is(name, "fresh")) {
            is_fresh |= wire_unsigned(wire) != 0;
        } else if (text_is(name, "unsure_until")) {
            unsure_until = wire_unsigned(wire);
        } else {
            wire_skip(wire);
        }
    }
    wire->failed |=
        last_once > INT64_MAX / 2 || last_event > INT64_MAX || store_id.size > STORE_ID_SIZE;
    if (!wire->failed && is_fresh) {
        wire->failed = !game_start_over(&dialogue->game, last_once, unsure_until);
    }
    if (!wire->failed && is_fresh) {
        (void)snprintf(dialogue->store_id, sizeof dialogue->store_id, "%.*s", (int)store_id.size,
                       store_id.data);
        dialogue->last_event = last_event;
        dialogue->has_attached = dialogue->is_fresh = true;
    }
    dialogue->stage = STAGE_WATCH;
}

static void read_watch(struct dialogue *dialogue, struct wire *wire) {
    struct game *game = &dialogue->game;
    if (!text_is(wire_text(wire), "ok")) {
        wire->failed = true;
        return;
    }
    game_start_watching(game);
    dialogue->stage = STAGE_PLAY;
    dialogue->has_watched = dialogue->is_first_frame = true;
    dialogue->must_check_inputs = true;
    if (!dialogue->is_attached) {
        game_tell(game, SURVIVAL_ON_ATTACHED, NULL,
                  text_of(dialogue->is_fresh ? "fresh" : "resumed"));
        dialogue->is_attached = true;
        dialogue->is_fresh = false;
    }
    if (!dialogue->lacks_fields) {
        dialogue->problem = SURVIVAL_PROBLEM_NONE;
        dialogue->message.message[0] = '\0';
    }
}

static void read_answer(struct dialogue *dialogue, struct wire *wire) {
    bool is_error = wire_is_error(wire);
    struct text printed = wire_print(wire, &dialogue->game.scratch);
    if (!wire->failed) {
        game_answer(&dialogue->game, printed, is_error);
    }
}

static void read_one_watch(struct dialogue *dialogue, const struct wire *wire) {
    struct party *party = &dialogue->game.party;
    party->is_lost[party->fields.count - 1 - dialogue->replies_due] = wire_is_error(wire);
    dialogue->stage = dialogue->replies_due > 0 ? STAGE_FIND_LOST : STAGE_WATCH;
}

static void read_frame(struct dialogue *dialogue, struct wire *wire, int64_t now_ms) {
    struct frame_news news = frame_apply(&dialogue->game, wire, &dialogue->last_event);
    if (wire->failed) {
        return;
    }
    dialogue->frames++;
    if (news.refusal.data != NULL) {
        dialogue_report(dialogue, SURVIVAL_PROBLEM_REFUSED, SHOW(news.refusal));
    }
    if (news.has_rules && dialogue->lacks_fields && !dialogue->is_first_frame) {
        dialogue_forget_lost_fields(dialogue);
        dialogue->game.needs_watch = true;
    }
    dialogue->is_first_frame = false;
    if (!dialogue->is_closing) {
        game_spawn_missing(&dialogue->game, now_ms);
    }
}

static bool read_reply(struct dialogue *dialogue, struct wire wire, int64_t now_ms) {
    bool answers_change = --dialogue->replies_due > 0 && dialogue->stage == STAGE_PLAY;
    if (wire_is_error(&wire)) {
        struct text reply = wire_text(&(struct wire){wire.at, wire.end});
        bool is_invalid = has_code(reply, ERROR_INVALID);
        if (is_invalid && dialogue->stage == STAGE_WATCH && dialogue->has_watched &&
            !dialogue->lacks_fields) {
            dialogue_report(dialogue, SURVIVAL_PROBLEM_REFUSED, SHOW(reply));
            dialogue->lacks_fields = true;
            dialogue->stage = STAGE_FIND_LOST;
            return true;
        }
        bool is_expected = answers_change || (is_invalid && dialogue->stage == STAGE_FIND_LOST);
        if (!is_expected || concerns_connection(reply)) {
            return fail_by_reply(dialogue, reply);
        }
    }
    if (answers_change) {
        read_answer(dialogue, &wire);
    } else if (dialogue->stage == STAGE_PLAY) {
        read_frame(dialogue, &wire, now_ms);
    } else if (dialogue->stage == STAGE_GREET) {
        read_greeting(dialogue, &wire);
    } else if (dialogue->stage == STAGE_ATTACH) {
        read_attach(dialogue, &wire);
    } else if (dialogue->stage == STAGE_WATCH) {
        read_watch(dialogue, &wire);
    } else if (dialogue->stage == STAGE_FIND_LOST) {
        read_one_watch(dialogue, &wire);
    } else {
        wire.failed |= !text_is(wire_text(&wire), "ok");
        dialogue->stage = STAGE_CLOSED;
    }
    return !wire.failed || dialogue_fail(dialogue, SURVIVAL_PROBLEM_PROTOCOL, NOT_SURVIVALD);
}

bool dialogue_read(struct dialogue *dialogue, int64_t now_ms) {
    struct text rest = buffer_text(&dialogue->in);
    for (size_t size = 0; rest.size > 0 && dialogue->stage != STAGE_CLOSED;
         rest = text_from(rest, size)) {
        enum wire_state state =
            dialogue->replies_due > 0 ? wire_scan(&dialogue->scan, rest, &size) : WIRE_BAD;
        if (state == WIRE_BAD) {
            return dialogue_fail(dialogue, SURVIVAL_PROBLEM_PROTOCOL, NOT_SURVIVALD);
        }
        if (state == WIRE_INCOMPLETE) {
            break;
        }
        if (!read_reply(dialogue, (struct wire){rest.data, rest.data + size}, now_ms)) {
            return false;
        }
    }
    buffer_consume(&dialogue->in, dialogue->in.size - rest.size);
    return true;
}
