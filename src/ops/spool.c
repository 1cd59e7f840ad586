#include "ops/spool.h"

#include "flow/pipeline.h"
#include "io/spill_file.h"
#include "ops/packed_rows.h"

/* One batch's packed rows. */
typedef struct {
    const char *bytes; /* NULL if they are on disk */
    SpillExtent extent;
    size_t row_count;
    uint64_t rows_before;
} Block;

typedef struct {
    Buffer *packed;
    Arena *kept;
} Keeper;

struct Spool {
    Flow flow;
    bool is_filled;
    size_t readers_left; /* that have not finished */
    Indexes columns;
    Keeper *keepers; /* by worker */
    SpillFile file;
    Turn turn;
    Arena *list_arena;
    LIST(Block) blocks;
    uint64_t row_count;
};

typedef struct {
    Flow flow;
    Spool *spool;
} SpoolReader;

static Status store_batch(Flow *self, Batch *batch, Error *err) {
    Spool *spool = (Spool *)self;
    const Keeper *keeper = &spool->keepers[batch->worker->index];
    Packer packer = packer_of(batch, &spool->columns);
    keeper->packed->len = 0;
    packer_add_all(&packer, batch->row_count, keeper->packed);
    Block block = {.row_count = batch->row_count};
    if (task_is_short_of_memory(self->task, 0))
        TRY(spill_file_write(&spool->file, buffer_text(keeper->packed), &block.extent, err));
    else
        block.bytes = arena_copy(keeper->kept, buffer_text(keeper->packed)).ptr;

    TRY(turn_enter(&spool->turn, batch->worker));
    block.rows_before = spool->row_count;
    spool->row_count += block.row_count;
    if (block.row_count) LIST_PUSH(spool->list_arena, spool->blocks, block);
    turn_leave(&spool->turn, batch->worker, batch->has_more);
    return OK;
}

static Status fill(Spool *spool, Error *err) {
    Flow *input = spool->flow.input;
    Task *task = input->task;
    /* A reader that runs while the plan is being bound cannot know what the later ones will need. */
    if (task->is_binding) flow_need_all(input);
    spool->is_filled = true;
    spool->columns = flow_needed_columns(input);
    spool->list_arena = task_new_arena(task);
    spool->keepers = ARENA_ARRAY(&task->arena, Keeper, task->session->thread_count);
    for (size_t i = 0; i < task->session->thread_count; i++)
        spool->keepers[i] = (Keeper){task_new_buffer(task), task_new_arena(task)};
    return flow_pull(&spool->flow, input, store_batch, err);
}

static Status emit_block(void *context, Worker *worker, size_t index, Error *err) {
    Flow *self = context;
    Spool *spool = ((SpoolReader *)self)->spool;
    const Block *block = &spool->blocks.items[index];
    const char *bytes = block->bytes;
    if (!bytes) {
        char *read = arena_alloc(&worker->arena, block->extent.len);
        TRY(spill_file_read(&spool->file, block->extent, read, err));
        bytes = read;
    }
    Batch batch = flow_new_batch(self, worker, block->row_count, block->rows_before);
    packed_rows_unpack(packed_rows_locate(bytes, block->row_count, &worker->arena), &spool->columns, &batch);
    return flow_emit(self, &batch, err);
}

static void close_file(void *file) {
    spill_file_close(file);
}

static Status run_reader(Flow *self, Error *err) {
    Spool *spool = ((SpoolReader *)self)->spool;
    if (!spool->is_filled) TRY(fill(spool, err));
    Status status = pipeline_run_each(self, spool->blocks.count, emit_block, self, err);
    if (--spool->readers_left > 0) return status;
    for (size_t i = 0; i < self->task->session->thread_count; i++) arena_free(spool->keepers[i].kept);
    spill_file_close(&spool->file);
    return status;
}

Spool *spool_new(Flow *input, size_t reader_count) {
    static const FlowClass class = {.take = store_batch};
    Spool *spool = FLOW_NEW(Spool, input->task, &class, input->name, input);
    spool->readers_left = reader_count;
    spill_file_init(&spool->file, NULL);
    task_defer(input->task, close_file, &spool->file);
    return spool;
}

Flow *spool_new_reader(Spool *spool) {
    static const FlowClass class = {.run = run_reader};
    Flow *input = spool->flow.input;
    SpoolReader *reader = FLOW_NEW(SpoolReader, input->task, &class, input->name, input);
    reader->spool = spool;
    flow_pass_all(&reader->flow, input);
    return &reader->flow;
}
