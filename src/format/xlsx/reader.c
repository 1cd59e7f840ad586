#include "format/xlsx/reader.h"

#include "base/log.h"
#include "flow/pipeline.h"
#include "format/xlsx/tags.h"
#include "value/text.h"

#define SAMPLE_ROWS 100
#define MOST_TITLE_ROWS 20
/* A batch has a place for every cell, though the sheet may store few of them. */
#define MOST_BATCH_CELLS (128 * KIB)

typedef struct {
    Flow flow;
    SheetInput input;
    Workbook workbook;
    ByteSource *part;
    size_t left, right;   /* the sheet's columns that the flow has */
    SheetRows first_rows; /* read with the header, and the first morsel */
    Status first_status;
    Error first_failure;
    bool has_given_first;
    Str **pieces; /* by worker; NULL stands for first_rows */
    atomic_bool has_enough;

    Turn turn;
    SheetPlace place;
    uint64_t row_count;
    RejectCount rejected;
} SheetReader;

static Status take_piece(SheetReader *reader, Arena *arena, Str *piece, Error *err) {
    Task *task = reader->flow.task;
    *piece = STR_BLANK;
    if (reader->has_enough) return OK;
    TRY(tags_take_piece(reader->part, STR("row"), task->session->morsel_bytes, arena, piece, err));
    task->read_bytes += piece->len;
    return OK;
}

static Status read_piece(SheetReader *reader, Str piece, SheetPlace *place, SheetRows *rows, Arena *arena,
                         Error *err) {
    return cells_read(&reader->workbook, piece, reader->input.range, place, rows, arena, err);
}

static Status check_closed(const SheetReader *reader, Error *err) {
    if (reader->place.has_closed) return OK;
    return fail(err, "%s: the sheet \"%s\" is a chart, or is cut short", reader->workbook.name,
                reader->workbook.sheet_name);
}

static Status claim_piece(void *context, Worker *worker, bool *found, Error *err) {
    SheetReader *reader = context;
    Str *piece = reader->pieces[worker->index];
    *piece = (Str){0};
    if (reader->has_given_first) TRY(take_piece(reader, &worker->arena, piece, err));
    *found = piece->len || !reader->has_given_first;
    reader->has_given_first = true;
    return OK;
}

static Status set_aside(SheetReader *reader, const SheetRow *row, size_t stray_column, Arena *arena,
                        Error *err) {
    Buffer text = {0};
    for (size_t i = 0; i < row->count; i++) {
        buffer_printf(&text, "%s%s=", i ? "\t" : "", column_letters(row->cells[i].column, arena));
        buffer_add(&text, row->cells[i].text);
    }
    const char *reason =
        arena_printf(arena, "cell %s%zu lies outside the table; state range to take it in or leave it out",
                     column_letters(stray_column, arena), row->number);
    Reject reject = {reader->flow.name, reader->workbook.name, row->number, reason, buffer_text(&text)};
    Status status = reject_set_aside(reader->flow.task, &reject, &reader->rejected, err);
    buffer_free(&text);
    return status;
}

static Status keep_fitting_rows(SheetReader *reader, SheetRows *rows, Arena *arena, Error *err) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->count && reader->row_count + kept < reader->input.row_limit; i++) {
        const SheetRow *row = &rows->items[i];
        size_t first = row->cells[0].column, last = row->cells[row->count - 1].column;
        if (first >= reader->left && last <= reader->right)
            rows->items[kept++] = *row;
        else
            TRY(set_aside(reader, row, first < reader->left ? first : last, arena, err));
    }
    rows->count = kept;
    reader->row_count += kept;
    return OK;
}

