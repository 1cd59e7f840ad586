/* Attributes whose entries name a column and say something of it, such as types = { "Fine:fixed100" }. */
#pragma once

#include "objects/object.h"
#include "store/column_type.h"

typedef struct {
    size_t column;
    const char *value; /* NULL if the entry is only a name */
} ColumnPair;

typedef LIST(ColumnPair) ColumnPairs;

/* The members of an entry of `info`, which may be a sub-object in place of a pair. */
extern const Attribute info_entry_attributes[];

/* An entry parts at the leftmost ':' or '=' that has a column's name before it, unless all of it is one. */
void column_pair_split(const Schema *schema, const char *entry, Arena *arena, const char **name,
                       const char **value);
/* The columns are those of binding->input. */
MUST_USE Status column_pairs_read(const Binding *binding, const char *attribute, ColumnPairs *pairs,
                                  Error *err);
/* The same where every entry needs its second half, which `noun` names. */
MUST_USE Status column_pairs_require(const Binding *binding, const char *attribute, const char *noun,
                                     ColumnPairs *pairs, Error *err);
/* Gives each column in the pairs the type that they name. */
MUST_USE Status column_pairs_to_types(const Binding *binding, const char *attribute, ColumnPairs pairs,
                                      ColumnType *types, Error *err);
