#include "io/odbc.h"

#include <stdlib.h>

DEFINE_LIBRARY(odbc, "libodbc.so.2", ODBC_FUNCTIONS)

static Status check(SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN result, Error *err) {
    if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return OK;
    SQLCHAR state[6];
    SQLINTEGER code;
    SQLSMALLINT len, record = 1;
    char message[1024];
    error_set(err, "the driver says");
    for (; record <= 3 && SQL_SUCCEEDED(odbc.SQLGetDiagRec(kind, handle, record, state, &code,
                                                           (SQLCHAR *)message, sizeof message, &len));
         record++) {
        for (char *at = message; (at = strpbrk(at, "\r\n\t"));) *at = ' ';
        error_append(err, "%s [%s] %s", record == 1 ? ":" : ";", state, message);
    }
    if (record == 1) error_append(err, " only that it failed");
    return FAILED;
}

Status odbc_check(SQLHANDLE statement, SQLRETURN result, Error *err) {
    return check(SQL_HANDLE_STMT, statement, result, err);
}

bool odbc_warns_of_loss(SQLHANDLE statement) {
    char state[6];
    SQLINTEGER code;
    SQLSMALLINT len;
    for (SQLSMALLINT record = 1; SQL_SUCCEEDED(
             odbc.SQLGetDiagRec(SQL_HANDLE_STMT, statement, record, (SQLCHAR *)state, &code, NULL, 0, &len));
         record++)
        if (str_in_keywords(str_of(state), "01004|01S07") || str_starts_with(str_of(state), STR("22")))
            return true;
    return false;
}

static Status check_connection(const Database *database, SQLRETURN result, Error *err) {
    return check(SQL_HANDLE_DBC, database->connection, result, err);
}

