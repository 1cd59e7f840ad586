/* The one name of a file, however it is reached. */
#pragma once

#include "base/arena.h"

/* An absolute path without links, "." or "..". The file, and directories above it, need not exist. NULL if
 * that cannot be told: where ".." leads from a directory that is yet to be made, or where a loop of links
 * does. */
const char *real_path(const char *path, Arena *arena);
/* Whether one real path is another, or lies below it. */
bool real_path_is_within(const char *path, const char *directory);
