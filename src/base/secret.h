/* Keeps passwords out of everything that people read. The log masks every line; whoever writes a name or URL
 * anywhere else masks it here first. Safe from any thread. */
#pragma once

#include "base/buffer.h"

/* Whether an attribute or parameter of this name is likely to hold a secret. */
bool secret_is_name(Str name);
/* From now on, secret_mask hides this value. */
void secret_remember(Str value);
/* Adds text to `out`, with remembered values and the passwords in URLs hidden. */
void secret_mask(Str text, Buffer *out);
/* Hides, in place, what a line of script gives to a secret name, even if the line does not parse. */
void secret_mask_source_line(char *line, size_t len);
