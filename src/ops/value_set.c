#include "ops/value_set.h"

#include "expr/function.h"
#include "ops/key_table.h"
#include "value/text.h"

static Status test_members(Call *call, const Operand *args, size_t count, void *results) {
    uint8_t *flags = results;
    size_t distinct = args[0].mask ? count : 1;
    char **found = ARENA_ARRAY(call->arena, char *, distinct);
    key_table_find(call->expr->prepared, args[0].data, distinct, found);
    for (size_t row = 0; row < count; row++) flags[row] = found[row & args[0].mask] != NULL;
    return OK;
}

Status value_set_test(Program *program, Expr *subject, const Str *values, size_t count,
                      bool is_case_sensitive, Expr **test, Error *err) {
    static const Function is_member = {"#is_member", "f:t", .batch = test_members};
    Arena *arena = &program->task->arena;
    Str *keys = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = is_case_sensitive ? values[i] : text_to_case(values[i], CASE_LOWER, arena);
    KeyTable *set = ARENA_NEW(arena, KeyTable);
    task_defer(program->task, key_table_clear, set);
    key_table_add(set, keys, count, ARENA_ARRAY(arena, char *, count), ARENA_ARRAY(arena, uint32_t, count));

    if (!is_case_sensitive) TRY(expr_apply(program, "#fold", subject, NULL, &subject, err));
    TRY(expr_call(program, &is_member, (Exprs){&subject, 1, 1}, test, err));
    (*test)->prepared = set;
    return OK;
}
