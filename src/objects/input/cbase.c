#include "objects/local_files.h"
#include "objects/spectre_query.h"
#include "store/spectre/cbases.h"
#include "store/spectre/input.h"

enum { CBASE, CPLAN, DIVE, STARNAME, CBASE_LIST_INPUT };

static const Attribute attributes[] = {
    {"cbase", AS_STRING,
     "The cBase to read, or a .cplan or .dive file. A name without an extension gets .cbase.",
     IS_PATH | IS_UNNAMED},
    {"cplan", AS_STRING, "A cPlan to dive on.", IS_PATH},
    {"dive", AS_STRING, "A dive file, whose last window is the result.", IS_PATH},
    {"starname", AS_STRING,
     "A pattern of * and ? for cBases in one directory. It ignores case; matches are read in order of name.",
     IS_PATH},
    {"cbase_list_input", AS_STRING, "An object whose column \"filename\" lists the cBases.", IS_LINK},
    {"require_files", AS_BOOLEAN,
     "Whether a missing cBase, or a pattern or list that yields none, fails the task.", .fallback = "true"},
    {"dimensions", AS_STRINGS,
     "Columns to group by. The result has a row for each combination, in their order."},
    {"other_columns", AS_STRINGS,
     "Columns or calcs to summarize for each group. Without dimensions they give one row of totals."},
    {"filter", AS_STRING,
     "A Spectre expression that keeps the records for which it is true, before any grouping."},
    {"filter_input", AS_STRING, "An object whose rows say which records to keep, by filter_columns.",
     IS_LINK},
    {"filter_columns", AS_STRINGS,
     "The string columns in which a record must equal some row of filter_input."},
    {"metadata", AS_BOOLEAN, "Gives a row of facts for each column of each cBase, in place of the data.",
     .fallback = "false"},
    {0},
};

static bool is_stated(const Settings *settings, const char *name) {
    const Setting *setting = settings_get(settings, name);
    return setting && (setting->is_list ? setting->items.count : str_trim_white(setting->filled.text).len);
}

static Status read_request(const Binding *binding, DiveRequest *request, Error *err) {
    const Settings *settings = binding->settings;
    *request =
        (DiveRequest){settings_strings(settings, "dimensions"), settings_strings(settings, "other_columns"),
                      .wanted_columns = settings_strings(settings, "filter_columns")};
    const bool has_input = is_stated(settings, "filter_input");
    if (is_stated(settings, "filter") && (has_input || request->wanted_columns.count))
        return settings_fail(settings, "filter", err, "filter cannot be used with %s",
                             has_input ? "filter_input" : "filter_columns");
    if (has_input != (request->wanted_columns.count > 0))
        return settings_fail(settings, has_input ? "filter_input" : "filter_columns", err,
                             "filter_input and filter_columns need each other");
    if (has_input) {
        Flow *wanted = settings_get(settings, "filter_input")->flow;
        TRY(binding_use_columns(binding, "filter_columns", wanted, &(Indexes){0}, err));
        request->wanted = spool_new(wanted, SIZE_MAX);
    }
    if (!is_stated(settings, "filter")) return OK;
    const Filled *text = &settings_get(settings, "filter")->filled;
    const Syntax *filter;
    TRY(settings_blame(settings, "filter", spectre_parse_filter(binding->task, text, &filter, err), err));
    LIST_PUSH(&binding->task->arena, request->filters, filter);
    return OK;
}

static Status open_cbases(const Binding *binding, size_t way, Cbases *cbases, Error *err) {
    const Settings *settings = binding->settings;
    FileNames names = {.are_patterns = way == STARNAME, .attribute = attributes[way].name};
    LocalFiles *files;
    if (way == CBASE_LIST_INPUT)
        TRY(file_names_from_flow(settings_get(settings, names.attribute)->flow, "filename", &names, err));
    else
        names.spellings = settings_strings(settings, names.attribute);
    TRY(local_files_find(binding, &names, ".cbase", &files, err));
    for (size_t i = 0; i < files->paths.count; i++) {
        Cbase *cbase;
        if (!files->paths.items[i]) return fail(err, "a cBase cannot be read from standard input");
        TRY(cbase_open(binding->task, files->paths.items[i], files->files.names.items[i], &cbase, err));
        LIST_PUSH(&binding->task->arena, *cbases, cbase);
    }
    return OK;
}

