// The commands that read the history. They only check their words; the daemon answers later.
#include "command/call.h"
#include "command/history_query.h"
#include "core/events.h"

#include <inttypes.h>

enum { DEFAULT_COUNT = 1000, DEFAULT_LATEST_DEATHS = 20, DEFAULT_BUCKETS = 48 };

const char *const history_state_names[] = {"off", "ok", "failing"};

const char *entry_type_name(enum entry_type type) {
    static const char *const names[TYPE_FIRST_EVENT] = {
        "hit",      "heal",   "sample",      "attached", "detached", "reloaded",
        "imported", "killed", "rolled_back", "mended",   "erased",   "dropped"};
    return type < TYPE_FIRST_EVENT ? names[type]
                                   : event_type_name((enum event_type)(type - TYPE_FIRST_EVENT));
}

static bool add_type(struct text word, uint64_t *types, struct error *error) {
    struct nearest nearest = {.wanted = word};
    for (enum entry_type type = 0; type < TYPE_COUNT; type++) {
        const char *name = entry_type_name(type);
        if (name == NULL) {
            continue;
        }
        if (text_is(word, name)) {
            *types |= TYPE_BIT(type);
            return true;
        }
        nearest_offer(&nearest, name);
    }
    return FAIL(error, ERROR_INVALID, "unknown type '%s'%s", SHOW(word), HINT(&nearest));
}

bool history_types_parse(struct text list, uint64_t *types, struct error *error) {
    bool good = true;
    for (*types = 0; good && list.data != NULL;) {
        good = add_type(text_split(&list, ','), types, error);
    }
    return good;
}

// Takes the keyword at `word`, and its value.
static bool parse_option(const struct call *call, size_t word, struct history_query *query) {
    bool is_summary = query->sums_up_deaths;
    const struct {
        const char *keyword;
        int64_t *value;
        uint64_t least, most;
        bool is_allowed;
    } options[] = {
        {"SINCE", &query->since_ms, 0, MAX_UNIX_MS, true},
        {"UNTIL", &query->until_ms, 0, MAX_UNIX_MS, true},
        {"COUNT", &query->count, 1, is_summary ? MAX_LATEST_DEATHS : MAX_HISTORY_COUNT, true},
        {"AFTER", &query->after, 0, INT64_MAX, !is_summary},
        {"BEFORE", &query->before, 1, INT64_MAX, !is_summary},
        {"BUCKETS", &query->buckets, 1, MAX_DEATH_BUCKETS, is_summary},
    };
    struct text given = call->words[word + 1];
    if (!is_summary && text_is(call->words[word], "TYPE")) {
        return history_types_parse(given, &query->types, call->error);
    }
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        uint64_t value = 0;
        if (!options[i].is_allowed || !text_is(call->words[word], options[i].keyword)) {
            continue;
        }
        if (!text_to_unsigned(given, &value) || value < options[i].least ||
            value > options[i].most) {
            return FAIL(call->error, ERROR_INVALID,
                        "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        options[i].keyword, options[i].least, options[i].most, SHOW(given));
        }
        *options[i].value = (int64_t)value;
        return true;
    }
    return call_usage(call);
}

static bool ask(struct call *call, size_t word, struct history_query *query) {
    query->since_ms = query->after = query->before = -1;
    query->until_ms = MAX_UNIX_MS;
    query->types = ALL_TYPES;
    while (word < call->count) {
        if (!query->sums_up_deaths && text_is(call->words[word], "EXPORTS")) {
            query->with_exports = true;
            word++;
        } else if (word + 1 < call->count ? parse_option(call, word, query) : call_usage(call)) {
            word += 2;
        } else {
            return false;
        }
    }
    const struct daemon_calls *daemon = call->session->daemon;
    return daemon->ask_history(daemon->instance, call->session, call->reply->encoding, query,
                               call->error);
}

bool command_actor_history(struct call *call) {
    struct history_query query = {.id_size = call->words[1].size, .count = DEFAULT_COUNT};
    if (!actor_check_id(call->words[1], call->error)) {
        return false;
    }
    memcpy(query.id, call->words[1].data, query.id_size);
    return ask(call, 2, &query);
}

bool command_history_entries(struct call *call) {
    return ask(call, 1, &(struct history_query){.count = DEFAULT_COUNT});
}

bool command_history_deaths(struct call *call) {
    return ask(call, 1,
               &(struct history_query){.sums_up_deaths = true,
                                       .count = DEFAULT_LATEST_DEATHS,
                                       .buckets = DEFAULT_BUCKETS});
}
