#include "format/sql_text.h"

#include "value/number_read.h"
#include "value/text.h"

/* Follows the script's own text just far enough to know whether it has opened a literal. Databases disagree
 * on some syntax; past any of that, nothing counts as being in a literal. */
typedef struct {
    Str closer;             /* what ends the current literal, quoted name or comment; empty outside them */
    bool backslash_escapes; /* in this database's ordinary literals */
    bool literal_escapes;   /* in the current one */
    bool is_unsure;
} Lexer;

static bool is_in_literal(const Lexer *lexer) {
    return !lexer->is_unsure && str_equal(lexer->closer, STR("'"));
}

/* A $tag$ at the start of the text, or nothing. */
static Str dollar_tag(Str text) {
    size_t len = 1;
    while (len < text.len && (is_word_char(text.ptr[len]) || text.ptr[len] < 0)) len++;
    return len < text.len && text.ptr[len] == '$' ? (Str){text.ptr, len + 1} : STR_BLANK;
}

/* Brackets quote a name in some databases, and hold an array in others. */
static bool brackets_could_mislead(Str text) {
    bool is_open = false;
    for (size_t i = 1; i < text.len && text.ptr[i] != ']'; i++) is_open ^= text.ptr[i] == '\'';
    return is_open;
}

/* These two return how many bytes of `rest` they have passed. `sent` is the text before it. */
static size_t step_outside(Lexer *lexer, Str sent, Str rest) {
    const char c = rest.ptr[0];
    Str word = {str_end(sent), 0};
    while (word.len < MIN(sent.len, 3) && is_word_char(word.ptr[-1]))
        word = (Str){word.ptr - 1, word.len + 1};
    if (is_one_of(c, "'\"`")) {
        lexer->closer = (Str){rest.ptr, 1};
        lexer->literal_escapes = lexer->backslash_escapes || (c == '\'' && str_is_keyword(word, "e"));
        lexer->is_unsure |= str_in_keywords(word, "q|nq|r");
    } else if (str_starts_with(rest, STR("--")) || str_starts_with(rest, STR("/*"))) {
        lexer->closer = c == '-' ? STR("\n") : STR("*/");
        lexer->literal_escapes = false;
        return 2;
    } else if (c == '$' && !word.len) {
        lexer->closer = dollar_tag(rest);
        lexer->literal_escapes = false;
        return MAX(lexer->closer.len, 1);
    }
    lexer->is_unsure |= (c == '[' && brackets_could_mislead(rest)) || (c == '#' && lexer->backslash_escapes);
    return 1;
}

static size_t step_inside(Lexer *lexer, Str rest) {
    const size_t len = lexer->closer.len;
    if (rest.ptr[0] == '\\' && lexer->literal_escapes) {
        lexer->is_unsure |= rest.len < 2; /* it would escape the first character of the data */
        return MIN(rest.len, 2);
    }
    lexer->is_unsure |= lexer->closer.ptr[0] == '*' && str_starts_with(rest, STR("/*"));
    if (!str_starts_with(rest, lexer->closer)) return 1;
    if (lexer->closer.ptr[0] == '\'' && str_starts_with(rest, STR("''"))) return 2;
    lexer->closer = STR_BLANK;
    return len;
}

static void add_script_text(Lexer *lexer, Str rest, Buffer *out) {
    while (rest.len) {
        size_t len =
            lexer->closer.len ? step_inside(lexer, rest) : step_outside(lexer, buffer_text(out), rest);
        buffer_add(out, (Str){rest.ptr, len});
        rest = str_skip(rest, len);
    }
}

static void add_doubling(Buffer *out, Str text, const char *doubled) {
    for (size_t i = 0; i < text.len; i++) {
        if (is_one_of(text.ptr[i], doubled)) buffer_add_char(out, text.ptr[i]);
        buffer_add_char(out, text.ptr[i]);
    }
}

static bool is_plain_name(Str text) {
    for (size_t i = 0; i < text.len; i++)
        if (!is_word_char(text.ptr[i])) return false;
    return text.len > 0;
}

static Status add_data(const Lexer *lexer, Str data, Buffer *out, Error *err) {
    Wide number;
    if (is_in_literal(lexer)) {
        add_doubling(out, data, lexer->literal_escapes ? "'\\" : "'");
        return OK;
    }
    if (!is_plain_name(data) && !number_read_plain(data, &number))
        return fail(
            err,
            "the parameter value \"%.*s\" comes from data, so in SQL it must be a plain name or number "
            "unless it stands in an ordinary 'literal'",
            STR_SHOWN(data));
    /* Two minus signs would start a comment. */
    if (data.ptr[0] == '-' && str_ends_with(buffer_text(out), STR("-"))) buffer_add_char(out, ' ');
    buffer_add(out, data);
    return OK;
}

/* It is a setting of the server, so the server is asked. Those that want a FROM here all follow
 * the standard. */
static bool backslash_escapes(Database *database, Arena *arena) {
    Error ignored;
    Str value;
    bool found;
    return database_query(database, "SELECT '\\\\'", &ignored) == OK &&
           database_fetch(database, &found, &ignored) == OK && found &&
           database_get(database, 0, SQL_C_CHAR, MIB, arena, &value, &ignored) == OK && value.len == 1;
}

