// What a simulation tells its history of the commands that it runs, live and in a replay.
#pragma once

#include "core/actor.h"

enum { MAX_ERASED_AT_ONCE = 250000 };
enum history_state { HISTORY_OFF, HISTORY_OK, HISTORY_FAILING };
extern const char *const history_state_names[];

struct call;

struct simulation_watcher {
    void *context;
    void (*before_mending)(void *context, actor_handle actor);
    // For the commands that have COMMAND_IS_NOTED.
    void (*after_change)(void *context, const struct call *call);
    // Before and after the world destroys the actors of an erasure.
    void (*set_erasing)(void *context, bool is_erasing);
    // The call's words are ACTOR.ERASE and the ids. True if the session will be given `count` as
    // its reply once the ids are gone from the files too.
    bool (*after_erasure)(void *context, const struct call *call, int64_t count);
};
