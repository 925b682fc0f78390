#include "clients/native/dialogue.h"

static bool keep(struct arena *arena, const char *string, struct text *kept) {
    *kept = (struct text){arena_copy(arena, text_of(string)), strlen(string)};
    return kept->data != NULL;
}

bool dialogue_init(struct dialogue *dialogue, const survival_client_def *def, struct error *error) {
    struct party *party = &dialogue->game.party;
    if (def->name == NULL || def->fields == NULL || def->timeout_ms <= 0 || def->retry_ms < 0) {
        return FAIL(error, ERROR_INVALID,
                    "the def needs a name, fields, a timeout_ms above 0 and a retry_ms of 0 or "
                    "more; start from survival_client_default_def()");
    }
    if (!once_check_name(text_of(def->name), error) ||
        !party_init(party, def->fields, def->inputs != NULL ? def->inputs : "", error)) {
        return false;
    }
    dialogue->timeout_ms = def->timeout_ms;
    dialogue->game.retry_ms = def->retry_ms;
    bool is_remote = def->address != NULL;
    bool has_password = is_remote && def->password != NULL && def->password[0] != '\0';
    dialogue->peer = arena_copy(&party->arena, text_of(is_remote ? def->address : "the world"));
    return (dialogue->peer != NULL && keep(&party->arena, def->name, &dialogue->name) &&
            (!has_password || keep(&party->arena, def->password, &dialogue->password))) ||
           FAIL_NO_MEMORY(error);
}

void dialogue_free(struct dialogue *dialogue) {
    game_free(&dialogue->game);
    buffer_free(&dialogue->out);
    buffer_free(&dialogue->in);
}

void dialogue_report(struct dialogue *dialogue, survival_client_problem problem, const char *why) {
    struct error message;
    error_set(&message, ERROR_INVALID, "%s: %s", dialogue->peer, why);
    if (strcmp(message.message, dialogue->message.message) != 0) {
        inbox_add_event(&dialogue->game.inbox,
                        &(struct note){SURVIVAL_ON_PROBLEM, .problem = problem,
                                       .texts[NOTE_DETAIL] = text_of(message.message)});
    }
    dialogue->problem = problem;
    dialogue->message = message;
}

void dialogue_forget_lost_fields(struct dialogue *dialogue) {
    struct party *party = &dialogue->game.party;
    memset(party->is_lost, 0, party->fields.count * sizeof *party->is_lost);
    dialogue->lacks_fields = false;
}

static void hang_up(struct dialogue *dialogue) {
    dialogue_forget_lost_fields(dialogue);
    buffer_free(&dialogue->out);
    buffer_free(&dialogue->in);
    dialogue->game.party.going.size = 0;
    dialogue->scan = (struct wire_scan){0};
    dialogue->replies_due = 0;
    dialogue->stage = STAGE_GREET;
    dialogue->is_attached = false;
}

bool dialogue_fail(struct dialogue *dialogue, survival_client_problem problem, const char *why) {
    dialogue_report(dialogue, problem, why);
    hang_up(dialogue);
    return false;
}

void dialogue_forget_store(struct dialogue *dialogue) {
    hang_up(dialogue);
    dialogue->has_attached = false;
}
