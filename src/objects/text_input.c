#include "objects/text_input.h"

#include "format/delimited.h"
#include "objects/text_format.h"
#include "value/text.h"

const Attribute text_input_attributes[] = {
    {"file_type", AS_CHOICE, "How the columns are named: by the first line.", .choices = "column_headers"},
    {"delimiter", AS_STRING,
     "The character between fields. By default a tab or, if the header has none, whichever of , ; | fits."},
    {"union", AS_BOOLEAN, "Accepts files with different columns, and leaves blank those that a file lacks.",
     .fallback = "false"},
    {"filename_column", AS_STRING, "Adds a column of this name with each row's file."},
    {"skip_lines", AS_INTEGER,
     "Discards this many lines at the top of each file. By default a title is detected."},
    {"newline", AS_STRING, "One character that ends a record, in place of CR and LF."},
    {"ignore_line_end", AS_BOOLEAN,
     "True keeps a short row, and false skips it with a warning. By default it is set aside."},
    {"ignore_extra_columns", AS_BOOLEAN,
     "Keeps a long row and drops its surplus. By default it is set aside.", .fallback = "false"},
    {"ignore_quotes", AS_BOOLEAN, "Treats double quotes as ordinary data.", .fallback = "false"},
    {"max_rejects", AS_STRING,
     "The most rows that may be set aside, as a count or as \"2%\". By default 10, or 5% if that is more."},
    {"strict_quotes", AS_BOOLEAN, "Changes nothing: a quoted delimiter is always data."},
    {0},
};

static Status read_newline(const Settings *settings, Str *newline, Error *err) {
    const char *stated = settings_string(settings, "newline");
    if (!stated || !stated[0] || strcmp(stated, "\r\n") == 0) return OK;
    *newline = str_of(stated);
    Str rest = *newline;
    text_take_char(&rest);
    return rest.len ? settings_fail(settings, "newline", err, "newline takes exactly one character") : OK;
}

static Status bind_delimited(const Binding *binding, const RecordFormat **bound, Error *err) {
    const Settings *settings = binding->settings;
    DelimitedFormat *format = delimited_format_new(binding->task, binding->name);
    *bound = &format->format;
    TRY(text_format_delimiter(settings, &format->dialect.delimiter, err));
    TRY(read_newline(settings, &format->dialect.newline, err));
    if (format->dialect.newline.len && str_equal(format->dialect.newline, format->dialect.delimiter))
        return settings_fail(settings, "newline", err, "newline and delimiter are the same character");
    if (settings_integer(settings, "skip_lines", 0) < 0)
        return settings_fail(settings, "skip_lines", err, "skip_lines cannot be negative");
    if (settings_has(settings, "skip_lines"))
        format->skipped_lines = (size_t)settings_integer(settings, "skip_lines", 0);
    if (settings_has(settings, "ignore_line_end"))
        format->short_rows =
            settings_boolean(settings, "ignore_line_end") ? SHORT_ROWS_PADDED : SHORT_ROWS_SKIPPED;
    format->dialect.ignores_quotes = settings_boolean(settings, "ignore_quotes");
    format->drops_surplus = settings_boolean(settings, "ignore_extra_columns");
    return OK;
}

Status text_input_bind(const Binding *binding, FileSet *files, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    const char *filename_column = settings_string(settings, "filename_column");
    RecordInput input = {.files = files,
                         .encoding = settings_encoding(settings, "encoding"),
                         .row_limit = binding_row_limit(binding),
                         .unites_columns = settings_boolean(settings, "union"),
                         .filename_column = filename_column && filename_column[0] ? filename_column : NULL};
    TRY(settings_blame(settings, "max_rejects",
                       reject_limit_parse(settings_string(settings, "max_rejects"), &input.reject_limit, err),
                       err));
    TRY(bind_delimited(binding, &input.format, err));
    return record_reader_new(binding->task, binding->name, &input, flow, err);
}
