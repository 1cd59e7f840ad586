/* Build scripts, which make a cBase from inputs and operations. */
#pragma once

#include "store/spectre/relation.h"

/* Binds the script that `source` names. `output_path`, if not NULL, takes the place of its output tag. Run
 * the result with flow_run. */
MUST_USE Status build_bind(Query *query, const Tag *source, const char *output_path, Flow **output,
                           Error *err);
/* Writes a build script for a text-input tag, with the types that its rows turn out to have. */
MUST_USE Status build_generate(Query *query, const Tag *input, Buffer *script, Error *err);
