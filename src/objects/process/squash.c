#include "ops/squash.h"
#include "objects/object.h"
#include "ops/sort.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"dimensions", AS_STRINGS, "The columns that make a group. None makes one group of all rows.",
     IS_REQUIRED},
    {"summary", AS_STRINGS, "Columns to total, exactly.", .aliases = "summary_columns|summaries"},
    {"min_columns", AS_STRINGS, "Columns of which to take the smallest number."},
    {"max_columns", AS_STRINGS, "Columns of which to take the largest number."},
    {"std_dev_columns", AS_STRINGS, "Columns of which to take the sample standard deviation."},
    {"average_columns", AS_STRINGS, "Columns of which to take the mean. Blanks do not count."},
    {"other_columns", AS_STRINGS,
     "Columns carried from the group's first row, with a warning if its rows disagree."},
    {"keep_all_other_columns", AS_BOOLEAN, "Carries every column that is not named.", .fallback = "false"},
    {"count_column", AS_STRING, "Adds a column of this name with the number of rows in the group."},
    {"adjacent", AS_BOOLEAN, "Groups only rows that follow one another.", .fallback = "false"},
    {"autosort", AS_BOOLEAN, "With adjacent, sorts by the dimensions first.", .label = "Auto_Sort",
     .fallback = "false"},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in dimensions.", .fallback = "true"},
    {"warn_limit", AS_INTEGER, "The most warnings to give about other_columns."},
    {0},
};

/* In the order of the columns that come out. */
static const struct {
    const char *attribute, *suffix;
    const AggregateClass *class;
} numeric_aggregates[] = {
    {"summary", "_sum", &aggregate_sum},
    {"min_columns", "_min", &aggregate_min},
    {"max_columns", "_max", &aggregate_max},
    {"std_dev_columns", "_std_dev", &aggregate_deviation},
    {"average_columns", "_average", &aggregate_average},
};

typedef struct {
    const Binding *binding;
    SquashPlan plan;
    Schema names;      /* of the columns that come out */
    Indexes mentioned; /* columns of the input */
} Planner;

static bool contains(const Indexes *columns, size_t column) {
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i] == column) return true;
    return false;
}

static void add_aggregate(Planner *planner, const AggregateClass *class, size_t column, const char *name,
                          const char *suffix) {
    Task *task = planner->binding->task;
    if (suffix && schema_find(&planner->names, str_of(name)) != NOT_FOUND)
        name = arena_printf(&task->arena, "%s%s", name, suffix);
    schema_add(&planner->names, (Field){.name = name}, &task->arena);
    LIST_PUSH(&task->arena, planner->plan.aggregates, (Aggregate){class, name, column});
}

static Status find_columns(Planner *planner, const char *attribute, Indexes *columns, Error *err) {
    const Binding *binding = planner->binding;
    Names names = settings_strings(binding->settings, attribute);
    *columns = (Indexes){0};
    for (size_t i = 0, column; i < names.count; i++) {
        if (!names.items[i][0]) continue;
        TRY(settings_blame(binding->settings, attribute,
                           flow_find_column(binding->input, names.items[i], &column, err), err));
        LIST_PUSH(&binding->task->arena, *columns, column);
        LIST_PUSH(&binding->task->arena, planner->mentioned, column);
    }
    return OK;
}

static Status plan_columns(Planner *planner, Error *err) {
    const Settings *settings = planner->binding->settings;
    Flow *input = planner->binding->input;
    Arena *arena = &input->task->arena;
    Indexes columns, *dimensions = &planner->plan.dimensions;
    TRY(find_columns(planner, "dimensions", dimensions, err));
    for (size_t i = 0; i < dimensions->count; i++)
        schema_add(&planner->names, (Field){.name = flow_field(input, dimensions->items[i])->name}, arena);
    for (size_t kind = 0; kind < COUNT_OF(numeric_aggregates); kind++) {
        TRY(find_columns(planner, numeric_aggregates[kind].attribute, &columns, err));
        for (size_t i = 0; i < columns.count; i++)
            add_aggregate(planner, numeric_aggregates[kind].class, columns.items[i],
                          flow_field(input, columns.items[i])->name, numeric_aggregates[kind].suffix);
    }
    TRY(find_columns(planner, "other_columns", &columns, err));
    for (size_t i = 0; planner->plan.passes_unknown_columns && i < schema_count(&input->schema); i++)
        if (!contains(&planner->mentioned, i)) LIST_PUSH(arena, columns, i);
    for (size_t i = 0; i < columns.count; i++)
        if (!contains(dimensions, columns.items[i]))
            add_aggregate(planner, planner->plan.warn_limit ? &aggregate_constant : &aggregate_first,
                          columns.items[i], flow_field(input, columns.items[i])->name, NULL);
    const char *count_name = settings_string(settings, "count_column");
    if (count_name && count_name[0]) add_aggregate(planner, &aggregate_count, NOT_FOUND, count_name, NULL);
    return OK;
}

static Flow *sort_by_dimensions(const Binding *binding, const SquashPlan *plan) {
    SortKeys keys = {0};
    for (size_t i = 0; i < plan->dimensions.count; i++)
        LIST_PUSH(&binding->task->arena, keys, (SortKey){plan->dimensions.items[i], sort_key_folded});
    if (!plan->folds_case) sort_keys_break_case_ties(&keys, &binding->task->arena);
    return sort_new(binding->input, binding->name, keys, NULL);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Planner planner = {binding,
                       {.folds_case = !settings_boolean(settings, "case_sensitive"),
                        .passes_unknown_columns = settings_boolean(settings, "keep_all_other_columns"),
                        .warn_limit = (uint64_t)settings_integer(settings, "warn_limit", -1)}};
    TRY(plan_columns(&planner, err));
    if (!settings_boolean(settings, "adjacent"))
        *flow = squash_new(binding->input, binding->name, &planner.plan);
    else
        *flow = squash_adjacent_new(settings_boolean(settings, "autosort")
                                        ? sort_by_dimensions(binding, &planner.plan)
                                        : binding->input,
                                    binding->name, &planner.plan);
    return OK;
}

const ObjectType process_squash = {
    "squash", "Groups rows, and totals each group. Groups come out in order of first appearance.", attributes,
    bind};
