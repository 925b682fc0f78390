#include "ctl/history_pages.h"

#include "command/history_query.h"
#include "tool/output.h"

bool history_pages_init(struct history_pages *pages, const struct options *options,
                        struct error *error) {
    *pages = (struct history_pages){.until.last_ms = MAX_UNIX_MS};
    const struct option_list *types = &options->lists[OPTION_TYPE];
    for (size_t i = 0; i < types->count; i++) {
        buffer_printf(&pages->types, "%s%s", i > 0 ? "," : "", types->items[i]);
    }
    return (types->count == 0 ||
            history_types_parse(buffer_text(&pages->types), &(uint64_t){0}, error)) &&
           options_moment(options, OPTION_SINCE, &pages->since, error) &&
           options_moment(options, OPTION_UNTIL, &pages->until, error) &&
           (pages->since.first_ms <= pages->until.last_ms ||
            FAIL(error, ERROR_INVALID, "--since is later than --until"));
}

void history_pages_free(struct history_pages *pages) {
    freeReplyObject(pages->page);
    buffer_free(&pages->types);
}

enum { PAGE_SIZE = 2000 };

static redisReply *read_page(const struct history_pages *pages, struct error *error) {
    const char *const keywords[] = {"SINCE", "UNTIL", "AFTER", "COUNT"};
    const struct number_text values[] = {integer_format(pages->since.first_ms),
                                         integer_format(pages->until.last_ms),
                                         integer_format(pages->after), integer_format(PAGE_SIZE)};
    struct text words[4 + 2 * COUNT_OF(keywords)];
    size_t count = 0;
    words[count++] = text_of(pages->actor != NULL ? "ACTOR.HISTORY" : "HISTORY.ENTRIES");
    if (pages->actor != NULL) {
        words[count++] = text_of(pages->actor);
    }
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        words[count++] = text_of(keywords[i]);
        words[count++] = text_of(values[i].string);
    }
    if (pages->types.size > 0) {
        words[count++] = text_of("TYPE");
        words[count++] = buffer_text(&pages->types);
    }
    return client_call(pages->client, words, count, error);
}

bool history_pages_next(struct history_pages *pages, const redisReply **entry,
                        struct error *error) {
    if (pages->page == NULL || pages->place == PAGE_SIZE) {
        freeReplyObject(pages->page);
        pages->page = read_page(pages, error);
        pages->place = 0;
    }
    *entry = answer_item(pages->page, pages->place);
    if (*entry != NULL) {
        pages->place++;
        pages->after = answer_integer(answer_field(*entry, "entry"));
    }
    return pages->page != NULL;
}

bool history_event_of(const redisReply *entry, struct stream_entry *event) {
    event->id = (uint64_t)answer_integer(answer_field(entry, "event"));
    event->time = integer_format(answer_integer(answer_field(entry, "time_ms")));
    event->count = 0;
    stream_entry_add(event, text_of("type"), answer_text(answer_field(entry, "type")));
    stream_entry_add(event, text_of("time_ms"), text_of(event->time.string));
    // The event's own fields are texts, and the whole actor comes after them.
    for (size_t i = 0; answer_item(entry, i + 1) != NULL; i += 2) {
        struct text name = answer_text(entry->element[i]);
        if (text_is(name, "archetype")) {
            break;
        }
        if (entry->element[i + 1]->type == REDIS_REPLY_STRING && !text_is(name, "type")) {
            stream_entry_add(event, name, answer_text(entry->element[i + 1]));
        }
    }
    return event->id != 0;
}

void history_warn_if_failing(struct client *client) {
    struct error unused;
    redisReply *status = CLIENT_CALL(client, &unused, text_of("STATUS"));
    if (text_is(answer_text(answer_field(status, "history")), "failing")) {
        output_note("the daemon cannot write its history, so the newest entries are missing; its "
                    "log says why");
    }
    freeReplyObject(status);
}
