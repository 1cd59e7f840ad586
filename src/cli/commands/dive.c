#include "cli/spectre_command.h"
#include "format/delimited_writer.h"

static const Option options[] = {
    {"dimension", "NAME", "Groups by this column. May be repeated. Also -d.", .aliases = "d"},
    {"column", "NAME", "Shows this column or calc for each group. May be repeated. Also -c.", .aliases = "c"},
    {"filter", "EXPRESSION", "Keeps the records for which it is true. May be repeated. Also -f.",
     .aliases = "f"},
    {"output", "FILE", "Writes to FILE in place of standard output. Also -o.", .aliases = "o"},
    {"formatted", NULL, "Writes numbers in their columns' formats."},
    {.includes = spectre_options},
    {0},
};

static Status write_rows(Flow *text, const char *path, Error *err) {
    static const FlowClass class = {0};
    Flow *output = FLOW_NEW(Flow, text->task, &class, text->name, text);
    const TextTarget target = {{.path = path, .name = path ? path : "standard output"}, encoding_utf8()};
    output->verb = "written";
    text->task->writes_stdout = !path;
    flow_need_all(text);
    RowWriter *writer =
        delimited_writer_new(text, flow_needed_columns(text), delimited_style_default(), true);
    return text_output_write(output, target, writer, err);
}

static Status work(Invocation *invocation, Query *query, Tag *source, Error *err) {
    DiveRequest request = {options_given(invocation, "dimension"), options_given(invocation, "column")};
    const Names filters = options_given(invocation, "filter");
    const char *path = options_last(invocation, "output");
    Relation rows;
    Flow *text;
    for (size_t i = 0; i < filters.count; i++) {
        const Syntax *filter;
        TRY(spectre_parse_filter(query->task, &(Filled){str_of(filters.items[i])}, &filter, err));
        LIST_PUSH(&query->task->arena, request.filters, filter);
    }
    TRY(dive_open(query, source, &request, &rows, err));
    if (options_last(invocation, "formatted")) TRY(dive_format_numbers(&rows, source, err));
    TRY(typed_render(query->name, relation_finish(&rows), DOUBLES_ROUNDED, &text, err));
    return write_rows(text, path && strcmp(path, "-") != 0 ? path : NULL, err);
}

static ExitStatus dive(Invocation *invocation) {
    return spectre_command_run(invocation, invocation->operands.items[0], work);
}

const Command command_dive = {
    "dive",  "FILE", "Prints a .dive, or the records or a summary of a .cbase or .cplan.", 1, 1,
    options, dive};
