// Decides when to commit, when to take a snapshot, and when replies may go. It knows no files,
// threads, clocks or clients: its caller tells it what happened and when, and does what it says.
//
// One write runs at a time. A write carries a commit, or a chunk of a snapshot, or both. Commits
// are numbered, and a reply waits for the number on its ticket.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COMMITS_MS(count) (UINT64_C(1000000) * (count))
// A write that takes this long counts as failed until it returns.
#define HUNG_WRITE_NS COMMITS_MS(4000)
// How often time that passes with no command is committed, and a failed write is tried again.
#define QUIET_COMMIT_NS COMMITS_MS(800)

enum { SNAPSHOT_CHUNK_SIZE = 1 << 20, MOST_OPEN_BYTES = 4 << 20 };

enum snapshot_kind {
    SNAPSHOT_NONE,
    SNAPSHOT_BESIDE_COMMITS, // commits and their replies go on meanwhile
    SNAPSHOT_AS_COMMIT,      // stands in for a commit, whose replies wait for its last chunk
};

// What the next write is made of. The caller takes these steps in order.
struct write_plan {
    bool is_wanted;
    bool is_retry;        // give the failed write again, and take no other step
    bool seals;           // close the open records as the next commit
    bool begins_snapshot; // of the world as it is now; drop any that is under way
    bool has_commit;      // put the sealed commit into the write
    bool has_chunk;       // and the snapshot's next chunk
    uint64_t wake_ns;     // if none is wanted: when to ask again, or UINT64_MAX
};

struct commits {
    uint64_t sealed, done; // the numbers of the last commits to be sealed, and to be stored
    bool is_writing, is_failing;
    bool is_stopping;
    enum snapshot_kind wanted_snapshot; // by a start or a stop
    uint64_t quiet_commit_ns;

    struct {
        bool ends_commit, ends_snapshot;
        uint64_t start_ns, duration_ns;
    } write; // the one that runs, or the last

    // A commit waits a little for as many clients as were waiting when the last one ended.
    struct {
        size_t expected, arrived;
        uint64_t until_ns, latest_ns;
    } gathering;

    // What a recovery would have to replay: the commits since the last snapshot began, and the
    // records that are still open.
    struct {
        uint64_t sealed_ns, open_ns;
        size_t bytes;
    } replay;

    struct {
        enum snapshot_kind kind;
        uint64_t start_ns;
        size_t size; // so far
        size_t last_size;
        uint64_t last_duration_ns, rest_until_ns;
        uint64_t pulse_ns; // when the realtime clock last pulsed, or 0
        bool is_asked_for;
    } snapshot;
};

struct commits commits_resume(uint64_t last_commit, size_t snapshot_size);
// Before the first commit, when the stored snapshot is not what a journal could follow.
void commits_require_snapshot(struct commits *commits);
// Asks for one beside the commits, after the usual rest and no sooner than `earliest_ns`.
void commits_ask_for_snapshot(struct commits *commits, uint64_t earliest_ns);
// Asks for all that is left to be written at once, ending in a snapshot.
void commits_stop(struct commits *commits);

void commits_count_work(struct commits *commits, uint64_t work_ns);
void commits_note_pulse(struct commits *commits, uint64_t now_ns);
// Whether to journal the time that has passed with no command. Ask only while there is some.
bool commits_take_quiet_time(struct commits *commits, uint64_t now_ns);

// `open_bytes` is the size of the records that no commit has taken yet.
struct write_plan commits_plan(struct commits *commits, uint64_t now_ns, size_t open_bytes,
                               size_t waiting_clients);
// In its place in the middle of a command, when nothing can be sealed but a snapshot can go on.
struct write_plan commits_plan_chunk(struct commits *commits, uint64_t now_ns);
// Whether a snapshot has chunks still to be made, and the disk takes them.
bool commits_are_saving(const struct commits *commits);
// Whether the work since the last snapshot began already calls for the next.
bool commits_have_long_replay(const struct commits *commits);
// Follows a plan that has a chunk.
void commits_note_chunk(struct commits *commits, size_t size, bool is_last);
// Follows such a plan instead, if the chunk could not be made. No write starts; plan again.
void commits_abandon_snapshot(struct commits *commits, uint64_t now_ns);
void commits_note_end(struct commits *commits, uint64_t now_ns, bool succeeded,
                      size_t waiting_clients);
// Whether the write under way is just a commit, and leaves nothing to do if it succeeds.
bool commits_will_rest(const struct commits *commits, size_t open_bytes);
// True once for a write that has run for too long, which counts as failing from then on.
bool commits_notice_hang(struct commits *commits, uint64_t now_ns);

static inline uint64_t commits_ticket(const struct commits *commits, size_t open_bytes) {
    return commits->sealed + (open_bytes > 0);
}

static inline bool commits_are_backed_up(const struct commits *commits, size_t open_bytes) {
    return open_bytes > MOST_OPEN_BYTES && !commits->is_failing;
}
