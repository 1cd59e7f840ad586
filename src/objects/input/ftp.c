#include "flow/table.h"
#include "objects/local_files.h"
#include "objects/remote_files.h"
#include "objects/text_input.h"

enum { BINARY, ASCII };

static const Attribute attributes[] = {
    {.includes = remote_place_attributes},
    /* These come before filein's rows of the same names, since here they are no local paths. */
    {"filename", AS_STRINGS, "The file to read, spelt exactly as the server has it."},
    {"filenames", AS_STRINGS, "Several files, read in this order."},
    {"starname", AS_STRINGS,
     "A pattern of * and ? for files in one directory. It ignores case; matches are read in order of name."},
    {"starnames", AS_STRINGS, "Several patterns."},
    {.includes = file_naming_attributes},
    {"list", AS_BOOLEAN, "Gives the files' names, in the column Filename, and not their contents.",
     .fallback = "false"},
    {"mode", AS_CHOICE,
     "For FTP: ascii has the server translate text, as a mainframe must. Any line ends are read in "
     "either mode.",
     .choices = "binary, ascii", .fallback = "binary"},
    {.includes = text_input_attributes},
    {0},
};

static Flow *list_files(const Binding *binding, const RemoteFiles *files) {
    Table table = {.row_count = MIN(files->found.count, binding_row_limit(binding)), .column_count = 1};
    for (size_t i = 0; i < table.row_count; i++)
        LIST_PUSH(&binding->task->arena, table.cells, str_of(files->found.items[i].spelling));
    Flow *flow = table_flow_new(binding->task, binding->name, table);
    flow_add_cell_column(flow, "Filename");
    return flow;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    bool lists = settings_boolean(settings, "list");
    RemoteFiles *files;
    TRY(remote_files_bind(binding, lists, &files, err));
    if (lists) {
        *flow = list_files(binding, files);
        return OK;
    }
    files->prefers_ascii = settings_choice(settings, "mode") == ASCII;
    return text_input_bind(binding, &files->files, flow, err);
}

const ObjectType input_ftp = {"ftp",
                              "Reads files on an FTP, SFTP or HTTPS server, one after another, as one flow.",
                              attributes,
                              bind,
                              .counts_first = true,
                              .handles_unicode = text_input_handles_unicode};
