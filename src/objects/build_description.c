#include "objects/build_description.h"

#include "objects/calc_definitions.h"
#include "objects/column_pairs.h"
#include "objects/companion.h"
#include "objects/dirty_cells.h"
#include "objects/local_files.h"
#include "objects/text_input.h"
#include "store/model/data_types.h"
#include "value/text.h"

#define MOST_CORE_DIMENSIONS 32

const Attribute build_description_attributes[] = {
    {"output", AS_STRING, "The Model to write. A name without an extension gets .mdl.", IS_PATH},
    {"journal", AS_STRING, "Where the report of the build goes; \"\" for none.", IS_PATH,
     .fallback = "build.jou"},
    {"dimensions", AS_STRINGS, "The Dimensions, from 1 to 32. Rows are stored in their order."},
    {"summary", AS_STRINGS, "The Summaries.", .aliases = "summaries"},
    {"info", AS_OBJECTS, "The Info Fields, as \"Field:Dimension\".", .aliases = "infos",
     .members = info_entry_attributes},
    {"info_conflict", AS_CHOICE, "What happens when one Dimension value has several values of an Info Field.",
     .fallback = "fail", .choices = "fail, first, last"},
    {"squash", AS_BOOLEAN, "Totals the rows that agree on every Dimension.", .fallback = "false"},
    {"aliases", AS_STRINGS, "Entries of the form \"old=new\". All other attributes use the new names."},
    {"calcs", AS_OBJECTS, "Calculated columns, as in the calc process.",
     .members = calc_definition_attributes},
    {"dates", AS_STRINGS, "Date fields, as \"Field\" or \"Field:format\"."},
    {"formats", AS_STRINGS, "Entries of the form \"Field:format\"."},
    {"types", AS_STRINGS,
     "Entries of the form \"Field:type\". A value that the type cannot hold fails the task."},
    {"nullable", AS_STRINGS,
     "The Summaries in which blank stays blank and does not become 0; \"true\" for all."},
    {"sum_types", AS_STRINGS,
     "Entries such as \"Field:min,max,stddev\", shown in metadata. One without a field is for all "
     "Summaries."},
    {"dimcounts", AS_STRINGS, "Dimensions that metadata shows as counted; \"true\" for all."},
    {"sort", AS_STRINGS,
     "Entries of the form \"Dimension:Info Field\": the Dimension's values are listed in that field's "
     "order."},
    {"block_factor", AS_INTEGER, "Only shown in metadata.", .aliases = "blockfactor", .fallback = "1000"},
    {"detail", AS_BOOLEAN, "Also keeps each input row as text, indexed by the Dimensions.",
     .fallback = "false"},
    {"detail_dimensions", AS_STRINGS, "Further Dimensions of the detail rows."},
    {"detail_summary", AS_STRINGS, "The Summaries of the detail rows; by default those in summary.",
     .aliases = "detail_summaries"},
    {"detail_info", AS_OBJECTS,
     "The Info Fields of the detail rows, which need no Dimension; by default those in info.",
     .members = info_entry_attributes},
    {"lookup", AS_BOOLEAN, "Builds a Lookup Model, which has no Summaries.", .fallback = "false"},
    {"footer", AS_STRING, "Free text, shown in metadata."},
    {"comments", AS_STRING, "Free text, shown in metadata."},
    {"first", AS_INTEGER, "Builds from no more than this many rows."},
    {"encoding", AS_ENCODING, "Counts towards the task's encoding. A Model always holds UTF-8.",
     .fallback = "auto"},
    {"password", AS_STRING, "Refused: Models are never locked."},
    {.includes = dirty_cell_attributes},
    {0},
};

/* A file's own inputs are passed over: the rows come from the flow. */
static const Attribute file_attributes[] = {
    {.includes = build_description_attributes},
    {.includes = file_naming_attributes},
    {.includes = text_input_attributes},
    {"input", AS_STRINGS, .aliases = "inputs"},
    {"input_type", AS_STRING},
    {"output_type", AS_STRING},
    {0},
};

static void release_parameters(void *parameters) {
    parameters_free(parameters);
}

static Status read_defines(const Binding *binding, Parameters **defined, Error *err) {
    Task *task = binding->task;
    Parameters *parameters = *defined = task_alloc(task, sizeof *parameters);
    *parameters =
        (Parameters){.paths = &task->session->paths, .ignores_unknown = task->session->ignore_unknown};
    task_defer(task, release_parameters, parameters);
    const Names defines = settings_strings(binding->settings, "defines");
    for (size_t i = 0; i < defines.count; i++) {
        Str value = str_of(defines.items[i]);
        if (!strchr(value.ptr, '='))
            return settings_fail(binding->settings, "defines", err,
                                 "\"%s\" is not of the form \"name=value\"", value.ptr);
        const Str name = str_trim_white(str_take_until(&value, '='));
        LIST_PUSH(&task->arena, parameters->definitions, (Definition){name, value});
    }
    return OK;
}

