#include "expr/qual_parser.h"

#include "expr/function.h"
#include "value/text.h"

#define SYMBOLS "()<>=!\"["

typedef struct {
    Cursor cursor;
    bool is_case_sensitive;
} Parser;

static Status parse_any_of(Parser *parser, Expr **expr);

static bool ends_word(Str text, size_t len) {
    return len == text.len || is_white(text.ptr[len]) || is_one_of(text.ptr[len], SYMBOLS "'");
}

static bool starts_with_keyword(Str text, const char *keyword) {
    size_t len = strlen(keyword);
    return text.len >= len && str_is_keyword((Str){text.ptr, len}, keyword) && ends_word(text, len);
}

static bool take_keyword(Cursor *cursor, const char *keyword) {
    cursor_skip_white(cursor);
    bool is_there = starts_with_keyword(cursor_rest(cursor), keyword);
    if (is_there) cursor->at += strlen(keyword);
    return is_there;
}

/* The length of the longest column name that starts the text and ends where a word does, or 0. */
static size_t column_length(const Schema *schema, Str text) {
    size_t longest = 0;
    for (size_t i = 0; i < schema_count(schema); i++) {
        Str name = str_of(schema->fields.items[i].name);
        size_t len = text_char_offset(text, text_char_count(name));
        if (len > longest && ends_word(text, len) && text_compare_folded((Str){text.ptr, len}, name) == 0)
            longest = len;
    }
    return longest;
}

/* The words up to the next symbol or keyword: what was probably meant as a name. */
static Str bare_words(Str text) {
    size_t len = 0;
    for (; len < text.len && !is_one_of(text.ptr[len], SYMBOLS); len++) {
        Str next = str_skip(text, len + 1);
        if (is_white(text.ptr[len]) && (starts_with_keyword(next, "and") || starts_with_keyword(next, "or") ||
                                        starts_with_keyword(next, "between")))
            break;
    }
    return str_trim_white((Str){text.ptr, len});
}

static Status parse_text(Cursor *cursor, Expr **expr) {
    const char quote = cursor_peek(cursor);
    size_t opening = cursor->at++;
    Buffer text = {0};
    bool is_closed = false;
    while (cursor_rest(cursor).len && !is_closed) {
        if (cursor_is_at_syntax(cursor, quote)) {
            cursor->at++;
            is_closed = !cursor_is_at_syntax(cursor, quote);
        }
        if (!is_closed) buffer_add_char(&text, cursor->source->text.ptr[cursor->at++]);
    }
    *expr = expr_text(cursor->program, buffer_text(&text), TYPE_STRING);
    buffer_free(&text);
    if (is_closed) return OK;
    cursor->at = opening;
    return cursor_fail(cursor, "this text is never closed");
}

static Status parse_operand(Cursor *cursor, Expr **expr) {
    Program *program = cursor->program;
    cursor_skip_white(cursor);
    if (is_one_of(cursor_peek(cursor), "\"'")) return parse_text(cursor, expr);
    Str rest = cursor_rest(cursor), name = {rest.ptr, column_length(&program->input->schema, rest)};
    size_t start = cursor->at, sign = is_one_of(rest.ptr[0], "+-"),
           digits = cursor_number_length(str_skip(rest, sign));
    if (digits && ends_word(rest, sign + digits) && name.len <= sign + digits) {
        *expr = expr_literal_number(program, (Str){rest.ptr, sign + digits});
        if (!*expr) return cursor_fail(cursor, "this number is too large");
        cursor->at += sign + digits;
        return OK;
    }
    if (!name.len && rest.ptr[0] == '[') {
        TRY(cursor_take_bracketed(cursor, &name));
    } else {
        if (!name.len) name = bare_words(rest);
        if (!name.len) return cursor_fail(cursor, "expected a column, a number or text in quotes");
        cursor->at += name.len;
    }
    size_t column;
    if (flow_find_column(program->input, arena_copy(&program->task->arena, name).ptr, &column, cursor->err) !=
        OK)
        return cursor_blame(cursor, start);
    *expr = expr_column(program, column);
    return OK;
}

