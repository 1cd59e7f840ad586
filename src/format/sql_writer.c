#include "format/sql_writer.h"

#include "base/find.h"
#include "flow/pipeline.h"

#define MOST_ARRAY_ROWS 4096
/* In an array every value takes the room of its column's longest. */
#define MOST_ARRAY_BYTES (4 * MIB)

typedef struct {
    Flow flow;
    Flow *output;
    Database *database;
    const DateFormat *date_format;
    WritePlan plan;
    SQLHANDLE *handles; /* for each of its statements; freed with the connection */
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
    const size_t column_count = writer->plan.written.count;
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
                is_null(&writer->plan.written.items[i], value) ? SQL_NULL_DATA : (SQLLEN)value.len;
        }
    }
    return count;
}

/* As an element of a PostgreSQL array. It may take twice the value's length and 8 bytes. */
static char *put_element(char *to, const Written *written, Str value) {
    if (is_null(written, value)) return mempcpy(to, "NULL", 4);
    *to++ = '"';
    if (written->column->holds == HOLDS_BYTES) to = mempcpy(to, "\\\\x", 3);
    while (value.len) {
        const char *mark = find_any_padded(value.ptr, str_end(value), '"', '\\', '\\');
        to = copy_padded(to, str_between(value.ptr, mark));
        if (mark == str_end(value)) break;
        *to++ = '\\';
        *to++ = *mark;
        value = str_between(mark + 1, str_end(value));
    }
    *to = '"';
    return to + 1;
}

/* As fill_arrays, but each array has one value, which lists those of all the rows. */
static size_t fill_lists(const SqlWriter *writer, Str *const *values, size_t first, size_t end, Array *arrays,
                         Arena *arena) {
    size_t count = 0, bytes = 0;
    for (; first + count < end && count < writer->array_rows && bytes < MOST_ARRAY_BYTES; count++)
        for (size_t i = 0; i < writer->plan.written.count; i++) bytes += values[i][first + count].len;
    for (size_t i = 0; i < writer->plan.written.count; i++) {
        char *start = arena_reserve(arena, 2 * bytes + 8 * count + 2), *to = start;
        for (size_t row = 0; row < count; row++) {
            *to = row ? ',' : '{';
            to = put_element(to + 1, &writer->plan.written.items[i], values[i][first + row]);
        }
        memcpy(to, "}", 2);
        const size_t width = arena_claim(arena, (size_t)(to - start) + 2).len;
        arrays[i] = (Array){start, ARENA_NEW(arena, SQLLEN), width};
        arrays[i].lengths[0] = (SQLLEN)width - 1;
    }
    return count;
}

static Status bind_array(const SqlWriter *writer, SQLHANDLE handle, size_t parameter,
                         const TableColumn *column, const Array *array, Error *err) {
    const bool is_bytes = column->holds == HOLDS_BYTES && !writer->plan.takes_lists;
    ResultColumn type = column->described;
    /* These databases read our text better than their drivers do, and ODBC's own times have no fraction. */
    if (writer->database->product != PRODUCT_OTHER || column->holds == HOLDS_TIME)
        type = (ResultColumn){.type = is_bytes ? SQL_VARBINARY : SQL_VARCHAR, .size = array->width};
    return odbc_check(handle,
                      odbc.SQLBindParameter(handle, (SQLUSMALLINT)(parameter + 1), SQL_PARAM_INPUT,
                                            is_bytes ? SQL_C_BINARY : SQL_C_CHAR, type.type, type.size,
                                            (SQLSMALLINT)type.scale, array->values, (SQLLEN)array->width,
                                            array->lengths),
                      err);
}

static Status execute(SqlWriter *writer, size_t index, const Array *arrays, size_t row_count, Error *err) {
    const WriteStatement *statement = &writer->plan.statements.items[index];
    SQLHANDLE handle = writer->handles[index];
    const size_t count = writer->plan.takes_lists ? 1 : row_count;
    for (size_t i = 0; i < statement->parameters.count; i++) {
        const size_t written = statement->parameters.items[i];
        TRY(bind_array(writer, handle, i, writer->plan.written.items[written].column, &arrays[written], err));
    }
    TRY(odbc_check(handle, odbc.SQLSetStmtAttr(handle, SQL_ATTR_PARAMSET_SIZE, ODBC_INTEGER(count), 0), err));
    for (size_t row = 0; row < count; row++) writer->row_states[row] = SQL_PARAM_UNUSED;
    /* A join that was planned while the table was small would not suit it later. */
    SQLRETURN result = writer->plan.takes_lists
                           ? odbc.SQLExecDirect(handle, (SQLCHAR *)statement->sql, SQL_NTS)
                           : odbc.SQLExecute(handle);
    /* A driver may call it a success if any row went in. */
    for (size_t row = 0; row < count; row++)
        if (writer->row_states[row] == SQL_PARAM_ERROR) result = SQL_ERROR;
    if (result == SQL_SUCCESS_WITH_INFO && odbc_warns_of_loss(handle)) result = SQL_ERROR;
    TRY(odbc_check(handle, result, err));
    return odbc_check(handle, odbc.SQLFreeStmt(handle, SQL_CLOSE), err);
}

