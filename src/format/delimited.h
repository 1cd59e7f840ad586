/* Delimited text as a format for the record reader. */
#pragma once

#include "format/dialect.h"
#include "format/dictionary.h"
#include "format/record_format.h"

typedef struct {
    RecordFormat format;
    Task *task;
    const char *object;
    Dialect dialect;              /* with an empty delimiter, each file's own is detected */
    const Dictionary *dictionary; /* if not NULL, the files have no header, or one that is ignored */
    bool ignores_header;
    size_t skipped_lines; /* NOT_STATED lets titles be detected */
    ShortRows short_rows;
    bool drops_surplus;
} DelimitedFormat;

/* With every setting at its default. */
DelimitedFormat *delimited_format_new(Task *task, const char *object);

/* What the top of a file settled: FileHead.layout. */
typedef struct {
    Dialect dialect;
    size_t blank_surplus; /* rows may end in this many blank fields more than the header has */
} DelimitedLayout;

/* RecordFormat.read_head, from delimited_head.c. */
MUST_USE Status delimited_read_head(const RecordFormat *self, ByteSource *source, FileHead *head,
                                    bool is_rereading, Arena *arena, Error *err);
