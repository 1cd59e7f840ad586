/* Writes a flow to a table. Workers convert their batches in parallel, and send them in turn, as arrays of
 * bound values. All of it is one transaction, which commits with the task. */
#pragma once

#include "format/sql_write_plan.h"

/* Writes all of self->input, and counts the rows in `self`. The database must stay open until the
 * task ends. */
MUST_USE Status sql_writer_pull(Flow *self, Database *database, const SqlTarget *target, Error *err);
