// The client's side of the protocol, as bytes in and bytes out: greeting, attaching, frames and
// detaching. One round trip is on its way at a time. It has no socket and no clock.
#pragma once

#include "clients/native/game.h"
#include "clients/native/wire.h"
#include "command/simulation.h"

enum stage {
    STAGE_GREET,
    STAGE_ATTACH,
    STAGE_WATCH,
    STAGE_FIND_LOST, // a watch of each field alone, to find those that a reload has taken away
    STAGE_PLAY,
    STAGE_DETACH,
    STAGE_CLOSED,
};

struct dialogue {
    struct game game;
    struct text name, password; // in the party's arena; the password's data may be NULL
    const char *peer;           // for messages
    int32_t timeout_ms;

    // How the game left the store.
    bool has_attached;
    char store_id[STORE_ID_SIZE + 1];
    uint64_t last_event;

    enum stage stage;
    bool is_attached; // on this connection
    bool is_fresh;    // since the game was last told that it is attached
    bool must_check_inputs;
    bool has_watched;    // ever, so the fields are no mistake of the game's
    bool lacks_fields;   // some are lost, as far as is known on this connection
    bool is_first_frame; // of a watch
    bool is_closing;
    uint64_t frames;
    struct buffer out, in;
    struct wire_scan scan;
    size_t replies_due;

    survival_client_problem problem;
    struct error message; // of the last problem
};

// Free it even if this fails.
bool dialogue_init(struct dialogue *dialogue, const survival_client_def *def, struct error *error);
void dialogue_free(struct dialogue *dialogue);

// Writes the next round trip to `out`, unless one is on its way. Then, and in dialogue_read, false
// means that the connection must be closed; the dialogue is ready for the next one.
bool dialogue_write(struct dialogue *dialogue);
// Ends what dialogue_write began, and is false when out of memory. Another thread may do this while
// the game goes on, but not during dialogue_read.
bool dialogue_finish_writing(struct dialogue *dialogue);
// Takes the whole replies from `in`.
bool dialogue_read(struct dialogue *dialogue, int64_t now_ms);
// Tells the game of a problem, unless it knows.
void dialogue_report(struct dialogue *dialogue, survival_client_problem problem, const char *why);
// The same, and gives up this connection. Always false.
bool dialogue_fail(struct dialogue *dialogue, survival_client_problem problem, const char *why);
// The next watch asks for every field again.
void dialogue_forget_lost_fields(struct dialogue *dialogue);
// The next connection is to another world, in which the game has not played.
void dialogue_forget_store(struct dialogue *dialogue);
