#include "store/group_writer.h"

#include "flow/pipeline.h"
#include "io/spill_file.h"
#include "store/run_chunk.h"

/* Bytes that wait in memory, or else on disk. */
typedef struct {
    char *bytes;
    SpillExtent extent;
} Kept;

/* One column of a row group. The bytes of its chunk, and of its numerals, follow those of the column before.
 */
typedef struct {
    EncodedChunk chunk;
    DataType type;
    uint64_t unknown_count;
    size_t numerals_bytes;
} Part;

typedef struct {
    size_t row_count;
    Part *parts;
    Kept chunks, numerals;
    SpillExtent written; /* where the chunks are in the file, if they are */
} Draft;

/* What a worker keeps from one row group to the next. */
typedef struct {
    ChunkEncoder encoder;
    Buffer chunks, numerals; /* of the group in hand */
    Arena scratch, parts;
} Bench;

struct GroupWriter {
    Flow *output;
    TableWriting table;
    Intake *intakes;
    size_t width;
    bool has_undecided;
    Bench **benches; /* by worker */
    SpillFile spill;

    pthread_mutex_t lock;
    pthread_cond_t group_added;
    size_t added_count;
    /* For whoever adds the next group. */
    bool has_failed, keeps_chunks;
    LIST(Draft) drafts;
    Arena arena;
    Turn turn;
};

GroupWriter *group_writer_new(Flow *output, const TableWriting *table, Intake *intakes) {
    GroupWriter *writer = task_alloc(output->task, sizeof *writer);
    *writer = (GroupWriter){output,
                            *table,
                            intakes,
                            table->file->column_count,
                            .benches = (Bench **)task_per_worker(output->task, sizeof(Bench)),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .group_added = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < writer->width; i++)
        writer->has_undecided |= type_is_undecided(table->columns[i].type.type);
    writer->keeps_chunks =
        writer->has_undecided && !(table->staged && staged_file_can_take_back(table->staged));
    spill_file_init(&writer->spill, table->temp_directory);
    return writer;
}

/* `coming_bytes` is the memory to leave for other work. */
static Status keep(GroupWriter *writer, Str bytes, size_t coming_bytes, Kept *kept, Error *err) {
    if (!bytes.len) return OK;
    if (task_is_short_of_memory(writer->output->task, bytes.len + coming_bytes))
        return spill_file_write(&writer->spill, bytes, &kept->extent, err);
    *kept = (Kept){memcpy(memory_alloc(bytes.len + PADDING), bytes.ptr, bytes.len), {.len = bytes.len}};
    return OK;
}

static Status fetch(GroupWriter *writer, const Kept *kept, Arena *arena, const char **bytes, Error *err) {
    char *room = kept->bytes ? kept->bytes : arena_alloc(arena, kept->extent.len);
    *bytes = room;
    return kept->bytes || !kept->extent.len ? OK : spill_file_read(&writer->spill, kept->extent, room, err);
}

static void forget(Draft *draft) {
    memory_free(draft->chunks.bytes, draft->chunks.extent.len + PADDING);
    memory_free(draft->numerals.bytes, draft->numerals.extent.len + PADDING);
    draft->chunks.bytes = draft->numerals.bytes = NULL;
}

/* Adds the chunk to bench->chunks. */
static void encode(const GroupWriter *writer, Bench *bench, RunView view, const ColumnType *type,
                   PagePlace place, Part *part) {
    if (view.form == RUN_NUMERALS) view = run_view_typed(view, type, &bench->scratch);
    part->type = type->type;
    part->unknown_count = 0;
    const ChunkValues values = run_view_to_chunk(view, type->type, &writer->intakes[place.column].pool,
                                                 &bench->scratch, &part->unknown_count);
    part->chunk = chunk_encode(&bench->encoder, &values, writer->table.layout, place.row_group, place.column,
                               &bench->chunks, &bench->parts);
    arena_reset(&bench->scratch);
}

static Draft draft_group(const GroupWriter *writer, Bench *bench, const RowGroupRuns *group) {
    Part *parts = ARENA_ZEROED(&bench->parts, Part, writer->width);
    bench->chunks.len = bench->numerals.len = 0;
    for (size_t i = 0; i < writer->width; i++) {
        const RunView view = column_run_view(&group->runs[i]);
        const size_t start = bench->numerals.len;
        if (view.form == RUN_NUMERALS) run_view_pack_numerals(view, &bench->numerals);
        parts[i].numerals_bytes = bench->numerals.len - start;
        encode(writer, bench, view, &group->types[i], (PagePlace){group->number, i}, &parts[i]);
    }
    return (Draft){group->row_count, parts};
}

static Status write_chunks(const GroupWriter *writer, size_t number, const Part *parts, const char *bytes,
                           Error *err) {
    for (size_t i = 0; i < writer->width; bytes += parts[i++].chunk.bytes.len) {
        EncodedChunk chunk = parts[i].chunk;
        chunk.bytes.ptr = bytes;
        TRY(parquet_writer_add_chunk(writer->table.file, number, i, &chunk, err));
        writer->table.columns[i].unknown_count += parts[i].unknown_count;
    }
    return OK;
}

