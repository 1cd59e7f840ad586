#include "store/table_writer.h"

#include "flow/pipeline.h"
#include "store/group_writer.h"

/* Enough rows for a dictionary to pay, and few enough that a group for each worker fits in memory. */
#define GROUP_ROWS ((size_t)1 << 17)
#define GROUP_BYTES (32 * MIB)
/* What a cell counts as, beside its text. */
#define CELL_BYTES 8
#define MOST_POOL_BYTES (4 * MIB)

typedef struct Group {
    RowGroupRuns rows;
    struct Group *next_spare;
} Group;

typedef struct {
    Flow flow;
    Flow *output;
    TableWriting table;
    size_t width;
    Intake *intakes; /* by column */
    GroupWriter *groups;

    Turn turn; /* guards the next three */
    Group *open;
    size_t group_count;
    Evidence *evidence; /* by column */

    pthread_mutex_t lock; /* guards the rest */
    Group *spare;
    Arena arena;
} Writer;

static Group *group_new(Writer *writer) {
    pthread_mutex_lock(&writer->lock);
    Group *group = writer->spare;
    if (group) {
        writer->spare = group->next_spare;
    } else {
        group = ARENA_NEW(&writer->arena, Group);
        group->rows.runs = ARENA_ZEROED(&writer->arena, ColumnRun, writer->width);
        group->rows.types = ARENA_ARRAY(&writer->arena, ColumnType, writer->width);
    }
    pthread_mutex_unlock(&writer->lock);
    group->rows = (RowGroupRuns){writer->group_count++, .runs = group->rows.runs, group->rows.types};
    return group;
}

static void group_release(Writer *writer, Group *group) {
    for (size_t i = 0; i < writer->width; i++) column_run_empty(&group->rows.runs[i]);
    pthread_mutex_lock(&writer->lock);
    group->next_spare = writer->spare;
    writer->spare = group;
    pthread_mutex_unlock(&writer->lock);
}

/* In turn. Gives the open group, or NULL, with the types that the rows so far suggest. */
static Group *end_open_group(Writer *writer) {
    Group *group = writer->open;
    writer->open = NULL;
    for (size_t i = 0; group && i < writer->width; i++) {
        ColumnType *type = &group->rows.types[i];
        *type = writer->table.columns[i].type;
        if (type_is_undecided(type->type))
            type->type = evidence_suggest(&writer->evidence[i], type->type, writer->intakes[i].mark);
    }
    return group;
}

/* Does nothing if *group is NULL, and leaves it so. */
static Status close_group(Writer *writer, Group **group, Worker *worker, Error *err) {
    Group *full = *group;
    if (!full) return OK;
    *group = NULL;
    const Status status = group_writer_add(writer->groups, &full->rows, worker, err);
    group_release(writer, full);
    return status;
}

static bool is_full(const RowGroupRuns *group) {
    return group->row_count == GROUP_ROWS || group->size_bytes >= GROUP_BYTES;
}

/* Moves rows from the views until they run out or the group is full. */
static void fill_group(const Writer *writer, RowGroupRuns *group, RunView *views, Arena *scratch) {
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
    Evidence *evidence = ARENA_ZEROED(arena, Evidence, writer->width);
    for (size_t i = 0; i < writer->width && batch->row_count; i++)
        if (intake_view(&writer->intakes[i], &batch->columns[writer->table.columns[i].source],
                        batch->row_count, &evidence[i], arena, &views[i], err) != OK)
            return flow_fail_at_earliest_row(self, batch, take_batch, err);
    writer->output->row_count += batch->row_count;

    TRY(turn_enter(&writer->turn, batch->worker));
    for (size_t i = 0; i < writer->width; i++) evidence_merge(&writer->evidence[i], &evidence[i]);
    Group *full = NULL;
    while (views[0].row_count) {
        if (!writer->open) writer->open = group_new(writer);
        fill_group(writer, &writer->open->rows, views, arena);
        if (!is_full(&writer->open->rows)) break;
        TRY(close_group(writer, &full, batch->worker, err));
        full = end_open_group(writer);
        /* Keeping the turn stops the others from filling more groups. */
        if (task_is_short_of_memory(self->task, 2 * full->rows.size_bytes))
            TRY(close_group(writer, &full, batch->worker, err));
    }
    turn_leave(&writer->turn, batch->worker, batch->has_more);
    return close_group(writer, &full, batch->worker, err);
}

static Status write_all(Writer *writer, Error *err) {
    TRY(flow_run(&writer->flow, err));
    Group *last = end_open_group(writer);
    TRY(close_group(writer, &last, &writer->flow.task->workers[0], err));
    for (size_t i = 0; i < writer->width; i++) {
        TableColumn *column = &writer->table.columns[i];
        if (type_is_undecided(column->type.type))
            TRY(evidence_settle(&writer->evidence[i], flow_field(writer->table.rows, column->source),
                                &column->type, err));
    }
    return group_writer_finish(writer->groups, err);
}

static void writer_free(Writer *writer) {
    if (writer->open) group_release(writer, writer->open);
    for (size_t i = 0; i < writer->width; i++) {
        for (Group *group = writer->spare; group; group = group->next_spare)
            column_run_free(&group->rows.runs[i]);
        string_pool_free(&writer->intakes[i].pool);
    }
    group_writer_free(writer->groups);
    arena_free(&writer->arena);
}

Status table_write(Flow *output, const TableWriting *writing, Error *err) {
    static const FlowClass class = {.take = take_batch};
    Task *task = output->task;
    const size_t width = writing->file->column_count;
    Writer *writer = FLOW_NEW(Writer, task, &class, output->name, writing->rows);
    writer->output = output;
    writer->table = *writing;
    writer->width = width;
    writer->evidence = ARENA_ZEROED(&writer->arena, Evidence, width);
    writer->intakes = ARENA_ARRAY(&writer->arena, Intake, width);
    for (size_t i = 0; i < width; i++) {
        const TableColumn *column = &writing->columns[i];
        intake_init(&writer->intakes[i], column->name, &column->type,
                    flow_field(writing->rows, column->source)->notation->mark,
                    MIN(task->session->memory_limit_bytes / 16 / width, MOST_POOL_BYTES));
    }
    writer->groups = group_writer_new(output, writing, writer->intakes);
    pthread_mutex_init(&writer->lock, NULL);

    const Status status = write_all(writer, err);
    writer_free(writer);
    return status;
}
