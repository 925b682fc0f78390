#include "command/erasure.h"

#include "command/roaming_hooks.h"
#include "core/departures.h"
#include "core/erase.h"
#include "core/export_names.h"
#include "core/search.h"
#include "rules/days.h"

struct erasure {
    struct erased_ids ids;
    struct dictionary shown_ids; // as errors show them
    struct buffer export, reply;
};

// An error shows an id in quotes, and a long one may have been cut in the middle of it.
static bool names_any(const struct erasure *erasure, struct text error) {
    for (size_t start = 1; start < error.size; start++) {
        for (size_t end = start + 1; error.data[start - 1] == '\'' && end < error.size; end++) {
            struct text quoted = {error.data + start, end - start};
            if (error.data[end] == '\'' && dictionary_find(&erasure->shown_ids, quoted) != 0) {
                return true;
            }
        }
    }
    return error.size == MAX_KEPT_ERROR_SIZE;
}

// Only errors and exports can hold an id.
static struct text censor_reply(void *context, struct text reply) {
    struct erasure *erasure = context;
    struct export_label label;
    struct censored unused;
    struct text rest = reply;
    erasure->export.size = erasure->reply.size = 0;
    if (reply.size > 0 && reply.data[0] == '-' && names_any(erasure, reply)) {
        struct text code = text_split(&rest, ' ');
        buffer_printf(&erasure->reply, "%.*s " ERASED_ID "\r\n", (int)code.size, code.data);
    } else if (text_split(&rest, '\n').size == reply.size ||
               !export_label_read(rest = text_without_line_end(rest), &label)) {
        return reply;
    } else if (!erased_ids_censor(&erasure->ids, ROLE_ACTOR, (struct text){label.id, label.id_size},
                                  &unused)) {
        export_censor(rest, &erasure->ids, &erasure->export);
        reply_text(&(struct reply){.out = &erasure->reply}, buffer_text(&erasure->export));
    }
    bool is_whole = erasure->reply.size > 0 && !erasure->reply.failed && !erasure->export.failed;
    return is_whole ? buffer_text(&erasure->reply) : text_of("-NOACTOR " ERASED_ID "\r\n");
}

static bool add_once(struct dictionary *set, struct text text) {
    return text.size > UINT8_MAX || dictionary_find(set, text) != 0 ||
           dictionary_add(set, text) != 0;
}

bool simulation_erase(struct simulation *simulation, const struct text *ids, size_t id_count,
                      int64_t *count, struct error *error) {
    struct erasure erasure = {0};
    bool good = world_list_erased(simulation->world, ids, id_count, &erasure.ids) &&
                dictionary_init(&erasure.shown_ids, simulation->once.names.seed);
    for (size_t i = 0; good && i < id_count; i++) {
        good = add_once(&erasure.shown_ids, text_of(SHOW(ids[i])));
    }
    good = (good || FAIL_NO_MEMORY(error)) &&
           world_erase(simulation->world, &erasure.ids, count, error);
    for (size_t i = 0; good && i < id_count; i++) {
        // A player who takes the game's name must not cost the game its numbers.
        if (!text_equal(ids[i], simulation_game_name(simulation))) {
            (void)once_forget(&simulation->once, ids[i]);
        }
    }
    if (good) {
        once_censor(&simulation->once, censor_reply, &erasure);
    }
    erased_ids_free(&erasure.ids);
    dictionary_free(&erasure.shown_ids);
    buffer_free(&erasure.export);
    buffer_free(&erasure.reply);
    return good;
}

bool erasure_run(const struct call *call, int64_t *count, bool *replies_later) {
    const struct simulation_watcher *watcher = call->simulation->watcher;
    if (watcher != NULL) {
        watcher->set_erasing(watcher->context, true);
    }
    bool good =
        simulation_erase(call->simulation, call->words + 1, call->count - 1, count, call->error);
    if (watcher != NULL) {
        watcher->set_erasing(watcher->context, false);
    }
    *replies_later =
        good && watcher != NULL && watcher->after_erasure(watcher->context, call, *count);
    return good;
}

bool command_actor_erase(struct call *call) {
    int64_t count = 0;
    bool replies_later = false;
    for (size_t word = 1; word < call->count; word++) {
        if (!actor_check_id(call->words[word], call->error)) {
            return false;
        }
    }
    for (size_t word = 1; word < call->count; word++) {
        if (!roaming_erase(call, call->words[word])) {
            return false;
        }
    }
    if (!erasure_run(call, &count, &replies_later)) {
        return false;
    }
    if (replies_later) {
        call->session->is_waiting = true;
    } else {
        reply_integer(call->reply, count);
    }
    return true;
}

// It becomes an ACTOR.ERASE of those that it picks, and is journalled as that, since a replay has
// no wall clock to pick them by.
bool command_actor_prune(struct call *call) {
    int64_t age_ms = 0;
    struct text *words = age_parse(call->words[1], &age_ms, call->error)
                             ? call_allocate(call, call->count * sizeof *words)
                             : NULL;
    if (words == NULL) {
        return false;
    }
    size_t count = 0;
    words[count++] = text_of("ACTOR.ERASE");
    for (size_t word = 2; word < call->count; word++) {
        actor_handle actor = actor_find(call->world, call->words[word]);
        // Only the realm knows when a roaming player last played.
        if (actor != NO_ACTOR && actor_is_unseen(call->world, actor, age_ms) &&
            roaming_find(&call->simulation->roaming, call->words[word]) == NULL) {
            words[count++] = call->words[word];
        }
    }
    if (count == 1) {
        call->changed_nothing = true;
        reply_integer(call->reply, 0);
        return true;
    }
    call->words = words;
    call->count = count;
    return command_actor_erase(call);
}
