// What each kind of modifier does.
#pragma once

#include "rules/syntax.h"

enum { TURN_COUNT = 4 };

static const struct {
    enum opcode opcode;
    int turn; // modifiers apply in this order, whatever the order of their sections
    enum opcode totalled_by;
    number none; // the total of no instances
} modifier_traits[MODIFY_COUNT] = {
    [MODIFY_ADD] = {OP_ADD, 0, OP_ADD, 0},
    [MODIFY_SUBTRACT] = {OP_SUBTRACT, 0, OP_ADD, 0},
    [MODIFY_MULTIPLY] = {OP_MULTIPLY, 1, OP_MULTIPLY, NUMBER_ONE},
    [MODIFY_DIVIDE] = {OP_DIVIDE, 1, OP_MULTIPLY, NUMBER_ONE},
    [MODIFY_AT_LEAST] = {OP_MAX, 2, OP_MAX, -NUMBER_HUGE},
    [MODIFY_AT_MOST] = {OP_MIN, 3, OP_MIN, NUMBER_HUGE},
};

static inline bool modifier_needs_loop(const struct rules *rules,
                                       const struct modifier_syntax *syntax) {
    return syntax->modifier.owner_kind == KIND_EFFECT &&
           (syntax->amount->fields != 0 || rules->effects[syntax->modifier.owner].instances > 1);
}
