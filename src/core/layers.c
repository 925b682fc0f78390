#include "core/layers.h"

#include "base/buffer.h"

#include <stdlib.h>

struct layers *layers_find(const struct layer_index *index, size_t first_row, uint32_t effect) {
    struct layers *layers = layers_of_block(index, first_row);
    while (layers != NULL && layers->effect != effect) {
        layers = layers->next;
    }
    return layers;
}

struct layers *layers_add(struct layer_index *index, size_t first_row, uint32_t effect,
                          uint32_t fields, uint32_t depth) {
    const size_t block = first_row / BLOCK_ROWS;
    const size_t column_count = (size_t)__builtin_popcount(fields) * depth;
    struct layers *layers = ARRAY_RESERVE(index->blocks, index->capacity, block + 1)
                                ? calloc(1, sizeof *layers + depth * sizeof *layers->holders +
                                                column_count * sizeof *layers->cells)
                                : NULL;
    if (layers == NULL) {
        return NULL;
    }
    while (index->count <= block) {
        index->blocks[index->count++] = NULL;
    }
    *layers = (struct layers){index->blocks[block], effect, fields, depth,
                              .cells = (int32_t(*)[BLOCK_ROWS])(layers->holders + depth)};
    index->blocks[block] = layers;
    return layers;
}

void layers_remove(struct layer_index *index, size_t first_row, struct layers *layers) {
    struct layers **from = &index->blocks[first_row / BLOCK_ROWS];
    while (*from != layers) {
        from = &(*from)->next;
    }
    *from = layers->next;
    free(layers);
}

void layers_clear(struct layer_index *index) {
    for (size_t block = 0; block < index->count; block++) {
        while (index->blocks[block] != NULL) {
            layers_remove(index, block * BLOCK_ROWS, index->blocks[block]);
        }
    }
    free((void *)index->blocks);
    *index = (struct layer_index){0};
}
