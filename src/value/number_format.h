/* Numbers laid out by a pattern of Java's DecimalFormat, such as "$#,##0.00;($#,##0.00)". The point is always
 * "." and the grouping mark ",". Rounding works on the decimal value, with ties to even. A compiled pattern
 * serves any thread. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "value/wide.h"

typedef struct NumberFormat NumberFormat;

MUST_USE Status number_format_compile(Str pattern, Arena *arena, const NumberFormat **format, Error *err);
Str number_format_print(const NumberFormat *format, Wide value, Arena *arena);
