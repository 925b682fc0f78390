#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    CACHE_LINE = 64,
    PAGE = 4096,
    SMALLEST_MAPPED_SIZE = 256 << 10,
    SMALLEST_ADVISED_SIZE = 4 << 20
};

// It lies just before the aligned memory.
struct header {
    void *block;
    size_t mapped_size; // 0 if the block is calloc's
};

// calloc writes to every page of a block that it reuses, so a large one is mapped afresh.
static struct header allocate_zeroed(size_t size) {
#ifdef __linux__
    if (size >= SMALLEST_MAPPED_SIZE) {
        void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return (struct header){block != MAP_FAILED ? block : NULL, size};
    }
#endif
    return (struct header){calloc(size, 1), 0};
}

// Not every C library has aligned_alloc.
void *memory_allocate_aligned(size_t size) {
    const size_t spare = sizeof(struct header) + CACHE_LINE;
    const struct header header =
        size <= SIZE_MAX - spare ? allocate_zeroed(size + spare) : (struct header){0};
    if (header.block == NULL) {
        return NULL;
    }
    char *start = (char *)header.block + sizeof header;
    start += -(uintptr_t)start % CACHE_LINE;
    memcpy(start - sizeof header, &header, sizeof header);
    return start;
}

void memory_free_aligned(void *start) {
    struct header header = {0};
    if (start != NULL) {
        memcpy(&header, (char *)start - sizeof header, sizeof header);
    }
#ifdef __linux__
    if (header.mapped_size > 0) {
        (void)munmap(header.block, header.mapped_size);
        return;
    }
#endif
    free(header.block);
}

void memory_prefer_huge_pages(void *start, size_t size) {
#ifdef __linux__
    if (size >= SMALLEST_ADVISED_SIZE) {
        size_t offset = (uintptr_t)start % PAGE;
        (void)madvise((char *)start - offset, size + offset, MADV_HUGEPAGE);
    }
#else
    (void)start, (void)size;
#endif
}
