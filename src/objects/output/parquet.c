#include "objects/column_pairs.h"
#include "objects/text_format.h"
#include "store/cbase.h"
#include "store/typed_text.h"

static const Attribute attributes[] = {
    {"filename", AS_STRING,
     "The file to write; \"-\" is standard output. A name without an extension gets .parquet.",
     IS_REQUIRED | IS_PATH},
    {"types", AS_STRINGS,
     "Entries of the form \"Column:type\", with integer, fixed100, decimal(n), double, boolean, date or "
     "datetime. "
     "Other columns are strings. Blank is null."},
    {"create_directory", AS_BOOLEAN, "Creates the file's directory if it is missing.", .fallback = "false"},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    CbaseTarget target = {.staging.create_directory = settings_boolean(settings, "create_directory"),
                          .is_for_exchange = true};
    TRY(settings_blame(settings, "filename",
                       text_format_name_file(binding->task, settings_string(settings, "filename"), ".parquet",
                                             &target.staging, err),
                       err));
    binding->task->writes_stdout = !target.staging.path;

    ColumnPairs typed;
    Indexes columns = {0};
    TRY(column_pairs_require(binding, "types", "type", &typed, err));
    TRY(binding_output_columns(binding, &columns, err));
    ColumnType *types =
        ARENA_ZEROED(&binding->task->arena, ColumnType, schema_count(&binding->input->schema));
    TRY(column_pairs_to_types(binding, "types", typed, types, err));
    for (size_t i = 0; i < typed.count; i++)
        if (types[typed.items[i].column].type == DATA_PERIOD)
            return settings_fail(settings, "types", err,
                                 "Parquet has no type for a period; leave it a string");
    TypedFlow rows;
    TRY(typed_parse(binding->name, binding->input, types, (Names){0}, &rows, err));
    return cbase_write(binding->name, rows, columns, target, flow, err);
}

const ObjectType output_parquet = {"parquet", "Writes a flat Parquet file, compressed with zstd.", attributes,
                                   bind, .handles_unicode = object_always_unicode};
