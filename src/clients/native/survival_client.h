// libsurvival_client: a game's link to survivald, or to the same simulation in its own process.
// docs/client.md is the manual.
//
// The game calls survival_client_update once a frame. Every other call only queues a change or
// reads what has arrived, so none waits for the daemon. Text is UTF-8. An output may be NULL if it
// is not wanted. A client belongs to one thread at a time, and clients share nothing. One that has
// an address keeps a thread of its own for the socket, so a forked child cannot use it.
//
// For bindings: each enum is 32 bits, no struct holds a bool, and nothing calls back.
#ifndef SURVIVAL_CLIENT_H
#define SURVIVAL_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct survival_client survival_client;
// A small slot number in the low half, and its generation in the high half: the handle of a player
// who has left never reaches another.
typedef uint64_t survival_player;
// Names a change in its result. Tickets rise from 1.
typedef uint64_t survival_ticket;

enum {
    SURVIVAL_NO_PLAYER = 0,
    SURVIVAL_CLIENT_MAX_WAITING = 10000, // changes; joining and leaving do not count
    SURVIVAL_CLIENT_MAX_UNREAD = 100000, // events, and results; past it the oldest are dropped
    SURVIVAL_CLIENT_MAX_INPUTS = 64,
};

typedef enum survival_client_code {
    SURVIVAL_CLIENT_OK,
    SURVIVAL_CLIENT_ERROR_INVALID,   // a bad argument
    SURVIVAL_CLIENT_ERROR_NO_PLAYER, // one who has left, or never joined
    SURVIVAL_CLIENT_ERROR_LIMIT,     // too many changes are waiting; also: out of memory
    SURVIVAL_CLIENT_ERROR_MODE,      // only for a world in this process, or not once it is closing
    SURVIVAL_CLIENT_ERROR_CONFIG,    // the rules were refused
    SURVIVAL_CLIENT_ERROR_TIMEOUT,   // from survival_client_close
} survival_client_code;

// ---- Clients

typedef struct survival_client_def {
    // Give one of these two. An address is "host:port", "[::1]:port" or a Unix socket's path.
    const char *address;
    const char *rules;    // INI text, without `include`, to run in this process; "" is the defaults
    const char *password; // or NULL
    const char *name;     // of this game, which numbers its changes under it; "game"
    const char *fields;   // to read, as ACTOR.MGET names them: "health,food,life"; "life"
    const char *inputs;   // to set: "sprinting,ambient"; none
    int32_t timeout_ms;   // of silence, after which each side gives the other up; 5000
    int32_t retry_ms;     // between attempts to connect; 500
} survival_client_def;

typedef struct survival_client_error {
    survival_client_code code;
    char message[1024];
} survival_client_error;

const char *survival_client_version(void);
survival_client_def survival_client_default_def(void);
// NULL on failure. A daemon that is down is no failure. Nothing in `def` is kept.
survival_client *survival_client_create(const survival_client_def *def,
                                        survival_client_error *error);
// Takes in what has arrived, and sends what is queued. `seconds` is the frame's time, which moves a
// world in this process. A daemon keeps its own time.
survival_client_code survival_client_update(survival_client *client, double seconds);
// A clean stop: sends what is queued, parks every player and detaches. It is the one call that
// waits, for up to `wait_ms`. After a TIMEOUT it may be called again, or left to further updates.
// Like an update, it ends the life of texts and changes that were handed out.
survival_client_code survival_client_close(survival_client *client, int32_t wait_ms);
// Without a close, the daemon sees a game that has crashed. NULL is allowed.
void survival_client_destroy(survival_client *client);
// Of the last call that failed; valid until the next one does.
const char *survival_client_error_message(const survival_client *client);

typedef enum survival_client_state {
    SURVIVAL_CLIENT_CONNECTING, // the game plays on from its last values, and changes wait
    SURVIVAL_CLIENT_ATTACHED,
    SURVIVAL_CLIENT_CLOSED,
} survival_client_state;

// The client goes on trying after each of these.
typedef enum survival_client_problem {
    SURVIVAL_PROBLEM_NONE,
    SURVIVAL_PROBLEM_UNREACHABLE, // no connection, a lost one, or no reply in time
    SURVIVAL_PROBLEM_PASSWORD,    // it wants one, or this one is wrong or only a viewer's
    SURVIVAL_PROBLEM_TOO_OLD,
    SURVIVAL_PROBLEM_OTHER_GAME,
    SURVIVAL_PROBLEM_STORAGE,  // it cannot write its store
    SURVIVAL_PROBLEM_PROTOCOL, // what answered is no survivald
    SURVIVAL_PROBLEM_REFUSED,  // such as a field or an input that the rules lack
} survival_client_problem;

