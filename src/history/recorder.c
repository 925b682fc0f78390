#include "history/recorder.h"

#include "core/erase.h"
#include "history/lives.h"
#include "history/whole_actor.h"

#include <stdio.h>

enum { SAMPLES_AT_ONCE = 128, LOOKS_AT_ONCE = 4096, SAMPLING_BACKLOG_SIZE = 1 << 20 };

static void put_unless_empty(struct buffer *entry, enum entry_column column, struct text text) {
    if (text.size > 0 && column != ENTRY_COLUMN_COUNT) {
        entry_put_text(entry, column, text);
    }
}

static struct buffer *begin_event(struct recorder *recorder, const struct event *event,
                                  uint64_t id) {
    struct buffer *entry =
        backlog_begin_entry(recorder->backlog, TYPE_FIRST_EVENT + (unsigned)event->type,
                            event->time_ms, event->actor_id);
    struct text detail = event->detail;
    entry_put_integer(entry, ENTRY_EVENT, id);
    if (event->type == EVENT_JOIN_FAILED) {
        put_unless_empty(entry, ENTRY_REASON, text_split(&detail, ' '));
        put_unless_empty(entry, ENTRY_OWNER, detail);
    } else {
        put_unless_empty(entry, recorder->event_columns[event->type].detail, detail);
    }
    put_unless_empty(entry, recorder->event_columns[event->type].extra, event->extra);
    if (event->reason != NULL) {
        entry_put_text(entry, ENTRY_REASON, text_of(event->reason));
    }
    return entry;
}

void recorder_catch_up(struct recorder *recorder) {
    if (recorder->recorded_event == recorder->told_event) {
        return;
    }
    struct event events[EVENTS_AT_ONCE];
    uint64_t first = recorder->recorded_event + 1;
    size_t count = (size_t)(recorder->told_event - recorder->recorded_event);
    assert(count <= EVENTS_AT_ONCE);
    recorder->recorded_event = recorder->told_event;
    // A reload may have made the world keep only a few.
    for (; count > 0 && first < world_first_event(recorder->world); first++, count--) {
        backlog_count_dropped(recorder->backlog, 1);
    }
    if (count > 0 && backlog_admit(recorder->backlog, WORTH_EVENT, count)) {
        world_events(recorder->world, first, count, events);
        for (size_t i = 0; i < count; i++) {
            (void)begin_event(recorder, &events[i], first + i);
            backlog_end_entry(recorder->backlog);
        }
    }
}

// Every entry but an event's begins here, so that it follows the events before it.
static struct buffer *begin_entry(struct recorder *recorder, unsigned type, struct text id) {
    recorder_catch_up(recorder);
    return backlog_begin_entry(recorder->backlog, type, world_time_ms(recorder->world), id);
}

void recorder_sample(struct recorder *recorder, actor_handle actor) {
    if (recorder->is_on && actor_exists(recorder->world, actor) &&
        backlog_admit(recorder->backlog, WORTH_DETAIL, 1)) {
        struct text id = actor_status(recorder->world, actor).id;
        entry_put_whole_actor(begin_entry(recorder, TYPE_SAMPLE, id), recorder->world, actor,
                              &recorder->scratch);
        backlog_end_entry(recorder->backlog);
    }
}

static void sample_joiner(struct recorder *recorder) {
    if (recorder->joining != NO_ACTOR) {
        recorder_sample(recorder, recorder->joining);
        recorder->joining = NO_ACTOR;
    }
}

static void record_event(struct recorder *recorder, const struct event *event, uint64_t id) {
    struct backlog *backlog = recorder->backlog;
    bool is_death = event->type == EVENT_DOWNED || event->type == EVENT_DIED;
    struct life_length length = lives_follow(recorder->world, event);
    if (!backlog_admit(backlog, is_death ? WORTH_DEATH : WORTH_EVENT, 1)) {
        return;
    }
    struct buffer *entry = begin_event(recorder, event, id);
    // A roaming player leaves the world, and so its life's length is kept in the file meanwhile.
    if (event->type == EVENT_DIED || (event->type == EVENT_END_PLAY &&
                                      roaming_find(recorder->roaming, event->actor_id) != NULL)) {
        entry_put_integer(entry, length.column, (uint64_t)length.played_ms);
    }
    bool is_whole = is_death || event->type == EVENT_END_PLAY || event->type == EVENT_SUPERSEDED;
    if (is_whole && actor_exists(recorder->world, event->actor) &&
        backlog_admit(backlog, is_death ? WORTH_DEAD_ACTOR : WORTH_DETAIL, 1)) {
        entry_put_whole_actor(entry, recorder->world, event->actor, &recorder->scratch);
    }
    if (is_death) {
        harms_recap(&recorder->harms, event->actor, event->time_ms, &recorder->scratch);
        entry_put_scratch(entry, ENTRY_RECAP, &recorder->scratch);
    }
    backlog_end_entry(backlog);
}

