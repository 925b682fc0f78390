// One connection: all that the client needs of POSIX sockets or Winsock. Only a name lookup and
// socket_wait block.
#pragma once

#include "base/buffer.h"

struct socket;

enum { SOCKET_RECEIVE = 1, SOCKET_SEND = 2 };

// `address` is "host:port" or a Unix socket's path. NULL on failure. It does not connect yet.
struct socket *socket_create(const char *address, struct error *error);
void socket_destroy(struct socket *socket);

// Starts to connect, or goes on with it. False once each of the name's addresses has failed.
bool socket_connect(struct socket *socket, bool *is_connected, struct error *error);
// Whether it is connected, or connecting.
bool socket_is_open(const struct socket *socket);
// Ends the connection, or the attempt.
void socket_close(struct socket *socket);
// Each moves the bytes that can be moved at once. False if the connection is lost.
bool socket_send(struct socket *socket, struct buffer *out, struct error *error);
bool socket_receive(struct socket *socket, struct buffer *in, struct error *error);
// Whether bytes can move in one of those ways, or it has failed, within that time.
bool socket_wait(struct socket *socket, int ways, int wait_ms);
