/* A connection to a database, through unixODBC and the database's own driver.
 *
 * Call database_open, then run statements on its one statement handle, then database_close. After
 * database_begin nothing lasts unless database_commit is reached: closing rolls back, and so does the server
 * if the process dies. Text goes through the driver's narrow interface. One thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/library.h"

#include <sql.h>
#include <sqlext.h>

// clang-format off
#define ODBC_FUNCTIONS(X)                                                                                   \
    X(SQLAllocHandle) X(SQLFreeHandle) X(SQLSetEnvAttr) X(SQLSetConnectAttr) X(SQLSetStmtAttr) X(SQLConnect) \
    X(SQLDriverConnect) X(SQLDisconnect) X(SQLGetInfo) X(SQLGetDiagRec) X(SQLEndTran) X(SQLExecDirect)       \
    X(SQLPrepare) X(SQLExecute) X(SQLMoreResults) X(SQLNumResultCols) X(SQLDescribeCol) X(SQLColAttribute)   \
    X(SQLBindCol) X(SQLBindParameter) X(SQLFetch) X(SQLSetPos) X(SQLGetData) X(SQLFreeStmt)
// clang-format on
DECLARE_LIBRARY(odbc, ODBC_FUNCTIONS)

/* ODBC passes integer attributes in place of pointers. */
#define ODBC_INTEGER(value) ((SQLPOINTER)(uintptr_t)(value))

typedef struct {
    const char *source; /* a data source's name, or else NULL and... */
    const char *connect_string;
    bool keeps_encoding; /* do not ask the server for UTF-8 */
} DatabaseAddress;

/* The databases whose drivers tell too little to keep values exact. */
typedef enum { PRODUCT_OTHER, PRODUCT_POSTGRESQL, PRODUCT_SQLITE } Product;

typedef struct {
    SQLHANDLE environment, connection, statement;
    Product product;
    bool is_connected, has_transactions, is_in_transaction;
} Database;

/* Whether or not this succeeds, the database must be closed. */
MUST_USE Status database_open(Database *database, DatabaseAddress address, Error *err);
void database_close(Database *database);
/* A further one, which is freed with the connection. */
MUST_USE Status database_new_statement(const Database *database, SQLHANDLE *statement, Error *err);
/* Both do nothing if the driver has no transactions. */
MUST_USE Status database_begin(Database *database, Error *err);
MUST_USE Status database_commit(Database *database, Error *err);

/* Turns the result of a call on a statement into a Status, with the driver's own words. */
MUST_USE Status odbc_check(SQLHANDLE statement, SQLRETURN result, Error *err);
/* Whether the last call's warnings say that a value was cut, rounded or replaced. */
bool odbc_warns_of_loss(SQLHANDLE statement);
/* Leaves the statement's results open on database->statement, in place of any earlier ones. */
MUST_USE Status database_query(Database *database, const char *sql, Error *err);
/* Discards the results that are open, and reports an error that was waiting among them. */
MUST_USE Status database_finish(Database *database, Error *err);
/* Both steps. */
MUST_USE Status database_execute(Database *database, const char *sql, Error *err);
/* Moves to the next row, or block of rows. */
MUST_USE Status database_fetch(Database *database, bool *found, Error *err);
/* One whole value of the current row, as SQL_C_CHAR or SQL_C_BINARY. NULL is blank. */
MUST_USE Status database_get(Database *database, size_t column, SQLSMALLINT c_type, size_t limit_bytes,
                             Arena *arena, Str *value, Error *err);

typedef struct {
    const char *name, *type_name;
    SQLSMALLINT type;
    size_t size; /* characters or digits; 0 if not known */
    int scale;   /* decimals, of a number or of the seconds */
} ResultColumn;

typedef LIST(ResultColumn) ResultColumns;

/* The columns of the first open result that has any. */
MUST_USE Status database_describe(Database *database, Arena *arena, ResultColumns *columns, Error *err);

static inline bool odbc_is_binary(SQLSMALLINT type) {
    return type == SQL_BINARY || type == SQL_VARBINARY || type == SQL_LONGVARBINARY;
}

static inline bool odbc_is_long(SQLSMALLINT type) {
    return type == SQL_LONGVARCHAR || type == SQL_WLONGVARCHAR || type == SQL_LONGVARBINARY;
}
