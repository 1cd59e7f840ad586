/* Text as a JSON string. */
#pragma once

#include "base/buffer.h"

/* Adds the text in quotes. A byte that is not part of valid UTF-8 becomes U+FFFD, so check data first. */
void json_add_string(Buffer *out, Str text);
/* Writes up to six bytes for a quote, a backslash or a control character, and returns their end. */
char *json_put_escape(char *to, char c);
