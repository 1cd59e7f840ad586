/* The result of a query as a flow. One worker at a time fetches a block of rows into its own arena; it then
 * tidies them, and takes them downstream, while the next worker fetches. Only needed columns are fetched. */
#pragma once

#include "flow/flow.h"
#include "io/odbc.h"

/* Learns the columns, which may take running the query. Closes the database after the last row. `encoding` is
 * that of the driver's text, as stated. */
MUST_USE Status sql_reader_new(Task *task, const char *name, Database *database, const char *sql,
                               Encoding encoding, Flow **flow, Error *err);
