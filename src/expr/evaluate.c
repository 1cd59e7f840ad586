#include "expr/evaluate.h"

/* The rows that reach some branch. */
typedef struct Scope {
    const struct Scope *parent;
    const uint32_t *parent_rows, *batch_rows; /* both NULL for all of the batch */
    size_t count;
} Scope;

/* A node's latest result, which serves its scope and every scope within that. */
typedef struct Memo {
    const Scope *scope;
    Column column;
} Memo;

static Status evaluate_in(Evaluation *evaluation, const Expr *expr, const Scope *scope, Column *column,
                          Error *err);

Evaluation evaluation_begin(const Program *program, const Batch *batch) {
    Arena *arena = batch_arena(batch);
    Evaluation evaluation = {.program = program,
                             .batch = batch,
                             .all_rows = ARENA_NEW(arena, Scope),
                             .memos = ARENA_ZEROED(arena, Memo, program->nodes.count)};
    evaluation.all_rows->count = batch->row_count;
    return evaluation;
}

static Column pick(const Column *column, const uint32_t *rows, size_t count, Arena *arena) {
    return rows ? picker_pick(&(Picker){.rows = rows, .count = count, .arena = arena}, column) : *column;
}

static bool recall(const Memo *memo, const Scope *scope, Arena *arena, Column *column) {
    const Scope *ancestor = scope;
    if (!memo->scope) return false;
    if (!memo->scope->parent) {
        *column = pick(&memo->column, scope->batch_rows, scope->count, arena);
        return true;
    }
    while (ancestor && ancestor != memo->scope) ancestor = ancestor->parent;
    if (!ancestor) return false;
    const uint32_t *rows = NULL;
    for (const Scope *step = scope; step != ancestor; step = step->parent)
        rows = rows ? picks_compose(step->parent_rows, rows, scope->count, arena) : step->parent_rows;
    *column = pick(&memo->column, rows, scope->count, arena);
    return true;
}

Operand operand_of(Column *column, ExprType type, char kind, size_t count, Arena *arena) {
    Operand operand = {
        .mask = column->is_constant ? 0 : SIZE_MAX, .form = COLUMN_TEXT, .kind = value_kind_of(type)};
    if (kind == 't' || column->form == COLUMN_FIELD) {
        Column one = *column;
        operand.kind = type == TYPE_STRING ? VALUE_STRING : VALUE_TEXT;
        operand.data = column->is_constant ? column_text(&one, 1, arena) : column_text(column, count, arena);
        return operand;
    }
    column_flatten(column, count, arena);
    operand.data = column->data;
    operand.form = column->form;
    if (type == TYPE_TEXT && operand.form != COLUMN_TEXT) operand.kind = VALUE_PRINTED;
    return operand;
}

/* Where an input column is kept, so that it is cut from its rows once: for a branch; or for every formula,
 * and for the objects after this one. */
static Column *input_column(Evaluation *evaluation, const Expr *expr, const Scope *scope) {
    Column *whole = &evaluation->batch->columns[expr->index];
    if (!scope->parent) return whole;
    Memo *memo = &evaluation->memos[expr->id];
    if (memo->scope != scope)
        *memo = (Memo){scope, pick(whole, scope->batch_rows, scope->count, batch_arena(evaluation->batch))};
    return &memo->column;
}

static Status evaluate_operand(Evaluation *evaluation, const Expr *expr, char kind, const Scope *scope,
                               Operand *operand, Error *err) {
    Column column, *kept = &column;
    if (expr->kind == EXPR_COLUMN)
        kept = input_column(evaluation, expr, scope);
    else
        TRY(evaluate_in(evaluation, expr, scope, &column, err));
    *operand = operand_of(kept, expr->type, kind, scope->count, batch_arena(evaluation->batch));
    return OK;
}

static Status map_rows(Call *call, const Operand *operands, size_t count, void *results) {
    Value *args = ARENA_ARRAY(call->arena, Value, call->arg_count), result;
    for (call->index = 0; call->index < count; call->index++) {
        for (size_t i = 0; i < call->arg_count; i++) operand_load(&operands[i], call->index, &args[i]);
        TRY(call_row(call, args, &result));
        results_store(results, call->expr->type, call->index, &result);
    }
    return OK;
}

