/* Rows in which each value stands between fixed pieces of text, and is escaped: JSON Lines and XML. */
#pragma once

#include "format/text_output.h"

typedef enum { ESCAPING_JSON, ESCAPING_XML } Escaping;

typedef struct {
    RowWriter writer;
    Flow *input;
    Indexes columns;
    Escaping escaping;
    Str *tags; /* padded; one before each column, and one that ends the row */
    Str header, footer;
} TaggedWriter;

/* With blank tags, header and footer, for the caller to fill in. */
TaggedWriter *tagged_writer_new(Flow *input, Indexes columns, Escaping escaping);
