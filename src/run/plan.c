#include "run/plan.h"

#include "objects/dictionary.h"
#include "value/date_read.h"

#include "ops/filter.h"

#define MOST_OBJECTS 1000

const Attribute task_attributes[] = {
    {"inputs", AS_STRINGS, "The task's INPT objects.", IS_NAME, "input"},
    {"processes", AS_STRINGS,
     "Its PROC objects, in any order. Those that take no rows run first, in this order.", IS_NAME, "process"},
    {"output", AS_STRINGS, "Its one OUTP object.", IS_NAME, "outputs"},
    {"disable", AS_BOOLEAN, "Skips the task.", .aliases = "disabled", .fallback = "false"},
    {"when", AS_STRING, "Runs the task only if this holds: a condition on parameters, written as for #if."},
    {"decimal_mark", AS_STRING, "\".\" or \",\": how the task's input cells write numbers."},
    {"date_format", AS_STRING,
     "How the task's input cells write dates, such as \"DD.MM.YYYY\", or \"MM/DD/YY[1930]\" for years from "
     "1930 to 2029."},
    {0},
};

void plan_report(Plan *plan, LogLevel level, const Error *problem) {
    if (plan->is_onlooking) return;
    plan->has_failed |= level == LOG_ERROR;
    run_report(plan->run, level, plan->task.name, problem);
}

static Resolver resolver_for(Plan *plan, const char *object) {
    Run *run = plan->run;
    return (Resolver){&run->script, &run->parameters, &plan->task.arena,
                      &plan->task,  object,           run->session.ignore_unknown};
}

static bool report_problems(Plan *plan, const Resolver *resolver, bool with_warnings) {
    for (size_t i = 0; with_warnings && i < resolver->warnings.count; i++)
        plan_report(plan, LOG_WARNING, resolver->warnings.items[i]);
    for (size_t i = 0; i < resolver->problems.count; i++)
        plan_report(plan, LOG_ERROR, resolver->problems.items[i]);
    return resolver->problems.count > 0;
}

static Status read_task_settings(Plan *plan, Error *err) {
    const char *mark = settings_string(plan->settings, "decimal_mark"),
               *date_format = settings_string(plan->settings, "date_format");
    if (mark && mark[0] && !str_in_keywords(str_of(mark), ".|,"))
        return settings_fail(plan->settings, "decimal_mark", err, "decimal_mark is \".\" or \",\"");
    if (mark && mark[0]) plan->task.decimal_mark = mark[0] == '.' ? MARK_POINT : MARK_COMMA;
    if (date_format && date_format[0]) plan->task.date_format = date_format;
    const DateFormat *compiled;
    TRY(settings_blame(plan->settings, "date_format",
                       date_read_stated_format(plan->task.date_format, &plan->task.arena, &compiled, err),
                       err));
    return settings_count(plan->settings, "output") > 1
               ? settings_fail(plan->settings, "output", err, "a task has at most one output")
               : OK;
}

Status plan_open(Plan *plan, Run *run, const ScriptObject *task) {
    static const Node empty = {.kind = NODE_BLOCK};
    *plan = (Plan){.run = run, .object = task, .input_row_limit = SIZE_MAX};
    task_init(&plan->task, &run->session, task ? task->name : NULL);
    /* Text is read as plain bytes until the objects have said what it is. */
    plan->task.encoding = (Encoding){0};
    Resolver resolver = resolver_for(plan, NULL);
    plan->settings = settings_resolve(&resolver, task ? task->body : &empty, task_attributes);
    Error err;
    if (!report_problems(plan, &resolver, true) && read_task_settings(plan, &err) != OK)
        plan_report(plan, LOG_ERROR, &err);
    return plan->has_failed && run->session.mode != MODE_CHECK ? FAILED : OK;
}

