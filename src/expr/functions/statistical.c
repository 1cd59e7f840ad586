/* Statistics across the arguments of one row. Blank ones are skipped. */
#include "expr/functions/numbers.h"
#include "value/total.h"

/* Reads the arguments as numbers, unless they are to be compared as strings. */
static Status read_all(Call *call, const Value *args, Wide *values, bool *are_numbers) {
    bool has_number = false;
    *are_numbers = true;
    for (size_t i = 0; i < call->arg_count; i++) {
        has_number |= args[i].kind == VALUE_NUMBER;
        *are_numbers &= args[i].kind != VALUE_STRING;
    }
    for (size_t i = 0; i < call->arg_count && *are_numbers; i++) {
        const Expr *from = call->expr->args.items[i];
        if (value_is_blank(&args[i])) continue;
        if (value_holds_number(&args[i])) {
            values[i] = wide_of_arg(call, i, args[i].number);
        } else if (!has_number) {
            *are_numbers = looks_numeric(call, i, args[i].text, &values[i]);
        } else {
            Reading reading = number_read_wide(args[i].text, from->notation, &values[i]);
            if (reading == READ_NUMBER) continue;
            number_read_explain(reading, args[i].text, from->column_name, call->err);
            return FAILED;
        }
    }
    return OK;
}

static bool is_absent(const Value *value) {
    return value_holds_number(value) ? number_is_blank(value->number) : !str_trim_spaces(value->text).len;
}

static Status choose_slowly(Call *call, const Value *given, int wanted, size_t *best) {
    Value *args = ARENA_ARRAY(call->arena, Value, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++)
        args[i] = is_absent(&given[i]) ? (Value){.text = STR_BLANK, .kind = VALUE_TEXT} : given[i];
    Wide *values = ARENA_ARRAY(call->arena, Wide, call->arg_count);
    bool are_numbers;
    TRY(read_all(call, args, values, &are_numbers));
    *best = NOT_FOUND;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (value_is_blank(&args[i])) continue;
        if (*best == NOT_FOUND ||
            wanted == (are_numbers ? wide_compare(values[i], values[*best])
                                   : str_compare(value_text(&args[i], call->arena),
                                                 value_text(&args[*best], call->arena))))
            *best = i;
    }
    return OK;
}

/* Whether the arguments are all plain numbers, or all plainly text; if so, *best is set. */
static ALWAYS_INLINE bool choose_quickly(const Call *call, const Value *args, int wanted, size_t *best) {
    bool has_number = false, are_words = true;
    for (size_t i = 0; i < call->arg_count; i++) {
        has_number |= args[i].kind == VALUE_NUMBER;
        are_words &= !value_holds_number(&args[i]) && args[i].text.len && is_plainly_text(&args[i]) &&
                     args[i].text.ptr[0] != ' ';
    }
    Number number, extreme = {0};
    for (size_t i = 0; i < call->arg_count; i++) {
        if (!are_words && !is_plain_number(call, i, &args[i], has_number, &number)) return false;
        if (i == 0 || wanted == (are_words ? compare_padded(args[i].text, args[*best].text)
                                           : number_compare(number, extreme)))
            *best = i, extreme = are_words ? extreme : number;
    }
    return true;
}

/* Gives the first argument than which no other is `wanted`: -1 for less, 1 for greater. */
static ALWAYS_INLINE Status choose(Call *call, const Value *args, int wanted, Value *result) {
    size_t best = 0;
    if (!choose_quickly(call, args, wanted, &best)) TRY(choose_slowly(call, args, wanted, &best));
    *result = best == NOT_FOUND ? value_of_text(STR_BLANK) : args[best];
    if (result->kind == VALUE_STRING) result->kind = VALUE_TEXT;
    return OK;
}

KERNEL(least) {
    return choose(call, args, -1, result);
}

KERNEL(greatest) {
    return choose(call, args, 1, result);
}

static ALWAYS_INLINE Number sum_of(const Call *call, const Value *args, int64_t *count) {
    Number sum = NUMBER_BLANK;
    *count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (number_is_blank(args[i].number)) continue;
        sum = ++*count == 1 ? args[i].number : number_add(sum, args[i].number);
        if (number_is_blank(sum)) break;
    }
    return sum;
}

KERNEL(sum) {
    int64_t count;
    return give_number(result, sum_of(call, args, &count));
}

KERNEL(average) {
    int64_t count;
    Number total = sum_of(call, args, &count);
    return give_number(result, number_is_blank(total) ? total : number_divide(total, number_exact(count, 0)));
}

KERNEL(median) {
    Number *sorted = (Number *)arena_reserve(call->arena, call->arg_count * sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (number_is_blank(args[i].number)) continue;
        size_t place = count++;
        for (; place && number_compare(sorted[place - 1], args[i].number) > 0; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = args[i].number;
    }
    if (count % 2 || !count) return give_number(result, count ? sorted[count / 2] : NUMBER_BLANK);
    Number both = number_add(sorted[count / 2 - 1], sorted[count / 2]);
    return give_number(result, number_is_blank(both) ? both : number_multiply(both, number_exact(5, 1)));
}

KERNEL(deviation) {
    Total total = {0}, squares = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (number_is_blank(args[i].number)) continue;
        Wide value = wide_of_number(args[i].number);
        total_add_wide(&total, value, call->arena);
        total_add_square(&squares, value, call->arena);
        count++;
    }
    return give_number(result, count < 2 ? NUMBER_BLANK : total_deviation(&total, &squares, count));
}

const Function functions_statistical[] = {
    {"min", "v:v*", "min(a, ...)",
     "The least argument that is not blank, as it is. They compare as numbers if one is a number or all look "
     "numeric, and otherwise as text.",
     least},
    {"max", "v:v*", "max(a, ...)", "The greatest argument that is not blank, compared as for min.", greatest},
    {"sum", "n:o*", "sum(a, ...)", "The total of the arguments; blank if all are blank.", sum},
    {"avg", "n:o*", "avg(a, ...)", "The mean of the arguments that are not blank.", average},
    {"median", "n:o*", "median(a, ...)",
     "The middle one of the arguments that are not blank, or the mean of the middle two.", median},
    {"stddev", "n:o*", "stddev(a, ...)",
     "The sample standard deviation of the arguments that are not blank; blank for fewer than two.",
     deviation},
    {0},
};
