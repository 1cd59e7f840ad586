/* The functions and operators of the Spectre language. Each file in words/ holds a table of them. The tables
 * drive parsing, type checking, did-you-mean and help.
 *
 * Words of one name stand together, and the first whose signature fits is used. A signature is written as in
 * expr/function.h, with these letters:
 *
 *   s  string     i  integer    r  double          n  any number    b  boolean    x  any type
 *   t  datetime   p  period     d  date; a datetime is cut to its day             c  constant string
 *
 * A word gets its meaning from one of `means`, `calc`, `kernel`, `lower` and `aggregate`. Unless it has
 * `lower` or `means`, its result is unknown wherever an argument is. */
#pragma once

#include "expr/function.h"
#include "ops/aggregate.h"

typedef struct Scope Scope;
typedef struct Term Term;
typedef struct Word Word;

typedef struct {
    Scope *scope;
    const Word *word;
    const struct Syntax *syntax;
    Term *args;
    size_t count;
    Error *err;
} WordCall;

struct Word {
    const char *name; /* starts with # if only our own formulas may use it */
    const char *signature;
    const char *usage, *help; /* NULL in all but the first of a name, and for operators */

    const char *means; /* a formula for syntax_fill */
    const char *calc;  /* the calc function that computes it */
    Function kernel;
    Status (*lower)(WordCall *call, Term *result);
    const AggregateClass *aggregate;

    bool is_summary; /* it reads a set of records */
    bool is_partial; /* a blank from arguments that are not null means "outside its domain" */
};

typedef struct {
    const char *name;
    const Word *words; /* ends with a zeroed one */
} WordFamily;

/* Ends with a zeroed one. */
extern const WordFamily word_families[];
extern const Word words_operators[], words_logic[], words_conversions[], words_dates[], words_math[],
    words_strings[], words_summaries[];

/* The first word of that name, in any case, that takes so many arguments. */
MUST_USE Status word_find(const char *name, size_t arg_count, const Word **word, Error *err);
bool word_takes(const Word *word, size_t arg_count);
/* The signature's letter for an argument. */
char word_arg_kind(const Word *word, size_t index);

static inline bool word_is_summary(const Word *word) {
    return word->is_summary || word->aggregate;
}

static inline const char *word_shown_name(const Word *word) {
    return word->name + (word->name[0] == '#');
}
