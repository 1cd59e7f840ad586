/* Builds a Script from its text. #if sections are settled between the lexer and the grammar, so that they can
 * enclose anything. */
#include "base/log.h"
#include "script/condition.h"
#include "script/parameters.h"
#include "value/text.h"

typedef struct {
    size_t start;
    bool is_active, was_taken, has_else;
} Section;

typedef struct {
    Script *script;
    Parameters *parameters;
    bool has_declared; /* the parameters */
    Lexer lexer;
    Token token;
    size_t previous_end;
    Section sections[MOST_NESTING];
    size_t section_count;
    Error *err;
} Parser;

#define parser_fail(parser, offset, ...) script_fail((parser)->script, offset, (parser)->err, __VA_ARGS__)

static Status declare_parameters(Parser *parser) {
    if (parser->has_declared || !parser->parameters) return OK;
    parser->has_declared = true;
    return parameters_declare(parser->parameters, parser->script, parser->err);
}

static bool is_active(const Parser *parser) {
    return !parser->section_count || parser->sections[parser->section_count - 1].is_active;
}

static Status obey_directive(Parser *parser, Span line) {
    Lexer rest = {parser->script, line.start + 1, line.end};
    Token word, extra;
    TRY(lexer_next(&rest, &word, parser->err));
    if (!token_is_word(&word, "if|elif|else|endif") || !parser->parameters)
        return parser_fail(
            parser, line.start,
            "unknown directive; there are #if, #elif, #else and #endif, and a comment starts with //");
    if (token_is_word(&word, "if")) {
        if (parser->section_count == MOST_NESTING)
            return parser_fail(parser, line.start, "#if is nested deeper than the limit of 100");
        Section opened = {.start = line.start, .was_taken = !is_active(parser)};
        parser->sections[parser->section_count++] = opened;
    }
    if (!parser->section_count) return parser_fail(parser, line.start, "#%s has no #if", word.text.ptr);
    Section *section = &parser->sections[parser->section_count - 1];
    if (section->has_else && !token_is_word(&word, "endif"))
        return parser_fail(parser, line.start, "#%s comes after #else", word.text.ptr);
    section->is_active = !section->was_taken;
    if (token_is_word(&word, "if|elif")) {
        TRY(declare_parameters(parser));
        if (section->is_active)
            TRY(condition_evaluate(rest, parser->parameters, &section->is_active, parser->err));
    } else {
        TRY(lexer_next(&rest, &extra, parser->err));
        if (extra.kind != TOKEN_END)
            return parser_fail(parser, extra.span.start, "#%s stands alone on its line", word.text.ptr);
        section->has_else = true;
    }
    section->was_taken |= section->is_active;
    parser->section_count -= token_is_word(&word, "endif");
    return OK;
}

static Status advance(Parser *parser) {
    parser->previous_end = parser->token.span.end;
    for (;;) {
        TRY(lexer_next(&parser->lexer, &parser->token, parser->err));
        if (parser->token.kind == TOKEN_DIRECTIVE)
            TRY(obey_directive(parser, parser->token.span));
        else if (parser->token.kind == TOKEN_END && parser->section_count)
            return parser_fail(parser, parser->sections[parser->section_count - 1].start,
                               "this #if has no #endif");
        else if (is_active(parser))
            return OK;
    }
}

static Status expected(const Parser *parser, const char *what) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_SYMBOL && str_in_keywords(token->text, "\u201C|\u201D|\u2018|\u2019"))
        return parser_fail(parser, token->span.start,
                           "expected %s; this is a curly quote, as word processors make them, and a script "
                           "needs straight ones",
                           what);
    return parser_fail(parser, token->span.start, "expected %s%s", what,
                       token->kind == TOKEN_END ? ", but the script ends" : "");
}

static Status parse_block(Parser *parser, size_t depth, Node *block);

static Status parse_value(Parser *parser, size_t depth, Node *node) {
    const Token *token = &parser->token;
    if (token_is(token, '{')) return parse_block(parser, depth + 1, node);
    if (token->kind == TOKEN_END || token->kind == TOKEN_SYMBOL) return expected(parser, "a value");
    node->kind = token->kind == TOKEN_TEMPLATE ? NODE_TEMPLATE
                 : token->kind == TOKEN_NUMBER ? NODE_NUMBER
                 : token->kind == TOKEN_WORD   ? NODE_WORD
                                               : NODE_STRING;
    node->span = token->span;
    node->text = token->text;
    return advance(parser);
}

