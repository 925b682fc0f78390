#include "core/hit_queue.h"

#include <stdlib.h>

enum { RING_COUNT = 2 * MAX_EFFECTS, FEWEST_ENTRIES = 16, PREFETCH_DISTANCE = 32 };

// No entry is due before now, or two periods after it, so the low bits of its time are enough.
#define LONGEST_PERIOD_MS INT32_MAX

struct hit_entry {
    uint32_t link, due_ms;
};

struct hit_ring {
    struct hit_entry *entries;
    size_t front, back; // they count on for ever
    size_t capacity;    // a power of two
    int64_t period_ms;
};

static size_t ring_size(const struct hit_ring *ring) {
    return ring->back - ring->front;
}

static struct hit_entry *ring_at(const struct hit_ring *ring, size_t place) {
    return &ring->entries[place & (ring->capacity - 1)];
}

// `size` is at most one more than there is room for.
static bool ring_reserve(struct hit_ring *ring, size_t size) {
    if (size <= ring->capacity) {
        return true;
    }
    struct hit_ring grown = *ring;
    grown.capacity = ring->capacity > 0 ? 2 * ring->capacity : FEWEST_ENTRIES;
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (grown.entries == NULL) {
        return false;
    }
    for (size_t place = ring->front; place != ring->back; place++) {
        *ring_at(&grown, place) = *ring_at(ring, place);
    }
    free(ring->entries);
    *ring = grown;
    return true;
}

static int64_t due_ms_of(struct hit_entry entry, int64_t now_ms) {
    return now_ms + (uint32_t)(entry.due_ms - (uint32_t)now_ms);
}

static bool is_queued_for(const struct column *columns, const struct instance *instance,
                          size_t effect, int64_t due_ms) {
    return instance->hit_ms == due_ms && instance->queued_row != 0 &&
           columns[instance->column].definition == effect;
}

static bool entry_is_live(const struct instances *instances, size_t ring, struct hit_entry entry,
                          int64_t now_ms) {
    return is_queued_for(instances->table->columns, &instances->pool[entry.link], ring / 2,
                         due_ms_of(entry, now_ms));
}

// A place in the order holds the time and the ring.
static void note_front(struct hit_queue *queue, size_t index, int64_t now_ms) {
    const struct hit_ring *ring = &queue->rings[index];
    schedule_set(&queue->fronts, index,
                 ring_size(ring) > 0
                     ? due_ms_of(*ring_at(ring, ring->front), now_ms) * RING_COUNT + (int64_t)index
                     : NEVER);
}

static int64_t first_place(const struct hit_queue *queue) {
    return queue->rings != NULL ? schedule_earliest(&queue->fronts) : NEVER;
}

void hit_queue_clear(struct hit_queue *queue) {
    for (size_t i = 0; queue->rings != NULL && i < RING_COUNT; i++) {
        free(queue->rings[i].entries);
    }
    free(queue->rings);
    schedule_free(&queue->fronts);
    *queue = (struct hit_queue){0};
}

// The order of events depends on how many instances of an effect an actor has due together, so
// those must run in their turn. The other may have a hit still to come at this instant.
static bool has_twin(const struct instances *instances, size_t row, const struct instance *instance,
                     int64_t now_ms) {
    FOR_EACH_INSTANCE_OF(other, instances, row, instance->column) {
        if (other != instance && (other->hit_ms == instance->hit_ms || other->hit_ms == now_ms)) {
            return true;
        }
    }
    return false;
}

static bool has_rings(struct hit_queue *queue) {
    if (queue->rings == NULL && schedule_resize(&queue->fronts, RING_COUNT)) {
        queue->rings = calloc(RING_COUNT, sizeof *queue->rings);
    }
    return queue->rings != NULL;
}

void hit_queue_offer(struct hit_queue *queue, const struct instances *instances, size_t row,
                     struct instance *instance, int64_t period_ms) {
    const int64_t now_ms = instance->hit_ms - period_ms;
    if (period_ms > LONGEST_PERIOD_MS || has_twin(instances, row, instance, now_ms) ||
        !has_rings(queue)) {
        return;
    }
    struct hit_ring *first =
        &queue->rings[2 * (size_t)instance_column(instances, instance)->definition];
    struct hit_ring *ring = ring_size(first) > 0 && due_ms_of(*ring_at(first, first->back - 1),
                                                              now_ms) > instance->hit_ms
                                ? first + 1
                                : first;
    // Entries that are dead may not pile up. All will pass through the first ring.
    const size_t total = ring_size(first) + ring_size(first + 1);
    if (total > 2 * instances->size || !ring_reserve(first, total + 1) ||
        !ring_reserve(ring, ring_size(ring) + 1)) {
        return;
    }
    ring->period_ms = period_ms;
    *ring_at(ring, ring->back++) =
        (struct hit_entry){(uint32_t)(instance - instances->pool), (uint32_t)instance->hit_ms};
    instance->queued_row = LOW_BITS(row + 1, SLOT_BITS);
    if (ring_size(ring) == 1) {
        note_front(queue, (size_t)(ring - queue->rings), now_ms);
    }
}