static void follow_event(struct recorder *recorder, uint64_t id) {
    const struct event event = world_event(recorder->world, id);
    recorder_catch_up(recorder);
    if (event.type == EVENT_BEGIN_PLAY) {
        sample_joiner(recorder);
        recorder->joining = event.actor;
    }
    recorder->recorded_event = recorder->told_event = id;
    if (!recorder->is_erasing) {
        record_event(recorder, &event, id);
    }
    if (event.type == EVENT_DOWNED) {
        harms_hold(&recorder->harms, event.actor, event.time_ms);
    } else if (event.type == EVENT_REVIVED) {
        harms_release(&recorder->harms, event.actor);
    } else if (event.type == EVENT_DIED || event.type == EVENT_RESPAWNED ||
               event.type == EVENT_DESTROYED) {
        harms_forget(&recorder->harms, event.actor);
    }
}

// The most common events need nothing of their actor but its id, which the world keeps with them.
static void on_event(void *context, enum event_type type, uint64_t id) {
    struct recorder *recorder = context;
    bool may_wait = type == EVENT_STATE_ENTERED || type == EVENT_STATE_LEFT ||
                    type == EVENT_EFFECT_STARTED || type == EVENT_EFFECT_ENDED ||
                    type == EVENT_EMITTED;
    if (!may_wait) {
        follow_event(recorder, id);
        return;
    }
    recorder->told_event = id;
    if (id - recorder->recorded_event == EVENTS_AT_ONCE ||
        id - world_first_event(recorder->world) < EVENTS_AT_ONCE) {
        recorder_catch_up(recorder);
    }
}

static void record_hit(struct recorder *recorder, const struct life_change *change) {
    struct world *world = recorder->world;
    struct buffer *entry = begin_entry(recorder, change->amount < 0 ? TYPE_HIT : TYPE_HEAL,
                                       actor_status(world, change->actor).id);
    entry_put_number(entry, ENTRY_AMOUNT, change->amount < 0 ? -change->amount : change->amount);
    put_unless_empty(entry, ENTRY_CAUSE, change->cause);
    put_unless_empty(entry, ENTRY_BY, change->by);
    entry_put_number(entry, ENTRY_VALUE,
                     actor_stat(world, change->actor, world_rules(world)->life.stat));
    backlog_end_entry(recorder->backlog);
}

static void on_life_changed(void *context, const struct life_change *change) {
    struct recorder *recorder = context;
    if (change->amount < 0) {
        harms_add(&recorder->harms, change->actor,
                  &(struct harm){change->cause, change->by, -change->amount},
                  world_time_ms(recorder->world));
    }
    if (change->is_command && backlog_admit(recorder->backlog, WORTH_DETAIL, 1)) {
        record_hit(recorder, change);
    }
}

void recorder_watch(struct recorder *recorder, struct world *world, bool is_on) {
    recorder_catch_up(recorder);
    if (!is_on) {
        harms_free(&recorder->harms);
        world_clear_notes(world); // lives will end and begin unseen
    }
    for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
        recorder->event_columns[type].detail = entry_column_find(event_field_name(type));
        recorder->event_columns[type].extra = entry_column_find(event_extra_name(type));
    }
    recorder->world = world;
    recorder->is_on = is_on;
    recorder->recorded_event = recorder->told_event = world_last_event(world);
    recorder->round = world_time_ms(world) / SAMPLE_INTERVAL_MS;
    recorder->observer = (struct world_observer){recorder, on_event, on_life_changed};
    world_observe(world, is_on ? &recorder->observer : NULL);
}

void recorder_free(struct recorder *recorder) {
    harms_free(&recorder->harms);
    buffer_free(&recorder->scratch);
}

// A replay has no session.
static struct shown_text who_sent(const struct session *session) {
    struct shown_text who = {""};
    if (session != NULL) {
        (void)snprintf(who.string, sizeof who.string, *session->name != '\0' ? "%s (%s)" : "%s%s",
                       session->name, session->peer);
    }
    return who;
}

