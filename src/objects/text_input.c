#include "objects/text_input.h"

#include "format/dbf.h"
#include "format/delimited.h"
#include "format/fixed_width.h"
#include "format/json_lines.h"
#include "objects/dictionary.h"
#include "objects/text_format.h"
#include "value/text.h"

typedef enum { COLUMN_HEADERS, STANDARD, IGNORE_COLUMN_HEADERS, DBF, JSONL } FileType;

const Attribute text_input_attributes[] = {
    {"file_type", AS_CHOICE,
     "What names the columns: the first line; a dictionary, for a file without or with a header; a dBase or "
     "FoxPro header; or the keys of JSON Lines. By default column_headers, or standard if there is a "
     "dictionary.",
     .choices = "column_headers, standard, ignore_column_headers, DBF, jsonl|ndjson"},
    {"dictfile", AS_STRING, "A local file that holds the dictionary, in either format.", IS_PATH,
     "dict_file|dictfile1|dictfile2"},
    {"dictobj", AS_STRING, "The DICT object that is the dictionary.", IS_NAME, "dict_obj"},
    {"delimiter", AS_STRING,
     "The character between fields. By default a tab or, if the header has none, whichever of , ; | fits."},
    {"union", AS_BOOLEAN, "Accepts files with different columns, and leaves blank those that a file lacks.",
     .fallback = "false"},
    {"filename_column", AS_STRING, "Adds a column of this name with each row's file."},
    {"skip_lines", AS_INTEGER,
     "Discards this many lines at the top of each file. By default a title is detected."},
    {"skip_trailer", AS_INTEGER,
     "Discards this many lines at the end of each file, not counting empty ones."},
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

/* What the attributes come to, for the formats to choose from. */
typedef struct {
    RecordInput input;
    FileType type;
    Dictionary *dictionary; /* NULL if the type has none */
    size_t skipped_lines;
    ShortRows short_rows;
} TextReading;

static Status read_count(const Settings *settings, const char *name, size_t *count, Error *err) {
    if (settings_integer(settings, name, 0) < 0)
        return settings_fail(settings, name, err, "%s cannot be negative", name);
    *count = (size_t)settings_integer(settings, name, 0);
    return OK;
}

static Status read_type(const Binding *binding, TextReading *reading, Error *err) {
    const Settings *settings = binding->settings;
    const bool has_file = text_format_states(settings, "dictfile"),
               has_object = text_format_states(settings, "dictobj");
    reading->type =
        (FileType)settings_integer(settings, "file_type", has_file || has_object ? STANDARD : COLUMN_HEADERS);
    if (reading->type != STANDARD && reading->type != IGNORE_COLUMN_HEADERS) {
        if (has_file || has_object)
            task_warn(binding->task, binding->name, "its dictionary is not used, since the file_type is %s",
                      settings_string(settings, "file_type"));
        return OK;
    }
    if (has_file == has_object)
        return settings_fail(settings, has_file ? "dictobj" : "file_type", err,
                             "exactly one of dictfile and dictobj must describe the file");
    Dictionary *dictionary = reading->dictionary = ARENA_NEW(&binding->task->arena, Dictionary);
    TRY(has_file ? dictionary_of_file(binding, dictionary, err)
                 : dictionary_of_object(binding, dictionary, err));
    if (!reading->input.encoding.name) reading->input.encoding = dictionary->encoding;
    return OK;
}

static Status read_common(const Binding *binding, FileSet *files, TextReading *reading, Error *err) {
    const Settings *settings = binding->settings;
    *reading = (TextReading){.input = {.files = files,
                                       .encoding = settings_encoding(settings, "encoding"),
                                       .row_limit = binding_row_limit(binding),
                                       .trailer.newline = STR_BLANK,
                                       .unites_columns = settings_boolean(settings, "union")}};
    RecordInput *input = &reading->input;
    if (text_format_states(settings, "filename_column"))
        input->filename_column = settings_string(settings, "filename_column");
    if (settings_has(settings, "ignore_line_end"))
        reading->short_rows =
            settings_boolean(settings, "ignore_line_end") ? SHORT_ROWS_PADDED : SHORT_ROWS_SKIPPED;
    TRY(settings_blame(
        settings, "max_rejects",
        reject_limit_parse(settings_string(settings, "max_rejects"), &input->reject_limit, err), err));
    TRY(read_newline(settings, &input->trailer.newline, err));
    TRY(read_count(settings, "skip_lines", &reading->skipped_lines, err));
    TRY(read_count(settings, "skip_trailer", &input->trailer.line_count, err));
    return read_type(binding, reading, err);
}

static Status bind_delimited(const Binding *binding, TextReading *reading, Error *err) {
    const Settings *settings = binding->settings;
    DelimitedFormat *format = delimited_format_new(binding->task, binding->name);
    Dialect *dialect = &format->dialect;
    reading->input.format = &format->format;
    TRY(text_format_delimiter(settings, &dialect->delimiter, err));
    if (reading->dictionary && reading->dictionary->delimiter.len)
        dialect->delimiter = reading->dictionary->delimiter;
    dialect->newline = reading->input.trailer.newline;
    dialect->ignores_quotes = settings_boolean(settings, "ignore_quotes");
    if (dialect->newline.len && str_equal(dialect->newline, dialect->delimiter))
        return settings_fail(settings, "newline", err, "newline and delimiter are the same character");
    if (settings_has(settings, "skip_lines")) format->skipped_lines = reading->skipped_lines;
    format->dictionary = reading->dictionary;
    format->ignores_header = reading->type == IGNORE_COLUMN_HEADERS;
    format->short_rows = reading->short_rows;
    format->drops_surplus = settings_boolean(settings, "ignore_extra_columns");
    return OK;
}

static Status choose_format(const Binding *binding, TextReading *reading, Error *err) {
    RecordInput *input = &reading->input;
    Arena *arena = &binding->task->arena;
    if (reading->type == DBF) {
        if (reading->skipped_lines || input->trailer.line_count)
            return settings_fail(binding->settings, "file_type", err, "a DBF table has no lines to skip");
        input->format = dbf_format_new(input->encoding.name != NULL, arena);
    } else if (reading->dictionary && reading->dictionary->is_fixed) {
        input->format = fixed_width_format_new(
            &(FixedWidthOptions){*reading->dictionary, input->trailer.newline, reading->skipped_lines,
                                 input->trailer.line_count, reading->type == IGNORE_COLUMN_HEADERS,
                                 reading->short_rows},
            arena);
    } else {
        TRY(bind_delimited(binding, reading, err));
    }
    input->files->needs_exact_bytes |= input->format->reads_bytes;
    return OK;
}

Status text_input_bind(const Binding *binding, FileSet *files, Flow **flow, Error *err) {
    TextReading reading;
    TRY(read_common(binding, files, &reading, err));
    files->needs_exact_bytes = task_encoding(binding->task, reading.input.encoding).is_wide;
    if (reading.dictionary && !reading.dictionary->columns.count) {
        *flow = flow_new_unknown(binding->task, binding->name);
        return OK;
    }
    if (reading.type == JSONL) {
        if (reading.input.trailer.newline.len)
            return settings_fail(binding->settings, "newline", err, "JSON Lines takes no other newline");
        return json_lines_reader_new(binding->task, binding->name, reading.input, reading.skipped_lines, flow,
                                     err);
    }
    TRY(choose_format(binding, &reading, err));
    return record_reader_new(binding->task, binding->name, &reading.input, flow, err);
}

bool text_input_handles_unicode(const Settings *settings) {
    return settings_choice(settings, "file_type") == JSONL;
}
