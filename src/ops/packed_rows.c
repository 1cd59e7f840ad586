#include "ops/packed_row_write.h"

#include "base/simd_variants.h"

#define PREFETCH_ROWS 16
/* Fields are found by 32-bit offsets, of which the rest are left for the length of the last row. */
#define MOST_REACH_BYTES ((size_t)1 << 31)

Packer packer_of(const Batch *batch, const Indexes *columns) {
    Stretch *stretches;
    const size_t count = batch_stretches(batch, columns, &stretches), row_count = batch->row_count;
    const uint32_t width = (uint32_t)columns->count;
    uint32_t *sizes = ARENA_ARRAY(batch_arena(batch), uint32_t, row_count);
    for (size_t row = 0; row < row_count; row++) sizes[row] = (uint32_t)(PACKED_HEADER_BYTES + width + count);
    char gap = '\t';
    for (size_t i = 0, runs = 0; i < count; i++) {
        const Stretch stretch = stretches[i];
        for (size_t row = 0; row < row_count; row++) sizes[row] += (uint32_t)stretch_bytes(&stretch, row).len;
        if (stretch.width > 1) gap = (char)(!runs++ || gap == stretch.rows.gap ? stretch.rows.gap : 0);
    }
    for (size_t row = 0; row < row_count; row++) {
        sizes[row] += sizes[row] > UINT8_MAX ? width : 0;
        sizes[row] += sizes[row] > UINT16_MAX ? 2 * width : 0;
    }
    return (Packer){stretches, count, width, sizes, gap};
}

void packer_add_all(const Packer *packer, size_t row_count, Buffer *out) {
    for (size_t row = 0; row < row_count; row++) {
        packer_write(packer, row, buffer_reserve(out, packer->sizes[row]));
        out->len += packer->sizes[row];
    }
}

/* May go on to the next multiple of ENDS_AT_ONCE. */
static ALWAYS_INLINE void widen_ends(uint32_t *to, const char *ends, size_t end_bytes, size_t count,
                                     uint32_t shift) {
    for (size_t done = 0; done < count; done += ENDS_AT_ONCE, ends += ENDS_AT_ONCE * end_bytes) {
        Ends8 narrow;
        Ends16 half = {0};
        Ends32 wide;
        if (end_bytes == 1)
            memcpy(&narrow, ends, sizeof narrow), half = __builtin_convertvector(narrow, Ends16);
        if (end_bytes == 2) memcpy(&half, ends, sizeof half);
        if (end_bytes == 4)
            memcpy(&wide, ends, sizeof wide);
        else
            wide = __builtin_convertvector(half, Ends32);
        wide += shift;
        memcpy(to + done, &wide, sizeof wide);
    }
}

/* Where some rows lie. */
typedef struct {
    uintptr_t lowest, highest;
    bool has_null;
} Reach;

SIMD_VARIANTS(Reach, reach_of, (const char *const *rows, size_t count), (rows, count)) {
    intptr_t lowest = INTPTR_MAX, highest = 0, nulls = 0;
    for (size_t i = 0; i < count; i++) {
        const intptr_t place = (intptr_t)rows[i], before = place - 1;
        lowest = MIN(lowest, before & INTPTR_MAX);
        highest = MAX(highest, place);
        nulls |= before;
    }
    return (Reach){(uintptr_t)lowest + 1, (uintptr_t)highest, nulls < 0};
}

static ALWAYS_INLINE void fetch_ahead(const char *const *rows, size_t row, size_t count) {
    const uintptr_t soon = (uintptr_t)rows[MIN(row + PREFETCH_ROWS, count - 1)];
    __builtin_prefetch((const void *)soon);
    __builtin_prefetch((const void *)(soon + CACHE_LINE_BYTES - 1));
}

/* For rows that lie too far apart. The room grows as it fills, since measuring them first would fetch them
 * twice. */
