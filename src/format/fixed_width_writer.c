/* Writes each value at its position, padded with spaces. One that does not fit fails the task. */
#include "format/fixed_width.h"
#include "format/scan.h"
#include "value/text.h"

#include <stdlib.h>

/* A field, and the gap after it. */
typedef struct {
    const char *name;
    size_t column, start, len, span;
} Slot;

typedef struct {
    RowWriter writer;
    FixedWidthStyle style;
    Slot *slots; /* in order of position */
    size_t count, width;
} FixedWidthWriter;

static Status measure(const FixedWidthWriter *writer, Str cell, size_t *len, Error *err) {
    const Encoding encoding = writer->style.dictionary.encoding;
    const bool counts_bytes = writer->style.dictionary.record_bytes && !encoding.is_single_byte;
    *len = cell.len;
    if (!counts_bytes) {
        for (*len = 0; cell.len; ++*len) text_take_char(&cell);
    } else if (encoding_converts(encoding)) {
        Buffer encoded = {0};
        Status status = encoding_encode(encoding, cell, "its field", &encoded, err);
        *len = encoded.len;
        buffer_free(&encoded);
        return status;
    }
    return OK;
}

static ALWAYS_INLINE char *put_spaces(char *to, size_t count) {
    const Bytes16 spaces = (Bytes16){0} + ' ';
    for (size_t done = 0; done < count; done += 32)
        store16(to + done, spaces), store16(to + done + 16, spaces);
    return to + count;
}

static ALWAYS_INLINE Status add_row(const FixedWidthWriter *writer, const Str *const *columns, size_t row,
                                    Buffer *out, Error *err) {
    const Str newline = writer->writer.newline;
    /* A character takes up to four bytes. */
    char *to = put_spaces(buffer_reserve(out, 4 * writer->width + newline.len), writer->slots[0].start);
    for (size_t i = 0; i < writer->count; i++) {
        const Slot *slot = &writer->slots[i];
        const Str cell = columns[i][row];
        size_t len = cell.len;
        if (UNLIKELY(!is_ascii_padded(cell))) TRY(measure(writer, cell, &len, err));
        if (UNLIKELY(len > slot->len))
            return fail(err, "the value \"%.*s\" of column \"%s\" takes %zu positions, but its field has %zu",
                        STR_SHOWN(cell), slot->name, len, slot->len);
        to = put_spaces(copy_padded(to, cell), slot->span - len);
    }
    out->len = (size_t)((char *)mempcpy(to, newline.ptr, newline.len) - out->data);
    return OK;
}

static Status check_line_breaks(const FixedWidthWriter *writer, const Str *const *columns, size_t row_count,
                                Error *err) {
    const Str newline = writer->writer.newline;
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < writer->count; i++) {
            const Str cell = columns[i][row];
            if (scan_count_lines(cell) || memmem(cell.ptr, cell.len, newline.ptr, newline.len))
                return fail_at_row(
                    err, row, "a value of column \"%s\" holds a line break, which a fixed-width line cannot",
                    writer->slots[i].name);
        }
    }
    return OK;
}

static Status add_cells(const FixedWidthWriter *writer, const Str *const *columns, size_t row_count,
                        Buffer *out, Error *err) {
    const Str newline = writer->writer.newline;
    const size_t start = out->len;
    size_t row = 0;
    while (row < row_count && add_row(writer, columns, row, out, err) == OK) row++;
    if (newline.len) {
        Census census = scanner_for(machine_simd())->census(str_skip(buffer_text(out), start), '\n');
        if (!is_line_end(newline.ptr[0]) || census.separator_count != row * newline.len)
            TRY(check_line_breaks(writer, columns, row, err));
    }
    if (row == row_count) return OK;
    err->row = row;
    return FAILED;
}

static Status add_rows(RowWriter *self, const Batch *batch, Buffer *out, Error *err) {
    const FixedWidthWriter *writer = (FixedWidthWriter *)self;
    const Str **columns = ARENA_ARRAY(batch_arena(batch), const Str *, writer->count);
    for (size_t i = 0; i < writer->count; i++) columns[i] = batch_text(batch, writer->slots[i].column);
    return add_cells(writer, columns, batch->row_count, out, err);
}

static Status add_header(RowWriter *self, Buffer *out, Error *err) {
    const FixedWidthWriter *writer = (FixedWidthWriter *)self;
    Arena scratch = {0};
    const Str **columns = ARENA_ARRAY(&scratch, const Str *, writer->count);
    Str *names = ARENA_ARRAY(&scratch, Str, writer->count);
    for (size_t i = 0; i < writer->count; i++) {
        names[i] = arena_copy(&scratch, str_of(writer->slots[i].name));
        columns[i] = &names[i];
    }
    Status status = add_cells(writer, columns, 1, out, err);
    arena_free(&scratch);
    if (status != OK) error_prepend(err, "cannot write the header: ");
    return status;
}

static int compare_slots(const void *a, const void *b) {
    return ORDER(((const Slot *)a)->start, ((const Slot *)b)->start);
}

Status fixed_width_writer_new(const FixedWidthStyle *style, Arena *arena, RowWriter **made, Error *err) {
    const Dictionary *dictionary = &style->dictionary;
    const size_t count = dictionary->columns.count;
    if (dictionary->record_bytes && dictionary->encoding.is_wide)
        return fail(err, "records of a fixed size cannot be written in %s", dictionary->encoding.name);
    FixedWidthWriter *writer = ARENA_NEW(arena, FixedWidthWriter);
    *writer = (FixedWidthWriter){{.add_header = style->has_header ? add_header : NULL,
                                  .add_rows = add_rows,
                                  .newline = dictionary->record_bytes ? STR_BLANK : style->newline,
                                  .record_bytes = dictionary->record_bytes},
                                 *style,
                                 ARENA_ARRAY(arena, Slot, count),
                                 count,
                                 MAX(dictionary->record_bytes, dictionary_width(dictionary))};
    *made = &writer->writer;
    Slot *slots = writer->slots;
    for (size_t i = 0; i < count; i++) {
        const DictionaryColumn *column = &dictionary->columns.items[i];
        slots[i] = (Slot){column->name, style->columns.items[i], column->start, column->len};
    }
    qsort(slots, count, sizeof *slots, compare_slots);
    for (size_t i = 0; i < count; i++) {
        slots[i].span = (i + 1 < count ? slots[i + 1].start : writer->width) - slots[i].start;
        if (slots[i].span < slots[i].len)
            return fail(err, "the fields \"%s\" and \"%s\" overlap, so they cannot both be written",
                        slots[i].name, slots[i + 1].name);
    }
    return OK;
}
