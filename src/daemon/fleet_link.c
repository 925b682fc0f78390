#include "daemon/fleet_link.h"

#include "command/gate.h"
#include "daemon/deadline.h"
#include "daemon/log.h"

#define LAST_CHECKPOINT_NS FLEET_MS(5000)

static void wake(void *context) {
    (void)uv_async_send(&((struct fleet_link *)context)->doorbell);
}

// The turn that follows does the work.
static void on_doorbell(uv_async_t *doorbell) {
    alarm_ring(doorbell->data);
}

static void write_log(void *context, enum fleet_severity severity, const char *line) {
    static const enum log_level levels[] = {[FLEET_INFO] = LOG_LEVEL_INFO,
                                            [FLEET_WARNING] = LOG_LEVEL_WARNING,
                                            [FLEET_ERROR] = LOG_LEVEL_ERROR};
    log_line(levels[severity], ((struct fleet_link *)context)->host.name, "%s", line);
}

static void measure(void *context, enum fleet_timing timing, uint64_t duration_ns) {
    histogram_add(&((struct fleet_link *)context)->timings[timing], duration_ns);
}

static uint64_t take_ticket(void *context) {
    struct storage *storage = ((struct fleet_link *)context)->storage;
    return storage_await(storage, storage_ticket_for_now(storage));
}

static bool is_committed(void *context, uint64_t ticket) {
    return storage_done(((struct fleet_link *)context)->storage) >= ticket;
}

static void describe(void *context, struct roaming_report *report) {
    struct fleet_status status = fleet_status(((struct fleet_link *)context)->fleet, uv_hrtime());
    *report = (struct roaming_report){status.state, status.problem, status.server,
                                      (int64_t)(status.checkpoint_age_ns / FLEET_MS(1))};
}

static void leave_fleet(const char *name, struct simulation *simulation) {
    struct buffer unused = {0};
    log_line(LOG_LEVEL_WARNING, name,
             "there is no [fleet], so this instance leaves the realm '%s'; the players that it "
             "holds stay here, and others are made afresh",
             simulation->roaming.realm);
    (void)gate_execute(simulation, (struct text[]){text_of("FLEET.STEP"), text_of("leave")}, 2,
                       &(struct reply){&unused});
    buffer_free(&unused);
}

bool fleet_link_start(struct fleet_link *link, const char *name, struct simulation *simulation,
                      struct storage *storage, struct alarm *alarm, struct error *error) {
    if (*simulation->config->host->fleet.database == '\0') {
        if (simulation->roaming.is_on) {
            leave_fleet(name, simulation);
        }
        return true;
    }
    *link = (struct fleet_link){
        .host = {name, link, wake, write_log, measure, take_ticket, is_committed},
        .storage = storage,
        .has_store = simulation->journal != NULL,
    };
    link->fleet = fleet_create(&link->host, simulation, uv_hrtime(), error);
    if (link->fleet == NULL) {
        return false;
    }
    simulation->roaming.describe = describe;
    simulation->roaming.describer = link;
    (void)uv_async_init(alarm->ringing.loop, &link->doorbell, on_doorbell);
    link->doorbell.data = alarm;
    return true;
}

uint64_t fleet_link_run(struct fleet_link *link, bool may_change) {
    return link->fleet != NULL ? fleet_run(link->fleet, uv_hrtime(), may_change) : NO_DEADLINE;
}

bool fleet_link_wind_down(struct fleet_link *link) {
    if (link->fleet == NULL) {
        return true;
    }
    if (link->give_up_ns == 0) {
        link->give_up_ns = uv_hrtime() + LAST_CHECKPOINT_NS;
        fleet_stop(link->fleet, !link->has_store);
    }
    return fleet_has_stopped(link->fleet) || uv_hrtime() >= link->give_up_ns;
}

void fleet_link_close(struct fleet_link *link) {
    if (link->fleet != NULL) {
        fleet_destroy(link->fleet);
        link->fleet = NULL;
        uv_close((uv_handle_t *)&link->doorbell, NULL);
    }
}
