#include "io/shell_quote.h"

#include "base/buffer.h"

typedef enum {
    IN_COMMAND, /* at the top, or within ( ) or $( ) */
    IN_BACKTICKS,
    IN_SINGLE_QUOTES,
    IN_DOUBLE_QUOTES,
    IN_BRACES,        /* ${ } */
    IN_QUOTED_BRACES, /* the same within double quotes, where a single quote is plain text */
    IN_ARITHMETIC,
    IN_COMMENT,
    IN_DOCUMENT,
    IN_QUOTED_DOCUMENT,
} Context;

/* A here-document. */
typedef struct {
    Str delimiter;
    bool is_quoted, strips_tabs;
} Document;

typedef struct {
    const Filled *command;
    Arena *arena;
    size_t at, next_span;
    LIST(Context) contexts;
    LIST(Document) documents; /* from next_document on, they have been announced and have not ended */
    size_t next_document;
    Buffer assignments, body;
} Quoter;

static Context context(const Quoter *quoter) {
    return quoter->contexts.items[quoter->contexts.count - 1];
}

static void enter(Quoter *quoter, Context inner) {
    LIST_PUSH(quoter->arena, quoter->contexts, inner);
}

static void leave(Quoter *quoter) {
    quoter->contexts.count -= quoter->contexts.count > 1;
}

static bool has_more_data(const Quoter *quoter) {
    return quoter->next_span < quoter->command->data.count;
}

/* The script's own text from here to the next value. */
static Str text_ahead(const Quoter *quoter) {
    const Filled *command = quoter->command;
    size_t end = has_more_data(quoter) ? command->data.items[quoter->next_span].start : command->text.len;
    return (Str){command->text.ptr + quoter->at, end - quoter->at};
}

static void copy(Quoter *quoter, size_t len) {
    buffer_add(&quoter->body, (Str){quoter->command->text.ptr + quoter->at, len});
    quoter->at += len;
}

static bool accept(Quoter *quoter, const char *token) {
    bool is_there = str_starts_with(text_ahead(quoter), str_of(token));
    if (is_there) copy(quoter, strlen(token));
    return is_there;
}

/* After "<<". */
static Status announce_document(Quoter *quoter, Error *err) {
    Document document = {.strips_tabs = accept(quoter, "-")};
    while (accept(quoter, " ") || accept(quoter, "\t")) {
    }
    Str ahead = text_ahead(quoter);
    char *delimiter = arena_alloc(quoter->arena, ahead.len), quote = 0;
    size_t used = 0, len = 0;
    for (; used < ahead.len && (quote || !is_one_of(ahead.ptr[used], " \t\n;&|<>()")); used++) {
        char c = ahead.ptr[used];
        bool is_quoting = quote ? c == quote : is_one_of(c, "'\"\\");
        document.is_quoted |= is_quoting;
        if (!is_quoting)
            delimiter[len++] = c;
        else if (c != '\\')
            quote = quote ? 0 : c;
    }
    if (used == ahead.len) return fail(err, "a value from data cannot be the delimiter of a here-document");
    document.delimiter = (Str){delimiter, len};
    LIST_PUSH(quoter->arena, quoter->documents, document);
    copy(quoter, used);
    return OK;
}

static bool accept_delimiter(Quoter *quoter) {
    const Document *document = &quoter->documents.items[quoter->next_document];
    const Str ahead = text_ahead(quoter);
    Str line = ahead;
    while (document->strips_tabs && line.len && line.ptr[0] == '\t') line = str_skip(line, 1);
    const char *end = memchr(line.ptr, '\n', line.len);
    if (!end || !str_equal(str_between(line.ptr, end), document->delimiter)) return false;
    copy(quoter, (size_t)(end + 1 - ahead.ptr));
    return true;
}

/* A here-document starts and ends at the start of a line. */
static void start_line(Quoter *quoter) {
    for (; quoter->next_document < quoter->documents.count; quoter->next_document++) {
        if (context(quoter) < IN_DOCUMENT)
            enter(quoter, quoter->documents.items[quoter->next_document].is_quoted ? IN_QUOTED_DOCUMENT
                                                                                   : IN_DOCUMENT);
        if (!accept_delimiter(quoter)) return;
        leave(quoter);
    }
}

static bool starts_word(const Quoter *quoter) {
    const Buffer *body = &quoter->body;
    return !body->len || (is_one_of(body->data[body->len - 1], " \t\n;&|(") &&
                          (body->len < 2 || body->data[body->len - 2] != '\\'));
}

/* Escapes and expansions, which mean the same everywhere but in single quotes and the like. */
static bool scan_expansion(Quoter *quoter) {
    const Context outer = context(quoter);
    const Str ahead = text_ahead(quoter);
    if (ahead.len == 1 && is_one_of(ahead.ptr[0], "\\$")) {
        /* It would act on our reference to the value that follows, so it becomes plain text. */
        buffer_add_char(&quoter->body, '\\');
        copy(quoter, 1);
    } else if (ahead.ptr[0] == '\\' || str_starts_with(ahead, STR("$$"))) {
        copy(quoter, 2);
    } else if (accept(quoter, "$((")) {
        enter(quoter, IN_ARITHMETIC); /* one for each parenthesis */
        enter(quoter, IN_ARITHMETIC);
    } else if (accept(quoter, "$(")) {
        enter(quoter, IN_COMMAND);
    } else if (accept(quoter, "${")) {
        enter(quoter, outer == IN_DOUBLE_QUOTES || outer == IN_QUOTED_BRACES || outer == IN_DOCUMENT
                          ? IN_QUOTED_BRACES
                          : IN_BRACES);
    } else if (accept(quoter, "`")) {
        outer == IN_BACKTICKS ? leave(quoter) : enter(quoter, IN_BACKTICKS);
    } else {
        return false;
    }
    return true;
}

