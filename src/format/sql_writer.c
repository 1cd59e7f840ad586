#include "format/sql_writer.h"

#include "flow/pipeline.h"
#include "format/sql_column.h"
#include "value/text.h"

#define MOST_ARRAY_ROWS 1000
/* In an array every value takes the room of its column's longest. */
#define MOST_ARRAY_BYTES (4 * MIB)

typedef struct {
    size_t from; /* the input's column */
    const TableColumn *column;
    const char *name; /* as SQL */
    bool is_key;
} Written;

typedef struct {
    SQLHANDLE handle;
    Indexes parameters; /* the written column for each "?" */
} Statement;

typedef struct {
    Flow flow;
    Flow *output;
    Database *database;
    const DateFormat *date_format;
    LIST(Written) written;
    LIST(Statement) statements; /* each array of rows goes through all of them */
    Turn turn;

    /* For whoever has the turn. */
    size_t array_rows;
    SQLUSMALLINT row_states[MOST_ARRAY_ROWS];
} SqlWriter;

/* One column of some rows, as the driver takes it. */
typedef struct {
    char *values;
    SQLLEN *lengths;
    size_t width;
} Array;

static bool is_null(const Written *written, Str value) {
    return !value.len && written->column->holds != HOLDS_TEXT;
}

static Status convert_column(const SqlWriter *writer, const Written *written, const Batch *batch, Str *values,
                             Error *err) {
    const Str *cells = batch_text(batch, written->from);
    const Field *field = flow_field(writer->flow.input, written->from);
    for (size_t row = 0; row < batch->row_count; row++) {
        values[row] = cells[row];
        if (written->column->holds != HOLDS_TEXT && !str_trim_spaces(cells[row]).len) values[row].len = 0;
        if (written->is_key && is_null(written, values[row]))
            return fail_at_row(err, row, "the key column \"%s\" is blank, and NULL matches no row",
                               field->name);
        if (!values[row].len || table_column_convert(written->column, field->notation, writer->date_format,
                                                     &values[row], batch_arena(batch), err) == OK)
            continue;
        err->row = row;
        return FAILED;
    }
    return OK;
}

/* Takes as many rows as are worth sending at once, and returns their count. */
static size_t fill_arrays(const SqlWriter *writer, Str *const *values, size_t first, size_t end,
                          Array *arrays, Arena *arena) {
    const size_t column_count = writer->written.count;
    size_t count = 0;
    memset(arrays, 0, column_count * sizeof *arrays);
    for (; first + count < end && count < writer->array_rows; count++) {
        size_t row_bytes = 0;
        for (size_t i = 0; i < column_count; i++)
            row_bytes += MAX(arrays[i].width, values[i][first + count].len + 1);
        if (count && row_bytes * count > MOST_ARRAY_BYTES) break;
        for (size_t i = 0; i < column_count; i++)
            arrays[i].width = MAX(arrays[i].width, values[i][first + count].len + 1);
    }
    for (size_t i = 0; i < column_count; i++) {
        Array *array = &arrays[i];
        array->values = arena_alloc(arena, count * array->width);
        array->lengths = ARENA_ARRAY(arena, SQLLEN, count);
        for (size_t row = 0; row < count; row++) {
            Str value = values[i][first + row];
            *(char *)mempcpy(array->values + row * array->width, value.ptr, value.len) = '\0';
            array->lengths[row] =
                is_null(&writer->written.items[i], value) ? SQL_NULL_DATA : (SQLLEN)value.len;
        }
    }
    return count;
}

static Status bind_array(const SqlWriter *writer, const Statement *statement, size_t parameter,
                         const Array *array, Error *err) {
    const TableColumn *column = writer->written.items[statement->parameters.items[parameter]].column;
    const bool is_bytes = column->holds == HOLDS_BYTES;
    ResultColumn type = column->described;
    /* These servers read our text better than their drivers do. */
    if (writer->database->product != PRODUCT_OTHER)
        type = (ResultColumn){.type = is_bytes ? SQL_VARBINARY : SQL_VARCHAR, .size = array->width};
    return odbc_check(statement->handle,
                      odbc.SQLBindParameter(statement->handle, (SQLUSMALLINT)(parameter + 1), SQL_PARAM_INPUT,
                                            is_bytes ? SQL_C_BINARY : SQL_C_CHAR, type.type, type.size,
                                            (SQLSMALLINT)type.scale, array->values, (SQLLEN)array->width,
                                            array->lengths),
                      err);
}

