/* Precedence climbing. An operator becomes a call of the word that is spelled like it. */
#include "expr/cursor.h"
#include "store/spectre/term.h"

typedef struct {
    Cursor cursor;
    Syntax place;              /* of the node that is being made */
    const Syntax *const *args; /* NULL unless the formula is one of our own */
} Parser;

/* Loosest first. Within a level, a longer symbol comes before its prefix. */
static const Operator levels[][5] = {
    {{"or", "or"}},
    {{"and", "and"}},
    {{"not", "not"}},
    {{"==", "="}, {"=", "="}, {"!=", "!="}, {"<>", "!="}},
    {{"<=", "<="}, {">=", ">="}, {"<", "<"}, {">", ">"}},
    {{"+", "+"}, {"-", "-"}},
    {{"*", "*"}, {"/", "/"}},
};

enum { NOT_LEVEL = 2, EQUALITY_LEVEL };

static Status parse_level(Parser *parser, size_t level, const Syntax **syntax);
static Status parse_whole(Parser *parser, const Syntax **syntax);

static Syntax place_here(const Parser *parser) {
    Syntax place = parser->place;
    if (!parser->args) place.offset = parser->cursor.at;
    return place;
}

static Status parser_fail(Parser *parser, const char *message) {
    const Syntax place = place_here(parser);
    return syntax_fail(&place, parser->cursor.err, "%s", message);
}

/* For what the cursor has found wrong, and pointed at. */
static Status note_fault(Parser *parser, Status status) {
    return tag_blame(parser->place.source->tag, status, parser->cursor.err);
}

static Str peek_name(const Parser *parser) {
    Str name = {cursor_rest(&parser->cursor).ptr, parser->args && cursor_peek(&parser->cursor) == '#'};
    while (is_word_char(name.ptr[name.len])) name.len++;
    return name;
}

static const Operator *take_operator(Parser *parser, size_t level) {
    Cursor *cursor = &parser->cursor;
    if (level > EQUALITY_LEVEL && str_starts_with(cursor_rest(cursor), STR("<>"))) return NULL;
    if (level >= EQUALITY_LEVEL) return cursor_take_operator(cursor, levels[level]);
    if (!str_is_keyword(peek_name(parser), levels[level]->symbol)) return NULL;
    cursor->at += peek_name(parser).len;
    return levels[level];
}

static Status apply(const Syntax *place, const char *name, const Syntax *first, const Syntax *second,
                    const Syntax **syntax, Error *err) {
    Syntaxes args = {0};
    LIST_PUSH(syntax_arena(place), args, first);
    if (second) LIST_PUSH(syntax_arena(place), args, second);
    return syntax_call(place, name, args, syntax, err);
}

static Status parse_nested(Parser *parser, size_t level, const Syntax **syntax) {
    TRY(note_fault(parser, cursor_enter(&parser->cursor)));
    TRY(parse_level(parser, level, syntax));
    cursor_leave(&parser->cursor);
    return OK;
}

static Status read_file_contents(const Syntax *call, const char *spelling, const Syntax **syntax,
                                 Error *err) {
    Str text;
    const char *path;
    TRY(tag_path(call->source->tag, spelling, true, &path, err));
    TRY(syntax_blame(call, tags_read_text(call->source->tag->file->task, path, &text, err), err));
    text.len -= str_ends_with(text, STR("\n"));
    text.len -= str_ends_with(text, STR("\r"));
    *syntax = syntax_leaf(call, SYNTAX_STRING, arena_copy(syntax_arena(call), text).ptr);
    return OK;
}

static Status test_parameter(const Syntax *call, const char *value, const Syntax **syntax, Error *err) {
    Arena *arena = syntax_arena(call);
    Syntaxes args = {0};
    LIST_PUSH(arena, args, call->args.items[1]);
    LIST_PUSH(arena, args, syntax_leaf(call, SYNTAX_STRING, value));
    for (Str rest = str_of(value); rest.len;)
        LIST_PUSH(arena, args,
                  syntax_leaf(call, SYNTAX_STRING,
                              arena_copy(arena, str_trim_white(str_take_until(&rest, ','))).ptr));
    return syntax_call(call, "is_in", args, syntax, err);
}

/* The calls that stand for something that is known before any row is. */
static Status settle_reference(Parser *parser, const Syntax *call, const Syntax **syntax) {
    Error *err = parser->cursor.err;
    const Tag *tag = call->source->tag;
    const char *text;
    TRY(term_constant_text(call->args.items[0], call->text, &text, err));
    if (syntax_is_call(call, "value|calc")) {
        *syntax = syntax_leaf(call, syntax_is_call(call, "value") ? SYNTAX_VALUE : SYNTAX_CALC, text);
        return OK;
    }
    if (syntax_is_call(call, "file_contents")) return read_file_contents(call, text, syntax, err);
    if (syntax_is_call(call, "eval")) {
        SyntaxSource *source = syntax_source_new(tag, text);
        Parser inner = {{parser->cursor.program, &source->formula, 0, err}, {.source = source}};
        return parse_whole(&inner, syntax);
    }
    TRY(syntax_blame(call, tag_require_parameter(tag->parameters, text, &text, err), err));
    if (syntax_is_call(call, "param_contains")) return test_parameter(call, text, syntax, err);
    *syntax = syntax_leaf(call, SYNTAX_STRING, text);
    return OK;
}

