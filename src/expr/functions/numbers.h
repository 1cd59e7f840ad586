/* The ways in which kernels read argument `index` as a number. */
#pragma once

#include "expr/function.h"

/* A number to 38 digits: a literal may have more than its Number holds. */
static inline Wide wide_of_arg(const Call *call, size_t index, Number number) {
    Str spelling = call->expr->args.items[index]->spelling;
    Wide value;
    return spelling.len && number_read_plain(spelling, &value) ? value : wide_of_number(number);
}

static inline bool looks_numeric(const Call *call, size_t index, Str text, Wide *value) {
    Notation *notation = call->expr->args.items[index]->notation;
    return notation && notation->mark >= MARK_COMMA ? number_read_wide(text, notation, value) == READ_NUMBER
                                                    : number_read_plain(text, value);
}

/* The value as an exact number, if that is quick to tell and holds under every rule. */
static ALWAYS_INLINE bool is_plain_number(const Call *call, size_t index, const Value *value,
                                          Number *number) {
    if (value_holds_number(value)) return *number = value->number, number_is_exact(*number);
    return value->kind == VALUE_TEXT && number_read_short(value->text, number) &&
           (notation_accepts_point(call->expr->args.items[index]->notation) | (number->scale == 0));
}

/* Reads a whole column of text at once. False if it is no such column, or a cell needs the row kernel. */
static inline bool call_read_all(const Call *call, const Operand *args, size_t index, size_t count,
                                 Number *numbers) {
    Reading reason;
    return args[index].form == COLUMN_TEXT && args[index].mask &&
           number_read_all(args[index].data, count, call->expr->args.items[index]->notation, numbers,
                           &reason) == count;
}
