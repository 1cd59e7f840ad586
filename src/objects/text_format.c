#include "objects/text_format.h"

#include "format/fixed_width.h"
#include "format/json_lines.h"
#include "format/xml_writer.h"
#include "objects/dictionary.h"
#include "value/text.h"

enum { COLUMN_HEADERS, STANDARD, XML, JSONL };

const Attribute text_format_attributes[] = {
    {"file_type", AS_CHOICE,
     "A header and then the rows; only the rows, which is the default with a dictionary; XML; or JSON Lines.",
     .choices = "column_headers, standard, xml, jsonl|ndjson"},
    {"dictobj", AS_STRING, "A DICT object that gives the columns to write, and their delimiter or positions.",
     IS_NAME, "dict_obj"},
    {"dictfile", AS_STRING, "Also writes a dictionary of the output to this local file.", IS_PATH,
     "dictfile2|dict_file"},
    {"dictfile1", AS_STRING, "The same, in the original format.", IS_PATH},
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

bool text_format_states(const Settings *settings, const char *name) {
    return settings_has(settings, name) && settings_string(settings, name)[0];
}

static bool is_markup(const Settings *settings) {
    return settings_choice(settings, "file_type") >= XML;
}

static Encoding stated_encoding(const Settings *settings) {
    Encoding stated = settings_encoding(settings, "encoding");
    if (!stated.name) stated = dictionary_object_encoding(settings);
    return !stated.name && is_markup(settings) ? encoding_utf8() : stated;
}

bool text_format_handles_unicode(const Settings *settings) {
    return stated_encoding(settings).is_unicode;
}

/* The layout to write: the script's dictionary, or else one made of the output's columns. */
static Status bind_layout(const Binding *binding, Dictionary *layout, Indexes *columns, Error *err) {
    const Settings *settings = binding->settings;
    Arena *arena = &binding->task->arena;
    *layout = (Dictionary){.delimiter = STR_BLANK};
    *columns = (Indexes){0};
    if (text_format_states(settings, "dictobj")) {
        if (settings_count(settings, "columns") || settings_count(settings, "remove_columns"))
            return settings_fail(settings, "dictobj", err,
                                 "the dictionary chooses the columns, so columns and remove_columns cannot");
        TRY(dictionary_of_object(binding, layout, err));
        if (layout->encoding.name && !stated_encoding(settings).name)
            return settings_fail(
                settings, "dictobj", err,
                "a dictionary's encoding cannot come from a parameter here; state it on the output");
        Names names = {0};
        for (size_t i = 0; i < layout->columns.count; i++)
            LIST_PUSH(arena, names, layout->columns.items[i].name);
        TRY(settings_blame(settings, "dictobj", flow_use_columns(binding->input, names, columns, err), err));
    } else {
        TRY(binding_output_columns(binding, columns, err));
        for (size_t i = 0; i < columns->count; i++)
            LIST_PUSH(arena, layout->columns,
                      (DictionaryColumn){flow_field(binding->input, columns->items[i])->name});
    }
    layout->encoding = task_encoding(binding->task, text_format_target(settings).encoding);
    if (!layout->delimiter.len) TRY(text_format_delimiter(settings, &layout->delimiter, err));
    if (!layout->delimiter.len) layout->delimiter = delimited_style_default().delimiter;
    return OK;
}

/* It takes its place with the rows, when the task commits. */
static Status stage_dictionary(const Binding *binding, const char *attribute, const Dictionary *layout,
                               Error *err) {
    Task *task = binding->task;
    const bool is_utf8 = task->encoding.name != NULL;
    Buffer *text = task_new_buffer(task);
    if (strcmp(attribute, "dictfile") == 0)
        dictionary_print(layout, is_utf8, text);
    else
        TRY(dictionary_print_original(layout, is_utf8, text, err));
    Staging staging = {.create_directory = text_format_target(binding->settings).staging.create_directory};
    TRY(text_format_name_file(task, settings_string(binding->settings, attribute), "", &staging, err));
    if (task->session->mode != MODE_RUN) return OK;
    StagedFile *file;
    TRY(task_stage_file(task, staging, &file, err));
    return sink_write(&file->sink, buffer_text(text), err);
}

static Status bind_markup(const Binding *binding, const Dictionary *layout, Indexes columns,
                          RowWriter **writer, Error *err) {
    const Settings *settings = binding->settings;
    const Str newline = newline_of(settings);
    if (!is_line_end(newline.ptr[0]) || str_trim_white(newline).len)
        return settings_fail(settings, "newline", err,
                             "XML and JSON Lines take lf, crlf or cr as their newline");
    if (settings_choice(settings, "file_type") == JSONL)
        return json_lines_writer_new(binding->input, columns, newline, writer, err);
    if (text_format_target(settings).staging.append)
        return settings_fail(settings, "append", err, "an XML document cannot be appended to");
    return xml_writer_new(binding->input, columns, layout->encoding, newline, writer, err);
}

Status text_format_bind(const Binding *binding, bool has_header_by_default, RowWriter **writer, Error *err) {
    static const char *const dictionary_files[] = {"dictfile", "dictfile1"};
    const Settings *settings = binding->settings;
    Dictionary layout;
    Indexes columns;
    TRY(bind_layout(binding, &layout, &columns, err));
    has_header_by_default &= !text_format_states(settings, "dictobj");
    for (size_t i = 0; i < COUNT_OF(dictionary_files); i++) {
        const char *attribute = dictionary_files[i];
        if (!text_format_states(settings, attribute)) continue;
        if (is_markup(settings))
            return settings_fail(settings, attribute, err, "a dictionary cannot describe XML or JSON Lines");
        TRY(settings_blame(settings, attribute, stage_dictionary(binding, attribute, &layout, err), err));
        has_header_by_default = false;
    }
    if (is_markup(settings))
        return settings_blame(settings, "file_type", bind_markup(binding, &layout, columns, writer, err),
                              err);
    const bool has_header =
        settings_integer(settings, "file_type", has_header_by_default ? COLUMN_HEADERS : STANDARD) ==
        COLUMN_HEADERS;
    if (layout.is_fixed) {
        FixedWidthStyle style = {layout, columns, newline_of(settings), has_header};
        return settings_blame(settings, "dictobj",
                              fixed_width_writer_new(&style, &binding->task->arena, writer, err), err);
    }
    DelimitedStyle style = {layout.delimiter, newline_of(settings),
                            settings_boolean(settings, "always_quote")};
    *writer = delimited_writer_new(binding->input, columns, style, has_header);
    return OK;
}

TextTarget text_format_target(const Settings *settings) {
    TextTarget target = {.encoding = stated_encoding(settings)};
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
