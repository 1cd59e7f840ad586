/* The attributes that the sql input, process and output share, and what they come to. */
#pragma once

#include "format/sql_text.h"
#include "objects/object.h"

extern const Attribute sql_connection_attributes[];
/* What qualifies sql_table. */
extern const Attribute sql_table_attributes[];

/* Connects to nothing. Under `check`, a connect file is not read. */
MUST_USE Status sql_connection_bind(const Binding *binding, DatabaseAddress *address, Error *err);
/* The database is closed with the task, if not before. */
MUST_USE Status sql_connection_open(Task *task, DatabaseAddress address, Database **database, Error *err);
MUST_USE Status sql_table_bind(const Settings *settings, TableName *name, Error *err);
/* What sql_file holds. Under `check`, blank if the file is not there yet. */
MUST_USE Status sql_file_read(const Binding *binding, Filled *sql, Error *err);
