#include "objects/text_format.h"

static const Attribute attributes[] = {
    {"filename", AS_STRING,
     "The file to write; \"-\" is standard output. A name without an extension gets .txt.",
     IS_REQUIRED | IS_PATH},
    {.includes = text_format_attributes},
    {.includes = text_file_attributes},
    {0},
};

typedef struct {
    Flow flow;
    RowWriter *writer;
    TextTarget target;
} Fileout;

static Status run(Flow *self, Error *err) {
    Fileout *output = (Fileout *)self;
    ByteSink *sink;
    TRY(text_file_open(self->task, output->target, output->writer, &sink, err));
    TRY(text_output_pull(self, self->input, output->writer, sink, err));
    return text_file_finish(output->writer, sink, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    Fileout *output = FLOW_NEW(Fileout, binding->task, &class, binding->name, binding->input);
    *flow = &output->flow;
    output->flow.verb = "written";
    output->target = text_format_target(settings);
    TRY(settings_blame(settings, "filename",
                       text_format_name_file(binding->task, settings_string(settings, "filename"), ".txt",
                                             &output->target.staging, err),
                       err));
    binding->task->writes_stdout = !output->target.staging.path;
    return text_format_bind(binding, true, &output->writer, err);
}

const ObjectType output_fileout = {"fileout", "Writes one text file, whole or not at all.", attributes, bind};
