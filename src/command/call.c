#include "command/call.h"

enum { KEPT_SCRATCH_SIZE = 1 << 20 };

void call_refuse(const struct call *call, struct outcome *outcome) {
    outcome->code = call->error->code;
    reply_error(call->reply, call->error);
}

void call_run(struct call *call, struct outcome *outcome) {
    const struct command *command = outcome->command = call->command;
    struct buffer *scratch = &call->simulation->scratch;
    size_t start = call->reply->out->size;
    size_t depth = call->reply->depth;
    bool done = command->handler(call);
    // A command may have put its words there, and the journal has yet to copy them.
    bool holds_words = (const void *)call->words == scratch->data;
    if (scratch->failed || (scratch->capacity > KEPT_SCRATCH_SIZE && !holds_words)) {
        // A change uses the buffer only before it acts, so this fails none that has been made.
        done = done && (!scratch->failed || FAIL_NO_MEMORY(call->error));
        buffer_free(scratch);
    }
    outcome->pulses = call->pulses;
    if ((command->flags & COMMAND_IS_NOTED) && done && call->simulation->watcher != NULL) {
        call->simulation->watcher->after_change(call->simulation->watcher->context, call);
    }
    if (!done) {
        call->reply->out->size = start;
        call->reply->depth = depth;
        if (call->session == NULL || !call->session->is_put_off) {
            call_refuse(call, outcome);
        }
    } else if ((command->flags & COMMAND_CHANGES) && !call->changed_nothing) {
        outcome->record.words = call->words;
        outcome->record.count = call->count;
        outcome->record.can_wait = call->can_wait && outcome->envelope == NULL;
        outcome->record.reply = command->flags & REPLY_IS_NOT_REPLAYED
                                    ? text_of("")
                                    : text_from(buffer_text(call->reply->out), start);
    }
}

bool call_find_actor(const struct call *call, actor_handle *actor) {
    struct text id = call->words[1];
    *actor = actor_find(call->world, id);
    if (*actor == NO_ACTOR && roaming_is_joining(&call->simulation->roaming, id)) {
        return FAIL(call->error, ERROR_PARKED, "'%s' is joining; wait for its begin_play",
                    SHOW(id));
    }
    return *actor != NO_ACTOR ||
           FAIL(call->error, ERROR_NO_ACTOR, "no actor has the id '%s'", SHOW(id));
}

actor_handle call_walk_actor(const struct call *call, size_t first, size_t stride, size_t word) {
    if ((word - first) / stride % MAX_PREFETCHED_ACTORS == 0 && actors_need_prefetch(call->world)) {
        struct text ids[MAX_PREFETCHED_ACTORS];
        size_t count = 0;
        for (size_t i = word; i < call->count && count < COUNT_OF(ids); i += stride) {
            ids[count++] = call->words[i];
        }
        actors_prefetch(call->world, ids, count);
    }
    return actor_find(call->world, call->words[word]);
}

bool call_find(const struct call *call, enum definition_kind kind, size_t word, uint32_t *index) {
    return rules_require(call->simulation->config->rules, kind, call->words[word], index,
                         call->error);
}

bool call_usage(const struct call *call) {
    return FAIL(call->error, ERROR_INVALID, "wrong arguments; usage: %s %s", call->command->name,
                call->command->syntax);
}

void *call_allocate(const struct call *call, size_t size) {
    struct buffer *scratch = call_scratch(call);
    return buffer_reserve(scratch, size) || FAIL_NO_MEMORY(call->error) ? scratch->data : NULL;
}

bool call_reply_buffer(const struct call *call, struct buffer *buffer) {
    bool is_whole = !buffer->failed || FAIL_NO_MEMORY(call->error);
    if (is_whole) {
        reply_text(call->reply, buffer_text(buffer));
    }
    buffer_free(buffer);
    return is_whole;
}

bool call_named_values(const struct call *call, enum definition_kind kind, size_t first,
                       struct named_values *pairs) {
    if ((call->count - first) % 2 != 0) {
        return call_usage(call);
    }
    pairs->count = (call->count - first) / 2;
    pairs->values =
        call_allocate(call, pairs->count * (sizeof *pairs->values + sizeof *pairs->indexes));
    if (pairs->values == NULL) {
        return false;
    }
    pairs->indexes = (uint32_t *)(pairs->values + pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        if (!call_find(call, kind, first + 2 * i, &pairs->indexes[i]) ||
            !number_parse(call->words[first + 2 * i + 1], &pairs->values[i], call->error)) {
            return false;
        }
    }
    return true;
}

bool call_check_reply_size(const struct call *call, size_t size) {
    uint32_t limit = call->simulation->config->limits.output_bytes;
    return size <= limit || FAIL(call->error, ERROR_LIMIT,
                                 "the reply would be larger than %u bytes; ask for less, or raise "
                                 "output_size in [limits]",
                                 limit);
}
