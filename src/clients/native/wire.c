#include "clients/native/wire.h"

#include <math.h>

enum { MAX_LINE_SIZE = 4096, MAX_DIGITS = 19 };

struct token {
    char type; // its first byte; '_' for any nil
    int64_t number;
    struct text text;
};

static enum wire_state read_line(struct wire *wire, struct token *token) {
    const char *start = wire->at + 1;
    size_t size = (size_t)(wire->end - start);
    const char *stop = memchr(start, '\n', size < MAX_LINE_SIZE ? size : MAX_LINE_SIZE);
    if (stop == NULL) {
        return size < MAX_LINE_SIZE ? WIRE_INCOMPLETE : WIRE_BAD;
    }
    if (stop[-1] != '\r') {
        return WIRE_BAD;
    }
    token->text = (struct text){start, (size_t)(stop - 1 - start)};
    wire->at = stop + 1;
    return WIRE_READY;
}

static enum wire_state read_long_count(struct wire *wire, struct token *token) {
    enum wire_state state = read_line(wire, token);
    if (state != WIRE_READY) {
        return state;
    }
    bool is_negative = token->text.size > 0 && token->text.data[0] == '-';
    uint64_t magnitude = 0;
    if (token->text.size > MAX_DIGITS + 1 ||
        !text_to_unsigned(text_from(token->text, is_negative ? 1 : 0), &magnitude) ||
        magnitude > INT64_MAX) {
        return WIRE_BAD;
    }
    token->number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    if (is_negative && token->type != ':') {
        *token = (struct token){'_', 0, text_of("")};
    }
    return token->type == ':' || token->number <= MAX_REPLY_SIZE ? WIRE_READY : WIRE_BAD;
}

// Nearly every count has at most three digits.
static inline enum wire_state read_count(struct wire *wire, struct token *token) {
    const char *at = wire->at;
    if (wire->end - at >= 4 && ascii_is_digit(at[1])) {
        int count = at[1] - '0';
        const char *last = wire->end - at >= 6 ? at + 4 : wire->end - 2;
        for (at += 2; at < last && ascii_is_digit(*at); at++) {
            count = count * 10 + (*at - '0');
        }
        if (memcmp(at, "\r\n", 2) == 0) {
            token->number = count;
            wire->at = at + 2;
            return WIRE_READY;
        }
    }
    return read_long_count(wire, token);
}

static inline enum wire_state read_bulk(struct wire *wire, struct token *token) {
    enum wire_state state = read_count(wire, token);
    if (state != WIRE_READY || token->type != '$') {
        return state;
    }
    if (wire->end - wire->at < token->number + 2) {
        return WIRE_INCOMPLETE;
    }
    token->text = (struct text){wire->at, (size_t)token->number};
    wire->at += token->number + 2;
    return memcmp(wire->at - 2, "\r\n", 2) == 0 ? WIRE_READY : WIRE_BAD;
}

__attribute__((always_inline)) static inline enum wire_state read_token(struct wire *wire,
                                                                        struct token *token) {
    if (wire->at == wire->end) {
        return WIRE_INCOMPLETE;
    }
    char type = token->type = *wire->at;
    if (type == '$') {
        return read_bulk(wire, token);
    }
    if (type == ':' || type == '*' || type == '%' || type == '~') {
        return read_count(wire, token);
    }
    return type == '+' || type == '-' || type == '_' ? read_line(wire, token) : WIRE_BAD;
}

static inline uint64_t member_count(const struct token *token) {
    if (token->type == '%') {
        return 2 * (uint64_t)token->number;
    }
    return token->type == '*' || token->type == '~' ? (uint64_t)token->number : 0;
}

enum wire_state wire_scan(struct wire_scan *scan, struct text input, size_t *size) {
    struct wire wire = {input.data + scan->scanned, input.data + input.size};
    uint64_t remaining = scan->scanned == 0 ? 1 : scan->remaining;
    while (remaining > 0) {
        const char *start = wire.at;
        struct token token;
        enum wire_state state = read_token(&wire, &token);
        if (state != WIRE_READY) {
            *scan = (struct wire_scan){(size_t)(start - input.data), remaining};
            return input.size > MAX_REPLY_SIZE ? WIRE_BAD : state;
        }
        remaining += member_count(&token) - 1;
    }
    *scan = (struct wire_scan){0};
    *size = (size_t)(wire.at - input.data);
    return WIRE_READY;
}

static void fail(struct wire *wire) {
    wire->at = wire->end;
    wire->failed = true;
}

static inline int64_t take_count(struct wire *wire, char type) {
    struct token token;
    if (read_token(wire, &token) == WIRE_READY && token.type == type && token.number >= 0) {
        return token.number;
    }
    fail(wire);
    return 0;
}

uint64_t wire_unsigned(struct wire *wire) {
    return (uint64_t)take_count(wire, ':');
}

size_t wire_array(struct wire *wire) {
    return (size_t)take_count(wire, '*');
}

size_t wire_map(struct wire *wire) {
    return (size_t)take_count(wire, '%');
}

struct text wire_text(struct wire *wire) {
    struct token token;
    if (read_token(wire, &token) == WIRE_READY &&
        (token.type == '$' || token.type == '+' || token.type == '-')) {
        return token.text;
    }
    fail(wire);
    return text_of("");
}

void wire_skip(struct wire *wire) {
    size_t size = 0;
    struct text rest = {wire->at, (size_t)(wire->end - wire->at)};
    if (wire_scan(&(struct wire_scan){0}, rest, &size) == WIRE_READY) {
        wire->at += size;
    } else {
        fail(wire);
    }
}

static void print_json(const struct token *token, struct reply *json) {
    if (token->type == ':') {
        reply_integer(json, token->number);
    } else if (token->type == '_') {
        reply_nil(json);
    } else if (token->type == '%') {
        reply_map(json, (size_t)token->number);
    } else if (token->type == '*' || token->type == '~') {
        reply_array(json, (size_t)token->number);
    } else {
        reply_text(json, token->text);
    }
}

// False, with nothing taken, unless it is a whole value that is no container.
static bool take_spelling(struct wire *wire, struct text *spelling) {
    const char *start = wire->at;
    struct token token = {0};
    if (read_token(wire, &token) != WIRE_READY || token.type == '*' || token.type == '%' ||
        token.type == '~') {
        wire->at = start;
        return false;
    }
    *spelling =
        token.type == ':' ? (struct text){start + 1, (size_t)(wire->at - start) - 3} : token.text;
    return true;
}

struct text wire_print(struct wire *wire, struct buffer *scratch) {
    struct text spelling;
    if (take_spelling(wire, &spelling)) {
        return spelling;
    }
    struct reply json = {scratch, REPLY_JSON};
    scratch->size = 0;
    do {
        struct token token = {0};
        if (json.depth + 1 == MAX_REPLY_DEPTH || read_token(wire, &token) != WIRE_READY) {
            fail(wire);
        } else {
            print_json(&token, &json);
        }
    } while (json.depth > 0 && !wire->failed && !scratch->failed);
    wire->failed |= scratch->failed;
    return buffer_text(scratch);
}

double wire_to_double(struct text text) {
    struct error unused;
    number value = 0;
    uint64_t whole = 0;
    if (number_parse(text, &value, &unused)) {
        return value / NUMBER_ONE;
    }
    // A time or a count may lie past the range of a stat.
    return text_to_unsigned(text, &whole) ? (double)whole : (double)NAN;
}
