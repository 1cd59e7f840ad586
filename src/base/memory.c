#include "base/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (2 * MIB)
#define LARGEST_SMALL_PAGE_BYTES (64 * KIB)

static atomic_size_t bytes_in_use;

void memory_exhausted(size_t bytes) {
    fprintf(stderr, "Error: out of memory (%zu bytes were refused); try a lower -memory\n", bytes);
    _exit(1);
}

/* What a block really takes. A tail of half a huge page is quicker to fill as a whole one. */
static size_t footprint(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES) return bytes;
    const size_t step =
        bytes % HUGE_PAGE_BYTES >= HUGE_PAGE_BYTES / 2 ? HUGE_PAGE_BYTES : LARGEST_SMALL_PAGE_BYTES;
    return (bytes + step - 1) & ~(step - 1);
}

/* Huge pages cut the cost of first touch about fourfold, and spare large hash tables their TLB misses. */
static void *map_huge(size_t bytes) {
    if (bytes > SIZE_MAX / 2) return NULL;
    size_t size = footprint(bytes);
    char *mapped =
        mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    size_t lead = -(uintptr_t)mapped & (HUGE_PAGE_BYTES - 1);
    if (lead) munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE_BYTES - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

static void *counted(void *block, size_t bytes) {
    if (!block) memory_exhausted(bytes);
    atomic_fetch_add_explicit(&bytes_in_use, footprint(bytes), memory_order_relaxed);
    return block;
}

void *memory_alloc(size_t bytes) {
    return counted(bytes >= HUGE_PAGE_BYTES ? map_huge(bytes) : malloc(MAX(bytes, 1)), bytes);
}

void *memory_alloc_zeroed(size_t bytes) {
    return counted(bytes >= HUGE_PAGE_BYTES ? map_huge(bytes) : calloc(MAX(bytes, 1), 1), bytes);
}

void memory_free(void *block, size_t bytes) {
    if (!block) return;
    atomic_fetch_sub_explicit(&bytes_in_use, footprint(bytes), memory_order_relaxed);
    if (bytes >= HUGE_PAGE_BYTES)
        munmap(block, footprint(bytes));
    else
        free(block);
}

void memory_discard(const void *start, size_t bytes) {
    const uintptr_t step = LARGEST_SMALL_PAGE_BYTES, first = ((uintptr_t)start + step - 1) & -step;
    if (bytes >= 4 * step) madvise((void *)first, ((uintptr_t)start + bytes - first) & -step, MADV_DONTNEED);
}

size_t memory_in_use(void) {
    return atomic_load_explicit(&bytes_in_use, memory_order_relaxed);
}
