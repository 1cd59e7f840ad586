#include "format/sql_reader.h"

#include "base/hex.h"
#include "flow/pipeline.h"
#include "format/sql_packed_row.h"
#include "value/date_read.h"
#include "value/text.h"

#define MOST_BLOCK_ROWS 1024
#define MOST_BLOCK_BYTES (2 * MIB)
#define USUAL_VALUE_BYTES 512    /* longer values are fetched again, where the driver allows that */
#define LONGEST_BOUND_CHARS 8000 /* elsewhere, a column that may hold more is fetched row by row */

/* A column that is asked of the driver. */
typedef struct {
    size_t column;
    SQLSMALLINT c_type;
    size_t width; /* of its place in a block, terminator included */
} Fetched;

typedef struct {
    Database database; /* the reader's; for packed rows, with a statement of its own */
    Str **cells;       /* by fetched column, then by row */
    size_t row_count;
    uint64_t rows_before;
    SQLULEN fetched_count;
    SQLUSMALLINT row_states[MOST_BLOCK_ROWS];
} Block;

typedef struct {
    Flow flow;
    Database *database;
    const char *sql;
    Encoding encoding;
    ResultColumns columns;
    bool is_packed, commits;
    Indexes needed;
    LIST(Fetched) fetched;
    bool has_blocks, can_fetch_again;
    size_t block_rows;
    Block **blocks; /* by worker */

    /* For whoever claims. */
    uint64_t row_count;
    atomic_bool has_ended;
} SqlReader;

static Status get_value(Block *block, const Fetched *fetched, Arena *arena, Str *value, Error *err) {
    return database_get(&block->database, fetched->column, fetched->c_type, LONGEST_VALUE_BYTES, arena, value,
                        err);
}

static Status fetch_rows(SqlReader *reader, Block *block, Arena *arena, Error *err) {
    for (size_t bytes = 0; block->row_count < reader->block_rows && bytes < MOST_BLOCK_BYTES;
         block->row_count++) {
        bool found;
        TRY(database_fetch(reader->database, &found, err));
        reader->has_ended = !found;
        if (!found) break;
        for (size_t i = 0; i < reader->fetched.count; i++) {
            Str *value = &block->cells[i][block->row_count];
            TRY(get_value(block, &reader->fetched.items[i], arena, value, err));
            bytes += value->len;
        }
    }
    return OK;
}

static Status fetch_again(const SqlReader *reader, Block *block, const Fetched *fetched, size_t row,
                          Arena *arena, Str *value, Error *err) {
    SQLHANDLE statement = block->database.statement;
    if (!reader->can_fetch_again)
        return fail(err, "a value in column \"%s\" is longer than the driver declared",
                    reader->columns.items[fetched->column].name);
    TRY(odbc_check(statement, odbc.SQLSetPos(statement, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE), err));
    return get_value(block, fetched, arena, value, err);
}

static Status set_attribute(SQLHANDLE statement, SQLINTEGER attribute, void *value, Error *err) {
    return odbc_check(statement, odbc.SQLSetStmtAttr(statement, attribute, value, 0), err);
}

static Status fetch_block(SqlReader *reader, Block *block, Arena *arena, Error *err) {
    SQLHANDLE statement = block->database.statement;
    TRY(set_attribute(statement, SQL_ATTR_ROWS_FETCHED_PTR, &block->fetched_count, err));
    TRY(set_attribute(statement, SQL_ATTR_ROW_STATUS_PTR, block->row_states, err));
    const size_t count = reader->fetched.count;
    char **values = ARENA_ARRAY(arena, char *, count);
    SQLLEN *lengths = ARENA_ARRAY(arena, SQLLEN, count * reader->block_rows);
    for (size_t i = 0; i < count; i++) {
        const Fetched *fetched = &reader->fetched.items[i];
        values[i] = arena_alloc(arena, fetched->width * reader->block_rows);
        TRY(odbc_check(statement,
                       odbc.SQLBindCol(statement, (SQLUSMALLINT)(fetched->column + 1), fetched->c_type,
                                       values[i], (SQLLEN)fetched->width, lengths + i * reader->block_rows),
                       err));
    }
    bool found;
    TRY(database_fetch(&block->database, &found, err));
    block->row_count = found ? block->fetched_count : 0;
    for (size_t row = 0; row < block->row_count; row++)
        if (block->row_states[row] == SQL_ROW_ERROR) return odbc_check(statement, SQL_ERROR, err);
    for (size_t row = 0; row < block->row_count; row++)
        for (size_t i = 0; i < count; i++) {
            const Fetched *fetched = &reader->fetched.items[i];
            SQLLEN len = lengths[i * reader->block_rows + row];
            Str *value = &block->cells[i][row];
            *value = (Str){values[i] + row * fetched->width, len == SQL_NULL_DATA ? 0 : (size_t)len};
            if (value->len >= fetched->width)
                TRY(fetch_again(reader, block, fetched, row, arena, value, err));
        }
    return OK;
}

