// OP_MODIFY, which takes time only for those who have each effect. Like the interpreter, it is
// built once for each instruction set.
#pragma once

#include "rules/interpreter.h"
#include "rules/lanes.h"

void FOR_THIS_SET(run_modify)(const struct machine *machine, const struct instruction *instruction);
