/* The original format of a dictionary file: a line for the type, then one for each column.
 *
 *   Type:variable(,):utf-8          Type:fixed
 *   Berth:key                       Berth:key(1-4)
 *   Vessel:info[Berth]              Vessel:info(5-24)[Berth] notrim
 *   Laden:                          Laden:(25)
 */
#include "objects/dictionary.h"
#include "value/text.h"

/* Takes the word, in any case, and the spaces around it. */
static bool take(Str *rest, const char *word) {
    const Str text = str_trim_white(*rest);
    const size_t len = strlen(word);
    if (text.len < len || !str_is_keyword((Str){text.ptr, len}, word)) return false;
    *rest = str_skip(text, len);
    return true;
}

static bool take_number(Str *rest, size_t *number) {
    *rest = str_trim_white(*rest);
    for (*number = 0; rest->len && is_digit(rest->ptr[0]) && *number <= LONGEST_VALUE_BYTES;
         *rest = str_skip(*rest, 1))
        *number = 10 * *number + (size_t)(rest->ptr[0] - '0');
    return *number >= 1 && *number <= LONGEST_VALUE_BYTES;
}

bool dictionary_is_original(Str text) {
    return take(&text, "type") && take(&text, ":");
}

static Status parse_type(Str line, Dictionary *dictionary, Str *encoding, Error *err) {
    Str rest = line;
    bool is_valid = take(&rest, "type") && take(&rest, ":");
    dictionary->is_fixed = take(&rest, "fixed");
    if (!dictionary->is_fixed) {
        is_valid = is_valid && take(&rest, "variable") && take(&rest, "(") && rest.len;
        const Str start = rest;
        if (is_valid) text_take_char(&rest);
        dictionary->delimiter = str_between(start.ptr, rest.ptr);
        if (str_starts_with(start, STR("\\t"))) dictionary->delimiter = STR("\t"), rest = str_skip(start, 2);
        is_valid = is_valid && start.ptr[0] != '"' && take(&rest, ")");
    }
    is_valid = is_valid && (!str_trim_white(rest).len || take(&rest, ":"));
    *encoding = str_trim_white(rest);
    return is_valid ? OK
                    : fail(err,
                           "a dictionary starts with Type:fixed or Type:variable(D), where D is the "
                           "delimiter, not \"%.*s\"",
                           STR_SHOWN(line));
}

Status dictionary_original_encoding(Str text, Arena *arena, Encoding *encoding, Error *err) {
    Str name;
    text = str_trim_white(text);
    /* A fault in the line is reported with its place when the file is parsed. */
    if (parse_type(str_take_line(&text), &(Dictionary){0}, &name, err) != OK || !name.len) return OK;
    return encoding_find(arena_copy(arena, name).ptr, encoding, err);
}

/* Reads what follows the name's colon, and leaves any options in *rest. */
static bool parse_kind(Str *rest, bool is_fixed, DictionaryColumn *column) {
    const bool is_info = !take(rest, "key") && take(rest, "info");
    if (is_fixed) {
        size_t first, last;
        if (!take(rest, "(") || !take_number(rest, &first)) return false;
        last = first;
        if ((take(rest, "-") && !take_number(rest, &last)) || last < first || !take(rest, ")")) return false;
        column->start = first - 1;
        column->len = last - first + 1;
    }
    if (is_info && take(rest, "[")) {
        if (!memchr(rest->ptr, ']', rest->len)) return false;
        str_take_until(rest, ']');
    }
    return is_fixed || !str_trim_white(*rest).len;
}

static Status parse_options(const Binding *binding, Str rest, DictionaryColumn *column, Error *err) {
    while (str_trim_white(rest).len) {
        if (take(&rest, ",") || take(&rest, ":")) continue;
        Str ahead = rest;
        const bool states_trim = take(&ahead, "trim") && take(&ahead, "=");
        if (take(&ahead, states_trim ? "false" : "notrim")) {
            column->keeps_spaces = true;
        } else if (!states_trim || !take(&ahead, "true")) {
            ahead = str_trim_white(rest);
            Str option = str_take_until(&ahead, ' ');
            if (!binding->task->session->ignore_unknown)
                return fail(err, "unknown option \"%.*s\"", STR_SHOWN(option));
            task_warn(binding->task, binding->name, "unknown option \"%.*s\" in its dictionary",
                      STR_SHOWN(option));
        }
        rest = ahead;
    }
    return OK;
}

static Status parse_column(const Binding *binding, Str line, Dictionary *dictionary, Error *err) {
    Arena *arena = &binding->task->arena;
    DictionaryColumn column = {0};
    Str name = line, rest = STR_BLANK;
    bool is_valid = !dictionary->is_fixed && !memchr(line.ptr, ':', line.len);
    for (const char *colon; !is_valid && (colon = memrchr(name.ptr, ':', name.len));) {
        name = str_between(line.ptr, colon);
        rest = str_between(colon + 1, str_end(line));
        is_valid = parse_kind(&rest, dictionary->is_fixed, &column);
    }
    if (!is_valid || !str_trim_white(name).len)
        return fail(err, "expected a column such as %s, not \"%.*s\"",
                    dictionary->is_fixed ? "Name:(1-8)" : "Name: or Name:key", STR_SHOWN(line));
    column.name = arena_copy(arena, str_trim_white(name)).ptr;
    TRY(parse_options(binding, rest, &column, err));
    LIST_PUSH(arena, dictionary->columns, column);
    return OK;
}

Status dictionary_parse_original(const Binding *binding, const char *name, Str text, Dictionary *dictionary,
                                 Error *err) {
    bool has_type = false;
    for (size_t number = 1; text.len; number++) {
        Str line = str_trim_white(str_take_line(&text)), encoding;
        if (!line.len || str_equal(line, STR("\x1A"))) continue;
        if ((has_type ? parse_column(binding, line, dictionary, err)
                      : parse_type(line, dictionary, &encoding, err)) != OK) {
            error_prepend(err, "%s, line %zu: ", name, number);
            return FAILED;
        }
        has_type = true;
    }
    return dictionary->columns.count ? OK : fail(err, "%s names no column", name);
}

Status dictionary_print_original(const Dictionary *dictionary, bool is_utf8, Buffer *out, Error *err) {
    if (dictionary->record_bytes)
        return fail(err, "the original format cannot state record_size; use dictfile");
    if (dictionary->is_fixed)
        buffer_printf(out, "Type:fixed");
    else
        buffer_printf(out, "Type:variable(%.*s)", STR_SHOWN(dictionary->delimiter));
    buffer_printf(out, "%s\n", is_utf8 ? ":utf-8" : "");
    for (size_t i = 0; i < dictionary->columns.count; i++) {
        const DictionaryColumn *column = &dictionary->columns.items[i];
        if (strpbrk(column->name, "\r\n"))
            return fail(err, "the original format cannot hold a name with a line break; use dictfile");
        buffer_printf(out, "%s:", column->name);
        if (dictionary->is_fixed)
            buffer_printf(out, "(%zu-%zu)%s", column->start + 1, column->start + column->len,
                          column->keeps_spaces ? " notrim" : "");
        buffer_add_char(out, '\n');
    }
    return OK;
}
