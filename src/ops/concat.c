#include "ops/concat.h"

typedef struct {
    Flow *flow;
    size_t *sources; /* its column for each of ours up to `width`, or NOT_FOUND */
    size_t width;
} Part;

typedef struct {
    Flow flow;
    LIST(Part) parts;
    const Part *running;
} Concat;

static size_t source_of(const Part *part, size_t column) {
    return column < part->width ? part->sources[column] : NOT_FOUND;
}

static void need_column(Flow *self, size_t column) {
    const Concat *concat = (Concat *)self;
    FOR_EACH (part, concat->parts)
        if (source_of(part, column) != NOT_FOUND) flow_need(part->flow, source_of(part, column));
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Part *part = ((Concat *)self)->running;
    Batch out = batch_reshape(batch, flow_width(self));
    for (size_t i = 0; i < part->width; i++)
        if (part->sources[i] != NOT_FOUND) out.columns[i] = batch->columns[part->sources[i]];
    return flow_emit(self, &out, err);
}

static Status run(Flow *self, Error *err) {
    Concat *concat = (Concat *)self;
    for (size_t i = 0; i < concat->parts.count; i++) {
        concat->running = &concat->parts.items[i];
        TRY(flow_pull(self, concat->running->flow, take_batch, err));
    }
    return OK;
}

static void add_part(Concat *concat, Flow *input) {
    Flow *flow = &concat->flow;
    Arena *arena = &flow->task->arena;
    size_t *places = schema_match(&flow->schema, &input->schema, arena);
    for (size_t i = 0; i < schema_count(&input->schema); i++) {
        const Field *field = flow_field(input, i);
        if (places[i] == NOT_FOUND) places[i] = flow_add_column(flow, field->name, field->notation->mark);
        Notation *notation = flow_field(flow, places[i])->notation;
        notation->mark = decimal_mark_join(notation->mark, field->notation->mark);
    }
    Part part = {input, ARENA_ARRAY(arena, size_t, flow_width(flow)), flow_width(flow)};
    for (size_t i = 0; i < part.width; i++) part.sources[i] = NOT_FOUND;
    for (size_t i = 0; i < schema_count(&input->schema); i++) part.sources[places[i]] = i;
    LIST_PUSH(arena, concat->parts, part);
}

Flow *concat_new(Task *task, const char *name, Flow *const *inputs, size_t input_count) {
    static const FlowClass class = {.run = run, .need = need_column};
    Concat *concat = FLOW_NEW(Concat, task, &class, name, NULL);
    size_t open_count = 0;
    for (size_t i = 0; i < input_count; i++) {
        add_part(concat, inputs[i]);
        open_count += inputs[i]->schema.is_open;
    }
    /* In a run, an open flow is an empty file, which must not excuse a misspelt name in the others. */
    concat->flow.schema.is_open =
        task->session->mode == MODE_CHECK ? open_count > 0 : open_count == input_count;
    return &concat->flow;
}
