#include "objects/object.h"

#include "base/synonyms.h"
#include "objects/column_shaping.h"
#include "objects/tracing.h"
#include "ops/filter.h"
#include "ops/nulls.h"
#include "ops/row_floor.h"

#define OBJECT(name) extern const ObjectType name;
#include "input_types.inc"
#include "output_types.inc"
#include "process_types.inc"
#undef OBJECT

#define OBJECT(name) &name,
static const ObjectType *const inputs[] = {
#include "input_types.inc"
    NULL};
static const ObjectType *const processes[] = {
#include "process_types.inc"
    NULL};
static const ObjectType *const outputs[] = {
#include "output_types.inc"
    NULL};

const ObjectKindInfo object_kinds[KIND_COUNT] = {
    {"INPT", "input_type", "filein", "input", inputs},
    {"PROC", "process_type", NULL, "process", processes},
    {"OUTP", "output_type", "fileout", "output", outputs},
};

const Attribute single_input_attributes[] = {
    {"input", AS_STRING, "The object whose rows come in.", IS_REQUIRED | IS_LINK, "inputs"},
    {"trace_before", AS_OBJECT, "Traces the rows that come in, as a trace process would.",
     .members = trace_attributes},
    {0},
};

static const Attribute trace_after_attributes[] = {
    {"trace_after", AS_OBJECT, "Traces the rows that go out, as a trace process would.",
     .members = trace_attributes},
    {0},
};

static const Attribute input_attributes[] = {
    {"input_type", AS_STRING, "The kind of input.", .fallback = "filein"},
    {"first", AS_INTEGER, "Reads no more than this many rows, of each file if there are several."},
    {"encoding", AS_ENCODING,
     "The character encoding: auto, utf-8, latin1, unicode, unicode-le, unicode-be, gb18030 or any iconv "
     "name.",
     .fallback = "auto"},
    {"nulls", AS_STRINGS, "Texts, such as \"NULL\", that are read as blank. Case counts."},
    {.includes = column_shaping_attributes},
    {.includes = trace_after_attributes},
    {0},
};

static const Attribute action_attributes[] = {
    {"process_type", AS_STRING, "The kind of process.", IS_REQUIRED},
    {0},
};

static const Attribute process_attributes[] = {
    {.includes = action_attributes}, {.includes = trace_after_attributes}, {0}};

static const Attribute output_attributes[] = {
    {"output_type", AS_STRING, "The kind of output.", .fallback = "fileout"},
    {.includes = single_input_attributes},
    {"columns", AS_STRINGS, "The columns to write, in this order; by default all."},
    {"remove_columns", AS_STRINGS, "Columns to leave out."},
    {"min_rows", AS_INTEGER,
     "Fails the task if there are fewer rows than this, which leaves the old file or table as it was."},
    {0},
};

static const ObjectType *find_type(ObjectKind kind, const char *name) {
    for (const ObjectType *const *type = object_kinds[kind].types; *type; type++)
        if (str_is_keyword(str_of(name), (*type)->name) || str_in_keywords(str_of(name), (*type)->aliases))
            return *type;
    return NULL;
}

const ObjectType *object_type_find(ObjectKind kind, const char *name) {
    const ObjectType *type = find_type(kind, name);
    Str synonym = synonyms_find(SYNONYM_TYPE, str_of(name));
    return type || !synonym.len ? type : find_type(kind, synonym.ptr);
}

void object_type_explain_unknown(ObjectKind kind, const char *name, Error *err) {
    Suggestion suggestion = suggestion_for(str_of(name));
    for (const ObjectType *const *type = object_kinds[kind].types; *type; type++)
        suggestion_offer(&suggestion, str_of((*type)->name));
    error_set(err, "unknown %s \"%s\"", object_kinds[kind].selector, name);
    suggestion_append(&suggestion, err);
    synonyms_note_unknown(SYNONYM_TYPE, &suggestion);
    for (const ObjectType *const *type = object_kinds[kind].types; *type && !suggestion.best.len; type++)
        error_append(err, "%s%s", type == object_kinds[kind].types ? "; the types are " : ", ",
                     (*type)->name);
}

const Attribute *object_attributes(ObjectKind kind, const ObjectType *type, Arena *arena) {
    static const Attribute *const common[KIND_COUNT] = {input_attributes, process_attributes,
                                                        output_attributes};
    Attribute *table = ARENA_ZEROED(arena, Attribute, 3);
    table[0].includes = type->attributes;
    table[type->attributes != NULL].includes = type->is_action ? action_attributes : common[kind];
    return table;
}

static Status add_trace(const Binding *binding, const char *attribute, Flow **flow, Error *err) {
    const Setting *trace =
        settings_knows(binding->settings, attribute) ? settings_get(binding->settings, attribute) : NULL;
    return trace ? tracing_bind(trace->object, binding->name, flow, err) : OK;
}

Status object_bind(ObjectKind kind, const ObjectType *type, Binding binding, Flow **flow, Error *err) {
    binding.input = settings_knows(binding.settings, "input") && settings_has(binding.settings, "input")
                        ? settings_get(binding.settings, "input")->flow
                        : NULL;
    TRY(add_trace(&binding, "trace_before", &binding.input, err));
    if (kind == KIND_OUTPUT && settings_integer(binding.settings, "min_rows", 0) > 0)
        binding.input =
            row_floor_new(binding.input, (uint64_t)settings_integer(binding.settings, "min_rows", 0));
    TRY(type->bind(&binding, flow, err));
    if (kind == KIND_INPUT) {
        if (!type->counts_first && binding_row_limit(&binding) != SIZE_MAX)
            *flow = limit_new(*flow, binding.name, binding_row_limit(&binding));
        if (settings_count(binding.settings, "nulls"))
            *flow = nulls_new(*flow, binding.name, settings_strings(binding.settings, "nulls"));
        TRY(column_shaping_bind(&binding, flow, err));
    }
    if (schema_count(&(*flow)->schema) > MOST_COLUMNS)
        return fail(err, "the flow has %zu columns; the limit is 65,535", schema_count(&(*flow)->schema));
    return add_trace(&binding, "trace_after", flow, err);
}

bool object_always_unicode(const Settings *settings) {
    (void)settings;
    return true;
}

Status binding_use_column(const Binding *binding, const char *attribute, Flow *flow, size_t *column,
                          Error *err) {
    return settings_blame(binding->settings, attribute,
                          flow_use_column(flow, settings_string(binding->settings, attribute), column, err),
                          err);
}

Status binding_use_columns(const Binding *binding, const char *attribute, Flow *flow, Indexes *columns,
                           Error *err) {
    return settings_blame(
        binding->settings, attribute,
        flow_use_columns(flow, settings_strings(binding->settings, attribute), columns, err), err);
}

Status binding_output_columns(const Binding *binding, Indexes *columns, Error *err) {
    TRY(column_shaping_select(binding->settings, "columns", binding->input, columns, err));
    for (size_t i = 0; i < columns->count; i++) flow_need(binding->input, columns->items[i]);
    if (columns->count || binding->input->schema.is_open) return OK;
    return settings_fail(binding->settings, "remove_columns", err, "no column is left to write");
}

size_t binding_row_limit(const Binding *binding) {
    int64_t first = settings_integer(binding->settings, "first", -1);
    return first < 0 ? SIZE_MAX : (size_t)first;
}

Status binding_tolerate(const Binding *binding, Status status, Error *err) {
    if (status != FAILED || binding->task->session->mode != MODE_CHECK) return status;
    error_blame(err, binding->name);
    binding->host->report(binding->host, binding->task, err);
    return OK;
}
