/* Holds the three-word printing of long numbers to the general code. */
#include "check.h"
#include "value/number_print.h"

int main(void) {
    Arena arena = {0};
    for (int round = 0; round < 200000; round++) {
        size_t digits = random_below(NUMBER_DIGITS + 1);
        int64_t units = (int64_t)random_below((size_t)powers_of_ten[digits]) *
                        powers_of_ten[random_below(NUMBER_DIGITS + 1 - digits)];
        Number number = number_exact(random_below(2) ? units : -units, (int64_t)random_below(30));
        Str quick = number_print_slowly(number, &arena), plain = wide_print(wide_of_number(number), &arena);
        CHECK(str_equal(quick, plain), "%.*s, %.*s", STR_SHOWN(quick), STR_SHOWN(plain));
        arena_reset(&arena);
    }
    arena_free(&arena);
    return 0;
}
