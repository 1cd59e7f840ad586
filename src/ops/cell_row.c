#include "ops/cell_row.h"

#define SMALLEST_BLOCK_BYTES 32

static size_t block_bytes(size_t len) {
    return len <= SMALLEST_BLOCK_BYTES ? SMALLEST_BLOCK_BYTES : (size_t)2 << (63 - __builtin_clzll(len - 1));
}

static void move_long_texts(CellRow *row, size_t room, Arena *arena) {
    char *block = arena_alloc(arena, block_bytes(room));
    if (row->long_texts.len) memcpy(block, row->long_texts.ptr, row->long_texts.len);
    row->long_texts.ptr = block;
}

void cell_row_own_long_texts(CellRow *row, Arena *arena) {
    if (row->long_texts.len) move_long_texts(row, row->long_texts.len, arena);
}

uint64_t cell_row_store_long(CellRow *row, Str text, Arena *arena) {
    const size_t offset = row->long_texts.len, len = offset + sizeof(uint32_t) + text.len;
    if (!offset || len > block_bytes(offset)) move_long_texts(row, len, arena);
    char *to = (char *)row->long_texts.ptr + offset;
    store32(to, (uint32_t)text.len);
    memcpy(to + sizeof(uint32_t), text.ptr, text.len);
    row->long_texts.len = len;
    return offset << 8 | CELL_IS_LONG;
}

void cell_row_dispute(CellRow *row, size_t index, Str text, Arena *arena) {
    if (row->disputed && row->disputed - 1 < index) return;
    uint64_t *least = &row->slots[index];
    if (row->disputed != index + 1) row->rival = *least;
    row->disputed = (uint32_t)index + 1;
    if (str_compare(text, cell_row_text(row, least)) < 0)
        *least = cell_row_store(row, text, arena);
    else if (str_compare(text, cell_row_text(row, &row->rival)) > 0)
        row->rival = cell_row_store(row, text, arena);
}

void cell_row_merge(void *state, void *later, Arena *arena) {
    CellRow *row = state;
    const CellRow *other = later;
    if (other->long_texts.len) cell_row_own_long_texts(row, arena);
    for (size_t i = 0; i < row->slot_count; i++)
        if (other->slots[i]) cell_row_give(row, i, cell_row_text(other, &other->slots[i]), arena);
    if (other->disputed) cell_row_give(row, other->disputed - 1, cell_row_text(other, &other->rival), arena);
}

size_t cell_row_held_texts(void *state, Str **texts) {
    CellRow *row = state;
    texts[0] = &row->long_texts;
    return row->long_texts.len > 0;
}

Column cell_row_column(const CellRow *const *rows, size_t count, size_t index, Arena *arena) {
    Str *texts = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) texts[i] = cell_row_text(rows[i], &rows[i]->slots[index]);
    return column_of(COLUMN_TEXT, texts);
}
