/* Formulas, compiled. Every expression language is a parser onto these nodes, and one evaluator runs them.
 *
 * A Program holds the nodes of one object. They are built bottom up: a call gets the conversions that its
 * function's signature asks for, and is folded if its arguments are constant. A node may be used in several
 * places, and is then evaluated once. After binding, nothing here changes. */
#pragma once

#include "flow/flow.h"

#define MOST_EXPRESSION_NESTING 1000

/* The letters are those of function signatures. */
typedef enum {
    TYPE_TEXT = 't',
    TYPE_STRING = 's', /* text that never compares as a number */
    TYPE_NUMBER = 'n',
    TYPE_FLAG = 'f', /* a number that is 0 or 1 */
    TYPE_ANY = 'v',  /* differs from row to row */
} ExprType;

/* What a node, or any node below it, does besides computing a value from its row. */
typedef enum {
    TRAIT_VOLATILE = 1 << 0,    /* may differ from call to call, so it is never folded */
    TRAIT_EFFECT = 1 << 1,      /* must run even if its value is not used */
    TRAIT_COUNTS_ROWS = 1 << 2, /* needs the row's number */
    TRAIT_IN_ORDER = 1 << 3,    /* must run one row after another */
} Trait;

typedef enum {
    EXPR_CONSTANT,
    EXPR_COLUMN, /* column `index` of the input */
    EXPR_STATE,  /* what persistent value `index` was after the row before */
    EXPR_CALL,
    EXPR_CHOICE, /* args are a flag and a result, any number of times, then the result if no flag is
                  * set; lazy */
} ExprKind;

typedef struct Expr Expr;
typedef LIST(Expr *) Exprs;

struct Expr {
    ExprKind kind;
    ExprType type;
    unsigned traits;
    size_t id; /* its place in Program.nodes */
    size_t depth;
    Exprs args;
    const Expr *column; /* the one input column that it depends on; NULL if there is none, or several */
    bool has_many_columns;
    bool is_conversion; /* it changes nothing in a column that has its form already */

    Value constant;
    Str spelling; /* of a numeric literal, which a comparison reads to 38 digits */
    size_t index;
    const struct Function *function;
    const char *arg_kinds; /* the signature's letter for each argument */
    void *prepared;        /* the function's own */

    Notation *notation;      /* for reading its text as a number; may be NULL */
    const char *column_name; /* if its value is simply a column's */
    Expr *as_number;         /* its conversion, shared by all who need it */
};

typedef struct {
    Task *task;
    const char *object;
    Flow *input;
    DecimalMark decimal_mark; /* of the text that it computes on; at first the task's */
    Exprs nodes;
    Exprs columns;  /* the node for each input column, or NULL */
    size_t nesting; /* of the parsers at work */
} Program;

Program *program_new(Flow *input, const char *object);
/* The text is copied. */
Expr *expr_text(Program *program, Str text, ExprType type);
Expr *expr_number(Program *program, Number number);
/* From text that looks numeric; NULL for any other. */
Expr *expr_literal_number(Program *program, Str spelling);
Expr *expr_column(Program *program, size_t column);
Expr *expr_state(Program *program, size_t index, const char *name);
/* Checks the count of the arguments, and converts them. */
MUST_USE Status expr_call(Program *program, const struct Function *function, Exprs args, Expr **expr,
                          Error *err);
/* The same for a function whose Expr.prepared the caller makes. */
MUST_USE Status expr_call_prepared(Program *program, const struct Function *function, Exprs args,
                                   const void *prepared, Expr **expr, Error *err);
/* The same for one of the calc language's functions, with one argument or two (else `second` is NULL). */
MUST_USE Status expr_apply(Program *program, const char *function, Expr *first, Expr *second, Expr **expr,
                           Error *err);
/* Converts to what a signature's letter stands for. */
MUST_USE Status expr_convert(Program *program, char kind, Expr **expr, Error *err);
/* See EXPR_CHOICE. The conditions may be of any type. */
MUST_USE Status expr_choice(Program *program, Exprs args, Expr **expr, Error *err);

/* Marks, in `is_used` (by id), the nodes that `root` depends on, and the input columns among them
 * as needed. */
void expr_need(const Program *program, const Expr *root, bool *is_used);
/* How a column that holds this expression's results writes its numbers. */
DecimalMark expr_decimal_mark(const Program *program, const Expr *expr);
