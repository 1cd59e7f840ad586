/* From one type to another. Text is read and written as a build reads and a dive prints it. */
#include "store/calendar.h"
#include "store/spectre/term.h"
#include "value/number_format.h"

static Status lower_retyped(WordCall *call, Term *result) {
    *result = *call->args;
    result->type = (ColumnType){call->word->signature[0] == 'f' ? DATA_FIXED100
                                                                : type_of_kind(call->word->signature[0])};
    result->member = NULL;
    return OK;
}

KERNEL(read_number) {
    const Reading reading = number_read(args[0].text, NULL, &result->number);
    if (reading <= READ_BLANK) return OK;
    return fail(call->err, "\"%.*s\" is %s", STR_SHOWN(args[0].text),
                reading == READ_AMBIGUOUS ? "a number whose decimal mark is not clear" : "not a number");
}

static Status give_rounded(Call *call, Value *result, Number number, int decimals, Rounding rounding) {
    const Number rounded = number_round(number, decimals, rounding);
    if (number_is_exact(rounded)) return give_number(result, rounded);
    return fail(call->err, "%.*s is too large for the type %s", STR_SHOWN(number_print(number, call->arena)),
                call->expr->function->name);
}

KERNEL(to_integer) {
    return give_rounded(call, result, args[0].number, 0, ROUND_TOWARD_ZERO);
}

KERNEL(to_hundredths) {
    return give_rounded(call, result, args[0].number, 2, ROUND_HALF_AWAY);
}

KERNEL(read_boolean) {
    const Str text = str_trim_spaces(args[0].text);
    if (!text.len) return give_number(result, NUMBER_BLANK);
    if (str_in_keywords(text, "true|1|false|0")) return give_whole(result, str_in_keywords(text, "true|1"));
    return fail(call->err, "\"%.*s\" is neither true nor false", STR_SHOWN(text));
}

KERNEL(read_spelled) {
    const Spelling *spelling = call->expr->prepared;
    int64_t whole;
    if (!args[0].text.len) return give_number(result, NUMBER_BLANK);
    if (spelling->read(spelling, args[0].text, &whole, call->err) == OK) return give_whole(result, whole);
    error_prepend(call->err, "cannot read \"%.*s\": ", STR_SHOWN(args[0].text));
    return FAILED;
}

KERNEL(print_spelled) {
    const Spelling *spelling = call->expr->prepared;
    return give_text(result, spelling->print(spelling, args[0].number.units, call->arena));
}

KERNEL(print_number) {
    const Str cell = args[0].text;
    return give_text(result, cell.len ? typed_number_text(call->expr->prepared, cell, call->arena) : cell);
}

/* The type with nothing but what its values mean, and perhaps a format. */
static ColumnType with_format(ColumnType type, const char *format, Arena *arena) {
    const Properties all = type.properties;
    type.properties = (Properties){0};
    for (size_t i = 0; i < all.count; i++)
        if (str_in_keywords(str_of(all.items[i].name), "calendar|period-type|period-starts"))
            LIST_PUSH(arena, type.properties, all.items[i]);
    if (format) properties_set(&type.properties, "format", format, arena);
    return type;
}

Status word_read_text(WordCall *call, const Term *text, ColumnType type, const char *format, Term *result) {
    static const Function reader = {"#read", "n:t", .row = read_spelled};
    Arena *arena = scope_arena(call->scope);
    const ColumnType spelled = with_format(type, format, arena);
    const Spelling *spelling;
    TRY(spelling_new(&spelled, arena, &spelling, call->err));
    *result = word_apply(call, &reader, spelling, text, 1, type);
    return OK;
}

Status word_read_literal(WordCall *call, ColumnType type, Term *term) {
    Arena *arena = scope_arena(call->scope);
    const Term text = *term;
    const char *format = properties_get(&type.properties, "format");
    /* A call that fails is not folded. */
    if (format && word_read_text(call, &text, type, format, term) == OK && term->value->kind == EXPR_CONSTANT)
        return OK;
    TRY(word_read_text(call, &text, type, NULL, term));
    if (term->value->kind == EXPR_CONSTANT) return OK;
    return fail(call->err, "\"%.*s\" is not a %s", STR_SHOWN(value_text(&text.value->constant, arena)),
                type_shown_name(&type, arena));
}

static Status lower_read(WordCall *call, Term *result) {
    return word_read_text(call, call->args, (ColumnType){type_of_kind(call->word->signature[0])},
                          call->count > 1 ? word_constant(call, 1) : NULL, result);
}

