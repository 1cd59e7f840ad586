#include "store/conversion.h"

typedef struct {
    Flow flow;
    const Converter *converters;
} Conversion;

Status converters_new(TypedFlow typed, Converter **converters, Error *err) {
    Task *task = typed.flow->task;
    *converters = ARENA_ARRAY(&task->arena, Converter, schema_count(&typed.flow->schema));
    for (size_t i = 0; i < schema_count(&typed.flow->schema); i++) {
        Converter *converter = &(*converters)[i];
        *converter =
            (Converter){.mark = MARK_POINT, .field = flow_field(typed.flow, i), .type = typed.types[i]};
        if (type_has_spelling(converter->type.type) &&
            spelling_new_with_hint(&converter->type, task->date_format, &task->arena, &converter->spelling,
                                   err) != OK) {
            error_prepend(err, "column \"%s\": ", converter->field->name);
            return FAILED;
        }
    }
    return OK;
}

static void need_column(Flow *self, size_t column) {
    flow_need(self->input, column);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Converter *converters = ((Conversion *)self)->converters;
    Batch out = flow_pass_batch(self, self->input, batch);
    for (size_t i = 0; i < flow_width(self) && batch->row_count; i++) {
        if (!converters[i].convert || !flow_field(self, i)->is_needed) continue;
        out.columns[i] = batch->columns[i];
        if (converters[i].convert(&converters[i], &out.columns[i], batch->row_count, batch_arena(batch),
                                  err) != OK)
            return flow_fail_at_earliest_row(self, batch, take_batch, err);
    }
    return flow_emit(self, &out, err);
}

Flow *conversion_new(const char *name, Flow *input, const Converter *converters) {
    static const FlowClass class = {.take = take_batch, .need = need_column};
    Conversion *conversion = FLOW_NEW(Conversion, input->task, &class, name, input);
    conversion->converters = converters;
    for (size_t i = 0; i < schema_count(&input->schema); i++) {
        if (converters[i].convert)
            flow_add_column(&conversion->flow, flow_field(input, i)->name, converters[i].mark);
        else
            flow_pass_column(&conversion->flow, input, i, NULL);
    }
    return &conversion->flow;
}
