/* Reading from PostgreSQL a row at a time, not a cell at a time.
 *
 * Its driver spends more on each cell than the server does, on one thread, and garbles dates such as
 * infinity. So the query is wrapped to give one column, the server's own text for a record of just the needed
 * columns, and our workers take that apart. */
#pragma once

#include "io/odbc.h"

/* The query's columns, without running it. False if the database or the statement does not allow packing. */
bool packed_row_describe(Database *database, const char *sql, Arena *arena, ResultColumns *columns);
/* In a transaction: prepare, run the query, which opens a cursor, then ask for rows until fewer come. Without
 * a cursor the driver would hold the whole result in memory. */
MUST_USE Status packed_row_prepare(Database *database, Error *err);
const char *packed_row_query(const char *sql, ResultColumns columns, Indexes wanted, Arena *arena);
MUST_USE Status packed_row_ask(Database *database, size_t row_count, Arena *arena, Error *err);
/* Splits a record in place, into cells[0][row] to cells[count - 1][row]. False if it is not such a record. */
bool packed_row_split(Str record, Str *const *cells, size_t count, size_t row);
