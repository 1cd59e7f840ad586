/* Writes rows as XML: a `row` element for each, with a child for each column. */
#pragma once

#include "format/text_output.h"

/* `encoding` is what the declaration names. Fails if two different names would become one. */
MUST_USE Status xml_writer_new(Flow *input, Indexes columns, Encoding encoding, Str newline,
                               RowWriter **writer, Error *err);
