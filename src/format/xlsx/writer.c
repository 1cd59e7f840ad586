#include "format/xlsx/writer.h"

#include "base/library.h"
#include "base/machine.h"
#include "flow/pipeline.h"
#include "format/xlsx/cells.h"
#include "format/xlsx/tags.h"
#include "io/file_source.h"
#include "io/spill_file.h"
#include "value/date_read.h"
#include "value/number_digits.h"
#include "value/text.h"

#include <fcntl.h>
#include <xlsxwriter.h>

// clang-format off
#define XLSXWRITER_FUNCTIONS(X)                                                                           \
    X(workbook_new_opt) X(workbook_add_worksheet) X(workbook_add_format) X(workbook_set_properties)       \
    X(workbook_close) X(lxw_workbook_free) X(format_set_num_format) X(worksheet_set_column)               \
    X(worksheet_write_string) X(worksheet_write_number) X(lxw_strerror)
// clang-format on
DECLARE_LIBRARY(xlsxwriter, XLSXWRITER_FUNCTIONS)
DEFINE_LIBRARY(xlsxwriter, "libxlsxwriter.so.4", XLSXWRITER_FUNCTIONS)

#define CELL_MOST_CHARS 32767
#define NAME_MOST_CHARS 31
#define DATE_COLUMN_CHARS 19
#define COPY_STEP_BYTES (256 * KIB)

typedef struct {
    Flow flow;
    Flow *output;
    const SheetTarget *target;
    const DateFormat *date_format;
    SpillFile scratch;
    const char *path;       /* by which the library can open that, though it has no name */
    lxw_workbook *workbook; /* NULL once closed */
    lxw_worksheet *sheet;
    lxw_format *day_format, *time_format;
    Turn turn;
    size_t next_row;
} SheetWriter;

/* Blank if it has neither text nor a number. */
typedef struct {
    const char *text;
    double number;
    lxw_format *format;
    bool is_number;
} Cell;

Status sheet_check_name(const char *name, Error *err) {
    Str text = str_of(name);
    bool is_good = text.len && text_char_count(text) <= NAME_MOST_CHARS && !strpbrk(name, "[]:*?/\\") &&
                   name[0] != '\'' && name[text.len - 1] != '\'';
    for (size_t i = 0; i < text.len; i++) is_good &= (unsigned char)name[i] >= ' ';
    return is_good
               ? OK
               : fail(
                     err,
                     "a sheet's name has 1 to 31 characters, none of [ ] : * ? / \\, and no ' at either end");
}

/* The library escapes most control characters, but not these, nor text that already looks like an escape. */
static Status make_text(Str text, Arena *arena, Cell *cell, Error *err) {
    size_t units = 0; /* of UTF-16, in which the limit is counted */
    char *start = arena_reserve(arena, 7 * MIN(text.len, 4 * CELL_MOST_CHARS) + 8), *to = start;
    for (Str rest = text; rest.len && units <= CELL_MOST_CHARS; units++) {
        if (rest.ptr[0] > '\r' && rest.ptr[0] != '_') {
            *to++ = rest.ptr[0];
            rest = str_skip(rest, 1);
            continue;
        }
        const bool is_lookalike = xlsx_starts_escape(rest);
        const int32_t code = text_take_char(&rest);
        if (code >= TEXT_RAW_BYTE) return fail(err, "it is not UTF-8; state the encoding of its input");
        units += code > 0xFFFF;
        if (is_lookalike || !code || code == '\r' || code == 0xFFFE || code == 0xFFFF)
            to += snprintf(to, 8, "_x%04X_", (unsigned)code);
        else
            to = text_put_char(to, code);
    }
    *to = '\0';
    cell->text = arena_claim(arena, (size_t)(to - start) + 1).ptr;
    return units <= CELL_MOST_CHARS ? OK : fail(err, "it is longer than a cell's limit of 32,767 characters");
}

static Status make_number(Str text, Notation *notation, Cell *cell, Error *err) {
    Wide value;
    Reading reading = number_read_wide(text, notation, &value);
    if (reading == READ_BLANK) return OK;
    if (reading != READ_NUMBER) return number_read_explain(reading, text, NULL, err), FAILED;
    if (number_significant_digits(text) > DOUBLE_DIGITS)
        return fail(
            err, "\"%.*s\" has more than the 15 digits that a workbook keeps; round it, or write it as text",
            STR_SHOWN(text));
    *cell = (Cell){.number = wide_to_double(value), .is_number = true};
    return OK;
}

