// Short texts with stable numbers, called slots: the actors' ids, and the words in events.
#pragma once

#include "base/codec.h"
#include "core/watch.h"

enum { SLOT_BITS = 24, MAX_SLOTS = 1 << SLOT_BITS };
#define LOW_BITS(value, count) ((value) & ((UINT64_C(1) << (count)) - 1))

// A slot is free, listed, or unlisted: it then keeps its text, but cannot be found by it.
struct entry {
    uint32_t text_offset;
    uint32_t generation : 31; // rises each time that the slot is freed
    uint32_t is_listed : 1;
    uint32_t value : SLOT_BITS; // the user's; of a free slot, the one that is reused after it
    uint32_t text_size : 8;     // 0: free
};

// Slot 0 is never used, and means none.
struct dictionary {
    struct entry *entries;
    size_t slot_count, slot_capacity;
    uint32_t first_free;
    size_t free_count; // in the list from `first_free`
    // A long list is dropped, to give its memory back. Its slots are then zeroed and unused: they
    // are taken from the lowest up, and start at a generation that no slot has had.
    size_t unused_count, lowest_unused;
    uint64_t first_generation;
    struct buffer texts;
    size_t wasted_bytes; // of `texts`
    // Open addressing. A bucket is 0, or a slot with eight bits of its hash on top.
    uint32_t *buckets;
    size_t bucket_count, listed_count;
    uint64_t seed;
    struct watch watch; // is not told of the user's values
};

bool dictionary_init(struct dictionary *dictionary, uint64_t seed);
void dictionary_free(struct dictionary *dictionary);
uint32_t dictionary_find(const struct dictionary *dictionary, struct text text);
// The slot that each text probably has, or 0, and a start on fetching its entry.
void dictionary_guess(const struct dictionary *dictionary, const struct text *texts, size_t count,
                      uint32_t *slots);
// Makes sure that the next dictionary_add of that size succeeds.
bool dictionary_reserve(struct dictionary *dictionary, size_t text_size);
// `text` is not listed yet, and has 1 to 255 bytes. Gives 0 when out of memory.
uint32_t dictionary_add(struct dictionary *dictionary, struct text text);
// The slot can no longer be found, but keeps its text.
void dictionary_unlist(struct dictionary *dictionary, uint32_t slot);
// Frees an unlisted slot for reuse under a new generation.
void dictionary_release(struct dictionary *dictionary, uint32_t slot);
// Unlists and releases every listed slot that has no bit in `held`.
void dictionary_keep_only(struct dictionary *dictionary, const uint64_t *held);

static inline struct text dictionary_text(const struct dictionary *dictionary, uint32_t slot) {
    const struct entry *entry = &dictionary->entries[slot];
    return (struct text){dictionary->texts.data + entry->text_offset, entry->text_size};
}

static inline bool dictionary_lists(const struct dictionary *dictionary, uint64_t slot) {
    return slot < dictionary->slot_count && dictionary->entries[slot].is_listed;
}

// Loading. The caller fills in a new dictionary's texts and this many entries, which start zeroed.
bool dictionary_set_size(struct dictionary *dictionary, size_t slot_count);
// Then this makes them findable. False when out of memory. Damage clears `*is_sound`.
bool dictionary_index(struct dictionary *dictionary, bool *is_sound);
