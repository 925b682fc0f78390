#include "daemon/dispatcher.h"

#include "command/journal.h"
#include "daemon/deadline.h"

enum {
    QUICK_COMMANDS_PER_CLOCK_READ = 64,
    CATCH_UP_WORK = 200000,
    MOST_INTERRUPTIONS = 16,
    LONGEST_FRAME_MS = 1000
};

// Tells storage how much of the time since the last reading a replay would spend again, which is
// `changes` parts in `parts`. Returns whether the slice has time left.
static bool read_clock(struct dispatcher *dispatcher, unsigned changes, unsigned parts) {
    uint64_t now_ns = uv_hrtime();
    if (changes > 0) {
        storage_count_work(dispatcher->storage, (now_ns - dispatcher->clock_ns) * changes / parts);
    }
    dispatcher->clock_ns = now_ns;
    dispatcher->commands_since = dispatcher->changes_since = 0;
    return now_ns < dispatcher->slice_end_ns;
}

// A game's frame never waits.
static bool waits_for_snapshot(const struct dispatcher *dispatcher) {
    const struct simulation *simulation = dispatcher->simulation;
    return dispatcher->snapshot_lags &&
           simulation->owed_until_ms - world_time_ms(simulation->world) > LONGEST_FRAME_MS;
}

// Works off the time that WORLD.ADVANCE has left owing. Returns whether the slice has time left.
static bool catch_up(struct dispatcher *dispatcher) {
    bool has_time = !waits_for_snapshot(dispatcher);
    while (has_time && simulation_owes_time(dispatcher->simulation)) {
        // One instant at a time for subscribers, so that they hear every pulse, and in order.
        uint64_t budget = feed_wants_pulses(dispatcher->feed) ? 0 : CATCH_UP_WORK;
        feed_publish_pulses(dispatcher->feed, simulation_catch_up(dispatcher->simulation, budget));
        has_time = read_clock(dispatcher, 1, 1);
    }
    return has_time;
}

// Acts on what a command has left in its session. The quick commands leave nothing.
static void follow_session(struct dispatcher *dispatcher, struct connection *connection) {
    const struct session *session = &connection->session;
    feed_follow(dispatcher->feed, connection);
    game_follow(dispatcher->game, connection);
    if (session->login != LOGIN_NONE && !connection->is_leaving) {
        connection->close_ns = NO_DEADLINE;
    }
    if (session->transaction.state == TRANSACTION_RUNNING && dispatcher->executing == NULL) {
        dispatcher->executing = connection_retain(connection);
    }
    if (session->wants_to_leave) {
        connection_leave(connection);
    } else if (session->is_blocked) {
        connection_await_input(connection);
    }
}

// A web page can make a browser post to a loopback port, with commands in the body.
static bool is_http(const struct request *request) {
    const struct text *words = request->words;
    return text_is(words[0], "post") || text_is(words[0], "host:") ||
           (request->count == 3 && words[2].size > 5 && memcmp(words[2].data, "HTTP/", 5) == 0 &&
            command_find(words[0]) == NULL);
}

static inline void count_outcome(struct dispatcher *dispatcher, const struct outcome *outcome) {
    if (outcome->envelope != NULL) {
        dispatcher->commands[outcome->envelope - command_table]++;
    }
    if (outcome->command != NULL) {
        dispatcher->commands[outcome->command - command_table]++;
    }
    dispatcher->errors[outcome->code]++;
}

// Returns whether the slice has time left.
static inline bool run_request(struct dispatcher *dispatcher, struct connection *connection,
                               const struct request *request) {
    struct outcome outcome = gate_run(dispatcher->simulation, &connection->session, request->words,
                                      request->count, &connection->reply);
    if (outcome.command == NULL && outcome.code != ERROR_NONE && is_http(request)) {
        connection_close(connection);
        return true;
    }
    if (connection->session.is_put_off) {
        connection_put_back(connection);
        connection->session.is_waiting = dispatcher->roster->has_put_off = true;
        return true;
    }
    count_outcome(dispatcher, &outcome);
    // If no handler ran and nothing was refused, it was queued or a repeat.
    bool is_quick = outcome.command != NULL ? (outcome.command->flags & COMMAND_NAMES_ACTOR) != 0
                                            : outcome.code == ERROR_NONE;
    dispatcher->has_shown_world |=
        outcome.envelope != NULL ||
        (outcome.command != NULL && !(outcome.command->flags & COMMAND_NO_WORLD));
    unsigned changes = outcome.record.count > 0 ? 1 : 0;
    if (is_quick) {
        dispatcher->changes_since += changes;
        return ++dispatcher->commands_since < QUICK_COMMANDS_PER_CLOCK_READ ||
               read_clock(dispatcher, dispatcher->changes_since, dispatcher->commands_since);
    }
    connection->session.asked_ns = 0;
    feed_publish_pulses(dispatcher->feed, outcome.pulses);
    follow_session(dispatcher, connection);
    if (outcome.code == ERROR_ATTACHED) {
        game_log_refusal(dispatcher->game, connection);
    }
    return read_clock(dispatcher, changes, 1) && catch_up(dispatcher);
}

// Goes on with the EXEC, if one is running. Returns whether the slice has time left.
static bool run_transaction(struct dispatcher *dispatcher) {
    struct connection *connection = dispatcher->executing;
    if (connection == NULL) {
        return true;
    }
    struct transaction *transaction = &connection->session.transaction;
    struct request request = {0};
    bool has_time = true;
    while (has_time && transaction->count > 0) {
        if (connection->is_closed ||
            !connection_check_output(connection, dispatcher->simulation->config)) {
            buffer_free(connection->reply.out);
        }
        if (!transaction_take(transaction, &request)) {
            // Half a transaction must never be committed, nor its reply be sent.
            if (dispatcher->simulation->journal != NULL) {
                journal_mark_incomplete(dispatcher->simulation->journal);
            }
            connection_close(connection);
        } else if (!connection->is_closed ||
                   (command_find(request.words[0])->flags & (COMMAND_CHANGES | COMMAND_OPERATES))) {
            has_time = run_request(dispatcher, connection, &request);
        }
    }
    request_free(&request);
    connection_mark_unsent(connection);
    if (transaction->count == 0) {
        transaction_end(transaction);
        dispatcher_free(dispatcher);
    }
    return has_time;
}

