// An entry of the file as a reply.
#pragma once

#include "command/reply.h"
#include "history/pack.h"

void line_reply(const struct line *line, bool with_export, struct reply *reply);
