/* The attributes that the outputs which write text share, and what they come to. */
#pragma once

#include "format/delimited_writer.h"
#include "objects/object.h"

/* How rows become text. */
extern const Attribute text_format_attributes[];
/* How text becomes a file. */
extern const Attribute text_file_attributes[];

/* A writer of the output's columns. Without a stated file_type there is a header if `has_header_by_default`,
 * unless there is a dictionary. In a real run it also stages the dictionary files. */
MUST_USE Status text_format_bind(const Binding *binding, bool has_header_by_default, RowWriter **writer,
                                 Error *err);
/* For ObjectType.handles_unicode. */
bool text_format_handles_unicode(const Settings *settings);
/* Whether the script gives the attribute a value that is not blank. */
bool text_format_states(const Settings *settings, const char *name);
/* All but the path and the name. */
TextTarget text_format_target(const Settings *settings);
/* Sets the path and name from a script's spelling. "-" is standard output; a name without an extension gets
 * `extension`. */
MUST_USE Status text_format_name_file(Task *task, const char *spelling, const char *extension,
                                      Staging *staging, Error *err);
/* The first character of the attribute `delimiter`, if that is not blank. */
MUST_USE Status text_format_delimiter(const Settings *settings, Str *delimiter, Error *err);
