/* Text whose fields are at fixed positions, as a format for the record reader and as a writer. */
#pragma once

#include "format/dictionary.h"
#include "format/record_format.h"
#include "format/text_output.h"

/* With a record size, the counts of lines are counts of records. */
typedef struct {
    Dictionary dictionary;
    Str newline; /* as in a Dialect */
    size_t skipped_lines, trailer_records;
    bool ignores_header;
    ShortRows short_rows;
} FixedWidthOptions;

const RecordFormat *fixed_width_format_new(const FixedWidthOptions *options, Arena *arena);

typedef struct {
    Dictionary dictionary; /* with the encoding in effect */
    Indexes columns;       /* the flow's, for each of the dictionary's */
    Str newline;
    bool has_header;
} FixedWidthStyle;

/* Fails if two fields overlap. */
MUST_USE Status fixed_width_writer_new(const FixedWidthStyle *style, Arena *arena, RowWriter **writer,
                                       Error *err);