static Status make_date(const SheetWriter *writer, Str text, Cell *cell, Error *err) {
    const int32_t march_1900 = 61; /* before it, a workbook's days are one behind ours */
    Moment moment;
    DateReading reading = moment_read(text, writer->date_format, &moment);
    if (reading == DATE_BLANK) return OK;
    if (reading == DATE_READ && moment.zone_seconds) reading = DATE_ZONED;
    if (reading != DATE_READ) return date_read_explain(reading, text, writer->date_format, NULL, err), FAILED;
    const int32_t serial = moment.day - (moment.day < march_1900);
    if (serial < 1 || moment.nanosecond % 1000000)
        return fail(err,
                    "\"%.*s\" is before 1900 or finer than a millisecond, which a workbook's dates cannot be",
                    STR_SHOWN(text));
    *cell = (Cell){.number = serial + (moment.second + moment.nanosecond / 1e9) / SECONDS_PER_DAY,
                   .format = moment.has_time ? writer->time_format : writer->day_format,
                   .is_number = true};
    return OK;
}

static Status check(lxw_error result, Error *err) {
    return result == LXW_NO_ERROR
               ? OK
               : fail(err, "cannot write the workbook: %s", xlsxwriter.lxw_strerror(result));
}

static Status add_row(SheetWriter *writer, const Cell *cells, Error *err) {
    if (writer->next_row == SHEET_MOST_ROWS) return fail(err, "a sheet holds no more than 1,048,576 rows");
    const lxw_row_t row = (lxw_row_t)writer->next_row++;
    for (size_t i = 0; i < writer->target->columns.count; i++) {
        const Cell *cell = &cells[i];
        if (cell->is_number)
            TRY(check(xlsxwriter.worksheet_write_number(writer->sheet, row, (lxw_col_t)i, cell->number,
                                                        cell->format),
                      err));
        else if (cell->text)
            TRY(check(xlsxwriter.worksheet_write_string(writer->sheet, row, (lxw_col_t)i, cell->text, NULL),
                      err));
    }
    return OK;
}

static Status write_batch(Flow *self, Batch *batch, Error *err) {
    SheetWriter *writer = (SheetWriter *)self;
    const Indexes columns = writer->target->columns;
    Cell *cells = ARENA_ZEROED(batch_arena(batch), Cell, batch->row_count * columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const Str *texts = batch_text(batch, columns.items[i]);
        const Field *field = flow_field(self->input, columns.items[i]);
        const CellType type = writer->target->types[columns.items[i]];
        for (size_t row = 0; row < batch->row_count; row++) {
            Cell *cell = &cells[row * columns.count + i];
            if (!texts[row].len ||
                (type == CELL_NUMBER ? make_number(texts[row], field->notation, cell, err)
                 : type == CELL_DATE ? make_date(writer, texts[row], cell, err)
                                     : make_text(texts[row], batch_arena(batch), cell, err)) == OK)
                continue;
            error_prepend(err, "column \"%s\": ", field->name);
            err->row = row;
            return flow_fail_at_earliest_row(self, batch, write_batch, err);
        }
    }
    TRY(turn_enter(&writer->turn, batch->worker));
    for (size_t row = 0; row < batch->row_count; row++)
        if (add_row(writer, cells + row * columns.count, err) != OK) return err->row = row, FAILED;
    turn_leave(&writer->turn, batch->worker, batch->has_more);
    writer->output->row_count += batch->row_count;
    return OK;
}

static lxw_format *add_format(SheetWriter *writer, const char *pattern) {
    lxw_format *format = xlsxwriter.workbook_add_format(writer->workbook);
    if (!format) memory_exhausted(sizeof *format);
    xlsxwriter.format_set_num_format(format, pattern);
    return format;
}

