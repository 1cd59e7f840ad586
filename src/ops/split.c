/* Each worker groups its batch's rows by file and formats them, which gives a piece of text for each file.
 *
 * As many files as can stay open get their pieces at once, in turn. The pieces of any further ones go to the
 * sorter, keyed by the file's number. Reading it then yields those files one after another. So each file is
 * opened once and written in large steps, however many there are and in whatever order their rows come. */
#include "ops/split.h"

#include "ops/key_table.h"
#include "ops/sorter.h"
#include "ops/split_files.h"

/* Pieces shorter than this, on average, are not worth a call to the writer each. */
#define SHORT_PIECE_ROWS 16
#define PREFETCH_RECORDS 8

/* The rows of one batch for one file. */
typedef struct {
    uint32_t file, first, end; /* in the grouped rows */
    size_t end_byte;           /* in the text */
} Piece;

typedef struct {
    Piece *items;
    size_t count;
    uint32_t *rows; /* of the batch, piece after piece */
} Pieces;

typedef struct {
    Buffer *text;
    Buffer *piece_of_file; /* a u32 for each: one more than its piece in this batch, or 0 */
    Positions positions;
} Share;

typedef struct {
    Flow flow;
    SplitPlan plan;
    Share **shares; /* by worker */
    Sorter *sorter;

    Turn naming_turn;
    KeyTable by_value, by_path; /* the payload is the file's number */
    Arena *arena;
    SplitFiles files;
    size_t direct_count; /* the files before this one stay open */

    Turn writing_turn;
    OpenFiles *open;
} Split;

static Status number_value(Split *split, Str value, char *number, Arena *scratch, Error *err) {
    SplitFile file = {0};
    TRY(split->plan.name_file(split->plan.context, value, scratch, &file, err));
    Str path = str_of(file.path);
    char *known;
    uint32_t added;
    if (key_table_add(&split->by_path, &path, 1, &known, &added)) {
        store32(known, (uint32_t)split->files.count);
        LIST_PUSH(
            split->arena, split->files,
            (SplitFile){arena_copy(split->arena, path).ptr, arena_copy(split->arena, str_of(file.name)).ptr});
    }
    store32(number, load32(known));
    return OK;
}

/* In turn, so that files are numbered in order of first use. A failure leaves *count at the rows
 * before it. */
static Status number_rows(Split *split, const Batch *batch, const Str *values, uint32_t *numbers,
                          size_t *count, Error *err) {
    Arena *arena = batch_arena(batch);
    char **payloads = ARENA_ARRAY(arena, char *, *count);
    uint32_t *added = ARENA_ARRAY(arena, uint32_t, *count);
    Status status = OK;
    for (size_t i = 0, added_count = key_table_add(&split->by_value, values, *count, payloads, added);
         i < added_count && status == OK; i++) {
        status = number_value(split, values[added[i]], payloads[added[i]], arena, err);
        if (status != OK) *count = err->row = added[i];
    }
    for (size_t row = 0; row < *count; row++)
        split->files.items[numbers[row] = load32(payloads[row])].row_count++;
    return status;
}

/* A counting sort, which takes no time for the files that the batch does not use. */
static Pieces group_rows(Share *share, const uint32_t *numbers, size_t count, size_t file_count,
                         Arena *arena) {
    Buffer *known = share->piece_of_file;
    const size_t missing_bytes = file_count * sizeof(uint32_t) - known->len;
    memset(buffer_reserve(known, missing_bytes), 0, missing_bytes);
    known->len += missing_bytes;
    uint32_t *piece_of_file = (uint32_t *)(void *)known->data;
    Pieces pieces = {ARENA_ARRAY(arena, Piece, count), 0, ARENA_ARRAY(arena, uint32_t, count)};
    for (size_t row = 0; row < count; row++) {
        if (!piece_of_file[numbers[row]]) {
            pieces.items[pieces.count] = (Piece){numbers[row]};
            piece_of_file[numbers[row]] = (uint32_t)++pieces.count;
        }
        pieces.items[piece_of_file[numbers[row]] - 1].end++;
    }
    for (uint32_t i = 0, first = 0; i < pieces.count; i++) {
        const uint32_t size = pieces.items[i].end;
        pieces.items[i].first = pieces.items[i].end = first;
        first += size;
    }
    for (size_t row = 0; row < count; row++)
        pieces.rows[pieces.items[piece_of_file[numbers[row]] - 1].end++] = (uint32_t)row;
    for (size_t i = 0; i < pieces.count; i++) piece_of_file[pieces.items[i].file] = 0;
    return pieces;
}

