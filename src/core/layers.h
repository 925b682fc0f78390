// Copies of instances' fields, laid out in columns: for one effect and one block, every actor's
// oldest instance, then the next oldest, and so on. The chains remain the truth. A row whose chain
// changes drops out of the copy. packing.h fills and reads them.
#pragma once

#include "rules/mask.h"

struct layers {
    struct layers *next; // of the same block
    uint32_t effect;
    uint32_t fields; // that it has, each as 1 << field
    uint32_t depth;
    uint32_t walk_count; // how often a holder has been left out of it
    int64_t packed_ms;
    struct mask packed;  // the rows whose instances of the effect are all here, as they are now
    struct mask changed; // since they were last looked at
    int32_t (*cells)[BLOCK_ROWS]; // by layer, and then by field
    struct mask holders[];        // by layer
};

struct layer_index {
    struct layers **blocks; // a list for each
    size_t count, capacity;
};

static inline struct layers *layers_of_block(const struct layer_index *index, size_t row) {
    return row / BLOCK_ROWS < index->count ? index->blocks[row / BLOCK_ROWS] : NULL;
}

#define EVERY_EFFECT UINT32_MAX

static inline void layers_outdate(struct layer_index *index, size_t row, uint32_t effect) {
    for (struct layers *each = layers_of_block(index, row); each != NULL; each = each->next) {
        if (effect == each->effect || effect == EVERY_EFFECT) {
            bit_put(each->packed.words, row % BLOCK_ROWS, false);
            bit_put(each->changed.words, row % BLOCK_ROWS, true);
        }
    }
}

// NULL if there are none.
struct layers *layers_find(const struct layer_index *index, size_t first_row, uint32_t effect);
// Adds empty ones, for an effect that the block has none for. NULL when out of memory.
struct layers *layers_add(struct layer_index *index, size_t first_row, uint32_t effect,
                          uint32_t fields, uint32_t depth);
void layers_remove(struct layer_index *index, size_t first_row, struct layers *layers);
void layers_clear(struct layer_index *index);
