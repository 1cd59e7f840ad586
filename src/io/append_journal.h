/* Makes appending all or nothing. While rows are being added to a file, a small journal beside it holds the
 * file's old length. A journal that outlives its writer shows that it was killed, and whoever next opens the
 * file cuts it back. The file's own flock tells a live writer from a dead one. */
#pragma once

#include "base/error.h"

/* The caller holds the lock on `fd`, which is open for writing, from before begin until after end. */
MUST_USE Status append_journal_begin(const char *path, int fd, uint64_t added_bytes, Error *err);
/* Cuts the file back if a journal says so. */
MUST_USE Status append_journal_undo(const char *path, int fd, Error *err);
MUST_USE Status append_journal_end(const char *path, Error *err);

/* Waits for an append to the file that is under way, or undoes one that was killed. Takes the lock itself. */
MUST_USE Status append_journal_recover(const char *path, Error *err);
