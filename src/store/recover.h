// Makes a simulation of a store or a snapshot, in any format, without writing to anything.
#pragma once

#include "command/reload.h"
#include "store/store.h"

// Follows a simulation's commits, and keeps notes in its snapshots so as to go on after a crash.
struct storage_watcher {
    void *context;
    // The snapshot has been read, or the world is new. It may have no rules yet.
    void (*loaded)(void *context, struct simulation *simulation, uint64_t commit,
                   struct text notes);
    // After each commit that is replayed. Those of format 1 have the time 0.
    void (*replayed)(void *context, uint64_t commit, int64_t unix_ms);
    // As a snapshot begins, but not a backup. `commit` is the last that it holds. There must be
    // some.
    void (*save)(void *context, uint64_t commit, struct buffer *notes);
    // Once it has the world: appends about that many bytes of notes that `loaded` gets after the
    // others. Returns whether there are more.
    bool (*save_late)(void *context, size_t wanted_size, struct buffer *out);
};

struct recovery {
    const struct storage_watcher *watcher; // or NULL
    // It has a config only if a journal was replayed: the last that the journal was written under.
    struct simulation *simulation;
    // The snapshot's rules, which need not be ones that this version accepts.
    struct buffer config_text, preset;
    uint64_t meaning;
    size_t snapshot_size;
    bool is_format_1;
    bool is_from_other_release;
    struct journal_end end;
};

// On failure nothing is left to free. Errors are as in store.h.
bool recover_snapshot(struct text snapshot, struct world_options options, struct recovery *recovery,
                      struct error *error);
bool recover_store(struct store *store, struct world_options options,
                   const struct storage_watcher *watcher, struct recovery *recovery,
                   struct error *error);
// Opens the store or backup at `path` only for as long as that takes.
bool recover_file(const char *path, struct world_options options, struct recovery *recovery,
                  struct error *error);
// Gives the simulation the snapshot's rules, unless it has a config.
bool recovery_apply_stored_rules(struct recovery *recovery, struct error *error);
// As reload_review, for a start on `config`, which was loaded from `source`. Harm that comes only
// from this release's preset is accepted, since nobody has made a mistake.
bool recovery_review(const struct recovery *recovery, const struct config_source *source,
                     const struct config *config, struct review *review, struct error *error);
void recovery_free(struct recovery *recovery);
