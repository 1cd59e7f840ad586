#include "ops/unrotate.h"
#include "flow/table.h"
#include "objects/rotation.h"
#include "ops/project.h"
#include "ops/sort.h"
#include "ops/spool.h"
#include "ops/squash.h"

enum { DUPLICATES_FAIL, DUPLICATES_TOTAL };

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"dimensions", AS_STRINGS, "The columns that make a group; by default all that are not named below."},
    {"horiz_column", AS_STRING, "The column whose value, the label, chooses the new column.", IS_REQUIRED},
    {"value_column", AS_STRING, "The column whose values are spread."},
    {"value_columns", AS_STRINGS, "Several such columns."},
    {"horiz_values", AS_STRINGS,
     "The labels that get columns. A value under any other label fails the task."},
    {"new_columns", AS_NESTED,
     "The new column for each label or, with value_columns, an array of them. By default the label, followed "
     "by a "
     "space and the value column's name if there are several.",
     .aliases = "horiz_columns|new_horiz_columns"},
    {.includes = rotation_attributes},
    {"discover_columns", AS_BOOLEAN,
     "In place of horiz_values: every label in the data that is not blank gets columns, in text order.",
     .fallback = "false"},
    {"duplicates", AS_CHOICE,
     "When rows meet in one cell: fail unless their values are the same, or total them as a squash would.",
     .choices = "fail, total|sum", .fallback = "fail"},
    {"other_columns", AS_STRINGS, "Columns to carry along. One that varies within a group fails the task."},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in dimensions and labels.", .fallback = "true"},
    {0},
};

static void mark_columns(Indexes columns, bool *marks) {
    for (size_t i = 0; i < columns.count; i++) marks[columns.items[i]] = true;
}

static Status find_columns(const Binding *binding, UnrotatePlan *plan, Error *err) {
    const Settings *settings = binding->settings;
    Flow *input = binding->input;
    Indexes others = {0};
    TRY(binding_use_column(binding, "horiz_column", input, &plan->label_column, err));
    TRY(binding_use_columns(binding,
                            settings_has(settings, "value_column") ? "value_column" : "value_columns", input,
                            &plan->values, err));
    TRY(binding_use_columns(binding, "other_columns", input, &others, err));
    TRY(binding_use_columns(binding, "dimensions", input, &plan->dimensions, err));
    bool *is_named = ARENA_ZEROED(settings->arena, bool, schema_count(&input->schema));
    mark_columns(plan->dimensions, is_named);
    for (size_t i = 0; i < others.count; i++)
        if (!is_named[others.items[i]]) LIST_PUSH(settings->arena, plan->others, others.items[i]);
    mark_columns(others, is_named);
    mark_columns(plan->values, is_named);
    is_named[plan->label_column] = true;
    for (size_t i = 0; !settings_has(settings, "dimensions") && i < schema_count(&input->schema); i++)
        if (!is_named[i]) LIST_PUSH(settings->arena, plan->dimensions, i);
    return OK;
}

static void pass_columns(Flow *narrow, Indexes columns) {
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i] = flow_pass_column(narrow, narrow->input, columns.items[i], NULL);
}

/* Reads the input now, and leaves a flow in its place that gives the plan's columns again. */
static Status discover_labels(const Binding *binding, UnrotatePlan *plan, Flow **input, Rotation *rotation,
                              Error *err) {
    Arena *arena = &binding->task->arena;
    Flow *narrow = project_new(*input, binding->name);
    const Indexes label = {&plan->label_column, 1, 1};
    pass_columns(narrow, plan->dimensions);
    pass_columns(narrow, plan->others);
    pass_columns(narrow, label);
    pass_columns(narrow, plan->values);
    Spool *spool = spool_new(narrow, 2);
    Flow *distinct = squash_new(spool_new_reader(spool), binding->name,
                                &(SquashPlan){.dimensions = label, .folds_case = plan->folds_case});
    SortKeys keys = {0};
    LIST_PUSH(arena, keys, (SortKey){0, sort_key_folded});
    sort_keys_break_case_ties(&keys, arena);
    Table table;
    TRY(table_read(sort_new(distinct, binding->name, keys, NULL), (Indexes){&(size_t){0}, 1, 1},
                   MOST_COLUMNS + 2, &table, err));
    if (table.row_count > MOST_COLUMNS)
        return settings_fail(binding->settings, "horiz_column", err,
                             "it has more values than the limit of 65,535 columns");
    for (size_t row = 0; row < table.row_count; row++)
        if (table_cell(&table, row, 0).len) LIST_PUSH(arena, rotation->labels, table_cell(&table, row, 0));
    *input = spool_new_reader(spool);
    return OK;
}

static Status name_columns(const Binding *binding, const Flow *input, const Rotation *rotation,
                           UnrotatePlan *plan, Error *err) {
    Arena *arena = &binding->task->arena;
    const size_t value_count = plan->values.count;
    for (size_t i = 0; i < rotation->labels.count * value_count; i++) {
        const char *label = rotation->labels.items[i / value_count].ptr,
                   *value = flow_field(input, plan->values.items[i % value_count])->name;
        const char *name = rotation->columns.count ? rotation->columns.items[i]
                           : value_count > 1       ? arena_printf(arena, "%s %s", label, value)
                                                   : label;
        if (!name[0])
            return settings_fail(binding->settings, "new_columns", err,
                                 "the column for the horizontal value \"%s\" needs a name", label);
        LIST_PUSH(arena, plan->new_names, name);
    }
    return OK;
}

static Status check_sources(const Settings *settings, Error *err) {
    static const char *const lists[] = {"horiz_values", "columns_list_input", "new_columns"};
    if (!settings_boolean(settings, "discover_columns"))
        return settings_has(settings, lists[0]) || settings_has(settings, lists[1])
                   ? OK
                   : settings_fail(settings, NULL, err,
                                   "one of horiz_values, columns_list_input or discover_columns is required");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (settings_has(settings, lists[i]))
            return settings_fail(settings, lists[i], err,
                                 "discover_columns and %s exclude each other; give one of them", lists[i]);
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    const bool discovers = settings_boolean(settings, "discover_columns");
    UnrotatePlan plan = {.folds_case = !settings_boolean(settings, "case_sensitive"),
                         .totals = settings_choice(settings, "duplicates") == DUPLICATES_TOTAL};
    Flow *input = binding->input;
    Names value_names;
    Rotation rotation;
    TRY(check_sources(settings, err));
    TRY(rotation_value_names(settings, "value_column", "value_columns", &value_names, err));
    TRY(find_columns(binding, &plan, err));
    TRY(rotation_read(binding, "new_columns", value_names, &rotation, err));
    rotation.is_unknown |= discovers && binding->task->session->mode == MODE_CHECK;
    if (discovers && !rotation.is_unknown) TRY(discover_labels(binding, &plan, &input, &rotation, err));
    TRY(name_columns(binding, input, &rotation, &plan, err));
    plan.labels = rotation.labels.items;
    plan.label_count = rotation.labels.count;
    TRY(settings_blame(settings, "horiz_values", unrotate_new(input, binding->name, &plan, flow, err), err));
    (*flow)->schema.is_open =
        rotation.is_unknown || (binding->input->schema.is_open && !settings_has(settings, "dimensions"));
    return OK;
}

const ObjectType process_unrotate = {
    "unrotate", "Turns rows into columns: the rows of a group become one, with a column for each label.",
    attributes, bind};
