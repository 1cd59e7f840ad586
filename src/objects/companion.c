#include "objects/companion.h"

#include "io/file_source.h"

Status companion_read(const Binding *binding, const char *name, const char **path, Str *bytes, Error *err) {
    Task *task = binding->task;
    TRY(task_resolve_path(task, name, true, path, err));
    if (*path) return file_read_all(*path, LONGEST_VALUE_BYTES, &task->arena, bytes, err);
    if (task->session->mode != MODE_CHECK)
        return fail(err, "cannot open %s: No such file or directory", name);
    task_warn(task, binding->name, "its columns are not checked: there is no %s yet", name);
    return OK;
}

static void release_script(void *script) {
    script_free(script);
}

Status companion_parse(Task *task, const char *name, Str bytes, Parameters *parameters, const Script **parsed,
                       Error *err) {
    Script *script = task_alloc(task, sizeof *script);
    task_defer(task, release_script, script);
    *parsed = script;
    return script_parse_companion(script, name, bytes, parameters, err);
}

Status companion_resolve(Task *task, const Script *script, const ScriptObject *object,
                         const Parameters *parameters, const Attribute *table, const Settings **settings,
                         Error *err) {
    Resolver resolver = {script, parameters, &task->arena, task, object->name, task->session->ignore_unknown};
    *settings = settings_resolve(&resolver, object->body, table);
    if (resolver.is_uncertain) *settings = NULL;
    return resolver_first_problem(&resolver, err);
}
