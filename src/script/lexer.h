/* The tokens of the object language. */
#pragma once

#include "script/script.h"

typedef enum {
    TOKEN_END,
    TOKEN_STRING,
    TOKEN_TYPE, /* in single quotes */
    TOKEN_TEMPLATE,
    TOKEN_NUMBER,
    TOKEN_WORD,
    TOKEN_SYMBOL,    /* one character that starts nothing else */
    TOKEN_DIRECTIVE, /* a line that starts with #; its text is that line */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    Str text; /* with escapes undone; followed by a NUL */
} Token;

typedef struct {
    Script *script;
    size_t at, end;
} Lexer;

MUST_USE Status lexer_next(Lexer *lexer, Token *token, Error *err);

static inline bool token_is(const Token *token, char symbol) {
    return token->kind == TOKEN_SYMBOL && token->text.ptr[0] == symbol;
}

static inline bool token_is_word(const Token *token, const char *keywords) {
    return token->kind == TOKEN_WORD && str_in_keywords(token->text, keywords);
}