int64_t hit_queue_earliest(struct hit_queue *queue, const struct instances *instances,
                           int64_t now_ms) {
    for (int64_t place = 0; (place = first_place(queue)) != NEVER;) {
        const size_t index = (size_t)place % RING_COUNT;
        struct hit_ring *ring = &queue->rings[index];
        const size_t front = ring->front;
        while (ring_size(ring) > 0 &&
               !entry_is_live(instances, index, *ring_at(ring, ring->front), now_ms)) {
            ring->front++;
        }
        if (ring->front == front) {
            return place / RING_COUNT;
        }
        note_front(queue, index, now_ms);
    }
    return NEVER;
}

// Takes from one ring. It works on copies of what it needs, so that those stay in registers.
static size_t take_from(struct hit_queue *queue, const struct instances *instances, size_t index,
                        int64_t now_ms, int64_t until_ms, struct due_hit *hits, size_t room) {
    const struct hit_ring from = queue->rings[index];
    struct instance *pool = instances->pool;
    const struct argument *arguments = instances->arguments;
    const struct column *columns = instances->table->columns;
    const struct watch watch = instances->table->watch;
    const uint32_t effect = (uint32_t)(index / 2);
    const size_t end = ring_size(&from) < room ? from.back : from.front + room;
    struct due_hit *hit = hits;
    size_t place = from.front;
    for (; place != end; place++) {
        const struct hit_entry entry = *ring_at(&from, place);
        const int64_t due_ms = due_ms_of(entry, now_ms);
        if (due_ms > until_ms) {
            break;
        }
        const struct instance *coming = &pool[ring_at(&from, place + PREFETCH_DISTANCE)->link];
        __builtin_prefetch(&coming->hit_ms);
        __builtin_prefetch((const char *)(coming + 1) - 1);
        struct instance *instance = &pool[entry.link];
        if (is_queued_for(columns, instance, effect, due_ms)) {
            const uint32_t row = (uint32_t)instance->queued_row - 1;
            watch_notify(&watch, BUILT_IN_INSTANCES, row);
            __builtin_prefetch(&arguments[instance->arguments]);
            *hit++ = (struct due_hit){due_ms, row, entry.link, effect, instance->source};
            instance->hit_ms = due_ms + from.period_ms;
        }
    }
    queue->rings[index].front = place;
    struct hit_ring to = queue->rings[index / 2 * 2];
    for (const struct due_hit *each = hits; each < hit; each++) {
        *ring_at(&to, to.back++) =
            (struct hit_entry){each->link, (uint32_t)(each->due_ms + from.period_ms)};
    }
    queue->rings[index / 2 * 2].back = to.back;
    return (size_t)(hit - hits);
}

size_t hit_queue_take(struct hit_queue *queue, const struct instances *instances, int64_t now_ms,
                      int64_t until_ms, struct due_hit *hits, size_t room) {
    size_t count = 0;
    while (count < room && first_place(queue) / RING_COUNT <= until_ms) {
        const size_t index = (size_t)first_place(queue) % RING_COUNT;
        schedule_set(&queue->fronts, index, NEVER);
        const int64_t turn_ends_ms = (first_place(queue) - (int64_t)index) / RING_COUNT;
        count += take_from(queue, instances, index, now_ms,
                           turn_ends_ms < until_ms ? turn_ends_ms : until_ms, hits + count,
                           room - count);
        note_front(queue, index, now_ms);
        if (index % 2 != 0) {
            note_front(queue, index - 1, now_ms);
        }
    }
    return count;
}

size_t hit_queue_count(const struct hit_queue *queue, const struct instances *instances,
                       int64_t now_ms) {
    size_t count = 0;
    for (size_t index = 0; queue->rings != NULL && index < RING_COUNT; index++) {
        const struct hit_ring *ring = &queue->rings[index];
        for (size_t place = ring->front; place != ring->back; place++) {
            count += entry_is_live(instances, index, *ring_at(ring, place), now_ms) ? 1 : 0;
        }
    }
    return count;
}
