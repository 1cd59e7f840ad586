/* Functions of a set of records. Those with an aggregate are what a squash computes; summary.c gives the
 * meaning of those with neither that nor a formula. In the formulas, #group(e) is e over the working set of
 * the record at hand. */
#include "store/spectre/aggregates.h"
#include "store/spectre/term.h"

static Status lower_extreme(WordCall *call, Term *result) {
    const char *formula = call->word->name[1] == 'i' ? "if(is_null($1) or notnull($2) and $2 < $1, $2, $1)"
                                                     : "if(is_null($1) or notnull($2) and $2 > $1, $2, $1)";
    *result = *call->args;
    for (size_t i = 1; i < call->count; i++)
        TRY(word_formula(call, formula, (Term[]){*result, call->args[i]}, 2, result));
    return OK;
}

static Status lower_masked(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    *result = call->args[1];
    result->member = NULL;
    result->cell = node_if(scope, call->args[0].holds, term_cell(scope, result),
                           expr_text(scope->program, CELL_ABSENT, TYPE_TEXT));
    return OK;
}

/* A string that is never null, and differs wherever the values do. */
static Status lower_distinguished(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    Expr *key = expr_text(scope->program, STR("="), TYPE_STRING);
    for (size_t i = 0; i < call->count; i++) {
        key = node_apply(scope, "concat", key, term_cell(scope, &call->args[i]));
        key = node_apply(scope, "concat", key, expr_text(scope->program, CELL_ABSENT, TYPE_TEXT));
    }
    *result = term_of(scope, (ColumnType){DATA_STRING}, key, terms_unknown(scope, call->args, call->count));
    return OK;
}

#define SUMMARY(formula) formula, .is_summary = true
#define COUNT "double(#filled($1))"
#define STANDARDIZED_POWERS(power) \
    "sum(pow(if(is_null($1), null, $1 - #group(average($1))), " power ")) / pow(stddev($1), " power ")"
#define OF_PAIRS(formula)                                                                                \
    SUMMARY("filter(if(count() = 0, null, " formula "), notnull($1) and notnull($2) or is_unknown($1 + " \
            "$2))")

const Word words_summaries[] = {
    {"sum", "x:n", "sum(n)", "The exact total, of the same type. Null if there is nothing to add.",
     .aggregate = &aggregate_sum},
    {"kahan_sum", "r:n", "kahan_sum(n)", "The exact total, as a double.", SUMMARY("double(sum($1))")},
    {"mul", "r:n", "mul(n)", "The product.", .aggregate = &aggregate_product},
    {"count", "i:", "count()", "The number of records.", .aggregate = &aggregate_count},
    {"#filled", "i:x", .aggregate = &aggregate_filled},
    {"dimcount", "i:x", "dimcount(x)",
     "The number of different values of x, or of the column that a string names. Null counts as one.",
     .is_summary = true},
    {"#distinct", "i:x", .aggregate = &aggregate_distinct},
    {"#distinct_or_null", "i:x", .aggregate = &aggregate_distinct_or_blank},
    {"#distinguished", "s:x*", .lower = lower_distinguished},
    {"hyperloglog", "i:ix*", "hyperloglog(precision, x, ...)",
     "The number of different combinations. It is exact, whatever the precision.", .is_summary = true},
    {"average", "r:n", "average(n)", "The mean.", .aggregate = &aggregate_average},
    {"geomean", "r:n", "geomean(n)", "The geometric mean.", .aggregate = &aggregate_geometric_mean},
    {"harmean", "r:n", "harmean(n)", "The harmonic mean.",
     SUMMARY("if(#filled($1) = 0, null, #filled($1) / sum(if(is_null($1), null, 1 / $1)))")},
    {"median", "r:n", "median(n)", "The middle value, or the mean of the middle two.",
     .aggregate = &aggregate_median},
    {"stddev", "r:n", "stddev(n)", "The sample standard deviation.",
     SUMMARY("if(#filled($1) = 1, #unknown(), #stddev($1))")},
    {"#stddev", "r:n", .aggregate = &aggregate_deviation},
    {"skewness", "r:n", "skewness(n)", "The sample skewness.",
     SUMMARY("if(" COUNT " = 0, null, " STANDARDIZED_POWERS("3") " * " COUNT " / (" COUNT " - 1) / (" COUNT
                                                                 " - 2))")},
    {"kurtosis", "r:n", "kurtosis(n)", "The sample excess kurtosis.",
     SUMMARY("if(" COUNT " = 0, null, (" STANDARDIZED_POWERS(
         "4") " * " COUNT " * (" COUNT " + 1) / (" COUNT " - 1) - 3 * pow(" COUNT " - 1, 2)) / (" COUNT
              " - 2) / (" COUNT " - 3))")},
    {"slope", "r:nn", "slope(y, x)", "The slope of the least-squares line.",
     OF_PAIRS("sum((double($1) - #group(average($1))) * (double($2) - #group(average($2)))) / sum(pow($2 - "
              "#group(average($2)), 2))")},
    {"intercept", "r:nn", "intercept(y, x)", "Where the least-squares line meets the y axis.",
     OF_PAIRS("average($1) - slope($1, $2) * average($2)")},
    {"min", "x:x", "min(x), min(a, b, ...)",
     "The least x of the records; or the least of the arguments. Both skip nulls.",
     .aggregate = &aggregate_min},
    {"min", "x:xx*", .lower = lower_extreme},
    {"max", "x:x", "max(x), max(a, b, ...)",
     "The greatest x of the records; or the greatest of the arguments. Both skip nulls.",
     .aggregate = &aggregate_max},
    {"max", "x:xx*", .lower = lower_extreme},
    {"first", "x:x", "first(x)", "x in the first record, even if it is null.",
     .aggregate = &aggregate_earliest},
    {"last", "x:x", "last(x)", "x in the last record, even if it is null.", .aggregate = &aggregate_latest},
    {"const", "x:x", "const(x)", "x in one of the records.", SUMMARY("first($1)")},
    {"any", "x:x", "any(x)", "x in one of the records; null in a total.", .is_summary = true},
    {"info", "x:x", "info(x)", "x if all records agree on it, else unknown.", .aggregate = &aggregate_agreed},
    {"argmax", "x:xc", "argmax(e, column)", "The value of that column for which the summary e is highest.",
     .is_summary = true},
    {"argmin", "x:xc", "argmin(e, column)", "The value of that column for which the summary e is lowest.",
     .is_summary = true},
    {"filter", "x:xb", "filter(e, condition)",
     "The summary e over those of the records for which the condition holds.", .is_summary = true},
    {"parent", "x:x", "parent(e)", "The summary e over all records of the window.", .is_summary = true},
    {"top", "x:x", "top(e)", "The summary e over all records of the cPlan, whatever the dive's filters.",
     .is_summary = true},
    {"#within", "x:xb", .is_summary = true}, /* filter, without its rule for dimcount */
    {"#group", "x:x", .is_summary = true},
    {"#over", "x:x", .is_summary = true},       /* #group, once the filters around it are written into it */
    {"#automatic", "x:x", .is_summary = true},  /* a column's own calc */
    {"#masked", "x:bx", .lower = lower_masked}, /* absent where the condition does not hold */
    {0},
};
