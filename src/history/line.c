#include "history/line.h"

#include "core/export.h"

enum { KEY_SIZE = sizeof ",\"a\":" - 1 };

static void put_key(struct buffer *out, enum entry_column column) {
    buffer_append(out, (char[]){',', '"', column_traits[column].key[0], '"', ':'}, KEY_SIZE);
}

// In steps of a fixed size, which compilers vectorise.
static bool needs_no_escape(struct text text) {
    enum { STEP = 16 };
    unsigned char is_odd = 0;
    const signed char *bytes = (const signed char *)text.data;
    size_t at = 0;
    for (; at + STEP <= text.size; at += STEP) {
        for (size_t i = 0; i < STEP; i++) {
            is_odd |= (unsigned char)((bytes[at + i] < ' ') | (bytes[at + i] == '"') |
                                      (bytes[at + i] == '\\'));
        }
    }
    while (at < text.size && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
        at++;
    }
    return is_odd == 0 && at == text.size;
}

static bool is_plain_utf8(struct text text) {
    while (text.size > 0) {
        uint32_t code_point = 0;
        size_t size = text_decode_utf8(text, &code_point);
        if (size == 0 || code_point == 0) {
            return false;
        }
        text = text_from(text, size);
    }
    return true;
}

void line_put_text(struct buffer *out, enum entry_column column, struct text text) {
    put_key(out, column);
    if (needs_no_escape(text)) {
        buffer_append(out, "\"", 1);
        buffer_append(out, text.data, text.size);
        buffer_append(out, "\"", 1);
    } else if (is_plain_utf8(text)) {
        buffer_append_json(out, text);
    } else {
        buffer_append_string(out, HEX_START "\"");
        for (size_t i = 0; i < text.size; i++) {
            buffer_printf(out, "%02x", (unsigned char)text.data[i]);
        }
        buffer_append_string(out, "\"}");
    }
}

void line_put_field(struct buffer *out, const struct line_field *field) {
    put_key(out, field->column);
    buffer_append(out, field->value.data, field->value.size);
}

static void put_digits(struct buffer *out, enum entry_column column, struct number_text digits) {
    line_put_field(out, &(struct line_field){column, {digits.string, digits.size}});
}

void line_put_integer(struct buffer *out, enum entry_column column, int64_t value) {
    put_digits(out, column, integer_format(value));
}

size_t line_begin_harm(struct buffer *out, size_t start) {
    buffer_append(out, out->size == start ? "[" : ",", 1);
    return out->size;
}

// Its first field's comma becomes its brace.
void line_end_harm(struct buffer *out, size_t fields_start) {
    if (out->size > fields_start) {
        out->data[fields_start] = '{';
    }
    buffer_append_string(out, out->size > fields_start ? "}" : "{}");
}

void line_end_recap(struct buffer *out, size_t start) {
    buffer_append_string(out, out->size == start ? "[]" : "]");
}

static void put_recap(struct buffer *out, struct text recap) {
    put_key(out, ENTRY_RECAP);
    struct decoder in = {recap};
    size_t start = out->size;
    for (struct harm harm; harm_decode(&in, &harm);) {
        size_t fields_start = line_begin_harm(out, start);
        if (harm.cause.size > 0) {
            line_put_text(out, ENTRY_CAUSE, harm.cause);
        }
        if (harm.by.size > 0) {
            line_put_text(out, ENTRY_BY, harm.by);
        }
        put_digits(out, ENTRY_AMOUNT, number_format(harm.amount));
        line_end_harm(out, fields_start);
    }
    line_end_recap(out, start);
}

void line_put_value(struct buffer *out, const struct entry_value *value) {
    switch (column_traits[value->column].form) {
    case FORM_INTEGER:
        line_put_integer(out, value->column, value->integer);
        break;
    case FORM_NUMBER:
        put_digits(out, value->column, number_format((number)value->integer));
        break;
    case FORM_STATS:
        line_put_field(out, &(struct line_field){value->column, value->text});
        break;
    case FORM_RECAP:
        put_recap(out, value->text);
        break;
    default:
        line_put_text(out, value->column, value->text);
    }
}

// Of the string that opens at that place. The text's size if it has none.
static size_t closing_quote(struct text text, size_t at) {
    for (bool is_escaped = true; is_escaped;) {
        const char *quote = memchr(text.data + at + 1, '"', text.size - at - 1);
        if (quote == NULL) {
            return text.size;
        }
        at = (size_t)(quote - text.data);
        for (is_escaped = false; *--quote == '\\';) {
            is_escaped = !is_escaped;
        }
    }
    return at;
}

// The size of the JSON value that `text` starts with.
static size_t value_size(struct text text) {
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (c == '"') {
            at = closing_quote(text, at);
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (c == '}' || c == ']' || (c == ',' && depth == 0)) {
            if (depth-- == 0) {
                return at;
            }
        }
    }
    return text.size;
}

bool line_next_field(struct text *fields, struct line_field *field) {
    if (fields->size <= KEY_SIZE) {
        return false;
    }
    field->column = 0;
    while (field->column < ENTRY_COLUMN_COUNT &&
           column_traits[field->column].key[0] != fields->data[2]) {
        field->column++;
    }
    field->value = text_from(*fields, KEY_SIZE);
    field->value.size = value_size(field->value);
    *fields = text_from(*fields, KEY_SIZE + field->value.size);
    return field->column < ENTRY_COLUMN_COUNT;
}

// A harm's brace stands where a field has its comma.
bool line_next_harm(struct text *recap, struct text *fields) {
    size_t size = recap->size > 1 ? value_size(text_from(*recap, 1)) : 0;
    if (size == 0) {
        return false;
    }
    *fields = (struct text){recap->data + 1, size - 1};
    *recap = text_from(*recap, 1 + size);
    return true;
}

int64_t line_integer(struct text value) {
    uint64_t integer = 0;
    return text_to_unsigned(value, &integer) && integer <= INT64_MAX ? (int64_t)integer : 0;
}

static char byte_at(const char *hex) {
    return (char)(export_hex_value(hex[0]) * 16 + export_hex_value(hex[1]));
}

// buffer_append_json writes \uNNNN only for controls, which are below U+00A0.
static struct text unescape(struct text text, char room[MAX_NAME_BYTES]) {
    size_t size = 0;
    for (size_t at = 0; at < text.size && size + 2 <= MAX_NAME_BYTES; at++) {
        char c = text.data[at];
        if (c == '\\' && at + 5 < text.size && text.data[at + 1] == 'u') {
            c = byte_at(text.data + at + 4);
            at += 5;
            if ((unsigned char)c >= 0x80) {
                room[size++] = '\xc2';
            }
        } else if (c == '\\' && at + 1 < text.size) {
            c = text.data[++at];
        }
        room[size++] = c;
    }
    return (struct text){room, size};
}

struct text line_name(struct text value, char room[MAX_NAME_BYTES]) {
    if (value.size >= 2 && value.data[0] == '"') {
        struct text text = {value.data + 1, value.size - 2};
        return memchr(text.data, '\\', text.size) != NULL ? unescape(text, room) : text;
    }
    size_t size = 0;
    for (size_t at = strlen(HEX_START "\""); at + 3 < value.size && size < MAX_NAME_BYTES;
         at += 2) {
        room[size++] = byte_at(value.data + at);
    }
    return (struct text){room, size};
}