static Status execute(SqlWriter *writer, const Statement *statement, const Array *arrays, size_t count,
                      Error *err) {
    SQLHANDLE handle = statement->handle;
    for (size_t i = 0; i < statement->parameters.count; i++)
        TRY(bind_array(writer, statement, i, &arrays[statement->parameters.items[i]], err));
    TRY(odbc_check(handle, odbc.SQLSetStmtAttr(handle, SQL_ATTR_PARAMSET_SIZE, ODBC_INTEGER(count), 0), err));
    for (size_t row = 0; row < count; row++) writer->row_states[row] = SQL_PARAM_UNUSED;
    SQLRETURN result = odbc.SQLExecute(handle);
    size_t row = 0;
    while (row < count && writer->row_states[row] != SQL_PARAM_ERROR) row++;
    /* A driver may call it a success if any row went in. */
    if (odbc_check(handle, row < count ? SQL_ERROR : result, err) == OK)
        return odbc_check(handle, odbc.SQLFreeStmt(handle, SQL_CLOSE), err);
    err->row = row < count ? row : 0;
    if (count == 1 || (row < count && (row + 1 == count || writer->row_states[row + 1] != SQL_PARAM_ERROR)))
        error_prepend(err, "the row was not written; ");
    else
        error_prepend(err, "this row or one of the next %zu was not written; ", count - err->row - 1);
    return FAILED;
}

static Status send_rows(SqlWriter *writer, Str *const *values, size_t row_count, Arena *arena, Error *err) {
    Array *arrays = ARENA_ARRAY(arena, Array, writer->written.count);
    const ArenaMark mark = arena_mark(arena);
    for (size_t first = 0, count; first < row_count; first += count) {
        count = fill_arrays(writer, values, first, row_count, arrays, arena);
        for (size_t i = 0; i < writer->statements.count; i++) {
            if (execute(writer, &writer->statements.items[i], arrays, count, err) == OK) continue;
            if (err->row != NO_ROW) err->row += first;
            return FAILED;
        }
        arena_release(arena, mark);
    }
    return OK;
}

/* PostgreSQL's driver blames a whole array, so the rows are sent again one by one to find the culprit. */
static Status send_and_blame(SqlWriter *writer, Str *const *values, size_t row_count, Arena *arena,
                             Error *err) {
    Database *database = writer->database;
    if (database->product != PRODUCT_POSTGRESQL || !row_count)
        return send_rows(writer, values, row_count, arena, err);
    TRY(database_execute(database, "SAVEPOINT batch", err));
    if (send_rows(writer, values, row_count, arena, err) == OK)
        return database_execute(database, "RELEASE SAVEPOINT batch", err);
    Error again;
    writer->array_rows = 1;
    if (database_execute(database, "ROLLBACK TO SAVEPOINT batch", &again) == OK &&
        send_rows(writer, values, row_count, arena, &again) != OK)
        *err = again;
    return FAILED;
}

static Status write_batch(Flow *self, Batch *batch, Error *err) {
    SqlWriter *writer = (SqlWriter *)self;
    Str **values = ARENA_ARRAY(batch_arena(batch), Str *, writer->written.count);
    for (size_t i = 0; i < writer->written.count; i++) {
        values[i] = ARENA_ARRAY(batch_arena(batch), Str, batch->row_count);
        if (convert_column(writer, &writer->written.items[i], batch, values[i], err) != OK)
            return flow_fail_at_earliest_row(self, batch, write_batch, err);
    }
    TRY(turn_enter(&writer->turn, batch->worker));
    TRY(send_and_blame(writer, values, batch->row_count, batch_arena(batch), err));
    turn_leave(&writer->turn, batch->worker, batch->has_more);
    writer->output->row_count += batch->row_count;
    return OK;
}

static Status match_columns(SqlWriter *writer, const SqlTarget *target, const char *table,
                            ResultColumns described, Error *err) {
    Arena *arena = &writer->flow.task->arena;
    TableColumn *columns;
    Schema schema = {0};
    TRY(table_columns_read(writer->database, table, described, arena, &columns, err));
    for (size_t i = 0; i < described.count; i++) schema_add(&schema, (Field){described.items[i].name}, arena);
    bool *is_taken = ARENA_ZEROED(arena, bool, described.count);
    for (size_t i = 0; i < target->columns.count; i++) {
        Written written = {.from = target->columns.items[i]};
        const char *name = flow_field(writer->flow.input, written.from)->name;
        size_t found = schema_find(&schema, str_of(name));
        for (size_t k = 0; k < described.count; k++)
            if (strcmp(described.items[k].name, name) == 0) found = k;
        if (found == NOT_FOUND) {
            error_set(err, "the table %s has no column \"%s\"; it has ", table, name);
            schema_append_names(&schema, err);
            error_append(err, ". Rename the column, or leave it out with remove_columns");
            return FAILED;
        }
        if (is_taken[found])
            return fail(err, "two columns are named \"%s\", and the table can take only one", name);
        is_taken[found] = true;
        written.column = &columns[found];
        written.name = sql_quote_name(writer->database, described.items[found].name, arena);
        for (size_t k = 0; k < target->keys.count; k++)
            written.is_key |= target->keys.items[k] == written.from;
        LIST_PUSH(arena, writer->written, written);
    }
    return OK;
}

