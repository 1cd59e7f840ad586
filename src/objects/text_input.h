/* The attributes that say how text files are parsed, wherever the files are. */
#pragma once

#include "objects/object.h"

extern const Attribute text_input_attributes[];

/* Sets files->needs_exact_bytes before it opens any. */
MUST_USE Status text_input_bind(const Binding *binding, FileSet *files, Flow **flow, Error *err);
/* For ObjectType.handles_unicode. */
bool text_input_handles_unicode(const Settings *settings);