Status sql_text_prepare(Database *database, const Filled *filled, Arena *arena, const char **sql,
                        Error *err) {
    const Str text = filled->text;
    if (memchr(text.ptr, '\0', text.len)) return fail(err, "the SQL holds a NUL byte");
    Lexer lexer = {.closer = STR_BLANK,
                   .backslash_escapes =
                       filled->data.count && strpbrk(text.ptr, "\\#") && backslash_escapes(database, arena)};
    Buffer out = {0};
    Status status = OK;
    size_t done = 0;
    for (size_t i = 0; i < filled->data.count && status == OK; i++) {
        Span span = filled->data.items[i];
        add_script_text(&lexer, str_between(text.ptr + done, text.ptr + span.start), &out);
        status = add_data(&lexer, str_between(text.ptr + span.start, text.ptr + span.end), &out, err);
        done = span.end;
    }
    buffer_add(&out, str_skip(text, done));
    Str whole = str_trim_white(buffer_text(&out));
    /* The END of a procedural block needs its semicolon. */
    bool ends_block = whole.len > 4 && str_is_keyword(str_skip(whole, whole.len - 4), "end;") &&
                      !is_word_char(whole.ptr[whole.len - 5]) && database->product == PRODUCT_OTHER;
    whole.len -= str_ends_with(whole, STR(";")) && !ends_block;
    *sql = arena_copy(arena, whole).ptr;
    buffer_free(&out);
    return status;
}

static const char *quoted(const char *text, const char *mark, Arena *arena) {
    Buffer inner = {0};
    add_doubling(&inner, str_of(text), mark);
    const char *whole = arena_printf(arena, "%s%.*s%s", mark, (int)inner.len, buffer_text(&inner).ptr, mark);
    buffer_free(&inner);
    return whole;
}

const char *sql_quote_name(const Database *database, const char *name, Arena *arena) {
    char mark[8] = "";
    odbc.SQLGetInfo(database->connection, SQL_IDENTIFIER_QUOTE_CHAR, mark, sizeof mark, NULL);
    return quoted(name, is_one_of(mark[0], "\"`") ? mark : "\"", arena);
}

const char *sql_quote_text(const char *text, Arena *arena) {
    return quoted(text, "'", arena);
}

static const char *spell_table(const Database *database, TableName name, SQLUSMALLINT folding, Arena *arena) {
    Names parts = {0};
    if (name.catalog) LIST_PUSH(arena, parts, name.catalog);
    if (name.catalog || name.schema) LIST_PUSH(arena, parts, name.schema ? name.schema : "");
    if (name.schema || name.is_sql)
        LIST_PUSH(arena, parts, name.table);
    else
        for (Str rest = str_of(name.table); rest.len;) {
            if (name.catalog && parts.count == 2 && !parts.items[1][0] && strchr(rest.ptr, '.'))
                parts.count--;
            LIST_PUSH(arena, parts, arena_copy(arena, str_take_until(&rest, '.')).ptr);
        }
    const char *sql = "";
    for (size_t i = 0; i < parts.count; i++) {
        Str part = arena_copy(arena, str_of(parts.items[i]));
        bool is_spelt = !part.len || (name.is_sql && i + 1 == parts.count);
        if (!is_spelt && (folding == SQL_IC_UPPER || folding == SQL_IC_LOWER))
            part = arena_copy(arena,
                              text_to_case(part, folding == SQL_IC_UPPER ? CASE_UPPER : CASE_LOWER, arena));
        sql = arena_printf(arena, "%s%s%s", sql, i ? "." : "",
                           is_spelt ? part.ptr : sql_quote_name(database, part.ptr, arena));
    }
    return sql;
}

static Status probe(Database *database, const char *table, Arena *arena, Error *err) {
    return database_query(database, arena_printf(arena, "SELECT * FROM %s WHERE 1 = 0", table), err);
}

Status sql_find_table(Database *database, TableName name, Arena *arena, const char **sql,
                      ResultColumns *columns, Error *err) {
    *sql = spell_table(database, name, SQL_IC_SENSITIVE, arena);
    if (probe(database, *sql, arena, err) != OK) {
        /* Only "no such table" allows another spelling: any other failure is about the right one. */
        bool is_missing = strstr(err->message, "[42S02]") || strstr(err->message, "[42P01]") ||
                          strstr(err->message, "[3F000]") || strstr(err->message, "[42704]");
        error_prepend(err, "cannot read the table %s; ", *sql);
        SQLUSMALLINT folding = SQL_IC_SENSITIVE;
        odbc.SQLGetInfo(database->connection, SQL_IDENTIFIER_CASE, &folding, sizeof folding, NULL);
        *sql = spell_table(database, name, folding, arena);
        if (!is_missing || probe(database, *sql, arena, &(Error){0}) != OK) return FAILED;
    }
    TRY(database_describe(database, arena, columns, err));
    return database_finish(database, err);
}
