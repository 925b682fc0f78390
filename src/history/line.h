// The fields of an entry as the file has them: JSON, with a letter for each key, each after a
// comma. Any text can be read safely, and a damaged one ends early.
#pragma once

#include "history/entry.h"

enum { MAX_NAME_BYTES = 1024 }; // of any text but an export

// A text that is not UTF-8, or has a NUL, would trip other readers. It is spelt {"hex":"ff00"}.
#define HEX_START "{\"hex\":"

void line_put_text(struct buffer *out, enum entry_column column, struct text text);
void line_put_integer(struct buffer *out, enum entry_column column, int64_t value);
void line_put_value(struct buffer *out, const struct entry_value *value);

struct line_field {
    enum entry_column column;
    struct text value; // as it is spelt
};

// Cuts the first field off `fields`. False if there is none.
bool line_next_field(struct text *fields, struct line_field *field);
void line_put_field(struct buffer *out, const struct line_field *field);
// Cuts the first harm off a recap's value, and gives its fields.
bool line_next_harm(struct text *recap, struct text *fields);
// Around the fields of each harm, and then after the last, which may be none. `start` is the size
// of `out` before the first.
size_t line_begin_harm(struct buffer *out, size_t start);
void line_end_harm(struct buffer *out, size_t fields_start);
void line_end_recap(struct buffer *out, size_t start);

int64_t line_integer(struct text value);
// What a text's value stands for. That lies in the value itself, or in `room`.
struct text line_name(struct text value, char room[MAX_NAME_BYTES]);
