#include "store/commits.h"

#include <assert.h>

#define LONGEST_GATHERING_NS COMMITS_MS(1)
#define MOST_REPLAY_NS COMMITS_MS(500)
#define MOST_REPLAY_OF_ONE_COMMIT_NS COMMITS_MS(1200)
#define JUST_AFTER_PULSE_NS COMMITS_MS(50)
#define LONGEST_WAIT_FOR_PULSE_NS COMMITS_MS(1500)

enum {
    SMALLEST_JOURNAL_LIMIT = 4 << 20,
    JOURNAL_BYTES_PER_SNAPSHOT_BYTE = 4,
    COMMIT_OVERHEAD_BYTES = 40,
    LARGE_SNAPSHOT_SIZE = 4 * SNAPSHOT_CHUNK_SIZE,
};

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

struct commits commits_resume(uint64_t last_commit, size_t snapshot_size) {
    return (struct commits){last_commit, last_commit, .snapshot.last_size = snapshot_size};
}

void commits_require_snapshot(struct commits *commits) {
    commits->wanted_snapshot = SNAPSHOT_AS_COMMIT;
}

void commits_ask_for_snapshot(struct commits *commits, uint64_t earliest_ns) {
    commits->snapshot.is_asked_for = true;
    if (earliest_ns > commits->snapshot.rest_until_ns) {
        commits->snapshot.rest_until_ns = earliest_ns;
    }
}

void commits_stop(struct commits *commits) {
    commits->is_stopping = true;
    commits->wanted_snapshot = SNAPSHOT_BESIDE_COMMITS;
}

void commits_count_work(struct commits *commits, uint64_t work_ns) {
    commits->replay.open_ns += work_ns;
}

void commits_note_pulse(struct commits *commits, uint64_t now_ns) {
    commits->snapshot.pulse_ns = now_ns;
}

bool commits_take_quiet_time(struct commits *commits, uint64_t now_ns) {
    if (now_ns < commits->quiet_commit_ns) {
        return false;
    }
    commits->quiet_commit_ns = now_ns + QUIET_COMMIT_NS;
    return true;
}

// True for one long command, such as a WORLD.ADVANCE. Steady load never makes it true: no more
// work piles up than fits into the write or the snapshot before, and this asks for twice that.
static bool snapshot_beats_replay(const struct commits *commits) {
    uint64_t chunks = commits->snapshot.last_size / SNAPSHOT_CHUNK_SIZE + 1;
    uint64_t work_ns = commits->replay.open_ns;
    return work_ns > MOST_REPLAY_OF_ONE_COMMIT_NS &&
           work_ns > 2 * commits->snapshot.last_duration_ns &&
           work_ns > 2 * chunks * commits->write.duration_ns;
}

// When the journal calls for a snapshot beside it; UINT64_MAX if it does not.
static uint64_t snapshot_due_ns(const struct commits *commits) {
    size_t bytes = commits->replay.bytes;
    bool is_large = bytes > SMALLEST_JOURNAL_LIMIT &&
                    bytes > JOURNAL_BYTES_PER_SNAPSHOT_BYTE * commits->snapshot.last_size;
    if (commits->snapshot.kind != SNAPSHOT_NONE || commits->is_stopping) {
        return UINT64_MAX;
    }
    if (is_large) {
        return 0;
    }
    return commits->snapshot.is_asked_for || commits->replay.sealed_ns > MOST_REPLAY_NS
               ? commits->snapshot.rest_until_ns
               : UINT64_MAX;
}

// A pulse makes the saver copy all that it has yet to write of the pulse's stats. So a large
// snapshot that is in no hurry starts just after one.
static uint64_t snapshot_start_ns(const struct commits *commits, uint64_t now_ns) {
    uint64_t due_ns = snapshot_due_ns(commits);
    uint64_t pulse_ns = commits->snapshot.pulse_ns;
    bool waits = pulse_ns != 0 && now_ns > pulse_ns + JUST_AFTER_PULSE_NS &&
                 commits->snapshot.last_size > LARGE_SNAPSHOT_SIZE &&
                 !commits->snapshot.is_asked_for && commits->replay.sealed_ns > MOST_REPLAY_NS &&
                 commits->replay.sealed_ns < MOST_REPLAY_NS / 2 * 3;
    return waits && due_ns < pulse_ns + LONGEST_WAIT_FOR_PULSE_NS
               ? pulse_ns + LONGEST_WAIT_FOR_PULSE_NS
               : due_ns;
}