static Status print(WordCall *call, const char *format, Term *result) {
    static const Function spelled = {"#print", "s:i", .row = print_spelled},
                          numeric = {"#print", "s:t", .row = print_number};
    Arena *arena = scope_arena(call->scope);
    const Term *arg = call->args;
    ColumnType *type = ARENA_NEW(arena, ColumnType);
    *type = with_format(arg->type, format, arena);
    const Spelling *spelling;
    if (type_fits(type->type, 's')) return word_formula(call, "coalesce($1, \"\")", arg, 1, result);
    if (type->type == DATA_BOOLEAN)
        return word_formula(call, "case($1, \"true\", not $1, \"false\")", arg, 1, result);
    if (!type_is_numeric(type->type)) TRY(spelling_new(type, arena, &spelling, call->err));
    *result = type_is_numeric(type->type)
                  ? word_apply(call, &numeric, type, arg, 1, (ColumnType){DATA_STRING})
                  : word_apply(call, &spelled, spelling, arg, 1, (ColumnType){DATA_STRING});
    return OK;
}

static Status lower_string(WordCall *call, Term *result) {
    return print(call, call->count > 1 ? word_constant(call, 1) : NULL, result);
}

static Status lower_shown(WordCall *call, Term *result) {
    return print(call, properties_get(&call->args->type.properties, "format"), result);
}

KERNEL(print_formatted) {
    Wide value;
    const bool is_number = number_read_plain(args[0].text, &value);
    return give_text(result,
                     is_number ? number_format_print(call->expr->prepared, value, call->arena) : STR_BLANK);
}

static Status lower_formatted(WordCall *call, Term *result) {
    const NumberFormat *format;
    TRY(number_format_compile(str_of(word_constant(call, 1)), scope_arena(call->scope), &format, call->err));
    *result = word_apply(call, &call->word->kernel, format, call->args, 1, (ColumnType){DATA_STRING});
    return OK;
}

const Word words_conversions[] = {
    {"double", "r:n", "double(x)", "A number, or a string that spells one, as a double.",
     .lower = lower_retyped},
    {"double", "r:s", .kernel = {"double", "n:t", .row = read_number}},
    {"fixed100", "x:n", "fixed100(x)",
     "A number or a string, rounded to hundredths. Halves go away from zero.",
     "#as_fixed100(#hundredths($1))"},
    {"fixed100", "x:s", .means = "fixed100(double($1))"},
    {"#hundredths", "r:n", .kernel = {"fixed100", "n:n", .row = to_hundredths}},
    {"#as_fixed100", "f:n", .lower = lower_retyped},
    {"integer", "i:i", "integer(x)", "A number or a string, cut toward zero; a boolean as 1 or 0.",
     .lower = lower_retyped},
    {"integer", "i:b", .lower = lower_retyped},
    {"integer", "i:n", .kernel = {"integer", "n:n", .row = to_integer}},
    {"integer", "i:s", .means = "integer(double($1))"},
    {"boolean", "b:b", "boolean(x)", "Whether a number is not 0; or a string that is true, false, 1 or 0.",
     "$1"},
    {"boolean", "b:n", .means = "if(is_null($1), null, $1 != 0)"},
    {"boolean", "b:s", .kernel = {"boolean", "n:t", .row = read_boolean}},
    {"string", "s:x", "string(x)", "x in the default text of its type.", .lower = lower_string},
    {"#shown", "s:x", .lower = lower_shown}, /* in its column's format */
    {"#format_number", "s:nc", .kernel = {"#format_number", "s:t", .row = print_formatted},
     .lower = lower_formatted},
    {"format_date", "s:tc", "format_date(d, format)", "A date, datetime or period in that format.",
     .lower = lower_string},
    {"format_date", "s:dc", .lower = lower_string},
    {"format_date", "s:pc", .lower = lower_string},
    {"date", "d:s[c", "date(s [, format]), date(year, month, day), date(datetime)",
     "A date from its text, from its parts, or from a datetime.", .lower = lower_read},
    {"date", "d:d", .means = "$1"},
    {"date", "d:iii", .means = "#date_of_parts($1, $2, $3)"},
    {"datetime", "t:s[c", "datetime(s [, format]), datetime(date, seconds)",
     "A datetime from its text, or that many seconds after the date's midnight.", .lower = lower_read},
    {"datetime", "t:di", .means = "#as_datetime(date_number($1) * 86400) + $2"},
    {"#as_datetime", "t:i", .lower = lower_retyped},
    {"date_number", "i:d", "date_number(d)", "The count of days since 1899/12/30.", .lower = lower_retyped},
    {"date_from_date_number", "d:i", "date_from_date_number(i)", "The date that many days after 1899/12/30.",
     "date(1899, 12, 30) + $1"},
    {0},
};
