#include "command/replay.h"

#include "base/codec.h"
#include "command/gate.h"
#include "command/journal.h"
#include "migration/library/meaning_1.h"
#include "rules/meaning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define WAY_OUT "start it once with the version that wrote it, and stop that cleanly"

struct replay {
    struct simulation *simulation;
    uint64_t meaning;
    struct text commit;
    struct decoder in;
    struct text recent[1 + REPEATABLE_WORDS];
    struct text *words;
    size_t word_capacity;
    struct buffer reply;
    struct commit_digest digest;
    struct error *error;
};

bool replay_check_meaning(uint64_t meaning, struct error *error) {
    return (meaning >= OLDEST_MEANING && meaning <= MEANING) ||
           FAIL(error, ERROR_STORE_DAMAGED,
                "its journal is from %s version, whose rules have meaning %" PRIu64
                " and not %d; " WAY_OUT,
                meaning > MEANING ? "a newer" : "an older", meaning, MEANING);
}

// The one place where stored rules are compiled, and so where an older meaning is asked for.
static struct config *stored_config_load(struct text text, uint64_t meaning, struct error *error) {
    struct config_source source = {
        .text = text, .is_canonical = true, .dialect = meaning == 1 ? &meaning_1 : NULL};
    return replay_check_meaning(meaning, error) ? config_load(&source, error) : NULL;
}

bool replay_config(struct simulation *simulation, struct text text, uint64_t meaning,
                   struct error *error) {
    struct config *config = stored_config_load(text, meaning, error);
    return config != NULL && simulation_reconfigure(simulation, config, error);
}

static bool check_intact(const struct replay *replay) {
    return !replay->in.failed ||
           FAIL(replay->error, ERROR_INVALID, "a record is cut short or out of range");
}

static struct text take_later_word(struct replay *replay) {
    struct decoder *in = &replay->in;
    size_t code = decode_unsigned(in, SIZE_MAX);
    if (code % 2 == 0) {
        return decode_bytes(in, code / 2);
    }
    struct decoder earlier = {text_from(replay->commit, decode_unsigned(in, replay->commit.size))};
    struct text word = decode_bytes(&earlier, code / 2);
    in->failed |= earlier.failed;
    return word;
}

static struct text take_word(struct replay *replay, size_t place) {
    if (place >= COUNT_OF(replay->recent)) {
        return take_later_word(replay);
    }
    size_t code = decode_unsigned(&replay->in, SIZE_MAX);
    struct text word = decode_bytes(&replay->in, code > 0 ? code - 1 : 0);
    if (code > 0) {
        replay->recent[place] = word;
    }
    replay->in.failed |= replay->recent[place].data == NULL;
    return replay->recent[place];
}

// All that comes before the words.
static struct command_record take_command(struct replay *replay, enum record_type type) {
    struct decoder *in = &replay->in;
    struct command_record record = {0};
    if (type != RECORD_COMMAND) {
        record.client = take_word(replay, 0);
        record.number = decode_unsigned(in, INT64_MAX);
        record.fingerprint = decode_unsigned(in, UINT64_MAX);
        in->failed |= record.number == 0;
    }
    if (type == RECORD_KEPT_REPLY) {
        record.reply = decode_text(in, SIZE_MAX);
    } else {
        record.count = decode_unsigned(in, in->rest.size);
        in->failed |= record.count == 0;
    }
    return record;
}

// In a large world, this overlaps the cache misses of the next commands' actors, as the daemon did
// when it ran them. It reads a copy of the replay, and gives how many records it has read.
static size_t prefetch_ahead(struct replay ahead) {
    struct text ids[MAX_PREFETCHED_ACTORS];
    size_t records = 0;
    size_t count = 0;
    for (; records < COUNT_OF(ids) && !ahead.in.failed; records++) {
        enum record_type type = (enum record_type)decode_unsigned(&ahead.in, RECORD_SEAL);
        if (type != RECORD_COMMAND && type != RECORD_NUMBERED_COMMAND) {
            break;
        }
        size_t word_count = take_command(&ahead, type).count;
        for (size_t i = 0; i < word_count; i++) {
            struct text word = take_word(&ahead, 1 + i);
            if (i == 1 && !ahead.in.failed) {
                ids[count++] = word;
            }
        }
    }
    actors_prefetch(ahead.simulation->world, ids, count);
    return records;
}

