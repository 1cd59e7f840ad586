#include "format/text_output.h"

#include "flow/relay.h"
#include "format/text_source.h"
#include "io/compression.h"

/* A morsel of many batches is gathered up to this size, so that its worker does not sit on the turn. */
#define MOST_GATHERED_BYTES (4 * MIB)
#define TAIL_BYTES 64

typedef struct {
    RowWriter *writer;
    Encoding encoding;
    const char *name;
    const Codec *codec; /* or NULL */
    bool is_signed;
    bool is_settled; /* the encoding can no longer follow an existing file's signature */
    EncodingSink encoder;
    CompressingSink compressor;
} TextFile;

static Status start_file(const TextFile *file, Buffer *bytes, Error *err) {
    Buffer header = {0};
    if (file->is_signed)
        buffer_add(bytes, file->encoding.name ? file->encoding.signature : encoding_utf8().signature);
    Status status = file->writer->add_header ? file->writer->add_header(file->writer, &header, err) : OK;
    if (status == OK) status = encoding_encode(file->encoding, buffer_text(&header), file->name, bytes, err);
    buffer_free(&header);
    return status;
}

/* A compressed file is read to its end, which also shows that rows added to it could be read back. */
static Status read_tail(ByteSource *source, Arena *arena, Str *tail, Error *err) {
    if (source->read_at) {
        size_t len = MIN(TAIL_BYTES, source->size_bytes);
        char *bytes = arena_alloc(arena, len);
        *tail = (Str){bytes, len};
        return source_read_at(source, bytes, len, source->size_bytes - len, err);
    }
    for (;; source_skip(source, tail->len - TAIL_BYTES)) {
        TRY(source_peek(source, MIB, tail, err));
        if (source->has_ended) break;
    }
    *tail = arena_copy(arena, str_skip(*tail, tail->len - MIN(tail->len, TAIL_BYTES)));
    return OK;
}

static Status end_last_line(const TextFile *file, Str tail, Buffer *bytes, Error *err) {
    Str newline = file->writer->newline;
    if (!newline.len || str_equal(tail, file->encoding.signature)) return OK;
    /* Ours comes last, so that it is what remains in `bytes` if the file ends with none of these. */
    const Str endings[] = {STR("\n"), STR("\r"), newline};
    for (size_t i = is_line_end(newline.ptr[0]) ? 0 : 2; i < COUNT_OF(endings); i++) {
        bytes->len = 0;
        TRY(encoding_encode(file->encoding, endings[i], file->name, bytes, err));
        if (!str_ends_with(tail, buffer_text(bytes))) continue;
        bytes->len = 0;
        break;
    }
    return OK;
}

static Status continue_file(TextFile *file, ByteSource **existing, Arena *arena, Buffer *bytes, Error *err) {
    Str tail;
    ByteSource *again = source_part(*existing, (*existing)->size_bytes, false);
    Status status = compression_decode_source(&again, err);
    if (status == OK) status = read_tail(again, arena, &tail, err);
    const uint64_t size_bytes = again->read_at ? again->size_bytes : again->given_bytes;
    source_close(again);
    TRY(status);
    if (!tail.len) return start_file(file, bytes, err);

    Encoding found = file->encoding;
    TRY(text_source_wrap(existing, &found, err));
    if (!file->is_settled)
        file->encoding = found;
    else if (found.name != file->encoding.name &&
             (encoding_converts(found) || encoding_converts(file->encoding)))
        return fail(err, "cannot append to %s: its signature says that it is %s, which the rows are not",
                    file->name, found.name);
    const size_t record_bytes = file->writer->record_bytes;
    if (record_bytes && (size_bytes - (file->is_signed ? file->encoding.signature.len : 0)) % record_bytes)
        return fail(err, "cannot append to %s: it does not hold a whole number of records of %zu bytes",
                    file->name, record_bytes);
    if (file->writer->check_existing) TRY(file->writer->check_existing(file->writer, *existing, arena, err));
    return end_last_line(file, tail, bytes, err);
}

/* Makes the bytes a member of their own. */
static Status compress_in_place(const TextFile *file, Buffer *bytes, Error *err) {
    BufferSink packed = buffer_sink(file->name);
    CompressingSink compressor;
    compressing_sink_open(&compressor, file->codec, &packed.sink);
    Status status = sink_write(&compressor.sink, buffer_text(bytes), err);
    if (status == OK) status = sink_finish(&compressor.sink, err);
    compressing_sink_close(&compressor);
    buffer_free(bytes);
    *bytes = packed.bytes;
    return status;
}

static Status lead_in(void *context, ByteSource **existing, Buffer *bytes, Error *err) {
    TextFile *file = context;
    Arena scratch = {0};
    Status status =
        *existing ? continue_file(file, existing, &scratch, bytes, err) : start_file(file, bytes, err);
    arena_free(&scratch);
    file->is_settled = true;
    return status == OK && file->codec && bytes->len ? compress_in_place(file, bytes, err) : status;
}

