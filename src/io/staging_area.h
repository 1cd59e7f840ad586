/* A hidden directory in which closed files wait to be renamed into place.
 *
 * Its name is one of a fixed series, and it holds a lock. Opening takes the first that no live run has
 * locked, and so clears away what a killed one left. A signal that asks the process to end removes it on the
 * way. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <signal.h>

typedef struct StagingArea {
    const char *path, *lock_path;
    int lock_fd;
    struct StagingArea *older; /* that is open */
} StagingArea;

/* With `waits`, it waits for the first of the series, so that all who ask that take turns. The names of the
 * files that are put in it must start with a digit. The area must not move while it is open. */
MUST_USE Status staging_area_open(StagingArea *area, const char *directory, bool waits, Arena *arena,
                                  Error *err);
/* Removes it, with any files that are still in it. Areas close in the reverse order of opening. */
void staging_area_close(StagingArea *area);
/* Holds back the signals that would remove the areas. Returns the mask to restore. */
sigset_t staging_area_hold_signals(void);
