// Keeps one instance's simulation in its store: it recovers it, and then writes the journal and
// the snapshots on a thread of its own. store/commits.h decides what is written when.
//
// The instance polls it in each turn. Nothing here calls back.
#pragma once

#include "daemon/courier.h"
#include "daemon/histogram.h"
#include "store/recover.h"

struct storage;

struct storage_counts {
    struct histogram commit, snapshot_pause;
    uint64_t snapshots, commit_failures;
};

// Gives the simulation as it was stored and then under `config`, or a new one if there is no
// store. It changes no file. It owns `config` either way, and borrows the rest. An empty
// path turns storage off, and the watcher may be NULL. The caller destroys the simulation, after
// storage_close.
struct storage *storage_open(const char *name, const char *path, const struct config_source *source,
                             struct config *config, const struct storage_watcher *watcher,
                             struct simulation **simulation, struct error *error);
// Makes the first writes. Call it once nothing else can make the start fail.
bool storage_start(struct storage *storage, const struct alarm *alarm, struct error *error);
// Commits what is left, leaves a snapshot and closes the store. It blocks, but gives up on a hung
// disk. With `is_mid_command` it stops at the last commit. It logs the outcome.
bool storage_finish(struct storage *storage, bool is_mid_command);
// Call it after the loop has ended.
void storage_close(struct storage *storage);

// At the start of each turn: takes up a write that has ended, and notices one that hangs.
// `waiting_clients` counts those whose replies are held.
void storage_collect(struct storage *storage, size_t waiting_clients);
// At the end of each turn that is not in the middle of a command: starts the next write. Returns
// when it needs another turn, or UINT64_MAX.
uint64_t storage_run(struct storage *storage, size_t waiting_clients, bool has_output,
                     bool clock_runs);
// The same for the other turns. It only goes on with a snapshot that is under way.
uint64_t storage_run_mid_command(struct storage *storage);
// Whether more pulses would cost the snapshot under way much memory, or a recovery much time.
bool storage_snapshot_lags(const struct storage *storage);
// After a pulse of the realtime clock.
void storage_note_pulse(struct storage *storage);
// Counts time that a replay would spend again: on changes and on the clock, never on reads.
void storage_count_work(struct storage *storage, uint64_t work_ns);

// All that is journalled so far is stored once storage_done() has reached this. Tickets are the
// numbers of the store's commits, and at most two are outstanding. While the store is failing
// there is nothing to wait for, since commands are refused.
uint64_t storage_ticket(const struct storage *storage);
uint64_t storage_done(const struct storage *storage);
// Makes sure that a turn follows that ticket's commit, and gives the ticket back. Otherwise a
// courier may send the commit's replies, and no turn follows.
uint64_t storage_await(struct storage *storage, uint64_t ticket);
struct lone_write storage_lone_write(struct storage *storage);
// As storage_ticket, but it also covers the time that has passed quietly, and it is still owed
// while the store is failing. For what may act only on committed facts.
uint64_t storage_ticket_for_now(struct storage *storage);

// Has a new snapshot replace all else, and leaves no older byte in the store or its log. Commits go
// on meanwhile, but for the time that it takes to rebuild the file.
void storage_scrub(struct storage *storage);
bool storage_is_scrubbed(const struct storage *storage);

// False, with a STORAGE error, while writes fail or hang.
bool storage_check(const struct storage *storage, struct error *error);
// Commands must wait while the disk is this far behind.
bool storage_is_backed_up(const struct storage *storage);
const struct storage_counts *storage_counts(const struct storage *storage);