static const ObjectType *resolve_type(Resolver *resolver, const PlannedObject *planned) {
    const ObjectKindInfo *kind = &object_kinds[planned->kind];
    const Node *selector = node_member(planned->object->body, kind->selector);
    const char *name = selector ? settings_resolve_text(resolver, selector) : kind->default_type;
    if (selector && (!name || resolver->is_uncertain)) return NULL;
    const ObjectType *type = name ? object_type_find(planned->kind, name) : NULL;
    if (type) return type;
    Error err;
    if (name)
        object_type_explain_unknown(planned->kind, name, &err);
    else
        error_set(&err, "the attribute %s is required", kind->selector);
    resolver_add_problem(resolver, selector ? selector->span.start : planned->object->name_start, &err);
    return NULL;
}

/* A blank name in an optional link counts as none. */
static void collect_links(Plan *plan, PlannedObject *planned) {
    const Settings *settings = planned->settings;
    planned->links.count = 0;
    for (size_t i = 0; i < settings->attributes.count; i++) {
        Setting *value = settings->values[i];
        unsigned flags = settings->attributes.items[i]->flags;
        if (!value || !(flags & IS_LINK)) continue;
        if (!value->is_list && !value->filled.text.len && !(flags & IS_REQUIRED))
            settings->values[i] = NULL;
        else if (!value->is_list)
            LIST_PUSH(&plan->task.arena, planned->links, value);
        for (size_t k = 0; k < value->items.count; k++)
            LIST_PUSH(&plan->task.arena, planned->links, &value->items.items[k]);
    }
}

static void drop_blank_links(PlannedObject *planned) {
    size_t kept = 0;
    for (size_t i = 0; i < planned->links.count; i++)
        if (planned->links.items[i]->filled.text.len) planned->links.items[kept++] = planned->links.items[i];
    planned->links.count = kept;
}

static void resolve_object(Plan *plan, PlannedObject *planned, bool is_first_time) {
    Resolver resolver = resolver_for(plan, planned->object->name);
    const Node *input = node_member(planned->object->body, "input|inputs");
    planned->type = resolve_type(&resolver, planned);
    if (planned->type) {
        planned->settings =
            settings_resolve(&resolver, planned->object->body,
                             object_attributes(planned->kind, planned->type, &plan->task.arena));
    } else if (input) { /* so that `check` goes on upstream */
        static const Attribute only_inputs[] = {{"inputs", AS_STRINGS, .flags = IS_LINK, .aliases = "input"},
                                                {0}};
        Node *alone = ARENA_NEW(&plan->task.arena, Node);
        LIST_PUSH(&plan->task.arena, alone->items, (Node *)input);
        planned->settings = settings_resolve(&resolver, alone, only_inputs);
    }
    if (planned->settings) collect_links(plan, planned);
    if (resolver.is_uncertain) drop_blank_links(planned);
    if (report_problems(plan, &resolver, is_first_time) || resolver.is_uncertain) planned->type = NULL;
}

static PlannedObject *find_planned(const Plan *plan, const ScriptObject *object) {
    for (size_t i = 0; i < plan->objects.count; i++)
        if (plan->objects.items[i]->object == object) return plan->objects.items[i];
    return NULL;
}

static const ScriptObject *link_target(const Plan *plan, const Setting *link) {
    return script_find(&plan->run->script, "INPT|PROC", link->filled.text.ptr);
}

static Status follow_link(Plan *plan, const Setting *link, Error *err) {
    const ScriptObject *target = link_target(plan, link);
    if (!target) {
        script_explain_missing(&plan->run->script, "INPT|PROC", link->filled.text.ptr, err);
        return FAILED;
    }
    PlannedObject *source = plan_include(plan, target);
    if (!source) return OK;
    if (source->is_visiting)
        return fail(err, "the objects form a cycle: \"%s\" would read its own rows", target->name);
    if (source->type && source->type->is_action)
        return fail(err, "\"%s\" is a process that gives no rows", target->name);
    source->consumer_count += !plan->is_onlooking;
    return OK;
}

