#include "objects/model_sources.h"

#include "format/delimited.h"
#include "format/record_reader.h"
#include "objects/companion.h"
#include "objects/local_files.h"

enum { MODEL, MODELS, DIVEPLAN, MODEL_LIST_INPUT };

const Attribute model_source_attributes[] = {
    {"model", AS_STRING, "The Model to read. A name without an extension is also tried with .mdl.", IS_PATH},
    {"models", AS_STRINGS,
     "Several Models, read one after another. A row is blank in the fields that its Model lacks.", IS_PATH},
    {"diveplan", AS_STRING, "A DivePlan, which names the Models.", IS_PATH},
    {"model_list_input", AS_STRING, "An object whose column \"filename\" lists the Models.", IS_LINK},
    {"lookup_model", AS_STRING, "A Lookup Model, whose Info Fields are added.", IS_PATH},
    {"require_files", AS_BOOLEAN, "Whether a missing Model, or an empty list, fails the task.",
     .fallback = "true"},
    {0},
};

static const Attribute lookup_attributes[] = {
    {"dimension", AS_STRING, "The Dimension whose values are in the file's first column.", IS_REQUIRED},
    {"file", AS_STRING, "A delimited file with a header. Its other columns become Info Fields.",
     IS_REQUIRED | IS_PATH},
    {0},
};

static const Attribute plan_attributes[] = {
    {"models", AS_STRINGS, "The Models.", IS_REQUIRED | IS_PATH, "model"},
    {"merge", AS_CHOICE, "With multilevel, a Summary comes only from the first Model that has it.",
     .fallback = "consolidated", .choices = "consolidated, multilevel"},
    {"aliases", AS_STRINGS, "Entries of the form \"old=new\", applied to each Model."},
    {"lookups", AS_OBJECTS, "Lookup files.", .members = lookup_attributes},
    {"lookup_model", AS_STRING, "A Lookup Model.", IS_PATH},
    {0},
};

typedef struct {
    Binding binding;       /* its settings name the files: the object's, or the plan's */
    const char *directory; /* of the plan, as the script spells it; else "" */
    ModelSources *sources;
    bool is_unknown; /* under `check`, a file is not there yet */
} Opener;

static const char missing_status[] = "Cannot open file";

static Status find_files(Opener *opener, const char *attribute, FileNames names, const char *extension,
                         LocalFiles **files, Error *err) {
    Arena *arena = &opener->binding.task->arena;
    const Names spellings = names.spellings;
    names.attribute = attribute;
    names.spellings = (Names){0};
    for (size_t i = 0; i < spellings.count; i++) {
        const char *name = spellings.items[i];
        const bool is_rooted = name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':');
        if (name[0])
            LIST_PUSH(arena, names.spellings,
                      is_rooted ? name : arena_printf(arena, "%s%s", opener->directory, name));
    }
    if (local_files_find(&opener->binding, &names, extension, files, err) != OK) {
        opener->sources->status = missing_status;
        return FAILED;
    }
    opener->is_unknown |= opener->binding.task->session->mode == MODE_CHECK && !(*files)->paths.count;
    return OK;
}

static FileNames one_name(const char *name, Arena *arena) {
    FileNames names = {0};
    LIST_PUSH(arena, names.spellings, name);
    return names;
}

/* With `is_lookup`, they are Lookup Models. */
static Status add_models(Opener *opener, const char *attribute, FileNames names, Names aliases,
                         bool is_lookup, Error *err) {
    ModelSources *sources = opener->sources;
    LocalFiles *files;
    TRY(find_files(opener, attribute, names, ".mdl", &files, err));
    for (size_t i = 0; i < files->paths.count; i++) {
        Model *model;
        const char *status = NULL;
        Status outcome = files->paths.items[i] ? model_open(opener->binding.task, files->paths.items[i],
                                                            files->files.names.items[i], &model, &status, err)
                                               : fail(err, "a Model cannot come from standard input");
        if (outcome != OK)
            sources->status = status;
        else
            outcome = is_lookup ? model_view_add_lookup_model(&sources->view, model, err)
                                : model_view_add(&sources->view, model, aliases, err);
        TRY(settings_blame(opener->binding.settings, attribute, outcome, err));
    }
    return OK;
}

