#include "format/sql_write_plan.h"

static Status match_columns(Database *database, Flow *input, const SqlTarget *target, WritePlan *plan,
                            Error *err) {
    Arena *arena = &input->task->arena;
    ResultColumns described;
    TableColumn *columns;
    Schema schema = {0};
    TRY(sql_find_table(database, target->table, arena, &plan->table, &described, err));
    TRY(table_columns_read(database, plan->table, described, arena, &columns, err));
    for (size_t i = 0; i < described.count; i++) schema_add(&schema, (Field){described.items[i].name}, arena);
    bool *is_taken = ARENA_ZEROED(arena, bool, described.count);
    for (size_t i = 0; i < target->columns.count; i++) {
        Written written = {.from = target->columns.items[i]};
        const char *name = flow_field(input, written.from)->name;
        size_t found = schema_find(&schema, str_of(name));
        for (size_t k = 0; k < described.count; k++)
            if (strcmp(described.items[k].name, name) == 0) found = k;
        if (found == NOT_FOUND) {
            error_set(err, "the table %s has no column \"%s\"; it has ", plan->table, name);
            schema_append_names(&schema, err);
            error_append(err, ". Rename the column, or leave it out with remove_columns");
            return FAILED;
        }
        if (is_taken[found])
            return fail(err, "two columns are named \"%s\", and the table can take only one", name);
        is_taken[found] = true;
        written.column = &columns[found];
        written.name = sql_quote_name(database, described.items[found].name, arena);
        for (size_t k = 0; k < target->keys.count; k++)
            written.is_key |= target->keys.items[k] == written.from;
        LIST_PUSH(arena, plan->written, written);
    }
    return OK;
}

typedef enum { ALL_COLUMNS, KEY_COLUMNS, OTHER_COLUMNS } Which;

/* Spells each of the columns by a pattern, in which @ is its name, # its number, ~ its casts and ? its
 * parameter. */
static const char *spell(const WritePlan *plan, Which which, const char *pattern, const char *separator,
                         Indexes *parameters, Arena *arena) {
    Buffer text = {0};
    for (size_t i = 0; i < plan->written.count; i++) {
        const Written *written = &plan->written.items[i];
        if (which != ALL_COLUMNS && written->is_key != (which == KEY_COLUMNS)) continue;
        if (text.len) buffer_add(&text, str_of(separator));
        for (const char *at = pattern; *at; at++) {
            if (*at == '?') LIST_PUSH(arena, *parameters, i);
            if (*at == '#')
                buffer_printf(&text, "%zu", i);
            else
                buffer_add(&text, *at == '@'   ? str_of(written->name)
                                  : *at == '~' ? str_of(written->column->casts)
                                               : (Str){at, 1});
        }
    }
    const char *list = arena_copy(arena, buffer_text(&text)).ptr;
    buffer_free(&text);
    return list;
}

/* Neither form of upsert is MERGE or ON CONFLICT, so neither needs a unique index. This one adds the keys
 * that are new and then updates all, so that the last row of a key wins however the rows fall into groups. */
static void plan_for_values(WritePlan *plan, WriteMode mode, const char *insert, Arena *arena) {
    WriteStatement adding = {0}, changing = {0};
    const char *values = spell(plan, ALL_COLUMNS, "?", ", ", &adding.parameters, arena);
    const char *match = spell(plan, KEY_COLUMNS, "@ = ?", " AND ", &adding.parameters, arena);
    adding.sql =
        mode != WRITE_UPSERT
            ? arena_printf(arena, "%s VALUES (%s)", insert, values)
            : arena_printf(arena, "%s SELECT %s FROM (SELECT COUNT(*) AS n FROM %s WHERE %s) q WHERE n = 0",
                           insert, values, plan->table, match);
    LIST_PUSH(arena, plan->statements, adding);
    const char *changes = spell(plan, OTHER_COLUMNS, "@ = ?", ", ", &changing.parameters, arena);
    match = spell(plan, KEY_COLUMNS, "@ = ?", " AND ", &changing.parameters, arena);
    changing.sql = arena_printf(arena, "UPDATE %s SET %s WHERE %s", plan->table, changes, match);
    if (mode == WRITE_UPSERT && changes[0]) LIST_PUSH(arena, plan->statements, changing);
}

/* An upsert takes the last row of each key in the group, at the place of its first. */
static void plan_for_lists(WritePlan *plan, WriteMode mode, const char *insert, Arena *arena) {
    WriteStatement statement = {0};
    const char *rows =
        spell(plan, ALL_COLUMNS, "unnest(?::text[])~ AS c#", ", ", &statement.parameters, arena);
    statement.sql = arena_printf(arena, "%s SELECT %s", insert, rows);
    if (mode == WRITE_UPSERT) {
        const char *keys = spell(plan, KEY_COLUMNS, "c#", ", ", NULL, arena);
        const char *match = spell(plan, KEY_COLUMNS, "t.@ = u.c#", " AND ", NULL, arena);
        const char *changes = spell(plan, OTHER_COLUMNS, "@ = u.c#", ", ", NULL, arena);
        statement.sql = arena_printf(
            arena,
            "WITH penstock_rows AS (SELECT DISTINCT ON (%s) *, min(n) OVER (PARTITION BY %s) AS place "
            "FROM (SELECT *, row_number() OVER () AS n FROM (SELECT %s) r) r ORDER BY %s, n DESC)%s "
            "%s SELECT %s FROM penstock_rows u WHERE NOT EXISTS (SELECT 1 FROM %s t WHERE %s) ORDER BY place",
            keys, keys, rows, keys,
            changes[0]
                ? arena_printf(arena,
                               ", penstock_changes AS (UPDATE %s t SET %s FROM penstock_rows u WHERE %s)",
                               plan->table, changes, match)
                : "",
            insert, spell(plan, ALL_COLUMNS, "c#", ", ", NULL, arena), plan->table, match);
    }
    LIST_PUSH(arena, plan->statements, statement);
}

Status write_plan_make(Database *database, Flow *input, const SqlTarget *target, WritePlan *plan,
                       Error *err) {
    Arena *arena = &input->task->arena;
    *plan = (WritePlan){.takes_lists = database->product == PRODUCT_POSTGRESQL};
    TRY(match_columns(database, input, target, plan, err));
    const char *insert = arena_printf(arena, "INSERT INTO %s (%s)", plan->table,
                                      spell(plan, ALL_COLUMNS, "@", ", ", NULL, arena));
    if (plan->written.count)
        (plan->takes_lists ? plan_for_lists : plan_for_values)(plan, target->mode, insert, arena);
    return OK;
}
