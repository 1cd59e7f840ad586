#include "format/xml_reader.h"
#include "objects/local_files.h"

static const Attribute column_attributes[] = {
    {"name", AS_STRING, "The column's name.", IS_REQUIRED | IS_UNNAMED},
    {"match", AS_STRING, "An XPath from the row's node to one node or value. By default the name.",
     .aliases = "value|xpath"},
    {0},
};

static const Attribute namespace_attributes[] = {
    {"prefix", AS_STRING, "The prefix that the paths use, or \"prefix=uri\".", IS_REQUIRED | IS_UNNAMED},
    {"uri", AS_STRING, "The namespace that it stands for."},
    {0},
};

static const Attribute attributes[] = {
    {.includes = file_naming_attributes},
    {"match", AS_STRING, "An XPath 1.0 expression. Each node that it selects is a row.", IS_REQUIRED},
    {"columns", AS_OBJECTS, "A name and a path for each column. A plain string is both.", IS_REQUIRED,
     .members = column_attributes},
    {"namespaces", AS_OBJECTS, "Prefixes for the paths, beside those that the root element declares.",
     .members = namespace_attributes},
    {"warn_on_empty", AS_BOOLEAN, "Warns if match selects nothing in a file.", .fallback = "true"},
    {0},
};

/* XPath has no escapes, so data with a quote in it could leave its literal. */
static Status read_path(const Settings *settings, const char *attribute, const char **path, Error *err) {
    const Filled *stated = &settings_get(settings, attribute)->filled;
    *path = stated->text.ptr;
    char quote = 0;
    for (size_t i = 0; i < stated->text.len; i++) {
        const char c = stated->text.ptr[i];
        if (quote ? c != quote : !is_one_of(c, "'\"")) continue;
        if (quote && filled_is_data(stated, i) &&
            !filled_is_data(stated, (size_t)((const char *)memrchr(*path, quote, i) - *path)))
            return settings_fail(
                settings, attribute, err,
                "a parameter value from data holds a %c, which would end its literal in the path", c);
        quote = quote ? '\0' : c;
    }
    return OK;
}

static Status read_namespace(const Settings *entry, XmlInput *input, Error *err) {
    Str uri = str_of(settings_string(entry, "prefix")), prefix = str_trim_spaces(str_take_until(&uri, '='));
    if (settings_has(entry, "uri")) uri = str_of(settings_string(entry, "uri"));
    if (!prefix.len || !uri.len)
        return settings_fail(entry, NULL, err,
                             "a namespace needs a prefix and a URI, as in \"d=urn:orders\"");
    LIST_PUSH(entry->arena, input->namespaces,
              (XmlNamespace){arena_copy(entry->arena, prefix).ptr,
                             arena_copy(entry->arena, str_trim_spaces(uri)).ptr});
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    XmlInput input = {.encoding = settings_encoding(settings, "encoding"),
                      .row_limit = binding_row_limit(binding),
                      .warns_if_empty = settings_boolean(settings, "warn_on_empty")};
    TRY(read_path(settings, "match", &input.row_path, err));
    for (size_t i = 0; i < settings_count(settings, "columns"); i++) {
        const Settings *entry = settings_item(settings, "columns", i)->object;
        XmlColumn column = {settings_string(entry, "name")};
        if (!column.name[0]) return settings_fail(entry, NULL, err, "a column needs a name");
        TRY(read_path(entry, settings_has(entry, "match") ? "match" : "name", &column.path, err));
        LIST_PUSH(settings->arena, input.columns, column);
    }
    if (!input.columns.count) return settings_fail(settings, "columns", err, "columns lists none");
    for (size_t i = 0; i < settings_count(settings, "namespaces"); i++)
        TRY(read_namespace(settings_item(settings, "namespaces", i)->object, &input, err));
    LocalFiles *files;
    TRY(local_files_bind(binding, ".xml", &files, err));
    input.files = &files->files;
    return xml_reader_new(binding->task, binding->name, &input, flow, err);
}

const ObjectType input_xml = {"xml",
                              "Reads rows out of XML documents, by XPath.",
                              attributes,
                              bind,
                              .counts_first = true,
                              .handles_unicode = object_always_unicode};
