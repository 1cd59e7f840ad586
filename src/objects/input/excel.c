#include "format/xlsx/reader.h"
#include "objects/local_files.h"

static const Attribute attributes[] = {
    {"filename", AS_STRING, "The .xlsx workbook to read; \"-\" is standard input.", IS_REQUIRED | IS_PATH},
    {"sheet", AS_STRING, "The sheet's name in any case, or else its number from 1. By default the first."},
    {"range", AS_STRING, "The cells to read, such as B3:F90, or B3:F for all rows from the third."},
    {"start_row", AS_INTEGER,
     "The row of the header, or of the first data if there is none. By default a title is detected."},
    {"headers", AS_BOOLEAN, "Whether the first row names the columns. If not, they are A, B and so on.",
     .fallback = "true"},
    {"max_rejects", AS_STRING,
     "The most rows that may be set aside for a cell outside the table, as a count or as \"2%\". By default "
     "10, or 5% if that is more."},
    {0},
};

static Status bind_range(const Settings *settings, SheetInput *input, Error *err) {
    const char *range = settings_has(settings, "range") ? settings_string(settings, "range") : "";
    TRY(settings_blame(settings, "range", cell_range_read(str_of(range), &input->range, err), err));
    const Str first_corner = {range, strcspn(range, ":")};
    input->has_top =
        (first_corner.len && is_digit(range[first_corner.len - 1])) || settings_has(settings, "start_row");
    input->has_sides = input->range.right < SHEET_MOST_COLUMNS;
    const int64_t top = settings_integer(settings, "start_row", (int64_t)input->range.top);
    if (top < (int64_t)input->range.top || top > (int64_t)input->range.bottom)
        return settings_fail(settings, "start_row", err, "start_row must be from %zu to %zu",
                             input->range.top, input->range.bottom);
    input->range.top = (size_t)top;
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    const char *sheet = settings_string(settings, "sheet"), *filename = settings_string(settings, "filename");
    SheetInput input = {.sheet = sheet && sheet[0] ? sheet : NULL,
                        .has_header = settings_boolean(settings, "headers"),
                        .row_limit = binding_row_limit(binding)};
    LocalFiles *found;
    ByteSource *file;
    TRY(bind_range(settings, &input, err));
    TRY(settings_blame(settings, "max_rejects",
                       reject_limit_parse(settings_string(settings, "max_rejects"), &input.reject_limit, err),
                       err));
    TRY(local_files_find(binding, &(FileNames){{&filename, 1, 1}, .attribute = "filename"}, ".xlsx", &found,
                         err));
    if (!found->files.names.count) return *flow = flow_new_unknown(binding->task, binding->name), OK;
    TRY(found->files.open(&found->files, 0, &file, err));
    return sheet_reader_new(binding->task, binding->name, file, &input, flow, err);
}

const ObjectType input_excel = {"excel",
                                "Reads one sheet of an .xlsx workbook.",
                                attributes,
                                bind,
                                .counts_first = true,
                                .handles_unicode = object_always_unicode};