static Status connect_to(Database *database, DatabaseAddress address, Error *err) {
    if (!SQL_SUCCEEDED(odbc.SQLAllocHandle(SQL_HANDLE_ENV, NULL, &database->environment)))
        return fail(err, "unixODBC did not start");
    odbc.SQLSetEnvAttr(database->environment, SQL_ATTR_ODBC_VERSION, ODBC_INTEGER(SQL_OV_ODBC3), 0);
    TRY(check(SQL_HANDLE_ENV, database->environment,
              odbc.SQLAllocHandle(SQL_HANDLE_DBC, database->environment, &database->connection), err));
    SQLRETURN result =
        address.source
            ? odbc.SQLConnect(database->connection, (SQLCHAR *)address.source, SQL_NTS, NULL, 0, NULL, 0)
            : odbc.SQLDriverConnect(database->connection, NULL, (SQLCHAR *)address.connect_string, SQL_NTS,
                                    NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    TRY(check_connection(database, result, err));
    database->is_connected = true;
    return OK;
}

Status database_new_statement(const Database *database, SQLHANDLE *statement, Error *err) {
    return check_connection(database, odbc.SQLAllocHandle(SQL_HANDLE_STMT, database->connection, statement),
                            err);
}

Status database_open(Database *database, DatabaseAddress address, Error *err) {
    *database = (Database){0};
    TRY(odbc_load(err));
    /* Drivers load this too, and it leaks its cache each time that it is unloaded with one. */
    static bool is_pinned;
    TRY(library_load("libodbcinst.so.2", NULL, 0, NULL, &is_pinned, err));
    if (connect_to(database, address, err) != OK) {
        error_prepend(err, "cannot connect; ");
        return FAILED;
    }
    char name[64] = "", version[64] = "";
    SQLUSMALLINT transactions = SQL_TC_NONE;
    odbc.SQLGetInfo(database->connection, SQL_DBMS_NAME, name, sizeof name, NULL);
    odbc.SQLGetInfo(database->connection, SQL_DBMS_VER, version, sizeof version, NULL);
    odbc.SQLGetInfo(database->connection, SQL_TXN_CAPABLE, &transactions, sizeof transactions, NULL);
    database->has_transactions = transactions != SQL_TC_NONE;
    /* Servers that only imitate PostgreSQL tend to claim an old version. */
    database->product = strcmp(name, "PostgreSQL") == 0 && strtol(version, NULL, 10) >= 10
                            ? PRODUCT_POSTGRESQL
                        : strcmp(name, "SQLite") == 0 ? PRODUCT_SQLITE
                                                      : PRODUCT_OTHER;
    TRY(database_new_statement(database, &database->statement, err));
    /* Its ANSI driver would follow the locale. */
    if (database->product == PRODUCT_POSTGRESQL && !address.keeps_encoding)
        return database_execute(database, "SET client_encoding TO 'UTF8'", err);
    return OK;
}

void database_close(Database *database) {
    if (database->statement) odbc.SQLFreeHandle(SQL_HANDLE_STMT, database->statement);
    if (database->is_in_transaction) odbc.SQLEndTran(SQL_HANDLE_DBC, database->connection, SQL_ROLLBACK);
    if (database->is_connected) odbc.SQLDisconnect(database->connection);
    if (database->connection) odbc.SQLFreeHandle(SQL_HANDLE_DBC, database->connection);
    if (database->environment) odbc.SQLFreeHandle(SQL_HANDLE_ENV, database->environment);
    *database = (Database){0};
}

Status database_begin(Database *database, Error *err) {
    if (!database->has_transactions) return OK;
    odbc.SQLFreeStmt(database->statement, SQL_CLOSE);
    database->is_in_transaction = true;
    return check_connection(database,
                            odbc.SQLSetConnectAttr(database->connection, SQL_ATTR_AUTOCOMMIT,
                                                   ODBC_INTEGER(SQL_AUTOCOMMIT_OFF), 0),
                            err);
}

Status database_commit(Database *database, Error *err) {
    if (!database->is_in_transaction) return OK;
    if (check_connection(database, odbc.SQLEndTran(SQL_HANDLE_DBC, database->connection, SQL_COMMIT), err) ==
        OK)
        return OK;
    error_prepend(err, "cannot commit; ");
    return FAILED;
}

Status database_query(Database *database, const char *sql, Error *err) {
    odbc.SQLFreeStmt(database->statement, SQL_CLOSE);
    return odbc_check(database->statement, odbc.SQLExecDirect(database->statement, (SQLCHAR *)sql, SQL_NTS),
                      err);
}

static Status next_result(Database *database, bool *found, Error *err) {
    SQLRETURN result = odbc.SQLMoreResults(database->statement);
    *found = SQL_SUCCEEDED(result);
    return odbc_check(database->statement, result, err);
}

Status database_finish(Database *database, Error *err) {
    for (bool found = true; found;) TRY(next_result(database, &found, err));
    return OK;
}

Status database_execute(Database *database, const char *sql, Error *err) {
    TRY(database_query(database, sql, err));
    return database_finish(database, err);
}

Status database_fetch(Database *database, bool *found, Error *err) {
    SQLRETURN result = odbc.SQLFetch(database->statement);
    *found = SQL_SUCCEEDED(result);
    return odbc_check(database->statement, result, err);
}

static Status get_pieces(SQLHANDLE statement, size_t column, SQLSMALLINT c_type, size_t limit_bytes,
                         Buffer *pieces, Arena *arena, Str *value, Error *err) {
    const size_t terminator = c_type == SQL_C_CHAR;
    for (size_t room = 4 * KIB;;) {
        char *piece = arena_reserve(arena, room + terminator);
        SQLLEN left = SQL_NULL_DATA;
        TRY(odbc_check(statement,
                       odbc.SQLGetData(statement, (SQLUSMALLINT)(column + 1), c_type, piece,
                                       (SQLLEN)(room + terminator), &left),
                       err));
        if (left == SQL_NULL_DATA) left = 0;
        bool is_last = left != SQL_NO_TOTAL && (size_t)left <= room;
        if (is_last && !pieces->len) return *value = arena_claim(arena, (size_t)left), OK;
        buffer_add(pieces, (Str){piece, is_last ? (size_t)left : room});
        if (is_last) return *value = arena_copy(arena, buffer_text(pieces)), OK;
        room = left == SQL_NO_TOTAL ? pieces->len : (size_t)left - room;
        if (pieces->len + (left == SQL_NO_TOTAL ? 0 : room) > limit_bytes)
            return fail(err, "a value is longer than the limit of %zu MiB", limit_bytes / MIB);
    }
}

Status database_get(Database *database, size_t column, SQLSMALLINT c_type, size_t limit_bytes, Arena *arena,
                    Str *value, Error *err) {
    Buffer pieces = {0};
    Status status = get_pieces(database->statement, column, c_type, limit_bytes, &pieces, arena, value, err);
    buffer_free(&pieces);
    return status;
}

Status database_describe(Database *database, Arena *arena, ResultColumns *columns, Error *err) {
    SQLHANDLE statement = database->statement;
    SQLSMALLINT count = 0;
    *columns = (ResultColumns){0};
    for (bool found = true; found && !count;) {
        TRY(odbc_check(statement, odbc.SQLNumResultCols(statement, &count), err));
        if (!count) TRY(next_result(database, &found, err));
    }
    for (SQLUSMALLINT number = 1; number <= count; number++) {
        char name[1024] = "", type_name[128] = "";
        SQLSMALLINT type, scale, len, nullable;
        SQLULEN size;
        TRY(odbc_check(statement,
                       odbc.SQLDescribeCol(statement, number, (SQLCHAR *)name, sizeof name, &len, &type,
                                           &size, &scale, &nullable),
                       err));
        odbc.SQLColAttribute(statement, number, SQL_DESC_TYPE_NAME, type_name, sizeof type_name, &len, NULL);
        LIST_PUSH(arena, *columns,
                  (ResultColumn){arena_copy(arena, str_of(name)).ptr,
                                 arena_copy(arena, str_of(type_name)).ptr, type, size, scale});
    }
    return OK;
}
