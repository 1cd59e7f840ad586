#include "store/table_writer.h"

#include "flow/pipeline.h"
#include "io/spill_file.h"
#include "store/run_chunk.h"
#include "store/run_intake.h"

/* Enough rows for a dictionary to pay, and few enough that a group for each worker fits in memory. */
#define GROUP_ROWS ((size_t)1 << 17)
#define GROUP_BYTES (32 * MIB)
/* What a cell counts as, beside its text. */
#define CELL_BYTES 8
#define MOST_POOL_BYTES (4 * MIB)

typedef struct Group {
    size_t number, row_count, size_bytes;
    ColumnRun *runs;
    struct Group *next_spare;
} Group;

/* One column of a row group. */
typedef struct {
    EncodedChunk chunk; /* with numerals, only the bytes */
    bool is_numerals;
} Part;

/* A row group that is ready but for its turn. */
typedef struct {
    size_t row_count, size_bytes;
    Part *parts;
    char *bytes; /* those of all the parts, padded; NULL once they are spilled or written */
    SpillExtent spilled;
} EncodedGroup;

/* What a worker keeps from one row group to the next. */
typedef struct {
    ChunkEncoder encoder;
    Buffer bytes; /* of the group in hand */
    Arena scratch, held;
    Evidence *evidence;
    uint64_t *unknown_counts;
} Bench;

typedef struct {
    Flow flow;
    Flow *output;
    TableWriting table;
    size_t width;
    bool holds_groups;
    Intake *intakes; /* by column */
    Bench **benches; /* by worker */
    SpillFile spill;

    Turn turn; /* guards the next two */
    Group *open;
    size_t group_count;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t group_written;
    size_t written_count;
    bool has_failed;
    Group *spare;
    LIST(EncodedGroup) held;
    Arena arena;
} Writer;

static Group *group_new(Writer *writer) {
    pthread_mutex_lock(&writer->lock);
    Group *group = writer->spare;
    if (group) {
        writer->spare = group->next_spare;
    } else {
        group = ARENA_NEW(&writer->arena, Group);
        group->runs = ARENA_ZEROED(&writer->arena, ColumnRun, writer->width);
    }
    *group = (Group){.number = writer->group_count++, .runs = group->runs};
    LIST_PUSH(&writer->arena, writer->held, (EncodedGroup){0});
    pthread_mutex_unlock(&writer->lock);
    return group;
}

static void group_release(Writer *writer, Group *group) {
    for (size_t i = 0; i < writer->width; i++) column_run_empty(&group->runs[i]);
    pthread_mutex_lock(&writer->lock);
    group->next_spare = writer->spare;
    writer->spare = group;
    pthread_mutex_unlock(&writer->lock);
}

/* Adds the chunk to bench->bytes. */
static EncodedChunk encode(const Writer *writer, Bench *bench, RunView view, size_t group, size_t column,
                           Arena *arena) {
    const ChunkValues values =
        run_view_to_chunk(view, writer->table.columns[column].type.type, &writer->intakes[column].pool,
                          &bench->scratch, &bench->unknown_counts[column]);
    const EncodedChunk chunk =
        chunk_encode(&bench->encoder, &values, writer->table.layout, group, column, &bench->bytes, arena);
    arena_reset(&bench->scratch);
    return chunk;
}

/* The parts go in the arena, and their bytes in bench->bytes. */
static Part *make_parts(const Writer *writer, Bench *bench, const Group *group, Arena *arena) {
    Part *parts = ARENA_ZEROED(arena, Part, writer->width);
    bench->bytes.len = 0;
    for (size_t i = 0; i < writer->width; i++) {
        const RunView view = column_run_view(&group->runs[i]);
        const size_t start = bench->bytes.len;
        parts[i].is_numerals = view.form == RUN_NUMERALS;
        if (parts[i].is_numerals)
            run_view_pack_numerals(view, &bench->bytes);
        else
            parts[i].chunk = encode(writer, bench, view, group->number, i, arena);
        parts[i].chunk.bytes.len = bench->bytes.len - start;
    }
    return parts;
}

static void point_parts_at(const Writer *writer, Part *parts, const char *bytes) {
    for (size_t i = 0; i < writer->width; bytes += parts[i++].chunk.bytes.len)
        parts[i].chunk.bytes.ptr = bytes;
}

static Status write_parts(const Writer *writer, size_t group, const Part *parts, Error *err) {
    for (size_t i = 0; i < writer->width; i++)
        TRY(parquet_writer_add_chunk(writer->table.file, group, i, &parts[i].chunk, err));
    return OK;
}

