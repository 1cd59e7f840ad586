#include "objects/build_description.h"
#include "objects/calc_definitions.h"
#include "objects/column_shaping.h"
#include "objects/dirty_cells.h"
#include "objects/text_format.h"
#include "ops/filter.h"

static const Attribute attributes[] = {
    {.includes = build_description_attributes},
    {"description", AS_STRING, "A file that holds these attributes. Those on this object win.", IS_PATH},
    {"defines", AS_STRINGS, "Values for that file's parameters, as \"name=value\"."},
    {"builder", AS_STRING, "Changes nothing: there is no separate Builder program."},
    {"builtin", AS_BOOLEAN, "Changes nothing."},
    {0},
};

static Binding binding_for(const BuildDescription *description, const char *attribute) {
    Binding binding = *description->binding;
    binding.settings = build_description_settings(description, attribute);
    return binding;
}

static Status prepare_rows(const BuildDescription *description, Flow **rows, Error *err) {
    const Binding first = binding_for(description, "first"), calcs = binding_for(description, "calcs");
    const Settings *aliases = build_description_settings(description, "aliases");
    if (binding_row_limit(&first) != SIZE_MAX)
        *rows = limit_new(*rows, first.name, binding_row_limit(&first));
    if (settings_count(aliases, "aliases"))
        TRY(settings_blame(
            aliases, "aliases",
            column_shaping_alias(first.name, settings_strings(aliases, "aliases"), NULL, rows, err), err));
    return settings_count(calcs.settings, "calcs") ? calc_definitions_bind(&calcs, NULL, rows, err) : OK;
}

static Status name_files(const BuildDescription *description, ModelBuild *build, Error *err) {
    Task *task = description->binding->task;
    const Settings *output = build_description_settings(description, "output"),
                   *journal = build_description_settings(description, "journal");
    if (!text_format_states(output, "output"))
        return settings_fail(output, "output", err, "the attribute output is required");
    TRY(settings_blame(
        output, "output",
        text_format_name_file(task, settings_string(output, "output"), ".mdl", &build->staging, err), err));
    task->writes_stdout = !build->staging.path;
    const char *name = settings_string(journal, "journal");
    return name[0] ? settings_blame(journal, "journal",
                                    task_resolve_path(task, name, false, &build->journal_path, err), err)
                   : OK;
}

static Status refuse_unsupported(const BuildDescription *description, Error *err) {
    const Settings *own = description->binding->settings,
                   *password = build_description_settings(description, "password");
    if (text_format_states(password, "password"))
        return settings_fail(
            password, "password", err,
            "a Model cannot be locked with a password; protect the file with its permissions");
    size_t way;
    TRY(settings_one_of(own, "columns|remove_columns", false, &way, err));
    return way == NOT_FOUND ? OK
                            : settings_fail(own, way ? "remove_columns" : "columns", err,
                                            "a Model holds just the columns in dimensions, summary and info");
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    BuildDescription description;
    ModelBuild build = {0};
    Flow *rows = binding->input;
    TRY(build_description_open(binding, &description, err));
    if (description.is_unknown) {
        *flow = flow_new_unknown(binding->task, binding->name);
        return OK;
    }
    TRY(refuse_unsupported(&description, err));
    TRY(name_files(&description, &build, err));
    TRY(prepare_rows(&description, &rows, err));
    TRY(build_description_read(&description, rows, &build.model, err));
    build.info_conflict = (InfoConflict)settings_choice(
        build_description_settings(&description, "info_conflict"), "info_conflict");
    const Binding on_error = binding_for(&description, "on_error");
    void *trial;
    TRY(settings_blame(build_description_settings(&description, "dates"), "dates",
                       model_build_trial_new(&build, rows, &trial, err), err));
    TRY(dirty_cells_bind(&on_error, model_build_try, trial, &rows, err));
    return model_build_new(binding->name, rows, &build, flow, err);
}

const ObjectType output_builder = {
    "builder", "Builds a Model: Dimensions, Summaries and Info Fields, and on request indexed detail rows.",
    attributes, bind, .handles_unicode = object_always_unicode};
