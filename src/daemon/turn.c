#include "daemon/turn.h"

#include "daemon/deadline.h"

#define STOP_GRACE_NS (UINT64_C(2000) * NS_PER_MS)
#define RETRY_NS (UINT64_C(10) * NS_PER_MS)

// Takes up the last commit's outcome, and sends what it has released.
static void collect_commit(struct turn *turn) {
    struct instance *instance = turn->instance;
    courier_recall(&instance->clients.roster.courier);
    storage_collect(instance->storage, clients_count_held(&instance->clients));
    bool is_failing = instance->simulation->storage_is_failing;
    if (is_failing && !turn->storage_was_failing) {
        clients_close_held(&instance->clients);
    }
    turn->storage_was_failing = is_failing;
    clients_flush(&instance->clients, storage_done(instance->storage));
}

static int64_t wall_ms(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / NS_PER_MS;
}

static void follow_clock(struct instance *instance) {
    uint64_t now_ns = uv_hrtime();
    pacing_follow(&instance->pacing, now_ns, game_listen(&instance->game, now_ns));
}

static uint64_t count_pulses(const struct world *world) {
    uint64_t count = 0;
    for (enum pulse pulse = 0; pulse < PULSE_COUNT; pulse++) {
        count += world_pulse_count(world, pulse);
    }
    return count;
}

static void run_clock(struct instance *instance) {
    const struct world *world = instance->simulation->world;
    uint64_t pulses = count_pulses(world);
    uint64_t spent_ns = pacing_run(&instance->pacing);
    if (world_actors_in_play(world) > 0) {
        storage_count_work(instance->storage, spent_ns);
    }
    if (count_pulses(world) != pulses) {
        storage_note_pulse(instance->storage);
    }
}

// Starts the next commit, and tells the new replies which one they wait for. Gives its deadline.
static uint64_t commit(struct instance *instance) {
    struct clients *clients = &instance->clients;
    uint64_t deadline_ns =
        storage_run(instance->storage, clients_count_held(clients),
                    !TAILQ_EMPTY(&clients->roster.unsent), instance->pacing.running);
    clients_hold(clients, storage_ticket(instance->storage));
    return deadline_ns;
}

static uint64_t run_fleet(struct instance *instance) {
    return fleet_link_run(&instance->fleet_link, !dispatcher_is_busy(&instance->dispatcher) &&
                                                     !instance->simulation->storage_is_failing);
}

// A repeating timer would drift, so one shot is aimed at each deadline in turn. False if the
// next turn follows at once.
static bool plan_next(struct turn *turn, uint64_t deadline_ns) {
    struct instance *instance = turn->instance;
    if (turn->reload.asked_ns != 0 || instance->clients.roster.has_put_off) {
        deadline_ns = earlier(deadline_ns, uv_hrtime() + RETRY_NS);
    }
    if (dispatcher_has_work(&instance->dispatcher) || feed_has_work(&instance->feed) ||
        (deadline_ns != NO_DEADLINE && deadline_ns <= uv_hrtime())) {
        return false;
    }
    alarm_silence(&instance->alarm);
    if (deadline_ns != NO_DEADLINE) {
        alarm_wake_by(&instance->alarm, deadline_ns);
    }
    return true;
}

static void reload(struct turn *turn) {
    struct error logged;
    enum reload_result result = instance_reload(turn->instance, turn->reload, &logged);
    if (result == RELOAD_APPLIED) {
        history_note_signalled_reload(turn->instance->history);
    }
    if (result != RELOAD_READING) {
        turn->reload = (struct reload_request){0};
    }
}