/* In turn. Once a type has changed, the file is sure to be written again. */
static Status add_draft(GroupWriter *writer, const RowGroupRuns *group, Draft draft, const Bench *bench,
                        Error *err) {
    if (!writer->has_undecided)
        return write_chunks(writer, group->number, draft.parts, bench->chunks.data, err);
    for (size_t i = 0; i < writer->width && group->number; i++)
        writer->keeps_chunks |= draft.parts[i].type != writer->drafts.items[0].parts[i].type;
    LIST_PUSH(&writer->arena, writer->drafts, draft);
    Draft *added = &writer->drafts.items[group->number];
    /* Every worker may yet need room for a group. */
    const size_t coming_bytes = writer->output->task->session->thread_count * group->size_bytes;
    TRY(keep(writer, buffer_text(&bench->numerals), coming_bytes, &added->numerals, err));
    if (writer->keeps_chunks)
        return keep(writer, buffer_text(&bench->chunks), coming_bytes, &added->chunks, err);
    added->written = (SpillExtent){writer->table.file->size_bytes, bench->chunks.len};
    return write_chunks(writer, group->number, draft.parts, bench->chunks.data, err);
}

Status group_writer_add(GroupWriter *writer, const RowGroupRuns *group, Worker *worker, Error *err) {
    Bench *bench = writer->benches[worker->index];
    if (!writer->has_undecided) arena_reset(&bench->parts);
    const Draft draft = draft_group(writer, bench, group);
    pthread_mutex_lock(&writer->lock);
    while (writer->added_count != group->number) pthread_cond_wait(&writer->group_added, &writer->lock);
    pthread_mutex_unlock(&writer->lock);

    const Status status = writer->has_failed ? ENOUGH : add_draft(writer, group, draft, bench, err);
    writer->has_failed = status != OK;
    pthread_mutex_lock(&writer->lock);
    writer->added_count++;
    pthread_cond_broadcast(&writer->group_added);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

static Status take_back(void *context, Worker *worker, size_t number, Error *err) {
    GroupWriter *writer = context;
    Draft *draft = &writer->drafts.items[number];
    char *bytes = arena_alloc(&worker->arena, draft->written.len);
    TRY(staged_file_read_back(writer->table.staged, bytes, draft->written.len, draft->written.offset, err));
    return keep(writer, (Str){bytes, draft->written.len},
                2 * writer->output->task->session->thread_count * draft->written.len, &draft->chunks, err);
}

static Status write_again(void *context, Worker *worker, size_t number, Error *err) {
    GroupWriter *writer = context;
    Bench *bench = writer->benches[worker->index];
    Draft *draft = &writer->drafts.items[number];
    const char *chunks, *numerals;
    TRY(fetch(writer, &draft->chunks, &worker->arena, &chunks, err));
    TRY(fetch(writer, &draft->numerals, &worker->arena, &numerals, err));
    bench->chunks.len = 0;
    for (size_t i = 0; i < writer->width; i++) {
        Part *part = &draft->parts[i];
        const ColumnType *type = &writer->table.columns[i].type;
        const Str chunk = {chunks, part->chunk.bytes.len}, packed = {numerals, part->numerals_bytes};
        chunks += chunk.len, numerals += packed.len;
        if (part->type == type->type) {
            buffer_add(&bench->chunks, chunk);
            continue;
        }
        RunView view;
        TRY(run_view_unpack_numerals(packed, draft->row_count, &bench->scratch, &view, err));
        encode(writer, bench, view, type, (PagePlace){number, i}, part);
    }
    forget(draft);
    TRY(turn_enter(&writer->turn, worker));
    TRY(write_chunks(writer, number, draft->parts, bench->chunks.data, err));
    turn_leave(&writer->turn, worker, false);
    return OK;
}

Status group_writer_finish(GroupWriter *writer, Error *err) {
    const Draft *drafts = writer->drafts.items;
    if (!drafts) return OK;
    for (size_t i = 0; i < writer->width; i++)
        writer->keeps_chunks |= drafts->parts[i].type != writer->table.columns[i].type.type;
    if (!writer->keeps_chunks) return OK;
    size_t written_count = 0;
    while (written_count < writer->drafts.count && drafts[written_count].written.len) written_count++;
    if (written_count) {
        TRY(pipeline_run_each(writer->output, written_count, take_back, writer, err));
        TRY(staged_file_cut(writer->table.staged, drafts->written.offset, err));
        parquet_writer_drop_chunks(writer->table.file, drafts->written.offset);
        for (size_t i = 0; i < writer->width; i++) writer->table.columns[i].unknown_count = 0;
    }
    return pipeline_run_each(writer->output, writer->drafts.count, write_again, writer, err);
}

void group_writer_free(GroupWriter *writer) {
    for (size_t i = 0; i < writer->output->task->session->thread_count; i++) {
        Bench *bench = writer->benches[i];
        chunk_encoder_free(&bench->encoder);
        buffer_free(&bench->chunks);
        buffer_free(&bench->numerals);
        arena_free(&bench->scratch);
        arena_free(&bench->parts);
    }
    FOR_EACH (draft, writer->drafts) forget(draft);
    spill_file_close(&writer->spill);
    arena_free(&writer->arena);
}