static Status start_workbook(SheetWriter *writer, Error *err) {
    const SheetTarget *target = writer->target;
    Arena *arena = &writer->flow.task->arena;
    lxw_workbook_options options = {.constant_memory = LXW_TRUE, .tmpdir = (char *)writer->scratch.directory};
    writer->workbook = xlsxwriter.workbook_new_opt(writer->path, &options);
    if (writer->workbook) writer->sheet = xlsxwriter.workbook_add_worksheet(writer->workbook, target->sheet);
    if (!writer->sheet) return fail(err, "cannot start a workbook in %s", writer->scratch.directory);
    /* To the library, 0 means the present. */
    TRY(check(xlsxwriter.workbook_set_properties(
                  writer->workbook, &(lxw_doc_properties){.created = MAX(machine_start_time(), 1)}),
              err));
    writer->day_format = add_format(writer, "yyyy\\-mm\\-dd");
    writer->time_format = add_format(writer, "yyyy\\-mm\\-dd\\ hh:mm:ss");
    Cell *names = ARENA_ZEROED(arena, Cell, target->columns.count);
    for (size_t i = 0; i < target->columns.count; i++) {
        TRY(make_text(str_of(flow_field(writer->flow.input, target->columns.items[i])->name), arena,
                      &names[i], err));
        /* A date that is wider than its column shows as ####. */
        if (target->types[target->columns.items[i]] == CELL_DATE)
            TRY(check(xlsxwriter.worksheet_set_column(writer->sheet, (lxw_col_t)i, (lxw_col_t)i,
                                                      DATE_COLUMN_CHARS, NULL),
                      err));
    }
    return target->has_header ? add_row(writer, names, err) : OK;
}

static Status open_written(const SheetWriter *writer, ByteSource **file, Error *err) {
    return file_source_adopt(open(writer->path, O_RDONLY | O_CLOEXEC), writer->scratch.name, file, err);
}

/* The library does not check its writes to scratch files, so a full disk would cut the sheet
 * short unnoticed. */
static Status check_whole(const SheetWriter *writer, uint64_t rows_bytes, Error *err) {
    ByteSource *file, *part = NULL;
    Package package;
    uint64_t size_bytes = 0;
    bool has_end = false;
    TRY(open_written(writer, &file, err));
    Status status = package_open(&package, file, err);
    if (status == OK)
        status = package_open_part(&package, "xl/worksheets/sheet1.xml", &part, &size_bytes, err);
    for (Str ahead; status == OK && (status = source_peek(part, COPY_STEP_BYTES, &ahead, err)) == OK;) {
        has_end = str_ends_with(ahead, STR("</worksheet>"));
        if (part->has_ended) break;
        source_skip(part, ahead.len - sizeof "</worksheet>");
    }
    source_close(part);
    package_close(&package);
    TRY(status);
    return has_end && size_bytes > rows_bytes
               ? OK
               : fail(err, "cannot write the workbook: its scratch files were cut short; is TMPDIR full?");
}

static Status copy_out(const SheetWriter *writer, ByteSink *sink, Arena *arena, Error *err) {
    ByteSource *file;
    char *step = arena_alloc(arena, COPY_STEP_BYTES);
    TRY(open_written(writer, &file, err));
    Status status = OK;
    for (size_t got = 1; got && status == OK;) {
        status = source_read(file, step, COPY_STEP_BYTES, &got, err);
        if (status == OK) status = sink_write(sink, (Str){step, got}, err);
    }
    source_close(file);
    return status == OK ? sink_finish(sink, err) : status;
}

static void release_writer(void *subject) {
    SheetWriter *writer = subject;
    if (writer->workbook && writer->sheet) fclose(writer->sheet->optimize_tmpfile);
    if (writer->workbook) xlsxwriter.lxw_workbook_free(writer->workbook);
    spill_file_close(&writer->scratch);
}

Status sheet_writer_pull(Flow *self, const SheetTarget *target, ByteSink *sink, Error *err) {
    static const FlowClass class = {.take = write_batch};
    Task *task = self->task;
    SheetWriter *writer = FLOW_NEW(SheetWriter, task, &class, self->name, self->input);
    writer->output = self;
    writer->target = target;
    spill_file_init(&writer->scratch, NULL);
    task_defer(task, release_writer, writer);
    TRY(xlsxwriter_load(err));
    TRY(date_read_stated_format(task->date_format, &task->arena, &writer->date_format, err));
    TRY(spill_file_write(&writer->scratch, STR("PK"), &(SpillExtent){0}, err));
    writer->path = arena_printf(&task->arena, "/proc/self/fd/%d", writer->scratch.fd);
    TRY(start_workbook(writer, err));
    TRY(flow_run(&writer->flow, err));

    FILE *rows = writer->sheet->optimize_tmpfile;
    if (fflush(rows) != 0 || ferror(rows))
        return fail(err, "cannot write the workbook's rows to %s: is it full?", writer->scratch.directory);
    const uint64_t rows_bytes = (uint64_t)ftello(rows);
    lxw_workbook *workbook = writer->workbook;
    writer->workbook = NULL;
    TRY(check(xlsxwriter.workbook_close(workbook), err));
    TRY(check_whole(writer, rows_bytes, err));
    return copy_out(writer, sink, &task->arena, err);
}