static Status open_file(BuildDescription *description, const char *name, Error *err) {
    const Binding *binding = description->binding;
    const char *path;
    Str bytes;
    Parameters *parameters;
    const Script *script;
    TRY(companion_read(binding, name, &path, &bytes, err));
    description->is_unknown = true;
    if (!path) return OK;
    TRY(read_defines(binding, &parameters, err));
    TRY(companion_parse(binding->task, name, bytes, parameters, &script, err));
    for (size_t i = 0; i < script->objects.count; i++) {
        if (!node_member(script->objects.items[i]->body, "dimensions")) continue;
        TRY(companion_resolve(binding->task, script, script->objects.items[i], parameters, file_attributes,
                              &description->file, err));
        description->is_unknown = !description->file;
        return OK;
    }
    return fail(err, "no object in %s has dimensions", name);
}

Status build_description_open(const Binding *binding, BuildDescription *description, Error *err) {
    const char *name = settings_string(binding->settings, "description");
    *description = (BuildDescription){binding};
    return name && name[0]
               ? settings_blame(binding->settings, "description", open_file(description, name, err), err)
               : OK;
}

const Settings *build_description_settings(const BuildDescription *description, const char *attribute) {
    const Settings *own = description->binding->settings, *file = description->file;
    return file && settings_has(file, attribute) && !settings_has(own, attribute) ? file : own;
}

typedef struct {
    const BuildDescription *description;
    Flow *rows;
    Model *model;
    Arena *arena;
} Reader;

static const Settings *settings_for(const Reader *reader, const char *attribute) {
    return build_description_settings(reader->description, attribute);
}

static Status add_field(const Reader *reader, ModelFields *fields, ModelField field, Error *err) {
    TRY(flow_use_column(reader->rows, field.name, &field.column, err));
    if (model_fields_find(fields, field.name) != NOT_FOUND)
        return fail(err, "column \"%s\" is named twice among the Dimensions, Summaries and Info Fields",
                    field.name);
    LIST_PUSH(reader->arena, *fields, field);
    return OK;
}

static Status add_info(const Reader *reader, ModelLevel level, const Settings *entry, Error *err) {
    ModelFields *fields = &reader->model->fields[level];
    ModelField info = {settings_string(entry, "name"), ROLE_INFO,
                       .owner = settings_string(entry, "dimension")};
    if (!info.owner)
        column_pair_split(&reader->rows->schema, info.name, reader->arena, &info.name, &info.owner);
    const size_t owner = model_fields_find(fields, info.owner);
    TRY(add_field(reader, fields, info, err));
    if (!info.owner)
        return level == LEVEL_DETAIL ? OK
                                     : fail(err, "the Info Field \"%s\" needs its Dimension, as in \"%s:%s\"",
                                            info.name, info.name, fields->items[0].name);
    if (owner == NOT_FOUND || fields->items[owner].role != ROLE_DIMENSION)
        return fail(err, "the Info Field \"%s\" belongs to \"%s\", which is not a Dimension", info.name,
                    info.owner);
    fields->items[fields->count - 1].owner = fields->items[owner].name;
    return OK;
}

static Status add_fields(const Reader *reader, ModelLevel level, ColumnRole role, const char *attribute,
                         Error *err) {
    const Settings *settings = settings_for(reader, attribute);
    for (size_t i = 0; i < settings_count(settings, attribute); i++) {
        const Setting *item = settings_item(settings, attribute, i);
        const Status status =
            role == ROLE_INFO
                ? add_info(reader, level, item->object, err)
                : add_field(
                      reader, &reader->model->fields[level],
                      (ModelField){arena_copy(reader->arena, str_trim_white(item->filled.text)).ptr, role},
                      err);
        TRY(settings_blame(settings, attribute, status, err));
    }
    return OK;
}

static bool states(const Reader *reader, const char *attribute) {
    return settings_has(settings_for(reader, attribute), attribute);
}

/* Leaves out one that the detail fields already have in another role. */
static void copy_core_fields(const Reader *reader, ColumnRole role) {
    ModelFields *core = &reader->model->fields[LEVEL_CORE], *detail = &reader->model->fields[LEVEL_DETAIL];
    for (size_t i = 0; i < core->count; i++)
        if (core->items[i].role == role && model_fields_find(detail, core->items[i].name) == NOT_FOUND)
            LIST_PUSH(reader->arena, *detail, core->items[i]);
}

