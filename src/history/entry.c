#include "history/entry.h"

const struct column_traits column_traits[ENTRY_COLUMN_COUNT] = {
#define X(column, name, key, form) {name, key, form},
    ENTRY_COLUMNS(X)
#undef X
};

enum entry_column entry_column_find(const char *name) {
    enum entry_column column = name != NULL ? 0 : ENTRY_COLUMN_COUNT;
    while (column < ENTRY_COLUMN_COUNT && strcmp(name, column_traits[column].name) != 0) {
        column++;
    }
    return column;
}

// The sign is the lowest bit.
void entry_put_number(struct buffer *out, enum entry_column column, number value) {
    int64_t millionths = (int64_t)number_round(value);
    entry_put_integer(out, column,
                      millionths < 0 ? (uint64_t)-millionths * 2 + 1 : (uint64_t)millionths * 2);
}

bool entry_decode_head(struct decoder *in, struct entry_head *head) {
    if (in->rest.size == 0) {
        return false;
    }
    head->type = (unsigned)decode_unsigned(in, TYPE_ERASURE + ERASED_NOWHERE);
    head->time_ms = (int64_t)decode_unsigned(in, INT64_MAX);
    head->actor = decode_text(in, UINT8_MAX);
    in->failed |= head->type >= TYPE_COUNT && head->type <= TYPE_ERASURE;
    return !in->failed;
}

bool entry_decode_value(struct decoder *in, struct entry_value *value) {
    uint64_t tag = decode_unsigned(in, ENTRY_NO_LIFE + 1);
    if (tag == 0) {
        return false;
    }
    value->column = (enum entry_column)(tag - 1);
    value->integer = (int64_t)decode_unsigned(in, INT64_MAX);
    enum column_form form =
        value->column < ENTRY_COLUMN_COUNT ? column_traits[value->column].form : FORM_INTEGER;
    if (form == FORM_NUMBER) {
        value->integer = value->integer % 2 != 0 ? -(value->integer / 2) : value->integer / 2;
    } else if (form != FORM_INTEGER) {
        value->text = decode_bytes(in, (size_t)value->integer);
    }
    return !in->failed;
}

void harm_encode(const struct harm *harm, struct buffer *out) {
    encode_text(out, harm->cause);
    encode_text(out, harm->by);
    buffer_append(out, &harm->amount, sizeof harm->amount);
}

bool harm_decode(struct decoder *in, struct harm *harm) {
    if (in->rest.size == 0) {
        return false;
    }
    harm->cause = decode_text(in, UINT8_MAX);
    harm->by = decode_text(in, UINT8_MAX);
    decode_into(in, &harm->amount, sizeof harm->amount);
    return !in->failed;
}
