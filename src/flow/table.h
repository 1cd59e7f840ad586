/* A small flow held whole as text: a list in a script, or the rows that configure another object. */
#pragma once

#include "flow/flow.h"

typedef struct {
    size_t row_count, column_count;
    LIST(Str) cells; /* row after row; each is padded and followed by a NUL */
} Table;

static inline Str table_cell(const Table *table, size_t row, size_t column) {
    return table->cells.items[row * table->column_count + column];
}

/* Runs the flow, and keeps the given columns of up to row_limit rows for as long as the task lasts. */
MUST_USE Status table_read(Flow *flow, Indexes columns, size_t row_limit, Table *table, Error *err);
/* A source of the table's rows. The caller adds its column_count columns. */
Flow *table_flow_new(Task *task, const char *name, Table table);
