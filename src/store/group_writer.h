/* Encodes row groups, and writes them in order.
 *
 * An undecided column is encoded as the type that the rows so far suggest, which nearly always stands. Its
 * numerals are kept, packed, in case it does not. Then the chunks are taken back out of the file, and written
 * again with those of that column encoded anew. Where the file cannot be read back, they wait in memory or on
 * disk instead. Either way no text is parsed twice, and the file's bytes are the same. */
#pragma once

#include "store/run_intake.h"
#include "store/table_writer.h"

typedef struct GroupWriter GroupWriter;

typedef struct {
    size_t number, row_count, size_bytes;
    ColumnRun *runs;
    ColumnType *types; /* none is undecided */
} RowGroupRuns;

GroupWriter *group_writer_new(Flow *output, const TableWriting *table, Intake *intakes);
/* Safe from many workers. It waits for the groups with lower numbers, whose workers must wait for nothing
 * else. */
MUST_USE Status group_writer_add(GroupWriter *writer, const RowGroupRuns *group, Worker *worker, Error *err);
/* Call when the table's types are settled. */
MUST_USE Status group_writer_finish(GroupWriter *writer, Error *err);
void group_writer_free(GroupWriter *writer);