/* The groups before this one are with workers that wait for nothing else, so the wait ends. */
static Status write_group(Writer *writer, const Group *group, Worker *worker, Error *err) {
    const ArenaMark mark = arena_mark(&worker->arena);
    Bench *bench = writer->benches[worker->index];
    Part *parts = make_parts(writer, bench, group, &worker->arena);
    point_parts_at(writer, parts, bench->bytes.data);
    pthread_mutex_lock(&writer->lock);
    while (writer->written_count != group->number) pthread_cond_wait(&writer->group_written, &writer->lock);
    const bool has_failed = writer->has_failed;
    pthread_mutex_unlock(&writer->lock);

    const Status status = has_failed ? ENOUGH : write_parts(writer, group->number, parts, err);
    pthread_mutex_lock(&writer->lock);
    writer->written_count++;
    writer->has_failed = status != OK;
    pthread_cond_broadcast(&writer->group_written);
    pthread_mutex_unlock(&writer->lock);
    arena_release(&worker->arena, mark);
    return status;
}

static Status hold_group(Writer *writer, const Group *group, Worker *worker, Error *err) {
    Bench *bench = writer->benches[worker->index];
    const Task *task = writer->flow.task;
    EncodedGroup held = {group->row_count, .parts = make_parts(writer, bench, group, &bench->held)};
    held.size_bytes = bench->bytes.len + PADDING;
    /* Every worker may yet need room for a group. */
    if (task_is_short_of_memory(task, held.size_bytes + task->session->thread_count * group->size_bytes))
        TRY(spill_file_write(&writer->spill, buffer_text(&bench->bytes), &held.spilled, err));
    else
        held.bytes = memcpy(memory_alloc(held.size_bytes), bench->bytes.data, bench->bytes.len);
    pthread_mutex_lock(&writer->lock);
    writer->held.items[group->number] = held;
    pthread_mutex_unlock(&writer->lock);
    return OK;
}

/* Does nothing if *group is NULL, and leaves it so. */
static Status close_group(Writer *writer, Group **group, Worker *worker, Error *err) {
    Group *full = *group;
    if (!full) return OK;
    *group = NULL;
    const Status status = (writer->holds_groups ? hold_group : write_group)(writer, full, worker, err);
    group_release(writer, full);
    return status;
}

static bool is_full(const Group *group) {
    return group->row_count == GROUP_ROWS || group->size_bytes >= GROUP_BYTES;
}

/* Moves rows from the views until they run out or the group is full. */
static void fill_group(const Writer *writer, Group *group, RunView *views, Arena *scratch) {
    size_t count = views[0].row_count, bytes = count * writer->width * CELL_BYTES;
    for (size_t i = 0; i < writer->width; i++) bytes += views[i].cell_bytes;
    if (group->row_count + count <= GROUP_ROWS && group->size_bytes + bytes < GROUP_BYTES) {
        group->row_count += count;
        group->size_bytes += bytes;
    } else {
        for (count = 0; count < views[0].row_count && !is_full(group); count++, group->row_count++)
            for (size_t i = 0; i < writer->width; i++)
                group->size_bytes += CELL_BYTES + (views[i].cells ? views[i].cells[count].len : 0);
    }
    for (size_t i = 0; i < writer->width; i++)
        column_run_take(&group->runs[i], &views[i], count, &writer->intakes[i].pool, scratch);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Writer *writer = (Writer *)self;
    Arena *arena = batch_arena(batch);
    RunView *views = ARENA_ZEROED(arena, RunView, writer->width + 1);
    Evidence *evidence = writer->benches[batch->worker->index]->evidence;
    for (size_t i = 0; i < writer->width && batch->row_count; i++)
        if (intake_view(&writer->intakes[i], &batch->columns[writer->table.columns[i].source],
                        batch->row_count, &evidence[i], arena, &views[i], err) != OK)
            return flow_fail_at_earliest_row(self, batch, take_batch, err);
    writer->output->row_count += batch->row_count;

    TRY(turn_enter(&writer->turn, batch->worker));
    Group *full = NULL;
    while (views[0].row_count) {
        if (!writer->open) writer->open = group_new(writer);
        fill_group(writer, writer->open, views, arena);
        if (!is_full(writer->open)) break;
        TRY(close_group(writer, &full, batch->worker, err));
        full = writer->open;
        writer->open = NULL;
        /* Keeping the turn stops the others from filling more groups. */
        if (task_is_short_of_memory(self->task, 2 * full->size_bytes))
            TRY(close_group(writer, &full, batch->worker, err));
    }
    turn_leave(&writer->turn, batch->worker, batch->has_more);
    return close_group(writer, &full, batch->worker, err);
}

