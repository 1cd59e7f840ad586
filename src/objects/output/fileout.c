#include "io/real_path.h"
#include "objects/file_report.h"
#include "objects/remote_delivery.h"
#include "objects/text_format.h"

static const Attribute attributes[] = {
    {"filename", AS_STRING,
     "The file to write; \"-\" is standard output. A local name without an extension gets .txt. "
     "An ftp, ftps or sftp URL delivers the file to a server.",
     IS_REQUIRED | IS_PATH},
    {.includes = text_format_attributes},
    {.includes = text_file_attributes},
    {.includes = file_report_attributes},
    {.includes = remote_login_attributes},
    {0},
};

typedef struct {
    Flow flow;
    RowWriter *writer;
    TextTarget target;
    Staging report;
} Fileout;

static Status run(Flow *self, Error *err) {
    Fileout *output = (Fileout *)self;
    ByteSink *sink;
    if (output->target.staging.elsewhere) remote_delivery_begin(self->task, &output->target.staging);
    TRY(text_file_open(self->task, output->target, output->writer, &sink, err));
    TRY(text_output_pull(self, self->input, output->writer, sink, err));
    TRY(text_file_finish(output->writer, sink, err));
    WrittenFile written = {output->target.staging.name, self->row_count};
    return file_report_write(self->task, output->report, &written, 1, err);
}

static Status name_file(const Binding *binding, Staging *staging, Error *err) {
    const char *spelling = settings_string(binding->settings, "filename");
    if (path_is_url(spelling)) return remote_delivery_bind(binding, "filename", staging, err);
    TRY(settings_blame(binding->settings, "filename",
                       text_format_name_file(binding->task, spelling, ".txt", staging, err), err));
    binding->task->writes_stdout = !staging->path;
    return OK;
}

static bool are_one_file(const char *path, const char *other, Arena *arena) {
    if (!path || !other) return false;
    path = real_path(path, arena);
    other = real_path(other, arena);
    return path && other && strcmp(path, other) == 0;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    Fileout *output = FLOW_NEW(Fileout, binding->task, &class, binding->name, binding->input);
    *flow = &output->flow;
    output->flow.verb = "written";
    output->target = text_format_target(settings);
    TRY(name_file(binding, &output->target.staging, err));
    TRY(file_report_bind(binding, &output->report, err));
    if (are_one_file(output->target.staging.path, output->report.path, &binding->task->arena))
        return settings_fail(settings, "reportfile", err, "reportfile names the output's own file");
    return text_format_bind(binding, true, &output->writer, err);
}

const ObjectType output_fileout = {"fileout", "Writes one text file, whole or not at all.", attributes, bind,
                                   .handles_unicode = text_format_handles_unicode};