PlannedObject *plan_include(Plan *plan, const ScriptObject *object) {
    PlannedObject *planned = find_planned(plan, object);
    Error err;
    if (planned) return planned;
    if (plan->objects.count == MOST_OBJECTS) {
        error_set(&err, "the task has more than the limit of 1,000 objects");
        if (!plan->has_failed) plan_report(plan, LOG_ERROR, &err);
        return NULL;
    }
    planned = ARENA_NEW(&plan->task.arena, PlannedObject);
    *planned = (PlannedObject){.object = object, .is_visiting = true};
    while (strcmp(object_kinds[planned->kind].script_type, object->type) != 0) planned->kind++;
    LIST_PUSH(&plan->task.arena, plan->objects, planned);
    resolve_object(plan, planned, true);
    size_t kept = 0;
    for (size_t i = 0; i < planned->links.count; i++) {
        Setting *link = planned->links.items[i];
        if (follow_link(plan, link, &err) == OK && find_planned(plan, link_target(plan, link))) {
            planned->links.items[kept++] = link;
            continue;
        }
        planned->type = NULL;
        if (plan->objects.count == MOST_OBJECTS && plan->has_failed) continue;
        script_locate(&plan->run->script, link->node->span.start, &err);
        error_blame(&err, object->name);
        plan_report(plan, LOG_ERROR, &err);
    }
    planned->links.count = kept;
    planned->is_visiting = false;
    return planned;
}

static Encoding choose_encoding(const Plan *plan) {
    const Encoding charset = plan->run->script.charset;
    if (plan->run->session.encoding.name) return plan->run->session.encoding;
    bool is_unicode = charset.is_unicode, is_latin1 = false;
    for (size_t i = 0; i < plan->objects.count; i++) {
        const PlannedObject *planned = plan->objects.items[i];
        if (!planned->type) continue;
        Encoding stated = settings_knows(planned->settings, "encoding")
                              ? settings_encoding(planned->settings, "encoding")
                              : (Encoding){0};
        if (!stated.name && settings_knows(planned->settings, "dictobj"))
            stated = dictionary_object_encoding(planned->settings);
        is_unicode |=
            stated.name ? stated.is_unicode
                        : planned->type->handles_unicode && planned->type->handles_unicode(planned->settings);
        is_latin1 |= stated.is_latin1;
    }
    return is_unicode ? encoding_utf8() : is_latin1 ? encoding_latin1() : charset;
}

Status plan_settle(Plan *plan) {
    Task *task = &plan->task;
    task->encoding = choose_encoding(plan);
    if (task->encoding.name && (task->utf8_file || task->non_utf8_file)) {
        task->utf8_file = task->non_utf8_file = NULL;
        for (size_t i = 0; i < plan->objects.count; i++)
            if (plan->objects.items[i]->type) resolve_object(plan, plan->objects.items[i], false);
    }
    return plan->has_failed && task->session->mode != MODE_CHECK ? FAILED : OK;
}

Status plan_bind_links(Plan *plan, PlannedObject *planned, Error *err) {
    for (size_t i = 0; i < planned->links.count; i++) {
        Setting *link = planned->links.items[i];
        TRY(plan_bind(plan, find_planned(plan, link_target(plan, link)), &link->flow, err));
    }
    return OK;
}

static Status bind_object(Plan *plan, PlannedObject *planned, Error *err) {
    Task *task = &plan->task;
    const char *name = planned->object->name;
    TRY(plan_bind_links(plan, planned, err));
    if (planned->type) {
        task->is_binding = true;
        Status status =
            object_bind(planned->kind, planned->type,
                        (Binding){task, &plan->run->host, name, planned->settings}, &planned->flow, err);
        task->is_binding = false;
        if (status == OK && planned->kind == KIND_INPUT && plan->input_row_limit != SIZE_MAX)
            planned->flow = limit_new(planned->flow, name, plan->input_row_limit);
        if (status == OK) return OK;
        error_blame(err, name);
        if (task->session->mode != MODE_CHECK) return status;
        plan_report(plan, LOG_ERROR, err);
    }
    planned->flow = flow_new_unknown(task, name);
    return OK;
}

Status plan_bind(Plan *plan, PlannedObject *planned, Flow **flow, Error *err) {
    if (!planned->flow) TRY(bind_object(plan, planned, err));
    if (planned->consumer_count > 1 && !planned->spool)
        planned->spool = spool_new(planned->flow, planned->consumer_count);
    *flow = planned->spool ? spool_new_reader(planned->spool) : planned->flow;
    return OK;
}

void plan_close(Plan *plan) {
    task_free(&plan->task);
}
