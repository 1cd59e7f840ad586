#include "base/arena.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

#define SMALLEST_BLOCK_BYTES (16 * KIB)
/* One huge page. Larger steps would make the memory in use, and so the moment to spill, coarse. */
#define LARGEST_STEP_BYTES (2 * MIB)

struct ArenaBlock {
    ArenaBlock *older;
    size_t size_bytes; /* with this header and the padding */
};

static char *block_end(ArenaBlock *block) {
    return (char *)block + block->size_bytes - PADDING;
}

static void free_blocks(Arena *arena, ArenaBlock **list) {
    while (*list) {
        ArenaBlock *block = *list;
        *list = block->older;
        arena->held_bytes -= block->size_bytes;
        memory_free(block, block->size_bytes);
    }
}

static ArenaBlock *take_spare(Arena *arena, size_t size_bytes) {
    for (ArenaBlock **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaBlock *block = *link;
        if (block->size_bytes < size_bytes) continue;
        *link = block->older;
        return block;
    }
    return NULL;
}

void arena_add_block(Arena *arena, size_t bytes) {
    if (bytes > SIZE_MAX / 4) memory_exhausted(bytes);
    size_t needed = sizeof(ArenaBlock) + (bytes | 7) + 1 + PADDING;
    ArenaBlock *block = take_spare(arena, needed);
    if (!block) {
        /* The headroom lets a later, slightly larger request reuse the block. */
        size_t step = MIN(MAX(arena->held_bytes, SMALLEST_BLOCK_BYTES), LARGEST_STEP_BYTES);
        size_t size = MAX(step, needed + needed / 64 * 8);
        free_blocks(arena, &arena->spare);
        block = memory_alloc(size);
        block->size_bytes = size;
        arena->held_bytes += size;
    }
    block->older = arena->block;
    arena->block = block;
    arena->next = (char *)(block + 1);
    arena->end = block_end(block);
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->older;
        block->older = arena->spare;
        arena->spare = block;
    }
    arena->next = mark.next;
    arena->end = mark.block ? block_end(mark.block) : NULL;
}

void arena_reset(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    free_blocks(arena, &arena->spare);
}

Str arena_copy(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.len + 1);
    memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return (Str){copy, text.len};
}

const char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(args);
    return text;
}

void *arena_grow_list(Arena *arena, const void *items, size_t *capacity, size_t item_bytes) {
    size_t held = *capacity;
    *capacity = MAX(2 * held, 4);
    void *grown = arena_alloc(arena, *capacity * item_bytes);
    return held ? memcpy(grown, items, held * item_bytes) : grown;
}
