#include "objects/spectre_query.h"

#include "objects/dictionary.h"
#include "store/spectre/input.h"

#define FILEIN_SETTINGS                                                                                   \
    "encoding|delimiter|file-type|dictfile|union|filename-column|skip-lines|skip-trailer|newline|ignore-" \
    "line-end|"                                                                                           \
    "ignore-extra-columns|ignore-quotes|max-rejects|strict-quotes|require-files"

static void add_setting(Node *block, const char *name, const char *value, Arena *arena) {
    Node *node = ARENA_NEW(arena, Node);
    *node = (Node){NODE_STRING, block->span, arena_copy(arena, str_of(name)), block->span.start,
                   arena_copy(arena, str_of(value))};
    for (char *dash; (dash = strchr(node->name.ptr, '-'));) *dash = '_';
    LIST_PUSH(arena, block->items, node);
}

/* The tag, as the body of a filein object. */
static Status translate(const Query *query, const Tag *tag, Node *block, Error *err) {
    Arena *arena = tag_arena(tag);
    size_t row_limit = SIZE_MAX;
    TRY(tag_expect(tag, "s", FILEIN_SETTINGS "|headers|limit-rows|name", "column|nulls|" OPERATION_TAGS,
                   err));
    TRY(tag_count(tag, "limit-rows", &row_limit, err));
    *block = (Node){NODE_BLOCK, {tag->offset, tag->offset}, STR_BLANK, tag->offset, STR_BLANK};
    add_setting(block, strpbrk(tag_text(tag, 0), "*?") ? "starname" : "filename", tag_text(tag, 0), arena);
    row_limit = MIN(row_limit, query->row_limit);
    if (row_limit != SIZE_MAX) add_setting(block, "first", arena_printf(arena, "%zu", row_limit), arena);
    for (Str names = STR(FILEIN_SETTINGS); names.len;) {
        const char *name = arena_copy(arena, str_take_until(&names, '|')).ptr;
        if (tag_setting(tag, name)) add_setting(block, name, tag_setting(tag, name), arena);
    }
    if (!tag_setting(tag, "encoding") && !query->task->session->encoding.name)
        add_setting(block, "encoding", "utf-8", arena);
    return OK;
}

static void free_script(void *script) {
    script_free(script);
}

/* Without a header, the column tags are the dictionary. `holder` becomes a script that has it. */
static Status add_dictionary(const Tag *tag, Node *block, Script *holder, Error *err) {
    Task *task = tag->file->task;
    Dictionary dictionary = {.delimiter = STR_BLANK};
    bool has_header = true;
    TRY(tag_boolean(tag, "headers", &has_header, err));
    if (has_header) return OK;
    FOR_EACH_TAG (column, tag->children) {
        if (tag_is(column, "column") && column->values.count)
            LIST_PUSH(&task->arena, dictionary.columns, (DictionaryColumn){tag_text(column, 0)});
    }
    if (!dictionary.columns.count)
        return tag_fail(tag, err, "with headers=false, column tags must name the fields");
    Buffer *text = task_new_buffer(task);
    dictionary_print(&dictionary, true, text);
    task_defer(task, free_script, holder);
    TRY(script_parse(holder, tag->file->script.path, buffer_text(text), NULL, err));
    add_setting(block, "dictobj", holder->objects.items[0]->name, &task->arena);
    return OK;
}

static Status open_text(Query *query, const Tag *tag, Flow **text, Error *err) {
    Task *task = query->task;
    Arena *arena = &task->arena;
    Node *block = ARENA_NEW(arena, Node);
    TRY(translate(query, tag, block, err));
    Script *script = ARENA_NEW(arena, Script);
    *script =
        tag->file->script.path ? tag->file->script : (Script){.path = tag_text(tag, 0), .text = STR_BLANK};
    Host *host = ARENA_NEW(arena, Host);
    Script *dictionaries = ARENA_NEW(arena, Script);
    *host = (Host){dictionaries, ARENA_NEW(arena, Parameters)};
    TRY(add_dictionary(tag, block, dictionaries, err));
    const ObjectType *filein = object_type_find(KIND_INPUT, "filein");
    Resolver resolver = {script, host->parameters, arena, task, query->name};
    const Settings *settings =
        settings_resolve(&resolver, block, object_attributes(KIND_INPUT, filein, arena));
    TRY(resolver_first_problem(&resolver, err));
    /* Its paths start at the directory of the file that holds the tag. */
    const PathRules paths = task->session->paths;
    task->session->paths = tag->file->paths;
    const Status status = filein->bind(&(Binding){task, host, tag_text(tag, 0), settings}, text, err);
    task->session->paths = paths;
    if (status == FAILED && !tag->file->script.path) err->place[0] = err->excerpt[0] = '\0';
    return status;
}

Query *spectre_query_new(Task *task, const char *name) {
    Query *query = ARENA_NEW(&task->arena, Query);
    *query = (Query){task, name, open_text, SIZE_MAX};
    return query;
}

Status spectre_parse_filter(Task *task, const Filled *text, const Syntax **filter, Error *err) {
    Str formula = str_trim_white(text->text);
    while (formula.len >= 2 && formula.ptr[0] == '`' && str_end(formula)[-1] == '`')
        formula = (Str){formula.ptr + 1, formula.len - 2};
    const size_t start = (size_t)(formula.ptr - text->text.ptr);
    SyntaxSource *source =
        syntax_source_new(tag_new(task, "filter", NULL), arena_copy(&task->arena, formula).ptr);
    for (size_t i = 0; i < text->data.count; i++) {
        const Span span = text->data.items[i];
        LIST_PUSH(&task->arena, source->formula.data,
                  (Span){span.start - MIN(start, span.start), span.end - MIN(start, span.end)});
    }
    return syntax_parse_source(source, filter, err);
}
