/* The condition language of the qual object: comparisons joined by AND, OR and NOT. */
#pragma once

#include "expr/cursor.h"

/* Gives a node of TYPE_FLAG. */
MUST_USE Status qual_parse(Program *program, const Filled *condition, bool is_case_sensitive, Expr **expr,
                           Error *err);
