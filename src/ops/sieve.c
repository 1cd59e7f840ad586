#include "ops/sieve.h"

#include "flow/pipeline.h"
#include "format/delimited_writer.h"

/* A batch that has a bad row is tried again in pieces of this size, which bounds the work for each. */
#define PIECE_ROWS 32

typedef struct {
    Flow flow;
    Trial *trial;
    void *context;
    Turn turn;
    RejectCount rejected;
    uint64_t row_count;
} Sieve;

/* Gives each bad row among rows[0, count) its reason. */
static void sift_piece(const Sieve *sieve, const Batch *batch, uint32_t *rows, size_t count,
                       const char **reasons) {
    Error err;
    while (count) {
        Batch piece = batch_pick(batch, rows, count);
        if (sieve->trial(sieve->context, &piece, &err) == OK) return;
        if (err.is_bad_cell) reasons[rows[err.row]] = arena_copy(batch_arena(batch), str_of(err.message)).ptr;
        rows[err.row] = rows[--count];
    }
}

static Status set_aside(Sieve *sieve, const Batch *batch, size_t row, const char *reason, Error *err) {
    Str *cells = ARENA_ARRAY(batch_arena(batch), Str, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++) cells[i] = batch_text(batch, i)[row];
    Buffer line = {0};
    DelimitedStyle style = delimited_style_default();
    delimited_add_row(&style, cells, batch->column_count, &line);
    Reject reject = {sieve->flow.name, .reason = reason, .text = {line.data, line.len - style.newline.len},
                     .counts_rows = true};
    reject.line = batch_source_row(batch, row, &reject.file);
    Status status = reject_set_aside(sieve->flow.task, &reject, &sieve->rejected, err);
    buffer_free(&line);
    return status;
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Sieve *sieve = (Sieve *)self;
    const size_t count = batch->row_count;
    const char **reasons = NULL;
    if (count && sieve->trial(sieve->context, batch, err) != OK) {
        reasons = ARENA_ZEROED(batch_arena(batch), const char *, count);
        for (size_t first = 0; first < count; first += PIECE_ROWS) {
            uint32_t rows[PIECE_ROWS];
            for (size_t i = 0; i < PIECE_ROWS; i++) rows[i] = (uint32_t)(first + i);
            sift_piece(sieve, batch, rows, MIN(PIECE_ROWS, count - first), reasons);
        }
    }
    TRY(turn_enter(&sieve->turn, batch->worker));
    sieve->row_count += count;
    for (size_t row = 0; reasons && row < count; row++)
        if (reasons[row]) TRY(set_aside(sieve, batch, row, reasons[row], err));
    turn_leave(&sieve->turn, batch->worker, batch->has_more);
    if (!reasons) return flow_emit(self, batch, err);

    uint8_t *is_good = ARENA_ARRAY(batch_arena(batch), uint8_t, count);
    for (size_t row = 0; row < count; row++) is_good[row] = !reasons[row];
    Batch kept = batch_keep(batch, is_good, true);
    return flow_emit(self, &kept, err);
}

static Status run(Flow *self, Error *err) {
    Sieve *sieve = (Sieve *)self;
    TRY(flow_pull(self, self->input, take_batch, err));
    return reject_check_limit(self->task, &sieve->rejected, sieve->row_count, err);
}

Flow *sieve_new(Flow *input, const char *name, Trial *trial, void *context, RejectLimit limit) {
    static const FlowClass class = {.run = run};
    Sieve *sieve = FLOW_NEW(Sieve, input->task, &class, name, input);
    sieve->trial = trial;
    sieve->context = context;
    sieve->rejected.limit = limit;
    flow_pass_all(&sieve->flow, input);
    flow_need_all(input); /* a row is saved whole */
    return &sieve->flow;
}
