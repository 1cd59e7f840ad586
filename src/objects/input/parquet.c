#include "objects/local_files.h"
#include "ops/concat.h"
#include "store/cbase.h"
#include "store/typed_text.h"

static const Attribute attributes[] = {
    {.includes = file_naming_attributes},
    {"union", AS_BOOLEAN, "Accepts files with different columns, and leaves blank those that a file lacks.",
     .fallback = "false"},
    {0},
};

static Status open_file(const Binding *binding, const char *path, const char *name, Flow **flow, Error *err) {
    Cbase *file;
    TRY(cbase_open(binding->task, path, name, &file, err));
    /* Written from an empty text file, and as harmless as that. */
    if (!file->column_count) {
        *flow = flow_new_unknown(binding->task, binding->name);
        return OK;
    }
    CbaseScan scan = {0};
    LIST_PUSH(&binding->task->arena, scan.ranges, (RowRange){0, binding_row_limit(binding)});
    const TypedFlow rows = cbase_scan(file, binding->name, scan);
    rows.flow->verb = NULL;
    return typed_render(binding->name, rows, DOUBLES_IN_FULL, flow, err);
}

static Status check_same_columns(const Flow *all, Flow *const *flows, Names names, Error *err) {
    for (size_t i = 0; i < names.count; i++) {
        if (flows[i]->schema.is_open || schema_count(&flows[i]->schema) == schema_count(&all->schema))
            continue;
        error_set(err, "%s has the columns ", names.items[i]);
        schema_append_names(&flows[i]->schema, err);
        error_append(err, ", but the files together have ");
        schema_append_names(&all->schema, err);
        error_append(err, "; union = \"true\" allows that");
        return FAILED;
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    LocalFiles *files;
    TRY(local_files_bind(binding, ".parquet", &files, err));
    const Names names = files->files.names;
    Flow **flows = ARENA_ARRAY(&binding->task->arena, Flow *, names.count);
    for (size_t i = 0; i < names.count; i++)
        TRY(open_file(binding, files->paths.items[i], names.items[i], &flows[i], err));
    *flow = names.count ? concat_new(binding->task, binding->name, flows, names.count)
                        : flow_new_unknown(binding->task, binding->name);
    (*flow)->verb = "read";
    return settings_boolean(binding->settings, "union") ? OK : check_same_columns(*flow, flows, names, err);
}

const ObjectType input_parquet = {"parquet",
                                  "Reads flat Parquet files, one after another, as one flow.",
                                  attributes,
                                  bind,
                                  .counts_first = true,
                                  .handles_unicode = object_always_unicode};
