#include "command/reply.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_HEADER_SIZE = 32 };

static char *put_line_end(char *at) {
    at[0] = '\r';
    at[1] = '\n';
    return at + 2;
}

// Nearly every count has one or two digits.
static inline char *put_header(char *at, char type, int64_t count) {
    *at++ = type;
    if (count < 0 || count >= 100) {
        return put_line_end(integer_put(at, count));
    }
    if (count >= 10) {
        *at++ = (char)('0' + (unsigned)count / 10);
    }
    *at++ = (char)('0' + (count < 10 ? (unsigned)count : (unsigned)count % 10));
    return put_line_end(at);
}

static void write_header(struct reply *reply, char type, int64_t count) {
    struct buffer *out = reply->out;
    if (buffer_reserve(out, MAX_HEADER_SIZE)) {
        out->size = (size_t)(put_header(out->data + out->size, type, count) - out->data);
    }
}

static void write_bulk(struct reply *reply, struct text text) {
    struct buffer *out = reply->out;
    if (buffer_reserve(out, MAX_HEADER_SIZE + text.size)) {
        char *at = put_header(out->data + out->size, '$', (int64_t)text.size);
        memcpy(at, text.data, text.size);
        out->size = (size_t)(put_line_end(at + text.size) - out->data);
    }
}

// JSON and text: writes the mark that goes before a value, and gives room for `size` bytes after it
// and for the brackets that end_value may add. NULL if there is no memory.
static inline char *begin_value(const struct reply *reply, size_t size) {
    if (!buffer_reserve(reply->out, 1 + size + MAX_REPLY_DEPTH)) {
        return NULL;
    }
    char *at = reply->out->data + reply->out->size;
    const struct reply_container *container = &reply->open[reply->depth];
    if (container->written > 0) {
        const char *marks = reply->encoding == REPLY_JSON ? ",:" : " =";
        *at++ = marks[container->closer == '}' ? container->written % 2 : 0];
    }
    return at;
}

// Takes the end of a value, and closes the containers that it has completed.
static inline void end_value(struct reply *reply, char *at) {
    for (struct reply_container *container = &reply->open[reply->depth];
         reply->depth > 0 && ++container->written >= container->size; container--, reply->depth--) {
        if (reply->encoding == REPLY_JSON) {
            *at++ = container->closer;
        }
    }
    reply->out->size = (size_t)(at - reply->out->data);
}

static inline void write_bare(struct reply *reply, struct text text) {
    char *at = begin_value(reply, text.size);
    if (at != NULL) {
        end_value(reply, mempcpy(at, text.data, text.size));
    }
}

static void write_json_string(struct reply *reply, struct text text) {
    struct buffer *out = reply->out;
    char *at = begin_value(reply, 2 + text.size);
    if (at == NULL) {
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        char c = at[1 + i] = text.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\') {
            out->size = (size_t)(at - out->data);
            buffer_append_json(out, text);
            if (buffer_reserve(out, MAX_REPLY_DEPTH)) {
                end_value(reply, out->data + out->size);
            }
            return;
        }
    }
    at[0] = at[1 + text.size] = '"';
    end_value(reply, at + 2 + text.size);
}

static void write_printable(struct reply *reply, struct text text) {
    size_t room = 4 * text.size + 8; // each byte may become \xNN
    size_t quote_size = memchr(text.data, ' ', text.size) != NULL ? 1 : 0;
    char *at = begin_value(reply, room + 2);
    if (at != NULL) {
        at = mempcpy(at, "\"", quote_size);
        text_escape(text, at, room);
        end_value(reply, mempcpy(at + strlen(at), "\"", quote_size));
    }
}

void reply_text(struct reply *reply, struct text text) {
    static void (*const writers[])(struct reply *, struct text) = {[REPLY_RESP2] = write_bulk,
                                                                   [REPLY_RESP3] = write_bulk,
                                                                   [REPLY_JSON] = write_json_string,
                                                                   [REPLY_TEXT] = write_printable};
    writers[reply->encoding](reply, text);
}

void reply_string(struct reply *reply, const char *string) {
    reply_text(reply, text_of(string));
}

void reply_status(struct reply *reply, const char *status) {
    if (!reply_is_resp(reply)) {
        reply_string(reply, status);
        return;
    }
    buffer_append(reply->out, "+", 1);
    buffer_append_string(reply->out, status);
    buffer_append(reply->out, "\r\n", 2);
}

