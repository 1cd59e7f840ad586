/* Turns a row group's RunView into what the encoder takes. */
#pragma once

#include "store/column_run.h"
#include "store/column_type.h"

/* How a column of a settled type is declared in a Parquet schema. */
SchemaElement column_schema(const char *name, const ColumnType *type, Arena *arena);

/* Leaves out the nulls, in place, and gives strings a dictionary if they repeat enough. The view is not of
 * numerals. The result points into the view, the pool and the arena. Adds to *unknown_count. */
ChunkValues run_view_to_chunk(RunView view, DataType type, StringPool *pool, Arena *arena,
                              uint64_t *unknown_count);

/* Numerals as a type that holds them all. Their words and states are changed in place. */
RunView run_view_typed(RunView numerals, const ColumnType *type, Arena *arena);
void run_view_pack_numerals(RunView view, Buffer *packed);
/* Takes padded bytes. */
MUST_USE Status run_view_unpack_numerals(Str packed, size_t count, Arena *arena, RunView *view, Error *err);
