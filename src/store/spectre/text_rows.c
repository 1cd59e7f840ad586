/* Typed rows from text: files, or a list written in the script. */
#include "base/log.h"
#include "flow/table.h"
#include "format/dialect.h"
#include "ops/spool.h"
#include "store/spectre/input.h"
#include "value/text.h"

/* Text that is read more than once is spooled, so that a pipe serves, and a bad row is set aside
 * only once. */
typedef struct HeldText {
    const Tag *tag;
    Spool *spool;
    ColumnType *types;
} HeldText;

static Status split_line(const Tag *tag, const Dialect *dialect, Str line, Table *table, Error *err) {
    Arena *arena = tag_arena(tag);
    Offsets ends = {0};
    const Record record = dialect_split_record(dialect, line, 0, true, &ends, arena);
    if (!table->column_count) table->column_count = record.field_count;
    if (record.state != RECORD_WHOLE || record.field_count != table->column_count)
        return tag_fail(tag, err, "the list has %zu column%s, but this line does not: %.*s",
                        table->column_count, plural(table->column_count), STR_SHOWN(line));
    for (size_t i = 0; i < record.field_count; i++)
        LIST_PUSH(arena, table->cells,
                  arena_copy(arena, dialect_field(dialect, line.ptr, ends.items, i, arena)));
    table->row_count++;
    return OK;
}

static Status open_list(Query *query, const Tag *tag, Flow **text, Error *err) {
    TRY(tag_expect(tag, "", "data|delimiter|headers|name|limit-rows", "column|nulls|" OPERATION_TAGS, err));
    const char *data = tag_setting(tag, "data"), *delimiter = tag_setting(tag, "delimiter");
    const Dialect dialect = {str_of(delimiter ? delimiter : " "), STR_BLANK};
    bool has_header = true;
    size_t row_limit = query->row_limit;
    Table table = {0};
    TRY(tag_boolean(tag, "headers", &has_header, err));
    TRY(tag_count(tag, "limit-rows", &row_limit, err));
    if (!data) return tag_fail(tag, err, "list-input needs data");
    if (text_char_count(dialect.delimiter) != 1) return tag_fail(tag, err, "the delimiter is one character");
    FOR_EACH_TAG (column, tag->children) {
        if (has_header || !tag_is(column, "column") || !column->values.count) continue;
        LIST_PUSH(tag_arena(tag), table.cells, str_of(tag_text(column, 0)));
        table.column_count++;
        table.row_count = 1;
    }
    size_t indent = SIZE_MAX;
    for (Str rest = str_of(data); rest.len;) {
        const Str line = str_take_line(&rest);
        if (!str_trim_white(line).len) continue;
        const size_t own = strspn(line.ptr, " \t");
        if (indent == SIZE_MAX && line.ptr != data) indent = own;
        TRY(split_line(tag, &dialect,
                       str_trim_spaces(str_skip(line, line.ptr == data ? 0 : MIN(own, indent))), &table,
                       err));
    }
    if (!table.row_count) return tag_fail(tag, err, "the list has no columns");
    const Str *names = table.cells.items;
    table.cells.items += table.column_count;
    table.row_count = MIN(table.row_count - 1, MIN(row_limit, query->row_limit));
    *text = table_flow_new(query->task, query->name, table);
    for (size_t i = 0; i < table.column_count; i++) flow_add_cell_column(*text, names[i].ptr);
    return OK;
}

static Status read_types(Query *query, const Tag *tag, const Members *hints, Flow *text, ColumnType **result,
                         Error *err) {
    Indexes places = {0};
    FOR_EACH_TAG (column, tag->children) {
        size_t place;
        if (!tag_is(column, "column")) continue;
        TRY(tag_expect(column, "s", COLUMN_SETTINGS, PROPERTY_TAGS, err));
        TRY(tag_blame(column, flow_find_column(text, tag_text(column, 0), &place, err), err));
        LIST_PUSH(tag_arena(tag), places, place);
    }
    ColumnType *types = *result = ARENA_ARRAY(tag_arena(tag), ColumnType, schema_count(&text->schema));
    for (size_t i = 0; i < schema_count(&text->schema); i++) {
        const Member *hint =
            hints ? relation_find(&(Relation){.members = *hints}, flow_field(text, i)->name) : NULL;
        types[i] = hint ? hint->type : (ColumnType){DATA_UNDECIDED};
        if (schema_find(&text->schema, str_of(flow_field(text, i)->name)) != i)
            return fail(err, "two columns are called \"%s\"", flow_field(text, i)->name);
    }
    FOR_EACH_TAG (column, tag->children) {
        if (!tag_is(column, "column")) continue;
        ColumnType *type = &types[*places.items++];
        const char *name = tag_setting(column, "type");
        if (name) *type = (ColumnType){0};
        if (name) TRY(tag_blame(column, column_type_read(str_of(name), type, err), err));
        TRY(column_read_properties(query, column, type, err));
    }
    return OK;
}

static Status parse(Query *query, const Tag *tag, Flow *text, ColumnType *types, TypedFlow *typed,
                    Error *err) {
    Names nulls = {0};
    FOR_EACH_TAG (child, tag->children) {
        if (!tag_is(child, "nulls")) continue;
        TRY(tag_expect(child, "s*", NULL, NULL, err));
        for (size_t i = 0; i < child->values.count; i++) LIST_PUSH(tag_arena(tag), nulls, tag_text(child, i));
    }
    return typed_parse(query->name, text, types, nulls, typed, err);
}

static Status hold(Query *query, const Tag *tag, const Members *hints, Flow **text, HeldText *held,
                   Error *err) {
    TRY(input_kind(tag) == INPUT_LIST ? open_list(query, tag, text, err)
                                      : query->open_text(query, tag, text, err));
    TRY(read_types(query, tag, hints, *text, &held->types, err));
    Indexes undecided = {0};
    for (size_t i = 0; i < schema_count(&(*text)->schema) && !query->may_defer_types; i++)
        if (held->types[i].type == DATA_UNDECIDED) LIST_PUSH(tag_arena(tag), undecided, i);
    if (!undecided.count && !query->rereads) return OK;
    flow_need_all(*text);
    held->spool = spool_new(*text, query->rereads ? SIZE_MAX : 2);
    if (!undecided.count) return OK;
    TypedFlow typed;
    TRY(parse(query, tag, spool_new_reader(held->spool), held->types, &typed, err));
    return typed_detect(typed, undecided, err);
}

Status text_rows_open(Query *query, const Tag *tag, const Members *hints, Relation *relation, Error *err) {
    HeldText *held = NULL;
    Flow *text = NULL;
    for (size_t i = 0; i < query->texts.count; i++)
        if (query->texts.items[i]->tag == tag) held = query->texts.items[i];
    if (!held) {
        held = ARENA_NEW(tag_arena(tag), HeldText);
        held->tag = tag;
        TRY(hold(query, tag, hints, &text, held, err));
        LIST_PUSH(tag_arena(tag), query->texts, held);
    }
    TypedFlow typed;
    TRY(parse(query, tag, held->spool ? spool_new_reader(held->spool) : text, held->types, &typed, err));
    *relation = relation_of_flow(query, typed);
    return OK;
}