static bool can_run(const struct connection *connection) {
    return !connection->is_leaving && !connection->session.is_blocked &&
           !connection->session.is_waiting;
}

// Returns how many of the next requests it has prepared for.
static size_t prefetch_ahead(const struct world *world, const struct connection *connection) {
    struct text ids[MAX_PREFETCHED_ACTORS];
    if (!actors_need_prefetch(world)) {
        return COUNT_OF(ids);
    }
    size_t count = request_glance(
        text_from(buffer_text(&connection->input), connection->input_used), ids, COUNT_OF(ids));
    actors_prefetch(world, ids, count);
    return count > 0 ? count : COUNT_OF(ids);
}

// Returns whether the slice has time left.
static bool run_connection(struct dispatcher *dispatcher, struct connection *connection) {
    const struct simulation *simulation = dispatcher->simulation;
    list_leave(&dispatcher->roster->waiting, &connection->waiting);
    connection_mark_unsent(connection);
    dispatcher->has_shown_world = output_is_held(&connection->output);
    size_t prefetched = 0;
    bool has_time = true;
    while (can_run(connection)) {
        if (!has_time) {
            list_join(&dispatcher->roster->waiting, &connection->waiting, connection);
            break;
        }
        if (!connection_take_request(connection, simulation->config) ||
            !connection_check_output(connection, simulation->config)) {
            break;
        }
        if (prefetched-- == 0) {
            prefetched = prefetch_ahead(simulation->world, connection) - 1;
        }
        has_time = connection->request.count == 0 ||
                   (run_request(dispatcher, connection, &connection->request) &&
                    (dispatcher->executing == NULL || run_transaction(dispatcher)));
    }
    if (!dispatcher->has_shown_world) {
        output_release_all(&connection->output); // so PING does not wait for a slow disk
    }
    return has_time &&
           (dispatcher->commands_since == 0 ||
            read_clock(dispatcher, dispatcher->changes_since, dispatcher->commands_since));
}

// One that has replies held has changes of its own that the summary lacks, so it must wait.
static void run_interruptions(struct dispatcher *dispatcher, struct connection *connection) {
    const struct config *config = dispatcher->simulation->config;
    const struct request *request = &connection->request;
    if (connection->is_put_back || connection == dispatcher->executing ||
        output_is_held(&connection->output)) {
        return;
    }
    list_leave(&dispatcher->roster->waiting, &connection->waiting);
    for (int i = 0; can_run(connection) && connection_take_request(connection, config) &&
                    connection_check_output(connection, config);
         i++) {
        const struct command *command = request->count > 0 ? command_find(request->words[0]) : NULL;
        if (!command_can_interrupt(command) || request->count < command->min_words ||
            request->count > command->max_words) {
            connection_put_back(connection);
            list_join(&dispatcher->roster->waiting, &connection->waiting, connection);
            break;
        }
        struct outcome outcome = gate_run(dispatcher->simulation, &connection->session,
                                          request->words, request->count, &connection->reply);
        count_outcome(dispatcher, &outcome);
        follow_session(dispatcher, connection);
        if (i == MOST_INTERRUPTIONS && can_run(connection)) {
            list_join(&dispatcher->roster->waiting, &connection->waiting, connection);
            break;
        }
    }
    output_release_all(&connection->output);
    connection_mark_unsent(connection);
}

void dispatcher_run_interruptions(struct dispatcher *dispatcher) {
    // Those that have more to run join again at the end, so the walk needs a bound.
    size_t left = dispatcher->roster->open_count;
    FOR_EACH_CONNECTION(connection, &dispatcher->roster->waiting) {
        if (left-- == 0) {
            return;
        }
        run_interruptions(dispatcher, connection);
    }
}

bool dispatcher_has_work(const struct dispatcher *dispatcher) {
    if (waits_for_snapshot(dispatcher)) {
        return false;
    }
    return dispatcher_is_busy(dispatcher) || (!TAILQ_EMPTY(&dispatcher->roster->waiting) &&
                                              !storage_is_backed_up(dispatcher->storage));
}

void dispatcher_run(struct dispatcher *dispatcher) {
    struct simulation *simulation = dispatcher->simulation;
    uint64_t start_ns = dispatcher->clock_ns = uv_hrtime();
    dispatcher->slice_end_ns = start_ns + SLICE_NS;
    simulation->is_mid_command = false;
    if (dispatcher_is_busy(dispatcher)) {
        // A turn that finishes a long command starts no other. Otherwise the commit, the clock and
        // the replies, which need a turn that is not busy, could wait for ever.
        (void)(catch_up(dispatcher) && run_transaction(dispatcher));
    } else {
        simulation->has_summary = false;
        dispatcher->busy_since_ns = start_ns;
        while (dispatcher_has_work(dispatcher) &&
               run_connection(dispatcher, TAILQ_FIRST(&dispatcher->roster->waiting)->connection)) {
        }
    }
    simulation->is_mid_command = dispatcher_is_busy(dispatcher);
}

void dispatcher_free(struct dispatcher *dispatcher) {
    if (dispatcher->executing != NULL) {
        connection_release(dispatcher->executing);
        dispatcher->executing = NULL;
    }
}
