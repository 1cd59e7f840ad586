/* Writes a flow as text, in any format. Workers format their batches in parallel, and write them in turn. */
#pragma once

#include "flow/flow.h"

/* A text format. An implementation embeds this as its first member. */
typedef struct RowWriter RowWriter;

struct RowWriter {
    /* What starts and ends a file. Either may be NULL. */
    Status (*add_header)(RowWriter *self, Buffer *out, Error *err);
    Status (*add_footer)(RowWriter *self, Buffer *out, Error *err);
    /* Called on many threads at once, and never with an empty batch. */
    Status (*add_rows)(RowWriter *self, const Batch *batch, Buffer *out, Error *err);
    /* Refuses to append to text that the rows do not belong under. May be NULL. */
    Status (*check_existing)(RowWriter *self, ByteSource *existing, Arena *arena, Error *err);
    Str newline;         /* added before appending to a file whose last line lacks one; may be empty */
    size_t record_bytes; /* if not 0, a file to append to must hold a whole number of these */
};

typedef enum { SIGNATURE_IF_WIDE, SIGNATURE_ALWAYS, SIGNATURE_NEVER } Signing;

typedef struct {
    Staging staging;   /* its lead_in is ours to set */
    Encoding encoding; /* as stated */
    Signing signing;
} TextTarget;

/* Stages a text file for the task, with its signature and header, and gives the sink for its rows. The caller
 * ends it with text_file_finish. */
MUST_USE Status text_file_open(Task *task, TextTarget target, RowWriter *writer, ByteSink **sink, Error *err);
MUST_USE Status text_file_finish(RowWriter *writer, ByteSink *sink, Error *err);

/* Writes all of `input` to the sink on behalf of `self`, and counts the rows there. The sink may answer
 * ENOUGH. */
MUST_USE Status text_output_pull(Flow *self, Flow *input, RowWriter *writer, ByteSink *sink, Error *err);
/* All three steps, for self->input. */
MUST_USE Status text_output_write(Flow *self, TextTarget target, RowWriter *writer, Error *err);
