/* Recursive descent. The one oddity is that column names are written bare, spaces and all, so a name runs up
 * to the next operator or bracket, and a number is a number only if no more of a name follows it. */
#include "expr/calc_parser.h"

#include "base/suggest.h"
#include "expr/function.h"

#define NAME_ENDS "+-*/(),<>=!\"[]\r\n"

typedef struct {
    Cursor cursor;
    CalcNames *names;
} Parser;

/* Loosest first. Within a level, a longer symbol comes before its prefix. */
static const Operator levels[][5] = {
    {{"==", "equal"}, {"=", "equal"}, {"!=", "not_equ"}, {"<>", "not_equ"}},
    {{"<=", "less_equ"}, {">=", "greater_equ"}, {"<", "less"}, {">", "greater"}},
    {{"+", "add"}, {"-", "sub"}},
    {{"*", "mul"}, {"/", "div"}},
};

static Status parse_level(Parser *parser, size_t level, Expr **expr);

static Status explain_unknown_column(const Parser *parser, Str name, size_t start) {
    const Cursor *cursor = &parser->cursor;
    const Flow *input = cursor->program->input;
    schema_explain_missing(&input->schema, name, input->name, cursor->err);
    Suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; parser->names && i < schema_count(parser->names->defined); i++)
        suggestion_offer(&suggestion, str_of(parser->names->defined->fields.items[i].name));
    if (suggestion.best.len)
        error_append(cursor->err, " This object defines \"%.*s\".", STR_SHOWN(suggestion.best));
    for (Str words = name; words.len;)
        if (str_in_keywords(str_take_until(&words, ' '), "and|or|not")) {
            error_append(cursor->err, " In a calc, and, or and not are functions, as in and(a, b).");
            break;
        }
    return cursor_blame(cursor, start);
}

static Status resolve_name(Parser *parser, Str name, size_t start, bool is_bare, Expr **expr) {
    Program *program = parser->cursor.program;
    *expr = NULL;
    if (parser->names) TRY(parser->names->resolve(parser->names, name, expr, parser->cursor.err));
    if (*expr) return OK;
    size_t column = schema_find(&program->input->schema, name);
    if (column == NOT_FOUND && is_bare && str_in_keywords(name, "true|false|null")) {
        *expr = str_is_keyword(name, "null")
                    ? expr_text(program, STR_BLANK, TYPE_TEXT)
                    : expr_number(program, number_exact(str_is_keyword(name, "true"), 0));
        return OK;
    }
    if (flow_find_column(program->input, arena_copy(&program->task->arena, name).ptr, &column,
                         parser->cursor.err) != OK)
        return explain_unknown_column(parser, name, start);
    *expr = expr_column(program, column);
    return OK;
}

static Status parse_arguments(Parser *parser, Exprs *args) {
    Cursor *cursor = &parser->cursor;
    TRY(cursor_skip_blanks(cursor));
    if (cursor_take(cursor, ")")) return OK;
    do {
        Expr *arg;
        TRY(parse_level(parser, 0, &arg));
        LIST_PUSH(&cursor->program->task->arena, *args, arg);
    } while (cursor_take(cursor, ","));
    return cursor_take(cursor, ")") ? OK : cursor_fail(cursor, "expected ',' or ')'");
}

static Status parse_call(Parser *parser, Str name, size_t start, Expr **expr) {
    Cursor *cursor = &parser->cursor;
    const Function *function = function_find(name);
    if (!function || function_is_hidden(function)) {
        function_explain_unknown(name, cursor->err);
        if (memchr(name.ptr, ' ', name.len))
            error_append(cursor->err, " (a column with a bracket in its name is written [like (this)])");
        return cursor_blame(cursor, start);
    }
    Exprs args = {0};
    TRY(parse_arguments(parser, &args));
    if (args.count == 1 && args.items[0]->kind == EXPR_CONSTANT && str_is_keyword(name, "column"))
        return resolve_name(parser, value_text(&args.items[0]->constant, &cursor->program->task->arena),
                            start, false, expr);
    return expr_call(cursor->program, function, args, expr, cursor->err) == OK ? OK
                                                                               : cursor_blame(cursor, start);
}