/* Parses the right-hand operand, and compares `left` with it. */
static Status parse_compared(Parser *parser, const char *function, Expr *left, Expr **expr) {
    Program *program = parser->cursor.program;
    Error *err = parser->cursor.err;
    Expr *sides[] = {left, NULL};
    TRY(parse_operand(&parser->cursor, &sides[1]));
    bool must_fold =
        !parser->is_case_sensitive && sides[0]->type != TYPE_NUMBER && sides[1]->type != TYPE_NUMBER;
    for (size_t i = 0; i < 2 && must_fold; i++)
        TRY(expr_apply(program, sides[i]->type == TYPE_STRING ? "#fold_string" : "#fold", sides[i], NULL,
                       &sides[i], err));
    return expr_apply(program, function, sides[0], sides[1], expr, err);
}

static Status parse_comparison(Parser *parser, Expr **expr) {
    static const Operator operators[] = {
        {"!=", "not_equ"}, {"<>", "not_equ"}, {"!", "not_equ"}, {"<=", "less_equ"}, {">=", "greater_equ"},
        {"<", "less"},     {">", "greater"},  {"==", "equal"},  {"=", "equal"},     {0}};
    Cursor *cursor = &parser->cursor;
    Expr *left, *above, *below;
    TRY(parse_operand(cursor, &left));
    if (take_keyword(cursor, "between")) {
        TRY(parse_compared(parser, "greater_equ", left, &above));
        if (!take_keyword(cursor, "and")) return cursor_fail(cursor, "expected the AND of BETWEEN");
        TRY(parse_compared(parser, "less_equ", left, &below));
        return expr_apply(cursor->program, "and", above, below, expr, cursor->err);
    }
    const Operator *found = cursor_take_operator(cursor, operators);
    if (!found) return cursor_fail(cursor, "expected a comparison: = ! < <= > >= or BETWEEN");
    return parse_compared(parser, found->function, left, expr);
}

static Status parse_factor(Parser *parser, Expr **expr) {
    Cursor *cursor = &parser->cursor;
    cursor_skip_white(cursor);
    TRY(cursor_enter(cursor));
    bool is_column = column_length(&cursor->program->input->schema, cursor_rest(cursor)) > 0;
    if (!is_column && (cursor_take(cursor, "!") || take_keyword(cursor, "not"))) {
        TRY(parse_factor(parser, expr));
        TRY(expr_apply(cursor->program, "not", *expr, NULL, expr, cursor->err));
    } else if (!is_column && cursor_take(cursor, "(")) {
        TRY(parse_any_of(parser, expr));
        if (!cursor_take(cursor, ")")) return cursor_fail(cursor, "expected AND, OR or ')'");
    } else {
        TRY(parse_comparison(parser, expr));
    }
    cursor_leave(cursor);
    return OK;
}

/* The keyword is also the name of the function that joins the parts. */
static Status parse_joined(Parser *parser, const char *keyword, Status (*parse_part)(Parser *, Expr **),
                           Expr **expr) {
    Program *program = parser->cursor.program;
    Exprs parts = {0};
    do {
        TRY(parse_part(parser, expr));
        LIST_PUSH(&program->task->arena, parts, *expr);
    } while (take_keyword(&parser->cursor, keyword));
    return expr_call(program, function_find(str_of(keyword)), parts, expr, parser->cursor.err);
}

static Status parse_all_of(Parser *parser, Expr **expr) {
    return parse_joined(parser, "and", parse_factor, expr);
}

static Status parse_any_of(Parser *parser, Expr **expr) {
    return parse_joined(parser, "or", parse_all_of, expr);
}

Status qual_parse(Program *program, const Filled *condition, bool is_case_sensitive, Expr **expr,
                  Error *err) {
    Parser parser = {{program, condition, 0, err}, is_case_sensitive};
    TRY(parse_any_of(&parser, expr));
    return cursor_rest(&parser.cursor).len
               ? cursor_fail(&parser.cursor, "expected AND, OR or the end of the condition")
               : OK;
}
