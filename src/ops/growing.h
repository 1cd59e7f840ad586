/* A block of bytes in an aggregate's state, which grows by doubling and can go to disk with its group. A
 * zeroed one is empty. It may be unaligned. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

typedef struct {
    Str block;
    const char *owned; /* if this is not block.ptr, the block was loaded, and has no room to grow */
    size_t capacity;
} Growing;

/* Lengthens the block, and returns where the new bytes go. */
static inline char *growing_extend(Growing *growing, size_t bytes, Arena *arena) {
    const size_t least_bytes = 32;
    Str *block = &growing->block;
    if (block->ptr != growing->owned || block->len + bytes > growing->capacity) {
        growing->capacity = MAX(2 * (block->len + bytes), least_bytes);
        char *larger = arena_alloc(arena, growing->capacity);
        if (block->len) memcpy(larger, block->ptr, block->len);
        memory_discard(block->ptr, block->len);
        growing->owned = block->ptr = larger;
    }
    block->len += bytes;
    return (char *)str_end(*block) - bytes;
}

/* AggregateClass.held_texts and merge, for a state that is one Growing. */
static inline size_t growing_hold(void *state, Str **texts) {
    Growing *growing = state;
    growing->owned = NULL;
    *texts = &growing->block;
    return growing->block.len > 0;
}

static inline void growing_merge(void *state, void *later, Arena *arena) {
    Str block = ((Growing *)later)->block;
    if (block.len) memcpy(growing_extend(state, block.len, arena), block.ptr, block.len);
    memory_discard(block.ptr, block.len);
}
