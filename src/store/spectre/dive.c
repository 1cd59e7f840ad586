#include "store/spectre/dive.h"

#include "store/spectre/input.h"
#include "value/text.h"

static Status keep_wanted(const DiveRequest *request, Relation *level, const Tag *source, Error *err) {
    const Names keys = request->wanted_columns;
    Flow *text = spool_new_reader(request->wanted);
    const Relation wanted = relation_of_flow(
        level->query,
        (TypedFlow){text, ARENA_ZEROED(tag_arena(source), ColumnType, schema_count(&text->schema))});
    for (size_t i = 0; i < keys.count; i++) {
        const Member *member;
        TRY(relation_require(level, keys.items[i], &member, err));
        if (member->type.type != DATA_STRING)
            return fail(err, "filter_columns takes string columns, but \"%s\" is of type %s", member->name,
                        column_type_name(&member->type, tag_arena(source)));
    }
    return relation_keep_matching(level, keys, &wanted, keys, syntax_of_tag(source, SYNTAX_STRING, ""), err);
}

Status dive_narrow(const DiveRequest *request, Relations levels, const RecordSet *records, const Tag *source,
                   Error *err) {
    for (size_t i = 0; i < request->filters.count; i++)
        TRY(levels_filter(levels, records, request->filters.items[i], err));
    bool is_applied = false;
    for (size_t i = 0; i < levels.count && request->wanted; i++) {
        bool has_columns = true;
        for (size_t k = 0; k < request->wanted_columns.count; k++)
            has_columns &= relation_find(&levels.items[i], request->wanted_columns.items[k]) != NULL;
        if (!has_columns && (is_applied || i + 1 < levels.count)) continue;
        TRY(keep_wanted(request, &levels.items[i], source, err));
        is_applied = true;
    }
    return OK;
}

/* A plan's records, less those that the dive's filters drop. */
typedef struct {
    RecordSet records;
    DiveRequest request;
    const Tag *source;
} Narrowed;

static Status open_narrowed(const RecordSet *self, Relations *levels, Error *err) {
    const Narrowed *narrowed = (const Narrowed *)self;
    TRY(self->top->open(self->top, levels, err));
    return dive_narrow(&narrowed->request, *levels, self->top, narrowed->source, err);
}

static Status narrow(const Cplan *plan, const Tag *dive, const DiveRequest *request,
                     const RecordSet **records, Error *err) {
    Narrowed *narrowed = ARENA_NEW(tag_arena(dive), Narrowed);
    *narrowed = (Narrowed){{open_narrowed, &plan->records}, *request, dive};
    *records = &narrowed->records;
    Syntaxes *filters = &narrowed->request.filters;
    *filters = (Syntaxes){0};
    FOR_EACH_TAG (tag, dive->children) {
        const Syntax *filter;
        if (!tag_is(tag, "filter")) continue;
        TRY(tag_expect(tag, "e", NULL, NULL, err));
        TRY(syntax_parse(tag, tag_text(tag, 0), &filter, err));
        LIST_PUSH(tag_arena(dive), *filters, filter);
    }
    for (size_t i = 0; i < request->filters.count; i++)
        LIST_PUSH(tag_arena(dive), *filters, request->filters.items[i]);
    for (size_t i = 0; i < filters->count; i++)
        TRY(cplan_expand(plan, filters->items[i], &filters->items[i], err));
    return OK;
}

static Status open_level(const Cplan *plan, const RecordSet *records, const char *name, Relation *result,
                         Error *err) {
    Relations levels;
    TRY(records->open(records, &levels, err));
    for (size_t i = 0; i < levels.count; i++) {
        const char *own = tag_setting(plan->levels.items[i].items[0], "name");
        *result = levels.items[i];
        if (name ? own && names_equal(own, name) : levels.count == 1) return OK;
    }
    return name ? fail(err, "no input has name=\"%s\"", name)
                : fail(err, "a multilevel cPlan has no single list of records; ask for a window, or name the "
                            "input of a detail-window");
}

static Status add_detail_column(const Cplan *plan, const RecordSet *records, const Tag *tag, Relation *rows,
                                Member *member, Error *err) {
    TRY(tag_expect(tag, "s[e", "format|label", NULL, err));
    const Syntax *syntax = syntax_of_tag(tag, SYNTAX_VALUE, tag_text(tag, 0));
    if (tag->values.count > 1) TRY(syntax_parse(tag, tag_text(tag, 1), &syntax, err));
    TRY(cplan_expand(plan, syntax, &syntax, err));
    TRY(records_lift(records, rows, syntax, &syntax, err));
    TRY(relation_compute(rows, tag_text(tag, 0), syntax, member, err));
    return column_read_properties(plan->query, tag, &member->type, err);
}