static enum snapshot_kind choose_snapshot(const struct commits *commits, uint64_t now_ns,
                                          size_t open_bytes) {
    if (commits->wanted_snapshot == SNAPSHOT_AS_COMMIT ||
        (open_bytes > 0 && snapshot_beats_replay(commits))) {
        return SNAPSHOT_AS_COMMIT;
    }
    bool has_use = open_bytes > 0 || commits->replay.bytes > 0 || commits->snapshot.is_asked_for;
    return (commits->wanted_snapshot != SNAPSHOT_NONE && has_use) ||
                   now_ns >= snapshot_start_ns(commits, now_ns)
               ? SNAPSHOT_BESIDE_COMMITS
               : SNAPSHOT_NONE;
}

// Busy clients would otherwise settle into two groups, each waiting out the other's commit and
// then its own. It ends once nobody has come for as long as a write takes.
static bool is_gathering(struct commits *commits, uint64_t now_ns, size_t waiting_clients) {
    size_t arrived = now_ns < commits->gathering.latest_ns ? waiting_clients : 0;
    if (arrived > commits->gathering.arrived) {
        commits->gathering.arrived = arrived;
        commits->gathering.until_ns =
            smaller(now_ns + commits->write.duration_ns, commits->gathering.latest_ns);
    }
    return now_ns < commits->gathering.until_ns && arrived < commits->gathering.expected;
}

static void seal(struct commits *commits, size_t open_bytes, uint64_t now_ns) {
    commits->quiet_commit_ns = now_ns + QUIET_COMMIT_NS; // every commit stores the time
    commits->sealed++;
    commits->replay.sealed_ns += commits->replay.open_ns;
    commits->replay.open_ns = 0;
    commits->replay.bytes += open_bytes + COMMIT_OVERHEAD_BYTES;
}

static void begin_snapshot(struct commits *commits, enum snapshot_kind kind, uint64_t now_ns) {
    commits->wanted_snapshot = SNAPSHOT_NONE;
    commits->snapshot.is_asked_for = false;
    commits->snapshot.kind = kind;
    commits->snapshot.start_ns = now_ns;
    commits->snapshot.size = 0;
    commits->replay.sealed_ns = 0;
    commits->replay.bytes = 0;
}

static struct write_plan plan_retry(struct commits *commits, uint64_t now_ns) {
    uint64_t due_ns = commits->is_stopping ? 0 : commits->write.start_ns + QUIET_COMMIT_NS;
    return now_ns < due_ns ? (struct write_plan){.wake_ns = due_ns}
                           : (struct write_plan){.is_wanted = true, .is_retry = true};
}

static struct write_plan plan_new_write(struct commits *commits, uint64_t now_ns, size_t open_bytes,
                                        size_t waiting_clients) {
    struct write_plan plan = {.wake_ns = snapshot_start_ns(commits, now_ns)};
    if (commits->sealed == commits->done) {
        enum snapshot_kind kind = choose_snapshot(commits, now_ns, open_bytes);
        plan.begins_snapshot = kind != SNAPSHOT_NONE;
        // A snapshot always follows a commit directly, so that the journal can go on from it.
        plan.seals = open_bytes > 0 || plan.begins_snapshot;
        if (plan.seals && !plan.begins_snapshot && commits->snapshot.kind == SNAPSHOT_NONE &&
            is_gathering(commits, now_ns, waiting_clients)) {
            return (struct write_plan){.wake_ns = commits->gathering.until_ns};
        }
        if (plan.seals) {
            seal(commits, open_bytes, now_ns);
        }
        if (plan.begins_snapshot) {
            begin_snapshot(commits, kind, now_ns);
        }
    }
    plan.has_commit =
        commits->sealed > commits->done && commits->snapshot.kind != SNAPSHOT_AS_COMMIT;
    plan.has_chunk = commits->snapshot.kind != SNAPSHOT_NONE;
    plan.is_wanted = plan.has_commit || plan.has_chunk;
    commits->write.ends_commit = plan.has_commit;
    commits->write.ends_snapshot = false;
    return plan;
}