static Column new_results(ExprType type, size_t count, Arena *arena, void **results) {
    ColumnForm form = column_form_of(type);
    *results = arena_alloc(arena, count * column_item_bytes(form));
    return column_of(form, *results);
}

/* Whether converting the column would change nothing. */
static bool is_converted(const Expr *conversion, const Column *column) {
    return column->form == column_form_of(conversion->type) ||
           (column->form == COLUMN_UNITS && conversion->type == TYPE_NUMBER);
}

/* The batch's column that the node gives as it is, or NULL. */
static const Column *column_behind(const Evaluation *evaluation, const Expr *expr) {
    if (expr->kind == EXPR_COLUMN) return &evaluation->batch->columns[expr->index];
    if (expr->kind != EXPR_CALL || !expr->args.count) return NULL;
    const Expr *from = expr->args.items[0];
    const Column *column =
        expr->is_conversion || from->as_number == expr ? column_behind(evaluation, from) : NULL;
    return column && (expr->is_conversion || column->form == COLUMN_UNITS) && is_converted(expr, column)
               ? column
               : NULL;
}

static bool call_on_units(const Evaluation *evaluation, const Expr *expr, const Scope *scope,
                          Column *column) {
    if (!expr->function->on_units || scope->parent || expr->args.items[1]->kind != EXPR_CONSTANT)
        return false;
    const Column *source = column_behind(evaluation, expr->args.items[0]);
    if (!source || source->form != COLUMN_UNITS || source->picks) return false;
    void *results;
    *column = new_results(expr->type, scope->count, batch_arena(evaluation->batch), &results);
    return expr->function->on_units(source->data, source->scale, scope->count, expr->args.items[1]->constant,
                                    results);
}

static Status evaluate_call(Evaluation *evaluation, const Expr *expr, const Scope *scope, Column *column,
                            Error *err) {
    Arena *arena = batch_arena(evaluation->batch);
    const Column *unchanged = column_behind(evaluation, expr);
    if (unchanged) *column = pick(unchanged, scope->batch_rows, scope->count, arena);
    if (unchanged || call_on_units(evaluation, expr, scope, column)) return OK;
    Operand *operands = ARENA_ARRAY(arena, Operand, expr->args.count);
    for (size_t i = 0; i < expr->args.count; i++)
        TRY(evaluate_operand(evaluation, expr->args.items[i], expr->arg_kinds[i], scope, &operands[i], err));
    if (expr->args.count && expr->args.items[0]->as_number == expr && operands->form == COLUMN_NUMBERS &&
        operands->mask && numbers_are_exact(operands->data, scope->count)) {
        *column = column_of(COLUMN_NUMBERS, operands->data);
        return OK;
    }
    Call call = {.expr = expr,
                 .program = evaluation->program,
                 .arena = arena,
                 .err = err,
                 .arg_count = expr->args.count,
                 .batch = evaluation->batch,
                 .batch_rows = scope->batch_rows,
                 .rows_before = evaluation->rows_before};
    void *results;
    *column = new_results(expr->type, scope->count, arena, &results);
    BatchKernel *kernel = expr->function->batch ? expr->function->batch : map_rows;
    if (kernel(&call, operands, scope->count, results) == OK) return OK;
    err->row = call_batch_row(&call);
    return FAILED;
}

static Status flags_in(Evaluation *evaluation, const Expr *expr, const Scope *scope, const uint8_t **flags,
                       Error *err) {
    Operand operand;
    TRY(evaluate_operand(evaluation, expr, 'f', scope, &operand, err));
    *flags = operand.data;
    if (!operand.mask)
        *flags = memset(arena_alloc(batch_arena(evaluation->batch), scope->count), **flags, scope->count);
    return OK;
}

