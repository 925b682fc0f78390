// Writes the journal: the inputs of a simulation, from which replay.h makes the same world again.
// docs/storage.md has the format.
#pragma once

#include "command/simulation.h"

struct command_record;

enum record_type {
    RECORD_COMMAND,
    RECORD_TIME,
    RECORD_CONFIG,
    RECORD_NUMBERED_COMMAND,
    RECORD_KEPT_REPLY,
    RECORD_SEAL, // ends a commit
};

// A game's commands are much alike, so one of these first words takes a single byte if the command
// before had the same in its place. The name of a ONCE client has the place before them.
// Commands with more words name many actors, and a later word may point to an earlier use of it.
enum { REPEATABLE_WORDS = 8 };

// The last bytes of a commit.
struct seal {
    int64_t wall_ms; // Unix time
    uint64_t digest;
};

// A digest of the replies and events of one commit.
struct commit_digest {
    uint64_t value;
    uint64_t last_event; // of the commit before
};

static inline void digest_add_reply(struct commit_digest *digest, struct text reply) {
    digest->value = text_hash(reply, digest->value);
}
// Adds the new events, gives the result, and starts on the next commit.
uint64_t digest_finish(struct commit_digest *digest, const struct world *world);

struct journal {
    struct buffer records; // since the last seal. Once it has failed, nothing may be committed
    bool is_awaited;       // false while all of them can wait for a later commit
    struct buffer backup;  // a snapshot that must be stored before they are
    struct commit_digest digest;
    int64_t time_ms, dropped_ms; // as far as they are recorded
    struct recent_word {
        size_t offset, size; // in `records`
    } recent[1 + REPEATABLE_WORDS];
    uint32_t seen[1024]; // by the hash of a later word: where in `records` it may be
};

// Makes `journal` the simulation's, from its present state on.
void journal_start(struct journal *journal, struct simulation *simulation);
// For a world that has gone on in a way that the records lack.
static inline void journal_mark_incomplete(struct journal *journal) {
    journal->records.failed = true;
}

// These need the simulation to have a journal. A command or a config is preceded by the time that
// has passed since the last record.
void journal_record(struct simulation *simulation, const struct command_record *record);
void journal_config(struct simulation *simulation);
// Records the time that has passed, and asks for a commit of all that is recorded.
void journal_flush(struct simulation *simulation);

// The size of the records, or 0 while they need no commit.
static inline size_t journal_awaited_size(const struct journal *journal) {
    return journal->is_awaited ? journal->records.size : 0;
}

// Ends the records as one commit, and swaps them with the spare buffer in `commit`.
void journal_seal(struct simulation *simulation, int64_t wall_ms, struct buffer *commit);
