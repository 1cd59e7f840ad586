/* From a file's text to its tags. A tag ends at the end of its line, at ; or }, or at the next word that
 * starts a tag. */
#include "store/spectre/tag.h"

typedef struct {
    const TagFile *file;
    Arena *arena;
    Str rest;
    Error *err;
} Reader;

static size_t offset_of(const Reader *reader) {
    return (size_t)(reader->rest.ptr - reader->file->script.text.ptr);
}

#define reader_fail(reader, offset, ...) \
    script_fail(&(reader)->file->script, offset, (reader)->err, __VA_ARGS__)

static bool take(Reader *reader, Str symbol) {
    bool is_there = str_starts_with(reader->rest, symbol);
    if (is_there) reader->rest = str_skip(reader->rest, symbol.len);
    return is_there;
}

static void skip_while(Reader *reader, const char *set) {
    reader->rest = str_skip(reader->rest, strspn(reader->rest.ptr, set));
}

/* Stops at the end of a line. */
static Status skip_blanks(Reader *reader) {
    for (;;) {
        skip_while(reader, " \t");
        const size_t start = offset_of(reader);
        if (take(reader, STR("//")) || take(reader, STR("#"))) {
            reader->rest = str_skip(reader->rest, strcspn(reader->rest.ptr, "\r\n"));
        } else if (take(reader, STR("/*"))) {
            const char *end = strstr(reader->rest.ptr, "*/");
            if (!end) return reader_fail(reader, start, "this comment is never closed");
            reader->rest = str_between(end + 2, str_end(reader->rest));
        } else if (take(reader, STR("\\"))) {
            if (str_trim_white(str_take_line(&reader->rest)).len)
                return reader_fail(reader, start, "a \\ continues a line only at its end");
        } else {
            return OK;
        }
    }
}

static Str peek_word(const Reader *reader) {
    Str word = {reader->rest.ptr, 0};
    while (is_word_char(word.ptr[word.len]) || is_one_of(word.ptr[word.len], "-.+")) word.len++;
    return word;
}

static Status read_quoted(Reader *reader, TagValue *value) {
    static const char escapes[] = "\\\"`nt", meanings[] = "\\\"`\n\t";
    const char *opening = reader->rest.ptr;
    const Str delimiter = {opening, opening[1] == opening[0] && opening[2] == opening[0] ? 3 : 1};
    LIST(char) text = {0};
    value->is_expression = *opening == '`';
    take(reader, delimiter);
    /* A bare quote may stand just before the closing three. */
    while ((delimiter.len == 3 && reader->rest.len > 3 && reader->rest.ptr[3] == *opening) ||
           !take(reader, delimiter)) {
        char c = reader->rest.ptr[0];
        if (!reader->rest.len || (delimiter.len == 1 && is_line_end(c)))
            return reader_fail(reader, value->offset, "this %.*s is never closed%s", STR_SHOWN(delimiter),
                               reader->rest.len ? "; to run over several lines, write it three times" : "");
        if (c == '\\' && is_one_of(reader->rest.ptr[1], escapes)) {
            reader->rest = str_skip(reader->rest, 1);
            c = meanings[strchr(escapes, reader->rest.ptr[0]) - escapes];
        }
        LIST_PUSH(reader->arena, text, c);
        reader->rest = str_skip(reader->rest, 1);
    }
    value->text = arena_copy(reader->arena, text.count ? (Str){text.items, text.count} : STR_BLANK).ptr;
    return OK;
}

/* Leaves value->text NULL if no value stands here. */
static Status read_value(Reader *reader, TagValue *value) {
    if (is_one_of(reader->rest.ptr[0], "\"`")) return read_quoted(reader, value);
    Str word = peek_word(reader);
    if (word.len && (!is_letter(word.ptr[0]) || str_in_keywords(word, "true|false"))) {
        value->text = arena_copy(reader->arena, word).ptr;
        take(reader, word);
    }
    return OK;
}

static Status read_values(Reader *reader, Tag *tag) {
    for (;;) {
        TRY(skip_blanks(reader));
        TagValue value = {.offset = offset_of(reader)};
        Reader ahead = *reader;
        const Str word = peek_word(reader);
        take(&ahead, word);
        skip_while(&ahead, " \t");
        if (word.len && take(&ahead, STR("="))) {
            *reader = ahead;
            value.name = arena_copy(reader->arena, word).ptr;
            TRY(skip_blanks(reader));
        }
        TRY(read_value(reader, &value));
        if (!value.text)
            return value.name
                       ? reader_fail(reader, offset_of(reader), "%s needs a value in quotes", value.name)
                       : OK;
        TagValues *list = value.name ? &tag->attributes : &tag->values;
        LIST_PUSH(reader->arena, *list, value);
    }
}

static Status read_block(Reader *reader, Tag *parent, size_t depth) {
    const size_t start = offset_of(reader);
    if (depth > MOST_NESTING)
        return reader_fail(reader, start, "blocks are nested deeper than the limit of 100");
    for (Tag *latest = NULL;;) {
        TRY(skip_blanks(reader));
        if (!reader->rest.len) return depth ? reader_fail(reader, start - 1, "this { is never closed") : OK;
        if (depth && take(reader, STR("}"))) return OK;
        if (is_one_of(reader->rest.ptr[0], ";\r\n")) {
            skip_while(reader, ";\r\n");
        } else if (latest && take(reader, STR("{"))) {
            TRY(read_block(reader, latest, depth + 1));
            latest = NULL;
        } else if (is_letter(reader->rest.ptr[0])) {
            const Str name = peek_word(reader);
            latest = ARENA_NEW(reader->arena, Tag);
            *latest =
                (Tag){arena_copy(reader->arena, name).ptr, .file = reader->file, .offset = offset_of(reader)};
            take(reader, name);
            LIST_PUSH(reader->arena, parent->children, latest);
            TRY(read_values(reader, latest));
        } else {
            return reader_fail(reader, offset_of(reader), "expected the name of a tag");
        }
    }
}

Status tags_parse(const TagFile *file, Tag **root, Error *err) {
    Reader reader = {file, &file->task->arena, file->script.text, err};
    *root = ARENA_NEW(reader.arena, Tag);
    **root = (Tag){"", .file = file};
    return read_block(&reader, *root, 0);
}
