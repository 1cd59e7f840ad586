/* The vector validation and case mapping of UTF-8 against reading a character at a time. */
#include "check.h"
#include "value/text.h"

static size_t valid_length_plainly(Str text) {
    for (Str rest = text; rest.len;) {
        size_t valid = text.len - rest.len;
        if (text_take_char(&rest) >= TEXT_RAW_BYTE) return valid;
    }
    return text.len;
}

static void check_validation(void) {
    static const char edges[] =
        "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5\xFF";
    const size_t count = sizeof edges - 1, places[] = {0, 2, 17, 63, 64, 65, 66, 67, 130, 196};
    for (size_t n = 0; n < count * count * count * count; n++) {
        char text[200];
        memset(text, 'x', sizeof text);
        text_put_char(text + 3, 0xE9);
        char *at = text + places[n % 11 % COUNT_OF(places)];
        for (size_t i = 0, digits = n; i < 4; i++, digits /= count) at[i] = edges[digits % count];
        const Str whole = {text, sizeof text};
        CHECK(text_valid_length(whole) == valid_length_plainly(whole), "sequence %zu", n);
        const Str cell = str_between(at - MIN((size_t)(at - text), n % 67), at + 1 + n % 13 % 4);
        CHECK(text_valid_length(cell) == valid_length_plainly(cell), "sequence %zu, in a short text", n);
    }
}

static void check_case(LetterCase wanted) {
    Arena arena = {0};
    for (int32_t character = 0; character <= 0x10FFFF; character++) {
        char bytes[8 + PADDING] = "aZ";
        const Str text = str_between(bytes, text_put_char(bytes + 2, character));
        const Str quick = text_to_case(text, wanted, &arena);
        CHECK(str_equal(quick, text_to_case_slowly(text, wanted, &arena)), "U+%04X", (unsigned)character);
        arena_reset(&arena);
    }
    arena_free(&arena);
}

int main(void) {
    check_validation();
    check_case(CASE_LOWER);
    check_case(CASE_UPPER);
    return 0;
}
