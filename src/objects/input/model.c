#include "base/log.h"
#include "objects/model_sources.h"
#include "ops/filter.h"
#include "ops/project.h"
#include "store/model/distinct.h"
#include "store/model/metadata.h"
#include "store/model/selection.h"

static const Attribute attributes[] = {
    {.includes = model_source_attributes},
    {"detail", AS_BOOLEAN, "Reads the detail fields of a Detail Build. A filter implies it.",
     .fallback = "false"},
    {"dimension", AS_STRING,
     "Returns the values of this Dimension with its Info Fields, or those of this Info Field."},
    {"filter_columns", AS_STRINGS,
     "The Dimensions by which one detail Model is filtered. Only the pages that can match are read."},
    {"filter_values", AS_NESTED, "For each filter column, a value, an array of values, or \"All Values\"."},
    {"filter_input", AS_STRING, "An object whose rows are the wanted combinations of the filter columns.",
     IS_LINK},
    {"format_dates", AS_BOOLEAN,
     "Whether dates, in filters too, are in their saved format and not day numbers.", .fallback = "false"},
    {"metadata", AS_BOOLEAN,
     "Returns a row about each field. A Model that cannot be opened gives one row that says why.",
     .fallback = "false"},
    {"first", AS_INTEGER, "Returns no more than this many rows in all. Ignored with metadata."},
    {"password", AS_STRING, "Changes nothing: Models are never locked."},
    {0},
};

enum { FILTER_VALUES, FILTER_INPUT };

static void add_condition(Selection *selection, const ModelField *field, const Table *values, size_t column) {
    Arena *arena = &selection->view->task->arena;
    Condition condition = {field};
    for (size_t row = 0; row < values->row_count; row++)
        LIST_PUSH(arena, condition.values, table_cell(values, row, column));
    LIST_PUSH(arena, selection->conditions, condition);
}

static Status read_filter_values(const Binding *binding, const ModelField **fields, size_t count,
                                 Selection *selection, Error *err) {
    Task *task = binding->task;
    const Settings *settings = binding->settings;
    if (settings_count(settings, "filter_values") != count)
        return fail(err, "filter_values has %zu element%s, but filter_columns has %zu",
                    settings_count(settings, "filter_values"),
                    plural(settings_count(settings, "filter_values")), count);
    for (size_t i = 0; i < count; i++) {
        const Names texts = setting_strings(settings_item(settings, "filter_values", i), &task->arena);
        if (texts.count == 1 && strcmp(texts.items[0], "All Values") == 0) continue;
        Table values = {.column_count = 1, .row_count = texts.count};
        for (size_t k = 0; k < texts.count; k++)
            LIST_PUSH(&task->arena, values.cells, arena_copy(&task->arena, str_of(texts.items[k])));
        if (fields[i]->is_date) {
            Flow *rows = table_flow_new(task, binding->name, values);
            flow_add_cell_column(rows, fields[i]->name);
            TRY(model_selection_read(&fields[i], settings_boolean(settings, "format_dates"), rows, &values,
                                     err));
        }
        add_condition(selection, fields[i], &values, 0);
    }
    return OK;
}

static Status read_filter_input(const Binding *binding, const ModelField **fields, Selection *selection,
                                Error *err) {
    Task *task = binding->task;
    Flow *input = settings_get(binding->settings, "filter_input")->flow;
    Indexes columns = {0};
    TRY(binding_use_columns(binding, "filter_columns", input, &columns, err));
    if (task->session->mode == MODE_CHECK) return OK;
    Flow *rows = project_new(input, binding->name);
    for (size_t i = 0; i < columns.count; i++) flow_pass_column(rows, input, columns.items[i], NULL);
    Table *tuples = ARENA_NEW(&task->arena, Table);
    TRY(model_selection_read(fields, settings_boolean(binding->settings, "format_dates"), rows, tuples, err));
    for (size_t i = 0; i < columns.count; i++) add_condition(selection, fields[i], tuples, i);
    selection->tuples = tuples;
    return OK;
}