typedef struct survival_client_status {
    survival_client_state state;
    survival_client_problem problem; // why it is not attached, or what it goes on without
    const char *message;             // the same for people, or ""; valid until the next update
    uint64_t frames;                 // that have been answered
    uint32_t waiting;                // changes that have not been answered
    uint32_t players;
} survival_client_status;

void survival_client_get_status(const survival_client *client, survival_client_status *status);

// ---- Players

// The client keeps the player in play until it leaves: through restarts, travel and new stores.
// A NULL archetype is `default`. Joining twice gives the same handle.
survival_client_code survival_client_join(survival_client *client, const char *id,
                                          const char *archetype, survival_player *player);
// The reason is one of ACTOR.END's. NULL is "quit", which parks the player.
survival_client_code survival_client_leave(survival_client *client, survival_player player,
                                           const char *reason);
// SURVIVAL_NO_PLAYER if it has not joined.
survival_player survival_client_find(const survival_client *client, const char *id);
// NULL for a stale handle. Valid until the player leaves.
const char *survival_client_id(const survival_client *client, survival_player player);

// ---- Values and inputs, by their positions from 0 in the def's lists

// -1 if the list lacks that name.
int32_t survival_client_find_field(const survival_client *client, const char *name);
int32_t survival_client_find_input(const survival_client *client, const char *name);
// One number for each field, and NaN for a field that is text. NULL until the player's first values
// arrive, and for a stale handle. After that the array stays in place until the player leaves, and
// each update refreshes it.
const double *survival_client_values(const survival_client *client, survival_player player);
// One of those, or `fallback` while there is none.
double survival_client_value(const survival_client *client, survival_player player, int32_t field,
                             double fallback);
// A field that is text, such as `life` or `states`; otherwise NULL. Valid until the next update.
const char *survival_client_text(const survival_client *client, survival_player player,
                                 int32_t field);
// Call it as often as you like: only a value that differs is sent.
survival_client_code survival_client_set_input(survival_client *client, survival_player player,
                                               int32_t input, double value);

typedef struct survival_client_change {
    survival_player player;
    double value; // NaN for text
    int32_t field;
} survival_client_change;

// The values that the last update brought, oldest first; valid until the next update.
const survival_client_change *survival_client_changes(const survival_client *client, size_t *count);

// ---- Commands. Each is queued, and runs once and in order, whatever fails meanwhile.
// Those for a player who is still coming from the fleet wait for it, and let the others pass.
// One that is given a `ticket` gets a result. The others get one only if they are not done.

// Any command that ONCE takes, reads too: {"ACTOR.ADD", "ann", "food", "10"}.
survival_client_code survival_client_send(survival_client *client, const char *const *words,
                                          size_t count, survival_ticket *ticket);

typedef struct survival_client_argument {
    const char *row; // the name of a table's row; NULL for a number
    double number;
} survival_client_argument;

// Any of it may be left zero, and a NULL survival_client_details is all zeros.
typedef struct survival_client_details {
    const survival_client_argument *arguments; // of an action or an effect
    size_t count;
    const char *cause; // not for an effect, which is its own cause
    const char *by;    // who did it
} survival_client_details;

// The result's number is 1, or 0 if the rules refused the action.
survival_client_code survival_client_act(survival_client *client, survival_player player,
                                         const char *action, const survival_client_details *details,
                                         survival_ticket *ticket);
// The result's number is the new value.
survival_client_code survival_client_add(survival_client *client, survival_player player,
                                         const char *stat, double amount,
                                         const survival_client_details *details,
                                         survival_ticket *ticket);
// A negative `duration_ms` is the effect's own. The result's number is its stacks.
survival_client_code survival_client_apply_effect(survival_client *client, survival_player player,
                                                  const char *effect, int64_t duration_ms,
                                                  const survival_client_details *details,
                                                  survival_ticket *ticket);
survival_client_code survival_client_remove_effect(survival_client *client, survival_player player,
                                                   const char *effect, survival_ticket *ticket);
survival_client_code survival_client_respawn(survival_client *client, survival_player player,
                                             survival_ticket *ticket);

