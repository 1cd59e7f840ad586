#include "studio/rewrite.h"

#include "script/lexer.h"
#include "value/text.h"

#define INDENT "  "
#define LONGEST_INLINE_BYTES 72 /* a longer array gets a line for each item */

/* An item to write; `name` is NULL in an array. */
typedef struct {
    const char *name;
    const Json *value;
} Item;

typedef LIST(Item) Items;

Rewrite rewrite_begin(const Script *script, Arena *arena) {
    Str rest = script->text, first = str_take_line(&rest), line_end = str_between(str_end(first), rest.ptr);
    return (Rewrite){script, arena, line_end.len ? arena_copy(arena, line_end).ptr : "\n"};
}

/* Keeps the splices in order of place, and those at one place in the order made. */
static void splice(Rewrite *rewrite, size_t start, size_t end, const char *text) {
    LIST_PUSH(rewrite->arena, rewrite->splices, (Splice){0});
    Splice *at = &rewrite->splices.items[rewrite->splices.count - 1];
    for (; at > rewrite->splices.items && at[-1].span.start > start; at--) *at = at[-1];
    *at = (Splice){{start, end}, str_of(text)};
}

Str rewrite_finish(Rewrite *rewrite) {
    const Str old = rewrite->script->text;
    Buffer text = {0};
    size_t done = 0;
    FOR_EACH (each, rewrite->splices) {
        if (each->span.start > done) buffer_add(&text, (Str){old.ptr + done, each->span.start - done});
        buffer_add(&text, each->text);
        done = MAX(done, each->span.end);
    }
    buffer_add(&text, str_skip(old, done));
    return buffer_text(&text);
}

static Token token_after(const Rewrite *rewrite, size_t offset) {
    Lexer lexer = {(Script *)rewrite->script, offset, rewrite->script->text.len};
    Token token;
    Error impossible; /* the text has been parsed */
    return lexer_next(&lexer, &token, &impossible) == OK ? token : (Token){0};
}

static size_t blanks_before(const Rewrite *rewrite, size_t offset) {
    while (offset && is_one_of(rewrite->script->text.ptr[offset - 1], " \t")) offset--;
    return offset;
}

static size_t blanks_after(const Rewrite *rewrite, size_t offset) {
    return offset + strspn(rewrite->script->text.ptr + offset, " \t");
}

static size_t line_start(const Rewrite *rewrite, size_t offset) {
    while (offset && !is_line_end(rewrite->script->text.ptr[offset - 1])) offset--;
    return offset;
}

static bool starts_line(const Rewrite *rewrite, size_t offset) {
    return blanks_before(rewrite, offset) == line_start(rewrite, offset);
}

/* A line end, and the indent of the line that holds the offset. */
static const char *new_line_like(const Rewrite *rewrite, size_t offset) {
    size_t start = line_start(rewrite, offset);
    return arena_printf(rewrite->arena, "%s%.*s", rewrite->line_end,
                        (int)(blanks_after(rewrite, start) - start), rewrite->script->text.ptr + start);
}

static bool declares(const Node *node, Str name) {
    if (str_in_keywords(node->name, "name|alias") && text_compare_folded(node->text, name) == 0) return true;
    for (size_t i = 0; i < node->items.count; i++)
        if (declares(node->items.items[i], name)) return true;
    return false;
}

static bool uses_parameter(const Rewrite *rewrite, Str text) {
    const Script *script = rewrite->script;
    for (const char *at; (at = memmem(text.ptr, text.len, "$(", 2));) {
        text = str_between(at + 2, str_end(text));
        Str rest = text, name = arena_copy(rewrite->arena, str_take_until(&rest, ')'));
        for (size_t i = 0; i < script->objects.count; i++)
            if (strcmp(script->objects.items[i]->type, "PARM") == 0 &&
                declares(script->objects.items[i]->body, name))
                return true;
    }
    return false;
}

static const char *quote(const Rewrite *rewrite, Str text, char mark) {
    static const char special[] = "\\\t\n\r", letters[] = "\\tnr";
    char *start = arena_zeroed(rewrite->arena, 2 * text.len + 3), *to = start;
    *to++ = mark;
    for (const char *at = text.ptr; at < str_end(text); at++) {
        const bool is_special = is_one_of(*at, special);
        if (is_special || *at == mark) *to++ = '\\';
        *to++ = is_special ? letters[strchr(special, *at) - special] : *at;
    }
    *to = mark;
    return start;
}

