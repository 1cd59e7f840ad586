/* Most batches hold nothing that needs quotes, so a batch is first copied as if it did not, with neighbouring
 * untouched fields in one piece. One vector pass over the result then counts its separators and looks for
 * quotes and outer spaces. Only if that finds something is the batch written again, with the cells of each
 * column inspected and quoted first. */
#include "format/delimited_writer.h"

#include "base/simd_variants.h"
#include "format/delimited.h"
#include "format/delimited_quoting.h"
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

DelimitedStyle delimited_style_default(void) {
    return (DelimitedStyle){.delimiter = STR("\t"), .newline = STR("\n")};
}

static bool is_usual_newline(Str newline) {
    return str_equal(newline, STR("\n")) || str_equal(newline, STR("\r\n")) || str_equal(newline, STR("\r"));
}

static void add_cell(Str cell, bool is_quoted, Str after, Buffer *out) {
    char *to = buffer_reserve(out, 2 * cell.len + 2 + after.len);
    to = is_quoted ? cell_put_quoted(to, cell) : mempcpy(to, cell.ptr, cell.len);
    out->len = (size_t)((char *)mempcpy(to, after.ptr, after.len) - out->data);
}

void delimited_add_row(const DelimitedStyle *style, const Str *cells, size_t count, Buffer *out) {
    for (size_t i = 0; i < count; i++)
        add_cell(cells[i], cell_needs_quotes(style, cells[i], count == 1 ? PLACE_GUARDED : PLACE_CELL),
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
        bool misleads = i == 0 && ((name.len >= 4 && str_is_keyword((Str){name.ptr, 4}, "sep=")) ||
                                   encoding_of_signature(name, &ignored) ||
                                   (count == 1 && str_contains(name, STR(" \""))));
        add_cell(name, misleads || cell_needs_quotes(style, name, place),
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

/* Fields side by side whose gaps are not the delimiter. */
static ALWAYS_INLINE void replace_gaps(char *copy, const Stretch *stretch, size_t row, char delimiter) {
    const uint32_t *ends = stretch->rows.ends + stretch->rows.firsts[row] + stretch->field,
                   origin = ends[0] + 1;
    for (size_t i = 1, width = stretch->width; i < width; i++) copy[ends[i] - origin] = delimiter;
}

typedef struct {
    Piece piece;
    const Stretch *other_gaps; /* or NULL */
} Part;

SIMD_VARIANTS(char *, join_parts,
              (char *to, const DelimitedStyle *style, const Part *parts, size_t count, size_t row_count),
              (to, style, parts, count, row_count)) {
    const char delimiter = style->delimiter.ptr[0];
    const size_t newline_bytes = style->newline.len;
    const char newline[2] = {style->newline.ptr[0], str_end(style->newline)[-1]};
    for (size_t row = 0; row < row_count; row++) {
        for (const Part *part = parts; part < parts + count; part++) {
            char *end = piece_copy(to, &part->piece, row);
            if (UNLIKELY(part->other_gaps)) replace_gaps(to, part->other_gaps, row, delimiter);
            *end = delimiter;
            to = end + 1;
        }
        memcpy(to - 1, newline, sizeof newline);
        to += newline_bytes - 1;
    }
    return to;
}

static void add_parts(const DelimitedStyle *style, const Part *parts, size_t count, size_t row_count,
                      Buffer *out) {
    size_t bytes = row_count * (count + 1);
    for (size_t i = 0; i < count; i++) bytes += parts[i].piece.bytes;
    char *start = buffer_reserve(out, bytes);
    out->len += (size_t)(join_parts(start, style, parts, count, row_count) - start);
}

static bool try_copying(const DelimitedWriter *writer, const Batch *batch, Buffer *out) {
    const char delimiter = writer->style.delimiter.ptr[0];
    Stretch *stretches;
    const size_t count = batch_stretches(batch, &writer->columns, &stretches), start = out->len;
    Part *parts = ARENA_ARRAY(batch_arena(batch), Part, count);
    for (size_t i = 0; i < count; i++)
        parts[i] =
            (Part){piece_of_stretch(&stretches[i], batch->row_count, batch_arena(batch)),
                   stretches[i].width > 1 && stretches[i].rows.gap != delimiter ? &stretches[i] : NULL};
    add_parts(&writer->style, parts, count, batch->row_count, out);
    Census census = scanner_for(machine_simd())->census(str_skip(buffer_text(out), start), delimiter);
    size_t expected = batch->row_count * (writer->columns.count - 1 + writer->style.newline.len);
    if (census.separator_count == expected && !census.needs_cleaning) return true;
    out->len = start;
    return false;
}

/* Returns whether any cell held something special. */
static bool add_inspected(const DelimitedWriter *writer, const Batch *batch, Buffer *out) {
    const size_t width = writer->columns.count, count = batch->row_count;
    Part *parts = ARENA_ZEROED(batch_arena(batch), Part, width);
    bool any = false;
    for (size_t i = 0; i < width; i++)
        parts[i].piece = column_quoted(&writer->style, &batch->columns[writer->columns.items[i]], count,
                                       width == 1 ? PLACE_GUARDED : PLACE_CELL, batch_arena(batch), &any);
    add_parts(&writer->style, parts, width, count, out);
    return any;
}

static Status add_rows(RowWriter *self, const Batch *batch, Buffer *out, Error *err) {
    const DelimitedWriter *writer = (DelimitedWriter *)self;
    bool *expects_quotes = writer->expects_quotes[batch->worker->index];
    (void)err;
    const size_t width = writer->columns.count;
    if (writer->is_usual_style) {
        if (width == 1 || *expects_quotes || !try_copying(writer, batch, out))
            *expects_quotes = add_inspected(writer, batch, out);
        return OK;
    }
    const Str **columns = ARENA_ARRAY(batch_arena(batch), const Str *, width);
    for (size_t i = 0; i < width; i++) columns[i] = batch_text(batch, writer->columns.items[i]);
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
