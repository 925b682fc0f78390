#include "command/journal.h"

#include "base/codec.h"
#include "command/gate.h"
#include "core/events.h"
#include "rules/meaning.h"

enum { MOST_WAITING_BYTES = 1 << 20, SHORTEST_SHARED_WORD = 5 };

// Of the events it takes those that are still kept, which replay keeps too.
uint64_t digest_finish(struct commit_digest *digest, const struct world *world) {
    uint64_t last = world_last_event(world);
    uint64_t first = world_first_event(world);
    uint64_t value = digest->value + last;
    for (uint64_t id = digest->last_event < first ? first : digest->last_event + 1; id <= last;) {
        struct event events[EVENTS_AT_ONCE];
        size_t count = last - id < EVENTS_AT_ONCE ? (size_t)(last - id) + 1 : EVENTS_AT_ONCE;
        world_events(world, id, count, events);
        for (const struct event *event = events; event < events + count; event++, id++) {
            value =
                text_hash(event->actor_id, value + ((uint64_t)event->time_ms << 8) + event->type);
            value = text_hash(event->detail, value);
        }
    }
    *digest = (struct commit_digest){.last_event = last};
    return value;
}

void journal_start(struct journal *journal, struct simulation *simulation) {
    *journal = (struct journal){
        .digest.last_event = world_last_event(simulation->world),
        .time_ms = world_time_ms(simulation->world),
        .dropped_ms = simulation->dropped_ms,
    };
    simulation->journal = journal;
}

static inline struct buffer *begin_record(struct journal *journal, enum record_type type) {
    if (journal->records.size == 0) {
        encode_unsigned(&journal->records, MEANING);
    }
    encode_unsigned(&journal->records, type);
    return &journal->records;
}

static inline void journal_time(struct simulation *simulation) {
    struct journal *journal = simulation->journal;
    int64_t time_ms = world_time_ms(simulation->world);
    if (time_ms != journal->time_ms || simulation->dropped_ms != journal->dropped_ms) {
        struct buffer *out = begin_record(journal, RECORD_TIME);
        journal->time_ms = time_ms;
        journal->dropped_ms = simulation->dropped_ms;
        encode_unsigned(out, (uint64_t)journal->time_ms);
        encode_unsigned(out, (uint64_t)journal->dropped_ms);
    }
}

void journal_flush(struct simulation *simulation) {
    journal_time(simulation);
    simulation->journal->is_awaited = simulation->journal->records.size > 0;
}

static inline bool is_recorded_at(const struct buffer *records, size_t offset, struct text word) {
    return offset + word.size <= records->size &&
           memcmp(records->data + offset, word.data, word.size) == 0;
}

// Any earlier bytes of the commit will do, so `seen` is only a hint and is never cleared.
static void put_later_word(struct journal *journal, struct text word) {
    struct buffer *out = &journal->records;
    uint32_t *seen = NULL;
    if (word.size >= SHORTEST_SHARED_WORD) {
        seen = &journal->seen[text_hash(word, 0) % COUNT_OF(journal->seen)];
        if (is_recorded_at(out, *seen, word)) {
            encode_unsigned(out, 2 * word.size + 1);
            encode_unsigned(out, *seen);
            return;
        }
    }
    encode_unsigned(out, 2 * word.size);
    if (seen != NULL) {
        *seen = (uint32_t)out->size;
    }
    buffer_append(out, word.data, word.size);
}

// The words take the places from `place` on.
static inline void put_words(struct journal *journal, size_t place, const struct text *words,
                             size_t count) {
    struct buffer *out = &journal->records;
    for (size_t i = 0; i < count; i++, place++) {
        struct text word = words[i];
        if (place >= COUNT_OF(journal->recent)) {
            put_later_word(journal, word);
            continue;
        }
        struct recent_word *recent = &journal->recent[place];
        if (recent->size == word.size && word.size > 0 &&
            is_recorded_at(out, recent->offset, word)) {
            encode_unsigned(out, 0);
        } else {
            encode_unsigned(out, word.size + 1);
            *recent = (struct recent_word){out->size, word.size};
            buffer_append(out, word.data, word.size);
        }
    }
}

void journal_record(struct simulation *simulation, const struct command_record *record) {
    struct journal *journal = simulation->journal;
    enum record_type type = record->number == 0 ? RECORD_COMMAND
                            : record->count > 0 ? RECORD_NUMBERED_COMMAND
                                                : RECORD_KEPT_REPLY;
    journal_time(simulation);
    struct buffer *out = begin_record(journal, type);
    journal->is_awaited |=
        !record->can_wait || record->number != 0 || out->size > MOST_WAITING_BYTES;
    if (type != RECORD_COMMAND) {
        put_words(journal, 0, &record->client, 1);
        encode_unsigned(out, record->number);
        encode_unsigned(out, record->fingerprint);
    }
    if (type == RECORD_KEPT_REPLY) {
        encode_text(out, record->reply);
        return;
    }
    encode_unsigned(out, record->count);
    put_words(journal, 1, record->words, record->count);
    digest_add_reply(&journal->digest, record->reply);
}

void journal_config(struct simulation *simulation) {
    journal_time(simulation);
    encode_text(begin_record(simulation->journal, RECORD_CONFIG),
                buffer_text(&simulation->config->canonical));
    simulation->journal->is_awaited = true;
}

void journal_seal(struct simulation *simulation, int64_t wall_ms, struct buffer *commit) {
    struct journal *journal = simulation->journal;
    journal_time(simulation);
    struct seal seal = {wall_ms, digest_finish(&journal->digest, simulation->world)};
    struct buffer *out = begin_record(journal, RECORD_SEAL);
    buffer_append(out, &seal, sizeof seal);
    struct buffer spare = *commit;
    *commit = journal->records;
    journal->records = spare;
    journal->records.size = 0;
    journal->is_awaited = false;
    memset(journal->recent, 0, sizeof journal->recent);
}
