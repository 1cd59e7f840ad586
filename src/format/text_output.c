#include "format/text_output.h"

#include "flow/pipeline.h"
#include "format/text_source.h"

/* A morsel of many batches is gathered up to this size, so that its worker does not sit on the turn. */
#define MOST_GATHERED_BYTES (4 * MIB)

typedef struct {
    RowWriter *writer;
    Encoding encoding;
    const char *name;
    bool is_signed;
    bool is_settled; /* the encoding can no longer follow an existing file's signature */
    EncodingSink encoder;
} TextFile;

static Status encode(const TextFile *file, Str text, const char *name, Buffer *out, Error *err) {
    if (!encoding_converts(file->encoding)) {
        buffer_add(out, text);
        return OK;
    }
    BufferSink encoded = buffer_sink(name);
    EncodingSink encoder;
    Status status = encoding_sink_open(&encoder, file->encoding, &encoded.sink, err);
    if (status == OK) status = sink_write(&encoder.sink, text, err);
    if (status == OK) status = sink_finish(&encoder.sink, err);
    buffer_add(out, buffer_text(&encoded.bytes));
    buffer_free(&encoded.bytes);
    encoding_sink_close(&encoder);
    return status;
}

static Status start_file(const TextFile *file, const char *name, Buffer *bytes, Error *err) {
    Buffer header = {0};
    if (file->is_signed)
        buffer_add(bytes, file->encoding.name ? file->encoding.signature : encoding_utf8().signature);
    Status status = file->writer->add_header ? file->writer->add_header(file->writer, &header, err) : OK;
    if (status == OK) status = encode(file, buffer_text(&header), name, bytes, err);
    buffer_free(&header);
    return status;
}

static Status end_last_line(const TextFile *file, ByteSource *existing, Buffer *bytes, Error *err) {
    Str newline = file->writer->newline;
    if (!newline.len) return OK;
    char tail[64];
    size_t len = MIN(sizeof tail, existing->size_bytes);
    TRY(source_read_at(existing, tail, len, existing->size_bytes - len, err));
    /* Ours comes last, so that it is what remains in `bytes` if the file ends with none of these. */
    const Str endings[] = {STR("\n"), STR("\r"), newline};
    for (size_t i = is_line_end(newline.ptr[0]) ? 0 : 2; i < COUNT_OF(endings); i++) {
        bytes->len = 0;
        TRY(encode(file, endings[i], existing->name, bytes, err));
        if (!str_ends_with((Str){tail, len}, buffer_text(bytes))) continue;
        bytes->len = 0;
        break;
    }
    return OK;
}

static Status continue_file(TextFile *file, ByteSource **existing, Buffer *bytes, Error *err) {
    ByteSource *raw = *existing;
    Encoding found = file->encoding;
    TRY(text_source_wrap(existing, &found, err));
    if (!file->is_settled)
        file->encoding = found;
    else if (found.name != file->encoding.name &&
             (encoding_converts(found) || encoding_converts(file->encoding)))
        return fail(err, "cannot append to %s: its signature says that it is %s, which the rows are not",
                    raw->name, found.name);
    Arena scratch = {0};
    Status status = file->writer->check_existing
                        ? file->writer->check_existing(file->writer, *existing, &scratch, err)
                        : OK;
    arena_free(&scratch);
    return status == OK ? end_last_line(file, raw, bytes, err) : status;
}

static Status lead_in(void *context, ByteSource **existing, Buffer *bytes, Error *err) {
    TextFile *file = context;
    TRY(*existing ? continue_file(file, existing, bytes, err) : start_file(file, file->name, bytes, err));
    file->is_settled = true;
    return OK;
}

static void close_encoder(void *encoder) {
    encoding_sink_close(encoder);
}

Status text_file_open(Task *task, TextTarget target, RowWriter *writer, ByteSink **sink, Error *err) {
    TextFile *file = task_alloc(task, sizeof *file);
    *file = (TextFile){.writer = writer,
                       .name = target.staging.name,
                       .encoding = task_encoding(task, target.encoding),
                       .is_settled = target.encoding.name != NULL};
    file->is_signed =
        target.signing == SIGNATURE_ALWAYS || (target.signing == SIGNATURE_IF_WIDE && file->encoding.is_wide);
    target.staging.lead_in = lead_in;
    target.staging.context = file;
    StagedFile *staged;
    TRY(task_stage_file(task, target.staging, &staged, err));
    *sink = &staged->sink;
    if (!encoding_converts(file->encoding)) return OK;
    task_defer(task, close_encoder, &file->encoder);
    *sink = &file->encoder.sink;
    return encoding_sink_open(&file->encoder, file->encoding, &staged->sink, err);
}

Status text_file_finish(RowWriter *writer, ByteSink *sink, Error *err) {
    Buffer footer = {0};
    Status status = writer->add_footer ? writer->add_footer(writer, &footer, err) : OK;
    if (status == OK) status = sink_write(sink, buffer_text(&footer), err);
    buffer_free(&footer);
    return status == OK ? sink_finish(sink, err) : status;
}

typedef struct {
    Flow flow;
    Flow *output;
    RowWriter *writer;
    ByteSink *sink;
    Buffer **texts; /* by worker */
    Turn turn;
} Writing;

static Status write_batch(Flow *self, Batch *batch, Error *err) {
    Writing *writing = (Writing *)self;
    Buffer *text = writing->texts[batch->worker->index];
    if (batch->row_count) TRY(writing->writer->add_rows(writing->writer, batch, text, err));
    writing->output->row_count += batch->row_count;
    if (batch->has_more && text->len < MOST_GATHERED_BYTES) return OK;
    TRY(turn_enter(&writing->turn, batch->worker));
    TRY(sink_write(writing->sink, buffer_text(text), err));
    turn_leave(&writing->turn, batch->worker, batch->has_more);
    text->len = 0;
    return OK;
}

Status text_output_pull(Flow *self, Flow *input, RowWriter *writer, ByteSink *sink, Error *err) {
    static const FlowClass class = {.take = write_batch};
    Task *task = self->task;
    Writing *writing = FLOW_NEW(Writing, task, &class, self->name, input);
    writing->output = self;
    writing->writer = writer;
    writing->sink = sink;
    writing->texts = ARENA_ARRAY(&task->arena, Buffer *, task->session->thread_count);
    for (size_t i = 0; i < task->session->thread_count; i++) writing->texts[i] = task_new_buffer(task);
    return flow_run(&writing->flow, err);
}
