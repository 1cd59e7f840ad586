/* Most batches hold nothing that needs quotes, so a batch is first copied as if it did not, with neighbouring
 * untouched fields in one piece. One vector pass over the result then counts its separators and looks for
 * quotes and outer spaces. Only if that finds something is the batch written again, a cell at a time. */
#include "format/delimited_writer.h"

#include "base/bytes.h"
#include "format/delimited.h"
#include "format/scan.h"
#include "value/text.h"

typedef struct {
    RowWriter writer;
    Task *task;
    DelimitedStyle style;
    Indexes columns;
    Schema header;
    bool has_header;
    bool is_usual_style;   /* the vector loops can handle it */
    bool **expects_quotes; /* by worker: the last batch had some, so do not try the copy */
} DelimitedWriter;

typedef enum {
    PLACE_CELL,
    PLACE_GUARDED, /* where another delimiter could mislead the reader's detection */
} Place;

DelimitedStyle delimited_style_default(void) {
    return (DelimitedStyle){.delimiter = STR("\t"), .newline = STR("\n")};
}

static bool contains(Str text, Str part) {
    return memmem(text.ptr, text.len, part.ptr, part.len) != NULL;
}

static bool is_usual_newline(Str newline) {
    return str_equal(newline, STR("\n")) || str_equal(newline, STR("\r\n")) || str_equal(newline, STR("\r"));
}

static bool needs_quotes(const DelimitedStyle *style, Str cell, Place place) {
    if (style->always_quotes) return true;
    if (!cell.len) return false;
    if (cell.ptr[0] == '"' || cell.ptr[0] == ' ' || cell.ptr[cell.len - 1] == ' ') return true;
    bool shuns_quotes = is_one_of(style->delimiter.ptr[0], ", ;");
    for (size_t i = 0; i < cell.len; i++) {
        char c = cell.ptr[i];
        if (is_line_end(c) || (c == '"' && shuns_quotes) ||
            (place == PLACE_GUARDED && is_one_of(c, DETECTED_DELIMITERS)))
            return true;
    }
    return contains(cell, style->delimiter) || contains(cell, style->newline);
}

/* Needs room for twice the cell and two bytes. */
static char *put_quoted(char *to, Str cell) {
    *to++ = '"';
    for (const char *quote; (quote = memchr(cell.ptr, '"', cell.len));
         cell = str_between(quote + 1, str_end(cell))) {
        to = mempcpy(to, cell.ptr, (size_t)(quote + 1 - cell.ptr));
        *to++ = '"';
    }
    to = mempcpy(to, cell.ptr, cell.len);
    *to++ = '"';
    return to;
}

static void add_cell(Str cell, bool is_quoted, Str after, Buffer *out) {
    char *to = buffer_reserve(out, 2 * cell.len + 2 + after.len);
    to = is_quoted ? put_quoted(to, cell) : mempcpy(to, cell.ptr, cell.len);
    out->len = (size_t)((char *)mempcpy(to, after.ptr, after.len) - out->data);
}

void delimited_add_row(const DelimitedStyle *style, const Str *cells, size_t count, Buffer *out) {
    for (size_t i = 0; i < count; i++)
        add_cell(cells[i], needs_quotes(style, cells[i], count == 1 ? PLACE_GUARDED : PLACE_CELL),
                 i + 1 < count ? style->delimiter : style->newline, out);
}

static Status add_header(RowWriter *self, Buffer *out, Error *err) {
    const DelimitedWriter *writer = (DelimitedWriter *)self;
    const DelimitedStyle *style = &writer->style;
    size_t count = schema_count(&writer->header);
    Place place = count == 1 || style->delimiter.ptr[0] != '\t' ? PLACE_GUARDED : PLACE_CELL;
    (void)err;
    for (size_t i = 0; i < count && writer->has_header; i++) {
        Str name = str_of(writer->header.fields.items[i].name);
        Encoding ignored;
        bool misleads =
            i == 0 && ((name.len >= 4 && str_is_keyword((Str){name.ptr, 4}, "sep=")) ||
                       encoding_of_signature(name, &ignored) || (count == 1 && contains(name, STR(" \""))));
        add_cell(name, misleads || needs_quotes(style, name, place),
                 i + 1 < count ? style->delimiter : style->newline, out);
    }
    return OK;
}