static Status format_rows(const Split *split, const Batch *batch, const uint32_t *rows, size_t count,
                          Buffer *text, Error *err) {
    ArenaMark mark = arena_mark(batch_arena(batch));
    const Batch picked = batch_pick(batch, rows, count);
    Status status = split->plan.writer->add_rows(split->plan.writer, &picked, text, err);
    if (status == FAILED && err->row != NO_ROW) err->row = rows[err->row];
    arena_release(batch_arena(batch), mark);
    return status;
}

/* Finds where the pieces end in the text of them all. Every row ends with a line end, so this is right if the
 * text holds no other. */
static bool cut_at_line_ends(Str text, char line_end, Pieces pieces) {
    const char *at = text.ptr;
    FOR_EACH (piece, pieces) {
        for (size_t row = piece->first; row < piece->end; row++) {
            at = memchr(at, line_end, (size_t)(str_end(text) - at));
            if (!at++) return false;
        }
        piece->end_byte = (size_t)(at - text.ptr);
    }
    return at == str_end(text);
}

static Status format_pieces(const Split *split, const Batch *batch, Pieces pieces, Buffer *text, Error *err) {
    const Str newline = split->plan.writer->newline;
    text->len = 0;
    if (newline.len && batch->row_count < SHORT_PIECE_ROWS * pieces.count) {
        TRY(format_rows(split, batch, pieces.rows, batch->row_count, text, err));
        if (cut_at_line_ends(buffer_text(text), newline.ptr[newline.len - 1], pieces)) return OK;
        text->len = 0;
    }
    FOR_EACH (piece, pieces) {
        TRY(format_rows(split, batch, pieces.rows + piece->first, piece->end - piece->first, text, err));
        piece->end_byte = text->len;
    }
    return OK;
}

/* Formats rows only to find the first that cannot be written. */
static Status try_batch(Flow *self, Batch *batch, Error *err) {
    const Split *split = (Split *)self;
    RowWriter *writer = split->plan.writer;
    return writer->add_rows(writer, batch, split->shares[batch->worker->index]->text, err) == OK
               ? OK
               : flow_fail_at_earliest_row(self, batch, try_batch, err);
}

static Str piece_text(const Buffer *text, const Piece *pieces, size_t index) {
    return str_between(text->data + (index ? pieces[index - 1].end_byte : 0),
                       text->data + pieces[index].end_byte);
}

/* Those of the files from `first_file` on. */
static Status sort_pieces(Split *split, const Batch *batch, Pieces pieces, size_t first_file, Error *err) {
    Worker *worker = batch->worker;
    Share *share = split->shares[worker->index];
    const uint64_t position = positions_take(&share->positions, batch);
    char *key = arena_alloc(&worker->arena, sizeof(uint32_t));
    for (size_t i = 0; i < pieces.count; i++) {
        if (pieces.items[i].file < first_file) continue;
        const Str text = piece_text(share->text, pieces.items, i);
        store32(key, __builtin_bswap32(pieces.items[i].file));
        char *to =
            sorter_begin_record(split->sorter, worker, (Str){key, sizeof(uint32_t)}, position + i, text.len);
        sorter_end_record(split->sorter, worker, copy_padded(to, text));
    }
    return sorter_relieve(split->sorter, worker, err);
}