static Items items_of(const Rewrite *rewrite, const Json *value) {
    Items items = {0};
    for (size_t i = 0; i < json_count(value); i++)
        LIST_PUSH(rewrite->arena, items, (Item){NULL, json_at(value, i)});
    JSON_EACH_MEMBER(member, (Json *)value)
    LIST_PUSH(rewrite->arena, items,
              (Item){jansson.json_object_iter_key(member), jansson.json_object_iter_value(member)});
    return items;
}

static const char *spell(const Rewrite *rewrite, Item item, const char *new_line);

/* Each item follows `before`, and is followed by `after`. */
static const char *spell_each(const Rewrite *rewrite, Items items, const char *before, const char *after,
                              const char *new_line) {
    Buffer text = {0};
    for (size_t i = 0; i < items.count; i++)
        buffer_printf(&text, "%s%s%s", before, spell(rewrite, items.items[i], new_line), after);
    const char *kept = arena_copy(rewrite->arena, buffer_text(&text)).ptr;
    buffer_free(&text);
    return kept;
}

static const char *spell_block(const Rewrite *rewrite, Items items, const char *new_line) {
    if (!items.count) return "{ }";
    const char *deeper = arena_printf(rewrite->arena, "%s" INDENT, new_line);
    const Json *first = items.items[0].value;
    const bool is_record = items.items[0].name, is_table = !is_record && !json_is_string(first);
    const char *in_line = is_table ? "" : spell_each(rewrite, items, ", ", "", deeper);
    if (is_record || (!is_table && strlen(in_line) <= LONGEST_INLINE_BYTES))
        return arena_printf(rewrite->arena, "{%s }", in_line + 1);
    return arena_printf(rewrite->arena, "{%s%s}", spell_each(rewrite, items, deeper, ",", deeper), new_line);
}

/* `new_line` starts a line at the item's own indent. */
static const char *spell(const Rewrite *rewrite, Item item, const char *new_line) {
    const Str text = json_str(item.value);
    const char *value = json_is_string(item.value)
                            ? quote(rewrite, text, uses_parameter(rewrite, text) ? '`' : '"')
                            : spell_block(rewrite, items_of(rewrite, item.value), new_line);
    return item.name ? arena_printf(rewrite->arena, "%s = %s", item.name, value) : value;
}

static void insert_before(Rewrite *rewrite, const Node *next, Items items) {
    const size_t start = node_start(next);
    const char *new_line = new_line_like(rewrite, start),
               *after = starts_line(rewrite, start) ? arena_printf(rewrite->arena, ",%s", new_line) : ", ";
    splice(rewrite, start, start, spell_each(rewrite, items, "", after, new_line));
}

static void insert_after(Rewrite *rewrite, const Node *last, Items items) {
    const size_t end = last->span.end;
    const char *new_line = new_line_like(rewrite, node_start(last));
    const Token comma = token_after(rewrite, end);
    const bool has_comma = token_is(&comma, ',');
    if (!starts_line(rewrite, node_start(last))) {
        splice(rewrite, end, end, spell_each(rewrite, items, ", ", "", new_line));
        return;
    }
    /* A comment at the end of the line stays with its item. */
    size_t at = has_comma ? comma.span.end : end;
    Str rest = str_skip(rewrite->script->text, blanks_after(rewrite, at));
    if (str_starts_with(rest, STR("//")))
        at = (size_t)(str_end(str_take_line(&rest)) - rewrite->script->text.ptr);
    if (!has_comma) splice(rewrite, end, end, ",");
    splice(rewrite, at, at, spell_each(rewrite, items, new_line, ",", new_line));
}

