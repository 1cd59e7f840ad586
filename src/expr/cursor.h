/* What the parsers of the expression languages share: a place in the text, and errors that point at it. */
#pragma once

#include "expr/expr.h"
#include "value/filled.h"

typedef struct {
    Program *program;
    const Filled *source;
    size_t at;
    Error *err;
} Cursor;

static inline Str cursor_rest(const Cursor *cursor) {
    return str_skip(cursor->source->text, cursor->at);
}

/* The byte at the cursor, or NUL at the end. */
static inline char cursor_peek(const Cursor *cursor) {
    return cursor->source->text.ptr[cursor->at];
}

/* Whether the byte at the cursor is `c`, and was written in the script rather than filled in from data. */
static inline bool cursor_is_at_syntax(const Cursor *cursor, char c) {
    return cursor_peek(cursor) == c && !filled_is_data(cursor->source, cursor->at);
}

void cursor_skip_white(Cursor *cursor);
/* White space and comments. */
MUST_USE Status cursor_skip_blanks(Cursor *cursor);
/* Reads "any text", with backslash escapes, at the cursor. */
MUST_USE Status cursor_take_string(Cursor *cursor, Str *string);
bool cursor_take(Cursor *cursor, const char *symbol);
/* The length of the unsigned number that starts the text, or 0. */
size_t cursor_number_length(Str text);
/* Reads [any text] at the cursor. */
MUST_USE Status cursor_take_bracketed(Cursor *cursor, Str *name);

/* Says in the error, which is already set, that the fault is at `offset`. Yields FAILED. */
COLD void cursor_point_error(const Cursor *cursor, size_t offset);
#define cursor_blame(cursor, offset) (cursor_point_error(cursor, offset), FAILED)
#define cursor_fail(cursor, ...) (error_set((cursor)->err, __VA_ARGS__), cursor_blame(cursor, (cursor)->at))

/* Call around each level of nesting. */
MUST_USE Status cursor_enter(Cursor *cursor);
void cursor_leave(Cursor *cursor);

typedef struct {
    const char *symbol;
    const char *function; /* of the calc language */
} Operator;

/* Takes the first of the operators, which end with a zeroed one, that stands at the cursor. NULL if none
 * does. */
const Operator *cursor_take_operator(Cursor *cursor, const Operator *operators);