static Str **new_cells(size_t column_count, size_t row_count, Arena *arena) {
    Str **cells = ARENA_ARRAY(arena, Str *, column_count);
    for (size_t i = 0; i < column_count; i++) cells[i] = ARENA_ARRAY(arena, Str, row_count);
    return cells;
}

/* The driver keeps the rows with the worker's own statement, and hands them over while the server is already
 * busy with the next worker's. */
static Status ask_for_packed_rows(SqlReader *reader, Block *block, Arena *arena, Error *err) {
    if (block->database.statement == reader->database->statement) {
        TRY(database_new_statement(reader->database, &block->database.statement, err));
        TRY(set_attribute(block->database.statement, SQL_ATTR_ROW_ARRAY_SIZE,
                          ODBC_INTEGER(reader->block_rows), err));
    }
    block->row_count = reader->block_rows; /* unless these are the last */
    return packed_row_ask(&block->database, reader->block_rows, arena, err);
}

static Status explain_stop(const Block *block, Error *err) {
    error_prepend(err, "reading stopped after %llu rows; ", (unsigned long long)block->rows_before);
    return FAILED;
}

static Status claim_block(void *context, Worker *worker, bool *found, Error *err) {
    SqlReader *reader = context;
    Block *block = reader->blocks[worker->index];
    block->cells = new_cells(reader->fetched.count, reader->block_rows, &worker->arena);
    block->row_count = 0;
    block->rows_before = reader->row_count;
    if (!reader->has_ended && (reader->is_packed    ? ask_for_packed_rows
                               : reader->has_blocks ? fetch_block
                                                    : fetch_rows)(reader, block, &worker->arena, err) != OK)
        return explain_stop(block, err);
    reader->row_count += block->row_count;
    *found = block->row_count > 0;
    return OK;
}

/* In place. What is not in ODBC's spelling, as may happen in SQLite, stays as it is. */
static void respell_moment(Str *cell) {
    char *text = (char *)cell->ptr;
    Civil date;
    size_t clock = 0;
    if (cell->len >= 10 && date_read_standard((Str){text, 10}, &date)) {
        text[4] = text[7] = '/';
        if (cell->len > 10 && text[10] == 'T') text[10] = ' ';
        clock = 11;
    }
    size_t point = clock + 8, end = point + 1;
    if (cell->len <= point || text[point] != '.') return;
    while (end < cell->len && is_digit(text[end])) end++;
    if (end < cell->len) return;
    while (text[cell->len - 1] == '0') cell->len--;
    cell->len -= cell->len == point + 1;
}

static Status decode_text(const SqlReader *reader, const char *column, Str *cell, Arena *arena, Error *err) {
    if (!encoding_converts(reader->encoding) && text_valid_length(*cell) == cell->len) return OK;
    return encoding_decode(reader->encoding, *cell, arena_printf(arena, "column \"%s\"", column), arena, cell,
                           err);
}

