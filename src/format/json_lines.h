/* JSON Lines: one object to a line. */
#pragma once

#include "format/record_reader.h"
#include "format/text_output.h"

/* The columns are the keys of all lines of all the files, so this reads them through once. `input` is
 * complete but for its format. */
MUST_USE Status json_lines_reader_new(Task *task, const char *name, RecordInput input, size_t skipped_lines,
                                      Flow **flow, Error *err);
/* Fails if two columns have one name. */
MUST_USE Status json_lines_writer_new(Flow *input, Indexes columns, Str newline, RowWriter **writer,
                                      Error *err);
