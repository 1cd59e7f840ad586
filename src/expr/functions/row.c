/* Functions about the row itself and the run around it. */
#include "expr/function.h"

#include <stdlib.h>

KERNEL(row_number) {
    return give_whole(result, (int64_t)(call->rows_before + call_batch_row(call) + 1));
}

static Status need_every_column(Program *program, Expr *call, Error *err) {
    (void)call, (void)err;
    flow_need_all(program->input);
    return OK;
}

/* The parser resolves a literal name itself. */
KERNEL(named_column) {
    const Flow *input = call->program->input;
    size_t column = schema_find(&input->schema, args[0].text);
    if (column != NOT_FOUND) return give_text(result, batch_text(call->batch, column)[call_batch_row(call)]);
    schema_explain_missing(&input->schema, args[0].text, input->name, call->err);
    return FAILED;
}

KERNEL(raise_error) {
    (void)result;
    return fail(call->err, "%.*s", (int)MIN(args[0].text.len, KIB), args[0].text.ptr);
}

KERNEL(log_warning) {
    Error place = {.row = call_batch_row(call)};
    batch_locate_error(call->batch, &place);
    task_warn(call->program->task, call->program->object, "%s%.*s", place.message,
              (int)MIN(args[0].text.len, KIB), args[0].text.ptr);
    *result = call->arg_count > 1 ? args[1] : value_of_text(STR_BLANK);
    if (result->kind == VALUE_STRING) result->kind = VALUE_TEXT;
    return OK;
}

KERNEL(environment) {
    const char *value = getenv(arena_copy(call->arena, args[0].text).ptr);
    return encoding_decode(call->program->task->encoding, arena_copy(call->arena, str_of(value ? value : "")),
                           "the environment", call->arena, &result->text, call->err);
}

const Function functions_row[] = {
    {"rownum", "n:", "rownum()", "The number of the row entering this object, from 1.", row_number,
     .aliases = "row_number", .traits = TRAIT_COUNTS_ROWS},
    {"column", "t:t", "column(name)",
     "The column of that name. A computed name is looked up among the input's columns.", named_column,
     .traits = TRAIT_VOLATILE, .prepare = need_every_column},
    {"error", "t:t", "error(message)", "Fails the task with the message and the row's number.", raise_error,
     .traits = TRAIT_EFFECT},
    {"warning", "v:t[v", "warning(message [, x])", "Logs a warning, and gives x or blank.", log_warning,
     .traits = TRAIT_EFFECT | TRAIT_IN_ORDER},
    {"getenv", "t:t", "getenv(name)", "The environment variable, or blank.", environment},
    {0},
};
