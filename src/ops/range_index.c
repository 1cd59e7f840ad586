#include "ops/range_index.h"

#include "base/bytes.h"

#include <stdlib.h>

static int compare_bounds(const void *a, const void *b) {
    return compare_padded(*(const Str *)a, *(const Str *)b);
}

static size_t piece_of(const RangeIndex *index, Str value) {
    size_t low = 0;
    for (size_t high = index->bound_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_padded(index->bounds[middle], value) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 2 * low + (low < index->bound_count && equal_padded(index->bounds[low], value));
}

/* The first piece from `piece` on that no range has taken. Shortening the chain keeps the whole build near
 * linear. */
static size_t first_free(size_t *next, size_t piece) {
    while (next[piece] != piece) piece = next[piece] = next[next[piece]];
    return piece;
}

RangeIndex range_index_build(const KeyRange *ranges, size_t count, Arena *arena) {
    Str *bounds = ARENA_ARRAY(arena, Str, 2 * count);
    RangeIndex index = {.bounds = bounds};
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].start.len) bounds[index.bound_count++] = ranges[i].start;
        if (ranges[i].end.len) bounds[index.bound_count++] = ranges[i].end;
    }
    qsort(bounds, index.bound_count, sizeof *bounds, compare_bounds);

    const size_t piece_count = 2 * index.bound_count + 1;
    index.rows = ARENA_ZEROED(arena, const char *, piece_count);
    ArenaMark mark = arena_mark(arena);
    size_t *next = ARENA_ARRAY(arena, size_t, piece_count + 1);
    for (size_t piece = 0; piece <= piece_count; piece++) next[piece] = piece;
    for (const KeyRange *range = ranges; range < ranges + count; range++) {
        size_t last = range->end.len ? piece_of(&index, range->end) : piece_count - 1;
        for (size_t piece = first_free(next, range->start.len ? piece_of(&index, range->start) : 0);
             piece <= last; piece = first_free(next, piece)) {
            index.rows[piece] = range->row;
            next[piece] = piece + 1;
        }
    }
    arena_release(arena, mark);
    return index;
}

const char *range_index_find(const RangeIndex *index, Str value) {
    return index->rows[piece_of(index, value)];
}
