/* What a script cannot see of a cBase: which rows a scan reads, unknowns, and tables within tables. */
#include "base/machine.h"
#include "check.h"
#include "flow/table.h"
#include "format/parquet/packing.h"
#include "format/parquet/writer.h"
#include "store/cbase.h"
#include "store/detection.h"
#include "value/real_columns.h"
#include "value/real_print.h"

#include <math.h>
#include <unistd.h>

#define GROUP_ROWS ((size_t)1 << 17)
#define ROWS (2 * GROUP_ROWS + 1000)
#define MUST(call) CHECK((call) == OK, "%s", err.message)

enum { NUMBER, NAME, PATCHY, WIDTH };

static Error err;
static Session session = {.thread_count = 2, .memory_limit_bytes = 1024 * MIB, .morsel_bytes = 256 * KIB};
static Task task;
static char path[] = "/tmp/penstock-cbase-XXXXXX";

static void test_packing(void) {
    static int64_t words[1500 + UNPACK_SURPLUS], words_back[COUNT_OF(words)];
    static uint32_t codes[COUNT_OF(words)], codes_back[COUNT_OF(words)];
    for (int round = 0; round < 650; round++) {
        const int width = round % 65, code_width = MIN(width, 32);
        const size_t count = 1 + random_below(1500), run = 1 + random_below(round % 2 ? 100 : 1);
        for (size_t i = 0; i < count; i++) {
            words[i] = i % run ? words[i - 1] : width ? (int64_t)(random_bits() >> (64 - width)) : 0;
            codes[i] = (uint32_t)words[i];
        }
        Buffer packed = {0};
        pack_deltas(&packed, words, count);
        pack_runs(&packed, codes, count, code_width);
        Wire wire = {buffer_text(&packed)};
        unpack_deltas(&wire, words_back, count);
        unpack_runs(&wire, codes_back, count, code_width);
        CHECK(!wire.is_broken && !wire.rest.len, "round %d", round);
        CHECK(memcmp(words, words_back, count * sizeof *words) == 0, "deltas, round %d", round);
        CHECK(memcmp(codes, codes_back, count * sizeof *codes) == 0, "runs, round %d", round);
        buffer_free(&packed);
    }
}

#define ROUNDS 3000

static bool reads_back(const char *text, double real, bool is_single) {
    return (is_single ? strtof(text, NULL) : strtod(text, NULL)) == real;
}

static double random_real(int round) {
    const double digits = round % 7 ? (double)(random_bits() >> (11 + random_below(52))) : 1;
    return round % 2 ? digits / pow(10, (double)random_below(24)) : ldexp(-digits, -(int)random_below(90));
}

static void test_reals_convert_in_columns_as_alone(void) {
    for (int round = 0; round < ROUNDS; round++) {
        Number reals[39], numbers[COUNT_OF(reals)];
        int64_t bits[COUNT_OF(reals)], units[COUNT_OF(reals)];
        const bool are_short = round % 3 == 0;
        for (size_t i = 0; i < COUNT_OF(reals); i++) {
            const double real = are_short && random_below(100)
                                    ? (double)(int32_t)random_bits() / pow(10, (double)random_below(4))
                                    : random_real((int)random_below(14)) / (double)(1 + random_below(3));
            bits[i] = (numbers[i] = reals[i] = number_of_double(real)).units;
        }
        const bool claimed = reals_to_numbers(numbers, COUNT_OF(numbers));
        const int scale = reals_to_units(bits, COUNT_OF(bits), units);
        bool are_exact = true;
        for (size_t i = 0; i < COUNT_OF(reals); i++) {
            Number alone = reals[i];
            are_exact &= real_to_number(alone.real, false, &alone);
            CHECK(numbers[i].units == alone.units && numbers[i].scale == alone.scale, "%a", reals[i].real);
            CHECK(scale < 0 ||
                      (number_is_exact(alone) && number_compare(number_exact(units[i], scale), alone) == 0),
                  "%a as units", reals[i].real);
        }
        CHECK(claimed == are_exact, "round %d", round);
    }
}

static void test_decimals_become_the_nearest_double(void) {
    for (int round = 0; round < 10 * ROUNDS; round++) {
        const Uint128 bits = (Uint128)random_bits() << 64 | random_bits(), tie = (bits >> 74 | 1)
                                                                                 << random_below(60);
        const Int128 size = (Int128)(round % 4 ? bits >> (6 + random_below(122)) : tie + random_below(3));
        const Wide wide = {round % 3 ? size : -size, round % 8 ? (int)random_below(60) : 0};
        char text[64];
        snprintf(text, sizeof text, "%s%llu%018llue-%d", round % 3 ? "" : "-",
                 (unsigned long long)(size / NUMBER_LIMIT), (unsigned long long)(size % NUMBER_LIMIT),
                 wide.scale);
        CHECK(wide_to_double(wide) == strtod(text, NULL), "%s", text);
    }
}