/* Into a block that has no items, though it may have comments. */
static void insert_first(Rewrite *rewrite, const Node *block, Items items) {
    const size_t start = block->span.start;
    const char *new_line = new_line_like(rewrite, start),
               *deeper = arena_printf(rewrite->arena, "%s" INDENT, new_line);
    if (blanks_after(rewrite, start + 1) == block->span.end - 1)
        splice(rewrite, start, block->span.end, spell_block(rewrite, items, new_line));
    else
        splice(rewrite, start + 1, start + 1, spell_each(rewrite, items, deeper, ",", deeper));
}

static void insert(Rewrite *rewrite, const Node *block, size_t index, Items items) {
    if (!items.count) return;
    if (index < block->items.count)
        insert_before(rewrite, block->items.items[index], items);
    else if (index)
        insert_after(rewrite, block->items.items[index - 1], items);
    else
        insert_first(rewrite, block, items);
}

/* Takes the blanks after it too, or its whole lines if it has them to itself. */
static void remove_span(Rewrite *rewrite, size_t start, size_t end) {
    end = blanks_after(rewrite, end);
    Str rest = str_skip(rewrite->script->text, end);
    if (starts_line(rewrite, start) && !str_take_line(&rest).len)
        splice(rewrite, line_start(rewrite, start), (size_t)(rest.ptr - rewrite->script->text.ptr), "");
    else
        splice(rewrite, start, end, "");
}

void rewrite_remove_item(Rewrite *rewrite, const Node *block, const Node *item) {
    const Token comma = token_after(rewrite, item->span.end);
    const size_t start = node_start(item), before = blanks_before(rewrite, start), end = item->span.end;
    if (token_is(&comma, ',') && comma.span.start == blanks_after(rewrite, end)) {
        remove_span(rewrite, start, comma.span.end);
    } else if (comma.span.end == block->span.end && rewrite->script->text.ptr[before - 1] == ',') {
        splice(rewrite, before - 1, end, "");
    } else {
        remove_span(rewrite, start, end);
        if (token_is(&comma, ',')) splice(rewrite, comma.span.start, comma.span.end, "");
    }
}

static bool holds(const Rewrite *rewrite, const Node *node, const Attribute *members, const Json *value) {
    if (node->kind != NODE_BLOCK) return json_is_string(value) && str_equal(node->text, json_str(value));
    const bool is_record = node_is_sub_object(node);
    if (json_is_string(value) ||
        node->items.count != (is_record ? jansson.json_object_size(value) : items_of(rewrite, value).count))
        return false;
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *item = node->items.items[i];
        const Attribute *attribute =
            is_record ? outline_attribute(members, item->name, rewrite->arena) : NULL;
        const Json *wanted =
            is_record ? json_get(value, outline_key(members, item, rewrite->arena)) : json_at(value, i);
        if (!wanted || !holds(rewrite, item, attribute ? attribute->members : members, wanted)) return false;
    }
    return true;
}

static void rewrite_value(Rewrite *rewrite, const Node *node, const Attribute *members, const Json *value);

/* What both ends have in common stays; between them, items are changed in pairs, and the rest added or
 * removed. */
static void rewrite_array(Rewrite *rewrite, const Node *block, const Attribute *members, const Json *array) {
    Node *const *old = block->items.items;
    size_t at = 0, old_end = block->items.count, new_end = json_count(array);
    while (at < MIN(old_end, new_end) && holds(rewrite, old[at], members, json_at(array, at))) at++;
    while (at < MIN(old_end, new_end) &&
           holds(rewrite, old[old_end - 1], members, json_at(array, new_end - 1)))
        old_end--, new_end--;
    for (; at < MIN(old_end, new_end); at++) rewrite_value(rewrite, old[at], members, json_at(array, at));
    for (size_t i = at; i < old_end; i++) rewrite_remove_item(rewrite, block, old[i]);
    Items all = items_of(rewrite, array);
    if (at < new_end) insert(rewrite, block, at, (Items){all.items + at, new_end - at});
}

/* Changes the items that the key stands for, and returns the last of them, or NULL. */
static const Node *change_member(Rewrite *rewrite, const Node *block, const Attribute *table, const char *key,
                                 const Json *value) {
    const Attribute *attribute = outline_attribute(table, str_of(key), rewrite->arena);
    const Node *found = NULL;
    for (size_t i = 0; i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        if (!str_is_keyword(str_of(outline_key(table, item, rewrite->arena)), key)) continue;
        found = item;
        if (!value || json_is_null(value))
            rewrite_remove_item(rewrite, block, item);
        else
            rewrite_value(rewrite, item, attribute ? attribute->members : NULL, value);
    }
    return found;
}

