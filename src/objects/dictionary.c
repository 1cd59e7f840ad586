#include "objects/dictionary.h"

#include "objects/companion.h"
#include "objects/text_format.h"

enum { VARIABLE, FIXED };

static const Attribute column_attributes[] = {
    {"name", AS_STRING, "The column's name.", IS_REQUIRED | IS_UNNAMED},
    {"start", AS_INTEGER, "Its first position, counted from 1. By default the one after the column before."},
    {"end", AS_INTEGER, "Its last position."},
    {"length", AS_INTEGER, "How many positions it takes; 1 if neither this nor end is given.",
     .aliases = "width"},
    {"trim", AS_BOOLEAN, "Removes spaces at both ends. By default as the dictionary says."},
    {"type", AS_STRING, "Changes nothing here: values stay text."},
    {0},
};

const Attribute dictionary_attributes[] = {
    {"type", AS_CHOICE,
     "Delimited fields, or fields at positions. By default fixed if a position or record_size is given.",
     .aliases = "dict_type", .choices = "variable, fixed"},
    {"columns", AS_OBJECTS, "The file's columns; a plain string is a name.", IS_REQUIRED,
     .members = column_attributes},
    {"delimiter", AS_STRING,
     "The character between fields. By default the reading or writing object's, else a tab."},
    {"record_size", AS_INTEGER, "Records have this many bytes and no line ends, and positions count bytes."},
    {"encoding", AS_ENCODING, "The file's encoding, unless the object that reads or writes it states one.",
     .fallback = "auto"},
    {"trim", AS_BOOLEAN, "Removes spaces at both ends of each value.", .fallback = "true"},
    {"strict_quotes", AS_BOOLEAN, "Changes nothing: a quoted delimiter is always data."},
    {0},
};

static bool has_position(const Settings *column) {
    return settings_has(column, "start") || settings_has(column, "end") || settings_has(column, "length");
}

