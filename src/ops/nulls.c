#include "ops/nulls.h"

#include "base/bytes.h"

typedef struct {
    Flow flow;
    LIST(Str) texts;
} Nulls;

/* A column without any stays as it is, so that a writer can still copy it with its neighbours. */
static void blank_column(const Nulls *nulls, Batch *batch, size_t column) {
    const Str *cells = batch_text(batch, column);
    Str *changed = NULL;
    for (size_t i = 0; i < nulls->texts.count; i++) {
        const Str text = nulls->texts.items[i];
        for (size_t row = 0, count = batch->row_count; row < count; row++) {
            if (LIKELY((cells[row].len != text.len) | (cells[row].ptr[0] != text.ptr[0])) ||
                !equal_padded(cells[row], text))
                continue;
            if (!changed)
                changed = memcpy(ARENA_ARRAY(batch_arena(batch), Str, count), cells, count * sizeof *cells);
            changed[row] = STR_BLANK;
        }
    }
    if (changed) batch->columns[column] = column_of(COLUMN_TEXT, changed);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Batch out = flow_pass_batch(self, self->input, batch);
    for (size_t i = 0; i < out.column_count; i++)
        if (flow_field(self, i)->is_needed) blank_column((Nulls *)self, &out, i);
    return flow_emit(self, &out, err);
}

Flow *nulls_new(Flow *input, const char *name, Names texts) {
    static const FlowClass class = {.take = take_batch};
    Nulls *nulls = FLOW_NEW(Nulls, input->task, &class, name, input);
    for (size_t i = 0; i < texts.count; i++)
        LIST_PUSH(&input->task->arena, nulls->texts, str_of(texts.items[i]));
    flow_pass_all(&nulls->flow, input);
    return &nulls->flow;
}
