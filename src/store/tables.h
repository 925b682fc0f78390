// Puts commits and chunks into the tables of a store.
#pragma once

#include "store/database.h"

// One transaction, with the tail's commits ahead of the write's own. The caller empties the tail.
bool tables_write(struct store *store, const struct store_write *write, struct error *error);
