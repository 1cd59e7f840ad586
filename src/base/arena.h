/* Memory that is freed by lifetime, not by object. A zeroed Arena is empty and ready. One thread at a time.
 * Every allocation is 8-byte aligned and padded (base/str.h). */
#pragma once

#include "base/str.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    char *next, *end;  /* the free part of the newest block */
    ArenaBlock *block; /* blocks in use, newest first */
    ArenaBlock *spare; /* released blocks, kept for reuse */
    size_t held_bytes;
} Arena;

typedef struct {
    ArenaBlock *block;
    char *next;
} ArenaMark;

void arena_add_block(Arena *arena, size_t bytes);

/* Room for up to `bytes`, and PADDING more to overwrite, of which arena_claim then takes what was used. */
static inline RETURNS_NONNULL char *arena_reserve(Arena *arena, size_t bytes) {
    if (UNLIKELY((size_t)((uintptr_t)arena->end - (uintptr_t)arena->next) <= bytes))
        arena_add_block(arena, bytes);
    ASSUME(arena->next);
    return arena->next;
}

static inline Str arena_claim(Arena *arena, size_t bytes) {
    Str claimed = {arena->next, bytes};
    arena->next += (bytes + 7) & ~(size_t)7;
    return claimed;
}

static inline void *arena_alloc(Arena *arena, size_t bytes) {
    char *start = arena_reserve(arena, bytes);
    arena_claim(arena, bytes);
    return start;
}

/* Aligned to the largest power of two that divides its size, so that items of one size span as few cache
 * lines as they can without gaps between them. */
static inline void *arena_alloc_aligned(Arena *arena, size_t bytes) {
    const size_t size = ((bytes + 7) & ~(size_t)7) | CACHE_LINE_BYTES, alignment = size & -size;
    arena_claim(arena, -(uintptr_t)arena_reserve(arena, bytes + CACHE_LINE_BYTES) & (alignment - 1));
    return arena_alloc(arena, bytes);
}

static inline void *arena_zeroed(Arena *arena, size_t bytes) {
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define ARENA_ZEROED(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (count)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))

/* The copy is followed by a NUL, so its ptr also serves as a C string. */
Str arena_copy(Arena *arena, Str text);
const char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->block, arena->next};
}

/* Takes back all that was allocated since the mark. The memory is kept for reuse until arena_free. */
void arena_release(Arena *arena, ArenaMark mark);
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* A growing array in an arena. A zeroed one is empty. Pushing may move the items. */
#define LIST(Type)              \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                           \
        if ((list).count >= (list).capacity)                                                       \
            (list).items = arena_grow_list(arena, (list).items, &(list).capacity, sizeof pushed_); \
        (list).items[(list).count++] = pushed_;                                                    \
    } while (0)

/* Points `item` at each in turn. The list must not grow meanwhile. An empty one's items may be NULL, to which
 * C17 lets nothing be added. */
#define FOR_EACH(item, list)                                                                             \
    for (__typeof__(&*(list).items) item = (list).items, item##_end = item ? item + (list).count : NULL; \
         item != item##_end; item++)

void *arena_grow_list(Arena *arena, const void *items, size_t *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

typedef LIST(const char *) Names;
typedef LIST(size_t) Indexes;