typedef enum survival_client_outcome {
    SURVIVAL_OUTCOME_DONE,
    SURVIVAL_OUTCOME_ERROR,  // it changed nothing, and the text says why: "DEAD ..."
    SURVIVAL_OUTCOME_UNSURE, // the store was replaced while it was on its way; it is not sent again
} survival_client_outcome;

typedef struct survival_client_result {
    survival_ticket ticket;
    double number;    // the reply, if it is a number; otherwise NaN
    const char *text; // the reply, with an array or a map as JSON; valid until the next update
    survival_client_outcome outcome;
} survival_client_result;

// Takes the oldest result that has not been taken. 0 if there is none.
int32_t survival_client_next_result(survival_client *client, survival_client_result *result);

// ---- Events

// After each: what its `detail` holds. Up to MODE_CHANGED, the values are survival_event_type's.
typedef enum survival_client_event_type {
    SURVIVAL_ON_GAP, // how many events were missed; the values are still right
    SURVIVAL_ON_BEGIN_PLAY,
    SURVIVAL_ON_END_PLAY, // the reason
    SURVIVAL_ON_DESTROYED,
    SURVIVAL_ON_STATE_ENTERED,  // the state
    SURVIVAL_ON_STATE_LEFT,     // the state
    SURVIVAL_ON_EFFECT_STARTED, // the effect
    SURVIVAL_ON_EFFECT_ENDED,   // the effect
    SURVIVAL_ON_DOWNED,         // the cause
    SURVIVAL_ON_DIED,           // the cause
    SURVIVAL_ON_REVIVED,
    SURVIVAL_ON_RESPAWNED,
    SURVIVAL_ON_EMITTED,      // the name
    SURVIVAL_ON_MAP_LOADED,   // the map
    SURVIVAL_ON_MODE_CHANGED, // the mode
    SURVIVAL_ON_JOIN_FAILED,  // the reason; the client goes on trying until the player leaves
    SURVIVAL_ON_SUPERSEDED,   // the server that has the player now; here, it has left
    SURVIVAL_ON_OTHER,        // from a newer daemon; see its `name`
    // The client's own, whose id is 0.
    SURVIVAL_ON_ATTACHED,      // "fresh", or "resumed" if play goes on as it was left
    SURVIVAL_ON_PROBLEM,       // the message, for the game's log; not repeated while it lasts
    SURVIVAL_ON_JOINING,       // the player must first come from the fleet
    SURVIVAL_ON_READY,         // the player is in play, and has its values
    SURVIVAL_ON_RULES_CHANGED, // their digest; also after each attach
} survival_client_event_type;

// Its texts are "" where it has none, and are valid until the next update.
typedef struct survival_client_event {
    uint64_t id;
    int64_t time_ms;
    survival_player player; // SURVIVAL_NO_PLAYER if the actor is none of this game's players
    const char *name;       // of the type, as the daemon spells it: "state_entered"
    const char *actor;
    const char *detail;
    const char *by;     // who downed or killed the actor; the owner, for JOIN_FAILED
    const char *key;    // of the effect's instance
    const char *reason; // that an effect ended
    survival_client_event_type type;
    survival_client_problem problem; // for SURVIVAL_ON_PROBLEM
} survival_client_event;

// Takes the oldest event that has not been taken. 0 if there is none.
int32_t survival_client_next_event(survival_client *client, survival_client_event *event);

// ---- A whole frame in one call, for bindings, whose calls are dear.

typedef struct survival_client_news {
    const survival_client_change *changes; // as from survival_client_changes
    const survival_client_result *results; // now taken; valid until the next update
    uint32_t change_count, result_count;
    uint32_t event_count; // that are waiting to be taken
} survival_client_news;

// Sets inputs, each of whose `field` is an input's position, and then updates. It passes over the
// inputs of players who have left, and stops at any other that is refused, with no news.
survival_client_code survival_client_run_frame(survival_client *client,
                                               const survival_client_change *inputs, uint32_t count,
                                               double seconds, survival_client_news *news);

// ---- Saving a world that runs in this process. A daemon stores its own.

// The world as of the last update. The bytes are the client's, and are valid until the next save.
survival_client_code survival_client_save(survival_client *client, const void **data, size_t *size);
// Replaces the world, under this client's rules. Those who have joined are put in play in it.
survival_client_code survival_client_load(survival_client *client, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