static void rewrite_record(Rewrite *rewrite, const Node *block, const Attribute *table, const Json *record) {
    const Items wanted = items_of(rewrite, record);
    Items added = {0};
    const Node *last_kept = NULL;
    for (size_t i = 0; i < wanted.count; i++) {
        const Node *kept = change_member(rewrite, block, table, wanted.items[i].name, wanted.items[i].value);
        if (!kept) LIST_PUSH(rewrite->arena, added, wanted.items[i]);
        if (kept && (!last_kept || kept->span.start > last_kept->span.start)) last_kept = kept;
    }
    if (added.count) last_kept ? insert_after(rewrite, last_kept, added) : insert(rewrite, block, 0, added);
    for (size_t i = 0; i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        if (!json_get(record, outline_key(table, item, rewrite->arena)))
            rewrite_remove_item(rewrite, block, item);
    }
}

static const char *respell_string(const Rewrite *rewrite, const Node *old, Str text) {
    int64_t whole;
    if (old->kind == NODE_NUMBER && strspn(text.ptr, "0123456789") == text.len &&
        setting_read_integer(text, &whole))
        return text.ptr;
    /* A plain string that already held $(name) means those very characters. */
    const bool is_template =
        old->kind == NODE_TEMPLATE || (uses_parameter(rewrite, text) && !uses_parameter(rewrite, old->text));
    return quote(rewrite, text, is_template ? '`' : '"');
}

static void rewrite_value(Rewrite *rewrite, const Node *node, const Attribute *members, const Json *value) {
    const Span span = node->span;
    if (holds(rewrite, node, members, value)) return;
    if (node->kind != NODE_BLOCK && json_is_string(value))
        splice(rewrite, span.start, span.end, respell_string(rewrite, node, json_str(value)));
    else if (node_is_sub_object(node) && json_is_object(value))
        rewrite_record(rewrite, node, members, value);
    else if (node->kind == NODE_BLOCK && !node_is_sub_object(node) && json_is_array(value))
        rewrite_array(rewrite, node, members, value);
    else
        splice(rewrite, span.start, span.end,
               spell(rewrite, (Item){NULL, value}, new_line_like(rewrite, span.start)));
}

void rewrite_member(Rewrite *rewrite, const Node *block, const Attribute *table, const char *key,
                    const Json *value) {
    if (change_member(rewrite, block, table, key, value) || !value || json_is_null(value)) return;
    /* A task list's tasks have no name in the vendor's scripts. */
    Item item = {table == task_list_attributes && strcmp(key, table->name) == 0 ? NULL : key, value};
    insert(rewrite, block, block->items.count, (Items){&item, 1});
}

void rewrite_string(Rewrite *rewrite, size_t start, Str text) {
    splice(rewrite, start, token_after(rewrite, start).span.end, quote(rewrite, text, '"'));
}

void rewrite_add_object(Rewrite *rewrite, size_t offset, const char *type, Str name) {
    const char *line_end = rewrite->line_end,
               *object = arena_printf(rewrite->arena, "object '%s' %s {%s};%s", type,
                                      quote(rewrite, name, '"'), line_end, line_end);
    const bool is_last = offset == rewrite->script->text.len;
    splice(rewrite, offset, offset,
           is_last ? arena_printf(rewrite->arena, "%s%s%s",
                                  line_start(rewrite, offset) == offset ? "" : line_end, line_end, object)
                   : arena_printf(rewrite->arena, "%s%s", object, line_end));
}

void rewrite_remove_object(Rewrite *rewrite, const ScriptObject *object) {
    const Str text = rewrite->script->text;
    const Str gap = str_of(arena_printf(rewrite->arena, "%s%s", rewrite->line_end, rewrite->line_end));
    if (str_ends_with((Str){text.ptr, object->span.start}, gap))
        splice(rewrite, object->span.start - gap.len / 2, object->span.start, "");
    remove_span(rewrite, object->span.start, object->span.end);
}