static Status tidy_column(const SqlReader *reader, const ResultColumn *column, Str *cells, size_t count,
                          Arena *arena, Error *err) {
    const bool is_binary = odbc_is_binary(column->type) && !reader->is_packed;
    const bool is_padded = column->type == SQL_CHAR || column->type == SQL_WCHAR;
    const bool is_moment = column->type >= SQL_TYPE_DATE && column->type <= SQL_TYPE_TIMESTAMP;
    for (size_t row = 0; row < count; row++) {
        Str *cell = &cells[row];
        if (is_binary) *cell = hex_print(*cell, HEX_UPPER, arena);
        if (is_moment) respell_moment(cell);
        while (is_padded && cell->len && cell->ptr[cell->len - 1] == ' ') cell->len--;
        if (is_ascii_padded(*cell) || decode_text(reader, column->name, cell, arena, err) == OK) continue;
        err->row = row;
        return FAILED;
    }
    return OK;
}

static Status emit_block(void *context, Worker *worker, Error *err) {
    SqlReader *reader = context;
    Block *block = reader->blocks[worker->index];
    if (reader->is_packed) {
        if (fetch_block(reader, block, &worker->arena, err) != OK) return explain_stop(block, err);
        if (block->row_count < reader->block_rows) reader->has_ended = true;
    }
    Batch batch = flow_new_batch(&reader->flow, worker, block->row_count, block->rows_before);
    Str **cells =
        reader->is_packed ? new_cells(reader->needed.count, batch.row_count, &worker->arena) : block->cells;
    for (size_t row = 0; reader->is_packed && row < batch.row_count; row++)
        if (!packed_row_split(block->cells[0][row], cells, reader->needed.count, row))
            return fail(err, "the driver has damaged row %llu",
                        (unsigned long long)batch.rows_before + row + 1);
    for (size_t i = 0; i < reader->needed.count; i++) {
        const size_t column = reader->needed.items[i];
        if (tidy_column(reader, &reader->columns.items[column], cells[i], batch.row_count, &worker->arena,
                        err) != OK) {
            batch_locate_error(&batch, err);
            return FAILED;
        }
        batch.columns[column] = column_of(COLUMN_TEXT, cells[i]);
    }
    return flow_emit(&reader->flow, &batch, err);
}

/* A value that overflows its place in a block must be fetched again. Few drivers can, and MariaDB's, which
 * says that it can, gives another row's value. So with the others blocks serve only if no value can overflow;
 * SQLite holds no value to its declared size. */
static Status choose_fetching(SqlReader *reader, Error *err) {
    Database *database = reader->database;
    Arena *arena = &reader->flow.task->arena;
    reader->can_fetch_again = database->product == PRODUCT_POSTGRESQL;
    reader->has_blocks = database->product != PRODUCT_SQLITE;
    if (reader->is_packed)
        LIST_PUSH(arena, reader->fetched,
                  (Fetched){0, SQL_C_CHAR, USUAL_VALUE_BYTES + 32 * reader->needed.count});
    for (size_t i = 0; i < reader->needed.count && !reader->is_packed; i++) {
        const ResultColumn *column = &reader->columns.items[reader->needed.items[i]];
        bool is_bounded = column->size && column->size <= LONGEST_BOUND_CHARS && !odbc_is_long(column->type);
        /* Four bytes to a character, and room for a number's sign, point and exponent. */
        size_t width = is_bounded ? 4 * column->size + 32 : USUAL_VALUE_BYTES;
        reader->has_blocks &= is_bounded || reader->can_fetch_again;
        LIST_PUSH(arena, reader->fetched,
                  (Fetched){reader->needed.items[i], odbc_is_binary(column->type) ? SQL_C_BINARY : SQL_C_CHAR,
                            reader->can_fetch_again ? MIN(width, USUAL_VALUE_BYTES) : width});
    }
    size_t row_bytes = 1;
    for (size_t i = 0; i < reader->fetched.count; i++) row_bytes += reader->fetched.items[i].width;
    reader->block_rows = MIN(MIN(pipeline_morsel_rows(reader->flow.task, 0), MOST_BLOCK_ROWS),
                             MOST_BLOCK_BYTES / row_bytes + 1);
    return reader->has_blocks ? set_attribute(database->statement, SQL_ATTR_ROW_ARRAY_SIZE,
                                              ODBC_INTEGER(reader->block_rows), err)
                              : OK;
}