// Who sent these is noted.
static const struct note {
    const char *command;
    enum entry_type type;
    enum entry_column subject; // what the command's first argument is
    bool is_whole;
} notes[] = {
    {"GAME.ATTACH", TYPE_ATTACHED, ENTRY_CLIENT},
    {"GAME.DETACH", TYPE_DETACHED, ENTRY_COLUMN_COUNT},
    {"RELOAD", TYPE_RELOADED, ENTRY_COLUMN_COUNT},
    {"ACTOR.ERASE", TYPE_ERASED, ENTRY_COLUMN_COUNT},
    {"ACTOR.PRUNE", TYPE_ERASED, ENTRY_COLUMN_COUNT},
    {"ACTOR.KILL", TYPE_KILLED, ENTRY_ACTOR},
    {"ACTOR.IMPORT", TYPE_IMPORTED, ENTRY_ACTOR, true},
    {"ACTOR.RESTORE", TYPE_ROLLED_BACK, ENTRY_ACTOR, true},
    {"ACTOR.MEND", TYPE_MENDED, ENTRY_ACTOR, true},
};

void recorder_note_command(struct recorder *recorder, const struct call *call) {
    sample_joiner(recorder);
    if (!recorder->is_on) {
        return;
    }
    for (const struct note *note = notes; note < notes + COUNT_OF(notes); note++) {
        if (!command_is(call->command, note->command) ||
            !backlog_admit(recorder->backlog, WORTH_EVENT, 1)) {
            continue;
        }
        recorder->has_unrepeatable_entry = true;
        struct shown_text who = who_sent(call->session);
        struct buffer *entry = begin_entry(
            recorder, note->type, note->subject == ENTRY_ACTOR ? call->words[1] : text_of(""));
        if (note->subject == ENTRY_CLIENT) {
            entry_put_text(entry, ENTRY_CLIENT, call->words[1]);
        }
        put_unless_empty(entry, ENTRY_WHO, text_of(who.string));
        actor_handle actor = note->is_whole ? actor_find(call->world, call->words[1]) : NO_ACTOR;
        if (actor != NO_ACTOR) {
            harms_forget(&recorder->harms, actor);
            entry_put_whole_actor(entry, recorder->world, actor, &recorder->scratch);
        }
        backlog_end_entry(recorder->backlog);
    }
}

void recorder_note(struct recorder *recorder, enum entry_type type, const char *who) {
    if (recorder->is_on && backlog_admit(recorder->backlog, WORTH_EVENT, 1)) {
        recorder->has_unrepeatable_entry = true;
        entry_put_text(begin_entry(recorder, type, text_of("")), ENTRY_WHO, text_of(who));
        backlog_end_entry(recorder->backlog);
    }
}

static void record_erasure(struct recorder *recorder, struct text text, enum erased_kind kind) {
    size_t size = backlog_size(recorder->backlog);
    (void)begin_entry(recorder, TYPE_ERASURE + (unsigned)kind, text);
    backlog_end_entry(recorder->backlog);
    recorder->backlog->extra_room += backlog_size(recorder->backlog) - size;
}

void recorder_erase(struct recorder *recorder, const struct text *ids, size_t count) {
    struct erased_ids erased;
    if (world_list_erased(recorder->world, ids, count, &erased)) {
        for (uint32_t slot = 1; slot < erased.texts.slot_count; slot++) {
            record_erasure(recorder, dictionary_text(&erased.texts, slot),
                           erased_ids_kind(&erased, slot));
        }
        harms_erase(&recorder->harms, &erased);
    } else { // with no memory, too much goes rather than too little
        harms_free(&recorder->harms);
        for (size_t i = 0; i < count; i++) {
            record_erasure(recorder, ids[i], ERASED_EVERYWHERE);
        }
    }
    erased_ids_free(&erased);
}

bool recorder_take_samples(struct recorder *recorder) {
    struct world *world = recorder->world;
    int64_t now_ms = world_time_ms(world);
    sample_joiner(recorder);
    if (!recorder->is_sampling && recorder->round != now_ms / SAMPLE_INTERVAL_MS) {
        recorder->round = now_ms / SAMPLE_INTERVAL_MS;
        recorder->cursor = 0;
        recorder->is_sampling = recorder->is_on;
    }
    // Samples wait for the file to catch up, and so never crowd out what cannot wait.
    if (backlog_size(recorder->backlog) > SAMPLING_BACKLOG_SIZE) {
        return false;
    }
    actor_handle actor = NO_ACTOR;
    for (size_t looks = 0, taken = 0;
         recorder->is_sampling && looks < LOOKS_AT_ONCE && taken < SAMPLES_AT_ONCE; looks++) {
        recorder->is_sampling = actor_next(world, &recorder->cursor, &actor);
        if (!recorder->is_sampling) {
            break;
        }
        struct actor_status status = actor_status(world, actor);
        harms_expire(&recorder->harms, actor, now_ms);
        if (status.phase == PHASE_PLAYING && status.life != LIFE_DEAD) {
            recorder_sample(recorder, actor);
            recorder->has_unrepeatable_entry = true;
            taken++;
        }
    }
    return recorder->is_sampling;
}
