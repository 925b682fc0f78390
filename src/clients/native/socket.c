#ifdef _WIN32
// In this order, and before anything that includes windows.h.
#include <winsock2.h>

#include <afunix.h>
#include <ws2tcpip.h>
#else
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#endif

#include "clients/native/socket.h"

#include <stdlib.h>

enum { RECEIVE_SIZE = 64 << 10, MOST_SENT_AT_ONCE = 1 << 20, MAX_HOST_SIZE = 255 };

#ifdef _WIN32
typedef SOCKET descriptor;
typedef int transfer_size;
#define NO_DESCRIPTOR INVALID_SOCKET
#define MSG_NOSIGNAL 0
#else
typedef int descriptor;
typedef size_t transfer_size;
#define NO_DESCRIPTOR (-1)
#endif

struct socket {
    descriptor descriptor;
    struct sockaddr_un path; // its family is 0 for TCP
    char host[MAX_HOST_SIZE + 1], port[6];
    struct addrinfo *addresses;
    const struct addrinfo *next_address; // NULL: all have been tried
};

#ifdef _WIN32

static bool start_sockets(void) {
    WSADATA unused;
    return WSAStartup(MAKEWORD(2, 2), &unused) == 0;
}

static void stop_sockets(void) {
    (void)WSACleanup();
}

static int last_code(void) {
    return WSAGetLastError();
}

static bool must_wait(int code) {
    return code == WSAEWOULDBLOCK;
}

static bool is_connecting(int code) {
    return code == WSAEWOULDBLOCK;
}

static bool fail_with(int code, const char *what, struct error *error) {
    char text[256] = "";
    (void)FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                         (DWORD)code, 0, text, sizeof text, NULL);
    return FAIL(error, ERROR_INVALID, "%s: Winsock error %d %s", what, code,
                SHOW(text_trim(text_of(text))));
}

static descriptor open_descriptor(int family) {
    SOCKET opened = WSASocketW(family, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_NO_HANDLE_INHERIT);
    if (opened != INVALID_SOCKET && ioctlsocket(opened, (long)FIONBIO, &(u_long){1}) != 0) {
        (void)closesocket(opened);
        return INVALID_SOCKET;
    }
    return opened;
}

static void close_descriptor(descriptor open) {
    (void)closesocket(open);
}

// Not WSAPoll, which misses a refused connection before Windows 10 version 2004.
static bool is_ready(descriptor open, int ways, int wait_ms) {
    fd_set readable = {ways & SOCKET_RECEIVE ? 1 : 0, {open}};
    fd_set writable = {ways & SOCKET_SEND ? 1 : 0, {open}};
    fd_set failed = {1, {open}};
    struct timeval wait = {wait_ms / 1000, wait_ms % 1000 * 1000};
    return select(0, &readable, &writable, &failed, &wait) > 0;
}

#else

static bool start_sockets(void) {
    return true;
}

static void stop_sockets(void) {
}

static int last_code(void) {
    return errno;
}

static bool must_wait(int code) {
    return code == EAGAIN || code == EINTR;
}

static bool is_connecting(int code) {
    return code == EINPROGRESS || code == EINTR;
}

static bool fail_with(int code, const char *what, struct error *error) {
    return FAIL(error, ERROR_INVALID, "%s: %s", what, strerror(code));
}

