/* Groups records, and computes summary expressions for each group.
 *
 * An expression is taken apart. Each summary function becomes an aggregate of a squash, its argument a column
 * computed before the squash, and the arithmetic around it a column computed after. filter() blanks out
 * the arguments of the records that it leaves out, so all of that is one pass. What needs another grouping
 * (parent, top, argmax, a summary within a condition) is a summary of its own, over a second reading of the
 * records, whose result is looked up. With several levels each is squashed alone, and the results
 * are joined. */
#pragma once

#include "store/spectre/relation.h"

/* Records that can be read any number of times. An implementation embeds this as its first member. */
typedef struct RecordSet RecordSet;

struct RecordSet {
    /* Gives a fresh relation for each level: one, unless the plan is multilevel. */
    Status (*open)(const RecordSet *self, Relations *levels, Error *err);
    const RecordSet *top; /* what top() reads */
};

typedef struct {
    const char *name;
    const Syntax *syntax; /* holds no calc() */
    Properties properties;
} Item;

typedef LIST(Item) Items;

typedef struct {
    const RecordSet *records;
    Items dimensions; /* row-level expressions */
    Items columns;    /* summary expressions */
    const Syntax *place;
    bool is_total;
} SummaryPlan;

/* The dimensions and then the columns, in no particular order of rows. With no dimension there is one row. */
MUST_USE Status summary_open(const SummaryPlan *summary, Relation *groups, Error *err);

/* A relation that exists already, and so can be read only once. */
const RecordSet *records_of_relation(const Relation *relation);
/* An item that is simply that column. */
Item item_of_column(const Syntax *place, const char *name);
/* Makes a row-level expression fit for relation_compute, by looking up its top() and parent(). */
MUST_USE Status records_lift(const RecordSet *records, Relation *relation, const Syntax *syntax,
                             const Syntax **lifted, Error *err);
/* Keeps the rows whose `keys` are those of some row of `wanted`. */
MUST_USE Status relation_keep_matching(Relation *relation, Names keys, const Relation *wanted,
                                       Names wanted_keys, const Syntax *place, Error *err);