static Status add_batch(Flow *self, Batch *batch, Error *err) {
    Split *split = (Split *)self;
    Worker *worker = batch->worker;
    Share *share = split->shares[worker->index];
    const Str *values = batch_text(batch, split->plan.column);
    uint32_t *numbers = ARENA_ARRAY(&worker->arena, uint32_t, batch->row_count);
    size_t count = batch->row_count;

    TRY(turn_enter(&split->naming_turn, worker));
    if (number_rows(split, batch, values, numbers, &count, err) != OK)
        return flow_fail_at_earliest_row(self, batch, try_batch, err);
    if (split->files.count <= open_files_capacity(split->open)) split->direct_count = split->files.count;
    const size_t file_count = split->files.count, direct_count = split->direct_count;
    /* A later batch may move the list, but leaves it behind in the arena, and changes no name. */
    const SplitFile *files = split->files.items;
    turn_leave(&split->naming_turn, worker, batch->has_more);

    const Pieces pieces = group_rows(share, numbers, count, file_count, &worker->arena);
    if (format_pieces(split, batch, pieces, share->text, err) != OK)
        return flow_fail_at_earliest_row(self, batch, try_batch, err);
    TRY(sort_pieces(split, batch, pieces, direct_count, err));

    TRY(turn_enter(&split->writing_turn, worker));
    for (size_t i = 0; i < pieces.count && direct_count; i++) {
        const uint32_t file = pieces.items[i].file;
        if (file < direct_count)
            TRY(open_files_write(split->open, file, &files[file], piece_text(share->text, pieces.items, i),
                                 err));
    }
    turn_leave(&split->writing_turn, worker, batch->has_more);
    return OK;
}

static Status write_range(void *context, Worker *worker, size_t range, Error *err) {
    Split *split = context;
    Buffer *text = split->shares[worker->index]->text;
    RecordList records;
    TRY(sorter_read(split->sorter, worker, range, &records, err));
    LIST(Piece) joined = {0};
    text->len = 0;
    for (size_t i = 0; i < records.count; i++) {
        __builtin_prefetch(records.items[MIN(i + PREFETCH_RECORDS, records.count - 1)] + CACHE_LINE_BYTES);
        const uint32_t file = __builtin_bswap32(load32(record_key(records.items[i]).ptr));
        if (!joined.count || joined.items[joined.count - 1].file != file)
            LIST_PUSH(&worker->arena, joined, (Piece){file});
        buffer_add(text, record_payload(records.items[i]));
        joined.items[joined.count - 1].end_byte = text->len;
    }
    TRY(turn_enter(&split->writing_turn, worker));
    for (size_t i = 0; i < joined.count; i++)
        TRY(open_files_write(split->open, open_files_capacity(split->open),
                             &split->files.items[joined.items[i].file], piece_text(text, joined.items, i),
                             err));
    turn_leave(&split->writing_turn, worker, false);
    return OK;
}

static Split *split_new(Flow *self, const SplitPlan *plan) {
    static const FlowClass class = {.take = add_batch};
    Task *task = self->task;
    Split *split = FLOW_NEW(Split, task, &class, self->name, self->input);
    split->plan = *plan;
    split->arena = task_new_arena(task);
    split->sorter = sorter_new(&split->flow, (SorterOptions){0});
    split->shares = (Share **)task_per_worker(task, sizeof(Share));
    for (size_t i = 0; i < task->session->thread_count; i++)
        *split->shares[i] = (Share){task_new_buffer(task), task_new_buffer(task)};
    KeyTable *tables[] = {&split->by_value, &split->by_path};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        key_table_init(tables[i], sizeof(uint64_t));
        task_defer(task, key_table_clear, tables[i]);
    }
    split->open = open_files_new(task, plan);
    return split;
}

Status split_write(Flow *self, const SplitPlan *plan, SplitFiles *files, Error *err) {
    Split *split = split_new(self, plan);
    size_t range_count;
    TRY(flow_run(&split->flow, err));
    TRY(sorter_finish(split->sorter, &range_count, err));
    TRY(pipeline_run_each(self, range_count, write_range, split, err));
    sorter_release(split->sorter);
    *files = split->files;
    for (size_t i = 0; i < files->count; i++) self->row_count += files->items[i].row_count;
    return open_files_finish(split->open, err);
}
