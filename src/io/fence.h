/* Confines the files that this process opens by name to some directories. Until the first fence_allow there
 * is no fence. Symbolic links are followed before a path is judged, and the file need not exist. */
#pragma once

#include "base/error.h"

/* Call before any thread starts. */
MUST_USE Status fence_allow(const char *directory, Error *err);
/* `name` is what the message calls the file. Safe from any thread. */
MUST_USE Status fence_check(const char *path, const char *name, Error *err);
