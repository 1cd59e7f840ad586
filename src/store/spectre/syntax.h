/* Spectre expressions as trees, before they have types.
 *
 * A tree is parsed once, never changes, and may be shared. Dives rewrite trees (summary.h), and term.h then
 * checks their types and turns them into the evaluator's nodes. Parameters, eval() and the names of columns
 * and calcs are settled while parsing. */
#pragma once

#include "store/spectre/tag.h"

typedef enum {
    SYNTAX_NUMBER,
    SYNTAX_STRING,
    SYNTAX_VALUE, /* value("text") */
    SYNTAX_CALC,  /* calc("text") */
    SYNTAX_CALL,  /* of a function or an operator */
    SYNTAX_TERM,  /* an argument that is compiled already */
} SyntaxKind;

/* The text that some nodes were parsed from. */
typedef struct {
    const Tag *tag;
    Filled formula; /* blank if the nodes stand for the tag itself */
} SyntaxSource;

typedef struct Syntax Syntax;
typedef LIST(const Syntax *) Syntaxes;

struct Syntax {
    SyntaxKind kind;
    const char *text;
    const struct Word *word; /* of a call: the first of its name that takes so many arguments */
    Syntaxes args;
    const struct Term *term;

    SyntaxSource *source;
    size_t offset;
    size_t size, depth;
    bool has_summary;    /* it, or a node below it, reads a set of records */
    bool has_bare_value; /* some value() lies outside every summary */
};

SyntaxSource *syntax_source_new(const Tag *tag, const char *formula);
MUST_USE Status syntax_parse_source(SyntaxSource *source, const Syntax **syntax, Error *err);
MUST_USE Status syntax_parse(const Tag *tag, const char *formula, const Syntax **syntax, Error *err);
/* Parses one of our own formulas, in which $1 to $9 stand for the arguments and hidden words may be used.
 * Errors in it point at `place`. */
MUST_USE Status syntax_fill(const Syntax *place, const char *formula, const Syntax *const *args,
                            const Syntax **syntax, Error *err);
#define SYNTAX_FILL(place, syntax, err, formula, ...) \
    syntax_fill(place, formula, (const Syntax *const[]){__VA_ARGS__}, syntax, err)

/* A node without arguments, whose errors point at `place`, or at `tag`. */
Syntax *syntax_leaf(const Syntax *place, SyntaxKind kind, const char *text);
const Syntax *syntax_of_tag(const Tag *tag, SyntaxKind kind, const char *text);
/* Finds the word, and checks the count of its arguments. */
MUST_USE Status syntax_call(const Syntax *place, const char *name, Syntaxes args, const Syntax **call,
                            Error *err);

/* The node, with each argument replaced by what `rewrite` makes of it. */
typedef Status SyntaxRewrite(void *context, const Syntax *syntax, const Syntax **result, Error *err);
MUST_USE Status syntax_rewrite_args(const Syntax *syntax, SyntaxRewrite *rewrite, void *context,
                                    const Syntax **result, Error *err);
bool syntax_equal(const Syntax *a, const Syntax *b);

static inline bool syntax_is_call(const Syntax *syntax, const char *names) {
    return syntax->kind == SYNTAX_CALL && str_in_keywords(str_of(syntax->text), names);
}

static inline Arena *syntax_arena(const Syntax *syntax) {
    return tag_arena(syntax->source->tag);
}

/* Points an error at the node. */
COLD void syntax_locate(const Syntax *syntax, Error *err);
#define syntax_fail(syntax, err, ...) (error_set(err, __VA_ARGS__), syntax_locate(syntax, err), FAILED)

static inline MUST_USE Status syntax_blame(const Syntax *syntax, Status status, Error *err) {
    if (status == FAILED) syntax_locate(syntax, err);
    return status;
}
