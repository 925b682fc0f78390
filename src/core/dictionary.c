#include "core/dictionary.h"

#include "base/memory.h"
#include "rules/mask.h"

#include <assert.h>
#include <stdlib.h>

enum { SLOT_MASK = MAX_SLOTS - 1, FEWEST_BUCKETS = 64, SHORT_FREE_LIST = 4096, BATCH = 16 };

static uint64_t hash_of(const struct dictionary *dictionary, struct text text) {
    return text_hash(text, dictionary->seed);
}

static uint32_t tag_of(uint64_t hash) {
    return (uint32_t)(hash >> 32) & ~(uint32_t)SLOT_MASK;
}

// The bucket that holds `text`, or the empty one where it belongs.
static uint32_t *find_bucket(const struct dictionary *dictionary, struct text text, uint64_t hash) {
    for (size_t i = hash;; i++) {
        uint32_t *bucket = &dictionary->buckets[i & (dictionary->bucket_count - 1)];
        if (*bucket == 0 || ((*bucket ^ tag_of(hash)) <= SLOT_MASK &&
                             text_equal(dictionary_text(dictionary, *bucket & SLOT_MASK), text))) {
            return bucket;
        }
    }
}

// Indexes every listed slot anew. `*distinct` is cleared if two have the same text.
static bool reindex(struct dictionary *dictionary, size_t listed_count, bool *distinct) {
    size_t count = FEWEST_BUCKETS;
    while (count * 3 < listed_count * 4) {
        count *= 2;
    }
    uint32_t *buckets = calloc(count, sizeof *buckets);
    if (buckets == NULL) {
        return false;
    }
    memory_prefer_huge_pages(buckets, count * sizeof *buckets);
    free(dictionary->buckets);
    dictionary->buckets = buckets;
    dictionary->bucket_count = count;
    // In batches, so that their cache misses overlap.
    for (uint32_t first = 1; first < dictionary->slot_count; first += BATCH) {
        uint64_t hashes[BATCH] = {0};
        for (uint32_t i = 0; i < BATCH; i++) {
            if (dictionary_lists(dictionary, first + i)) {
                hashes[i] = hash_of(dictionary, dictionary_text(dictionary, first + i));
                __builtin_prefetch(&buckets[hashes[i] & (count - 1)], 1);
            }
        }
        for (uint32_t i = 0; i < BATCH; i++) {
            if (dictionary_lists(dictionary, first + i)) {
                uint32_t *bucket =
                    find_bucket(dictionary, dictionary_text(dictionary, first + i), hashes[i]);
                *distinct &= *bucket == 0;
                *bucket = tag_of(hashes[i]) | (first + i);
            }
        }
    }
    return true;
}

bool dictionary_init(struct dictionary *dictionary, uint64_t seed) {
    bool distinct = true;
    *dictionary = (struct dictionary){.slot_count = 1, .seed = seed};
    if (!ARRAY_RESERVE(dictionary->entries, dictionary->slot_capacity, 1)) {
        return false;
    }
    dictionary->entries[0] = (struct entry){0};
    return buffer_reserve(&dictionary->texts, 1) && reindex(dictionary, 0, &distinct);
}

void dictionary_free(struct dictionary *dictionary) {
    free(dictionary->entries);
    free(dictionary->buckets);
    buffer_free(&dictionary->texts);
}

uint32_t dictionary_find(const struct dictionary *dictionary, struct text text) {
    return *find_bucket(dictionary, text, hash_of(dictionary, text)) & SLOT_MASK;
}

