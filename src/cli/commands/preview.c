#include "run/preview.h"
#include "base/secret.h"
#include "cli/command.h"
#include "value/text.h"

#include <stdio.h>

#define DEFAULT_ROWS 20
#define WIDEST_CELL 40

static const Option options[] = {
    {"rows", "N", "How many rows to show. By default 20."},
    {.includes = script_options},
    {0},
};

typedef struct {
    Str text;
    size_t width; /* in terminal cells */
} Shown;

/* One line of harmless characters, cut to fit. */
static Shown show(Str cell, Arena *arena) {
    Buffer masked = {0};
    secret_mask((Str){cell.ptr, MIN(cell.len, 4 * KIB)}, &masked);
    char *start = arena_reserve(arena, 4 * (masked.len + 1)), *to = start;
    size_t width = 0;
    for (Str rest = buffer_text(&masked); rest.len && width < WIDEST_CELL;) {
        int32_t character = text_take_char(&rest);
        if (character < ' ') character += 0x2400; /* the picture of that control character */
        if (character >= TEXT_RAW_BYTE || (character >= 0x7F && character < 0xA0)) character = 0xFFFD;
        if (rest.len && width + text_char_width(character) >= WIDEST_CELL) character = 0x2026, rest.len = 0;
        to = text_put_char(to, character);
        width += text_char_width(character);
    }
    buffer_free(&masked);
    return (Shown){arena_claim(arena, (size_t)(to - start)), width};
}

static void print_line(const Shown *cells, const size_t *widths, const bool *is_numeric, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int slack = (int)(widths[i] - cells[i].width), before = is_numeric[i] ? slack : 0;
        printf("%*s%.*s%*s", before, "", (int)cells[i].text.len, cells[i].text.ptr,
               i + 1 < count ? slack - before + 2 : 0, "");
    }
    putchar('\n');
}

static void print_table(const Preview *preview, Arena *arena) {
    const Table *table = &preview->table;
    const size_t count = table->column_count;
    Shown *cells = ARENA_ARRAY(arena, Shown, (table->row_count + 2) * count); /* names, rules, rows */
    size_t *widths = ARENA_ARRAY(arena, size_t, count);
    bool *is_numeric = ARENA_ARRAY(arena, bool, count);
    char *rule = memset(arena_alloc(arena, WIDEST_CELL + 1), '-', WIDEST_CELL + 1);
    for (size_t i = 0; i < count; i++) {
        cells[i] = show(str_of(preview->columns.items[i]), arena);
        widths[i] = cells[i].width;
        is_numeric[i] = table->row_count > 0;
        for (size_t row = 0; row < table->row_count; row++) {
            Str cell = table_cell(table, row, i);
            Shown *shown = &cells[(row + 2) * count + i];
            Wide ignored;
            *shown = show(cell, arena);
            widths[i] = MAX(widths[i], shown->width);
            is_numeric[i] &= !cell.len || number_read_plain(cell, &ignored);
        }
        cells[count + i] = (Shown){{rule, widths[i]}, widths[i]};
    }
    for (size_t line = 0; line < table->row_count + 2; line++)
        print_line(cells + line * count, widths, is_numeric, count);
    printf("(%s%zu row%s)\n", preview->has_more ? "the first " : "", table->row_count,
           plural(table->row_count));
}

static ExitStatus show_preview(Invocation *invocation) {
    Run *run = &invocation->run;
    PreviewRequest request = {invocation->operands.items[1], DEFAULT_ROWS, SIZE_MAX, .allows_queries = true};
    const char *rows = options_last(invocation, "rows");
    Error err;
    if (rows && options_read_count("rows", rows, 0, 1000000, &request.row_limit, &err) != OK) {
        command_fail(invocation, &err);
        return EXIT_USAGE;
    }
    run->session.mode = MODE_PREVIEW;
    if (run_load(run, invocation->operands.items[0], NULL, &err) != OK) return command_fail(invocation, &err);
    Preview preview;
    Status status = preview_open(&preview, run, request);
    log_show_status(NULL);
    if (status == OK) print_table(&preview, &run->arena);
    preview_close(&preview);
    return status == OK ? EXIT_DONE : EXIT_FAILED;
}

const Command command_preview = {
    "preview", "SCRIPT OBJECT", "Shows an object's first rows, and writes and executes nothing.", 2, 2,
    options,   show_preview};
