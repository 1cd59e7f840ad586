/* For operators that make several rows of one: emits the copies in batches of a bounded size, however many
 * there are. No cell is copied. */
#pragma once

#include "flow/flow.h"

typedef struct Copies Copies;

/* An operator embeds this as the first member of what `fill` needs. */
struct Copies {
    const uint64_t *counts; /* how many copies each row gets; NULL if all get `count` */
    uint64_t count;
    size_t added_bytes; /* what a copy will take downstream beyond the text of its row */
    /* Sets the columns that the operator adds. Row i of `out` is copy ordinals[i], from 0, of row rows[i].
     * What it allocates is released after that batch. */
    void (*fill)(const Copies *self, Batch *out, const uint32_t *rows, const uint64_t *ordinals);
};

/* What a batch may come to, even if all its rows are as wide as the widest. */
#define MOST_BATCH_BYTES (4 * MIB)

/* `batch` is in the shape of self->input. */
MUST_USE Status copies_emit(Flow *self, const Batch *batch, const Copies *copies, Error *err);