static void test_reals_print_as_printf_would(void) {
    for (int round = 0; round < 10 * ROUNDS; round++) {
        const bool is_single = round % 5 == 0;
        double real = random_real(round);
        if (is_single) real = (float)real;
        const Str printed = arena_copy(&task.arena, real_print(real, is_single, &task.arena));
        CHECK(reads_back(printed.ptr, real, is_single), "%a became %s", real, printed.ptr);
        char shortest[32];
        for (int count = 1; snprintf(shortest, sizeof shortest, "%.*g", count, real),
                 !reads_back(shortest, real, is_single);)
            count++;
        Wide ours, theirs;
        CHECK(number_read_plain(printed, &ours) && number_read_plain(str_of(shortest), &theirs), "%s",
              printed.ptr);
        /* Next to a power of two, a text other than the nearest may be shorter still. */
        CHECK(wide_compare(ours, theirs) == 0 || wide_reduce(ours).scale < wide_reduce(theirs).scale,
              "%s, not %s", printed.ptr, shortest);
    }
}

/* In a full block cells take the vector path, and alone the plain one. */
static void test_numerals_keep_their_text(void) {
    size_t numeral_count = 0;
    for (int round = 0; round < 20000; round++) {
        char *text = arena_alloc(&task.arena, 16);
        for (size_t i = 0; i < 16; i++) text[i] = "00001599-..,"[random_below(i < 3 ? 12 : 10)];
        Str cells[64];
        int64_t units[64], unit;
        uint8_t styles[64], style;
        Evidence together = {0}, alone = {0};
        cells[0] = (Str){text, 1 + random_below(10)};
        for (size_t i = 1; i < 64; i++) cells[i] = cells[0];
        const bool is_numeral = numerals_read(cells, 1, MARK_UNSTATED, &unit, &style, &alone);
        CHECK(numerals_read(cells, 64, MARK_UNSTATED, units, styles, &together) == is_numeral, "%.*s",
              STR_SHOWN(cells[0]));
        if (!is_numeral) continue;
        numeral_count++;
        CHECK(units[63] == unit && styles[63] == style && together.point_scales == alone.point_scales &&
                  str_equal(numeral_print(unit, style, &task.arena), cells[0]),
              "%.*s", STR_SHOWN(cells[0]));
    }
    CHECK(numeral_count > 3000, "%zu", numeral_count);
}

/* Only the second row group has nulls and unknowns. */
static Str cell_at(size_t row, size_t column) {
    if (column == PATCHY && row / GROUP_ROWS == 1 && row % 5 < 2) return row % 5 ? CELL_UNKNOWN : STR_BLANK;
    return str_of(arena_printf(&task.arena, column == NAME ? "group %zu" : "%zu",
                               column == NAME ? row / GROUP_ROWS : row));
}

static TypedFlow rows_new(size_t count) {
    Table table = {count, WIDTH};
    for (size_t i = 0; i < count * WIDTH; i++)
        LIST_PUSH(&task.arena, table.cells, cell_at(i / WIDTH, i % WIDTH));
    TypedFlow rows = {table_flow_new(&task, "rows", table), ARENA_ZEROED(&task.arena, ColumnType, WIDTH)};
    for (size_t i = 0; i < WIDTH; i++)
        flow_add_column(rows.flow, arena_printf(&task.arena, "c%zu", i), MARK_POINT);
    flow_need_all(rows.flow);
    rows.types[NUMBER].type = DATA_INTEGER;
    rows.types[PATCHY].type = DATA_UNDECIDED;
    return rows;
}

static void start(ByteSink *sink, ParquetWriter *file) {
    MUST(parquet_writer_open(file, sink, WIDTH, task_new_arena(&task), task_new_buffer(&task), &err));
}

static void finish(ParquetWriter *file, size_t count, CbaseTarget target) {
    const TypedFlow rows = rows_new(count);
    MUST(cbase_store(rows.flow, rows, flow_needed_columns(rows.flow), target, file, &err));
}