static Status emit_rows(SheetReader *reader, SheetRows rows, uint64_t rows_before, Worker *worker,
                        Error *err) {
    const size_t width = reader->right + 1 - reader->left, step = MIN(MOST_BATCH_CELLS / width, rows.count);
    Str *cells = ARENA_ARRAY(&worker->arena, Str, width * step);
    size_t done = 0;
    do {
        Batch batch = flow_new_batch(&reader->flow, worker, MIN(step, rows.count - done), rows_before + done);
        for (size_t i = 0; i < width * step; i++) cells[i] = STR_BLANK;
        for (size_t i = 0; i < width; i++) batch.columns[i] = column_of(COLUMN_TEXT, cells + i * step);
        for (size_t at = 0; at < batch.row_count; at++) {
            const SheetRow *row = &rows.items[done + at];
            for (size_t i = 0; i < row->count; i++)
                cells[(row->cells[i].column - reader->left) * step + at] = row->cells[i].text;
        }
        done += batch.row_count;
        batch.has_more = done < rows.count;
        TRY(flow_emit(&reader->flow, &batch, err));
    } while (done < rows.count);
    return OK;
}

static Status produce_rows(void *context, Worker *worker, Error *err) {
    SheetReader *reader = context;
    const Str piece = *reader->pieces[worker->index];
    const bool is_read_ahead = piece.ptr && !cells_need_place(piece);
    SheetRows rows = piece.ptr ? (SheetRows){0} : reader->first_rows;
    SheetPlace place = {0};
    Error failure = reader->first_failure;
    Status status = piece.ptr ? OK : reader->first_status;
    if (is_read_ahead) status = read_piece(reader, piece, &place, &rows, &worker->arena, &failure);

    TRY(turn_enter(&reader->turn, worker));
    if (is_read_ahead && !reader->place.has_closed) reader->place = place;
    if (piece.ptr && !is_read_ahead)
        status = read_piece(reader, piece, &reader->place, &rows, &worker->arena, &failure);
    const uint64_t rows_before = reader->row_count;
    TRY(keep_fitting_rows(reader, &rows, &worker->arena, err));
    reader->has_enough = reader->row_count == reader->input.row_limit;
    if (reader->has_enough) status = OK;
    if (status == OK) turn_leave(&reader->turn, worker, false);

    /* A later object may fail on one of the rows before this failure. */
    TRY(emit_rows(reader, rows, rows_before, worker, err));
    if (status != OK) *err = failure;
    return status;
}

static Status run_reader(Flow *self, Error *err) {
    SheetReader *reader = (SheetReader *)self;
    if (self->schema.is_open) return OK;
    reader->pieces = (Str **)task_per_worker(self->task, sizeof(Str));
    TRY(pipeline_run(self, (Morsels){claim_piece, produce_rows, reader}, err));
    if (!reader->has_enough) TRY(check_closed(reader, err));
    return reject_check_limit(self->task, &reader->rejected, reader->row_count + reader->rejected.count, err);
}

static bool holds_only_names(const SheetRow *row) {
    Wide value;
    for (size_t i = 0; i < row->count; i++)
        if (number_read_plain(row->cells[i].text, &value)) return false;
    return row->count >= 2 && row->cells[row->count - 1].column - row->cells[0].column == row->count - 1;
}

/* Rows of one cell are a title if names follow them, or an empty row does and then a wider one. Where the
 * first row is otherwise too narrow to be the header, it refuses to choose. */
static Status pass_title(SheetReader *reader, SheetRows *rows, Error *err) {
    const SheetRow *top = rows->items;
    const size_t seen = MIN(rows->count, MOST_TITLE_ROWS + 1);
    size_t title = 0, wide = 0;
    while (title < seen && top[title].count == 1) title++;
    if (title == seen) return OK;
    bool is_shown = title && (holds_only_names(&top[title]) || top[title].number > top[title - 1].number + 1);
    if (!is_shown) title = 0;
    for (wide = title + 1; wide < seen; wide++)
        if (top[title].count == 1 ? top[wide].count > 1
                                  : top[wide].count > top[title].count && holds_only_names(&top[wide]) &&
                                        (top[wide].count >= 2 * top[title].count ||
                                         top[wide].number > top[wide - 1].number + 1))
            return fail(err, "%s, sheet \"%s\": the header could be row %zu or row %zu; state start_row",
                        reader->workbook.name, reader->workbook.sheet_name, top[title].number,
                        top[wide].number);
    if (title)
        log_line(LOG_PROGRESS, "  %s: skipped %zu title row%s in %s", reader->flow.name, title, plural(title),
                 reader->workbook.name);
    rows->items += title;
    rows->count -= title;
    return OK;
}

