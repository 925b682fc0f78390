// Packs the instances of an effect that much of a block has into layers, and reads them back. A
// loop over instances then copies columns, where it would follow each actor's chain.
//
// A cell is a whole number of thousandths in 32 bits. An actor with a value that does not fit, with
// a stopped clock or with unusually many instances is left out, and its chain is walked.
#pragma once

#include "core/reader.h"

// A layer is kept only for this many instances, which bounds its memory for each of them.
enum { FEWEST_PACKED = BLOCK_ROWS / 4 };

// For a visit that is about to read these fields. NULL if layers would not pay.
const struct layers *packing_prepare(struct scene *scene, size_t first_row, uint32_t effect,
                                     uint32_t fields);
// Reads the layer that the machine's visit has reached into BANK_VISITED, for all selected lanes.
// Clears the `holders`, which are packed, who have no instance there.
void packing_read(struct reader *reader, const struct layers *layers, uint32_t fields,
                  struct mask *holders);