static Status read_fields(const Reader *reader, Error *err) {
    const ModelFields *core = &reader->model->fields[LEVEL_CORE];
    TRY(add_fields(reader, LEVEL_CORE, ROLE_DIMENSION, "dimensions", err));
    if (!core->count || core->count > MOST_CORE_DIMENSIONS)
        return settings_fail(settings_for(reader, "dimensions"), "dimensions", err,
                             "a Model has from 1 to 32 dimensions, not %zu", core->count);
    TRY(add_fields(reader, LEVEL_CORE, ROLE_SUMMARY, "summary", err));
    if (reader->model->is_lookup && core->items[core->count - 1].role == ROLE_SUMMARY)
        return settings_fail(settings_for(reader, "summary"), "summary", err,
                             "a Lookup Model has no Summaries");
    TRY(add_fields(reader, LEVEL_CORE, ROLE_INFO, "info", err));
    if (!settings_boolean(settings_for(reader, "detail"), "detail") && !states(reader, "detail_dimensions") &&
        !states(reader, "detail_summary") && !states(reader, "detail_info"))
        return OK;
    copy_core_fields(reader, ROLE_DIMENSION);
    TRY(add_fields(reader, LEVEL_DETAIL, ROLE_DIMENSION, "detail_dimensions", err));
    TRY(add_fields(reader, LEVEL_DETAIL, ROLE_SUMMARY, "detail_summary", err));
    if (!states(reader, "detail_summary")) copy_core_fields(reader, ROLE_SUMMARY);
    TRY(add_fields(reader, LEVEL_DETAIL, ROLE_INFO, "detail_info", err));
    if (!states(reader, "detail_info")) copy_core_fields(reader, ROLE_INFO);
    return OK;
}

/* An attribute whose entries each say something of one field. `value` is what follows its name, or NULL. */
typedef struct {
    const char *attribute;
    Status (*apply)(const Reader *reader, ModelField *field, const char *value, Error *err);
    const char *noun; /* of the value, if there must be one */
    bool is_core;     /* it says nothing of detail fields */
    bool has_role;    /* it is only for fields of `role`, and an entry may stand for all of them */
    ColumnRole role;
} FieldAttribute;

static Status apply_format(const Reader *reader, ModelField *field, const char *value, Error *err) {
    (void)reader, (void)err;
    if (value) field->format = value;
    return OK;
}

static Status apply_date(const Reader *reader, ModelField *field, const char *value, Error *err) {
    field->is_date = true;
    return field->role == ROLE_SUMMARY ? fail(err, "the Summary \"%s\" cannot be a date", field->name)
                                       : apply_format(reader, field, value, err);
}

static Status apply_type(const Reader *reader, ModelField *field, const char *value, Error *err) {
    (void)reader;
    TRY(model_data_type_find(value, &field->data_type, err));
    const bool must_be_number = field->role == ROLE_SUMMARY || field->is_date;
    return must_be_number && strcmp(field->data_type, "String") == 0
               ? fail(err, "\"%s\" is a %s, so it cannot be a String", field->name,
                      field->is_date ? "date" : "Summary")
               : OK;
}

static Status apply_nullable(const Reader *reader, ModelField *field, const char *value, Error *err) {
    (void)reader, (void)value, (void)err;
    field->is_nullable = true;
    return OK;
}

static Status apply_dimcount(const Reader *reader, ModelField *field, const char *value, Error *err) {
    (void)reader, (void)value, (void)err;
    field->has_dimcount = true;
    return OK;
}

static Status apply_sum_types(const Reader *reader, ModelField *field, const char *value, Error *err) {
    static const struct {
        const char *shown, *spellings;
    } types[] = {{"Total", "total|sum"},
                 {"Minimum", "min|minimum"},
                 {"Maximum", "max|maximum"},
                 {"Std Dev", "stddev|stdev|std dev|std_dev"}};
    bool is_offered[COUNT_OF(types)] = {false};
    for (Str rest = str_of(value); rest.len;) {
        const Str word = str_trim_white(str_take_until(&rest, ','));
        size_t type = 0;
        while (type < COUNT_OF(types) && !str_in_keywords(word, types[type].spellings)) type++;
        if (type == COUNT_OF(types))
            return fail(err, "unknown summary type \"%.*s\"; the types are total, min, max and stddev",
                        STR_SHOWN(word));
        is_offered[type] = true;
    }
    const char *earlier = field->sum_types;
    field->sum_types = types[0].shown;
    for (size_t type = 1; type < COUNT_OF(types); type++)
        if (is_offered[type] || (earlier && strstr(earlier, types[type].shown)))
            field->sum_types = arena_printf(reader->arena, "%s, %s", field->sum_types, types[type].shown);
    return OK;
}

