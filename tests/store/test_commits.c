// The commit state machine, driven as the daemon drives it, on simulated time and disks.
#include "store/commits.h"
#include "suite.h"

#define MS COMMITS_MS(1)
#define SECOND COMMITS_MS(1000)
#define NEVER_NS UINT64_MAX

enum { MOST_CLIENTS = 8, SEEDS = 40 };

struct load {
    size_t clients;
    uint64_t think_ns;        // between a reply and the next command, at most
    size_t command_bytes;     // 0: the clients only read
    uint64_t command_work_ns; // each
    unsigned clock_percent;   // of the time that goes on the world's clock
    size_t snapshot_chunks;
};

struct disk {
    uint64_t write_ns;                      // a write takes from half of this to all of it
    unsigned fail_percent;                  // of the writes
    uint64_t hangs_from_ns, hangs_until_ns; // a write that would end in between ends then
    // What a recovery would find.
    uint64_t snapshot_commit, last_commit, begun_commit;
    size_t chunks;
};

struct write {
    struct write_plan plan;
    uint64_t commit, end_ns;
    bool is_last_chunk;
};

struct client {
    uint64_t sends_ns; // NEVER_NS while it waits
    uint64_t ticket, sent_ns;
};

struct run {
    struct load load;
    struct disk disk;
    struct chance dice;
    struct commits commits;
    struct client clients[MOST_CLIENTS];
    struct write write;
    uint64_t now_ns, wake_ns;
    size_t open_bytes, chunks_left;
    bool next_chunk_fails;

    uint64_t replies, writes, snapshots, commits_by_snapshot;
    uint64_t longest_wait_ns, snapshot_ns, longest_replay_ns, first_failing_ns;
    size_t largest_journal;
};

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t up_to(struct run *run, uint64_t most_ns) {
    return most_ns / 1000 * roll(&run->dice, 1001);
}

static size_t waiting(const struct run *run) {
    size_t count = 0;
    for (size_t i = 0; i < run->load.clients; i++) {
        count += run->clients[i].sends_ns == NEVER_NS;
    }
    return count;
}

static void store_on_disk(struct disk *disk, const struct write *write, size_t snapshot_chunks) {
    if (write->plan.has_commit) {
        EXPECT(write->commit == disk->last_commit + 1);
        disk->last_commit = write->commit;
    }
    if (write->plan.begins_snapshot) {
        disk->begun_commit = write->commit;
        disk->chunks = 0;
    }
    disk->chunks += write->plan.has_chunk;
    if (write->is_last_chunk) {
        EXPECT(disk->chunks == snapshot_chunks && disk->begun_commit <= disk->last_commit + 1);
        disk->snapshot_commit = disk->begun_commit;
        disk->last_commit = larger(disk->last_commit, disk->snapshot_commit);
    }
}

static void collect(struct run *run) {
    struct commits *commits = &run->commits;
    if (commits->is_writing && run->now_ns >= run->write.end_ns) {
        bool succeeds = roll(&run->dice, 100) >= run->disk.fail_percent;
        if (succeeds) {
            store_on_disk(&run->disk, &run->write, run->load.snapshot_chunks);
            run->snapshots += run->write.is_last_chunk;
        }
        commits_note_end(commits, run->now_ns, succeeds, waiting(run));
    }
    (void)commits_notice_hang(commits, run->now_ns);
    if (commits->is_failing && run->first_failing_ns == 0) {
        run->first_failing_ns = run->now_ns;
    }
    // The promise: nothing is acknowledged that a crash at this instant would lose.
    EXPECT(commits->done <= run->disk.last_commit);
}

// While the store is failing, those who wait are cut off, and commands are refused.
static void serve_clients(struct run *run) {
    struct commits *commits = &run->commits;
    for (struct client *client = run->clients; client < run->clients + run->load.clients;
         client++) {
        if (client->sends_ns <= run->now_ns && !commits->is_failing &&
            !commits_are_backed_up(commits, run->open_bytes)) {
            run->open_bytes += run->load.command_bytes;
            commits_count_work(commits, run->load.command_work_ns);
            *client = (struct client){NEVER_NS, commits_ticket(commits, run->open_bytes),
                                      client->sends_ns};
            EXPECT(client->ticket <= commits->done + 2);
        }
        if (client->sends_ns == NEVER_NS && client->ticket <= commits->done) {
            run->replies++;
            run->longest_wait_ns = larger(run->longest_wait_ns, run->now_ns - client->sent_ns);
            client->sends_ns = run->now_ns + 1000 + up_to(run, run->load.think_ns);
        } else if (commits->is_failing) {
            client->sends_ns = run->now_ns + 100 * MS;
        }
    }
}

