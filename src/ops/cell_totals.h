/* A CellRow whose cells are exact totals. The first byte of a slot is the scale plus one, and the other seven
 * are the units. A total that outgrows them moves to the row's long texts. */
#pragma once

#include "ops/cell_row.h"
#include "value/wide.h"

/* Of a slot that is neither 0 nor long. */
static inline Number cell_total_number(uint64_t slot) {
    return number_exact((int64_t)slot >> 8, (int64_t)(slot & 0xFF) - 1);
}

void cell_total_add_wide(CellRow *row, size_t index, Wide value, Arena *arena);

/* Takes an exact number. */
static ALWAYS_INLINE void cell_total_add(CellRow *row, size_t index, Number value, Arena *arena) {
    const uint64_t slot = row->slots[index];
    Number held = cell_total_number(slot ? slot : (uint64_t)value.scale + 1), added = value;
    int64_t units, shifted;
    if (LIKELY(!cell_is_long(slot) && number_align(&held, &added) &&
               !__builtin_add_overflow(held.units, added.units, &units) &&
               !__builtin_mul_overflow(units, 256, &shifted)))
        row->slots[index] = (uint64_t)(shifted + held.scale + 1);
    else
        cell_total_add_wide(row, index, wide_of_number(value), arena);
}

/* As in an AggregateClass. */
void cell_totals_merge(void *state, void *later, Arena *arena);
/* One cell of each row; blank where nothing was added. */
Column cell_totals_column(const CellRow *const *rows, size_t count, size_t index, Arena *arena);
