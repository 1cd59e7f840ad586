/* A program writes the same keys in the same order on nearly every line. So for each key we remember the text
 * that last followed its value, such as `, "price": `. If that text is there again, one comparison has
 * checked the syntax and found the next column. Anything else is parsed in full, and remembered in
 * its turn.
 *
 * Within a line each step must wait for the one before. So once several lines have had the same keys, those
 * that follow are tried side by side, a key at a time. */
#include "format/json_lines.h"

#include "base/simd_variants.h"
#include "format/json_value.h"
#include "format/lines.h"
#include "io/seekable.h"

#define LEAST_SIDE_BY_SIDE 4
#define MOST_SIDE_BY_SIDE 64

typedef struct {
    RecordFormat format;
    size_t skipped_lines;
    Schema columns; /* empty while they are surveyed */
    bool is_surveyed;
} JsonLinesFormat;

/* What one morsel knows of a key. */
typedef struct Key {
    Str lead; /* from the end of this key's value to the start of the next one's */
    struct Key *next;
    Str next_name;
    Str *cells;       /* NULL if its column is not needed */
    size_t last_line; /* counted from 1 */
    bool is_known;    /* it has been on a good line */
    Str name;         /* as last spelt, until it is known */
} Key;

typedef struct {
    const Splitting *splitting;
    Records *records;
    size_t most_rows;
    Key start; /* stands before a line's first key */
    NameMap by_name;
    LIST(Key *) keys, unknown; /* the second, of the current line */
    const Key *last_key;       /* of the last line */
    size_t alike_count;        /* good lines since anything was learnt */
} Parser;

static const char not_an_object[] = "Not a JSON object", not_json[] = "Invalid JSON";

static Key *find_key(Parser *parser, Str name) {
    const Splitting *splitting = parser->splitting;
    size_t number = name_map_add(&parser->by_name, name, parser->keys.count, splitting->arena);
    if (number < parser->keys.count) return parser->keys.items[number];
    Key *key = ARENA_NEW(splitting->arena, Key);
    key->lead = STR_BLANK;
    LIST_PUSH(splitting->arena, parser->keys, key);
    size_t column = schema_find(&splitting->head->header, name);
    key->is_known = column != NOT_FOUND;
    if (!key->is_known || !splitting->is_needed || !splitting->is_needed[column]) return key;
    key->cells = ARENA_ARRAY(splitting->arena, Str, parser->most_rows);
    for (size_t row = 0; row < parser->most_rows; row++) key->cells[row] = STR_BLANK;
    parser->records->columns[column] = column_of(COLUMN_TEXT, key->cells);
    return key;
}

/* Learns the lead at `at`, or sets *problem, or finds the end of the object. */
static bool learn_lead(Parser *parser, Key *key, const char *at, const char *line_end, const char **problem) {
    const bool is_first = key == &parser->start;
    const char *start = at;
    parser->alike_count = 0;
    at = json_skip_white(at);
    *problem = is_first && *at != '{' ? not_an_object : not_json;
    bool has_key = *at == (is_first ? '{' : ',');
    if (has_key) at = json_skip_white(at + 1);
    if (has_key == is_first && *at == '}' && json_skip_white(at + 1) == line_end) *problem = NULL;
    Str name;
    at = has_key && *at == '"' ? json_read_string(at, parser->splitting->arena, &name) : NULL;
    if (at) at = json_skip_white(at);
    if (!at || *at != ':' || memchr(name.ptr, '\0', name.len)) return false;
    name = str_trim_spaces(name);
    if (!name.len) name = STR("Column_1");
    key->lead = str_between(start, json_skip_white(at + 1));
    key->next_name = name;
    key->next = find_key(parser, name);
    return true;
}

static ALWAYS_INLINE bool has_lead(Str lead, const char *at, const char *line_end) {
    return lead.len - 1 < (size_t)(line_end - at) && equal_padded((Str){at, lead.len}, lead);
}

static ALWAYS_INLINE bool closes_line(const char *at, const char *line_end) {
    return at + 1 == line_end && *at == '}';
}

/* Returns what is wrong with the line, or NULL. `number` counts from 1. */
static ALWAYS_INLINE const char *parse_line(Parser *parser, Str line, size_t number, size_t row) {
    Arena *arena = parser->splitting->arena;
    const char *at = line.ptr, *end = str_end(line), *problem;
    for (Key *key = &parser->start;;) {
        parser->last_key = key;
        if (closes_line(at, end) && key != &parser->start) return NULL;
        if (UNLIKELY(!has_lead(key->lead, at, end)) && !learn_lead(parser, key, at, end, &problem))
            return problem;
        Key *next = key->next;
        if (UNLIKELY(next->last_line == number)) return "Repeated key";
        next->last_line = number;
        if (UNLIKELY(!next->is_known)) {
            next->name = key->next_name;
            LIST_PUSH(arena, parser->unknown, next);
        }
        Str value;
        at = json_read_value(at + key->lead.len, arena, &value);
        if (UNLIKELY(!at)) return not_json;
        if (next->cells) next->cells[row] = value;
        key = next;
    }
}

static void blank_rows(const Parser *parser, size_t first, size_t end) {
    FOR_EACH (key, parser->keys)
        for (size_t row = first; (*key)->cells && row < end; row++) (*key)->cells[row] = STR_BLANK;
}

