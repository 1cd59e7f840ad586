#include "objects/text_format.h"

#include "value/text.h"

enum { COLUMN_HEADERS, STANDARD };

const Attribute text_format_attributes[] = {
    {"file_type", AS_CHOICE, "A header and then the rows, or only the rows.",
     .choices = "column_headers, standard"},
    {"delimiter", AS_STRING, "The character between fields.", .fallback = "\t"},
    {"always_quote", AS_BOOLEAN, "Quotes every field.", .fallback = "false"},
    {"newline", AS_STRING, "What ends a line: lf, crlf, cr, or any other text as it is.", .fallback = "lf"},
    {"encoding", AS_ENCODING, "The character encoding. A character that it lacks fails the task.",
     .fallback = "auto"},
    {"signature", AS_BOOLEAN, "Starts with a byte order mark. By default only for the two-byte encodings."},
    {0},
};

const Attribute text_file_attributes[] = {
    {"append", AS_BOOLEAN, "Adds to the file, whose header must match.", .fallback = "false"},
    {"create_directory", AS_BOOLEAN, "Creates missing directories.", .fallback = "false"},
    {"safe_write", AS_BOOLEAN, "Changes nothing: every file is replaced whole or not at all."},
    {0},
};

Status text_format_delimiter(const Settings *settings, Str *delimiter, Error *err) {
    const char *stated = settings_string(settings, "delimiter");
    if (!stated || !stated[0]) return OK;
    /* The vendor's editor lists delimiters by these names, and a "t" is never what "tab" means. */
    static const char *const names[][2] = {
        {"tab|\\t", "\t"}, {"comma", ","}, {"semicolon", ";"}, {"pipe|\\|", "|"}, {"space", " "}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_in_keywords(str_of(stated), names[i][0]) && strlen(stated) > 1) stated = names[i][1];
    Str rest = str_of(stated);
    text_take_char(&rest);
    *delimiter = str_between(stated, rest.ptr);
    return is_one_of(stated[0], "\"\r\n")
               ? settings_fail(settings, "delimiter", err, "a quote or a line end cannot be the delimiter")
               : OK;
}

static Str newline_of(const Settings *settings) {
    Str stated = str_of(settings_string(settings, "newline"));
    if (!stated.len || str_in_keywords(stated, "lf|unix")) return STR("\n");
    return str_in_keywords(stated, "crlf|windows") ? STR("\r\n")
           : str_is_keyword(stated, "cr")          ? STR("\r")
                                                   : stated;
}

Status text_format_bind(const Binding *binding, bool has_header_by_default, RowWriter **writer, Error *err) {
    const Settings *settings = binding->settings;
    DelimitedStyle style = delimited_style_default();
    Indexes columns;
    style.newline = newline_of(settings);
    style.always_quotes = settings_boolean(settings, "always_quote");
    TRY(text_format_delimiter(settings, &style.delimiter, err));
    TRY(binding_output_columns(binding, &columns, err));
    int64_t file_type =
        settings_integer(settings, "file_type", has_header_by_default ? COLUMN_HEADERS : STANDARD);
    *writer = delimited_writer_new(binding->input, columns, style, file_type == COLUMN_HEADERS);
    return OK;
}

TextTarget text_format_target(const Settings *settings) {
    TextTarget target = {.encoding = settings_encoding(settings, "encoding")};
    if (settings_has(settings, "signature"))
        target.signing = settings_boolean(settings, "signature") ? SIGNATURE_ALWAYS : SIGNATURE_NEVER;
    if (!settings_knows(settings, "append")) return target;
    target.staging = (Staging){.append = settings_boolean(settings, "append"),
                               .create_directory = settings_boolean(settings, "create_directory")};
    return target;
}

Status text_format_name_file(Task *task, const char *spelling, const char *extension, Staging *staging,
                             Error *err) {
    staging->path = NULL;
    staging->name = "standard output";
    if (strcmp(spelling, "-") == 0) return OK;
    TRY(task_resolve_path(task, spelling, false, &staging->path, err));
    if (!path_name(spelling)[0]) return fail(err, "%s names a directory, not a file", spelling);
    bool is_device = path_is_special(staging->path) || strncmp(staging->path, "/dev/std", 8) == 0 ||
                     strncmp(staging->path, "/dev/fd/", 8) == 0;
    if (path_extension(spelling)[0] || is_device) extension = "";
    staging->path = arena_printf(&task->arena, "%s%s", staging->path, extension);
    staging->name = arena_printf(&task->arena, "%s%s", spelling, extension);
    return OK;
}