static descriptor open_descriptor(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static void close_descriptor(descriptor open) {
    (void)close(open);
}

static bool is_ready(descriptor open, int ways, int wait_ms) {
    int events = (ways & SOCKET_RECEIVE ? POLLIN : 0) | (ways & SOCKET_SEND ? POLLOUT : 0);
    return poll(&(struct pollfd){open, (short)events}, 1, wait_ms) > 0;
}

#endif

static bool parse_address(struct socket *socket, struct text address, struct error *error) {
    if (strpbrk(address.data, "/\\") != NULL) {
        if (address.size >= sizeof socket->path.sun_path) {
            return FAIL(error, ERROR_INVALID, "the socket's path '%s' is longer than %d bytes",
                        SHOW(address), (int)sizeof socket->path.sun_path - 1);
        }
        socket->path.sun_family = AF_UNIX;
        memcpy(socket->path.sun_path, address.data, address.size);
        return true;
    }
    const char *colon = strrchr(address.data, ':');
    struct text host = {address.data, colon != NULL ? (size_t)(colon - address.data) : 0};
    struct text port = text_of(colon != NULL ? colon + 1 : "");
    if (host.size > 2 && host.data[0] == '[' && host.data[host.size - 1] == ']') {
        host = (struct text){host.data + 1, host.size - 2};
    }
    uint64_t number = 0;
    if (host.size == 0 || host.size > MAX_HOST_SIZE || port.size >= sizeof socket->port ||
        !text_to_unsigned(port, &number) || number == 0 || number > UINT16_MAX) {
        return FAIL(error, ERROR_INVALID,
                    "'%s' is no address; write host:port, or a socket's path with a / in it",
                    SHOW(address));
    }
    memcpy(socket->host, host.data, host.size);
    memcpy(socket->port, port.data, port.size);
    return true;
}

struct socket *socket_create(const char *address, struct error *error) {
    struct socket *socket = calloc(1, sizeof *socket);
    if (!(socket != NULL || FAIL_NO_MEMORY(error)) ||
        !parse_address(socket, text_of(address), error) ||
        !(start_sockets() || FAIL(error, ERROR_LIMIT, "Winsock cannot be started"))) {
        free(socket);
        return NULL;
    }
    socket->descriptor = NO_DESCRIPTOR;
    return socket;
}

static void forget_addresses(struct socket *socket) {
    if (socket->addresses != NULL) {
        freeaddrinfo(socket->addresses);
    }
    socket->addresses = NULL;
}

void socket_destroy(struct socket *socket) {
    if (socket != NULL) {
        socket_close(socket);
        forget_addresses(socket);
        stop_sockets();
        free(socket);
    }
}

bool socket_is_open(const struct socket *socket) {
    return socket->descriptor != NO_DESCRIPTOR;
}

void socket_close(struct socket *socket) {
    if (socket_is_open(socket)) {
        close_descriptor(socket->descriptor);
    }
    socket->descriptor = NO_DESCRIPTOR;
}

static bool find_addresses(struct socket *socket, struct error *error) {
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    forget_addresses(socket);
    int code = getaddrinfo(socket->host, socket->port, &hints, &socket->addresses);
    socket->next_address = socket->addresses;
    return (code == 0 && socket->next_address != NULL) ||
           FAIL(error, ERROR_INVALID, "its name cannot be looked up: %s", gai_strerror(code));
}

// These two give 0, or the system's code of the failure.
static int start_connecting(struct socket *socket, const struct sockaddr *address, size_t size) {
    socket->descriptor = open_descriptor(address->sa_family);
    if (socket->descriptor == NO_DESCRIPTOR) {
        return last_code();
    }
    if (address->sa_family != AF_UNIX) {
        const int on = 1;
        (void)setsockopt(socket->descriptor, IPPROTO_TCP, TCP_NODELAY, (const void *)&on,
                         sizeof on);
    }
    bool has_started =
        connect(socket->descriptor, address, (socklen_t)size) == 0 || is_connecting(last_code());
    return has_started ? 0 : last_code();
}

static int finish_connecting(struct socket *socket, bool *is_connected) {
    int code = 0;
    socklen_t size = sizeof code;
    if (!is_ready(socket->descriptor, SOCKET_SEND, 0)) {
        return 0;
    }
    if (getsockopt(socket->descriptor, SOL_SOCKET, SO_ERROR, (void *)&code, &size) != 0) {
        return last_code();
    }
    *is_connected = code == 0;
    return code;
}

bool socket_connect(struct socket *socket, bool *is_connected, struct error *error) {
    int code = 0;
    *is_connected = false;
    if (socket->descriptor == NO_DESCRIPTOR && socket->path.sun_family == AF_UNIX) {
        code = start_connecting(socket, (struct sockaddr *)&socket->path, sizeof socket->path);
    } else if (socket->descriptor == NO_DESCRIPTOR) {
        if (socket->next_address == NULL && !find_addresses(socket, error)) {
            return false;
        }
        const struct addrinfo *address = socket->next_address;
        socket->next_address = address->ai_next;
        code = start_connecting(socket, address->ai_addr, address->ai_addrlen);
    }
    code = code != 0 ? code : finish_connecting(socket, is_connected);
    if (*is_connected) {
        socket->next_address = NULL;
    } else if (code != 0) {
        socket_close(socket);
    }
    return code == 0 || socket->next_address != NULL || fail_with(code, "cannot connect", error);
}

bool socket_send(struct socket *socket, struct buffer *out, struct error *error) {
    size_t size = out->size < MOST_SENT_AT_ONCE ? out->size : MOST_SENT_AT_ONCE;
    int64_t sent = send(socket->descriptor, out->data, (transfer_size)size, MSG_NOSIGNAL);
    if (sent < 0) {
        return must_wait(last_code()) || fail_with(last_code(), "the connection was lost", error);
    }
    buffer_consume(out, (size_t)sent);
    return true;
}

bool socket_receive(struct socket *socket, struct buffer *in, struct error *error) {
    if (!buffer_reserve(in, RECEIVE_SIZE)) {
        return FAIL_NO_MEMORY(error);
    }
    int64_t received = recv(socket->descriptor, in->data + in->size, RECEIVE_SIZE, 0);
    if (received < 0) {
        return must_wait(last_code()) || fail_with(last_code(), "the connection was lost", error);
    }
    in->size += (size_t)received;
    return received > 0 || FAIL(error, ERROR_INVALID, "it closed the connection");
}

bool socket_wait(struct socket *socket, int ways, int wait_ms) {
    return is_ready(socket->descriptor, ways, wait_ms);
}
