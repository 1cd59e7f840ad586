/* Counted allocation. Everything that can grow with the input comes from here, so that one number tells
 * operators when to spill.
 *
 * No call returns NULL. If the system refuses memory, the process ends with a message and status 1. That is
 * safe at any moment: an output has no name until its task commits (io/staged_file.h). */
#pragma once

#include "base/compiler.h"

/* The size given to memory_free must be the one allocated. Large blocks are backed by huge pages. */
void *memory_alloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *memory_alloc_zeroed(size_t bytes) __attribute__((malloc, returns_nonnull));
void memory_free(void *block, size_t bytes);

/* Gives the system the pages within a large stretch that will not be read again, but cannot be freed yet. It
 * still counts as in use. */
void memory_discard(const void *start, size_t bytes);

size_t memory_in_use(void);

/* For libraries that report an allocation failure where no error can be returned. */
_Noreturn void memory_exhausted(size_t bytes);
