#include "expr/cursor.h"

#include "value/text.h"

#define SHOWN_BYTES 24

void cursor_skip_white(Cursor *cursor) {
    while (is_white(cursor_peek(cursor))) cursor->at++;
}

Status cursor_skip_blanks(Cursor *cursor) {
    for (;;) {
        cursor_skip_white(cursor);
        Str rest = cursor_rest(cursor);
        if (str_starts_with(rest, STR("//"))) {
            cursor->at += str_take_line(&rest).len;
        } else if (str_starts_with(rest, STR("/*"))) {
            const char *end = memmem(rest.ptr + 2, rest.len - 2, "*/", 2);
            if (!end) return cursor_fail(cursor, "this comment is never closed");
            cursor->at += (size_t)(end + 2 - rest.ptr);
        } else {
            return OK;
        }
    }
}

Status cursor_take_string(Cursor *cursor, Str *string) {
    static const char escapes[] = "\"\\tnr", meanings[] = "\"\\\t\n\r";
    Buffer text = {0};
    size_t opening = cursor->at++;
    for (; cursor_rest(cursor).len && !cursor_is_at_syntax(cursor, '"'); cursor->at++) {
        char c = cursor_peek(cursor);
        if (cursor_is_at_syntax(cursor, '\\') && is_one_of(cursor_rest(cursor).ptr[1], escapes) &&
            !filled_is_data(cursor->source, cursor->at + 1)) {
            cursor->at++;
            c = meanings[strchr(escapes, cursor_peek(cursor)) - escapes];
        }
        buffer_add_char(&text, c);
    }
    *string = arena_copy(&cursor->program->task->arena, buffer_text(&text));
    buffer_free(&text);
    if (cursor_take(cursor, "\"")) return OK;
    cursor->at = opening;
    return cursor_fail(cursor, "this string is never closed");
}

bool cursor_take(Cursor *cursor, const char *symbol) {
    bool is_there = str_starts_with(cursor_rest(cursor), str_of(symbol));
    if (is_there) cursor->at += strlen(symbol);
    return is_there;
}

static size_t skip_digits(Str text, size_t at) {
    while (at < text.len && is_digit(text.ptr[at])) at++;
    return at;
}

size_t cursor_number_length(Str text) {
    size_t whole = skip_digits(text, 0), len = whole;
    if (len < text.len && text.ptr[len] == '.') len = skip_digits(text, len + 1);
    if (!whole && len < 2) return 0;
    if (len == text.len || (text.ptr[len] | 0x20) != 'e') return len;
    size_t exponent = len + 1 + (len + 1 < text.len && is_one_of(text.ptr[len + 1], "+-"));
    return skip_digits(text, exponent) > exponent ? skip_digits(text, exponent) : len;
}

Status cursor_take_bracketed(Cursor *cursor, Str *name) {
    Str rest = cursor_rest(cursor);
    const char *closing = memchr(rest.ptr, ']', rest.len);
    if (!closing) return cursor_fail(cursor, "this '[' is never closed");
    *name = str_between(rest.ptr + 1, closing);
    cursor->at += name->len + 2;
    return OK;
}

void cursor_point_error(const Cursor *cursor, size_t offset) {
    Str text = cursor->source->text, rest = str_skip(text, offset), shown = str_take_line(&rest);
    shown.len = text_char_offset(shown, SHOWN_BYTES);
    if (offset == text.len)
        error_prepend(cursor->err, "at the end of the formula: ");
    else
        error_prepend(cursor->err, "at position %zu (%.*s): ", text_char_count((Str){text.ptr, offset}) + 1,
                      STR_SHOWN(shown));
}

Status cursor_enter(Cursor *cursor) {
    if (cursor->program->nesting++ <= MOST_EXPRESSION_NESTING) return OK;
    return cursor_fail(cursor, "the formula is nested deeper than the limit of 1,000");
}

void cursor_leave(Cursor *cursor) {
    cursor->program->nesting--;
}

const Operator *cursor_take_operator(Cursor *cursor, const Operator *operators) {
    for (; operators->symbol; operators++)
        if (cursor_take(cursor, operators->symbol)) return operators;
    return NULL;
}
