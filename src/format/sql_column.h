/* What a table's column can hold, and a cell as the value to bind for it.
 *
 * Databases round numbers and times, and some cut text, without a word. So each value is held to its column's
 * type here, before it is sent. What a database is sure to refuse by itself is left to it. */
#pragma once

#include "io/odbc.h"
#include "value/date_read.h"
#include "value/number_read.h"

typedef enum {
    HOLDS_OTHER, /* the database reads the text itself */
    HOLDS_TEXT,
    HOLDS_BYTES,
    HOLDS_BOOLEAN,
    HOLDS_DECIMAL,
    HOLDS_SINGLE,
    HOLDS_DOUBLE,
    HOLDS_DATE,
    HOLDS_TIME,
    HOLDS_TIMESTAMP,
} Holding;

typedef struct {
    ResultColumn described;
    Holding holds;
    size_t most_chars; /* or bytes, or digits; 0 for no limit */
    int most_decimals; /* of a number or of the seconds */
    const char *casts; /* from text to the type without its size, in PostgreSQL; elsewhere NULL */
    bool has_zone;
    bool is_kept_as_double; /* a decimal that is not a 64-bit integer is */
} TableColumn;

/* `table` and `described` are from sql_find_table. */
MUST_USE Status table_columns_read(Database *database, const char *table, ResultColumns described,
                                   Arena *arena, TableColumn **columns, Error *err);
/* Turns a padded cell that is not blank into its padded value. Bytes stay in hexadecimal if there are
 * `casts`. */
MUST_USE Status table_column_convert(const TableColumn *column, Notation *notation,
                                     const DateFormat *date_format, Str *cell, Arena *arena, Error *err);
