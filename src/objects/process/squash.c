#include "ops/squash.h"
#include "objects/dirty_cells.h"
#include "ops/sort.h"
#include "value/date_read.h"

static const Attribute aggregate_attributes[] = {
    {"name", AS_STRING, "The column that comes out.", IS_REQUIRED},
    {"function", AS_CHOICE,
     "All but first and last skip blanks. min and max give a cell as it is, ordered as numbers if all of the "
     "group's are, else as dates if all are, else as text.",
     IS_REQUIRED,
     .choices = "sum, min, max, average|avg, count, count_distinct, first, last, median, std_dev"},
    {"column", AS_STRING, "The column that it reads. Without one, count counts rows."},
    {0},
};

/* In the order of the choices above. */
static const AggregateClass *const functions[] = {
    &aggregate_sum,      &aggregate_least, &aggregate_greatest, &aggregate_average, &aggregate_filled,
    &aggregate_distinct, &aggregate_first, &aggregate_last,     &aggregate_median,  &aggregate_deviation};

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"dimensions", AS_STRINGS, "The columns that make a group. None makes one group of all rows.",
     IS_REQUIRED},
    {"summary", AS_STRINGS, "Columns to total, exactly.", .aliases = "summary_columns|summaries"},
    {"min_columns", AS_STRINGS, "Columns of which to take the smallest number."},
    {"max_columns", AS_STRINGS, "Columns of which to take the largest number."},
    {"std_dev_columns", AS_STRINGS, "Columns of which to take the sample standard deviation."},
    {"average_columns", AS_STRINGS, "Columns of which to take the mean. Blanks do not count."},
    {"aggregates", AS_OBJECTS, "Further results, each with a name of its own.",
     .members = aggregate_attributes},
    {"other_columns", AS_STRINGS,
     "Columns carried from the group's first row, with a warning if its rows disagree."},
    {"keep_all_other_columns", AS_BOOLEAN, "Carries every column that is not named.", .fallback = "false"},
    {"count_column", AS_STRING, "Adds a column of this name with the number of rows in the group."},
    {"adjacent", AS_BOOLEAN, "Groups only rows that follow one another.", .fallback = "false"},
    {"autosort", AS_BOOLEAN, "With adjacent, sorts by the dimensions first.", .label = "Auto_Sort",
     .fallback = "false"},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in dimensions.", .fallback = "true"},
    {"warn_limit", AS_INTEGER, "The most warnings to give about other_columns."},
    {.includes = dirty_cell_attributes},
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
    Schema names; /* of the columns that come out */
    const DateFormat *date_format;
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
    LIST_PUSH(&task->arena, planner->plan.aggregates,
              (Aggregate){class, name, column, .date_format = planner->date_format});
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

static Status plan_named_aggregate(Planner *planner, const Settings *settings, Error *err) {
    const AggregateClass *class = functions[settings_choice(settings, "function")];
    const char *name = settings_string(settings, "name"), *source = settings_string(settings, "column");
    size_t column = NOT_FOUND;
    if (!name[0]) return settings_fail(settings, "name", err, "an aggregate needs a name");
    if (source && source[0])
        TRY(settings_blame(settings, "column",
                           flow_find_column(planner->binding->input, source, &column, err), err));
    else if (class == &aggregate_filled)
        class = &aggregate_count;
    else
        return settings_fail(settings, "function", err, "the aggregate \"%s\" needs a column", name);
    LIST_PUSH(settings->arena, planner->mentioned, column);
    add_aggregate(planner, class, column, name, NULL);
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
    for (size_t i = 0; i < settings_count(settings, "aggregates"); i++)
        TRY(plan_named_aggregate(planner, settings_item(settings, "aggregates", i)->object, err));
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

static Flow *sort_by_dimensions(Flow *input, const char *name, const SquashPlan *plan) {
    Arena *arena = &input->task->arena;
    SortKeys keys = {0};
    for (size_t i = 0; i < plan->dimensions.count; i++)
        LIST_PUSH(arena, keys, (SortKey){plan->dimensions.items[i], sort_key_folded});
    if (!plan->folds_case) sort_keys_break_case_ties(&keys, arena);
    return sort_new(input, name, keys, NULL);
}

typedef struct {
    const Flow *input;
    Aggregates aggregates;
} SquashTrial;

static Status try_reading(void *context, Batch *batch, Error *err) {
    const SquashTrial *trial = context;
    const Amounts *ignored;
    return aggregates_read(trial->aggregates.items, trial->aggregates.count, trial->input, batch, &ignored,
                           err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    Planner planner = {binding,
                       {.folds_case = !settings_boolean(settings, "case_sensitive"),
                        .passes_unknown_columns = settings_boolean(settings, "keep_all_other_columns"),
                        .warn_limit = (uint64_t)settings_integer(settings, "warn_limit", -1)}};
    TRY(date_read_stated_format(task->date_format, &task->arena, &planner.date_format, err));
    TRY(plan_columns(&planner, err));
    SquashTrial *trial = ARENA_NEW(&task->arena, SquashTrial);
    *trial = (SquashTrial){binding->input, planner.plan.aggregates};
    *flow = binding->input;
    TRY(dirty_cells_bind(binding, try_reading, trial, flow, err));
    const bool is_adjacent = settings_boolean(settings, "adjacent");
    if (is_adjacent && settings_boolean(settings, "autosort"))
        *flow = sort_by_dimensions(*flow, binding->name, &planner.plan);
    *flow = (is_adjacent ? squash_adjacent_new : squash_new)(*flow, binding->name, &planner.plan);
    return OK;
}

const ObjectType process_squash = {
    "squash", "Groups rows, and totals each group. Groups come out in order of first appearance.", attributes,
    bind};
