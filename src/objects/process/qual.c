#include "expr/qual_parser.h"
#include "objects/object.h"
#include "ops/filter.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"qual_str", AS_STRING,
     "The condition: comparisons by = ! < <= > >= and BETWEEN, joined by AND, OR and NOT.", IS_REQUIRED},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts.", .fallback = "true"},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Program *program = program_new(binding->input, binding->name);
    Expr *condition;
    Status status = qual_parse(program, &settings_get(settings, "qual_str")->filled,
                               settings_boolean(settings, "case_sensitive"), &condition, err);
    TRY(settings_blame(settings, "qual_str", status, err));
    *flow = filter_new(program, condition);
    return OK;
}

const ObjectType process_qual = {"qual", "Keeps the rows that meet a condition.", attributes, bind};
