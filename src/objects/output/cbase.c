#include "store/cbase.h"

#include "objects/column_pairs.h"
#include "objects/text_format.h"
#include "store/calendar.h"
#include "value/date_read.h"

#define NOON_SECONDS (12 * 3600)

/* All but the first two are stored as the properties of a build script's column tag. */
static const Attribute property_attributes[] = {
    {"name", AS_STRING, "The column.", IS_REQUIRED},
    {"type", AS_STRING, "Its type, as in types."},
    {"format", AS_STRING, "How a date, datetime or period is printed, and read if there is no input_format."},
    {"input_format", AS_STRING, "How a date, datetime or period is read."},
    {"label", AS_STRING, "A name for display."},
    {"calendar", AS_STRING, "A period's calendar: standard, iso 8601, or offset and a month's name."},
    {"period_type", AS_STRING, "A period's length, such as year-month."},
    {"suggested_dimension", AS_BOOLEAN, "Whether the column is a Dimension."},
    {"required_dimension", AS_STRING, "Makes the column an Info Field of this one."},
    {"summary_type", AS_STRING, "The function that summarises the column in a dive."},
    {"sort_natural", AS_BOOLEAN, "Whether a run of digits in a string sorts as a number."},
    {"sort_by", AS_STRING, "Another column, by whose values this one's are ordered."},
    {"duration", AS_STRING, "Only stored."},
    {"timezone", AS_STRING, "Only stored."},
    {0},
};

static const Attribute attributes[] = {
    {"output", AS_STRING, "The cBase to write. A name without an extension gets .cbase.",
     IS_REQUIRED | IS_PATH},
    {"columns", AS_STRINGS,
     "The columns to store, in this order. By default those in dimensions, summary, info and sort, and any "
     "that "
     "are then given a type or property; all, if those four are empty."},
    {"remove_columns", AS_STRINGS, "Stores every column but these."},
    {"dimensions", AS_STRINGS, "The Dimensions. They are strings unless given a type."},
    {"summary", AS_STRINGS,
     "The Summaries. Unless given a type, each gets the first of integer, fixed100 and double that holds it "
     "exactly.",
     .aliases = "summaries"},
    {"info", AS_OBJECTS,
     "The Info Fields, as \"Column:Dimension\" or \"Column\". They are strings unless given a type.",
     .aliases = "infos", .members = info_entry_attributes},
    {"sort", AS_STRINGS,
     "Entries of the form \"Column:Other\": dives order Column by Other. Rows keep their order."},
    {"types", AS_STRINGS,
     "Entries of the form \"Column:type\", with string, integer, fixed100, decimal(n), double, boolean, "
     "date, "
     "datetime or period. The type of a column with neither role nor type is detected."},
    {"dates", AS_STRINGS, "Date columns, as \"Column\" or \"Column:format\"."},
    {"formats", AS_STRINGS, "Entries of the form \"Column:format\"."},
    {"column_properties", AS_OBJECTS, "Further properties, one sub-object for each column.",
     .members = property_attributes},
    {"column_order", AS_STRING, "A hint for viewers, such as \"preserve\". Only stored."},
    {"extract_time", AS_STRING,
     "When the data was extracted; a date alone means noon. By default the build time."},
    {"comments", AS_STRING, "Free text, stored."},
    {"footer", AS_STRING, "Free text, stored."},
    {"temp_directory", AS_STRING,
     "Where scratch files go if memory runs short. By default the project's temp folder, or else beside the "
     "output.",
     IS_PATH},
    {"ignore_similar_values", AS_BOOLEAN, "Changes nothing: there is no warning about similar values."},
    {0},
};

typedef struct {
    const Binding *binding;
    ColumnPairs dimensions, summaries, infos, sorts, stated_types, dates, formats;
    Indexes described; /* beside column_properties */
    Indexes mentioned;
    ColumnType *types;
} Description;

static Status find_column(Description *description, const char *attribute, const char *name, size_t *column,
                          Error *err) {
    const Binding *binding = description->binding;
    TRY(settings_blame(binding->settings, attribute, flow_find_column(binding->input, name, column, err),
                       err));
    LIST_PUSH(&binding->task->arena, description->mentioned, *column);
    return OK;
}

