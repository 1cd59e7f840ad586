/* Between text and numbers: the conversions that signatures ask for, and those that formulas can name. */
#include "expr/compiled_argument.h"
#include "expr/functions/numbers.h"
#include "value/number_format.h"

HOT_KERNEL(to_optional_number, "n:v") {
    return call_read_number(call, 0, &args[0], &result->number);
}

/* Blank text is 0, but the blank that a division by zero gave stays blank. */
HOT_KERNEL(to_number, "n:v") {
    TRY(to_optional_number(call, args, result));
    if (UNLIKELY(number_is_blank(result->number)) && args[0].kind != VALUE_NUMBER)
        result->number = number_exact(0, 0);
    return OK;
}

static Status to_optional_numbers(Call *call, const Operand *args, size_t count, void *results) {
    return call_read_all(call, args, 0, count, results)
               ? OK
               : to_optional_number_batch(call, args, count, results);
}

static Status to_numbers(Call *call, const Operand *args, size_t count, void *results) {
    Number *numbers = results;
    if (!call_read_all(call, args, 0, count, numbers)) return to_number_batch(call, args, count, results);
    if (args[0].kind == VALUE_NUMBER) return OK;
    for (size_t row = 0; row < count; row++)
        numbers[row].scale = number_is_blank(numbers[row]) ? 0 : numbers[row].scale;
    return OK;
}

HOT_KERNEL(to_whole, "n:n") {
    return give_whole(result, number_to_whole(args[0].number));
}

HOT_KERNEL(to_truth, "f:v") {
    if (!value_holds_number(&args[0]) && args[0].text.len >= 4 && str_in_keywords(args[0].text, "true|false"))
        return give_whole(result, args[0].text.len == 4);
    TRY(to_optional_number(call, args, result));
    return give_whole(result, number_sign(result->number) != 0);
}

HOT_KERNEL(to_string, "s:t") {
    return give_text(result, args[0].text);
}

HOT_KERNEL(read_number, "n:vt") {
    if (value_holds_number(&args[0])) return give_number(result, args[0].number);
    const Expr *from = call->expr->args.items[0];
    Notation stated = {0}, *notation = from->notation;
    if (call->arg_count == 2) {
        if (args[1].text.len != 1 || !is_one_of(args[1].text.ptr[0], ".,"))
            return fail(call->err, "the decimal mark of number() is \".\" or \",\", not \"%.*s\"",
                        STR_SHOWN(args[1].text));
        stated.mark = args[1].text.ptr[0] == '.' ? MARK_POINT : MARK_COMMA;
        notation = &stated;
    }
    Reading reading = number_read(args[0].text, notation, &result->number);
    if (reading <= READ_NO_NUMBER) return OK;
    /* A number written with the other mark is still a number: to give blank would lose it. */
    number_read_explain(reading, args[0].text, from->column_name, call->err);
    return FAILED;
}

HOT_KERNEL(is_number, "f:v") {
    if (value_holds_number(&args[0])) return give_whole(result, !number_is_blank(args[0].number));
    const Notation *notation = call->expr->args.items[0]->notation;
    Notation unwatched = {.mark = notation ? notation->mark : MARK_UNSTATED};
    Number ignored;
    return give_whole(result, number_read(args[0].text, unwatched.mark == MARK_UNSTATED ? NULL : &unwatched,
                                          &ignored) == READ_NUMBER);
}

static Status compile_pattern(Str text, Arena *arena, const void **compiled, Error *err) {
    const NumberFormat *format;
    TRY(number_format_compile(text, arena, &format, err));
    *compiled = format;
    return OK;
}

static Status prepare_pattern(Program *program, Expr *call, Error *err) {
    static const ArgumentLanguage language = {compile_pattern};
    return compiled_argument_prepare(program, call, 1, &language, err);
}

HOT_KERNEL(format_number, "t:vt") {
    const void *format;
    Number number;
    TRY(compiled_argument_get(call, args[1].text, &format));
    TRY(call_read_number(call, 0, &args[0], &number));
    if (number_is_blank(number)) return give_text(result, STR_BLANK);
    Wide value =
        number_is_exact(number) ? (Wide){number.units, (int)number.scale} : wide_of_arg(call, 0, number);
    if (!number_is_exact(number) && !value_holds_number(&args[0])) /* a cell of more than 18 digits */
        number_read_wide(args[0].text, call->expr->args.items[0]->notation, &value);
    return give_text(result, number_format_print(format, value, call->arena));
}

const Function functions_conversion[] = {
    {"string", "s:t", "string(x)", "x as text that is never compared as a number.", to_string,
     to_string_batch},
    {"number", "n:v[t", "number(x [, decimal_mark])",
     "x as a number, or blank if it is none. The mark, \".\" or \",\", settles text such as 1,200.",
     read_number, read_number_batch},
    {"is_number", "f:v", "is_number(x)", "Whether x can be read as a number.", is_number, is_number_batch},
    {"format_number", "t:vt", "format_number(x, pattern)",
     "x laid out by a pattern of Java's DecimalFormat, such as \"#,##0.00\". Ties round to even, and blank "
     "stays blank.",
     format_number, format_number_batch, .prepare = prepare_pattern},
    {"#n", "n:v", .row = to_number, .batch = to_numbers},
    {"#o", "n:v", .row = to_optional_number, .batch = to_optional_numbers},
    {"#i", "n:n", .row = to_whole, .batch = to_whole_batch},
    {"#f", "f:v", .row = to_truth, .batch = to_truth_batch},
    {0},
};
