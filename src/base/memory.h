// Memory for large arrays.
#pragma once

#include <stddef.h>

// Zeroed, and aligned to a cache line. Pages that are never written mostly take no memory. NULL
// when out of memory.
void *memory_allocate_aligned(size_t size);
void memory_free_aligned(void *start);

// For an array that will be used all over: fewer, larger pages make it much cheaper to reach.
// It is only a hint, which small arrays and other systems than Linux do without.
void memory_prefer_huge_pages(void *start, size_t size);
