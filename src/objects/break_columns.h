/* The key by which break and multiply tell one set of rows from another. */
#pragma once

#include "objects/object.h"

extern const Attribute break_column_attributes[];

MUST_USE Status break_columns_bind(const Binding *binding, Indexes *keys, bool *folds_case, Error *err);
