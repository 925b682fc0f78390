// One game instance's simulation. It has no I/O, clock, threads or globals: time and commands go
// in, and events come out. A call that fails changes nothing.
#pragma once

#include "base/buffer.h"
#include "core/subsystem.h"
#include "rules/interpreter.h"

#define MAX_TIME_MS INT64_C(1000000000000000)

struct world;

struct world_options {
    uint64_t hash_seed; // keeps chosen ids from colliding; changes no result
    enum instruction_set instruction_set;
    uint64_t dice_seed; // a new world keeps it, for when the settings give none; 0 means 1
};

// `rules` is borrowed until the world is destroyed or reconfigured.
struct world *world_create(const struct world_settings *settings, const struct rules *rules,
                           struct world_options options, struct error *error);
void world_destroy(struct world *world);
// Applies new settings and rules whole. State follows by name, and what the new rules lack is
// retired: kept unseen until they have it again.
bool world_reconfigure(struct world *world, const struct world_settings *settings,
                       const struct rules *rules, struct error *error);
// Forgets the values of retired stats, effects and globals. Returns how many names went.
size_t world_purge(struct world *world);

// False while a native hook runs, when the world is in the middle of a step.
bool world_check_idle(const struct world *world, struct error *error);
const struct rules *world_rules(const struct world *world);
const struct subsystem *world_subsystem(const struct world *world);

// Map travel: parks every actor, and makes the timer decision again.
bool world_load_map(struct world *world, struct text map, enum net_mode net_mode,
                    struct error *error);
// Ends play for every actor.
bool world_end_play(struct world *world, enum end_reason reason, struct error *error);
bool world_set_globals(struct world *world, const uint32_t *globals, const number *values,
                       size_t count, struct error *error);
// Lets it follow its start value again.
bool world_unset_global(struct world *world, uint32_t global, struct error *error);
number world_global(const struct world *world, uint32_t global);

// The date that actors are stamped with as they are parked or imported. It changes no result.
void world_set_date(struct world *world, uint32_t unix_s);

int64_t world_time_ms(const struct world *world);
// When the next timer of any kind fires, or NEVER.
int64_t world_next_due_ms(const struct world *world);
#define UNLIMITED_WORK UINT64_MAX
// Moves the clock towards `target_ms`, and stops early, between instants, once it has done
// `work_budget` of work. A unit is about a nanosecond, and a budget of 0 runs one instant.
// If memory runs out meanwhile, time still passes, and the error says that something was left out.
bool world_advance(struct world *world, int64_t target_ms, uint64_t work_budget,
                   struct error *error);
// Broadcasts one pulse. External mode only.
bool world_pulse(struct world *world, enum pulse pulse, struct error *error);
uint64_t world_pulse_count(const struct world *world, enum pulse pulse);

struct census {
    size_t in_play; // with the paused, downed and dead
    size_t parked;
    size_t paused, downed, dead; // of those in play
};
struct census world_census(const struct world *world);
size_t world_actors_in_play(const struct world *world);

// Deaths since the last reset, by the part of the cause before any colon. Of the causes that the
// rules do not name, those after the first MAX_COUNTED_CAUSES count as "other".
enum { MAX_COUNTED_CAUSES = 32, MAX_DEATH_COUNTS = 256 }; // the last is of all, with "other"
bool world_deaths(const struct world *world, size_t index, struct text *cause, uint64_t *count);
void world_reset_deaths(struct world *world);

// A digest of all that decides what happens next. It does not depend on the order of actors.
uint64_t world_hash(const struct world *world);
// Checks every invariant, which takes about as long as a save. For loading, tests and fuzzers.
bool world_validate(const struct world *world, struct error *error);

// All at once, also while a saver is at work. docs/formats.md has the format.
void world_save(const struct world *world, struct buffer *out);
// Replaces the state, then applies the world's own settings and rules as a reload would. It checks
// structure; the caller's container holds the checksum. Hooks for one actor are dropped.
bool world_load(struct world *world, struct text saved, struct error *error);
// A saved world with no rules or settings. Its time, events, census, hash and exports can be read.
// All else waits for world_reconfigure, which binds rules as a reload would.
struct world *world_read(struct text saved, struct world_options options, struct error *error);

// Whether such an error from loading means that a later version wrote it, and not damage.
bool world_error_is_newer_version(const struct error *error);

// Saves the world as it was at world_save_begin, a part at a time, while it goes on changing. The
// parts, joined in order, are what world_load and world_read take. A world has one saver at a time,
// which must end before the world is loaded over or destroyed.
struct world_saver;
enum save_progress { SAVE_MORE, SAVE_DONE, SAVE_OUT_OF_MEMORY };
// NULL when out of memory.
struct world_saver *world_save_begin(struct world *world);
// Appends about `wanted_size` bytes. SAVE_DONE comes with the last of them.
enum save_progress world_save_next(struct world_saver *saver, struct buffer *out,
                                   size_t wanted_size);
// Whether it has yet to give what a pulse would make it copy, or copies that it has made.
bool world_save_is_pressed(const struct world_saver *saver);
// Also abandons a save that is not done. NULL is allowed.
void world_save_end(struct world_saver *saver);