static Status start_query(Database *database, const char *sql, Error *err) {
    if (database_query(database, sql, err) == OK) return OK;
    error_prepend(err, "the query failed; ");
    return FAILED;
}

/* PostgreSQL's driver turns infinity, and dates before the year 1, into others with no sign of it. */
static Status refuse_unpacked_dates(const SqlReader *reader, Error *err) {
    for (size_t i = 0; i < reader->needed.count; i++) {
        const ResultColumn *column = &reader->columns.items[reader->needed.items[i]];
        if (column->type == SQL_TYPE_DATE || column->type == SQL_TYPE_TIMESTAMP)
            return fail(
                err,
                "the driver can alter the dates in column \"%s\", since the statement is not a single query; "
                "return it as text, with ::text, or move the other statements to a sql process",
                column->name);
    }
    return OK;
}

/* A cursor needs one. And what a statement changes is undone if its result is refused. */
static Status begin_transaction(SqlReader *reader, Error *err) {
    Database *database = reader->database;
    reader->commits = database->product == PRODUCT_POSTGRESQL && !database->is_in_transaction;
    return reader->commits ? database_begin(database, err) : OK;
}

static Status run_reader(Flow *self, Error *err) {
    SqlReader *reader = (SqlReader *)self;
    reader->needed = flow_needed_columns(self);
    if (reader->is_packed) {
        TRY(begin_transaction(reader, err));
        TRY(packed_row_prepare(reader->database, err));
        TRY(start_query(reader->database,
                        packed_row_query(reader->sql, reader->columns, reader->needed, &self->task->arena),
                        err));
    }
    if (!reader->is_packed && reader->database->product == PRODUCT_POSTGRESQL)
        TRY(refuse_unpacked_dates(reader, err));
    TRY(choose_fetching(reader, err));
    reader->blocks = (Block **)task_per_worker(self->task, sizeof(Block));
    for (size_t i = 0; i < self->task->session->thread_count; i++)
        reader->blocks[i]->database = *reader->database;
    Status status = pipeline_run(self, (Morsels){claim_block, emit_block, reader}, err);
    if (status == OK) status = database_finish(reader->database, err);
    if (status != FAILED && reader->commits && database_commit(reader->database, err) != OK) status = FAILED;
    /* An open cursor holds locks, which could stop an output to the same database from committing. */
    database_close(reader->database);
    return status;
}

Status sql_reader_new(Task *task, const char *name, Database *database, const char *sql, Encoding encoding,
                      Flow **flow, Error *err) {
    static const FlowClass class = {.run = run_reader};
    SqlReader *reader = FLOW_NEW(SqlReader, task, &class, name, NULL);
    *flow = &reader->flow;
    reader->flow.verb = "read";
    reader->database = database;
    reader->sql = sql;
    reader->encoding = encoding.name ? encoding : encoding_utf8();
    reader->is_packed = packed_row_describe(database, sql, &task->arena, &reader->columns);
    if (!reader->is_packed) {
        TRY(begin_transaction(reader, err));
        TRY(start_query(database, sql, err));
        TRY(database_describe(database, &task->arena, &reader->columns, err));
    }
    if (!reader->columns.count)
        return fail(err, "the query gives no columns; such statements go in a sql process");
    for (size_t i = 0; i < reader->columns.count; i++) {
        const ResultColumn *column = &reader->columns.items[i];
        Str text;
        TRY(encoding_decode(reader->encoding, str_of(column->name), "a column's name", &task->arena, &text,
                            err));
        const char *shown =
            text.len ? arena_copy(&task->arena, text).ptr : arena_printf(&task->arena, "Column_%zu", i + 1);
        bool is_number = (column->type >= SQL_NUMERIC && column->type <= SQL_DOUBLE) ||
                         (database->product == PRODUCT_SQLITE && names_equal(column->type_name, "decimal"));
        flow_add_column(*flow, shown, is_number ? MARK_POINT : task->decimal_mark);
    }
    return OK;
}