static Status parse_call(Parser *parser, const Syntax **syntax) {
    Cursor *cursor = &parser->cursor;
    const Syntax place = place_here(parser);
    const Str name = arena_copy(syntax_arena(&place), peek_name(parser));
    Syntaxes args = {0};
    cursor->at += name.len;
    TRY(note_fault(parser, cursor_skip_blanks(cursor)));
    if (str_in_keywords(name, "true|false|null"))
        return syntax_call(&place, name.ptr, args, syntax, cursor->err);
    if (!cursor_take(cursor, "("))
        return syntax_fail(&place, cursor->err, "a column is written value(\"%s\"), and a text \"%s\"",
                           name.ptr, name.ptr);
    TRY(note_fault(parser, cursor_skip_blanks(cursor)));
    while (!cursor_take(cursor, ")")) {
        const Syntax *arg;
        if (args.count && !cursor_take(cursor, ",")) return parser_fail(parser, "expected ',' or ')'");
        TRY(parse_nested(parser, 0, &arg));
        LIST_PUSH(syntax_arena(&place), args, arg);
    }
    TRY(syntax_call(&place, name.ptr, args, syntax, cursor->err));
    if (!syntax_is_call(*syntax, "value|calc|param|param_contains|eval|file_contents")) return OK;
    TRY(note_fault(parser, cursor_enter(cursor)));
    TRY(settle_reference(parser, *syntax, syntax));
    cursor_leave(cursor);
    return OK;
}

static Status parse_operand(Parser *parser, const Syntax **syntax) {
    Cursor *cursor = &parser->cursor;
    const Syntax place = place_here(parser);
    Str text = cursor_rest(cursor);
    const size_t sign = cursor_peek(cursor) == '-', digits = cursor_number_length(str_skip(text, sign));
    if (digits) {
        text.len = sign + digits;
        cursor->at += text.len;
        *syntax = syntax_leaf(&place, SYNTAX_NUMBER, arena_copy(syntax_arena(&place), text).ptr);
        return OK;
    }
    if (cursor_peek(cursor) == '"') {
        TRY(note_fault(parser, cursor_take_string(cursor, &text)));
        *syntax = syntax_leaf(&place, SYNTAX_STRING, text.ptr);
        return OK;
    }
    if (parser->args && cursor_take(cursor, "$")) {
        *syntax = parser->args[cursor_peek(cursor) - '1'];
        cursor->at++;
        return OK;
    }
    if (cursor_take(cursor, "-")) {
        TRY(parse_nested(parser, COUNT_OF(levels), syntax));
        return apply(&place, "-", *syntax, NULL, syntax, cursor->err);
    }
    if (cursor_take(cursor, "(")) {
        TRY(parse_nested(parser, 0, syntax));
        return cursor_take(cursor, ")") ? OK : parser_fail(parser, "expected ')'");
    }
    if (peek_name(parser).len) return parse_call(parser, syntax);
    return parser_fail(parser, "expected a number, a text in double quotes or a function");
}

/* Takes the operators of level `loosest` and tighter. Leaves the cursor on the next token. */
static Status parse_level(Parser *parser, size_t loosest, const Syntax **syntax) {
    Cursor *cursor = &parser->cursor;
    TRY(note_fault(parser, cursor_skip_blanks(cursor)));
    Syntax place = place_here(parser);
    if (loosest <= NOT_LEVEL && take_operator(parser, NOT_LEVEL)) {
        TRY(parse_nested(parser, NOT_LEVEL, syntax));
        TRY(apply(&place, "not", *syntax, NULL, syntax, cursor->err));
    } else {
        TRY(parse_operand(parser, syntax));
        TRY(note_fault(parser, cursor_skip_blanks(cursor)));
    }
    for (size_t level = loosest; level < COUNT_OF(levels);) {
        place = place_here(parser);
        const Operator *found = level == NOT_LEVEL ? NULL : take_operator(parser, level);
        const Syntax *right;
        level++;
        if (!found) continue;
        TRY(parse_level(parser, level, &right));
        TRY(apply(&place, found->function, *syntax, right, syntax, cursor->err));
        level = loosest;
    }
    return OK;
}

static Status parse_whole(Parser *parser, const Syntax **syntax) {
    TRY(parse_level(parser, 0, syntax));
    return cursor_rest(&parser->cursor).len
               ? parser_fail(parser, "expected an operator or the end of the formula")
               : OK;
}

static Status parse(const Filled *formula, const Syntax *place, const Syntax *const *args,
                    const Syntax **syntax, Error *err) {
    Program counter = {.task = place->source->tag->file->task}; /* of the nesting */
    return parse_whole(&(Parser){{&counter, formula, 0, err}, *place, args}, syntax);
}

Status syntax_parse_source(SyntaxSource *source, const Syntax **syntax, Error *err) {
    return parse(&source->formula, &(Syntax){.source = source}, NULL, syntax, err);
}

Status syntax_parse(const Tag *tag, const char *formula, const Syntax **syntax, Error *err) {
    return syntax_parse_source(syntax_source_new(tag, formula), syntax, err);
}

Status syntax_fill(const Syntax *place, const char *formula, const Syntax *const *args, const Syntax **syntax,
                   Error *err) {
    return parse(&(Filled){str_of(formula)}, place, args ? args : &place, syntax, err);
}
