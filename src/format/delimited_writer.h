/* Writes rows as delimited text that reads back to the same values with default settings. */
#pragma once

#include "format/text_output.h"

typedef struct {
    Str delimiter; /* one character */
    Str newline;
    bool always_quotes;
} DelimitedStyle;

/* Tabs and LF. */
DelimitedStyle delimited_style_default(void);
/* Adds one line. The cells need not be padded. */
void delimited_add_row(const DelimitedStyle *style, const Str *cells, size_t count, Buffer *out);
/* A RowWriter for the given columns of a flow. */
RowWriter *delimited_writer_new(Flow *input, Indexes columns, DelimitedStyle style, bool has_header);