static Status check_header(RowWriter *self, ByteSource *existing, Arena *arena, Error *err) {
    const DelimitedWriter *writer = (DelimitedWriter *)self;
    if (!writer->has_header) return OK;
    DelimitedFormat *format = delimited_format_new(writer->task, "");
    format->dialect.delimiter = writer->style.delimiter;
    if (!is_usual_newline(writer->style.newline)) format->dialect.newline = writer->style.newline;
    format->short_rows = SHORT_ROWS_PADDED;
    format->drops_surplus = true;
    FileHead head = {.name = existing->name};
    TRY(delimited_read_head(&format->format, existing, &head, true, arena, err));
    bool is_same = schema_count(&head.header) == schema_count(&writer->header);
    for (size_t i = 0; is_same && i < schema_count(&head.header); i++)
        is_same = names_equal(head.header.fields.items[i].name, writer->header.fields.items[i].name);
    if (is_same) return OK;
    error_set(err, "cannot append to %s: its header has the columns ", existing->name);
    schema_append_names(&head.header, err);
    error_append(err, ", but the rows have ");
    schema_append_names(&writer->header, err);
    return FAILED;
}

/* A cursor on a Buffer that the hot loops can keep in registers. */
typedef struct {
    char *to, *limit;
} Pen;

static Pen pen_at(Buffer *out, const char *to, size_t room) {
    if (to) out->len = (size_t)(to - out->data);
    char *start = buffer_reserve(out, room);
    return (Pen){start, out->data + out->capacity};
}

static ALWAYS_INLINE void pen_reserve(Pen *pen, Buffer *out, size_t room) {
    if (UNLIKELY((size_t)(pen->limit - pen->to) <= room)) *pen = pen_at(out, pen->to, room);
}

/* Puts the line end over the delimiter that followed the last cell. */
static ALWAYS_INLINE void pen_end_line(Pen *pen, Str newline) {
    pen->to[-1] = newline.ptr[0];
    *pen->to = newline.ptr[newline.len - 1];
    pen->to += newline.len - 1;
}

static void copy_rows(const DelimitedWriter *writer, const Batch *batch, Buffer *out) {
    Stretch *stretches;
    const size_t count = batch_stretches(batch, &writer->columns, &stretches), row_count = batch->row_count;
    const char delimiter = writer->style.delimiter.ptr[0];
    const Str newline = writer->style.newline;
    Pen pen = pen_at(out, NULL, 0);
    for (size_t row = 0; row < row_count; row++) {
        for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
            Str bytes = stretch_bytes(stretch, row);
            pen_reserve(&pen, out, bytes.len + 2);
            char *start = pen.to;
            pen.to = copy_padded(start, bytes);
            if (stretch->width > 1 && stretch->rows.gap != delimiter) {
                const uint32_t *ends = stretch->rows.ends + stretch->rows.firsts[row] + stretch->field,
                               origin = ends[0] + 1;
                for (size_t i = 1, width = stretch->width; i < width; i++)
                    start[ends[i] - origin] = delimiter;
            }
            *pen.to++ = delimiter;
        }
        pen_end_line(&pen, newline);
    }
    out->len = (size_t)(pen.to - out->data);
}

static bool try_copying(const DelimitedWriter *writer, const Batch *batch, Buffer *out) {
    size_t start = out->len;
    copy_rows(writer, batch, out);
    Census census = scanner_for(machine_simd())
                        ->census(str_skip(buffer_text(out), start), writer->style.delimiter.ptr[0]);
    size_t expected = batch->row_count * (writer->columns.count - 1 + writer->style.newline.len);
    if (census.separator_count == expected && !census.needs_cleaning) return true;
    out->len = start;
    return false;
}

static ALWAYS_INLINE uint32_t mark_separators(Bytes16 bytes, char delimiter, Place place) {
    Bytes16 marks = (bytes == (signed char)delimiter) | (bytes == '\n') | (bytes == '\r');
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof DETECTED_DELIMITERS - 1; i++)
        if (place == PLACE_GUARDED) marks |= bytes == (signed char)DETECTED_DELIMITERS[i];
    return top_bits16(marks);
}

/* Copies a padded cell, and says whether it holds a quote, and whether anything else in it calls
 * for quotes. */
