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

/* The value as an exact number, if that is quick to tell and holds under every rule. A text that is compared
 * with a number must heed what its column's other cells have shown of the decimal mark. */
static ALWAYS_INLINE bool is_plain_number(const Call *call, size_t index, const Value *value,
                                          bool is_beside_number, Number *number) {
    if (value_holds_number(value)) return *number = value->number, number_is_exact(*number);
    Notation *notation = call->expr->args.items[index]->notation;
    bool accepts_point =
        is_beside_number ? notation_accepts_point(notation) : !notation || notation->mark < MARK_COMMA;
    return value->kind == VALUE_TEXT && number_read_short(value->text, number) &&
           (accepts_point | (number->scale == 0));
}

/* Whether text is no number under any rule, if that is quick to tell: a word, or a date with the
 * year first. */
static ALWAYS_INLINE bool is_plainly_text(const Value *value) {
    const char *at = value->text.ptr;
    return value->kind == VALUE_STRING || !value->text.len || is_letter(at[0]) ||
           (value->text.len >= 8 && (at[4] == '/' || at[4] == '-') && is_digit(at[3]) && is_digit(at[5]));
}

/* Reads a whole column of text or numbers at once. False if it is no such column, or a cell needs the row
 * kernel. */
static inline bool call_read_all(const Call *call, const Operand *args, size_t index, size_t count,
                                 Number *numbers) {
    Reading reason;
    if (args[index].form == COLUMN_NUMBERS && args[index].mask)
        return memcpy(numbers, args[index].data, count * sizeof *numbers);
    return args[index].form == COLUMN_TEXT && args[index].mask &&
           number_read_all(args[index].data, count, call->expr->args.items[index]->notation, numbers,
                           &reason) == count;
}