static const Scope *narrow(const Scope *scope, const uint8_t *flags, bool wanted, Arena *arena) {
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, scope->count);
    size_t count = flags_to_rows(flags, scope->count, wanted, rows);
    Scope *narrowed = ARENA_NEW(arena, Scope);
    *narrowed = (Scope){scope, rows, picks_compose(scope->batch_rows, rows, count, arena), count};
    return narrowed;
}

static ALWAYS_INLINE void scatter_as(ExprType type, Operand operand, const uint32_t *places, size_t count,
                                     void *results) {
    for (size_t i = 0; i < count; i++) {
        Value value;
        operand_load(&operand, i, &value);
        results_store(results, type, places ? places[i] : i, &value);
    }
}

/* Evaluates one branch for its rows, and puts the values at their places among the choice's results. */
static Status fill_branch(Evaluation *evaluation, ExprType type, const Expr *branch, const Scope *scope,
                          const uint32_t *places, void *results, Error *err) {
    if (!scope->count) return OK;
    Operand operand;
    TRY(evaluate_operand(evaluation, branch, column_form_of(type) == COLUMN_TEXT ? 't' : 'v', scope, &operand,
                         err));
    if (type == TYPE_FLAG)
        scatter_as(TYPE_FLAG, operand, places, scope->count, results);
    else if (type == TYPE_ANY)
        scatter_as(TYPE_ANY, operand, places, scope->count, results);
    else if (type == TYPE_NUMBER)
        scatter_as(TYPE_NUMBER, operand, places, scope->count, results);
    else
        scatter_as(TYPE_TEXT, operand, places, scope->count, results);
    return OK;
}

static Status evaluate_choice(Evaluation *evaluation, const Expr *expr, const Scope *scope, Column *column,
                              Error *err) {
    Arena *arena = batch_arena(evaluation->batch);
    void *results;
    *column = new_results(expr->type, scope->count, arena, &results);
    const Expr *otherwise = expr->args.items[expr->args.count - 1];
    const Scope *undecided = scope;
    const uint32_t *places = NULL; /* of the undecided rows, within `scope` */
    for (size_t i = 0; i + 1 < expr->args.count && undecided->count; i += 2) {
        const uint8_t *flags;
        TRY(flags_in(evaluation, expr->args.items[i], undecided, &flags, err));
        if (!memchr(flags, true, undecided->count)) continue;
        const Scope *taken = narrow(undecided, flags, true, arena);
        const uint32_t *taken_places = picks_compose(places, taken->parent_rows, taken->count, arena);
        TRY(fill_branch(evaluation, expr->type, expr->args.items[i + 1], taken, taken_places, results, err));
        undecided = narrow(undecided, flags, false, arena);
        places = picks_compose(places, undecided->parent_rows, undecided->count, arena);
    }
    /* Text may be held as numbers, which only a decimal point reads back from in every batch alike. */
    const bool may_pass = column->form != COLUMN_TEXT || evaluation->program->decimal_mark == MARK_POINT;
    if (undecided == scope && otherwise->type == expr->type && may_pass && otherwise->kind != EXPR_CONSTANT)
        return evaluate_in(evaluation, otherwise, scope, column, err);
    return fill_branch(evaluation, expr->type, otherwise, undecided, places, results, err);
}

/* Reading text as a number teaches its column a decimal mark, which rows that are not here must not do. So
 * the entries that no row picks are replaced by one that a row does. */
static const Str *entries_in_use(const Column *coded, size_t count, Arena *arena) {
    const Str *entries = coded->data;
    uint8_t *is_used = ARENA_ZEROED(arena, uint8_t, coded->dictionary_size);
    Str *used = ARENA_ARRAY(arena, Str, coded->dictionary_size);
    for (size_t row = 0; row < count; row++) is_used[coded->picks[row]] = 1;
    for (size_t code = 0; code < coded->dictionary_size; code++)
        used[code] = entries[is_used[code] ? code : coded->picks[0]];
    return used;
}

/* A node that depends on one dictionary column alone is evaluated once for each code, and its result has the
 * same codes. After a failure the rows are evaluated one by one, since the entry at fault may be no row's. */
