/* Reads text files of records in parallel, whatever their format and wherever their bytes come from.
 *
 * Each morsel is a fixed stretch of bytes, and owns the records that end in it. The first of those began in
 * the stretch before, so the worker reads a little of that too, guesses where the record starts, and splits
 * the whole morsel on that guess. Only then does it wait its turn, to learn from its predecessor what was
 * really left over, and the line and row numbers so far. A wrong guess is rare, and costs splitting the
 * morsel again.
 *
 * This file also does what all text formats share: encodings, `first`, rows set aside, matching the columns
 * of several files, and the file name column. A format supplies only a RecordFormat. */
#pragma once

#include "flow/flow.h"
#include "format/rejects.h"

/* What a format learns from the top of one file. */
typedef struct {
    const char *name;
    Schema header;       /* the file's columns; is_open if it turns out to have none */
    uint64_t line_count; /* lines taken from the source so far */
    size_t record_bytes; /* the typical size of a record, or 0 if not known */
    void *layout;        /* the format's own */
} FileHead;

typedef struct {
    Str text; /* the record, less its line end */
    const char *reason;
    size_t lines_before; /* within the text that was split */
    bool is_accepted;    /* the script chose to skip such rows, so it draws only the warning */
} BadRecord;

typedef struct {
    size_t consumed_bytes, line_count; /* of the whole records found */
    size_t row_count;
    Column *columns; /* one for each of the file's; those not needed may be left blank */
    LIST(BadRecord) bad;
    bool is_ascii; /* may be false if not known */
} Records;

typedef struct {
    const FileHead *head;
    Str text;              /* padded, and starts where a record does */
    bool at_end;           /* the file ends here, so all of the text must be consumed */
    size_t row_limit;      /* stop after this many rows */
    const bool *is_needed; /* for each of the file's columns */
    Arena *arena;
} Splitting;

typedef struct RecordFormat RecordFormat;

struct RecordFormat {
    /* Takes the header, if any, off the source. The arena lasts until the file is done. `is_rereading` says
     * that the file's head was read before, so nothing need be logged. */
    Status (*read_head)(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                        Arena *arena, Error *err);
    /* Where the last record that is not whole within text[0, boundary) probably starts. It may look beyond.
     */
    size_t (*guess_start)(const RecordFormat *self, const FileHead *head, Str text, size_t boundary);
    void (*split)(const RecordFormat *self, const Splitting *splitting, Records *records);
};

typedef struct {
    FileSet *files;
    const RecordFormat *format;
    Encoding encoding; /* as stated */
    size_t row_limit;  /* for each file */
    bool unites_columns;
    const char *filename_column; /* or NULL */
    RejectLimit reject_limit;
} RecordInput;

/* Reads the head of the first file, or of all if their columns are united, to learn the schema. */
MUST_USE Status record_reader_new(Task *task, const char *name, const RecordInput *input, Flow **flow,
                                  Error *err);
