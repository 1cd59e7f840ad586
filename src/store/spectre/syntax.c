#include "store/spectre/syntax.h"

#include "expr/cursor.h"
#include "store/spectre/word.h"

/* A calc is copied to wherever it is used, so calcs of calcs can grow without bound. */
#define MOST_NODES 100000

SyntaxSource *syntax_source_new(const Tag *tag, const char *formula) {
    SyntaxSource *source = ARENA_NEW(tag_arena(tag), SyntaxSource);
    *source = (SyntaxSource){tag, {arena_copy(tag_arena(tag), str_of(formula))}};
    return source;
}

Syntax *syntax_leaf(const Syntax *place, SyntaxKind kind, const char *text) {
    Syntax *leaf = ARENA_NEW(syntax_arena(place), Syntax);
    *leaf = (Syntax){kind,
                     text,
                     .source = place->source,
                     .offset = place->offset,
                     .size = 1,
                     .has_summary = kind == SYNTAX_CALC,
                     .has_bare_value = kind == SYNTAX_VALUE};
    return leaf;
}

const Syntax *syntax_of_tag(const Tag *tag, SyntaxKind kind, const char *text) {
    return syntax_leaf(&(Syntax){.source = syntax_source_new(tag, "")}, kind, text);
}

Status syntax_call(const Syntax *place, const char *name, Syntaxes args, const Syntax **result, Error *err) {
    const Word *word;
    TRY(syntax_blame(place, word_find(name, args.count, &word, err), err));
    Syntax *call = syntax_leaf(place, SYNTAX_CALL, word->name);
    call->word = word;
    call->args = args;
    call->has_summary = word_is_summary(word);
    for (size_t i = 0; i < args.count; i++) {
        call->size += args.items[i]->size;
        call->depth = MAX(call->depth, args.items[i]->depth + 1);
        call->has_summary |= args.items[i]->has_summary;
        call->has_bare_value |= args.items[i]->has_bare_value && !word_is_summary(word);
    }
    *result = call;
    if (call->depth > MOST_EXPRESSION_NESTING)
        return syntax_fail(place, err, "the formula is nested deeper than the limit of 1,000");
    return call->size <= MOST_NODES
               ? OK
               : syntax_fail(place, err,
                             "with the calcs that it uses, the formula passes the limit of 100,000 parts");
}

Status syntax_rewrite_args(const Syntax *syntax, SyntaxRewrite *rewrite, void *context, const Syntax **result,
                           Error *err) {
    Syntaxes args = {0};
    for (size_t i = 0; i < syntax->args.count; i++) {
        const Syntax *arg;
        TRY(rewrite(context, syntax->args.items[i], &arg, err));
        LIST_PUSH(syntax_arena(syntax), args, arg);
    }
    *result = syntax;
    return args.count ? syntax_call(syntax, syntax->text, args, result, err) : OK;
}

bool syntax_equal(const Syntax *a, const Syntax *b) {
    if (a == b) return true;
    if (a->kind != b->kind || a->size != b->size || a->args.count != b->args.count || a->term != b->term ||
        strcmp(a->text, b->text) != 0)
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!syntax_equal(a->args.items[i], b->args.items[i])) return false;
    return true;
}

void syntax_locate(const Syntax *syntax, Error *err) {
    SyntaxSource *source = syntax->source;
    if (source->formula.text.len)
        cursor_point_error(&(Cursor){.source = &source->formula, .err = err}, syntax->offset);
    tag_locate(source->tag, err);
}