void dictionary_guess(const struct dictionary *dictionary, const struct text *texts, size_t count,
                      uint32_t *slots) {
    size_t mask = dictionary->bucket_count - 1;
    for (size_t first = 0; first < count; first += BATCH) {
        uint64_t hashes[BATCH];
        size_t size = count - first < BATCH ? count - first : BATCH;
        for (size_t i = 0; i < size; i++) {
            hashes[i] = hash_of(dictionary, texts[first + i]);
            __builtin_prefetch(&dictionary->buckets[hashes[i] & mask]);
        }
        for (size_t i = 0; i < size; i++) {
            size_t at = hashes[i] & mask;
            while (dictionary->buckets[at] != 0 &&
                   (dictionary->buckets[at] ^ tag_of(hashes[i])) > SLOT_MASK) {
                at = (at + 1) & mask;
            }
            slots[first + i] = dictionary->buckets[at] & SLOT_MASK;
            __builtin_prefetch(&dictionary->entries[slots[first + i]]);
        }
    }
}

// Does nothing if there is no memory for it.
static void compact_texts(struct dictionary *dictionary) {
    struct buffer texts = {0};
    if (!buffer_reserve(&texts, dictionary->texts.size - dictionary->wasted_bytes)) {
        return;
    }
    for (uint32_t slot = 1; slot < dictionary->slot_count; slot++) {
        struct text text = dictionary_text(dictionary, slot);
        if (text.size > 0) {
            dictionary->entries[slot].text_offset = (uint32_t)texts.size;
            buffer_append(&texts, text.data, text.size);
        }
    }
    buffer_free(&dictionary->texts);
    dictionary->texts = texts;
    dictionary->wasted_bytes = 0;
}

bool dictionary_reserve(struct dictionary *dictionary, size_t text_size) {
    bool distinct = true;
    if (dictionary->wasted_bytes > dictionary->texts.size / 2 + dictionary->slot_count) {
        compact_texts(dictionary);
    }
    size_t listed_count = dictionary->listed_count + 1;
    return (dictionary->free_count + dictionary->unused_count > 0 ||
            dictionary->slot_count < MAX_SLOTS) &&
           dictionary->texts.size + text_size <= UINT32_MAX &&
           ARRAY_RESERVE(dictionary->entries, dictionary->slot_capacity,
                         dictionary->slot_count + 1) &&
           ARRAY_RESERVE(dictionary->texts.data, dictionary->texts.capacity,
                         dictionary->texts.size + text_size + 1) &&
           (listed_count * 4 <= dictionary->bucket_count * 3 ||
            reindex(dictionary, listed_count, &distinct));
}

uint32_t dictionary_add(struct dictionary *dictionary, struct text text) {
    assert(text.size > 0 && text.size <= UINT8_MAX);
    // The text may be one of ours, which making room would move.
    char copy[UINT8_MAX];
    text.data = memcpy(copy, text.data, text.size);
    if (!dictionary_reserve(dictionary, text.size)) {
        return 0;
    }
    uint32_t slot = dictionary->first_free;
    uint64_t generation = dictionary->first_generation;
    if (slot != 0) {
        watch_notify(&dictionary->watch, 0, slot);
        dictionary->first_free = dictionary->entries[slot].value;
        generation = dictionary->entries[slot].generation;
        dictionary->free_count--;
    } else if (dictionary->unused_count > 0) {
        while (dictionary->entries[++dictionary->lowest_unused].text_size > 0) {
        }
        slot = (uint32_t)dictionary->lowest_unused;
        watch_notify(&dictionary->watch, 0, slot);
        dictionary->unused_count--;
    } else {
        slot = (uint32_t)dictionary->slot_count++;
    }
    uint64_t hash = hash_of(dictionary, text);
    *find_bucket(dictionary, text, hash) = tag_of(hash) | slot;
    dictionary->entries[slot] = (struct entry){.text_offset = (uint32_t)dictionary->texts.size,
                                               .generation = LOW_BITS(generation, 31),
                                               .text_size = (uint8_t)text.size,
                                               .is_listed = true};
    buffer_append(&dictionary->texts, text.data, text.size);
    dictionary->listed_count++;
    return slot;
}