typedef enum { ALL_COLUMNS, KEY_COLUMNS, OTHER_COLUMNS } Which;

/* Spells each of the columns by the pattern, in which %s is its name. A pattern with "?" adds parameters. */
static const char *list_columns(const SqlWriter *writer, Which which, const char *pattern,
                                const char *separator, Indexes *parameters) {
    Arena *arena = &writer->flow.task->arena;
    Buffer text = {0};
    for (size_t i = 0; i < writer->written.count; i++) {
        if (which != ALL_COLUMNS && writer->written.items[i].is_key != (which == KEY_COLUMNS)) continue;
        if (text.len) buffer_add(&text, str_of(separator));
        buffer_printf(&text, pattern, writer->written.items[i].name);
        if (strchr(pattern, '?')) LIST_PUSH(arena, *parameters, i);
    }
    const char *list = arena_copy(arena, buffer_text(&text)).ptr;
    buffer_free(&text);
    return list;
}

static Status prepare(SqlWriter *writer, const char *sql, Indexes parameters, Error *err) {
    SQLHANDLE handle; /* freed with the connection */
    if (!SQL_SUCCEEDED(odbc.SQLAllocHandle(SQL_HANDLE_STMT, writer->database->connection, &handle)))
        return fail(err, "the driver allows no further statement");
    LIST_PUSH(&writer->flow.task->arena, writer->statements, (Statement){handle, parameters});
    TRY(odbc_check(handle, odbc.SQLSetStmtAttr(handle, SQL_ATTR_PARAM_STATUS_PTR, writer->row_states, 0),
                   err));
    return odbc_check(handle, odbc.SQLPrepare(handle, (SQLCHAR *)sql, SQL_NTS), err);
}

/* An upsert adds the keys that are new and then updates all, so the last row of a key wins however the rows
 * fall into arrays. Unlike MERGE and ON CONFLICT, that is the same SQL everywhere, and needs no unique index.
 */
static Status prepare_statements(SqlWriter *writer, WriteMode mode, const char *table, Error *err) {
    Arena *arena = &writer->flow.task->arena;
    Indexes inserting = {0}, updating = {0};
    const char *names = list_columns(writer, ALL_COLUMNS, "%s", ", ", &inserting);
    const char *marks = list_columns(writer, ALL_COLUMNS, "?", ", ", &inserting);
    if (mode != WRITE_UPSERT)
        return prepare(writer, arena_printf(arena, "INSERT INTO %s (%s) VALUES (%s)", table, names, marks),
                       inserting, err);
    const char *match = list_columns(writer, KEY_COLUMNS, "%s = ?", " AND ", &inserting);
    TRY(prepare(
        writer,
        arena_printf(
            arena, "INSERT INTO %s (%s) SELECT %s FROM (SELECT COUNT(*) AS n FROM %s WHERE %s) q WHERE n = 0",
            table, names, marks, table, match),
        inserting, err));
    const char *changes = list_columns(writer, OTHER_COLUMNS, "%s = ?", ", ", &updating);
    if (!changes[0]) return OK;
    match = list_columns(writer, KEY_COLUMNS, "%s = ?", " AND ", &updating);
    return prepare(writer, arena_printf(arena, "UPDATE %s SET %s WHERE %s", table, changes, match), updating,
                   err);
}

static Status commit(void *database, Error *err) {
    return database_commit(database, err);
}

Status sql_writer_pull(Flow *self, Database *database, const SqlTarget *target, Error *err) {
    static const FlowClass class = {.take = write_batch};
    Task *task = self->task;
    SqlWriter *writer = FLOW_NEW(SqlWriter, task, &class, self->name, self->input);
    writer->output = self;
    writer->database = database;
    /* SQLite has no round trips to save, and its driver takes the wrong lengths from an array. */
    writer->array_rows = database->product == PRODUCT_SQLITE ? 1 : MOST_ARRAY_ROWS;
    const char *table;
    ResultColumns described;
    TRY(date_read_stated_format(task->date_format, &task->arena, &writer->date_format, err));
    TRY(sql_find_table(database, target->table, &task->arena, &table, &described, err));
    TRY(match_columns(writer, target, table, described, err));
    if (target->mode != WRITE_INSERT && !database->has_transactions)
        return fail(err,
                    "this driver has no transactions, so a failure could lose rows; only insert is allowed");
    TRY(database_begin(database, err));
    task_at_end(task, (Ending){.commit = commit, .subject = database});
    /* TRUNCATE is quicker, but commits at once in some databases. */
    if (target->mode == WRITE_REPLACE)
        TRY(database_execute(database, arena_printf(&task->arena, "DELETE FROM %s", table), err));
    if (writer->written.count) TRY(prepare_statements(writer, target->mode, table, err));
    return flow_run(&writer->flow, err);
}