static Status read_pairs(Description *description, const char *attribute, const char *noun,
                         ColumnPairs *pairs, Error *err) {
    const Binding *binding = description->binding;
    TRY(noun ? column_pairs_require(binding, attribute, noun, pairs, err)
             : column_pairs_read(binding, attribute, pairs, err));
    for (size_t i = 0, other; i < pairs->count; i++) {
        const ColumnPair pair = pairs->items[i];
        LIST_PUSH(&binding->task->arena, description->mentioned, pair.column);
        if (pair.value && (pairs == &description->dimensions || pairs == &description->summaries))
            return settings_fail(binding->settings, attribute, err,
                                 "%s takes names alone; \"%s\" may belong in types", attribute, pair.value);
        if (pair.value && (pairs == &description->infos || pairs == &description->sorts))
            TRY(find_column(description, attribute, pair.value, &other, err));
    }
    return OK;
}

/* Every name is found before the types are made, since that may add columns to an open schema. */
static Status find_columns(Description *description, Error *err) {
    const Settings *settings = description->binding->settings;
    TRY(read_pairs(description, "dimensions", NULL, &description->dimensions, err));
    TRY(read_pairs(description, "summary", NULL, &description->summaries, err));
    TRY(read_pairs(description, "info", NULL, &description->infos, err));
    TRY(read_pairs(description, "sort", "Other", &description->sorts, err));
    TRY(read_pairs(description, "types", "type", &description->stated_types, err));
    TRY(read_pairs(description, "dates", NULL, &description->dates, err));
    TRY(read_pairs(description, "formats", "format", &description->formats, err));
    for (size_t i = 0, column; i < settings_count(settings, "column_properties"); i++) {
        const Settings *stated = settings_item(settings, "column_properties", i)->object;
        TRY(find_column(description, "column_properties", settings_string(stated, "name"), &column, err));
        LIST_PUSH(&description->binding->task->arena, description->described, column);
        for (Str rest = STR("required_dimension|sort_by"); rest.len;) {
            const char *other =
                settings_string(stated, arena_copy(settings->arena, str_take_until(&rest, '|')).ptr);
            if (other) TRY(find_column(description, "column_properties", other, &column, err));
        }
    }
    return OK;
}

static Status choose_columns(const Description *description, Indexes *columns, Error *err) {
    const Binding *binding = description->binding;
    Arena *arena = &binding->task->arena;
    size_t way;
    TRY(settings_one_of(binding->settings, "columns|remove_columns", false, &way, err));
    if (way != NOT_FOUND || !(description->dimensions.count + description->summaries.count +
                              description->infos.count + description->sorts.count))
        return binding_output_columns(binding, columns, err);
    bool *is_mentioned = ARENA_ZEROED(arena, bool, schema_count(&binding->input->schema));
    for (size_t i = 0; i < description->mentioned.count; i++)
        is_mentioned[description->mentioned.items[i]] = true;
    for (size_t i = 0; i < schema_count(&binding->input->schema); i++)
        if (is_mentioned[i]) LIST_PUSH(arena, *columns, i);
    return OK;
}

static void set_property(const Description *description, size_t column, const char *name, const char *value) {
    if (value)
        properties_set(&description->types[column].properties, name, value,
                       &description->binding->task->arena);
}

static Status give_role(const Description *description, const char *attribute, ColumnPairs pairs,
                        ColumnRole role, Error *err) {
    for (size_t i = 0; i < pairs.count; i++) {
        const ColumnPair pair = pairs.items[i];
        ColumnType *type = &description->types[pair.column];
        if (type->type != DATA_UNDECIDED)
            return settings_fail(description->binding->settings, attribute, err,
                                 "column \"%s\" is named twice among dimensions, summary and info",
                                 flow_field(description->binding->input, pair.column)->name);
        type->type = role == ROLE_SUMMARY ? DATA_UNDECIDED_NUMBER : DATA_STRING;
        set_property(description, pair.column, "required-dimension", pair.value);
        if (role != ROLE_SUMMARY)
            set_property(description, pair.column, "suggested-dimension",
                         role == ROLE_DIMENSION ? "true" : "false");
    }
    return OK;
}

static void copy_setting(const Settings *settings, const char *name, AttributeType type,
                         Properties *properties) {
    if (!settings_has(settings, name)) return;
    char *spelled = (char *)arena_copy(settings->arena, str_of(name)).ptr;
    for (char *at = spelled; (at = strchr(at, '_'));) *at = '-';
    const char *value = type != AS_BOOLEAN                 ? settings_string(settings, name)
                        : settings_boolean(settings, name) ? "true"
                                                           : "false";
    properties_set(properties, spelled, value, settings->arena);
}

static Status give_properties(const Settings *stated, ColumnType *type, Error *err) {
    for (const Attribute *attribute = property_attributes + 2; attribute->name; attribute++)
        copy_setting(stated, attribute->name, attribute->type, &type->properties);
    if (!settings_has(stated, "type")) return OK;
    return settings_blame(stated, "type",
                          column_type_read(str_of(settings_string(stated, "type")), type, err), err);
}