bool reply_ok(struct reply *reply) {
    reply_status(reply, "OK");
    return true;
}

void reply_error(struct reply *reply, const struct error *error) {
    const char *code = error_code_name(error->code);
    if (reply_is_resp(reply)) {
        // A path or a library's message could hold a line end, which would break the stream.
        int size = (int)strcspn(error->message, "\r\n");
        buffer_printf(reply->out, "-%s %.*s\r\n", code, size, error->message);
        return;
    }
    reply_map(reply, 2);
    reply_string_field(reply, "error", code);
    reply_string_field(reply, "message", error->message);
}

void reply_integer(struct reply *reply, int64_t value) {
    if (reply_is_resp(reply)) {
        write_header(reply, ':', value);
        return;
    }
    char *at = begin_value(reply, sizeof(struct number_text));
    if (at != NULL) {
        end_value(reply, integer_put(at, value));
    }
}

void reply_number_text(struct reply *reply, struct text digits) {
    if (reply_is_resp(reply)) {
        write_bulk(reply, digits);
    } else {
        write_bare(reply, digits);
    }
}

void reply_number(struct reply *reply, number value) {
    struct buffer *out = reply->out;
    if (!reply_is_resp(reply)) {
        char *at = begin_value(reply, sizeof(struct number_text));
        if (at != NULL) {
            end_value(reply, number_put(at, value));
        }
    } else if (buffer_reserve(out, MAX_HEADER_SIZE + sizeof(struct number_text))) {
        // Copying the whole array takes two instructions, and copying just the digits a call.
        struct number_text digits = number_format(value);
        char *at = put_header(out->data + out->size, '$', digits.size);
        memcpy(at, &digits, sizeof digits);
        out->size = (size_t)(put_line_end(at + digits.size) - out->data);
    }
}

static void write_nil(struct reply *reply, const char *in_resp2) {
    if (reply_is_resp(reply)) {
        buffer_append_string(reply->out, reply->encoding == REPLY_RESP3 ? "_\r\n" : in_resp2);
    } else {
        write_bare(reply, text_of(reply->encoding == REPLY_JSON ? "null" : "nil"));
    }
}

void reply_digest(struct reply *reply, uint64_t digest) {
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, digest);
    reply_string(reply, digits);
}

void reply_nil(struct reply *reply) {
    write_nil(reply, "$-1\r\n");
}

void reply_nil_array(struct reply *reply) {
    write_nil(reply, "*-1\r\n");
}

static void open_container(struct reply *reply, const char *brackets, size_t size) {
    char *at = begin_value(reply, 2);
    if (at == NULL) {
        return;
    }
    assert(reply->depth + 1 < MAX_REPLY_DEPTH);
    if (reply->encoding == REPLY_JSON) {
        *at++ = brackets[0];
    }
    reply->open[++reply->depth] = (struct reply_container){0, size, brackets[1]};
    reply->out->size = (size_t)(at - reply->out->data);
    if (size == 0) {
        end_value(reply, at);
    }
}

// `type` is the container's first byte in RESP3.
static inline void start_container(struct reply *reply, char type, size_t count) {
    bool is_map = type == '%';
    size_t size = is_map ? 2 * count : count;
    if (reply->encoding == REPLY_RESP2) {
        write_header(reply, '*', (int64_t)size);
    } else if (reply->encoding == REPLY_RESP3) {
        write_header(reply, type, (int64_t)count);
    } else {
        open_container(reply, is_map ? "{}" : "[]", size);
    }
}

void reply_array(struct reply *reply, size_t count) {
    start_container(reply, '*', count);
}

void reply_set(struct reply *reply, size_t count) {
    start_container(reply, '~', count);
}

void reply_push(struct reply *reply, size_t count) {
    start_container(reply, '>', count);
}

void reply_map(struct reply *reply, size_t pair_count) {
    start_container(reply, '%', pair_count);
}

void reply_string_field(struct reply *reply, const char *name, const char *value) {
    reply_string(reply, name);
    reply_string(reply, value);
}

void reply_integer_field(struct reply *reply, const char *name, int64_t value) {
    reply_string(reply, name);
    reply_integer(reply, value);
}

void reply_number_field(struct reply *reply, const char *name, number value) {
    reply_string(reply, name);
    reply_number(reply, value);
}