static Status find_filter_fields(const ModelView *view, Names names, const ModelField **fields, Error *err) {
    if (view->parts.count > 1)
        return fail(err, "a filter needs a single detail Model, not a merge of %zu", view->parts.count);
    for (size_t i = 0; i < names.count; i++) {
        TRY(model_view_find(view, names.items[i], &fields[i], err));
        if (fields[i]->role != ROLE_DIMENSION)
            return fail(err,
                        "\"%s\" is not a Dimension; to filter by it, build it as one of detail_dimensions",
                        names.items[i]);
        for (size_t k = 0; k < i; k++)
            if (fields[k] == fields[i]) return fail(err, "\"%s\" is named twice", names.items[i]);
    }
    return OK;
}

static Status read_filter(const Binding *binding, size_t way, Selection *selection, Error *err) {
    const Settings *settings = binding->settings;
    const Names names = settings_strings(settings, "filter_columns");
    const ModelField **fields = ARENA_ARRAY(&binding->task->arena, const ModelField *, names.count);
    TRY(settings_blame(settings, "filter_columns", find_filter_fields(selection->view, names, fields, err),
                       err));
    return way == FILTER_VALUES
               ? settings_blame(settings, "filter_values",
                                read_filter_values(binding, fields, names.count, selection, err), err)
               : settings_blame(settings, "filter_input", read_filter_input(binding, fields, selection, err),
                                err);
}

static Status open_rows(const Binding *binding, const ModelView *view, size_t filter_way, Flow **flow,
                        Error *err) {
    Selection selection = {view};
    const FilteredRows filter = {model_selection_open, &selection};
    if (filter_way != NOT_FOUND) TRY(read_filter(binding, filter_way, &selection, err));
    const bool is_filtered = selection.conditions.count > 0;
    const char *dimension = settings_string(binding->settings, "dimension");
    if (dimension && dimension[0]) {
        const ModelField *field;
        TRY(settings_blame(binding->settings, "dimension", model_view_find(view, dimension, &field, err),
                           err));
        return model_view_values(view, field, is_filtered ? &filter : NULL, flow, err);
    }
    Flow *filtered = NULL;
    if (is_filtered) TRY(model_selection_open(&selection, &filtered, err));
    return model_view_rows(view, filtered, flow, err);
}

static Status bind_metadata(const Binding *binding, Flow **flow, Error *err) {
    ModelSources sources;
    const Status status = model_sources_open(
        binding, settings_boolean(binding->settings, "detail") ? LEVEL_DETAIL : LEVEL_CORE, &sources, err);
    if (status == OK && sources.view.parts.count)
        return model_metadata(&sources.view, sources.filename, flow, err);
    if (status != OK && !sources.status) return status;
    *flow = model_metadata_of_failure(binding->task, binding->name,
                                      status == OK ? "Cannot open file" : sources.status);
    return OK;
}

static Status bind_rows(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    size_t way;
    TRY(settings_one_of(settings, "filter_values|filter_input",
                        settings_count(settings, "filter_columns") > 0, &way, err));
    if (way != NOT_FOUND && !settings_count(settings, "filter_columns"))
        return settings_fail(settings, way == FILTER_VALUES ? "filter_values" : "filter_input", err,
                             "a filter needs filter_columns");
    ModelSources *sources = ARENA_NEW(&binding->task->arena, ModelSources);
    TRY(model_sources_open(
        binding, way != NOT_FOUND || settings_boolean(settings, "detail") ? LEVEL_DETAIL : LEVEL_CORE,
        sources, err));
    if (!sources->view.parts.count) {
        *flow = flow_new_unknown(binding->task, binding->name);
        return OK;
    }
    TRY(open_rows(binding, &sources->view, way, flow, err));
    if (binding_row_limit(binding) != SIZE_MAX)
        *flow = limit_new(*flow, binding->name, binding_row_limit(binding));
    return settings_boolean(settings, "format_dates") ? model_view_render(&sources->view, flow, err) : OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    TRY(settings_boolean(binding->settings, "metadata") ? bind_metadata(binding, flow, err)
                                                        : bind_rows(binding, flow, err));
    (*flow)->verb = "read";
    return OK;
}

const ObjectType input_model = {"model",
                                "Reads the rows, a Dimension's values or the metadata of Models.",
                                attributes,
                                bind,
                                .counts_first = true,
                                .handles_unicode = object_always_unicode};
