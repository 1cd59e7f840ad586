#include "format/json_value.h"

#include "base/hex.h"
#include "value/text.h"

#define MOST_NESTING 1000

/* The four hexadecimal digits of a \u escape, or -1. */
static int32_t read_unit(const char *escape) {
    if (escape[0] != '\\' || escape[1] != 'u') return -1;
    int32_t unit = 0;
    for (const char *at = escape + 2; at < escape + 6; at++) {
        if (hex_digit_value(*at) < 0) return -1;
        unit = 16 * unit + hex_digit_value(*at);
    }
    return unit;
}

static const char *undo_escape(const char *at, char **to) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (at[1] != 'u') {
        if (!is_one_of(at[1], letters)) return NULL;
        *(*to)++ = meanings[strchr(letters, at[1]) - letters];
        return at + 2;
    }
    int32_t character = read_unit(at);
    if ((character & ~0x3FF) == 0xD800) {
        int32_t low = read_unit(at += 6);
        if ((low & ~0x3FF) != 0xDC00) return NULL;
        character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
    } else if (character < 0 || (character & ~0x3FF) == 0xDC00) {
        return NULL;
    }
    *to = text_put_char(*to, character);
    return at + 6;
}

const char *json_read_escaped_string(const char *at, Arena *arena, Str *text) {
    const char *end = json_find_special(++at);
    while (*end == '\\' && (uint8_t)end[1] >= ' ') end = json_find_special(end + 2);
    if (*end != '"') return NULL;
    char *start = arena_reserve(arena, (size_t)(end - at)), *to = start;
    for (;;) {
        const char *special = json_find_special(at);
        to = copy_padded(to, str_between(at, special));
        if (special == end) break;
        at = undo_escape(special, &to);
        if (!at) return NULL;
    }
    *text = arena_claim(arena, (size_t)(to - start));
    return end + 1;
}

static const char *skip_word(const char *at, Str word) {
    return memcmp(at, word.ptr, word.len) == 0 ? at + word.len : NULL;
}

static const char *skip_value(const char *at, size_t depth, Arena *arena);

static const char *skip_members(const char *at, size_t depth, Arena *arena) {
    const bool is_object = *at == '{';
    const char closing = is_object ? '}' : ']';
    at = json_skip_white(at + 1);
    if (*at == closing) return at + 1;
    for (;; at = json_skip_white(at + 1)) {
        if (is_object) {
            at = *at == '"' ? skip_value(at, depth, arena) : NULL;
            if (at) at = json_skip_white(at);
            if (!at || *at != ':') return NULL;
            at = json_skip_white(at + 1);
        }
        at = skip_value(at, depth, arena);
        if (!at) return NULL;
        at = json_skip_white(at);
        if (*at != ',') return *at == closing ? at + 1 : NULL;
    }
}

static const char *skip_value(const char *at, size_t depth, Arena *arena) {
    Str ignored;
    switch (*at) {
    case '"': return json_read_string(at, arena, &ignored);
    case 't': return skip_word(at, STR("true"));
    case 'f': return skip_word(at, STR("false"));
    case 'n': return skip_word(at, STR("null"));
    case '{':
    case '[': return depth < MOST_NESTING ? skip_members(at, depth + 1, arena) : NULL;
    default: return json_skip_number(at);
    }
}

const char *json_read_other(const char *at, Arena *arena, Str *text) {
    at = json_skip_white(at);
    if (*at == '"') return json_read_string(at, arena, text);
    const char *end = skip_value(at, 0, arena);
    if (end) *text = str_between(at, *at == 'n' ? at : end);
    return end;
}
