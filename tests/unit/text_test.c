/* The vector validation of UTF-8 against reading a character at a time. */
#include "check.h"
#include "value/text.h"

static size_t valid_length_plainly(Str text) {
    for (Str rest = text; rest.len;) {
        size_t valid = text.len - rest.len;
        if (text_take_char(&rest) >= TEXT_RAW_BYTE) return valid;
    }
    return text.len;
}

int main(void) {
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
    }
    return 0;
}