static Status apply_sort(const Reader *reader, ModelField *field, const char *value, Error *err) {
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        const ModelFields *fields = &reader->model->fields[level];
        const size_t at = model_fields_find(fields, value);
        if (at != NOT_FOUND && fields->items[at].owner && names_equal(fields->items[at].owner, field->name))
            field->sort_by = fields->items[at].name;
    }
    return field->sort_by ? OK : fail(err, "\"%s\" is not an Info Field of \"%s\"", value, field->name);
}

static const FieldAttribute field_attributes[] = {
    {"dates", apply_date},
    {"formats", apply_format, "format"},
    {"types", apply_type, "type", .is_core = true},
    {"nullable", apply_nullable, .is_core = true, .has_role = true, ROLE_SUMMARY},
    {"sum_types", apply_sum_types, "types", .has_role = true, ROLE_SUMMARY},
    {"dimcounts", apply_dimcount, .has_role = true, ROLE_DIMENSION},
    {"sort", apply_sort, "Info Field"},
};

static Status apply_entry(const Reader *reader, const FieldAttribute *kind, const char *entry, Error *err) {
    const char *name, *value;
    column_pair_split(&reader->rows->schema, entry, reader->arena, &name, &value);
    const bool is_field = model_fields_find(&reader->model->fields[LEVEL_CORE], name) != NOT_FOUND;
    const bool is_for_all =
        kind->has_role && !is_field && !value && (kind->noun || str_in_keywords(str_of(name), "true|false"));
    if (is_for_all && str_is_keyword(str_of(name), "false")) return OK;
    if (is_for_all) value = name;
    if (kind->noun && !value)
        return fail(err, "the entry for \"%s\" is not of the form \"%s:%s\"", name, name, kind->noun);
    bool is_found = is_for_all;
    for (size_t level = 0; level < (kind->is_core ? LEVEL_DETAIL : LEVEL_COUNT); level++)
        for (size_t i = 0; i < reader->model->fields[level].count; i++) {
            ModelField *field = &reader->model->fields[level].items[i];
            if ((kind->has_role && field->role != kind->role) ||
                (!is_for_all && !names_equal(field->name, name)))
                continue;
            is_found = true;
            TRY(kind->apply(reader, field, value, err));
        }
    size_t column;
    if (!is_found) TRY(flow_find_column(reader->rows, name, &column, err));
    return is_found ? OK
                    : fail(err, "\"%s\" is not a%s%s of the Model", name, kind->is_core ? " core " : " ",
                           !kind->has_role              ? "field"
                           : kind->role == ROLE_SUMMARY ? "Summary"
                                                        : "Dimension");
}

/* A core Summary's type is settled by the build. */
static void fill_defaults(Model *model) {
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        for (size_t i = 0; i < model->fields[level].count; i++) {
            ModelField *field = &model->fields[level].items[i];
            if (field->role == ROLE_SUMMARY && !field->sum_types) field->sum_types = "Total";
            if (level == LEVEL_DETAIL)
                field->data_type = "String";
            else if (!field->data_type && field->role != ROLE_SUMMARY)
                field->data_type = field->is_date ? "Integer" : "String";
        }
}

Status build_description_read(const BuildDescription *description, Flow *rows, Model *model, Error *err) {
    const Reader reader = {description, rows, model, &rows->task->arena};
    const Settings *own = description->binding->settings;
    const int64_t block_factor = settings_integer(settings_for(&reader, "block_factor"), "block_factor", 0);
    if (block_factor < 1)
        return settings_fail(settings_for(&reader, "block_factor"), "block_factor", err,
                             "block_factor must be at least 1");
    *model = (Model){.is_squashed = settings_boolean(settings_for(&reader, "squash"), "squash"),
                     .is_lookup = settings_boolean(settings_for(&reader, "lookup"), "lookup"),
                     .footer = settings_string(settings_for(&reader, "footer"), "footer"),
                     .comments = settings_string(settings_for(&reader, "comments"), "comments"),
                     .description = description->file ? settings_string(own, "description")
                                                      : path_name(own->script->path),
                     .block_factor = (uint64_t)block_factor};
    TRY(read_fields(&reader, err));
    for (const FieldAttribute *kind = field_attributes; kind < field_attributes + COUNT_OF(field_attributes);
         kind++) {
        const Settings *settings = settings_for(&reader, kind->attribute);
        const Names entries = settings_strings(settings, kind->attribute);
        for (size_t i = 0; i < entries.count; i++)
            TRY(settings_blame(settings, kind->attribute, apply_entry(&reader, kind, entries.items[i], err),
                               err));
    }
    fill_defaults(model);
    return OK;
}