static ALWAYS_INLINE bool copy_and_inspect(char *to, Str cell, char delimiter, Place place, bool *has_quote) {
    uint32_t separators = 0, quotes = 0;
    size_t done = 0;
    do {
        Bytes16 low = load16(cell.ptr + done), high = load16(cell.ptr + done + 16);
        uint32_t valid = low_bits(cell.len - done);
        store16(to + done, low);
        store16(to + done + 16, high);
        separators |=
            valid & (mark_separators(low, delimiter, place) | mark_separators(high, delimiter, place) << 16);
        quotes |= valid & (top_bits16(low == '"') | top_bits16(high == '"') << 16);
        done += 32;
    } while (done < cell.len);
    *has_quote = quotes != 0;
    return separators || (cell.len && (cell.ptr[0] == ' ' || cell.ptr[cell.len - 1] == ' '));
}

/* Returns whether any cell was more than a plain copy. */
static ALWAYS_INLINE bool quote_rows(const DelimitedWriter *writer, const Str *const *columns,
                                     size_t row_count, Place place, Buffer *out) {
    const DelimitedStyle style = writer->style;
    const size_t width = writer->columns.count;
    const char delimiter = style.delimiter.ptr[0];
    bool was_special = style.always_quotes;
    Pen pen = pen_at(out, NULL, 0);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < width; i++) {
            Str cell = columns[i][row];
            pen_reserve(&pen, out, 2 * cell.len + 4);
            bool has_quote, is_quoted = copy_and_inspect(pen.to, cell, delimiter, place, &has_quote) |
                                        style.always_quotes;
            if (has_quote) {
                pen.to = is_quoted || needs_quotes(&style, cell, PLACE_CELL) ? put_quoted(pen.to, cell)
                                                                             : pen.to + cell.len;
            } else if (is_quoted) {
                *pen.to = '"';
                pen.to = copy_padded(pen.to + 1, cell);
                *pen.to++ = '"';
            } else {
                pen.to += cell.len;
            }
            was_special |= has_quote | is_quoted;
            *pen.to++ = delimiter;
        }
        pen_end_line(&pen, style.newline);
    }
    out->len = (size_t)(pen.to - out->data);
    return was_special;
}

static Status add_rows(RowWriter *self, const Batch *batch, Buffer *out, Error *err) {
    const DelimitedWriter *writer = (DelimitedWriter *)self;
    bool *expects_quotes = writer->expects_quotes[batch->worker->index];
    (void)err;
    const size_t width = writer->columns.count;
    if (writer->is_usual_style && width > 1 && !*expects_quotes && try_copying(writer, batch, out)) return OK;

    const Str **columns = ARENA_ARRAY(batch_arena(batch), const Str *, width);
    for (size_t i = 0; i < width; i++) columns[i] = batch_text(batch, writer->columns.items[i]);
    if (writer->is_usual_style) {
        *expects_quotes = width == 1 ? quote_rows(writer, columns, batch->row_count, PLACE_GUARDED, out)
                                     : quote_rows(writer, columns, batch->row_count, PLACE_CELL, out);
        return OK;
    }
    Str *cells = ARENA_ARRAY(batch_arena(batch), Str, width);
    for (size_t row = 0; row < batch->row_count; row++) {
        for (size_t i = 0; i < width; i++) cells[i] = columns[i][row];
        delimited_add_row(&writer->style, cells, width, out);
    }
    return OK;
}

RowWriter *delimited_writer_new(Flow *input, Indexes columns, DelimitedStyle style, bool has_header) {
    Task *task = input->task;
    DelimitedWriter *writer = ARENA_NEW(&task->arena, DelimitedWriter);
    *writer = (DelimitedWriter){.writer = {.add_header = add_header,
                                           .add_rows = add_rows,
                                           .check_existing = check_header,
                                           .newline = style.newline},
                                .task = task,
                                .style = style,
                                .columns = columns,
                                .has_header = has_header,
                                .is_usual_style = columns.count > 0 && style.delimiter.len == 1 &&
                                                  is_usual_newline(style.newline),
                                .expects_quotes = (bool **)task_per_worker(task, sizeof(bool))};
    for (size_t i = 0; i < task->session->thread_count; i++) *writer->expects_quotes[i] = style.always_quotes;
    for (size_t i = 0; i < columns.count; i++)
        schema_add(&writer->header, (Field){.name = flow_field(input, columns.items[i])->name}, &task->arena);
    return &writer->writer;
}