/* Checks every row that the scan gives, and returns their numbers. */
static Indexes scan_rows(const Cbase *cbase, CbaseScan scan) {
    Flow *flow = cbase_scan(cbase, "scan", scan).flow;
    Table table;
    Indexes rows = {0};
    flow_need_all(flow);
    MUST(table_read(flow, flow_needed_columns(flow), SIZE_MAX, &table, &err));
    for (size_t i = 0; i < table.row_count; i++) {
        const size_t row = strtoul(table_cell(&table, i, NUMBER).ptr, NULL, 10);
        for (size_t column = NAME; column < WIDTH; column++)
            CHECK(str_equal(table_cell(&table, i, column), cell_at(row, column)), "row %zu", row);
        LIST_PUSH(&task.arena, rows, row);
    }
    return rows;
}

static void check_bound(const Cbase *cbase, CbaseBound bound, size_t first, size_t count) {
    const Indexes rows = scan_rows(cbase, (CbaseScan){.bounds = {&bound, 1, 1}});
    CHECK(rows.count == count && (!count || rows.items[0] == first), "%zu rows, not %zu from %zu", rows.count,
          count, first);
}

static void test_scans(void) {
    BufferSink bytes = buffer_sink("bytes");
    ParquetWriter outer, inner;
    start(&bytes.sink, &outer);
    const uint64_t inner_start = outer.size_bytes;
    start(&outer.sink, &inner);
    finish(&inner, 100, (CbaseTarget){.page_rows = 7});
    finish(&outer, ROWS, (CbaseTarget){0});
    const int fd = mkstemp(path);
    CHECK(fd >= 0 && write(fd, bytes.bytes.data, bytes.bytes.len) == (ssize_t)bytes.bytes.len, "%s", path);
    buffer_free(&bytes.bytes);

    Cbase *cbase, *embedded;
    MUST(cbase_open(&task, path, "test", &cbase, &err));
    CHECK(cbase->types[PATCHY].type == DATA_INTEGER && cbase->has_nulls[PATCHY] &&
              cbase->has_unknowns[PATCHY],
          "patchy");
    CHECK(!cbase->has_nulls[NAME] && !cbase->has_unknowns[NUMBER], "whole");

    Str names[] = {STR("group"), STR("group 2"), STR("zoo")};
    check_bound(cbase, (CbaseBound){NUMBER, STR("262144")}, 2 * GROUP_ROWS, 1000);
    check_bound(cbase, (CbaseBound){NUMBER, STR("262143")}, GROUP_ROWS, GROUP_ROWS + 1000);
    check_bound(cbase, (CbaseBound){NUMBER, .greatest = STR("-0.5")}, 0, 0);
    check_bound(cbase, (CbaseBound){NAME, .values = {names, 3, 3}}, 2 * GROUP_ROWS, 1000);
    check_bound(cbase, (CbaseBound){PATCHY, STR("900000"), .accepts_null = true}, GROUP_ROWS, GROUP_ROWS);

    RowRange ranges[] = {{5, 1}, {90000, 2}, {GROUP_ROWS - 1, 2}, {ROWS - 1, 50}};
    const size_t wanted[] = {5, 90000, 90001, GROUP_ROWS - 1, GROUP_ROWS, ROWS - 1};
    Indexes rows = scan_rows(cbase, (CbaseScan){.ranges = {ranges, 4, 4}});
    CHECK(rows.count == COUNT_OF(wanted) && memcmp(rows.items, wanted, sizeof wanted) == 0, "ranges");

    MUST(cbase_open_embedded(cbase, inner_start, inner.size_bytes, &embedded, &err));
    rows = scan_rows(embedded, (CbaseScan){.ranges = {&(RowRange){40, 30}, 1, 1}});
    CHECK(embedded->row_count == 100 && rows.count == 30 && rows.items[0] == 40, "embedded");

    Table table;
    CHECK(ftruncate(fd, 0) == 0 && write(fd, "PAR1", 4) == 4 && close(fd) == 0, "%s", path);
    CHECK(table_read(cbase_scan(cbase, "scan", (CbaseScan){0}).flow, (Indexes){0}, SIZE_MAX, &table, &err) ==
              FAILED,
          "a file that has changed was read");
    unlink(path);
}

int main(void) {
    test_packing(); /* without vectors; it runs again with them */
    MUST(machine_init(&err));
    task_init(&task, &session, "test");
    test_packing();
    test_decimals_become_the_nearest_double();
    test_reals_convert_in_columns_as_alone();
    test_reals_print_as_printf_would();
    test_numerals_keep_their_text();
    test_scans();
    task_free(&task);
    return 0;
}
