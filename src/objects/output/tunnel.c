#include "objects/text_format.h"
#include "ops/project.h"

static const Attribute entry_attributes[] = {
    {"name", AS_STRING, "The column. Any other key beside this one is ignored.",
     IS_REQUIRED | IS_UNNAMED | IGNORES_OTHER_KEYS},
    {0},
};

static const Attribute attributes[] = {
    {"dimensions", AS_OBJECTS, "The columns that come first.", .members = entry_attributes},
    {"summary", AS_OBJECTS, "The columns that follow. They are not totalled.", .members = entry_attributes},
    {"info", AS_OBJECTS, "The columns that come last. If no role lists any, all are written.",
     .members = entry_attributes},
    {"filename", AS_STRING,
     "The file to write; \"-\" is standard output. A name without an extension gets .txt.", IS_PATH,
     .fallback = "-"},
    {0},
};

typedef struct {
    Flow flow;
    RowWriter *writer;
    TextTarget target;
} Tunnel;

static Status run(Flow *self, Error *err) {
    const Tunnel *output = (Tunnel *)self;
    return text_output_write(self, output->target, output->writer, err);
}

static Status use_role(const Binding *binding, const char *role, Indexes *columns, Error *err) {
    for (size_t i = 0, column; i < settings_count(binding->settings, role); i++) {
        const char *name = settings_string(settings_item(binding->settings, role, i)->object, "name");
        TRY(settings_blame(binding->settings, role, flow_use_column(binding->input, name, &column, err),
                           err));
        LIST_PUSH(&binding->task->arena, *columns, column);
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    Indexes columns = {0};
    for (const Attribute *role = attributes; role->members; role++)
        TRY(use_role(binding, role->name, &columns, err));
    Binding narrowed = *binding;
    if (columns.count) narrowed.input = project_new(binding->input, binding->input->name);
    for (size_t i = 0; i < columns.count; i++)
        flow_pass_column(narrowed.input, binding->input, columns.items[i], NULL);
    TRY(binding_output_columns(&narrowed, &columns, err));

    Tunnel *output = FLOW_NEW(Tunnel, binding->task, &class, binding->name, narrowed.input);
    *flow = &output->flow;
    output->flow.verb = "written";
    output->writer = delimited_writer_new(narrowed.input, columns, delimited_style_default(), true);
    TRY(settings_blame(settings, "filename",
                       text_format_name_file(binding->task, settings_string(settings, "filename"), ".txt",
                                             &output->target.staging, err),
                       err));
    binding->task->writes_stdout = !output->target.staging.path;
    return OK;
}

const ObjectType output_tunnel = {
    "tunnel", "Ends a tunnel script: writes its dimensions, summaries and info fields as tab-delimited text.",
    attributes, bind};
