#include "ops/cell_totals.h"

#include "value/number_print.h"
#include "value/total.h"

/* Part of a total that has outgrown its slot. It is stored as a long text, and so may lie at any address. */
typedef struct {
    Wide sum;
    uint64_t earlier; /* like a slot: the part that had no room for more, or 0 */
} Part;

static Part part_of(const CellRow *row, uint64_t slot) {
    Part part = {0};
    if (cell_is_long(slot))
        memcpy(&part, cell_row_text(row, &slot).ptr, sizeof part);
    else if (slot)
        part.sum = wide_of_number(cell_total_number(slot));
    return part;
}

void cell_total_add_wide(CellRow *row, size_t index, Wide value, Arena *arena) {
    uint64_t *slot = &row->slots[index];
    Part part = part_of(row, *slot);
    Wide sum;
    const bool has_room = wide_add(part.sum, value, &sum);
    part = has_room ? (Part){sum, part.earlier} : (Part){value, *slot};
    if (has_room && cell_is_long(*slot)) {
        memcpy((char *)cell_row_text(row, slot).ptr, &part, sizeof part);
        return;
    }
    *slot = cell_row_store_long(row, (Str){(const char *)&part, sizeof part}, arena);
}

void cell_totals_merge(void *state, void *later, Arena *arena) {
    CellRow *row = state;
    const CellRow *other = later;
    cell_row_own_long_texts(row, arena);
    for (size_t i = 0; i < row->slot_count; i++) {
        uint64_t slot = other->slots[i];
        for (; cell_is_long(slot); slot = part_of(other, slot).earlier)
            cell_total_add_wide(row, i, part_of(other, slot).sum, arena);
        if (slot) cell_total_add(row, i, cell_total_number(slot), arena);
    }
}

static Str print_total(const CellRow *row, uint64_t slot, Arena *arena) {
    if (!slot) return STR_BLANK;
    Total total = {0};
    for (; slot; slot = part_of(row, slot).earlier) total_add_wide(&total, part_of(row, slot).sum, arena);
    return wide_print(total_value(&total), arena);
}

Column cell_totals_column(const CellRow *const *rows, size_t count, size_t index, Arena *arena) {
    Str *texts = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = rows[i]->slots[index];
        if (UNLIKELY(cell_is_long(slot))) {
            texts[i] = print_total(rows[i], slot, arena);
            continue;
        }
        /* Whether a cell was given is too random to branch on, so an empty one is printed as 0 and
         * then cut. */
        texts[i] = number_print(cell_total_number(slot | !slot), arena);
        texts[i].len &= -(size_t)(slot != 0);
    }
    return column_of(COLUMN_TEXT, texts);
}
