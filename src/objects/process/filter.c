#include "ops/filter.h"
#include "expr/function.h"
#include "objects/object.h"
#include "ops/value_set.h"

static const Attribute condition_attributes[] = {
    {"column", AS_STRING, "The column to test.", IS_REQUIRED},
    {"values", AS_STRINGS, "The condition holds if the column equals one of these; \"\" matches a blank.",
     IS_REQUIRED, "value"},
    {"quickview", AS_BOOLEAN, "Lets the value \"All Values\" match everything.", .fallback = "false"},
    {0},
};

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"filters", AS_OBJECTS, "The conditions. A row matches if all of them hold.", IS_REQUIRED,
     .members = condition_attributes},
    {"action", AS_CHOICE, "What happens to the rows that match.", .fallback = "keep",
     .choices = "keep, discard"},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts.", .fallback = "false"},
    {0},
};

static Status bind_condition(Program *program, const Settings *condition, bool is_case_sensitive, Expr **test,
                             Error *err) {
    size_t column;
    TRY(settings_blame(condition, "column",
                       flow_find_column(program->input, settings_string(condition, "column"), &column, err),
                       err));
    Names names = settings_strings(condition, "values");
    Str *values = ARENA_ARRAY(&program->task->arena, Str, names.count);
    for (size_t i = 0; i < names.count; i++) {
        values[i] = str_of(names.items[i]);
        if (!settings_boolean(condition, "quickview") || !str_is_keyword(values[i], "All Values")) continue;
        *test = expr_number(program, number_exact(1, 0));
        return OK;
    }
    return value_set_test(program, expr_column(program, column), values, names.count, is_case_sensitive, test,
                          err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Program *program = program_new(binding->input, binding->name);
    Exprs tests = {0};
    Expr *test;
    for (size_t i = 0; i < settings_count(settings, "filters"); i++) {
        TRY(bind_condition(program, settings_item(settings, "filters", i)->object,
                           settings_boolean(settings, "case_sensitive"), &test, err));
        LIST_PUSH(&binding->task->arena, tests, test);
    }
    if (!tests.count) return settings_fail(settings, "filters", err, "filters needs at least one condition");
    TRY(expr_call(program, function_find(STR("and")), tests, &test, err));
    if (settings_choice(settings, "action") == 1) TRY(expr_apply(program, "not", test, NULL, &test, err));
    *flow = filter_new(program, test);
    return OK;
}

const ObjectType process_filter = {"filter", "Keeps or discards the rows whose columns hold listed values.",
                                   attributes, bind};
