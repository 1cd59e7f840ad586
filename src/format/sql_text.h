/* The text of SQL statements: what came from data stays data, and names are quoted. Results are in
 * the arena. */
#pragma once

#include "io/odbc.h"
#include "value/filled.h"

/* The statement as it is sent, less a final ";". Data is escaped inside a 'literal', and anywhere else must
 * be a plain name or number. May run a query of its own. */
MUST_USE Status sql_text_prepare(Database *database, const Filled *filled, Arena *arena, const char **sql,
                                 Error *err);

const char *sql_quote_name(const Database *database, const char *name, Arena *arena);
const char *sql_quote_text(const char *text, Arena *arena);

typedef struct {
    const char *catalog, *schema; /* may be NULL */
    const char *table;
    bool is_sql; /* the script has quoted the table's name itself */
} TableName;

/* Finds the table as it is spelt, or else as a query would read the name without quotes. Gives its name as
 * SQL, and its columns. Call it outside a transaction, which a failed try could spoil. */
MUST_USE Status sql_find_table(Database *database, TableName name, Arena *arena, const char **sql,
                               ResultColumns *columns, Error *err);