static void take_turn(struct turn *turn) {
    struct instance *instance = turn->instance;
    struct dispatcher *dispatcher = &instance->dispatcher;
    instance->simulation->wall_ms = wall_ms();
    world_set_date(instance->simulation->world, (uint32_t)(instance->simulation->wall_ms / 1000));
    collect_commit(turn);
    follow_clock(instance);
    if (!dispatcher_is_busy(dispatcher)) {
        run_clock(instance);
    }
    if (turn->reload.asked_ns != 0 && !dispatcher_is_busy(dispatcher)) {
        reload(turn);
    }
    clients_retry(&instance->clients);
    dispatcher->snapshot_lags = storage_snapshot_lags(instance->storage);
    if (dispatcher_has_work(dispatcher)) {
        dispatcher_run(dispatcher);
        instance_log_decision(instance, false);
    }
    if (dispatcher_is_busy(dispatcher) || storage_is_backed_up(instance->storage)) {
        dispatcher_run_interruptions(dispatcher);
    }
    instance_log_readiness(instance);
    follow_clock(instance);
    uint64_t deadline_ns = run_fleet(instance);
    deadline_ns = earlier(deadline_ns, pacing_deadline(&instance->pacing));
    if (!dispatcher_is_busy(dispatcher)) {
        deadline_ns = earlier(deadline_ns, feed_run(&instance->feed));
        deadline_ns = earlier(deadline_ns, history_run(instance->history));
        deadline_ns = earlier(deadline_ns, commit(instance));
    } else {
        deadline_ns = earlier(deadline_ns, storage_run_mid_command(instance->storage));
        dispatcher->snapshot_lags = storage_snapshot_lags(instance->storage);
    }
    clients_flush(&instance->clients, storage_done(instance->storage));
    if (plan_next(turn, earlier(deadline_ns, clients_sweep(&instance->clients)))) {
        clients_send_courier(&instance->clients, storage_lone_write(instance->storage));
    }
}

// Goes on committing until the fleet has its last checkpoint. True once it has, or will not.
static bool wind_down(struct turn *turn) {
    struct instance *instance = turn->instance;
    if (instance->simulation->storage_is_failing || fleet_link_wind_down(&instance->fleet_link)) {
        return true;
    }
    uint64_t deadline_ns = earlier(run_fleet(instance), instance->fleet_link.give_up_ns);
    (void)plan_next(turn, earlier(deadline_ns, commit(instance)));
    return fleet_link_wind_down(&instance->fleet_link);
}

static void take_last_turn(struct turn *turn) {
    struct instance *instance = turn->instance;
    bool is_busy = dispatcher_is_busy(&instance->dispatcher);
    instance->dispatcher.snapshot_lags = false;
    if (is_busy && uv_hrtime() < turn->give_up_ns) {
        dispatcher_run(&instance->dispatcher);
        return;
    }
    collect_commit(turn);
    if (!is_busy && !wind_down(turn)) {
        return;
    }
    fleet_link_close(&instance->fleet_link);
    if (!is_busy) {
        clients_hold(&instance->clients, storage_ticket(instance->storage));
    }
    turn->stop_failed = !storage_finish(instance->storage, is_busy);
    history_finish(instance->history);
    clients_flush(&instance->clients, storage_done(instance->storage));
    clients_close(&instance->clients);
    rereading_end(&instance->files.rereading);
    alarm_close(&instance->alarm);
}

static void on_ring(uv_idle_t *ringing) {
    struct turn *turn = ringing->data;
    (turn->give_up_ns == 0 ? take_turn : take_last_turn)(turn);
}

bool turn_start(struct turn *turn, struct instance *instance, uv_loop_t *loop,
                struct error *error) {
    if (!alarm_open(&instance->alarm, loop, on_ring, turn, error)) {
        return false;
    }
    turn->instance = instance;
    // The files may have been mended, and no command should see the old rules then.
    if (instance->files.are_refused) {
        turn->reload = (struct reload_request){uv_hrtime(), .must_block = true};
    }
    once_date(&instance->simulation->once, wall_ms());
    alarm_ring(&instance->alarm);
    return true;
}

void turn_stop(struct turn *turn) {
    if (turn->instance != NULL && turn->give_up_ns == 0) {
        turn->give_up_ns = uv_hrtime() + STOP_GRACE_NS;
        alarm_ring(&turn->instance->alarm);
    }
}