/* Takes one token of the script's own text. */
static Status scan(Quoter *quoter, Error *err) {
    const Context now = context(quoter);
    const bool is_command = now <= IN_BACKTICKS, is_braces = now == IN_BRACES || now == IN_QUOTED_BRACES;
    const bool is_inert = now == IN_SINGLE_QUOTES || now == IN_COMMENT || now == IN_QUOTED_DOCUMENT;
    if (!is_inert && scan_expansion(quoter)) return OK;
    if (is_command && accept(quoter, "<<<")) return OK;
    if (is_command && accept(quoter, "<<")) return announce_document(quoter, err);
    const char c = text_ahead(quoter).ptr[0];
    if ((c == '\'' && now == IN_SINGLE_QUOTES) || (c == '"' && now == IN_DOUBLE_QUOTES) ||
        (c == '}' && is_braces) || (c == ')' && (now == IN_COMMAND || now == IN_ARITHMETIC)) ||
        (c == '\n' && now == IN_COMMENT))
        leave(quoter);
    else if (c == '\'' && (is_command || now == IN_BRACES))
        enter(quoter, IN_SINGLE_QUOTES);
    else if (c == '"' && (is_command || is_braces))
        enter(quoter, IN_DOUBLE_QUOTES);
    else if (c == '(' && (is_command || now == IN_ARITHMETIC))
        enter(quoter, is_command ? IN_COMMAND : IN_ARITHMETIC);
    else if (c == '#' && now == IN_COMMAND && starts_word(quoter))
        enter(quoter, IN_COMMENT);
    copy(quoter, 1);
    if (c == '\n' && (is_command || now >= IN_COMMENT)) start_line(quoter);
    return OK;
}

static Status add_whole_number(Quoter *quoter, Str value, Error *err) {
    const bool is_negative = str_starts_with(value, STR("-"));
    Str digits = str_skip(value, is_negative);
    bool is_whole = digits.len > 0;
    for (size_t i = 0; i < digits.len; i++) is_whole &= is_digit(digits.ptr[i]);
    if (!is_whole)
        return fail(err, "within $(( )), a value from data must be a whole number, not \"%.*s\"",
                    STR_SHOWN(value));
    while (digits.len > 1 && digits.ptr[0] == '0') digits = str_skip(digits, 1); /* or it would be octal */
    if (is_negative) buffer_add(&quoter->body, STR(" -"));
    buffer_add(&quoter->body, digits);
    return OK;
}

static void add_assignment(Buffer *out, const char *variable, Str value) {
    buffer_printf(out, "%s='", variable);
    for (size_t i = 0; i < value.len; i++)
        buffer_add(out, value.ptr[i] == '\'' ? STR("'\\''") : (Str){value.ptr + i, 1});
    buffer_add(out, STR("'; "));
}

static Status add_value(Quoter *quoter, Error *err) {
    const char *variable = arena_printf(quoter->arena, "_penstock%zu", quoter->next_span);
    const Span span = quoter->command->data.items[quoter->next_span++];
    const Str value = {quoter->command->text.ptr + span.start, span.end - span.start};
    quoter->at = span.end;
    switch (context(quoter)) {
    case IN_QUOTED_DOCUMENT:
        return fail(err, "a value from data cannot stand in a here-document whose delimiter is quoted; write "
                         "<<END in place of <<'END'");
    case IN_ARITHMETIC: return add_whole_number(quoter, value, err);
    case IN_SINGLE_QUOTES: buffer_printf(&quoter->body, "'\"$%s\"'", variable); break;
    case IN_DOCUMENT: buffer_printf(&quoter->body, "${%s}", variable); break;
    /* This is one word both within double quotes and outside them. */
    default: buffer_printf(&quoter->body, "${%s+\"$%s\"}", variable, variable);
    }
    add_assignment(&quoter->assignments, variable, value);
    return OK;
}

Status shell_quote(const Filled *command, Arena *arena, const char **script, Error *err) {
    if (memchr(command->text.ptr, '\0', command->text.len))
        return fail(err, "a value holds a NUL byte, which cannot be passed to a command");
    Quoter quoter = {.command = command, .arena = arena};
    Status status = OK;
    enter(&quoter, IN_COMMAND);
    while (status == OK && has_more_data(&quoter))
        status = text_ahead(&quoter).len ? scan(&quoter, err) : add_value(&quoter, err);
    copy(&quoter, text_ahead(&quoter).len);
    buffer_add(&quoter.assignments, buffer_text(&quoter.body));
    *script = arena_copy(arena, buffer_text(&quoter.assignments)).ptr;
    buffer_free(&quoter.assignments);
    buffer_free(&quoter.body);
    return status;
}
