/* Which of a flow's columns goes to which of a table's, and the statements that put them there. */
#pragma once

#include "flow/flow.h"
#include "format/sql_column.h"
#include "format/sql_text.h"

typedef enum { WRITE_INSERT, WRITE_REPLACE, WRITE_UPSERT } WriteMode;

typedef struct {
    TableName table;
    WriteMode mode;
    Indexes columns; /* of the input */
    Indexes keys;    /* for an upsert: some of those */
} SqlTarget;

typedef struct {
    size_t from; /* the input's column */
    const TableColumn *column;
    const char *name; /* as SQL */
    bool is_key;
} Written;

typedef struct {
    const char *sql;
    Indexes parameters; /* the written column for each "?" */
} WriteStatement;

typedef struct {
    const char *table; /* as SQL */
    LIST(Written) written;
    LIST(WriteStatement) statements; /* each group of rows goes through all of them */
    /* A parameter is not one value, but a column of the group as a PostgreSQL array. Its driver would run the
     * statement once for each row, which takes nine times as long. */
    bool takes_lists;
} WritePlan;

/* Call it outside a transaction. The plan lasts as long as the input's task. */
MUST_USE Status write_plan_make(Database *database, Flow *input, const SqlTarget *target, WritePlan *plan,
                                Error *err);