static void add_columns(SheetReader *reader, SheetRows *rows) {
    const SheetInput *input = &reader->input;
    Arena *arena = &reader->flow.task->arena;
    reader->left = input->range.left;
    reader->right = input->range.right;
    if (!input->has_sides) reader->left = SHEET_MOST_COLUMNS, reader->right = 1;
    for (size_t i = 0; i < rows->count && i <= SAMPLE_ROWS; i++) {
        reader->left = MIN(reader->left, rows->items[i].cells[0].column);
        reader->right = MAX(reader->right, rows->items[i].cells[rows->items[i].count - 1].column);
    }
    const SheetCell *cell = rows->items[0].cells,
                    *end = cell + (input->has_header ? rows->items[0].count : 0);
    for (size_t column = reader->left; column <= reader->right; column++) {
        Str name = cell < end && cell->column == column ? str_trim_white(cell++->text) : STR_BLANK;
        if (!name.len)
            name = str_of(input->has_header ? arena_printf(arena, "Column_%zu", column + 1 - reader->left)
                                            : column_letters(column, arena));
        /* Cells that hold numbers have a point, whatever those that hold text have. */
        flow_add_column(&reader->flow, arena_copy(arena, name).ptr,
                        decimal_mark_join(reader->flow.task->decimal_mark, MARK_POINT));
    }
    rows->items += input->has_header;
    rows->count -= input->has_header;
}

/* A bad cell well below the header is reported only in its turn: `first` may stop short of it. */
static Status read_head(SheetReader *reader, Error *err) {
    Arena *arena = task_new_arena(reader->flow.task);
    SheetRows *rows = &reader->first_rows;
    Str piece;
    do {
        const ArenaMark mark = arena_mark(arena);
        const size_t count = rows->count;
        TRY(take_piece(reader, arena, &piece, err));
        reader->first_status = read_piece(reader, piece, &reader->place, rows, arena, &reader->first_failure);
        if (rows->count == count) arena_release(arena, mark);
    } while (piece.len && reader->first_status == OK && rows->count <= MOST_TITLE_ROWS + SAMPLE_ROWS);
    if (reader->first_status != OK && rows->count <= MOST_TITLE_ROWS)
        return *err = reader->first_failure, FAILED;
    reader->flow.schema.is_open = !rows->count;
    if (!rows->count) return check_closed(reader, err);
    if (reader->input.has_header && !reader->input.has_top) TRY(pass_title(reader, rows, err));
    if (reader->input.has_header)
        reader->flow.schema.hint = arena_printf(
            arena,
            "The header is taken from row %zu of the sheet \"%s\"; start_row and sheet choose another.",
            rows->items[0].number, reader->workbook.sheet_name);
    add_columns(reader, rows);
    return OK;
}

static void close_reader(void *subject) {
    SheetReader *reader = subject;
    source_close(reader->part);
    xlsx_workbook_close(&reader->workbook);
}

Status sheet_reader_new(Task *task, const char *name, ByteSource *file, const SheetInput *input, Flow **flow,
                        Error *err) {
    static const FlowClass class = {.run = run_reader};
    SheetReader *reader = FLOW_NEW(SheetReader, task, &class, name, NULL);
    *flow = &reader->flow;
    reader->flow.verb = "read";
    reader->input = *input;
    reader->rejected.limit = input->reject_limit;
    task_defer(task, close_reader, reader);
    uint64_t size_bytes;
    TRY(xlsx_workbook_open(&reader->workbook, file, input->sheet, task_limit_for_whole(task), err));
    TRY(package_open_part(&reader->workbook.package, reader->workbook.sheet_path, &reader->part, &size_bytes,
                          err));
    task->expected_bytes += size_bytes;
    return read_head(reader, err);
}
