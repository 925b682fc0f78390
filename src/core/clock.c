// The world's clock, and the pulses and ticks that it brings.
#include "core/pulses.h"
#include "core/state.h"

enum { WORK_PER_INSTANT = 20 };

// In the order in which they run at one instant.
static const int periodic_triggers[] = {PULSE_HEALTH, PULSE_FOOD, PULSE_STAMINA, PULSE_TEMPERATURE,
                                        TRIGGER_TICK};

int64_t world_time_ms(const struct world *world) {
    return world->scene->time_ms;
}

uint64_t world_pulse_count(const struct world *world, enum pulse pulse) {
    return world->pulse_counts[pulse];
}

static int64_t next_broadcast_ms(const struct world *world) {
    int64_t due_ms = world->tick.due_ms;
    for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
        int64_t pulse_due_ms = world->subsystem.timers[pulse].due_ms;
        due_ms = pulse_due_ms < due_ms ? pulse_due_ms : due_ms;
    }
    return due_ms;
}

static int64_t next_queued_hit_ms(struct scene *scene) {
    return hit_queue_earliest(&scene->roster.hits, &scene->roster.instances, scene->time_ms);
}

int64_t world_next_due_ms(const struct world *world) {
    int64_t timer_ms = schedule_earliest(&world->scene->roster.schedule);
    int64_t hit_ms = next_queued_hit_ms(world->scene);
    int64_t due_ms = next_broadcast_ms(world);
    due_ms = hit_ms < due_ms ? hit_ms : due_ms;
    due_ms = timer_ms < due_ms ? timer_ms : due_ms;
    return due_ms > world->scene->time_ms ? due_ms : world->scene->time_ms;
}

static struct looping_timer *timer_of(struct world *world, int trigger) {
    return trigger == TRIGGER_TICK ? &world->tick : &world->subsystem.timers[trigger];
}

// Moves a trigger's timer past `until_ms`. Gives how often it fired.
static uint64_t take_due(struct world *world, int trigger, int64_t until_ms) {
    struct looping_timer *timer = timer_of(world, trigger);
    if (timer->due_ms > until_ms) {
        return 0;
    }
    int64_t count =
        timer->due_ms == until_ms ? 1 : (until_ms - timer->due_ms) / timer->interval_ms + 1;
    timer->due_ms += count * timer->interval_ms;
    return (uint64_t)count;
}

static void count_pulses(struct world *world, int trigger, uint64_t count) {
    if (trigger != TRIGGER_TICK) {
        world->pulse_counts[trigger] += count;
    }
}

static void describe(const struct world *world, int trigger, bool is_first, struct pulse_job *out) {
    const struct subsystem *subsystem = &world->subsystem;
    const struct world_settings *settings = &subsystem->settings;
    out->trigger = trigger;
    out->dt = seconds_of(trigger == TRIGGER_TICK ? settings->tick_interval_ms
                                                 : settings->interval_ms[trigger]);
    out->job = job_of_rules(subsystem->rules, trigger);
    out->job.values = &out->dt;
    out->job.value_count = 1;
    out->job.is_up_to_date = !is_first;
    if (trigger != TRIGGER_TICK) {
        out->job.program = subsystem_has_manager(subsystem)
                               ? subsystem->manager.amounts[trigger]
                               : &subsystem->rules->amounts[trigger][false];
    }
}

static void broadcast(struct world *world, const int *triggers, size_t count) {
    struct pulse_job jobs[COUNT_OF(periodic_triggers)];
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        describe(world, triggers[i], i == 0, &jobs[i]);
        count_pulses(world, triggers[i], 1);
        // A hook can see every actor, so all that comes before it must be done for all.
        if (world->hooks.point_counts[triggers[i]] > 0) {
            pulses_run(world->runner, jobs + done, i - done);
            hooks_broadcast(world, triggers[i], HOOK_BEFORE_RULES);
            pulses_run(world->runner, jobs + i, 1);
            hooks_broadcast(world, triggers[i], HOOK_AFTER_RULES);
            done = i + 1;
        }
    }
    pulses_run(world->runner, jobs + done, count - done);
}