static Status parse_item(Parser *parser, size_t depth, Node *item) {
    *item = (Node){.name = STR_BLANK, .text = STR_BLANK};
    TRY(parse_value(parser, depth, item));
    if (item->kind != NODE_WORD || !token_is(&parser->token, '=')) return OK;
    *item = (Node){.name = item->text, .name_start = item->span.start, .text = STR_BLANK};
    TRY(advance(parser));
    return parse_value(parser, depth, item);
}

static Status parse_block(Parser *parser, size_t depth, Node *block) {
    Arena *arena = &parser->script->arena;
    block->kind = NODE_BLOCK;
    block->span.start = parser->token.span.start;
    if (depth > MOST_NESTING)
        return parser_fail(parser, block->span.start, "blocks are nested deeper than the limit of 100");
    TRY(advance(parser));
    for (bool has_comma = true; !token_is(&parser->token, '}');) {
        if (!has_comma && (parser->token.kind != TOKEN_WORD || token_is_word(&parser->token, "object")))
            return expected(parser, "',' or '}'");
        Node *item = ARENA_NEW(arena, Node);
        TRY(parse_item(parser, depth, item));
        if (!has_comma && !item->name.len)
            return parser_fail(parser, item->span.start, "expected ',' or '}'");
        if (depth > 1 && block->items.count && !item->name.len != !block->items.items[0]->name.len)
            return parser_fail(parser, node_start(item),
                               "a block holds either named attributes or plain values, not both");
        LIST_PUSH(arena, block->items, item);
        has_comma = token_is(&parser->token, ',');
        if (has_comma) TRY(advance(parser));
    }
    block->span.end = parser->token.span.end;
    return advance(parser);
}

static bool is_flow_type(const char *type) {
    return str_in_keywords(str_of(type), "INPT|PROC|OUTP");
}

static Status add_object(Parser *parser, ScriptObject *object) {
    Script *script = parser->script;
    if (strcmp(object->type, "PARM") == 0 && parser->has_declared)
        return parser_fail(parser, object->span.start, "the PARM object must come before the first #if");
    size_t first =
        name_map_add(&script->by_name, str_of(object->name), script->objects.count, &script->arena);
    LIST_PUSH(&script->arena, script->objects, object);
    if (first == script->objects.count - 1) return OK;
    ScriptObject *head = script->objects.items[first];
    assert(head);
    for (const ScriptObject *other = head; other; other = other->namesake) {
        bool is_same_type = strcmp(other->type, object->type) == 0;
        if (strcmp(other->name, object->name) != 0 ||
            !(is_same_type || (is_flow_type(other->type) && is_flow_type(object->type))))
            continue;
        error_set(parser->err, "there is already a%s %s object named \"%s\"",
                  is_one_of(other->type[0], "IO") ? "n" : "", other->type, other->name);
        script_locate(script, object->name_start, parser->err);
        if (is_same_type || (strcmp(other->type, "OUTP") != 0 && strcmp(object->type, "OUTP") != 0))
            return FAILED;
        log_problem(LOG_WARNING, NULL, parser->err);
    }
    object->namesake = head->namesake;
    head->namesake = object;
    return OK;
}

static Status parse_type(Parser *parser, ScriptObject *object) {
    const Token *token = &parser->token;
    if (token->kind != TOKEN_TYPE || token->text.len != 4)
        return expected(parser, "a type of four letters in single quotes, such as 'INPT'");
    static const char known[] = "TSKL|TASK|INPT|PROC|OUTP|PARM|DICT";
    if (str_in_keywords(token->text, known) && !strstr(known, token->text.ptr))
        return parser_fail(parser, token->span.start, "an object's type is written in capitals");
    object->type = token->text.ptr;
    return advance(parser);
}

