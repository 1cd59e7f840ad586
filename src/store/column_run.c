#include "store/column_run.h"

#include "flow/piece.h"
#include "format/parquet/packing.h"
#include "store/detection.h"

RunView run_view_new(RunForm form, size_t count, Arena *arena) {
    return (RunView){form, count, ARENA_ARRAY(arena, int64_t, count + UNPACK_SURPLUS),
                     arena_zeroed(arena, count)};
}

RunView run_view_of_cells(const Str *cells, size_t count, Arena *arena) {
    const Piece piece = piece_of(cells, count);
    uint32_t *lengths = ARENA_ARRAY(arena, uint32_t, count), blanks = 0;
    char *to = arena_alloc(arena, piece.bytes);
    const Str text = {to, piece.bytes};
    for (size_t row = 0; row < count; row++) {
        blanks |= (lengths[row] = (uint32_t)cells[row].len) - 1;
        to = piece_copy(to, &piece, row);
    }
    return (RunView){RUN_TEXT,
                     count,
                     .lengths = lengths,
                     .text = text,
                     .may_have_gaps = blanks == UINT32_MAX || !text_is_ascii(text),
                     .cells = cells,
                     .cell_bytes = piece.bytes};
}

RunView run_view_as_text(RunView view, StringPool *pool, Arena *arena) {
    size_t pooled_count;
    const Str *pooled = view.form == RUN_POOLED ? string_pool_list(pool, &pooled_count, arena) : NULL;
    Str *cells = ARENA_ARRAY(arena, Str, view.row_count);
    for (size_t row = 0; row < view.row_count; row++)
        cells[row] =
            pooled ? pooled[view.numbers[row]] : numeral_print(view.words[row], view.states[row], arena);
    return run_view_of_cells(cells, view.row_count, arena);
}

static void *add_items(Buffer *to, void *items, size_t bytes) {
    buffer_add(to, (Str){items, bytes});
    return (char *)items + bytes;
}

static void move_rows(ColumnRun *run, RunView *view, size_t count) {
    if (view->form == RUN_TEXT) {
        size_t len = count == view->row_count ? view->text.len : 0;
        for (size_t row = 0; count < view->row_count && row < count; row++) len += view->lengths[row];
        view->lengths = add_items(&run->items, view->lengths, count * sizeof *view->lengths);
        buffer_add(&run->extras, (Str){view->text.ptr, len});
        view->text = str_skip(view->text, len);
    } else if (view->form == RUN_POOLED) {
        view->numbers = add_items(&run->items, view->numbers, count * sizeof *view->numbers);
    } else {
        view->words = add_items(&run->items, view->words, count * sizeof *view->words);
        view->states = add_items(&run->extras, view->states, count);
    }
    run->form = view->form;
    run->row_count += count;
    run->may_have_gaps |= view->may_have_gaps;
    view->row_count -= count;
    if (!view->cells) return;
    for (size_t row = 0; view->row_count && row < count; row++) view->cell_bytes -= view->cells[row].len;
    view->cells += count;
}

void column_run_take(ColumnRun *run, RunView *view, size_t count, StringPool *pool, Arena *scratch) {
    const bool differs = run->row_count && run->form != view->form;
    if (differs && run->form != RUN_TEXT) {
        const ArenaMark mark = arena_mark(scratch);
        RunView held = run_view_as_text(column_run_view(run), pool, scratch);
        column_run_empty(run);
        move_rows(run, &held, held.row_count);
        arena_release(scratch, mark);
    }
    if (differs && view->form != RUN_TEXT) *view = run_view_of_cells(view->cells, view->row_count, scratch);
    move_rows(run, view, count);
}

RunView column_run_view(const ColumnRun *run) {
    void *items = run->items.data;
    return (RunView){run->form,
                     run->row_count,
                     items,
                     (uint8_t *)run->extras.data,
                     items,
                     items,
                     buffer_text(&run->extras),
                     run->may_have_gaps};
}

void column_run_empty(ColumnRun *run) {
    run->row_count = run->items.len = run->extras.len = 0;
    run->may_have_gaps = false;
}

void column_run_free(ColumnRun *run) {
    buffer_free(&run->items);
    buffer_free(&run->extras);
}