static Status read_position(const Settings *column, size_t previous_end, size_t limit, DictionaryColumn *read,
                            Error *err) {
    static const char *const names[] = {"start", "end", "length"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((uint64_t)settings_integer(column, names[i], 1) - 1 >= LONGEST_VALUE_BYTES)
            return settings_fail(column, names[i], err,
                                 "%s must be at least 1, and within a record of 64 MiB", names[i]);
    const int64_t start = settings_integer(column, "start", (int64_t)previous_end + 1);
    const int64_t end = settings_integer(column, "end", start + settings_integer(column, "length", 1) - 1);
    if (end < start)
        return settings_fail(column, "end", err, "the column \"%s\" ends before it starts", read->name);
    if (settings_integer(column, "length", end - start + 1) != end - start + 1)
        return settings_fail(column, "length", err, "the end and the length of the column \"%s\" disagree",
                             read->name);
    if ((size_t)end > limit)
        return settings_fail(column, NULL, err, "the column \"%s\" ends past the record's %zu bytes",
                             read->name, limit);
    read->start = (size_t)start - 1;
    read->len = (size_t)(end - start + 1);
    return OK;
}

static Status read_settings(const Settings *settings, Dictionary *dictionary, Error *err) {
    const size_t count = settings_count(settings, "columns");
    *dictionary = (Dictionary){.record_bytes = (size_t)settings_integer(settings, "record_size", 0),
                               .delimiter = STR_BLANK,
                               .encoding = settings_encoding(settings, "encoding")};
    TRY(text_format_delimiter(settings, &dictionary->delimiter, err));
    if (!count) return settings_fail(settings, "columns", err, "a dictionary needs at least one column");
    if (dictionary->record_bytes > LONGEST_VALUE_BYTES)
        return settings_fail(settings, "record_size", err,
                             "record_size must be positive, and at most 64 MiB");
    bool has_positions = dictionary->record_bytes > 0;
    for (size_t i = 0; i < count; i++)
        has_positions |= has_position(settings_item(settings, "columns", i)->object);
    dictionary->is_fixed = settings_integer(settings, "type", has_positions ? FIXED : VARIABLE) == FIXED;
    if (has_positions && !dictionary->is_fixed)
        return settings_fail(settings, "type", err,
                             "a variable dictionary takes neither positions nor record_size");
    for (size_t i = 0, end = 0; i < count; i++) {
        const Settings *column = settings_item(settings, "columns", i)->object;
        Str name = str_trim_spaces(str_of(settings_string(column, "name")));
        if (!name.len) return settings_fail(settings, "columns", err, "column %zu has no name", i + 1);
        DictionaryColumn read = {arena_copy(settings->arena, name).ptr,
                                 .keeps_spaces =
                                     !settings_integer(column, "trim", settings_boolean(settings, "trim"))};
        if (dictionary->is_fixed)
            TRY(read_position(column, end,
                              dictionary->record_bytes ? dictionary->record_bytes : LONGEST_VALUE_BYTES,
                              &read, err));
        end = read.start + read.len;
        LIST_PUSH(settings->arena, dictionary->columns, read);
    }
    return OK;
}

static Status read_object(const Binding *binding, const Script *script, const ScriptObject *object,
                          Dictionary *dictionary, Error *err) {
    const Settings *settings;
    TRY(companion_resolve(binding->task, script, object, binding->host->parameters, dictionary_attributes,
                          &settings, err));
    *dictionary = (Dictionary){.delimiter = STR_BLANK};
    return settings ? read_settings(settings, dictionary, err) : OK;
}

Status dictionary_of_object(const Binding *binding, Dictionary *dictionary, Error *err) {
    const Script *script = binding->host->script;
    const char *name = settings_string(binding->settings, "dictobj");
    const ScriptObject *object = script_find(script, "DICT", name);
    if (object) return read_object(binding, script, object, dictionary, err);
    script_explain_missing(script, "DICT", name, err);
    return settings_blame(binding->settings, "dictobj", FAILED, err);
}

Encoding dictionary_object_encoding(const Settings *settings) {
    const char *name = settings_string(settings, "dictobj");
    const ScriptObject *object = name ? script_find(settings->script, "DICT", name) : NULL;
    const Node *stated = object ? node_member(object->body, "encoding") : NULL;
    Encoding encoding;
    Error ignored; /* binding reports it */
    bool is_stated =
        stated && stated->kind != NODE_BLOCK && encoding_find(stated->text.ptr, &encoding, &ignored) == OK;
    return is_stated ? encoding : (Encoding){.signature = STR_BLANK};
}

static Status read_script(const Binding *binding, const char *name, Str bytes, Dictionary *dictionary,
                          Error *err) {
    const Script *script;
    TRY(companion_parse(binding->task, name, bytes, NULL, &script, err));
    const ScriptObject *object = NULL;
    size_t count = 0;
    for (size_t i = 0; i < script->objects.count; i++)
        if (strcmp(script->objects.items[i]->type, "DICT") == 0) object = script->objects.items[i], count++;
    if (count != 1) return fail(err, "%s must hold exactly one DICT object, not %zu", name, count);
    return read_object(binding, script, object, dictionary, err);
}

static Status read_file(const Binding *binding, const char *name, Dictionary *dictionary, Error *err) {
    Task *task = binding->task;
    const char *path;
    Str bytes, text;
    Encoding encoding = {0};
    *dictionary = (Dictionary){.delimiter = STR_BLANK};
    TRY(companion_read(binding, name, &path, &bytes, err));
    if (!path) return OK;
    text = str_skip(bytes, encoding_of_signature(bytes, &encoding));
    TRY(encoding_decode(encoding, text, name, &task->arena, &text, err));
    if (!dictionary_is_original(text)) return read_script(binding, name, bytes, dictionary, err);
    TRY(dictionary_original_encoding(text, &task->arena, &encoding, err));
    TRY(task_read_text_file(task, name, encoding, &text, err));
    return dictionary_parse_original(binding, name, text, dictionary, err);
}

Status dictionary_of_file(const Binding *binding, Dictionary *dictionary, Error *err) {
    return settings_blame(binding->settings, "dictfile",
                          read_file(binding, settings_string(binding->settings, "dictfile"), dictionary, err),
                          err);
}

static void print_string(const char *before, Str text, Buffer *out) {
    static const char escaped[] = "\"\\\t\n\r", letters[] = "\"\\tnr";
    buffer_printf(out, "%s\"", before);
    for (const char *c = text.ptr; c < str_end(text); c++) {
        if (is_one_of(*c, escaped))
            buffer_printf(out, "\\%c", letters[strchr(escaped, *c) - escaped]);
        else
            buffer_add_char(out, *c);
    }
    buffer_add_char(out, '"');
}

void dictionary_print(const Dictionary *dictionary, bool is_utf8, Buffer *out) {
    buffer_printf(out, "version \"1\";\n%s\nobject 'DICT' \"Dictionary\" {\n    type = \"%s\"",
                  is_utf8 ? "charset 1208;\n" : "", dictionary->is_fixed ? "fixed" : "variable");
    if (!dictionary->is_fixed) print_string(",\n    delimiter = ", dictionary->delimiter, out);
    if (dictionary->record_bytes) buffer_printf(out, ",\n    record_size = %zu", dictionary->record_bytes);
    if (dictionary->encoding.name) print_string(",\n    encoding = ", str_of(dictionary->encoding.name), out);
    buffer_printf(out, ",\n    columns = {");
    for (size_t i = 0; i < dictionary->columns.count; i++) {
        const DictionaryColumn *column = &dictionary->columns.items[i];
        print_string(i ? ",\n        { name = " : "\n        { name = ", str_of(column->name), out);
        if (dictionary->is_fixed)
            buffer_printf(out, ", start = %zu, end = %zu", column->start + 1, column->start + column->len);
        buffer_printf(out, "%s }", column->keeps_spaces ? ", trim = \"false\"" : "");
    }
    buffer_printf(out, "\n    }\n};\n");
}
