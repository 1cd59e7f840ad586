/* Holds the three-word printing of long numbers, and the vector printing of short ones, to the general code.
 */
#include "base/machine.h"
#include "check.h"
#include "value/number_print.h"
#include "value/short_numbers.h"

static Number random_number(size_t most_digits, size_t most_scale) {
    size_t digits = random_below(most_digits + 1);
    int64_t units = (int64_t)random_below((size_t)powers_of_ten[digits]) *
                    powers_of_ten[random_below(most_digits + 1 - digits)];
    return number_exact(random_below(2) ? units : -units, (int64_t)random_below(most_scale + 1));
}

static void check_printed(Str quick, Number number, Arena *arena) {
    const Str plain = number_is_blank(number) ? STR_BLANK : wide_print(wide_of_number(number), arena);
    CHECK(str_equal(quick, plain), "%.*s, %.*s", STR_SHOWN(quick), STR_SHOWN(plain));
}

int main(void) {
    Arena arena = {0};
    Error err;
    CHECK(machine_init(&err) == OK, "%s", err.message);
    for (int round = 0; round < 200000; round++) {
        const Number number = random_number(NUMBER_DIGITS, 29);
        check_printed(number_print_slowly(number, &arena), number, &arena);
        Number numbers[5];
        Str cells[COUNT_OF(numbers)];
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i] = random_below(30) ? random_number(9, 8) : NUMBER_BLANK;
        short_numbers_print(numbers, COUNT_OF(numbers), cells, &arena);
        for (size_t i = 0; i < COUNT_OF(numbers); i++) check_printed(cells[i], numbers[i], &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return 0;
}