static bool evaluate_by_code(Evaluation *evaluation, const Expr *expr, const Scope *scope, Column *column) {
    const Batch *batch = evaluation->batch;
    if (!expr->column || expr->traits) return false;
    const Column *source = &batch->columns[expr->column->index];
    if (!source->dictionary_size || source->dictionary_size > scope->count / 2) return false;
    Arena *arena = batch_arena(batch);
    const Column coded = pick(source, scope->batch_rows, scope->count, arena);
    const bool learns_mark = coded.form == COLUMN_TEXT && expr->column->notation->mark == MARK_UNSTATED;
    Batch entries = batch_new(batch->worker, coded.dictionary_size, expr->column->index + 1);
    entries.columns[expr->column->index] =
        column_of(coded.form, learns_mark ? entries_in_use(&coded, scope->count, arena) : coded.data);
    Evaluation by_code = evaluation_begin(evaluation->program, &entries);
    if (evaluate(&by_code, expr, column, ARENA_ARRAY(arena, Error, 1)) != OK) return false;
    column->picks = coded.picks;
    column->text = NULL; /* that of the entries */
    column->dictionary_size = coded.dictionary_size;
    return true;
}

static Status evaluate_in(Evaluation *evaluation, const Expr *expr, const Scope *scope, Column *column,
                          Error *err) {
    Arena *arena = batch_arena(evaluation->batch);
    if (expr->kind == EXPR_COLUMN) {
        *column = *input_column(evaluation, expr, scope);
        return OK;
    }
    if (expr->kind == EXPR_CONSTANT) {
        void *results;
        *column = new_results(expr->type, 1, arena, &results);
        column->is_constant = true;
        results_store(results, expr->type, 0, &expr->constant);
        return OK;
    }
    assert(!(expr->traits & TRAIT_IN_ORDER));
    Memo *memo = &evaluation->memos[expr->id];
    if (recall(memo, scope, arena, column)) return OK;
    if (!evaluate_by_code(evaluation, expr, scope, column))
        TRY(expr->kind == EXPR_CALL ? evaluate_call(evaluation, expr, scope, column, err)
                                    : evaluate_choice(evaluation, expr, scope, column, err));
    *memo = (Memo){scope, *column};
    return OK;
}

Status evaluate(Evaluation *evaluation, const Expr *expr, Column *column, Error *err) {
    return evaluate_in(evaluation, expr, evaluation->all_rows, column, err);
}

Status evaluate_flags(Evaluation *evaluation, const Expr *expr, const uint8_t **flags, Error *err) {
    return flags_in(evaluation, expr, evaluation->all_rows, flags, err);
}

Value value_settle(Value value, Arena *arena) {
    if (value_holds_number(&value) && number_settle(&value.number))
        return (Value){.number = value.number, .kind = VALUE_PRINTED};
    return value_of_text(value_text(&value, arena));
}

static bool settle_numbers(Column *column, size_t count, Arena *arena) {
    const Number *numbers = column->data;
    if (numbers_are_exact(numbers, count)) return true;
    bool has_doubles = false;
    for (size_t row = 0; row < count; row++) has_doubles |= numbers[row].scale == SCALE_DOUBLE;
    if (!has_doubles) return true;
    Number *settled = memcpy(ARENA_ARRAY(arena, Number, count), numbers, count * sizeof *numbers);
    for (size_t row = 0; row < count; row++)
        if (!number_settle(&settled[row])) return false;
    column->data = settled;
    return true;
}

void column_settle(Column *column, size_t count, Arena *arena) {
    if (column->form != COLUMN_NUMBERS && column->form != COLUMN_VALUES) return;
    if (column->dictionary_size && column->dictionary_size <= count) {
        Column entries = column_of(column->form, column->data);
        column_settle(&entries, column->dictionary_size, arena);
        column->form = entries.form;
        column->data = entries.data;
        return;
    }
    column_flatten(column, count, arena);
    if (column->is_constant)
        *column = column_constant(column_cell(column, 0, arena), arena);
    else if (column->form == COLUMN_VALUES || !settle_numbers(column, count, arena))
        *column = column_of(COLUMN_TEXT, column_text(column, count, arena));
}