/* Drivers mark the one row that was refused, or a run of rows, or none. */
static void blame_row(const SqlWriter *writer, size_t first, size_t count, Error *err) {
    size_t row = 0, marked = 0;
    for (size_t i = writer->plan.takes_lists ? 0 : count; i-- > 0;)
        if (writer->row_states[i] == SQL_PARAM_ERROR) row = i, marked++;
    if (count == 1 || marked == 1)
        error_prepend(err, "the row was not written; ");
    else
        error_prepend(err, "this row or one of the next %zu was not written; ", count - row - 1);
    err->row = first + row;
}

static Status send_rows(SqlWriter *writer, Str *const *values, size_t row_count, Arena *arena, Error *err) {
    Array *arrays = ARENA_ARRAY(arena, Array, writer->plan.written.count);
    const ArenaMark mark = arena_mark(arena);
    for (size_t first = 0, count; first < row_count; first += count) {
        count = (writer->plan.takes_lists ? fill_lists : fill_arrays)(writer, values, first, row_count,
                                                                      arrays, arena);
        for (size_t i = 0; i < writer->plan.statements.count; i++)
            if (execute(writer, i, arrays, count, err) != OK)
                return blame_row(writer, first, count, err), FAILED;
        arena_release(arena, mark);
    }
    return OK;
}

/* A list is refused as a whole, so its rows are then sent again one by one, to find the culprit. */
static Status send_and_blame(SqlWriter *writer, Str *const *values, size_t row_count, Arena *arena,
                             Error *err) {
    Database *database = writer->database;
    if (!writer->plan.takes_lists || !row_count) return send_rows(writer, values, row_count, arena, err);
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
    Str **values = ARENA_ARRAY(batch_arena(batch), Str *, writer->plan.written.count);
    for (size_t i = 0; i < writer->plan.written.count; i++) {
        values[i] = ARENA_ARRAY(batch_arena(batch), Str, batch->row_count);
        if (convert_column(writer, &writer->plan.written.items[i], batch, values[i], err) != OK)
            return flow_fail_at_earliest_row(self, batch, write_batch, err);
    }
    TRY(turn_enter(&writer->turn, batch->worker));
    TRY(send_and_blame(writer, values, batch->row_count, batch_arena(batch), err));
    turn_leave(&writer->turn, batch->worker, batch->has_more);
    writer->output->row_count += batch->row_count;
    return OK;
}

static Status prepare_statements(SqlWriter *writer, Error *err) {
    writer->handles = ARENA_ZEROED(&writer->flow.task->arena, SQLHANDLE, writer->plan.statements.count);
    for (size_t i = 0; i < writer->plan.statements.count; i++) {
        TRY(database_new_statement(writer->database, &writer->handles[i], err));
        SQLHANDLE handle = writer->handles[i];
        TRY(odbc_check(handle, odbc.SQLSetStmtAttr(handle, SQL_ATTR_PARAM_STATUS_PTR, writer->row_states, 0),
                       err));
        if (!writer->plan.takes_lists)
            TRY(odbc_check(handle,
                           odbc.SQLPrepare(handle, (SQLCHAR *)writer->plan.statements.items[i].sql, SQL_NTS),
                           err));
    }
    return OK;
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
    /* SQLite has no round trips to save, and its driver takes the wrong lengths from an array. Some other
     * drivers take arrays only for a plain INSERT. */
    const bool goes_singly = database->product == PRODUCT_SQLITE ||
                             (database->product == PRODUCT_OTHER && target->mode == WRITE_UPSERT);
    writer->array_rows = goes_singly ? 1 : MOST_ARRAY_ROWS;
    TRY(date_read_stated_format(task->date_format, &task->arena, &writer->date_format, err));
    TRY(write_plan_make(database, self->input, target, &writer->plan, err));
    if (target->mode != WRITE_INSERT && !database->has_transactions)
        return fail(err,
                    "this driver has no transactions, so a failure could lose rows; only insert is allowed");
    TRY(database_begin(database, err));
    task_at_end(task, (Ending){.commit = commit, .subject = database});
    /* TRUNCATE is quicker, but commits at once in some databases. */
    if (target->mode == WRITE_REPLACE)
        TRY(database_execute(database, arena_printf(&task->arena, "DELETE FROM %s", writer->plan.table),
                             err));
    TRY(prepare_statements(writer, err));
    return flow_run(&writer->flow, err);
}
