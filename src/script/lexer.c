#include "script/lexer.h"

#include "expr/cursor.h"
#include "value/text.h"

static Str rest_of(const Lexer *lexer) {
    return (Str){lexer->script->text.ptr + lexer->at, lexer->end - lexer->at};
}

static Status skip_blanks(Lexer *lexer, Error *err) {
    for (;;) {
        Str rest = rest_of(lexer);
        if (rest.len && (is_white(rest.ptr[0]) || (rest.ptr[0] == '\x1A' && str_trim_white(rest).len == 1))) {
            lexer->at++;
        } else if (str_starts_with(rest, STR("\u00A0"))) { /* comes with text pasted from a web page */
            lexer->at += STR("\u00A0").len;
        } else if (str_starts_with(rest, STR("//"))) {
            lexer->at += str_take_line(&rest).len;
        } else if (str_starts_with(rest, STR("/*"))) {
            const char *end = memmem(rest.ptr + 2, rest.len - 2, "*/", 2);
            if (!end) return script_fail(lexer->script, lexer->at, err, "this comment is never closed");
            lexer->at += (size_t)(end + 2 - rest.ptr);
        } else {
            return OK;
        }
    }
}

/* Writes what the escape at the start of `rest` stands for, and returns its length. */
static size_t undo_escape(Str rest, bool is_template, char **to) {
    static const char escapes[] = "\"\\tnr`'$", meanings[] = "\"\\\t\n\r`'$";
    bool is_known = is_one_of(rest.ptr[1], escapes);
    if (is_template && rest.ptr[1] == '$') *(*to)++ = '$';
    *(*to)++ = meanings[is_known ? strchr(escapes, rest.ptr[1]) - escapes : 1];
    return 1 + is_known;
}

static Status read_quoted(Lexer *lexer, Token *token, Error *err) {
    Str rest = rest_of(lexer);
    const char quote = rest.ptr[0];
    size_t len = 1;
    while (len < rest.len && rest.ptr[len] != quote) len += 1 + (rest.ptr[len] == '\\');
    if (len >= rest.len) return script_fail(lexer->script, lexer->at, err, "this string is never closed");
    if (memchr(rest.ptr, '\0', len))
        return script_fail(lexer->script, lexer->at, err, "this string holds a NUL byte");
    token->kind = quote == '"' ? TOKEN_STRING : quote == '`' ? TOKEN_TEMPLATE : TOKEN_TYPE;

    char *start = arena_reserve(&lexer->script->arena, 2 * len), *to = start;
    for (size_t at = 1; at < len;) {
        char c = rest.ptr[at], next = rest.ptr[at + 1];
        if (c == '\\') {
            at += undo_escape(str_skip(rest, at), quote == '`', &to);
            continue;
        }
        /* A lone $ before an escape is doubled, so that it cannot pair with what the escape gives. */
        if (quote == '`' && c == '$' && (next == '$' || next == '\\')) *to++ = '$', at += next == '$';
        *to++ = c;
        if (c == '\r') to[-1] = '\n';
        at += 1 + (c == '\r' && next == '\n');
    }
    *to = '\0';
    token->text = arena_claim(&lexer->script->arena, (size_t)(to + 1 - start));
    token->text.len--;
    lexer->at += len + 1;
    return OK;
}

static bool starts_line(const Lexer *lexer) {
    const char *text = lexer->script->text.ptr;
    size_t at = lexer->at;
    while (at && is_one_of(text[at - 1], " \t")) at--;
    return !at || is_line_end(text[at - 1]);
}

static TokenKind measure(const Lexer *lexer, Str *text) {
    Str rest = rest_of(lexer);
    *text = (Str){rest.ptr, 0};
    if (!rest.len) return TOKEN_END;
    size_t sign = is_one_of(rest.ptr[0], "+-"), digits = cursor_number_length(str_skip(rest, sign));
    if (digits) return text->len = sign + digits, TOKEN_NUMBER;
    while (text->len < rest.len && is_word_char(rest.ptr[text->len])) text->len++;
    if (text->len) return TOKEN_WORD;
    if (rest.ptr[0] == '#' && starts_line(lexer)) return *text = str_take_line(&rest), TOKEN_DIRECTIVE;
    text_take_char(&rest);
    *text = str_between(text->ptr, rest.ptr);
    return TOKEN_SYMBOL;
}

Status lexer_next(Lexer *lexer, Token *token, Error *err) {
    TRY(skip_blanks(lexer, err));
    *token = (Token){.span.start = lexer->at};
    if (rest_of(lexer).len && is_one_of(rest_of(lexer).ptr[0], "\"`'")) {
        TRY(read_quoted(lexer, token, err));
    } else {
        token->kind = measure(lexer, &token->text);
        lexer->at += token->text.len;
        token->text = arena_copy(&lexer->script->arena, token->text);
    }
    token->span.end = lexer->at;
    return OK;
}