static Status bind_dive(const Binding *binding, const Tag *source, const DiveRequest *request, Flow **flow,
                        Error *err) {
    Query *query = spectre_query_new(binding->task, binding->name);
    Relation rows;
    if (dive_open(query, source, request, &rows, err) == OK) {
        relation_limit(&rows, binding_row_limit(binding));
        return typed_render(binding->name, relation_finish(&rows), DOUBLES_ROUNDED, flow, err);
    }
    if (!query->lacks_file || binding->task->session->mode != MODE_CHECK) return FAILED;
    task_warn(binding->task, binding->name, "its columns are not checked: %s", err->message);
    *flow = flow_new_unknown(binding->task, binding->name);
    return OK;
}

static Status bind_rows(const Binding *binding, size_t way, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    const bool wants_metadata = settings_boolean(settings, "metadata");
    DiveRequest request;
    TRY(read_request(binding, &request, err));
    const bool has_window = request.dimensions.count || request.columns.count;
    const char *spelling = settings_string(settings, attributes[way].name);
    const Tag *source = tag_new(task,
                                way == CPLAN  ? "cplan-input"
                                : way == DIVE ? "dive-input"
                                              : "input",
                                spelling);
    if (way < STARNAME && input_kind(source) > INPUT_CBASE)
        return wants_metadata ? settings_fail(settings, "metadata", err,
                                              "metadata describes cBases, not cPlans or dives")
                              : bind_dive(binding, source, &request, flow, err);
    if (has_window && way >= STARNAME)
        return fail(err, "%s cannot be used with dimensions or other_columns; a cPlan can join the cBases",
                    attributes[way].name);
    if (wants_metadata && (has_window || request.filters.count || request.wanted))
        task_warn(task, binding->name,
                  "metadata describes whole cBases, so the filter and the grouping are not used");
    Cbases cbases = {0};
    TRY(open_cbases(binding, way, &cbases, err));
    Query *query = spectre_query_new(task, binding->name);
    if (wants_metadata) return cbases_metadata(query, cbases, flow, err);
    *flow = flow_new_unknown(task, binding->name);
    if (!cbases.count) return OK;
    return has_window
               ? bind_dive(binding, tag_new(task, "cbase-input", cbases.items[0]->name), &request, flow, err)
               : cbases_rows(query, cbases, &request, binding_row_limit(binding), flow, err);
}

/* Inside the engine all text is UTF-8, so Latin-1 only needs checking for. */
static Status check_latin1(Flow *self, Batch *batch, Error *err) {
    for (size_t column = 0; column < batch->column_count; column++) {
        if (!flow_field(self, column)->is_needed) continue;
        const Str *cells = batch_text(batch, column);
        for (size_t row = 0; row < batch->row_count; row++) {
            for (size_t i = 0; i < cells[row].len; i++) {
                if ((unsigned char)cells[row].ptr[i] < 0xC4) continue;
                error_set(err, "\"%.*s\" in the column \"%s\" has a character that Latin-1 lacks",
                          STR_SHOWN(cells[row]), flow_field(self, column)->name);
                err->row = row;
                return flow_fail_at_earliest_row(self, batch, check_latin1, err);
            }
        }
    }
    return flow_emit(self, batch, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass latin1_class = {.take = check_latin1};
    const Settings *settings = binding->settings;
    const Encoding encoding = settings_encoding(settings, "encoding");
    size_t way;
    TRY(settings_one_of(settings, "cbase|cplan|dive|starname|cbase_list_input", true, &way, err));
    if (encoding.name && !encoding.is_utf8 && !encoding.is_latin1)
        return settings_fail(settings, "encoding", err, "a cBase's encoding is auto, utf-8, latin1 or ascii");
    TRY(settings_blame(settings, attributes[way].name, bind_rows(binding, way, flow, err), err));
    if (!encoding.is_latin1) return OK;
    Flow *input = *flow;
    *flow = FLOW_NEW(Flow, binding->task, &latin1_class, binding->name, input);
    flow_pass_all(*flow, input);
    return OK;
}

const ObjectType input_cbase = {"cbase",
                                "Reads the rows of cBases, or the result of a dive on a cBase or a cPlan.",
                                attributes,
                                bind,
                                .counts_first = true,
                                .handles_unicode = object_always_unicode};
