/* Serves one flow to several consumers. The first that runs has the rows stored, in memory while there is
 * room and then on disk, and each reads them from there. So the flow runs once, and can feed both sides of a
 * lookup. */
#pragma once

#include "flow/flow.h"

typedef struct Spool Spool;

/* `reader_count` says how many readers will be made. */
Spool *spool_new(Flow *input, size_t reader_count);
Flow *spool_new_reader(Spool *spool);