/* Takes lines for as long as they are good, and have the keys of the last. Returns how many it took. */
SIMD_VARIANTS(size_t, parse_alike, (const Parser *parser, Lines lines, size_t index, size_t most, size_t row),
              (parser, lines, index, most, row)) {
    Arena *arena = parser->splitting->arena;
    const char *places[MOST_SIDE_BY_SIDE], *ends[MOST_SIDE_BY_SIDE];
    Str unwanted[MOST_SIDE_BY_SIDE];
    for (size_t i = 0; i < most; i++) {
        const Str line = lines_get(&lines, index + i);
        places[i] = line.ptr, ends[i] = str_end(line);
    }
    size_t count = most, good;
    for (const Key *key = &parser->start; key != parser->last_key; key = key->next, count = good) {
        const Str lead = key->lead;
        Str *cells = key->next->cells ? key->next->cells + row : unwanted;
        for (good = 0; good < count && has_lead(lead, places[good], ends[good]); good++)
            if (!(places[good] = json_read_value(places[good] + lead.len, arena, &cells[good]))) break;
    }
    for (good = 0; good < count && closes_line(places[good], ends[good]);) good++;
    if (good < most) blank_rows(parser, row + good, row + most);
    return good;
}

static void admit_unknown_keys(Parser *parser) {
    Arena *arena = parser->splitting->arena;
    for (size_t i = 0; i < parser->unknown.count; i++) {
        parser->unknown.items[i]->is_known = true;
        LIST_PUSH(arena, parser->records->new_columns, arena_copy(arena, parser->unknown.items[i]->name).ptr);
    }
}

static void drop_line(Parser *parser, Str line, const char *problem, size_t index, size_t row) {
    parser->alike_count = 0;
    if (dialect_is_empty_line(str_trim_white(line))) return;
    blank_rows(parser, row, row + 1);
    LIST_PUSH(parser->splitting->arena, parser->records->bad, (BadRecord){line, problem, index});
}

static void split(const RecordFormat *self, const Splitting *splitting, Records *records) {
    const Lines lines = lines_find(splitting, STR_BLANK);
    const size_t width = schema_count(&splitting->head->header);
    Parser parser = {splitting, records, lines.count, {.lead = STR_BLANK}};
    records->columns = ARENA_ARRAY(splitting->arena, Column, width);
    for (size_t i = 0; i < width; i++) records->columns[i] = column_blank();
    size_t index = 0, row = 0;
    for (; index < lines.count && row < splitting->row_limit; index++) {
        Str line = lines_get(&lines, index);
        if (UNLIKELY(str_end(line) == str_end(splitting->text))) line = arena_copy(splitting->arena, line);
        parser.unknown.count = 0;
        const char *problem = parse_line(&parser, line, index + 1, row);
        if (UNLIKELY(problem)) {
            drop_line(&parser, line, problem, index, row);
            continue;
        }
        if (UNLIKELY(parser.unknown.count) && ((const JsonLinesFormat *)self)->is_surveyed) {
            error_set(records_fail(splitting, records), "the file changed while it was read");
            break;
        }
        admit_unknown_keys(&parser);
        row++;
        /* The last line may lack its end, and is left out. */
        const size_t most = MIN(MIN(parser.alike_count, MOST_SIDE_BY_SIDE),
                                MIN(lines.count - MIN(index + 2, lines.count), splitting->row_limit - row));
        parser.alike_count++;
        if (most < LEAST_SIDE_BY_SIDE) continue;
        const size_t taken = parse_alike(&parser, lines, index + 1, most, row);
        parser.alike_count = taken == most ? parser.alike_count + taken : 0;
        index += taken, row += taken;
    }
    lines_consume(&lines, index, records);
    records->row_count = row;
}

static size_t guess_start(const RecordFormat *self, const FileHead *head, Str text, size_t boundary) {
    (void)self, (void)head;
    return lines_start_before(STR_BLANK, text, boundary, boundary);
}

static Status read_head(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                        Arena *arena, Error *err) {
    const JsonLinesFormat *format = (const JsonLinesFormat *)self;
    (void)is_rereading;
    head->header = format->columns;
    TRY(lines_pass_top(source, STR_BLANK, format->skipped_lines, false, head, err));
    Str top;
    TRY(source_peek(source, KIB, &top, err));
    head->header.is_open = !str_trim_white(top).len && source->has_ended;
    const bool is_array = str_starts_with(str_trim_white(top), STR("["));
    const BadRecord *misfit;
    TRY(records_sample(self, source, head, arena, &misfit, err));
    if (is_array)
        return fail(
            err,
            "%s starts with a JSON array; JSON Lines has one object on each line, and nothing around them",
            head->name);
    if (!misfit) return OK;
    return fail(
        err,
        "no line at the top of %s is one JSON object, as JSON Lines requires; line %llu has the fault \"%s\"",
        head->name, (unsigned long long)head->line_count + misfit->lines_before + 1, misfit->reason);
}

Status json_lines_reader_new(Task *task, const char *name, RecordInput input, size_t skipped_lines,
                             Flow **flow, Error *err) {
    JsonLinesFormat *format = ARENA_NEW(&task->arena, JsonLinesFormat);
    *format = (JsonLinesFormat){{read_head, guess_start, split}, skipped_lines};
    RereadableFiles *files = task_alloc(task, sizeof *files);
    rereadable_files_init(files, input.files, &task->arena);
    task_defer(task, rereadable_files_close, files);
    input.files = &files->files;
    input.format = &format->format;
    input.unites_columns = false;
    if (!input.encoding.name) input.encoding = encoding_utf8();
    Schema columns = {0};
    TRY(record_reader_survey(task, name, &input, &columns, err));
    format->columns = columns;
    format->is_surveyed = true;
    return record_reader_new(task, name, &input, flow, err);
}