static Status give_types(Description *description, Error *err) {
    const Binding *binding = description->binding;
    const size_t count = schema_count(&binding->input->schema);
    ColumnType *types = description->types = ARENA_ARRAY(&binding->task->arena, ColumnType, count);
    for (size_t i = 0; i < count; i++) types[i] = (ColumnType){DATA_UNDECIDED};
    TRY(give_role(description, "dimensions", description->dimensions, ROLE_DIMENSION, err));
    TRY(give_role(description, "summary", description->summaries, ROLE_SUMMARY, err));
    TRY(give_role(description, "info", description->infos, ROLE_INFO, err));
    for (size_t i = 0; i < description->sorts.count; i++)
        set_property(description, description->sorts.items[i].column, "sort-by",
                     description->sorts.items[i].value);
    for (size_t i = 0; i < description->formats.count; i++)
        set_property(description, description->formats.items[i].column, "format",
                     description->formats.items[i].value);
    for (size_t i = 0; i < description->dates.count; i++) {
        const ColumnPair pair = description->dates.items[i];
        const bool has_format = properties_get(&types[pair.column].properties, "format");
        types[pair.column].type = DATA_DATE;
        set_property(description, pair.column, has_format ? "input-format" : "format", pair.value);
    }
    TRY(column_pairs_to_types(binding, "types", description->stated_types, types, err));
    for (size_t i = 0; i < description->described.count; i++)
        TRY(give_properties(settings_item(binding->settings, "column_properties", i)->object,
                            &types[description->described.items[i]], err));
    for (size_t i = 0; i < count; i++) {
        if (types[i].type != DATA_PERIOD ||
            calendar_resolve(&(Calendars){0}, &types[i], &binding->task->arena, err) == OK)
            continue;
        error_prepend(err, "column \"%s\": ", flow_field(binding->input, i)->name);
        return settings_blame(binding->settings, "column_properties", FAILED, err);
    }
    return OK;
}

static Status read_extract_time(const Settings *settings, Properties *properties, Error *err) {
    const char *stated = settings_string(settings, "extract_time");
    if (!stated || !stated[0]) return OK;
    Moment moment;
    if (moment_read(arena_copy(settings->arena, str_of(stated)), NULL, &moment) != DATE_READ ||
        moment.zone_seconds)
        return settings_fail(settings, "extract_time", err,
                             "extract_time takes YYYY/MM/DD or YYYY/MM/DD hh:mm:ss, not \"%s\"", stated);
    const int64_t time = timestamp_of(moment.day, moment.has_time ? moment.second : NOON_SECONDS);
    properties_set(properties, CBASE_EXTRACT_TIME, cbase_time_text(time, settings->arena), settings->arena);
    return OK;
}

static Status read_target(const Binding *binding, CbaseTarget *target, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    TRY(settings_blame(
        settings, "output",
        text_format_name_file(task, settings_string(settings, "output"), ".cbase", &target->staging, err),
        err));
    task->writes_stdout = !target->staging.path;
    properties_set(&target->properties, CBASE_BUILD_DESCRIPTION, path_name(settings->script->path),
                   &task->arena);
    copy_setting(settings, "column_order", AS_STRING, &target->properties);
    copy_setting(settings, "comments", AS_STRING, &target->properties);
    copy_setting(settings, "footer", AS_STRING, &target->properties);
    TRY(read_extract_time(settings, &target->properties, err));

    const char *temp = settings_string(settings, "temp_directory"), *project = task->session->paths.project;
    if (temp && temp[0])
        return settings_blame(settings, "temp_directory",
                              task_resolve_path(task, temp, false, &target->temp_directory, err), err);
    if (project) target->temp_directory = path_find(path_join(project, "temp", &task->arena), &task->arena);
    if (!target->temp_directory && target->staging.path && !path_is_special(target->staging.path))
        target->temp_directory = path_directory(target->staging.path, &task->arena);
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    Description description = {binding};
    CbaseTarget target = {0};
    Indexes columns = {0};
    TypedFlow rows;
    TRY(read_target(binding, &target, err));
    TRY(find_columns(&description, err));
    TRY(choose_columns(&description, &columns, err));
    TRY(give_types(&description, err));
    TRY(typed_parse(binding->name, binding->input, description.types, (Names){0}, &rows, err));
    return cbase_write(binding->name, rows, columns, target, flow, err);
}

const ObjectType output_cbase = {"cbase", "Builds a cBase: a typed table, stored as a Parquet file.",
                                 attributes, bind, .handles_unicode = object_always_unicode};
