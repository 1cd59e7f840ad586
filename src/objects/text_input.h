/* The attributes that say how text files are parsed, wherever the files are. */
#pragma once

#include "objects/object.h"

extern const Attribute text_input_attributes[];

MUST_USE Status text_input_bind(const Binding *binding, FileSet *files, Flow **flow, Error *err);
