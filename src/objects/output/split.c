#include "ops/split.h"
#include "io/compression.h"
#include "io/fence.h"
#include "io/real_path.h"
#include "objects/file_report.h"
#include "objects/text_format.h"

static const Attribute attributes[] = {
    {"filename_column", AS_STRING, "The column whose value names each row's file.", IS_REQUIRED},
    {"filename_prefix", AS_STRING,
     "Goes before the value, and may hold a directory. A value that leads out of that directory fails the "
     "task.",
     IS_PATH, .fallback = ""},
    {"filename_extension", AS_STRING, "Goes after the value, so it includes its dot.", IS_PATH,
     .fallback = ""},
    {.includes = file_report_attributes},
    {.includes = text_format_attributes},
    {.includes = text_file_attributes},
    {0},
};

typedef struct {
    Flow flow;
    SplitPlan plan;
    const char *prefix, *extension;
    Staging report;
    const char *report_path; /* real; NULL if there is none */
} SplitOutput;

/* What follows the prefix's directory, as a normal path. */
static const char *relative_path(const SplitOutput *output, const char *name, Arena *arena) {
    char *relative =
        (char *)arena_copy(arena, str_of(name + (path_name(output->prefix) - output->prefix))).ptr;
    for (char *at = relative; (at = strchr(at, '\\'));) *at = '/';
    return path_normalize(relative + (output->prefix[0] ? strspn(relative, "/") : 0), arena);
}

static Status name_file(const void *context, Str value, Arena *arena, SplitFile *file, Error *err) {
    const SplitOutput *output = context;
    const char *home = output->plan.directory;
    if (memchr(value.ptr, '\0', value.len)) return fail(err, "a value with a NUL byte cannot name a file");
    file->name =
        arena_printf(arena, "%s%.*s%s", output->prefix, (int)value.len, value.ptr, output->extension);
    if (!file->name[0])
        return fail(err, "a blank value gives no file name; a filename_prefix or filename_extension would");
    const char *own_name = path_name(file->name), *relative = relative_path(output, file->name, arena);
    if (!own_name[0] || str_in_keywords(str_of(own_name), ".|.."))
        return fail(err, "the value \"%.*s\" gives \"%s\", which names a directory, not a file",
                    STR_SHOWN(value), file->name);
    /* A link that stands for the file itself was put there for it; one to a directory is open to
     * any value. */
    const char *path = path_join(home, relative, arena),
               *directory = strchr(relative, '/') ? real_path(path_directory(path, arena), arena) : home;
    if (relative[0] == '/' || strncmp(relative, "../", 3) == 0 || !directory ||
        !real_path_is_within(directory, home))
        return fail(err, "the value \"%.*s\" leads outside the directory %s", STR_SHOWN(value), home);
    file->path = real_path(path, arena);
    if (!file->path) return fail(err, "the value \"%.*s\" gives a path that leads nowhere", STR_SHOWN(value));
    if (output->report_path && strcmp(file->path, output->report_path) == 0)
        return fail(err, "the value \"%.*s\" names the reportfile", STR_SHOWN(value));
    if (task_has_staged(output->flow.task, file->path))
        return fail(err, "the value \"%.*s\" names the dictfile", STR_SHOWN(value));
    return fence_check(file->path, file->name, err);
}

static Status run(Flow *self, Error *err) {
    SplitOutput *output = (SplitOutput *)self;
    SplitFiles files;
    TRY(split_write(self, &output->plan, &files, err));
    WrittenFile *written = ARENA_ARRAY(&self->task->arena, WrittenFile, files.count);
    for (size_t i = 0; i < files.count; i++)
        written[i] = (WrittenFile){files.items[i].name, files.items[i].row_count};
    return file_report_write(self->task, output->report, written, files.count, err);
}

static Status find_directory(Task *task, const char *prefix, const char **directory, Error *err) {
    const char *spelling = arena_copy(&task->arena, str_between(prefix, path_name(prefix))).ptr;
    if (strstr(spelling, "://")) return fail(err, "split writes local files only");
    TRY(task_resolve_path(task, spelling[0] ? spelling : ".", false, directory, err));
    *directory = real_path(*directory, &task->arena);
    return *directory ? OK : fail(err, "the directory %s leads nowhere", spelling);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    SplitOutput *output = FLOW_NEW(SplitOutput, binding->task, &class, binding->name, binding->input);
    SplitPlan *plan = &output->plan;
    *flow = &output->flow;
    output->flow.verb = "written";
    output->prefix = settings_string(settings, "filename_prefix");
    output->extension = settings_string(settings, "filename_extension");
    *plan = (SplitPlan){.name_file = name_file, .context = output, .target = text_format_target(settings)};
    plan->compresses = compression_of_name(output->extension) != NULL;
    TRY(binding_use_column(binding, "filename_column", binding->input, &plan->column, err));
    TRY(settings_blame(settings, "filename_prefix",
                       find_directory(binding->task, output->prefix, &plan->directory, err), err));
    TRY(file_report_bind(binding, &output->report, err));
    if (output->report.path) output->report_path = real_path(output->report.path, &binding->task->arena);
    return text_format_bind(binding, true, &plan->writer, err);
}

const ObjectType output_split = {
    "split", "Writes a text file for each value of a column. They appear together, or not at all.",
    attributes, bind, .handles_unicode = text_format_handles_unicode};
