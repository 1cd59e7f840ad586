#include "format/json_string.h"

#include "value/text.h"

char *json_put_escape(char *to, char c) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt", hex[] = "0123456789abcdef";
    if (is_one_of(c, escaped)) return mempcpy(to, (char[]){'\\', letters[strchr(escaped, c) - escaped]}, 2);
    return mempcpy(to, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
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