static Status add_lookup_model(Opener *opener, Error *err) {
    const char *name = settings_string(opener->binding.settings, "lookup_model");
    if (!name || !name[0] || !opener->sources->view.parts.count) return OK;
    return add_models(opener, "lookup_model", one_name(name, &opener->binding.task->arena), (Names){0}, true,
                      err);
}

static Status add_lookup_file(Opener *opener, const Settings *lookup, Error *err) {
    Task *task = opener->binding.task;
    const char *name = settings_string(lookup, "file");
    LocalFiles *files;
    TRY(find_files(opener, "lookups", one_name(name, &task->arena), ".txt", &files, err));
    if (!files->paths.count) return OK;
    RecordInput input = {&files->files, &delimited_format_new(task, name)->format, .row_limit = SIZE_MAX};
    Flow *rows;
    TRY(reject_limit_parse("0", &input.reject_limit, err));
    TRY(record_reader_new(task, name, &input, &rows, err));
    rows->verb = NULL;
    return settings_blame(
        lookup, NULL,
        model_view_add_lookup_rows(&opener->sources->view, settings_string(lookup, "dimension"), rows, err),
        err);
}

static Status read_plan(Opener *opener, const char *name, const Settings **settings, Error *err) {
    const Binding *binding = &opener->binding;
    const char *path;
    Str bytes;
    const Script *script;
    opener->sources->status = missing_status;
    TRY(companion_read(binding, name, &path, &bytes, err));
    opener->sources->status = NULL;
    *settings = NULL;
    if (!path) return OK;
    const bool may_be_ours =
        memmem(bytes.ptr, bytes.len, "DPLN", 4) || encoding_of_signature(bytes, &(Encoding){0});
    if (may_be_ours) TRY(companion_parse(binding->task, name, bytes, NULL, &script, err));
    for (size_t i = 0; may_be_ours && i < script->objects.count; i++)
        if (strcmp(script->objects.items[i]->type, "DPLN") == 0)
            return companion_resolve(binding->task, script, script->objects.items[i],
                                     binding->host->parameters, plan_attributes, settings, err);
    opener->sources->status = "Unsupported Model format";
    return fail(err,
                "%s has no DPLN object. The vendor's DivePlan format is not published: list its Models in "
                "one, as in object 'DPLN' \"plan\" { models = { \"a.mdl\" } };",
                name);
}

static Status add_plan(Opener *outer, const char *name, Error *err) {
    ModelView *view = &outer->sources->view;
    Opener opener = *outer;
    const Settings *plan;
    TRY(read_plan(&opener, name, &plan, err));
    if (!plan) return OK;
    opener.binding.settings = plan;
    opener.directory = arena_copy(&view->task->arena, str_between(name, path_name(name))).ptr;
    view->is_multilevel = settings_choice(plan, "merge") == 1;
    TRY(add_models(&opener, "models", (FileNames){settings_strings(plan, "models")},
                   settings_strings(plan, "aliases"), false, err));
    for (size_t i = 0; i < settings_count(plan, "lookups") && view->parts.count; i++)
        TRY(add_lookup_file(&opener, settings_item(plan, "lookups", i)->object, err));
    TRY(add_lookup_model(&opener, err));
    outer->is_unknown = opener.is_unknown;
    return OK;
}

Status model_sources_open(const Binding *binding, ModelLevel level, ModelSources *sources, Error *err) {
    const Settings *settings = binding->settings;
    Opener opener = {*binding, "", sources};
    size_t way;
    *sources = (ModelSources){{binding->task, binding->name, level}};
    TRY(settings_one_of(settings, "model|models|diveplan|model_list_input", true, &way, err));
    const char *attribute = model_source_attributes[way].name;
    FileNames names = {0};
    if (way == MODEL || way == DIVEPLAN) sources->filename = settings_string(settings, attribute);
    if (way == MODEL) names = one_name(sources->filename, &binding->task->arena);
    if (way == MODELS) names.spellings = settings_strings(settings, attribute);
    if (way == MODEL_LIST_INPUT)
        TRY(settings_blame(
            settings, attribute,
            file_names_from_flow(settings_get(settings, attribute)->flow, "filename", &names, err), err));
    TRY(settings_blame(settings, attribute,
                       way == DIVEPLAN ? add_plan(&opener, sources->filename, err)
                                       : add_models(&opener, attribute, names, (Names){0}, false, err),
                       err));
    TRY(add_lookup_model(&opener, err));
    if (opener.is_unknown) sources->view.parts.count = 0;
    return OK;
}
