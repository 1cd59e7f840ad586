#include "format/xlsx/cells.h"
#include "format/xlsx/writer.h"
#include "objects/text_format.h"

static const Attribute attributes[] = {
    {"filename", AS_STRING,
     "The workbook to write; \"-\" is standard output. A name without an extension gets .xlsx.",
     IS_REQUIRED | IS_PATH},
    {"sheet", AS_STRING, "The name of its one sheet.", .fallback = "Sheet1"},
    {"headers", AS_BOOLEAN, "Writes the names of the columns first.", .fallback = "true"},
    {"types", AS_STRINGS,
     "Entries such as \"Amount:number\" or \"Day:date\". Other columns are text, and no cell is a formula."},
    {"create_directory", AS_BOOLEAN, "Creates missing directories.", .fallback = "false"},
    {0},
};

typedef struct {
    Flow flow;
    Staging staging;
    SheetTarget target;
} ExcelOutput;

static Status run(Flow *self, Error *err) {
    ExcelOutput *output = (ExcelOutput *)self;
    StagedFile *file;
    TRY(task_stage_file(self->task, output->staging, &file, err));
    return sheet_writer_pull(self, &output->target, &file->sink, err);
}

static Status read_types(const Binding *binding, SheetTarget *target, Error *err) {
    Arena *arena = binding->settings->arena;
    const Names entries = settings_strings(binding->settings, "types");
    /* On an open schema, each entry may add a column. */
    CellType *types = ARENA_ZEROED(arena, CellType, schema_count(&binding->input->schema) + entries.count);
    target->types = types;
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i], *colon = strrchr(entry, ':');
        const Str type = colon ? str_trim_spaces(str_of(colon + 1)) : STR_BLANK;
        size_t column;
        if (!colon || !str_in_keywords(type, "number|date|text"))
            return fail(err, "\"%s\" is not a column's name followed by :number, :date or :text", entry);
        TRY(flow_find_column(
            binding->input, arena_copy(arena, str_trim_spaces(str_between(entry, colon))).ptr, &column, err));
        types[column] = str_is_keyword(type, "number") ? CELL_NUMBER
                        : str_is_keyword(type, "date") ? CELL_DATE
                                                       : CELL_TEXT;
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    ExcelOutput *output = FLOW_NEW(ExcelOutput, binding->task, &class, binding->name, binding->input);
    SheetTarget *target = &output->target;
    *flow = &output->flow;
    output->flow.verb = "written";
    output->staging.create_directory = settings_boolean(settings, "create_directory");
    TRY(settings_blame(settings, "filename",
                       text_format_name_file(binding->task, settings_string(settings, "filename"), ".xlsx",
                                             &output->staging, err),
                       err));
    binding->task->writes_stdout = !output->staging.path;
    *target = (SheetTarget){settings_string(settings, "sheet"), settings_boolean(settings, "headers")};
    TRY(settings_blame(settings, "sheet", sheet_check_name(target->sheet, err), err));
    TRY(binding_output_columns(binding, &target->columns, err));
    if (target->columns.count > SHEET_MOST_COLUMNS)
        return fail(err, "there are %zu columns, and a sheet holds no more than 16,384",
                    target->columns.count);
    return settings_blame(settings, "types", read_types(binding, target, err), err);
}

const ObjectType output_excel = {"excel", "Writes an .xlsx workbook of one sheet, whole or not at all.",
                                 attributes, bind, .handles_unicode = object_always_unicode};
