/* The tags that give rows: text, lists, cBases, cPlans and dives, each with the operations in its block. */
#pragma once

#include "store/spectre/relation.h"

#define INPUT_TAGS "text-input|list-input|cbase-input|cplan-input|dive-input|input"
#define OPERATION_TAGS "add|replace|filter|sort|rename|keep|remove|lookup|squash|limit-rows"
#define COLUMN_SETTINGS                                                                           \
    "type|format|input-format|label|calendar|period-type|suggested-dimension|required-dimension|" \
    "summary-type|sort-natural|sort-by|duration|timezone"
#define PROPERTY_TAGS "property|custom-property"

typedef enum { INPUT_TEXT, INPUT_LIST, INPUT_CBASE, INPUT_CPLAN, INPUT_DIVE } InputKind;

/* By the tag's name or, for `input`, the file's extension. */
InputKind input_kind(const Tag *tag);
/* `hints` gives types to columns of text that state none; it may be NULL. */
MUST_USE Status input_open(Query *query, const Tag *tag, const Members *hints, Relation *relation,
                           Error *err);
/* Several inputs, one after another. */
MUST_USE Status inputs_open(Query *query, Tags tags, Relation *relation, Error *err);
/* The block called `name` in the file that the tag's first value names. */
MUST_USE Status input_load(Query *query, const Tag *tag, const char *name, const Tag **block, Error *err);
/* For text-input and list-input. */
MUST_USE Status text_rows_open(Query *query, const Tag *tag, const Members *hints, Relation *relation,
                               Error *err);

/* Applies the tag if it is one of OPERATION_TAGS. */
MUST_USE Status operation_apply(Relation *relation, const Tag *tag, Error *err);
/* Applies those among the tag's children, in order. */
MUST_USE Status operations_apply(Relation *relation, const Tag *parent, Error *err);

MUST_USE Status lookup_apply(Relation *relation, const Tag *tag, Error *err);

/* Sets the properties that a column or add tag states, all but its type. */
MUST_USE Status column_read_properties(const Query *query, const Tag *tag, ColumnType *type, Error *err);
/* Adds the free text of the tag's property and custom-property children. */
MUST_USE Status properties_read_free_text(const Tag *tag, Properties *properties, Error *err);
/* Declares the calendars among the tag's children. */
MUST_USE Status calendars_declare(Query *query, const Tag *parent, Error *err);