/* The length of the number at the start of the text, if no more of a name follows. */
static size_t number_length(Str text) {
    size_t len = cursor_number_length(text), next = len;
    while (is_one_of(text.ptr[next], " \t")) next++;
    return next == text.len || is_one_of(text.ptr[next], NAME_ENDS) ? len : 0;
}

static Status parse_number(Cursor *cursor, size_t len, Expr **expr) {
    *expr = expr_literal_number(cursor->program, (Str){cursor_rest(cursor).ptr, len});
    if (!*expr) return cursor_fail(cursor, "this number is too large");
    cursor->at += len;
    return OK;
}

static Status parse_operand(Parser *parser, Expr **expr) {
    Cursor *cursor = &parser->cursor;
    Str rest = cursor_rest(cursor), name;
    size_t start = cursor->at, is_negative = cursor_peek(cursor) == '-',
           digits = number_length(str_skip(rest, is_negative));
    if (digits) return parse_number(cursor, is_negative + digits, expr);
    if (cursor_take(cursor, "-") || cursor_take(cursor, "+")) {
        TRY(parse_level(parser, COUNT_OF(levels), expr));
        return is_negative ? expr_apply(cursor->program, "#negate", *expr, NULL, expr, cursor->err)
                           : expr_convert(cursor->program, 'n', expr, cursor->err);
    }
    if (cursor_peek(cursor) == '"') {
        TRY(cursor_take_string(cursor, &name));
        *expr = expr_text(cursor->program, name, TYPE_TEXT);
        return OK;
    }
    if (cursor_take(cursor, "(")) {
        TRY(parse_level(parser, 0, expr));
        return cursor_take(cursor, ")") ? OK : cursor_fail(cursor, "expected ')'");
    }
    if (cursor_peek(cursor) == '[') {
        TRY(cursor_take_bracketed(cursor, &name));
        return resolve_name(parser, name, start, false, expr);
    }
    name = str_trim_white((Str){rest.ptr, strcspn(rest.ptr, NAME_ENDS)});
    if (!name.len) return cursor_fail(cursor, "expected a number, a string, a column or a function");
    cursor->at += name.len;
    TRY(cursor_skip_blanks(cursor));
    if (cursor_peek(cursor) == '[')
        return cursor_fail(
            cursor, "the form Total[Column] is not part of this language; a squash object makes totals");
    return cursor_take(cursor, "(") ? parse_call(parser, name, start, expr)
                                    : resolve_name(parser, name, start, true, expr);
}

/* Leaves the cursor on the next token. */
static Status parse_level(Parser *parser, size_t level, Expr **expr) {
    Cursor *cursor = &parser->cursor;
    if (level == COUNT_OF(levels)) {
        TRY(cursor_skip_blanks(cursor));
        TRY(cursor_enter(cursor));
        TRY(parse_operand(parser, expr));
        cursor_leave(cursor);
        return cursor_skip_blanks(cursor);
    }
    TRY(parse_level(parser, level + 1, expr));
    for (;;) {
        size_t start = cursor->at;
        if (level > 0 && str_starts_with(cursor_rest(cursor), STR("<>"))) return OK;
        const Operator *found = cursor_take_operator(cursor, levels[level]);
        if (!found) return OK;
        Expr *right;
        TRY(parse_level(parser, level + 1, &right));
        if (expr_apply(cursor->program, found->function, *expr, right, expr, cursor->err) != OK)
            return cursor_blame(cursor, start);
    }
}

Status calc_parse(Program *program, const Filled *formula, CalcNames *names, Expr **expr, Error *err) {
    Parser parser = {{program, formula, 0, err}, names};
    TRY(parse_level(&parser, 0, expr));
    Str rest = cursor_rest(&parser.cursor);
    if (!rest.len) return OK;
    if (str_in_keywords(str_take_until(&rest, ' '), "and|or"))
        return cursor_fail(&parser.cursor, "in a calc, and and or are functions, as in and(a, b)");
    return cursor_fail(&parser.cursor, "expected an operator or the end of the formula");
}