static void close_sinks(void *subject) {
    TextFile *file = subject;
    encoding_sink_close(&file->encoder);
    compressing_sink_close(&file->compressor);
}

Status text_file_open(Task *task, TextTarget target, RowWriter *writer, ByteSink **sink, Error *err) {
    TextFile *file = task_alloc(task, sizeof *file);
    *file = (TextFile){.writer = writer,
                       .name = target.staging.name,
                       .codec = compression_of_name(target.staging.name),
                       .encoding = task_encoding(task, target.encoding),
                       .is_settled = target.encoding.name != NULL};
    file->is_signed =
        target.signing == SIGNATURE_ALWAYS || (target.signing == SIGNATURE_IF_WIDE && file->encoding.is_wide);
    task_defer(task, close_sinks, file);
    /* Some programs read only the first member, so a file that is not appended to has just one. */
    const bool is_one_member = file->codec && !target.staging.append;
    target.staging.lead_in = is_one_member ? NULL : lead_in;
    target.staging.context = file;
    StagedFile *staged;
    TRY(task_stage_file(task, target.staging, &staged, err));
    *sink = &staged->sink;
    if (file->codec) {
        compressing_sink_open(&file->compressor, file->codec, *sink);
        *sink = &file->compressor.sink;
    }
    if (is_one_member) {
        Buffer *start = task_new_buffer(task);
        TRY(start_file(file, start, err));
        TRY(sink_write(*sink, buffer_text(start), err));
    }
    if (!encoding_converts(file->encoding)) return OK;
    TRY(encoding_sink_open(&file->encoder, file->encoding, *sink, err));
    *sink = &file->encoder.sink;
    return OK;
}

Status text_file_finish(RowWriter *writer, ByteSink *sink, Error *err) {
    Buffer footer = {0};
    Status status = writer->add_footer ? writer->add_footer(writer, &footer, err) : OK;
    if (status == OK) status = sink_write(sink, buffer_text(&footer), err);
    buffer_free(&footer);
    return status == OK ? sink_finish(sink, err) : status;
}

/* One worker's own, so that it can encode its rows before its turn. */
typedef struct {
    EncodingSink encoder;
    BufferSink encoded;
} EarlyEncoder;

static Status encode_in_place(EarlyEncoder *early, const EncodingSink *model, Buffer *text, Error *err) {
    if (!early->encoder.converter) {
        early->encoded = buffer_sink(model->sink.name);
        TRY(encoding_sink_open(&early->encoder, model->encoding, &early->encoded.sink, err));
    }
    TRY(sink_write(&early->encoder.sink, buffer_text(text), err));
    const Buffer encoded = early->encoded.bytes;
    early->encoded.bytes = *text;
    early->encoded.bytes.len = 0;
    *text = encoded;
    return OK;
}

typedef struct {
    Flow flow;
    Flow *output;
    RowWriter *writer;
    Relay *relay;
    const EncodingSink *bypassed; /* or NULL */
    EarlyEncoder **encoders;      /* by worker */
} Writing;

static Status write_batch(Flow *self, Batch *batch, Error *err) {
    Writing *writing = (Writing *)self;
    Buffer *text = relay_buffer(writing->relay, batch->worker);
    if (batch->row_count) TRY(writing->writer->add_rows(writing->writer, batch, text, err));
    writing->output->row_count += batch->row_count;
    if (batch->has_more && text->len < MOST_GATHERED_BYTES) return OK;
    if (writing->bypassed)
        TRY(encode_in_place(writing->encoders[batch->worker->index], writing->bypassed, text, err));
    return relay_send(writing->relay, batch->worker, batch->has_more, err);
}

Status text_output_pull(Flow *self, Flow *input, RowWriter *writer, ByteSink *sink, Error *err) {
    static const FlowClass class = {.take = write_batch};
    Task *task = self->task;
    Writing *writing = FLOW_NEW(Writing, task, &class, self->name, input);
    writing->output = self;
    writing->writer = writer;
    writing->bypassed = encoding_sink_if_stateless(sink);
    writing->encoders = (EarlyEncoder **)task_per_worker(task, sizeof(EarlyEncoder));
    writing->relay = relay_new(task, writing->bypassed ? writing->bypassed->next : sink);
    const Status status = flow_run(&writing->flow, err);
    for (size_t i = 0; i < task->session->thread_count; i++) {
        encoding_sink_close(&writing->encoders[i]->encoder);
        buffer_free(&writing->encoders[i]->encoded.bytes);
    }
    return status;
}

Status text_output_write(Flow *self, TextTarget target, RowWriter *writer, Error *err) {
    ByteSink *sink;
    TRY(text_file_open(self->task, target, writer, &sink, err));
    TRY(text_output_pull(self, self->input, writer, sink, err));
    return text_file_finish(writer, sink, err);
}
