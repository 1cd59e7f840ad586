#include "ops/packed_rows.h"

#define PREFETCH_ROWS 12
#define HEADER_BYTES sizeof(uint32_t)
#define ENDS_AT_ONCE 8

typedef uint8_t Ends8 __attribute__((vector_size(ENDS_AT_ONCE)));
typedef uint16_t Ends16 __attribute__((vector_size(2 * ENDS_AT_ONCE)));
typedef uint32_t Ends32 __attribute__((vector_size(4 * ENDS_AT_ONCE)));

static inline size_t end_bytes_for(size_t row_bytes) {
    return LIKELY(row_bytes <= UINT8_MAX) ? 1 : row_bytes <= UINT16_MAX ? 2 : 4;
}

Packer packer_of(const Batch *batch, const Indexes *columns) {
    Stretch *stretches;
    const size_t count = batch_stretches(batch, columns, &stretches), row_count = batch->row_count;
    const uint32_t width = (uint32_t)columns->count;
    uint32_t *sizes = ARENA_ARRAY(batch_arena(batch), uint32_t, row_count);
    for (size_t row = 0; row < row_count; row++) sizes[row] = (uint32_t)(HEADER_BYTES + width + count);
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

/* These two may go on to the next multiple of ENDS_AT_ONCE. */
static ALWAYS_INLINE void narrow_ends(char *to, size_t end_bytes, const uint32_t *ends, size_t count,
                                      uint32_t shift) {
    for (size_t done = 0; done < count; done += ENDS_AT_ONCE, to += ENDS_AT_ONCE * end_bytes) {
        Ends32 wide;
        memcpy(&wide, ends + done, sizeof wide);
        wide += shift;
        const Ends16 half = __builtin_convertvector(wide, Ends16);
        const Ends8 narrow = __builtin_convertvector(half, Ends8);
        if (end_bytes == 1) memcpy(to, &narrow, sizeof narrow);
        if (end_bytes == 2) memcpy(to, &half, sizeof half);
        if (end_bytes == 4) memcpy(to, &wide, sizeof wide);
    }
}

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

static ALWAYS_INLINE char *write_row(const Packer packer, size_t row, char *to, size_t end_bytes) {
    const Stretch *const last = packer.stretches + packer.stretch_count;
    uint32_t offset = 0;
    for (const Stretch *stretch = packer.stretches; stretch < last; stretch++) {
        const uint32_t end = offset + (uint32_t)stretch_bytes(stretch, row).len;
        if (stretch->width == 1) {
            memcpy(to, &end, end_bytes);
        } else {
            const uint32_t *ends = stretch->rows.ends + stretch->rows.firsts[row] + stretch->field;
            narrow_ends(to, end_bytes, ends + 1, stretch->width, offset - ends[0] - 1);
        }
        to += stretch->width * end_bytes;
        offset = end + 1;
    }
    for (const Stretch *stretch = packer.stretches; stretch < last; stretch++) {
        to = copy_padded(to, stretch_bytes(stretch, row));
        *to++ = packer.gap;
    }
    return to;
}

char *packer_write(const Packer *packer, size_t row, char *to) {
    const size_t end_bytes = end_bytes_for(packer->sizes[row]);
    store32(to, packer->sizes[row]);
    to += HEADER_BYTES;
    return end_bytes == 1   ? write_row(*packer, row, to, 1)
           : end_bytes == 2 ? write_row(*packer, row, to, 2)
                            : write_row(*packer, row, to, 4);
}

void packer_add_all(const Packer *packer, size_t row_count, Buffer *out) {
    for (size_t row = 0; row < row_count; row++) {
        packer_write(packer, row, buffer_reserve(out, packer->sizes[row]));
        out->len += packer->sizes[row];
    }
}

/* The sum of the rows' sizes. Reading them here, with the next ones on their way, brings them into
 * the cache. */
static size_t fetch_rows(const char *const *rows, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const char *soon = rows[MIN(i + PREFETCH_ROWS, count - 1)];
        __builtin_prefetch(soon);
        if (!rows[i]) continue;
        size_t size = packed_row_bytes(rows[i]);
        __builtin_prefetch(rows[i] + size / 2);
        __builtin_prefetch(rows[i] + size);
        bytes += size;
    }
    return bytes;
}

void packed_rows_unpack(const char *const *rows, const Indexes *columns, Batch *batch) {
    Arena *arena = batch_arena(batch);
    const size_t count = batch->row_count, width = columns->count;
    if (!width) return;
    /* One blank row at the start serves every NULL. */
    char *base = arena_alloc(arena, fetch_rows(rows, count) + width + 1 + PADDING);
    uint32_t *ends = ARENA_ARRAY(arena, uint32_t, (count + 1) * width + 1 + ENDS_AT_ONCE),
             *firsts = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i <= width; i++) ends[i] = (uint32_t)i;
    uint32_t *last = ends + width, start = (uint32_t)width + 1;
    char any_gap = 0, all_gaps = -1;
    for (size_t row = 0; row < count; row++) {
        const char *packed = rows[row];
        firsts[row] = packed ? (uint32_t)(last - ends) : 0;
        if (!packed) continue;
        const size_t size = packed_row_bytes(packed), end_bytes = end_bytes_for(size);
        const Str cells = str_between(packed + HEADER_BYTES + width * end_bytes, packed + size);
        copy_padded(base + start, cells);
        if (LIKELY(end_bytes == 1))
            widen_ends(last + 1, packed + HEADER_BYTES, 1, width, start);
        else
            widen_ends(last + 1, packed + HEADER_BYTES, end_bytes, width, start);
        any_gap |= packed[size - 1];
        all_gaps &= packed[size - 1];
        last += width;
        start += (uint32_t)cells.len;
    }
    memset(base, any_gap, width + 1);
    FieldRows *fields = ARENA_NEW(arena, FieldRows);
    *fields =
        (FieldRows){base, ends, firsts, .gap_bytes = 1, .gap = (char)(any_gap == all_gaps ? any_gap : 0)};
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
    const char *end = row + HEADER_BYTES + index * end_bytes, *cells = row + HEADER_BYTES + width * end_bytes;
    return str_between(index ? cells + (load32(end - end_bytes) & mask) + 1 : cells,
                       cells + (load32(end) & mask));
}
