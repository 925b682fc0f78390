// survivalctl prune: erases the actors that have not played for a time.
#include "base/codec.h"
#include "command/watcher.h"
#include "ctl/consent.h"
#include "ctl/fetch.h"
#include "ctl/subcommands.h"
#include "tool/link.h"
#include "tool/output.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_IDS = 10, MOST_WORD_OVERHEAD = 8, LARGEST_REQUEST = 8 << 20, SMALLEST_REQUEST = 512 };

struct pruning {
    struct link link;
    const char *duration;
    struct buffer ids; // a run of encoded texts
    int64_t found, erased;
};

static bool find_unseen(struct pruning *pruning, struct error *error) {
    const char *pattern = pruning->link.options->values[OPTION_MATCH];
    struct shown_text cursor = {"0"};
    do {
        redisReply *reply = CLIENT_CALL(&pruning->link.client, error, text_of("ACTOR.SCAN"),
                                        text_of(cursor.string), text_of("COUNT"), text_of("100000"),
                                        text_of("UNSEEN"), text_of(pruning->duration),
                                        text_of("MATCH"), text_of(pattern != NULL ? pattern : "*"));
        if (reply == NULL) {
            return false;
        }
        for (size_t i = 0; answer_item(answer_item(reply, 1), i) != NULL; i++) {
            encode_text(&pruning->ids, answer_text(answer_item(answer_item(reply, 1), i)));
            pruning->found++;
        }
        cursor = text_show(answer_text(answer_item(reply, 0)));
        freeReplyObject(reply);
    } while (strcmp(cursor.string, "0") != 0);
    return !pruning->ids.failed || FAIL_NO_MEMORY(error);
}

static void show_unseen(const struct pruning *pruning, struct buffer *out) {
    struct decoder in = {buffer_text(&pruning->ids)};
    buffer_printf(out, "%" PRId64 " actor%s not played for %s%s\n", pruning->found,
                  pruning->found == 1 ? " has" : "s have",
                  SHOW(text_of(pruning->link.options->values[OPTION_UNSEEN])),
                  pruning->found > 0 ? ":" : ".");
    for (int i = 0; i < SHOWN_IDS && in.rest.size > 0; i++) {
        buffer_printf(out, "  %s\n", SHOW(decode_text(&in, MAX_ID_SIZE)));
    }
    if (pruning->found > SHOWN_IDS) {
        buffer_printf(out, "  and %" PRId64 " more\n", pruning->found - SHOWN_IDS);
    }
}

// Takes the ids that fit in about that many bytes. The daemon looks at each again, so one who has
// come back meanwhile is spared.
static bool erase_some(struct pruning *pruning, struct decoder *in, size_t request_size,
                       struct text *words, struct error *error) {
    struct decoder rest = *in;
    size_t count = 0;
    words[count++] = text_of("ACTOR.PRUNE");
    words[count++] = text_of(pruning->duration);
    for (size_t size = 0;
         size < request_size && count < 2 + MAX_ERASED_AT_ONCE && rest.rest.size > 0; count++) {
        words[count] = decode_text(&rest, MAX_ID_SIZE);
        size += words[count].size + MOST_WORD_OVERHEAD;
    }
    if (!options_have(pruning->link.options, OPTION_TIMEOUT)) {
        pruning->link.client.timeout_ms = CLIENT_NO_TIMEOUT;
    }
    redisReply *reply = client_call(&pruning->link.client, words, count, error);
    if (reply == NULL) {
        return false;
    }
    pruning->erased += answer_integer(reply);
    freeReplyObject(reply);
    *in = rest;
    return true;
}

// Each command rewrites the daemon's files, so they are as large as it takes. It hangs up on one
// that is larger than its request_size.
static bool erase_unseen(struct pruning *pruning, struct error *error) {
    struct text *words = malloc((2 + MAX_ERASED_AT_ONCE) * sizeof *words);
    bool good = words != NULL || FAIL_NO_MEMORY(error);
    size_t request_size = LARGEST_REQUEST;
    for (struct decoder in = {buffer_text(&pruning->ids)}; good && in.rest.size > 0;) {
        good = erase_some(pruning, &in, request_size, words, error);
        const struct client *client = &pruning->link.client;
        bool has_hung_up = !client_is_connected(client) && client->timeout_ms == CLIENT_NO_TIMEOUT;
        if (!good && request_size > SMALLEST_REQUEST &&
            (error->code == ERROR_LIMIT || has_hung_up)) {
            request_size /= 4;
            good = link_reopen(&pruning->link, error);
        }
    }
    if (!good) {
        error_prefix(error, "%" PRId64 " have been erased, and then: ", pruning->erased);
    }
    free(words);
    return good;
}

static int prune(struct pruning *pruning) {
    const struct options *options = pruning->link.options;
    bool as_json = options_have(options, OPTION_JSON);
    struct buffer out = {0};
    struct error error;
    if (fleet_is_on(&pruning->link.client)) {
        output_note(
            "players who roam are parked in the fleet; survivalctl fleet prune erases those");
    }
    if (!find_unseen(pruning, &error)) {
        return link_fail(&pruning->link, &error);
    }
    if (!as_json) {
        show_unseen(pruning, &out);
    }
    bool goes_ahead =
        output_write(&out) && (pruning->found == 0 || consent_ask(options, "Erase them for good?"));
    if (goes_ahead && !erase_unseen(pruning, &error)) {
        return output_finish(&out, link_fail(&pruning->link, &error));
    }
    if (as_json) {
        buffer_printf(&out, "{\"unseen\":%" PRId64 ",\"erased\":%" PRId64 "}\n", pruning->found,
                      pruning->erased);
    } else if (goes_ahead && pruning->found > 0) {
        buffer_printf(&out, "Erased %" PRId64 " actor%s.\n", pruning->erased,
                      pruning->erased == 1 ? "" : "s");
    }
    return output_finish(&out, goes_ahead ? EXIT_DONE : EXIT_REFUSED);
}

int run_prune(const struct options *options) {
    struct pruning pruning = {.duration = options->values[OPTION_UNSEEN]};
    struct error error = {ERROR_INVALID, "prune needs --unseen DURATION, such as --unseen 90d"};
    int64_t unseen_ms = 0;
    if (pruning.duration == NULL || !age_parse(text_of(pruning.duration), &unseen_ms, &error)) {
        return output_failure(options, EXIT_USAGE, &error);
    }
    int status = link_open(&pruning.link, options);
    status = status == EXIT_DONE ? prune(&pruning) : status;
    buffer_free(&pruning.ids);
    client_close(&pruning.link.client);
    return status;
}