void dictionary_unlist(struct dictionary *dictionary, uint32_t slot) {
    assert(dictionary_lists(dictionary, slot));
    watch_notify(&dictionary->watch, 0, slot);
    struct text text = dictionary_text(dictionary, slot);
    uint32_t *buckets = dictionary->buckets;
    size_t mask = dictionary->bucket_count - 1;
    size_t hole = (size_t)(find_bucket(dictionary, text, hash_of(dictionary, text)) - buckets);
    // A search stops at an empty bucket, so later ones that were placed past the hole move back.
    for (size_t i = (hole + 1) & mask; buckets[i] != 0; i = (i + 1) & mask) {
        size_t home = hash_of(dictionary, dictionary_text(dictionary, buckets[i] & SLOT_MASK));
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            buckets[hole] = buckets[i];
            hole = i;
        }
    }
    buckets[hole] = 0;
    dictionary->entries[slot].is_listed = false;
    dictionary->listed_count--;
}

// Does nothing if there is no memory for it.
static void drop_free_list(struct dictionary *dictionary) {
    struct entry *entries = calloc(dictionary->slot_capacity, sizeof *entries);
    if (entries == NULL) {
        return;
    }
    for (uint32_t slot = 1; slot < dictionary->slot_count; slot++) {
        watch_notify(&dictionary->watch, 0, slot);
        const struct entry *entry = &dictionary->entries[slot];
        if (entry->text_size > 0) {
            entries[slot] = *entry;
        } else if (entry->generation > dictionary->first_generation) {
            dictionary->first_generation = entry->generation;
        }
    }
    free(dictionary->entries);
    dictionary->entries = entries;
    dictionary->unused_count += dictionary->free_count;
    dictionary->lowest_unused = dictionary->free_count = dictionary->first_free = 0;
    compact_texts(dictionary);
    (void)reindex(dictionary, dictionary->listed_count + 1, &(bool){true});
}

void dictionary_release(struct dictionary *dictionary, uint32_t slot) {
    struct entry *entry = &dictionary->entries[slot];
    assert(!entry->is_listed && entry->text_size > 0);
    watch_notify(&dictionary->watch, 0, slot);
    dictionary->wasted_bytes += entry->text_size;
    *entry = (struct entry){.generation = LOW_BITS(entry->generation % INT32_MAX + 1U, 31),
                            .value = dictionary->first_free & SLOT_MASK};
    dictionary->first_free = slot;
    if (++dictionary->free_count > SHORT_FREE_LIST + dictionary->slot_count / 8) {
        drop_free_list(dictionary);
    }
}

bool dictionary_set_size(struct dictionary *dictionary, size_t slot_count) {
    assert(dictionary->slot_count == 1 && slot_count >= 1 && slot_count <= MAX_SLOTS);
    struct entry *entries = calloc(slot_count, sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    free(dictionary->entries);
    dictionary->entries = entries;
    dictionary->slot_count = dictionary->slot_capacity = slot_count;
    return true;
}

bool dictionary_index(struct dictionary *dictionary, bool *is_sound) {
    const struct entry *entries = dictionary->entries;
    for (uint32_t slot = 1; slot < dictionary->slot_count; slot++) {
        dictionary->free_count += entries[slot].text_size == 0 && entries[slot].generation > 0;
        dictionary->unused_count += entries[slot].text_size == 0 && entries[slot].generation == 0;
        dictionary->listed_count += entries[slot].is_listed;
    }
    size_t free_count = dictionary->free_count;
    uint32_t slot = dictionary->first_free;
    while (slot != 0 && slot < dictionary->slot_count && entries[slot].text_size == 0 &&
           entries[slot].generation > 0 && free_count > 0) {
        slot = entries[slot].value;
        free_count--;
    }
    *is_sound &= slot == 0 && free_count == 0;
    return reindex(dictionary, dictionary->listed_count, is_sound);
}

void dictionary_keep_only(struct dictionary *dictionary, const uint64_t *held) {
    for (uint32_t slot = 1; slot < dictionary->slot_count; slot++) {
        if (dictionary_lists(dictionary, slot) && !bit_get(held, slot)) {
            dictionary_unlist(dictionary, slot);
            dictionary_release(dictionary, slot);
        }
    }
}
