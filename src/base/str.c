#include "base/str.h"

#define LONGEST_SHOWN_BYTES 160

const char str_padding[2 * PADDING];

Str str_trim_white(Str s) {
    while (s.len && is_white(s.ptr[0])) s = str_skip(s, 1);
    while (s.len && is_white(s.ptr[s.len - 1])) s.len--;
    return s;
}

static bool same_keyword(Str a, Str b) {
    if (a.len != b.len) return false;
    for (size_t i = 0; i < a.len; i++)
        if (a.ptr[i] != b.ptr[i] && !(is_letter(a.ptr[i]) && (a.ptr[i] ^ b.ptr[i]) == 0x20)) return false;
    return true;
}

bool str_is_keyword(Str s, const char *keyword) {
    return same_keyword(s, str_of(keyword));
}

bool str_in_keywords(Str s, const char *keywords) {
    for (Str rest = keywords ? str_of(keywords) : STR_BLANK; rest.len;)
        if (same_keyword(s, str_take_until(&rest, '|'))) return true;
    return false;
}

Str str_take_until(Str *rest, char separator) {
    const char *found = memchr(rest->ptr, separator, rest->len);
    Str taken = found ? str_between(rest->ptr, found) : *rest;
    *rest = str_skip(*rest, taken.len + (found != NULL));
    return taken;
}

Str str_take_line(Str *rest) {
    Str line = {rest->ptr, 0};
    while (line.len < rest->len && !is_line_end(line.ptr[line.len])) line.len++;
    *rest = str_skip(*rest, line.len);
    *rest = str_skip(*rest, str_starts_with(*rest, STR("\r\n")) ? 2 : MIN(rest->len, 1));
    return line;
}

bool str_to_boolean(Str s, bool *value) {
    *value = str_in_keywords(s, "true|yes|on|1");
    return *value || str_in_keywords(s, "false|no|off|0");
}

size_t str_shown_length(Str s) {
    size_t len = MIN(s.len, LONGEST_SHOWN_BYTES);
    while (len && len < s.len && (s.ptr[len] & 0xC0) == 0x80) len--;
    return len;
}
