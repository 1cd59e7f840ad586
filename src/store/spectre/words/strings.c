#include "store/spectre/term.h"

static Status lower_concat(WordCall *call, Term *result) {
    for (size_t i = 0; i < call->count; i++)
        if (call->args[i].type.type != DATA_STRING)
            TRY(word_formula(call, "string($1)", &call->args[i], 1, &call->args[i]));
    *result = word_apply(call, function_find(STR("concat")), NULL, call->args, call->count,
                         (ColumnType){DATA_STRING});
    return OK;
}

const Word words_strings[] = {
    {"length", "i:s", "length(s)", "The number of characters.", .calc = "length"},
    {"substr", "s:si", "substr(s, start [, count])",
     "That many characters, or all, from start on. Positions count from 1; those outside s are dropped.",
     "#substr($1, max($2, 1))"},
    {"substr", "s:sii", .means = "#substr($1, max($2, 1), max($3 + min($2, 1) - 1, 0))"},
    {"#substr", "s:si[i", .calc = "substr"},
    {"concat", "s:x*", "concat(a, ...)", "The default texts of the arguments, joined.",
     .lower = lower_concat},
    {"upper", "s:s", "upper(s)", "s in capitals.", .calc = "upper"},
    {"lower", "s:s", "lower(s)", "s in small letters.", .calc = "lower"},
    {"capitalize", "s:s", "capitalize(s)", "Each word with a capital first letter, and the rest small.",
     .calc = "capitalize"},
    {"trim", "s:s", "trim(s)", "s without white space at either end.", .calc = "trim"},
    {"ltrim", "s:s", "ltrim(s)", "s without white space at its start.", .calc = "ltrim"},
    {"rtrim", "s:s", "rtrim(s)", "s without white space at its end.", .calc = "rtrim"},
    {"contains", "b:ss", "contains(s, part)", "Whether part occurs in s.", .calc = "contains"},
    {"starts_with", "b:ss", "starts_with(s, part)", "Whether s starts with part.", .calc = "starts_with"},
    {"ends_with", "b:ss", "ends_with(s, part)", "Whether s ends with part.", .calc = "ends_with"},
    {"index", "i:ss", "index(s, part)", "The position of the first part, or 0.", .calc = "index"},
    {"replace", "s:sss", "replace(s, old, new)", "s with every old replaced by new.", .calc = "replace"},
    {"lpad", "s:si[s", "lpad(s, width [, pad])", "Pads on the left with spaces or pad. Never cuts.",
     .calc = "lpad"},
    {"rpad", "s:si[s", "rpad(s, width [, pad])", "Pads on the right with spaces or pad. Never cuts.",
     .calc = "rpad"},
    {"regexp", "b:ss", "regexp(s, pattern)", "Whether the PCRE2 pattern matches anywhere in s.",
     .calc = "regexp"},
    {0},
};