static Status parse_object(Parser *parser) {
    ScriptObject *object = ARENA_NEW(&parser->script->arena, ScriptObject);
    Node *body = ARENA_NEW(&parser->script->arena, Node);
    *object = (ScriptObject){.span.start = parser->token.span.start, .body = body};
    if (!token_is_word(&parser->token, "object")) return expected(parser, "the word object");
    TRY(advance(parser));
    TRY(parse_type(parser, object));
    if (parser->token.kind != TOKEN_STRING && parser->token.kind != TOKEN_TEMPLATE)
        return expected(parser, "the object's name in double quotes");
    object->name = parser->token.text.ptr;
    object->name_start = parser->token.span.start;
    TRY(advance(parser));
    if (!token_is(&parser->token, '{')) return expected(parser, "'{'");
    TRY(parse_block(parser, 1, body));
    if (!token_is(&parser->token, ';'))
        return parser_fail(parser, parser->previous_end, "expected ';' after '}'");
    object->span.end = parser->token.span.end;
    TRY(add_object(parser, object));
    return advance(parser);
}

static Status end_statement(Parser *parser) {
    TRY(advance(parser));
    return token_is(&parser->token, ';') ? advance(parser) : OK;
}

static Status parse_charset(Parser *parser, Encoding *charset) {
    if (!token_is_word(&parser->token, "charset")) return OK;
    TRY(advance(parser));
    Str number = parser->token.text;
    if (!str_in_keywords(number, "1208|1252|28591"))
        return expected(parser, "1208 (UTF-8), 1252 (Windows) or 28591 (Latin-1)");
    TRY(encoding_find(str_is_keyword(number, "1208")   ? "utf-8"
                      : str_is_keyword(number, "1252") ? "windows-1252"
                                                       : "latin1",
                      charset, parser->err));
    return end_statement(parser);
}

static Status parse_header(Parser *parser, Encoding *charset) {
    TRY(advance(parser));
    TRY(parse_charset(parser, charset));
    if (!token_is_word(&parser->token, "version") && parser->script->is_companion) return OK;
    if (!token_is_word(&parser->token, "version"))
        return expected(parser, "version \"1\"; at the top of the script");
    TRY(advance(parser));
    if (!str_equal(parser->token.text, STR("1")))
        return expected(parser, "\"1\", the only version of the language");
    TRY(end_statement(parser));
    return parse_charset(parser, charset);
}

/* Converts the text in place of the old. What has been parsed so far is ASCII or comment, so it is parsed
 * again. */
static Status decode_script(Script *script, Encoding encoding, Error *err) {
    size_t valid = encoding.is_utf8 ? text_valid_length(script->text) : script->text.len;
    script->charset = encoding;
    if (valid < script->text.len)
        return script_fail(script, valid, err,
                           "the script is declared to be UTF-8, but this byte is not; save it as UTF-8, or "
                           "state charset 1252");
    return encoding_decode(encoding, script->text, script->path, &script->arena, &script->text, err);
}

static Parser parser_at_start(Script *script, Parameters *parameters, Error *err) {
    return (Parser){
        .script = script, .parameters = parameters, .lexer = {script, 0, script->text.len}, .err = err};
}

static Status parse(Script *script, Str bytes, Parameters *parameters, Error *err) {
    Encoding signed_as = {0}, declared = {0};

    script->text = arena_copy(&script->arena, str_skip(bytes, encoding_of_signature(bytes, &signed_as)));
    if (signed_as.name) TRY(decode_script(script, signed_as, err));
    if (signed_as.name) script->charset = encoding_utf8();
    Parser parser = parser_at_start(script, parameters, err);
    TRY(parse_header(&parser, &declared));
    if (declared.name && !signed_as.name) {
        TRY(decode_script(script, declared, err));
        parser = parser_at_start(script, parameters, err);
        TRY(parse_header(&parser, &declared));
    }
    while (parser.token.kind != TOKEN_END) TRY(parse_object(&parser));
    return declare_parameters(&parser);
}

Status script_parse(Script *script, const char *path, Str bytes, Parameters *parameters, Error *err) {
    *script = (Script){.path = path};
    return parse(script, bytes, parameters, err);
}

Status script_parse_companion(Script *script, const char *path, Str bytes, Parameters *parameters,
                              Error *err) {
    *script = (Script){.path = path, .is_companion = true};
    return parse(script, bytes, parameters, err);
}