static bool replay_command(struct replay *replay, enum record_type type) {
    struct command_record record = take_command(replay, type);
    if (!ARRAY_RESERVE(replay->words, replay->word_capacity, record.count)) {
        return FAIL_NO_MEMORY(replay->error);
    }
    for (size_t i = 0; i < record.count; i++) {
        replay->words[i] = take_word(replay, 1 + i);
    }
    record.words = replay->words;
    replay->reply.size = 0;
    if (!check_intact(replay) ||
        !gate_replay(replay->simulation, &record, &(struct reply){&replay->reply}, replay->error)) {
        return false;
    }
    if (type != RECORD_KEPT_REPLY) {
        digest_add_reply(&replay->digest, buffer_text(&replay->reply));
    }
    (void)simulation_catch_up(replay->simulation, UNLIMITED_WORK);
    return true;
}

static bool replay_time(struct replay *replay) {
    int64_t time_ms = (int64_t)decode_unsigned(&replay->in, MAX_TIME_MS);
    replay->simulation->dropped_ms = (int64_t)decode_unsigned(&replay->in, NEVER);
    return check_intact(replay) &&
           world_advance(replay->simulation->world, time_ms, UNLIMITED_WORK, replay->error);
}

static bool check_seal(struct replay *replay) {
    struct seal seal;
    decode_into(&replay->in, &seal, sizeof seal);
    replay->in.failed |= replay->in.rest.size > 0;
    if (!check_intact(replay)) {
        return false;
    }
    if (seal.digest == digest_finish(&replay->digest, replay->simulation->world)) {
        return true;
    }
    char when[32] = "";
    struct tm parts = {0};
    (void)gmtime_r(&(time_t){seal.wall_ms / 1000}, &parts);
    (void)strftime(when, sizeof when, "%Y-%m-%d %H:%M:%S UTC", &parts);
    return FAIL(replay->error, ERROR_STORE_DAMAGED,
                "this version would give other replies or events than were given at %s; " WAY_OUT,
                when);
}

static bool replay_records(struct replay *replay) {
    size_t prefetched = 0;
    for (bool good = true; good;) {
        if (prefetched == 0 && actors_need_prefetch(replay->simulation->world)) {
            prefetched = prefetch_ahead(*replay);
        }
        prefetched -= prefetched > 0 ? 1 : 0;
        enum record_type type = (enum record_type)decode_unsigned(&replay->in, RECORD_SEAL);
        if (type == RECORD_SEAL) {
            return check_seal(replay);
        }
        if (type == RECORD_CONFIG) {
            struct text text = decode_text(&replay->in, SIZE_MAX);
            good = check_intact(replay) &&
                   replay_config(replay->simulation, text, replay->meaning, replay->error);
        } else {
            good = type == RECORD_TIME ? replay_time(replay) : replay_command(replay, type);
        }
    }
    return false;
}

bool replay_commit(struct simulation *simulation, struct text commit, uint64_t meaning,
                   struct error *error) {
    struct replay replay = {simulation, meaning, commit, {commit}, .error = error};
    replay.digest.last_event = world_last_event(simulation->world);
    bool good = (decode_unsigned(&replay.in, UINT32_MAX) == meaning ||
                 FAIL(error, ERROR_INVALID, "it has another meaning than its snapshot")) &&
                replay_records(&replay);
    free(replay.words);
    buffer_free(&replay.reply);
    return good;
}

int64_t commit_wall_ms(struct text commit) {
    struct seal seal = {0};
    if (commit.size >= sizeof seal) {
        memcpy(&seal, commit.data + commit.size - sizeof seal, sizeof seal);
    }
    return seal.wall_ms;
}