static const char *const *bring_together(const char *const *rows, size_t count, Arena *arena) {
    size_t *starts = ARENA_ARRAY(arena, size_t, count), capacity = count * CACHE_LINE_BYTES, len = 0;
    char *room = arena_alloc(arena, capacity);
    for (size_t i = 0; i < count; i++) {
        fetch_ahead(rows, i, count);
        if (!rows[i]) continue;
        const Str row = {rows[i], packed_row_bytes(rows[i])};
        if (UNLIKELY(capacity - len < row.len))
            room = memcpy(arena_alloc(arena, capacity = 2 * (capacity + row.len)), room, len);
        copy_within(room + len, row, MAX(row.len, 64));
        starts[i] = len;
        len += row.len;
    }
    const char **copies = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) copies[i] = rows[i] ? room + starts[i] : NULL;
    return copies;
}

/* Returns the byte that all gaps are, or 0. The first ends are those of a blank row. */
SIMD_VARIANTS(char, find_ends,
              (const char *const *rows, size_t count, size_t width, uintptr_t base, uint32_t *ends,
               uint32_t *firsts),
              (rows, count, width, base, ends, firsts)) {
    char any_gap = 0, all_gaps = -1;
    uint32_t *next = ends + width + 1;
    for (size_t row = 0; row < count; row++) {
        fetch_ahead(rows, row, count);
        const char *packed = rows[row];
        firsts[row] = packed ? (uint32_t)(next - ends) : 0;
        if (!packed) continue;
        const size_t size = packed_row_bytes(packed), end_bytes = end_bytes_for(size);
        const uint32_t start = (uint32_t)((uintptr_t)packed - base + PACKED_HEADER_BYTES + width * end_bytes);
        *next = start - 1;
        if (LIKELY(end_bytes == 1))
            widen_ends(next + 1, packed + PACKED_HEADER_BYTES, 1, width, start);
        else
            widen_ends(next + 1, packed + PACKED_HEADER_BYTES, end_bytes, width, start);
        any_gap |= packed[size - 1];
        all_gaps &= packed[size - 1];
        next += width + 1;
    }
    return (char)(any_gap == all_gaps ? any_gap : 0);
}

void packed_rows_unpack(const char *const *rows, const Indexes *columns, Batch *batch) {
    Arena *arena = batch_arena(batch);
    const size_t count = batch->row_count, width = columns->count;
    if (!width) return;
    Reach reach = reach_of(rows, count);
    if (!reach.highest) {
        for (size_t i = 0; i < width; i++) batch->columns[columns->items[i]] = column_blank();
        return;
    }
    if (reach.highest - reach.lowest > MOST_REACH_BYTES)
        reach = reach_of(rows = bring_together(rows, count, arena), count);
    uint32_t *ends = ARENA_ARRAY(arena, uint32_t, (count + 1) * (width + 1) + ENDS_AT_ONCE),
             *firsts = ARENA_ARRAY(arena, uint32_t, count);
    /* A blank row's gaps are any bytes of the lowest row. */
    for (size_t i = 0; i <= width; i++) ends[i] = (uint32_t)i;
    const char gap = find_ends(rows, count, width, reach.lowest, ends, firsts);
    FieldRows *fields = ARENA_NEW(arena, FieldRows);
    *fields = (FieldRows){(const char *)reach.lowest, ends, firsts, .gap_bytes = 1,
                          .gap = (char)(reach.has_null ? 0 : gap)};
    for (size_t i = 0; i < width; i++) batch->columns[columns->items[i]] = column_of_field(fields, i);
}

const char **packed_rows_locate(const char *first, size_t count, Arena *arena) {
    const char **rows = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = first;
        first += packed_row_bytes(first);
    }
    return rows;
}

Str packed_row_cell(const char *row, size_t width, size_t index) {
    const size_t end_bytes = end_bytes_for(packed_row_bytes(row));
    const uint32_t mask = low_bits(8 * end_bytes);
    const char *end = row + PACKED_HEADER_BYTES + index * end_bytes,
               *cells = row + PACKED_HEADER_BYTES + width * end_bytes;
    return str_between(index ? cells + (load32(end - end_bytes) & mask) + 1 : cells,
                       cells + (load32(end) & mask));
}