// One call of world_advance.
struct advance {
    int64_t target_ms;
    uint64_t work_budget;
    int64_t quiet_ms; // the quiet hits have run up to here, so the clock may not stop before it
};

static void run_quiet_hits(struct world *world, struct advance *advance) {
    struct runner *runner = world->runner;
    struct scene *scene = world->scene;
    if (scene->time_ms <= advance->quiet_ms || next_queued_hit_ms(scene) > scene->time_ms) {
        return;
    }
    int64_t until_ms =
        scene->time_ms + quiet_hits_reach_ms(runner->quiet_hits, advance->work_budget);
    until_ms = until_ms < next_broadcast_ms(world) ? until_ms : next_broadcast_ms(world) - 1;
    advance->quiet_ms = until_ms < advance->target_ms ? until_ms : advance->target_ms;
    runner->work += quiet_hits_run(runner->quiet_hits, advance->quiet_ms);
}

static void run_instant(struct world *world, struct advance *advance) {
    int triggers[COUNT_OF(periodic_triggers)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(periodic_triggers); i++) {
        if (take_due(world, periodic_triggers[i], world->scene->time_ms) > 0) {
            triggers[count++] = periodic_triggers[i];
        }
    }
    broadcast(world, triggers, count);
    run_quiet_hits(world, advance);
    timers_fire(&world->timers, world->runner);
    world->runner->work += WORK_PER_INSTANT;
    world_sweep_names(world);
}

static bool report_lost_work(struct world *world, struct error *error) {
    bool has_lost_work = world->scene->has_lost_work;
    world->scene->has_lost_work = false;
    return !has_lost_work ||
           FAIL(error, ERROR_LIMIT, "out of memory, so the rules' work was done only in part");
}

bool world_advance(struct world *world, int64_t target_ms, uint64_t work_budget,
                   struct error *error) {
    struct scene *scene = world->scene;
    if (!world_check_idle(world, error)) {
        return false;
    }
    if (target_ms < scene->time_ms || target_ms > MAX_TIME_MS) {
        return FAIL(error, ERROR_INVALID, "the clock cannot go back, or past 30,000 years");
    }
    // With nobody to take them, the pulses of any span only need counting.
    bool is_empty = scene->roster.in_play == 0 && world->hooks.count == 0 && work_budget > 0;
    for (size_t i = 0; is_empty && i < COUNT_OF(periodic_triggers); i++) {
        int trigger = periodic_triggers[i];
        uint64_t count = take_due(world, trigger, target_ms);
        count_pulses(world, trigger, count);
        if (count > 0) {
            scene->fired_ms[trigger] =
                timer_of(world, trigger)->due_ms - timer_of(world, trigger)->interval_ms;
        }
    }
    uint64_t start = world->runner->work;
    struct advance advance = {target_ms, work_budget, .quiet_ms = -1};
    for (int64_t due_ms = 0; (due_ms = world_next_due_ms(world)) <= target_ms;) {
        if (world->runner->work - start > work_budget && due_ms > advance.quiet_ms) {
            scene_set_time(scene,
                           advance.quiet_ms > scene->time_ms ? advance.quiet_ms : scene->time_ms);
            return report_lost_work(world, error);
        }
        scene_set_time(scene, due_ms);
        run_instant(world, &advance);
    }
    scene_set_time(scene, target_ms);
    return report_lost_work(world, error);
}

bool world_pulse(struct world *world, enum pulse pulse, struct error *error) {
    assert(pulse < PULSE_COUNT);
    const struct subsystem *subsystem = &world->subsystem;
    if (!world_check_idle(world, error)) {
        return false;
    }
    if (subsystem->mode == MODE_INTERNAL) {
        return FAIL(error, ERROR_MODE,
                    "the mode is internal, so timers send the pulses; for external pulses set "
                    "use_subsystem_timers = false and server_only_timers = true");
    }
    if (subsystem->mode == MODE_INACTIVE) {
        return FAIL(error, ERROR_MODE, "the mode is inactive: %s", subsystem_advice(subsystem));
    }
    broadcast(world, &(int){(int)pulse}, 1);
    return report_lost_work(world, error);
}
