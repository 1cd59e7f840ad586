/* Holds the word-at-a-time reading and printing of numbers to the general code, and doubles to printf. */
#include "base/machine.h"
#include "check.h"
#include "value/number_print.h"
#include "value/number_read.h"
#include "value/short_numbers.h"

#include <math.h>

static void check_short_reading(void) {
    char text[16 + PADDING];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = "00123456789..-,/: \xAE"[random_below(random_below(4) ? 12 : 19)];
    Str cell = {text, random_below(11)};
    Number number;
    Wide expected;
    bool is_number = number_read_plain(cell, &expected);
    if (number_read_short(cell, &number))
        CHECK(is_number && wide_compare(wide_of_number(number), expected) == 0, "%.*s", STR_SHOWN(cell));
    else
        CHECK(!is_number || cell.len > 8 || memchr(cell.ptr, ' ', cell.len), "%.*s", STR_SHOWN(cell));
}

static bool is_canonical(Str cell, Number number) {
    char text[32];
    snprintf(text, sizeof text, "%.*f", (int)number.scale, number_to_double(number));
    return str_equal(cell, str_of(text));
}

typedef char CellRoom[16 + PADDING];

/* One byte in `odds` may be any of the alphabet's, and the others are among its first `usual_count`. */
static void draw_cells(CellRoom *texts, Str *cells, size_t count, Str alphabet, size_t usual_count,
                       size_t odds, size_t longest) {
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < 16; at++)
            texts[i][at] = alphabet.ptr[random_below(random_below(odds) ? usual_count : alphabet.len)];
        cells[i] = (Str){texts[i], random_below(longest + 1)};
    }
}

static void check_short_forms(void) {
    static CellRoom texts[7];
    Str cells[COUNT_OF(texts)];
    Number numbers[COUNT_OF(texts)], expected;
    draw_cells(texts, cells, COUNT_OF(cells), STR("0001234567899.-,/: \xAE"), 15, 8, 10);
    const ShortForm form = (ShortForm)random_below(3);
    bool are_read = true, claimed = short_numbers_read(cells, COUNT_OF(cells), form, numbers);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const bool fits = number_read_short(cells[i], &expected) &&
                          (form != SHORT_WHOLE || !expected.scale) &&
                          (form != SHORT_CANONICAL || is_canonical(cells[i], expected));
        if (!fits || (cells[i].len > 8 && !number_is_exact(numbers[i])))
            expected = (Number){.scale = cells[i].len ? SCALE_DOUBLE : SCALE_BLANK};
        CHECK(numbers[i].units == expected.units && numbers[i].scale == expected.scale, "%.*s",
              STR_SHOWN(cells[i]));
        are_read &= numbers[i].scale != SCALE_DOUBLE;
    }
    CHECK(claimed == are_read, "form %d", form);
}

static void check_reading_many(void) {
    static char texts[200][16 + PADDING];
    Str cells[COUNT_OF(texts)];
    Number numbers[COUNT_OF(texts)], expected;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        int len = snprintf(texts[i], sizeof texts[i], "%.*f", (int)random_below(4),
                           (double)(int32_t)random_bits() / pow(10, (double)random_below(10)));
        cells[i] = (Str){texts[i], random_below(8) ? (size_t)len : 0};
    }
    const size_t bad = random_below(2 * COUNT_OF(texts));
    if (bad < COUNT_OF(texts)) cells[bad] = str_of(strncpy(texts[bad], random_below(2) ? "-" : "1.2.3", 16));
    Reading reason;
    size_t read = number_read_all(cells, COUNT_OF(cells), &(Notation){0}, numbers, &reason);
    CHECK(read == MIN(bad, COUNT_OF(cells)), "%zu", read);
    for (size_t i = 0; i < read; i++) {
        number_read_slowly(cells[i], NULL, &expected);
        CHECK(numbers[i].units == expected.units && numbers[i].scale == expected.scale, "%.*s",
              STR_SHOWN(cells[i]));
    }
}

static void check_reading_commas(void) {
    static CellRoom texts[8];
    Str cells[COUNT_OF(texts)];
    Number numbers[COUNT_OF(texts)], expected;
    draw_cells(texts, cells, COUNT_OF(cells), STR("00123456789,,-."), 13, 9, 7);
    const DecimalMark mark = (DecimalMark)random_below(4);
    Reading reason = READ_NUMBER;
    const size_t read = number_read_all(
        cells, COUNT_OF(cells), &(Notation){mark, .has_comma = mark == MARK_UNSTATED}, numbers, &reason);
    for (size_t i = 0; i <= read && i < COUNT_OF(cells); i++) {
        const Reading reading =
            number_read_slowly(cells[i], &(Notation){mark, .has_comma = mark == MARK_UNSTATED}, &expected);
        CHECK(i == read ? reading == reason
                        : reading <= READ_BLANK && numbers[i].units == expected.units &&
                              numbers[i].scale == expected.scale,
              "%.*s with mark %d", STR_SHOWN(cells[i]), mark);
    }
}

static void check_printing(Arena *arena) {
    int64_t units =
        (int64_t)random_below((size_t)powers_of_ten[random_below(11)]) * powers_of_ten[random_below(4)];
    Number number = number_exact(random_below(2) ? units : -units, (int64_t)random_below(10));
    Str fast = number_print(number, arena), slow = number_print_slowly(number, arena);
    Wide back;
    CHECK(str_equal(fast, slow), "%.*s, %.*s", STR_SHOWN(fast), STR_SHOWN(slow));
    CHECK(number_read_plain(fast, &back) && wide_compare(back, wide_of_number(number)) == 0, "%.*s",
          STR_SHOWN(fast));
}

static void check_double_digits(void) {
    double real = (double)(random_bits() >> random_below(60)) / (double)(1 + random_below(1000)) *
                  pow(10, (double)random_below(30) - 22);
    char text[40];
    Wide expected;
    snprintf(text, sizeof text, "%.14e", real);
    CHECK(number_read_plain(str_of(text), &expected) &&
              wide_compare(wide_of_number(number_of_double(real)), expected) == 0,
          "%s", text);
}

int main(void) {
    Arena arena = {0};
    Error err;
    for (int round = 0; round < 1000; round++) {
        if (round == 500) CHECK(machine_init(&err) == OK, "%s", err.message); /* from here on, with vectors */
        check_reading_many();
    }
    for (int round = 0; round < 200000; round++) {
        check_short_reading();
        check_short_forms();
        check_reading_commas();
        check_printing(&arena);
        check_double_digits();
        arena_reset(&arena);
    }
    arena_free(&arena);
    return 0;
}
