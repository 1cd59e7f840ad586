#include "ops/packed_rows.h"

#define PREFETCH_ROWS 12

Packer packer_of(const Batch *batch, const Indexes *columns) {
    Stretch *stretches;
    size_t count = batch_stretches(batch, columns, &stretches);
    return (Packer){stretches, count, columns->count};
}

size_t packer_bound(const Packer *packer, size_t row) {
    size_t bytes = sizeof(uint32_t) * (1 + packer->column_count);
    for (size_t i = 0; i < packer->stretch_count; i++)
        bytes += stretch_bytes(&packer->stretches[i], row).len + 1;
    return bytes;
}

/* Returns the end of the row, and sets *any_bits to the union of the bits of its lengths. */
static ALWAYS_INLINE char *write_row(const Packer *packer, size_t row, char *start, size_t length_bytes,
                                     uint32_t *any_bits) {
    char *lengths = start + sizeof(uint32_t), *to = lengths + packer->column_count * length_bytes;
    uint32_t bits = 0;
    for (const Stretch *stretch = packer->stretches, *end = stretch + packer->stretch_count; stretch < end;
         stretch++) {
        Str bytes = stretch_bytes(stretch, row);
        const uint32_t whole[] = {0, (uint32_t)bytes.len + 1};
        const uint32_t *ends =
            stretch->text ? whole : stretch->rows.ends + stretch->rows.firsts[row] + stretch->field;
        for (size_t i = 0, width = stretch->width; i < width; i++, lengths += length_bytes) {
            uint32_t len = ends[i + 1] - ends[i] - 1;
            bits |= len;
            memcpy(lengths, &len, length_bytes);
        }
        to = copy_padded(to, bytes);
        *to++ = '\t';
    }
    store32(start, (uint32_t)(to - start) | (length_bytes > 1 ? PACKED_WIDE : 0));
    *any_bits = bits;
    return to;
}

char *packer_write(const Packer *packer, size_t row, char *to) {
    uint32_t any_bits;
    char *end = write_row(packer, row, to, 1, &any_bits);
    return LIKELY(any_bits <= UINT8_MAX) ? end : write_row(packer, row, to, sizeof(uint32_t), &any_bits);
}

void packer_add_all(const Packer *packer, size_t row_count, Buffer *out) {
    for (size_t row = 0; row < row_count; row++) {
        char *end = packer_write(packer, row, buffer_reserve(out, packer_bound(packer, row)));
        out->len = (size_t)(end - out->data);
    }
}

/* The sum of the rows' sizes. Reading them here, with the next ones on their way, brings them into the cache.
 */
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
    uint32_t *ends = ARENA_ARRAY(arena, uint32_t, (count + 1) * width + 1),
             *firsts = ARENA_ARRAY(arena, uint32_t, count);
    memset(base, '\t', width + 1);
    for (size_t i = 0; i <= width; i++) ends[i] = (uint32_t)i;
    uint32_t *last = ends + width, offset = (uint32_t)width;
    for (size_t row = 0; row < count; row++) {
        const char *packed = rows[row];
        firsts[row] = packed ? (uint32_t)(last - ends) : 0;
        if (!packed) continue;
        const uint32_t header = load32(packed);
        const char *lengths = packed + sizeof header,
                   *cells = lengths + (header & PACKED_WIDE ? sizeof(uint32_t) * width : width);
        copy_padded(base + offset + 1, str_between(cells, packed + (header & ~PACKED_WIDE)));
        if (LIKELY(!(header & PACKED_WIDE)))
            for (size_t i = 0; i < width; i++) *++last = offset += (uint8_t)lengths[i] + 1U;
        else
            for (size_t i = 0; i < width; i++) *++last = offset += load32(lengths + sizeof(uint32_t) * i) + 1;
    }
    FieldRows *fields = ARENA_NEW(arena, FieldRows);
    *fields = (FieldRows){.base = base, .ends = ends, .firsts = firsts, .gap_bytes = 1};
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
    const bool is_wide = load32(row) & PACKED_WIDE;
    const char *lengths = row + sizeof(uint32_t);
    Str cell = {lengths + (is_wide ? sizeof(uint32_t) * width : width), 0};
    for (size_t i = 0; i <= index; i++)
        cell = (Str){str_end(cell) + (i > 0),
                     is_wide ? load32(lengths + sizeof(uint32_t) * i) : (uint8_t)lengths[i]};
    return cell;
}
