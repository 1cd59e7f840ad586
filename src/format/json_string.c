#include "format/json_string.h"

#include "base/hex.h"
#include "value/text.h"

char *json_put_escape(char *to, char c) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    if (is_one_of(c, escaped)) return mempcpy(to, (char[]){'\\', letters[strchr(escaped, c) - escaped]}, 2);
    return hex_put(mempcpy(to, "\\u00", 4), (Str){&c, 1}, HEX_LOWER);
}

void json_add_string(Buffer *out, Str text) {
    char *to = buffer_reserve(out, 6 * text.len + 2);
    *to++ = '"';
    while (text.len) {
        const signed char c = (signed char)text.ptr[0];
        if (c < 0) {
            int32_t character = text_take_char(&text);
            to = text_put_char(to, character < TEXT_RAW_BYTE ? character : 0xFFFD);
            continue;
        }
        text = str_skip(text, 1);
        if (LIKELY(c >= ' ' && c != '"' && c != '\\'))
            *to++ = c;
        else
            to = json_put_escape(to, c);
    }
    *to++ = '"';
    out->len = (size_t)(to - out->data);
}
