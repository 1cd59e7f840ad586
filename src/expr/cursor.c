#include "expr/cursor.h"

#include "value/text.h"

#define SHOWN_BYTES 24

void cursor_skip_white(Cursor *cursor) {
    while (is_white(cursor_peek(cursor))) cursor->at++;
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
