/* Packed rows read back the same wherever they lie, which a script cannot arrange. */
#include "check.h"
#include "ops/packed_row_write.h"

enum { ROWS = 200, WIDTH = 3, LONGEST = 400 };

int main(void) {
    static char text[LONGEST + ROWS + PADDING], far_away[ROWS][WIDTH * (LONGEST + 5) + 4 + PADDING];
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)('a' + random_below(26));
    for (int round = 0; round < 200; round++) {
        char on_stack[sizeof far_away[0]];
        Worker worker = {0};
        Batch batch = batch_new(&worker, ROWS, WIDTH), back = batch_new(&worker, ROWS, WIDTH);
        const Indexes all = {(size_t[]){0, 1, 2}, WIDTH, WIDTH};
        Str cells[WIDTH][ROWS];
        for (size_t i = 0; i < WIDTH; i++) {
            for (size_t row = 0; row < ROWS; row++)
                cells[i][row] = (Str){text + row, random_below(round % 2 ? 20 : LONGEST)};
            batch.columns[i] = column_of(COLUMN_TEXT, cells[i]);
        }
        const Packer packer = packer_of(&batch, &all);
        const char *rows[ROWS];
        for (size_t row = 0; row < ROWS; row++) {
            char *place = row == 7 && round % 3 ? on_stack : far_away[row];
            packer_write(&packer, row, place);
            rows[row] = random_below(10) < (size_t)round % 11 ? NULL : place;
        }
        packed_rows_unpack(rows, &all, &back);
        for (size_t i = 0; i < WIDTH; i++)
            for (size_t row = 0; row < ROWS; row++)
                CHECK(str_equal(batch_text(&back, i)[row], rows[row] ? cells[i][row] : STR_BLANK), "round %d",
                      round);
        arena_free(&worker.arena);
    }
    return 0;
}