static bool prepare_write(struct run *run, struct write_plan plan) {
    run->write = (struct write){plan, run->commits.sealed};
    run->open_bytes = plan.seals ? 0 : run->open_bytes;
    if (plan.begins_snapshot) {
        run->chunks_left = run->load.snapshot_chunks;
        run->commits_by_snapshot += !plan.has_commit;
    }
    if (plan.has_chunk && run->next_chunk_fails) {
        run->next_chunk_fails = false;
        commits_abandon_snapshot(&run->commits, run->now_ns);
        return false;
    }
    if (plan.has_chunk) {
        run->write.is_last_chunk = --run->chunks_left == 0;
        commits_note_chunk(&run->commits, SNAPSHOT_CHUNK_SIZE - 1, run->write.is_last_chunk);
    }
    return true;
}

static void start_write(struct run *run) {
    const struct disk *disk = &run->disk;
    bool was_writing = run->commits.is_writing;
    bool clock_runs = run->load.clock_percent > 0 && !run->commits.is_failing;
    run->open_bytes += clock_runs && commits_take_quiet_time(&run->commits, run->now_ns) ? 8 : 0;
    struct write_plan plan =
        commits_plan(&run->commits, run->now_ns, run->open_bytes, waiting(run));
    EXPECT(plan.wake_ns > run->now_ns || plan.is_wanted);
    run->wake_ns = plan.wake_ns;
    if (plan.is_wanted && !plan.is_retry && !prepare_write(run, plan)) {
        run->wake_ns = run->now_ns + 1;
    } else if (plan.is_wanted) {
        EXPECT(!was_writing);
        run->writes++;
        run->write.end_ns = run->now_ns + disk->write_ns - up_to(run, disk->write_ns / 2);
        if (run->write.end_ns >= disk->hangs_from_ns) {
            run->write.end_ns = larger(run->write.end_ns, disk->hangs_until_ns);
        }
    }
    if (clock_runs && run->commits.quiet_commit_ns < run->wake_ns) {
        run->wake_ns = run->commits.quiet_commit_ns;
    }
}

// The loop sleeps until a deadline that it was given, a write's end or a client's command.
static void sleep_until_woken(struct run *run, uint64_t latest_ns) {
    const struct commits *commits = &run->commits;
    uint64_t next_ns = run->wake_ns < latest_ns ? run->wake_ns : latest_ns;
    if (commits->is_writing && run->write.end_ns < next_ns) {
        next_ns = run->write.end_ns;
    }
    for (size_t i = 0; i < run->load.clients; i++) {
        uint64_t sends_ns = run->clients[i].sends_ns;
        next_ns = sends_ns > run->now_ns && sends_ns < next_ns ? sends_ns : next_ns;
    }
    uint64_t passed_ns = next_ns - run->now_ns;
    if (!commits->is_failing) {
        commits_count_work(&run->commits, passed_ns / 100 * run->load.clock_percent);
    }
    run->snapshot_ns += commits->snapshot.kind != SNAPSHOT_NONE ? passed_ns : 0;
    run->longest_replay_ns = larger(run->longest_replay_ns, commits->replay.sealed_ns);
    run->largest_journal = larger(run->largest_journal, commits->replay.bytes);
    run->now_ns = next_ns;
}

static void run_for(struct run *run, uint64_t duration_ns) {
    for (uint64_t end_ns = run->now_ns + duration_ns; run->now_ns < end_ns;) {
        collect(run);
        serve_clients(run);
        start_write(run);
        sleep_until_woken(run, end_ns);
    }
}

static struct run begin(int seed, struct load load, struct disk disk) {
    return (struct run){load,
                        disk,
                        {(uint64_t)seed},
                        commits_resume(0, load.snapshot_chunks * (SNAPSHOT_CHUNK_SIZE - 1))};
}

static struct run begin_at_random(int seed) {
    static const uint64_t write_ms[] = {1, 10, 100, 700, 3000};
    static const size_t chunks[] = {1, 3, 20, 400};
    static const size_t command_bytes[] = {40, 4000, 1 << 20};
    struct run run = begin(seed, (struct load){0}, (struct disk){0});
    run.disk.write_ns = write_ms[roll(&run.dice, 5)] * MS;
    run.load.snapshot_chunks = chunks[roll(&run.dice, 4)];
    run.load.command_bytes = command_bytes[roll(&run.dice, 3)];
    run.load.clients = 1 + roll(&run.dice, MOST_CLIENTS);
    run.load.think_ns = up_to(&run, 2 * run.disk.write_ns);
    run.load.clock_percent = 50 * roll(&run.dice, 3);
    run.commits = commits_resume(0, run.load.snapshot_chunks * (SNAPSHOT_CHUNK_SIZE - 1));
    return run;
}

