/* A flow with named, typed columns, and the steps that builds, cPlans and dives are made of. Each step puts
 * one of the ordinary operators on the flow. Renaming, dropping and reordering only edit the list of members,
 * since a column that nobody reads costs nothing. */
#pragma once

#include "store/calendar.h"
#include "store/cbase.h"
#include "store/spectre/syntax.h"

typedef struct Query Query;

/* Opens the files of a text-input tag, whose settings are those of a script's filein object. */
typedef Status TextOpener(Query *query, const Tag *tag, Flow **text, Error *err);

/* What the relations of one build or dive share. */
struct Query {
    Task *task;
    const char *name; /* for messages */
    TextOpener *open_text;
    size_t row_limit; /* for each input file */
    Calendars calendars;
    bool may_defer_types; /* no formula will run, so the writer can settle the types of untyped text */
    bool rereads;         /* a dive has begun, which may open its inputs more than once */
    bool lacks_file;      /* the failure is that an input does not exist */
    LIST(struct HeldText *) texts;
    LIST(struct LoadedFile *) files;
    size_t hidden_count;
};

typedef struct Member {
    const char *name;
    ColumnType type;
    size_t place;  /* in the flow */
    size_t stored; /* its column in Relation.scan, or NOT_FOUND */
    bool may_be_null, may_be_unknown;
    size_t dimension; /* which of its window's dimensions it is, from 1; else 0 */
} Member;

typedef LIST(Member) Members;

typedef struct {
    Query *query;
    Flow *flow;
    Members members;
    Flow *scan; /* the cBase's flow, while a filter may still skip its row groups */
} Relation;

typedef LIST(Relation) Relations;

static inline Arena *relation_arena(const Relation *relation) {
    return &relation->query->task->arena;
}

/* Hidden members have names that no UTF-8 text spells. */
const char *query_hidden_name(Query *query);

static inline bool member_is_hidden(const Member *member) {
    return member->name[0] == '\xFF';
}

Relation relation_of_flow(Query *query, TypedFlow typed);
Relation relation_of_cbase(Query *query, const Cbase *cbase);
/* No members, and one row. */
Relation relation_of_one_row(Query *query);
/* The members that are not hidden, in order. */
TypedFlow relation_finish(const Relation *relation);

/* NULL if there is none. The pointer serves until a member is added. */
Member *relation_find(const Relation *relation, const char *name);
MUST_USE Status relation_require(const Relation *relation, const char *name, const Member **member,
                                 Error *err);
/* Whether it has every column that the expression reads in its own records. */
bool relation_has_columns(const Relation *relation, const Syntax *syntax);
/* Fails if the name is taken. */
MUST_USE Status relation_put(Relation *relation, Member member, Error *err);
void relation_remove(Relation *relation, const Member *member);

/* Computes a column, for the caller to make a member of. */
MUST_USE Status relation_compute(Relation *relation, const char *name, const Syntax *syntax, Member *member,
                                 Error *err);
/* A member like `model` that is null in every row. */
Member relation_compute_null(Relation *relation, Member model);
/* Adds a hidden member, and gives the expression that reads it. `purpose` names it in errors. */
MUST_USE Status relation_hold(Relation *relation, const char *purpose, const Syntax *syntax,
                              const Syntax **reference, Error *err);
MUST_USE Status relation_filter(Relation *relation, const Syntax *condition, Error *err);
void relation_limit(Relation *relation, size_t row_limit);

typedef struct {
    const char *name;
    bool descends;
} Ordering;

typedef LIST(Ordering) Orderings;

/* Stable. Null is first and unknown last. */
MUST_USE Status relation_sort(Relation *relation, Orderings orderings, const Tag *tag, Error *err);
/* The hidden member that stands in for a column named by a sort-by property, where that column is gone. */
const char *relation_order_name(const Relation *relation, const char *sort_by);

/* Members match by name, and numbers widen. Hidden ones are dropped. */
MUST_USE Status relations_concat(Relations parts, Relation *whole, Error *err);

typedef enum {
    ATTACH_MATCHES,  /* keeps the left rows in order; the right keys must be unique */
    ATTACH_ALL_ROWS, /* a full outer join */
} Attaching;

/* Gives `left` the members of `right` other than its keys. Null matches null. */
MUST_USE Status relation_attach(Relation *left, Names left_keys, const Relation *right, Names right_keys,
                                Attaching attaching, const Syntax *place, Error *err);
