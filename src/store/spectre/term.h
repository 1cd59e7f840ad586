/* The type checker: turns a Spectre expression into the evaluator's nodes.
 *
 * Null is the engine's blank. Unknown is kept out of the values altogether: a term that may be unknown has a
 * second node that says in which rows. So calc's kernels serve unchanged, and an expression that cannot be
 * unknown pays nothing for it. Only term_cell puts the two together again, as a value leaves the formula. */
#pragma once

#include "store/cbase.h"
#include "store/spectre/relation.h"
#include "store/spectre/word.h"

#define DATA_NULL DATA_UNDECIDED /* the type of the literal null, which fits anywhere */

struct Term {
    ColumnType type;
    Expr *value;   /* blank where it is unknown */
    Expr *unknown; /* a flag; NULL if it never is */
    Expr *holds;   /* of a boolean: a flag that is set where it is true */
    bool is_never_null;

    const Member *member;    /* if it is simply a column */
    Expr *cell;              /* if it is known how the value travels */
    LIST(CbaseBound) bounds; /* of a boolean: what its being true implies for the stored columns */
};

/* One formula over one relation. Building nodes fails only at a limit, so the first failure is kept here, and
 * term_compile reports it. */
struct Scope {
    const Relation *relation;
    Program *program;
    size_t word_depth;
    Status status;
    Error failure;
};

Scope *scope_new(const Relation *relation);
MUST_USE Status term_compile(Scope *scope, const Syntax *syntax, Term *term, Error *err);
/* The same for a condition. */
MUST_USE Status term_compile_condition(Scope *scope, const Syntax *syntax, Term *term, Error *err);
/* The node whose values travel as store/column_type.h says. */
Expr *term_cell(Scope *scope, const Term *term);
/* The value of an expression that must be a constant string. `user` is for the message. */
MUST_USE Status term_constant_text(const Syntax *syntax, const char *user, const char **text, Error *err);
static inline DataType type_of_kind(char kind) {
    return kind == 's'   ? DATA_STRING
           : kind == 'i' ? DATA_INTEGER
           : kind == 'r' ? DATA_DOUBLE
           : kind == 'b' ? DATA_BOOLEAN
           : kind == 'd' ? DATA_DATE
           : kind == 't' ? DATA_DATETIME
           : kind == 'p' ? DATA_PERIOD
                         : DATA_NULL;
}

/* Whether a type fits a letter of a signature. */
bool type_fits(DataType type, char kind);
/* The type that holds the values of both. False if there is none. */
MUST_USE bool types_widen(const ColumnType *a, const ColumnType *b, ColumnType *common);
const char *type_shown_name(const ColumnType *type, Arena *arena);

/* What follows is for the words. */

static inline Arena *scope_arena(const Scope *scope) {
    return &scope->program->task->arena;
}

Expr *node_call(Scope *scope, const Function *function, const void *prepared, Expr *const *args,
                size_t count);
/* A calc function of one argument or two. */
Expr *node_apply(Scope *scope, const char *function, Expr *first, Expr *second);
Expr *node_convert(Scope *scope, char kind, Expr *node);
Expr *node_if(Scope *scope, Expr *flag, Expr *then, Expr *otherwise);
/* For these two, NULL is a flag that is never set. */
Expr *node_or(Scope *scope, Expr *a, Expr *b);
Expr *node_and(Scope *scope, Expr *a, Expr *b);
Expr *node_whole(Scope *scope, int64_t whole);
Expr *node_null(Scope *scope, DataType type);

/* `value` need not be blank where `unknown` is set. */
Term term_of(Scope *scope, ColumnType type, Expr *value, Expr *unknown);
/* Its value as a number, or blank. */
Expr *term_number(Scope *scope, const Term *term);
/* A flag; NULL if it is never null. It is set where the term is unknown, too. */
Expr *term_is_blank(Scope *scope, const Term *term);
Expr *terms_unknown(Scope *scope, const Term *terms, size_t count);

/* Compiles one of our own formulas, in which $1 and so on are the given terms. */
MUST_USE Status word_formula(WordCall *call, const char *formula, const Term *terms, size_t count,
                             Term *result);
/* Applies a kernel to the terms. The result is unknown wherever one of them is. */
Term word_apply(WordCall *call, const Function *kernel, const void *prepared, const Term *terms, size_t count,
                ColumnType type);
/* The text of an argument of the kind c. */
const char *word_constant(const WordCall *call, size_t index);
/* Brings terms to one type: numbers widen, a date beside a datetime is its midnight, and, if
 * `reads_literals`, a constant string beside a date or a period is read as one. */
MUST_USE Status word_unify(WordCall *call, Term *const *terms, size_t count, bool reads_literals,
                           ColumnType *type);
/* Reads a constant string as `type`, which is a date, a datetime or a period, in its format or
 * the default. */
MUST_USE Status word_read_literal(WordCall *call, ColumnType type, Term *term);
/* Reads a string as such a type, in `format` or, if that is NULL, the default. */
MUST_USE Status word_read_text(WordCall *call, const Term *text, ColumnType type, const char *format,
                               Term *result);
/* Makes a computed date, datetime or period fail the run if there is no such value. */
MUST_USE Status word_check_range(WordCall *call, Term *term);
/* Fails because the arguments have the wrong types. */
MUST_USE Status word_refuse_types(WordCall *call);
