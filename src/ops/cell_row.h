/* The wide row that an unrotate gathers for one group, as the state of an aggregate: a slot for each cell.
 *
 * A slot is 0 until its cell is given. Its first byte is then the length plus one, followed by the text; or,
 * for text that does not fit, CELL_IS_LONG followed by an offset into `long_texts`. So the usual row of
 * amounts is one piece of memory.
 *
 * If a cell is given different texts, the row keeps the least and the greatest of the leftmost such cell.
 * That does not depend on the order in which they come, so neither does the error. */
#pragma once

#include "base/bytes.h"
#include "flow/column.h"

#define CELL_IS_LONG 0xFF

typedef struct {
    Str long_texts;      /* each after its length as a u32, in a block whose size is the next power of two */
    uint32_t slot_count; /* set before the first cell is given */
    uint32_t disputed;   /* one more than the leftmost slot that was given different texts, or 0 */
    uint64_t rival;      /* like a slot: the greatest of those texts */
    uint64_t slots[];
} CellRow;

static inline bool cell_is_long(uint64_t slot) {
    return (slot & 0xFF) == CELL_IS_LONG;
}

/* Padded; blank for a cell that was not given. */
static inline Str cell_row_text(const CellRow *row, const uint64_t *slot) {
    const size_t tag = *slot & 0xFF;
    if (LIKELY(!cell_is_long(*slot))) return (Str){(const char *)slot + 1, tag - (tag > 0)};
    const char *stored = row->long_texts.ptr + (*slot >> 8);
    return (Str){stored + sizeof(uint32_t), load32(stored)};
}

/* Call before merging into a row. One that has been on disk has no room after its texts, nor may it change
 * them. */
void cell_row_own_long_texts(CellRow *row, Arena *arena);
uint64_t cell_row_store_long(CellRow *row, Str text, Arena *arena);
COLD void cell_row_dispute(CellRow *row, size_t index, Str text, Arena *arena);

static ALWAYS_INLINE uint64_t cell_row_store(CellRow *row, Str text, Arena *arena) {
    return text.len < sizeof(uint64_t) ? load64(text.ptr) << 8 | (text.len + 1)
                                       : cell_row_store_long(row, text, arena);
}

/* Gives a cell padded text. */
static ALWAYS_INLINE void cell_row_give(CellRow *row, size_t index, Str text, Arena *arena) {
    if (!row->slots[index])
        row->slots[index] = cell_row_store(row, text, arena);
    else if (UNLIKELY(!equal_padded(cell_row_text(row, &row->slots[index]), text)))
        cell_row_dispute(row, index, text, arena);
}

/* As in an AggregateClass. */
void cell_row_merge(void *state, void *later, Arena *arena);
size_t cell_row_held_texts(void *state, Str **texts);
/* One cell of each row. */
Column cell_row_column(const CellRow *const *rows, size_t count, size_t index, Arena *arena);
