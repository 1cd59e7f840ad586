#include "base/secret.h"
#include "flow/table.h"
#include "objects/parameter_columns.h"
#include "ops/squash.h"

static const Attribute attributes[] = {
    {"parameters", AS_STRINGS,
     "Columns that set the declared parameters of the same names; by default all that have one. An array "
     "takes "
     "every row's value; for any other parameter the rows must agree."},
    {0},
};

typedef struct {
    Flow flow;
    ParameterColumns bound;
    LIST(ParameterValue) values; /* for each parameter, until the task commits */
    bool has_rows;
} Setparm;

static Status read_value(const Table *rows, size_t column, const Parameter *parameter, Arena *arena,
                         ParameterValue *value, Error *err) {
    if (parameter->type == PARAMETER_ARRAY) {
        Texts elements = {0};
        for (size_t row = 0; row < rows->row_count; row++)
            LIST_PUSH(arena, elements, table_cell(rows, row, column));
        *value = parameter_value_of_elements(elements, FROM_DATA);
        return OK;
    }
    const Str first = table_cell(rows, 0, column);
    for (size_t row = 1; row < rows->row_count; row++) {
        if (str_equal(table_cell(rows, row, column), first)) continue;
        if (secret_is_name(str_of(parameter->name)))
            return fail(err, "parameter \"%s\" takes one value, but the rows disagree", parameter->name);
        return fail(
            err,
            "parameter \"%s\" takes one value, but the rows have both \"%.*s\" and \"%.*s\"; an array "
            "parameter would take them all",
            parameter->name, STR_SHOWN(first), STR_SHOWN(table_cell(rows, row, column)));
    }
    return parameter_value_of_text(parameter, first, FROM_DATA, value, err);
}

static bool is_changed(const Setparm *output, size_t index) {
    return output->has_rows || output->bound.parameters.items[index]->type == PARAMETER_ARRAY;
}

static Status commit(void *subject, Error *err) {
    Setparm *output = subject;
    (void)err;
    for (size_t i = 0; i < output->values.count; i++)
        if (is_changed(output, i))
            parameter_replace(output->bound.parameters.items[i], &output->values.items[i]);
    return OK;
}

static void release(void *subject) {
    Setparm *output = subject;
    for (size_t i = 0; i < output->values.count; i++) arena_free(&output->values.items[i].arena);
}

/* Without an array, two rows that differ tell all there is to know, however long the input. */
static Status read_rows(const Setparm *output, Table *rows, Error *err) {
    Flow *input = output->flow.input;
    Indexes places = {0};
    for (size_t i = 0; i < output->bound.columns.count; i++) {
        if (output->bound.parameters.items[i]->type == PARAMETER_ARRAY)
            return table_read(input, output->bound.columns, SIZE_MAX, rows, err);
        LIST_PUSH(&input->task->arena, places, i);
    }
    return table_read(
        squash_new(input, output->flow.name, &(SquashPlan){.dimensions = output->bound.columns}), places, 2,
        rows, err);
}

static Status run(Flow *self, Error *err) {
    Setparm *output = (Setparm *)self;
    Table rows;
    TRY(read_rows(output, &rows, err));
    output->has_rows = rows.row_count > 0;
    task_at_end(self->task, (Ending){.commit = commit, .release = release, .subject = output});
    if (!rows.column_count) task_warn(self->task, self->name, "there are no columns, so no parameter is set");
    for (size_t i = 0; i < rows.column_count; i++) {
        const Parameter *parameter = output->bound.parameters.items[i];
        ParameterValue value = {0};
        if (is_changed(output, i))
            TRY(read_value(&rows, i, parameter, &self->task->arena, &value, err));
        else
            task_warn(self->task, self->name, "there are no rows, so parameter \"%s\" is unchanged",
                      parameter->name);
        LIST_PUSH(&self->task->arena, output->values, value);
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    Setparm *output = FLOW_NEW(Setparm, binding->task, &class, binding->name, binding->input);
    *flow = &output->flow;
    TRY(parameter_columns_bind(binding, &output->bound, err));
    if (binding->task->session->mode == MODE_CHECK) parameter_columns_mark_unknown(&output->bound, true);
    return OK;
}

const ObjectType output_setparm = {"setparm", "Sets parameters from columns, for the tasks that run later.",
                                   attributes, bind};
