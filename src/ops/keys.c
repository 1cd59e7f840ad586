#include "ops/keys.h"

#include "flow/piece.h"
#include "ops/counted_text.h"
#include "value/text.h"

static const Str *key_cells(const Batch *batch, size_t column, bool folds) {
    const Str *cells = batch_text(batch, column);
    if (!folds) return cells;
    Arena *arena = batch_arena(batch);
    Str *folded = ARENA_ARRAY(arena, Str, batch->row_count);
    if (texts_to_case_quickly(cells, batch->row_count, CASE_LOWER, folded, arena)) return folded;
    for (size_t row = 0; row < batch->row_count; row++)
        folded[row] = text_to_case(cells[row], CASE_LOWER, arena);
    return folded;
}

static ALWAYS_INLINE void join_cells(char *to, const Piece *pieces, size_t width, size_t row_count,
                                     Str *keys) {
    for (size_t row = 0; row < row_count; row++) {
        const char *start = to;
        for (size_t i = 0; i + 1 < width; i++)
            to = piece_copy(counted_put_length(to, pieces[i].cells[row].len), &pieces[i], row);
        to = piece_copy(to, &pieces[width - 1], row);
        keys[row] = str_between(start, to);
    }
}

const Str *keys_of(const Batch *batch, const Indexes *columns, bool folds) {
    Arena *arena = batch_arena(batch);
    const size_t row_count = batch->row_count, width = columns->count;
    if (width == 1) return key_cells(batch, columns->items[0], folds);
    if (width == 0) {
        Column blank = column_blank();
        return column_text(&blank, row_count, arena);
    }
    Piece *pieces = ARENA_ARRAY(arena, Piece, width);
    size_t bytes = row_count * width * MOST_LENGTH_BYTES;
    for (size_t i = 0; i < width; i++) {
        pieces[i] = piece_of(key_cells(batch, columns->items[i], folds), row_count);
        bytes += pieces[i].bytes;
    }
    Str *keys = ARENA_ARRAY(arena, Str, row_count);
    char *to = arena_alloc(arena, bytes);
    if (width == 2)
        join_cells(to, (Piece[]){pieces[0], pieces[1]}, 2, row_count, keys);
    else
        join_cells(to, pieces, width, row_count, keys);
    return keys;
}

Str key_take_cell(Str *key, bool is_last) {
    if (is_last) return *key;
    const Str cell = counted_text_at(key->ptr);
    *key = str_between(str_end(cell), str_end(*key));
    return cell;
}

const char *key_describe(Str key, size_t column_count, Arena *arena) {
    const char *text = "";
    for (size_t i = 0; i < column_count; i++) {
        Str cell = key_take_cell(&key, i + 1 == column_count);
        text = arena_printf(arena, "%s%s\"%.*s\"", text, i ? ", " : "", STR_SHOWN(cell));
    }
    return text;
}