static struct write_plan plan_wait(const struct commits *commits) {
    bool can_hang = commits->is_writing && !commits->is_failing;
    return (struct write_plan){.wake_ns =
                                   can_hang ? commits->write.start_ns + HUNG_WRITE_NS : UINT64_MAX};
}

static struct write_plan adopt(struct commits *commits, struct write_plan plan, uint64_t now_ns) {
    if (plan.is_wanted) {
        commits->is_writing = true;
        commits->write.start_ns = now_ns;
        plan.wake_ns = now_ns + HUNG_WRITE_NS;
    }
    return plan;
}

struct write_plan commits_plan(struct commits *commits, uint64_t now_ns, size_t open_bytes,
                               size_t waiting_clients) {
    if (commits->is_writing) {
        return plan_wait(commits);
    }
    return adopt(commits,
                 commits->is_failing ? plan_retry(commits, now_ns)
                                     : plan_new_write(commits, now_ns, open_bytes, waiting_clients),
                 now_ns);
}

bool commits_are_saving(const struct commits *commits) {
    return commits->snapshot.kind != SNAPSHOT_NONE && !commits->is_failing &&
           !commits->write.ends_snapshot;
}

bool commits_have_long_replay(const struct commits *commits) {
    return commits->replay.sealed_ns + commits->replay.open_ns > MOST_REPLAY_NS;
}

struct write_plan commits_plan_chunk(struct commits *commits, uint64_t now_ns) {
    if (commits->is_writing || !commits_are_saving(commits)) {
        return plan_wait(commits);
    }
    commits->write.ends_commit = false;
    return adopt(commits, (struct write_plan){.is_wanted = true, .has_chunk = true}, now_ns);
}

void commits_note_chunk(struct commits *commits, size_t size, bool is_last) {
    assert(commits->is_writing && commits->snapshot.kind != SNAPSHOT_NONE);
    commits->snapshot.size += size;
    commits->write.ends_snapshot = is_last;
    commits->write.ends_commit |= is_last && commits->snapshot.kind == SNAPSHOT_AS_COMMIT;
}

void commits_abandon_snapshot(struct commits *commits, uint64_t now_ns) {
    assert(commits->is_writing && commits->snapshot.kind != SNAPSHOT_NONE);
    commits->is_writing = false;
    commits->snapshot.kind = SNAPSHOT_NONE;
    commits_ask_for_snapshot(commits, now_ns + HUNG_WRITE_NS);
}

// Resting for as long as it took keeps a busy clock from filling the disk's time with snapshots.
static void end_snapshot(struct commits *commits, uint64_t now_ns) {
    commits->snapshot.kind = SNAPSHOT_NONE;
    commits->snapshot.last_size = commits->snapshot.size;
    commits->snapshot.last_duration_ns = now_ns - commits->snapshot.start_ns;
    commits->snapshot.rest_until_ns = now_ns + commits->snapshot.last_duration_ns;
}

void commits_note_end(struct commits *commits, uint64_t now_ns, bool succeeded,
                      size_t waiting_clients) {
    assert(commits->is_writing);
    if (commits->is_failing) {
        // An outage says nothing about how long a snapshot takes.
        commits->snapshot.start_ns = now_ns;
    }
    commits->is_writing = false;
    commits->is_failing = !succeeded;
    commits->write.duration_ns = now_ns - commits->write.start_ns;
    if (succeeded && commits->write.ends_commit) {
        commits->done = commits->sealed;
    }
    if (succeeded && commits->write.ends_snapshot) {
        end_snapshot(commits, now_ns);
    }
    commits->gathering.expected = waiting_clients;
    commits->gathering.arrived = 0;
    commits->gathering.until_ns = 0;
    commits->gathering.latest_ns = now_ns + LONGEST_GATHERING_NS;
}

bool commits_will_rest(const struct commits *commits, size_t open_bytes) {
    return commits->is_writing && !commits->is_failing && open_bytes == 0 &&
           commits->snapshot.kind == SNAPSHOT_NONE && commits->wanted_snapshot == SNAPSHOT_NONE &&
           snapshot_due_ns(commits) == UINT64_MAX;
}

bool commits_notice_hang(struct commits *commits, uint64_t now_ns) {
    bool hangs = commits->is_writing && !commits->is_failing &&
                 now_ns >= commits->write.start_ns + HUNG_WRITE_NS;
    commits->is_failing |= hangs;
    return hangs;
}