static Status open_details(const Cplan *plan, const RecordSet *records, const Tag *window, Relation *rows,
                           Error *err) {
    TRY(tag_expect(window, "[s", "input",
                   "all-cbase-columns|column|add|replace|filter|sort|rename|keep|remove|limit-rows", err));
    TRY(open_level(plan, records, tag_setting(window, "input"), rows, err));
    Relation shown = {plan->query};
    FOR_EACH_TAG (tag, window->children) {
        Member member;
        if (tag_is(tag, "all-cbase-columns")) TRY(tag_expect(tag, "", NULL, NULL, err));
        for (size_t i = 0; i < rows->members.count && tag_is(tag, "all-cbase-columns"); i++) {
            bool is_stored = !relation_find(&shown, rows->members.items[i].name);
            for (size_t k = 0; k < plan->dimensions.count; k++)
                is_stored &= plan->dimensions.items[k].name != rows->members.items[i].name;
            if (is_stored) TRY(relation_put(&shown, rows->members.items[i], err));
        }
        if (!tag_is(tag, "column")) continue;
        TRY(add_detail_column(plan, records, tag, rows, &member, err));
        TRY(tag_blame(tag, relation_put(&shown, member, err), err));
    }
    if (!shown.members.count) return fail(err, "a detail-window needs a column, or all-cbase-columns");
    rows->members = shown.members;
    return operations_apply(rows, window, err);
}

/* A window whose rows nobody needs must still be right. Its flows never run, so the log leaves them out. */
static Status bind_unused(const Cplan *plan, const Tag *window, Error *err) {
    const Task *task = plan->query->task;
    const size_t first = task->flows.count;
    Relation rows;
    TRY(window_open(plan, &plan->records, window, &rows, err));
    for (size_t i = first; i < task->flows.count; i++)
        if (!task->flows.items[i]->row_count) task->flows.items[i]->verb = NULL;
    return OK;
}

static Status open_windows(const Cplan *plan, const Tag *dive, const DiveRequest *request, Relation *result,
                           Error *err) {
    const RecordSet *records;
    const Tag *last = NULL;
    TRY(narrow(plan, dive, request, &records, err));
    FOR_EACH_TAG (window, dive->children) {
        if (!tag_is(window, "window|detail-window")) continue;
        if (last && tag_is(last, "detail-window"))
            return tag_fail(last, err, "a detail-window must be the last window");
        if (last) records = window_survivors(plan, records, last);
        if (tag_is(window, "window")) TRY(window_check(window, err));
        if (last) TRY(bind_unused(plan, last, err));
        last = window;
    }
    if (!last) return open_level(plan, records, NULL, result, err);
    return tag_blame(last,
                     tag_is(last, "window") ? window_open(plan, records, last, result, err)
                                            : open_details(plan, records, last, result, err),
                     err);
}

static Status open_dive_file(Query *query, const Tag *source, const DiveRequest *request, Relation *result,
                             Error *err) {
    const Tag *dive;
    Cplan *plan;
    if (request->dimensions.count || request->columns.count)
        return fail(err, "%s has a window of its own, so it takes no dimensions or columns",
                    tag_text(source, 0));
    TRY(input_load(query, source, "dive", &dive, err));
    TRY(tag_expect(dive, "", NULL, "calendar|cplan|filter|window|detail-window|" INPUT_TAGS, err));
    TRY(calendars_declare(query, dive, err));
    const Tag *origin = NULL;
    FOR_EACH_TAG (tag, dive->children) {
        if (!tag_is(tag, "cplan|" INPUT_TAGS)) continue;
        if (origin) return tag_fail(tag, err, "a dive has one source; a cplan block can hold several");
        origin = tag;
    }
    if (!origin) return tag_fail(dive, err, "the dive needs a cplan or an input");
    if (!tag_is(origin, "cplan")) {
        Tag *around = tag_new(query->task, "cplan", NULL);
        LIST_PUSH(tag_arena(dive), around->children, origin);
        origin = around;
    }
    TRY(cplan_load(query, origin, &plan, err));
    return open_windows(plan, dive, request, result, err);
}

static Tag *window_of_request(Task *task, const DiveRequest *request) {
    Tag *window = tag_new(task, "window", NULL);
    NameMap named = {0};
    for (size_t i = 0; i < request->dimensions.count + request->columns.count; i++) {
        const bool is_dimension = i < request->dimensions.count;
        const char *name = is_dimension ? request->dimensions.items[i]
                                        : request->columns.items[i - request->dimensions.count];
        if (name_map_add(&named, str_of(name), i, &task->arena) == i)
            LIST_PUSH(&task->arena, window->children,
                      tag_new(task, is_dimension ? "dimension" : "column", name));
    }
    return window;
}

Status dive_open(Query *query, const Tag *source, const DiveRequest *request, Relation *result, Error *err) {
    query->rereads = true;
    query->may_defer_types = false;
    if (input_kind(source) == INPUT_DIVE) return open_dive_file(query, source, request, result, err);
    Tag *dive = tag_new(query->task, "dive", NULL);
    Cplan *plan;
    if (request->dimensions.count || request->columns.count)
        LIST_PUSH(tag_arena(dive), dive->children, window_of_request(query->task, request));
    TRY(cplan_load(query, source, &plan, err));
    return open_windows(plan, dive, request, result, err);
}

Status dive_format_numbers(Relation *rows, const Tag *source, Error *err) {
    for (size_t i = 0; i < rows->members.count; i++) {
        Member *member = &rows->members.items[i];
        const char *format = properties_get(&member->type.properties, "format");
        if (!format || !type_is_numeric(member->type.type)) continue;
        const Syntax *value = syntax_of_tag(source, SYNTAX_VALUE, member->name), *formatted;
        TRY(SYNTAX_FILL(value, &formatted, err, "#format_number($1, $2)", value,
                        syntax_leaf(value, SYNTAX_STRING, format)));
        TRY(relation_compute(rows, member->name, formatted, member, err));
    }
    return OK;
}
