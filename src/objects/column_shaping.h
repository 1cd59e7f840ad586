/* Renaming, dropping and reordering columns, as every input and the alias process can. */
#pragma once

#include "objects/object.h"

extern const Attribute column_shaping_attributes[];

/* Applies rename_duplicates, aliases, prefix, keep_columns and remove_columns to *flow, in that order. */
MUST_USE Status column_shaping_bind(const Binding *binding, Flow **flow, Error *err);
/* The flow's columns that the attribute `kept` lists, or all if it lists none, less those
 * in remove_columns. */
MUST_USE Status column_shaping_select(const Settings *settings, const char *kept, Flow *flow,
                                      Indexes *columns, Error *err);
/* Applies a list of "old=new" entries, and a prefix (or NULL) for the other columns. */
MUST_USE Status column_shaping_alias(const char *object, Names aliases, const char *prefix, Flow **flow,
                                     Error *err);
