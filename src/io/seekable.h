/* For formats that must seek, or read twice: a stream is copied to scratch space on disk. A source that has
 * read_at is left as it is. */
#pragma once

#include "io/source.h"
#include "io/spill_file.h"

/* Puts a copy of what is left of *source in its place. Even after a failure, *source must be closed. */
MUST_USE Status source_make_seekable(ByteSource **source, Error *err);

/* The same files, each taken from its origin only once, so that a pipe can be read again. */
typedef struct {
    FileSet files;
    FileSet *origin;
    SpillFile spill;
    struct StreamCopy *copies; /* by file */
} RereadableFiles;

void rereadable_files_init(RereadableFiles *files, FileSet *origin, Arena *arena);
/* Takes a RereadableFiles, in the form that task_defer wants. */
void rereadable_files_close(void *files);