START_TEST(no_load_stops_the_replies) {
    struct run run = begin_at_random(_i);
    run_for(&run, 5000 * run.disk.write_ns);
    // The write that is running, one more if the journal is backed up, and its own.
    ck_assert_uint_le(run.longest_wait_ns, 3 * run.disk.write_ns + 2 * MS);
    ck_assert_uint_ge(run.replies, 1000 * run.load.clients);
    ck_assert_uint_eq(run.commits_by_snapshot, 0);
    ck_assert_uint_eq(run.first_failing_ns, 0);
    uint64_t snapshot_ns = run.load.snapshot_chunks * run.disk.write_ns;
    ck_assert_uint_le(run.longest_replay_ns, 2 * SECOND + 2 * snapshot_ns + 2 * run.disk.write_ns);
    ck_assert_uint_le(run.largest_journal, (run.load.snapshot_chunks + 2) * (6 << 20));
}
END_TEST

START_TEST(a_clock_that_takes_all_the_time_leaves_the_disk_half_of_it) {
    struct run run =
        begin(_i, (struct load){1, 10 * MS, 40, .clock_percent = 100, .snapshot_chunks = 20},
              (struct disk){100 * MS});
    run_for(&run, 600 * SECOND);
    ck_assert_uint_gt(run.snapshots, 100);
    ck_assert_uint_le(run.snapshot_ns, 302 * SECOND);
}
END_TEST

START_TEST(reads_cause_no_write) {
    struct run run = begin(1, (struct load){8, MS, .snapshot_chunks = 200}, (struct disk){MS});
    run_for(&run, 10 * SECOND);
    ck_assert_uint_gt(run.replies, 10000);
    ck_assert_uint_eq(run.writes, 0);
}
END_TEST

START_TEST(a_hung_write_counts_as_failed_within_five_seconds_until_it_returns) {
    struct run run = begin_at_random(_i);
    run.disk.hangs_from_ns = 200 * run.disk.write_ns;
    run.disk.hangs_until_ns = run.disk.hangs_from_ns + 60 * SECOND;
    run_for(&run, run.disk.hangs_until_ns - SECOND);
    ck_assert(run.commits.is_failing);
    ck_assert_uint_gt(run.first_failing_ns, run.disk.hangs_from_ns);
    ck_assert_uint_le(run.first_failing_ns, run.commits.write.start_ns + 5 * SECOND);
    uint64_t replies = run.replies;
    run_for(&run, 2 * SECOND + 20 * run.disk.write_ns);
    ck_assert(!run.commits.is_failing);
    ck_assert_uint_gt(run.replies, replies);
    ck_assert_uint_eq(run.commits_by_snapshot, 0);
}
END_TEST

START_TEST(a_failing_disk_is_tried_again_and_loses_nothing) {
    struct run run = begin_at_random(_i);
    run.disk.fail_percent = 20;
    run.load.command_work_ns = _i % 2 == 0 ? 0 : 3 * SECOND;
    run_for(&run, 500 * (run.disk.write_ns + 50 * MS));
    ck_assert_uint_gt(run.first_failing_ns, 0);
    run.disk.fail_percent = 100;
    run_for(&run, 10 * SECOND);
    uint64_t writes = run.writes;
    run_for(&run, 80 * SECOND);
    ck_assert_uint_le(run.writes - writes, 101);
    run.disk.fail_percent = 0;
    run.load.clients = 0;
    commits_stop(&run.commits);
    run.load.clock_percent = 0;
    run_for(&run, SECOND + 1000 * run.disk.write_ns);
    ck_assert(!run.commits.is_writing && run.open_bytes == 0);
    ck_assert_uint_eq(run.commits.done, run.commits.sealed);
    ck_assert_uint_eq(run.disk.snapshot_commit, run.commits.sealed);
}
END_TEST

START_TEST(a_long_command_is_stored_by_a_snapshot_or_else_by_the_journal) {
    struct run run = begin(1, (struct load){1, 0, 40, 60 * SECOND, .snapshot_chunks = 5},
                           (struct disk){10 * MS});
    run.next_chunk_fails = _i == 1;
    while (run.replies == 0) {
        run_for(&run, MS);
    }
    ck_assert_uint_eq(run.disk.last_commit, 1);
    ck_assert_uint_eq(run.disk.snapshot_commit, _i == 1 ? 0 : 1);
}
END_TEST

