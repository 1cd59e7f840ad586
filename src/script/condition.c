#include "script/condition.h"

#include "script/parameters.h"
#include "value/number_read.h"

typedef struct {
    Lexer lexer;
    Token token;
    const Parameters *parameters;
    size_t depth;
    Error *err;
} Parser;

static Status parse_or(Parser *parser, Str *value);

static Status advance(Parser *parser) {
    return lexer_next(&parser->lexer, &parser->token, parser->err);
}

static Status expected(const Parser *parser, const char *what) {
    return script_fail(parser->lexer.script, parser->token.span.start, parser->err,
                       "expected %s in this condition", what);
}

static bool is_at(const Parser *parser, const char *symbols) {
    return parser->token.kind == TOKEN_SYMBOL &&
           str_starts_with(str_skip(parser->lexer.script->text, parser->token.span.start), str_of(symbols));
}

static Status pass(Parser *parser, const char *symbols) {
    if (!is_at(parser, symbols)) return expected(parser, symbols);
    parser->lexer.at = parser->token.span.start + strlen(symbols);
    return advance(parser);
}

static Str text_of_truth(bool holds) {
    return holds ? STR("true") : STR("false");
}

static bool is_true(Str value) {
    Wide number;
    return number_read_plain(value, &number) ? number.units != 0
                                             : value.len && !str_is_keyword(value, "false");
}

static Status take_name(Parser *parser, bool must_exist, const Parameter **parameter) {
    if (parser->token.kind != TOKEN_WORD) return expected(parser, "a parameter's name");
    *parameter = parameters_find(parser->parameters, parser->token.text);
    if (*parameter || !must_exist) return advance(parser);
    parameters_explain_unknown(parser->parameters, parser->token.text, parser->err);
    script_locate(parser->lexer.script, parser->token.span.start, parser->err);
    return FAILED;
}

static Status parse_parameter(Parser *parser, Str *value) {
    const Parameter *parameter = NULL;
    bool asks_if_defined = token_is_word(&parser->token, "defined");
    if (asks_if_defined || is_at(parser, "$")) TRY(advance(parser));
    bool has_brackets = asks_if_defined || is_at(parser, "(");
    if (has_brackets) TRY(pass(parser, "("));
    TRY(take_name(parser, !asks_if_defined, &parameter));
    if (asks_if_defined)
        *value = text_of_truth(parameter && parameter->value.origin == FROM_OUTSIDE);
    else
        *value = parameter_tested_text(parser->parameters, parameter, &parser->lexer.script->arena);
    return has_brackets ? pass(parser, ")") : OK;
}

static Status parse_operand(Parser *parser, Str *value) {
    const Token token = parser->token;
    if (++parser->depth > MOST_NESTING)
        return script_fail(parser->lexer.script, token.span.start, parser->err,
                           "this condition is nested deeper than the limit of 100");
    if (is_at(parser, "!") || token_is_word(&token, "not")) {
        TRY(advance(parser));
        TRY(parse_operand(parser, value));
        *value = text_of_truth(!is_true(*value));
    } else if (is_at(parser, "(")) {
        TRY(advance(parser));
        TRY(parse_or(parser, value));
        TRY(pass(parser, ")"));
    } else if (token.kind == TOKEN_STRING || token.kind == TOKEN_TYPE || token.kind == TOKEN_NUMBER ||
               token_is_word(&token, "true|false")) {
        *value = token.kind == TOKEN_WORD ? text_of_truth(token_is_word(&token, "true")) : token.text;
        TRY(advance(parser));
    } else {
        TRY(parse_parameter(parser, value));
    }
    parser->depth--;
    return OK;
}

static Status parse_comparison(Parser *parser, Str *value) {
    /* Each holds for the orders listed. A longer symbol comes before its prefix. */
    static const struct {
        const char *symbol, *orders;
    } comparisons[] = {{"==", "="},  {"=", "="},   {"!=", "<>"}, {"<>", "<>"},
                       {"<=", "<="}, {">=", ">="}, {"<", "<"},   {">", ">"}};
    TRY(parse_operand(parser, value));
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!is_at(parser, comparisons[i].symbol)) continue;
        Str right;
        Wide a, b;
        TRY(pass(parser, comparisons[i].symbol));
        TRY(parse_operand(parser, &right));
        int order = number_read_plain(*value, &a) && number_read_plain(right, &b)
                        ? wide_compare(a, b)
                        : str_compare(*value, right);
        *value = text_of_truth(strchr(comparisons[i].orders, "<=>"[order + 1]) != NULL);
        break;
    }
    return OK;
}

static Status parse_joined(Parser *parser, bool needs_all, Str *value) {
    const char *symbols = needs_all ? "&&" : "||";
    TRY(needs_all ? parse_comparison(parser, value) : parse_joined(parser, true, value));
    while (is_at(parser, symbols) || token_is_word(&parser->token, needs_all ? "and" : "or")) {
        Str right;
        TRY(is_at(parser, symbols) ? pass(parser, symbols) : advance(parser));
        TRY(needs_all ? parse_comparison(parser, &right) : parse_joined(parser, true, &right));
        *value =
            text_of_truth(needs_all ? is_true(*value) && is_true(right) : is_true(*value) || is_true(right));
    }
    return OK;
}

static Status parse_or(Parser *parser, Str *value) {
    return parse_joined(parser, false, value);
}

Status condition_evaluate(Lexer lexer, const Parameters *parameters, bool *holds, Error *err) {
    Parser parser = {.lexer = lexer, .parameters = parameters, .err = err};
    Str value;
    TRY(advance(&parser));
    TRY(parse_or(&parser, &value));
    *holds = is_true(value);
    return parser.token.kind == TOKEN_END ? OK : expected(&parser, "an operator or the end of the line");
}

Status condition_evaluate_text(Str text, const Parameters *parameters, bool *holds, Error *err) {
    Script alone = {.path = "", .text = text};
    Status status = condition_evaluate((Lexer){&alone, 0, text.len}, parameters, holds, err);
    script_free(&alone);
    if (status != OK) err->place[0] = '\0';
    return status;
}
