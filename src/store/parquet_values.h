/* What the values of a Parquet column mean, and how they become typed values (store/column_type.h). */
#pragma once

#include "format/parquet/decoder.h"
#include "store/column_type.h"

typedef enum {
    STORED_UNSUPPORTED,
    STORED_TEXT,
    STORED_BINARY,
    STORED_UUID,
    STORED_EXACT, /* a boolean, a signed integer or a decimal */
    STORED_UNSIGNED,
    STORED_REAL,
    STORED_DATE,
    STORED_TIME,
    STORED_TIMESTAMP,
} StoredKind;

typedef struct Stored {
    StoredKind kind;
    bool is_narrow;  /* has 32 bits */
    bool is_trusted; /* its text was checked when it was written */
    int scale;       /* the decimals of a number, or of a second */
} Stored;

/* Sets the type and leaves the properties. */
Stored stored_describe(const SchemaElement *element, ColumnType *type);
/* As ParquetScan.present. */
MUST_USE Status stored_present(const Stored *stored, PageValues values, Arena *arena, Column *items,
                               Error *err);