static Status write_held_group(void *context, Worker *worker, size_t number, Error *err) {
    Writer *writer = context;
    Bench *bench = writer->benches[worker->index];
    EncodedGroup *group = &writer->held.items[number];
    char *bytes = group->bytes ? group->bytes : arena_alloc(&worker->arena, group->spilled.len);
    if (!group->bytes) TRY(spill_file_read(&writer->spill, group->spilled, bytes, err));
    point_parts_at(writer, group->parts, bytes);
    for (size_t i = 0; i < writer->width; i++) {
        Part *part = &group->parts[i];
        if (!part->is_numerals) continue;
        const TableColumn *column = &writer->table.columns[i];
        RunView view;
        TRY(run_view_of_numerals(part->chunk.bytes, group->row_count, &column->type, &bench->scratch, &view,
                                 err));
        bench->bytes.len = 0;
        part->chunk = encode(writer, bench, view, number, i, &worker->arena);
        part->chunk.bytes = arena_copy(&worker->arena, part->chunk.bytes);
    }
    TRY(turn_enter(&writer->turn, worker));
    TRY(write_parts(writer, number, group->parts, err));
    turn_leave(&writer->turn, worker, false);
    memory_free(group->bytes, group->size_bytes);
    group->bytes = NULL;
    return OK;
}

static Status settle_types(Writer *writer, Error *err) {
    for (size_t i = 0; i < writer->width; i++) {
        TableColumn *column = &writer->table.columns[i];
        if (!type_is_undecided(column->type.type)) continue;
        Evidence all = {0};
        for (size_t worker = 0; worker < writer->flow.task->session->thread_count; worker++)
            evidence_merge(&all, &writer->benches[worker]->evidence[i]);
        TRY(evidence_settle(&all, flow_field(writer->table.rows, column->source), &column->type, err));
    }
    return OK;
}

static Status write_all(Writer *writer, Error *err) {
    TRY(flow_run(&writer->flow, err));
    TRY(close_group(writer, &writer->open, &writer->flow.task->workers[0], err));
    if (!writer->holds_groups) return OK;
    TRY(settle_types(writer, err));
    return pipeline_run_each(writer->output, writer->group_count, write_held_group, writer, err);
}

static void writer_free(Writer *writer) {
    if (writer->open) group_release(writer, writer->open);
    for (Group *group = writer->spare; group; group = group->next_spare) {
        for (size_t i = 0; i < writer->width; i++) {
            buffer_free(&group->runs[i].items);
            buffer_free(&group->runs[i].extras);
        }
    }
    for (size_t i = 0; i < writer->flow.task->session->thread_count; i++) {
        Bench *bench = writer->benches[i];
        chunk_encoder_free(&bench->encoder);
        buffer_free(&bench->bytes);
        arena_free(&bench->scratch);
        arena_free(&bench->held);
    }
    for (size_t i = 0; i < writer->held.count; i++)
        memory_free(writer->held.items[i].bytes, writer->held.items[i].size_bytes);
    for (size_t i = 0; i < writer->width; i++) string_pool_free(&writer->intakes[i].pool);
    spill_file_close(&writer->spill);
    arena_free(&writer->arena);
}

Status table_write(Flow *output, const TableWriting *writing, Error *err) {
    static const FlowClass class = {.take = take_batch};
    Task *task = output->task;
    const size_t width = writing->file->column_count, thread_count = task->session->thread_count;
    Writer *writer = FLOW_NEW(Writer, task, &class, output->name, writing->rows);
    writer->output = output;
    writer->table = *writing;
    writer->width = width;
    writer->intakes = ARENA_ARRAY(&writer->arena, Intake, width);
    for (size_t i = 0; i < width; i++) {
        const TableColumn *column = &writing->columns[i];
        intake_init(&writer->intakes[i], column->name, &column->type,
                    flow_field(writing->rows, column->source)->notation->mark,
                    MIN(task->session->memory_limit_bytes / 16 / width, MOST_POOL_BYTES));
        writer->holds_groups |= type_is_undecided(column->type.type);
    }
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->group_written, NULL);
    spill_file_init(&writer->spill, writing->temp_directory);
    writer->benches = (Bench **)task_per_worker(task, sizeof(Bench));
    void **evidence = task_per_worker(task, width * sizeof(Evidence));
    void **unknown_counts = task_per_worker(task, width * sizeof(uint64_t));
    for (size_t i = 0; i < thread_count; i++)
        *writer->benches[i] = (Bench){.evidence = evidence[i], .unknown_counts = unknown_counts[i]};

    const Status status = write_all(writer, err);
    for (size_t worker = 0; worker < thread_count; worker++)
        for (size_t i = 0; i < width; i++)
            writing->columns[i].unknown_count += writer->benches[worker]->unknown_counts[i];
    writer_free(writer);
    return status;
}
