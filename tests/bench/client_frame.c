// What a frame costs a game that uses the native client. Usage: client_frame ADDRESS|- PLAYERS
// FRAMES MOVERS. Sixty times a second the game sets both inputs of every player, of whom MOVERS
// have a new value, queues a hit, updates, reads every value and takes the events. Prints each
// frame's microseconds; and then the share of frames that took a reply, and the microseconds of CPU
// that the client's own thread takes for each.
#include "survival_client.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PLAYERS = 100000, MOST_FRAMES = 100000, NUMBERS = 5, WARM_UP = 30, PAUSE_US = 16667 };
enum { JOINS_AT_ONCE = 1000 };

static survival_client *client;
static survival_player players[MOST_PLAYERS];
static long player_count, movers;
static double costs_us[MOST_FRAMES];
static volatile double sink;

static double now_us(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double other_threads_us(void) {
    return now_us(CLOCK_PROCESS_CPUTIME_ID) - now_us(CLOCK_THREAD_CPUTIME_ID);
}

static double answered_frames(void) {
    survival_client_status status;
    survival_client_get_status(client, &status);
    return (double)status.frames;
}

static void play(long frame) {
    for (long i = 0; i < player_count; i++) {
        long step = (frame * movers + i) / player_count;
        (void)survival_client_set_input(client, players[i], 0, (frame + i * 7) / 200 % 2 == 0);
        (void)survival_client_set_input(client, players[i], 1, 15 + (double)(step % 100) / 10);
    }
    const survival_client_details hit = {&(survival_client_argument){.number = 0.1}, 1, "wolf"};
    (void)survival_client_act(client, players[frame % player_count], "damage", &hit, NULL);
    (void)survival_client_update(client, 1.0 / 60);
    double sum = 0;
    for (long i = 0; i < player_count; i++) {
        const double *values = survival_client_values(client, players[i]);
        for (int field = 0; values != NULL && field < NUMBERS; field++) {
            sum += values[field];
        }
    }
    sink = sum;
    while (survival_client_next_event(client, NULL) || survival_client_next_result(client, NULL)) {
    }
}

static void play_frames(long first, long count) {
    for (long i = 0; i < count; i++) {
        (void)usleep(PAUSE_US);
        double start_us = now_us(CLOCK_MONOTONIC);
        play(first + i);
        costs_us[i] = now_us(CLOCK_MONOTONIC) - start_us;
    }
}

static int measure(long frames) {
    play_frames(0, WARM_UP);
    double answered = answered_frames();
    double thread_us = other_threads_us();
    play_frames(WARM_UP, frames);
    for (long i = 0; i < frames; i++) {
        (void)printf("%f ", costs_us[i]);
    }
    return printf("\n%f %f\n", (answered_frames() - answered) / (double)frames,
                  (other_threads_us() - thread_us) / (double)frames) < 0;
}

static bool await_values(survival_player player) {
    for (int i = 0; i < MOST_FRAMES && survival_client_values(client, player) == NULL; i++) {
        (void)usleep(1000);
        (void)survival_client_update(client, 0);
        while (survival_client_next_event(client, NULL) ||
               survival_client_next_result(client, NULL)) {
        }
    }
    return survival_client_values(client, player) != NULL;
}

static bool join_all(void) {
    for (long i = 0; i < player_count; i++) {
        char id[32];
        (void)snprintf(id, sizeof id, "player%ld", i);
        bool ends_batch = (i + 1) % JOINS_AT_ONCE == 0 || i + 1 == player_count;
        if (survival_client_join(client, id, NULL, &players[i]) != SURVIVAL_CLIENT_OK ||
            (ends_batch && !await_values(players[i]))) {
            return false;
        }
    }
    return true;
}

int main(int count, char **arguments) {
    if (count != 5) {
        return 2;
    }
    player_count = strtol(arguments[2], NULL, 10);
    long frames = strtol(arguments[3], NULL, 10);
    movers = strtol(arguments[4], NULL, 10);
    if (player_count < 1 || player_count > MOST_PLAYERS || frames < 1 || frames > MOST_FRAMES) {
        return 2;
    }
    survival_client_def def = survival_client_default_def();
    if (strcmp(arguments[1], "-") == 0) {
        def.rules = "";
    } else {
        def.address = arguments[1];
    }
    def.fields = "health,food,stamina,temperature,speed,life,states,effects";
    def.inputs = "sprinting,ambient";
    client = survival_client_create(&def, NULL);
    int status = join_all() ? measure(frames) : 1;
    (void)survival_client_close(client, 5000);
    survival_client_destroy(client);
    return status;
}