START_TEST(busy_clients_share_their_commits) {
    struct run run =
        begin(_i, (struct load){8, MS / 10, 40, .snapshot_chunks = 1}, (struct disk){MS / 2});
    run_for(&run, SECOND);
    ck_assert_uint_gt(run.replies, 7 * run.writes);
}
END_TEST

START_TEST(a_start_can_replace_the_snapshot_and_a_stop_with_no_journal_writes_nothing) {
    struct run run = begin(1, (struct load){.snapshot_chunks = 3}, (struct disk){MS});
    commits_require_snapshot(&run.commits);
    run_for(&run, SECOND);
    ck_assert(run.commits_by_snapshot == 1 && run.disk.snapshot_commit == 1);
    commits_stop(&run.commits);
    run_for(&run, SECOND);
    ck_assert_uint_eq(run.writes, 3);
}
END_TEST

START_TEST(a_snapshot_that_is_asked_for_during_another_follows_it) {
    struct run run = begin(1, (struct load){.snapshot_chunks = 9}, (struct disk){MS});
    for (int i = 0; i < 3; i++) {
        commits_ask_for_snapshot(&run.commits, 0);
        run_for(&run, MS);
    }
    run_for(&run, SECOND);
    ck_assert_uint_eq(run.snapshots, 2);
}
END_TEST

START_TEST(in_the_middle_of_a_command_a_snapshot_goes_on_and_nothing_is_sealed) {
    struct commits commits = commits_resume(7, 0);
    ck_assert(!commits_plan_chunk(&commits, MS).is_wanted);
    commits_ask_for_snapshot(&commits, 0);
    ck_assert(commits_plan(&commits, MS, 0, 0).begins_snapshot);
    commits_note_chunk(&commits, SNAPSHOT_CHUNK_SIZE, false);
    ck_assert(!commits_plan_chunk(&commits, 2 * MS).is_wanted);
    commits_note_end(&commits, 2 * MS, true, 0);
    commits_count_work(&commits, SECOND);
    ck_assert(commits_are_saving(&commits) && commits_have_long_replay(&commits));
    struct write_plan plan = commits_plan_chunk(&commits, 3 * MS);
    ck_assert(plan.is_wanted && plan.has_chunk && !plan.seals && !plan.has_commit);
    commits_note_chunk(&commits, 1, true);
    commits_note_end(&commits, 4 * MS, true, 0);
    ck_assert(!commits_are_saving(&commits) && !commits_plan_chunk(&commits, 5 * MS).is_wanted);
    ck_assert(commits.sealed == 8 && commits.done == 8);
}
END_TEST

START_TEST(a_large_snapshot_starts_just_after_a_pulse_or_when_none_comes) {
    struct commits commits = commits_resume(0, (size_t)50 * SNAPSHOT_CHUNK_SIZE);
    commits_note_pulse(&commits, SECOND);
    commits_count_work(&commits, 510 * MS);
    ck_assert(commits_plan(&commits, 1900 * MS, 1, 0).seals);
    commits_note_end(&commits, 1901 * MS, true, 0);
    struct write_plan plan = commits_plan(&commits, 1901 * MS, 0, 0);
    ck_assert(!plan.is_wanted && plan.wake_ns == 2500 * MS);
    if (_i == 0) {
        commits_note_pulse(&commits, 2 * SECOND);
    }
    ck_assert(commits_plan(&commits, _i == 0 ? 2001 * MS : plan.wake_ns, 0, 0).begins_snapshot);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, in_the_middle_of_a_command_a_snapshot_goes_on_and_nothing_is_sealed);
    tcase_add_loop_test(tests, a_large_snapshot_starts_just_after_a_pulse_or_when_none_comes, 0, 2);
    tcase_add_loop_test(tests, no_load_stops_the_replies, 0, 3 * SEEDS);
    tcase_add_loop_test(tests, a_clock_that_takes_all_the_time_leaves_the_disk_half_of_it, 0, 3);
    tcase_add_test(tests, reads_cause_no_write);
    tcase_add_test(tests, a_snapshot_that_is_asked_for_during_another_follows_it);
    tcase_add_loop_test(tests, a_hung_write_counts_as_failed_within_five_seconds_until_it_returns,
                        0, SEEDS);
    tcase_add_loop_test(tests, a_failing_disk_is_tried_again_and_loses_nothing, 0, SEEDS);
    tcase_add_loop_test(tests, a_long_command_is_stored_by_a_snapshot_or_else_by_the_journal, 0, 2);
    tcase_add_loop_test(tests, busy_clients_share_their_commits, 0, 3);
    tcase_add_test(tests,
                   a_start_can_replace_the_snapshot_and_a_stop_with_no_journal_writes_nothing);
}
