/* A window: a summary, the operations on its rows, and its totals. */
#include "store/spectre/dive.h"
#include "store/spectre/input.h"
#include "value/text.h"

#define ROW_DROPPING_TAGS "filter|limit-rows"
#define COLUMN_TAGS "add|replace|rename|keep|remove"

Status window_check(const Tag *window, Error *err) {
    return tag_expect(window, "[s", NULL,
                      "dimension|column|calc-set|aux-table|sort|" COLUMN_TAGS "|" ROW_DROPPING_TAGS, err);
}

static bool has_item(Items items, const char *name) {
    for (size_t i = 0; i < items.count; i++)
        if (names_equal(items.items[i].name, name)) return true;
    return false;
}

static Status add_calc_set(const Cplan *plan, const Tag *tag, Items *columns, Error *err) {
    bool is_known = false;
    TRY(tag_expect(tag, "s", NULL, NULL, err));
    FOR_EACH (calc, plan->calcs) {
        for (size_t i = 0; i < calc->sets.count; i++) {
            Item column;
            if (!names_equal(calc->sets.items[i], tag_text(tag, 0))) continue;
            is_known = true;
            TRY(cplan_column(plan, tag, calc->item.name, &column, err));
            if (!has_item(*columns, column.name)) LIST_PUSH(tag_arena(tag), *columns, column);
        }
    }
    return is_known ? OK : tag_fail(tag, err, "there is no calc-set \"%s\"", tag_text(tag, 0));
}

static Status read_dimensions(const Tag *parent, Items *dimensions, Error *err) {
    FOR_EACH_TAG (tag, parent->children) {
        if (!tag_is(tag, "dimension")) continue;
        TRY(tag_expect(tag, "s", NULL, NULL, err));
        LIST_PUSH(tag_arena(tag), *dimensions,
                  (Item){tag_text(tag, 0), syntax_of_tag(tag, SYNTAX_VALUE, tag_text(tag, 0))});
    }
    return OK;
}

static Status read_summary(const Cplan *plan, const RecordSet *records, const Tag *window,
                           SummaryPlan *summary, Error *err) {
    *summary = (SummaryPlan){records, .place = syntax_of_tag(window, SYNTAX_STRING, "")};
    TRY(read_dimensions(window, &summary->dimensions, err));
    FOR_EACH_TAG (tag, window->children) {
        Item column = {0};
        if (tag_is(tag, "calc-set")) TRY(add_calc_set(plan, tag, &summary->columns, err));
        if (!tag_is(tag, "column")) continue;
        if (tag->values.count == 1) TRY(cplan_column(plan, tag, tag_text(tag, 0), &column, err));
        TRY(cplan_read_calc(tag, &column, err));
        TRY(cplan_expand(plan, column.syntax, &column.syntax, err));
        LIST_PUSH(tag_arena(tag), summary->columns, column);
    }
    return summary->dimensions.count || summary->columns.count
               ? OK
               : tag_fail(window, err, "%s needs a dimension or a column", window->name);
}

static Status open_sorted(const SummaryPlan *summary, Relation *groups, Error *err) {
    Orderings orderings = {0};
    for (size_t i = 0; i < summary->dimensions.count; i++)
        LIST_PUSH(syntax_arena(summary->place), orderings, (Ordering){summary->dimensions.items[i].name});
    TRY(summary_open(summary, groups, err));
    return relation_sort(groups, orderings, summary->place->source->tag, err);
}

typedef struct {
    RecordSet records;
    const Cplan *plan;
    const RecordSet *all;
    const Tag *window;
} Survivors;

static Status keep_survivors(const Survivors *survivors, Relation *level, Error *err) {
    Arena *arena = relation_arena(level);
    SummaryPlan summary;
    Relation rows;
    Names keys = {0}, copies = {0};
    TRY(read_summary(survivors->plan, survivors->all, survivors->window, &summary, err));
    TRY(open_sorted(&summary, &rows, err));
    /* The operations may rename, replace or remove the dimensions themselves. */
    for (size_t i = 0; i < summary.dimensions.count; i++) {
        const Item *dimension = &summary.dimensions.items[i];
        const Syntax *copy;
        if (!relation_find(level, dimension->name)) continue;
        TRY(relation_hold(&rows, dimension->name, dimension->syntax, &copy, err));
        LIST_PUSH(arena, keys, dimension->name);
        LIST_PUSH(arena, copies, copy->text);
    }
    TRY(operations_apply(&rows, survivors->window, err));
    return relation_keep_matching(level, keys, &rows, copies, summary.place, err);
}

static Status open_survivors(const RecordSet *self, Relations *levels, Error *err) {
    const Survivors *survivors = (const Survivors *)self;
    TRY(survivors->all->open(survivors->all, levels, err));
    for (size_t i = 0; i < levels->count; i++) TRY(keep_survivors(survivors, &levels->items[i], err));
    return OK;
}

const RecordSet *window_survivors(const Cplan *plan, const RecordSet *records, const Tag *window) {
    if (!tag_child(window, ROW_DROPPING_TAGS)) return records;
    Survivors *survivors = ARENA_NEW(tag_arena(window), Survivors);
    *survivors = (Survivors){{open_survivors, records->top}, plan, records, window};
    return &survivors->records;
}

/* The rows of an aux-table, with the members that the window has before its operations. */
static Status open_totals(SummaryPlan summary, const Members *shape, const Tag *table, Relation *totals,
                          Error *err) {
    const Items dimensions = summary.dimensions;
    summary.dimensions = (Items){0};
    summary.is_total = true;
    TRY(tag_expect(table, "s", NULL, "dimension", err));
    TRY(read_dimensions(table, &summary.dimensions, err));
    for (size_t i = 0; i < summary.dimensions.count; i++)
        if (!has_item(dimensions, summary.dimensions.items[i].name))
            return tag_fail(table, err, "\"%s\" is not a dimension of the window",
                            summary.dimensions.items[i].name);
    TRY(open_sorted(&summary, totals, err));
    Members members = {0};
    for (size_t i = 0; i < shape->count; i++) {
        const Member *own = relation_find(totals, shape->items[i].name);
        Member member = own ? *own : relation_compute_null(totals, shape->items[i]);
        if (own) member.dimension = 0; /* only those that are totalled over stay marked */
        LIST_PUSH(tag_arena(table), members, member);
    }
    totals->members = members;
    return OK;
}

static Status replace_member(Relation *relation, Member *member, const Syntax *syntax, Error *err) {
    return relation_compute(relation, member->name, syntax, member, err);
}

/* Blanks the dimensions that are totalled over, and puts the table's name in the first. Adds that to
 * `labelled`. */
static Status label_totals(Relation *totals, const Tag *table, Names *labelled, Error *err) {
    bool is_named = false;
    FOR_EACH (member, totals->members) {
        if (!member->dimension) continue;
        *member = relation_compute_null(totals, *member);
        if (is_named) continue;
        is_named = true;
        LIST_PUSH(tag_arena(table), *labelled, member->name);
        TRY(replace_member(totals, member, syntax_of_tag(table, SYNTAX_STRING, tag_text(table, 0)), err));
    }
    return OK;
}

Status window_open(const Cplan *plan, const RecordSet *records, const Tag *window, Relation *result,
                   Error *err) {
    Arena *arena = tag_arena(window);
    SummaryPlan summary;
    Relation rows;
    Relations parts = {0};
    Members shape = {0};
    Names labelled = {0};
    TRY(read_summary(plan, records, window, &summary, err));
    TRY(open_sorted(&summary, &rows, err));
    for (size_t i = 0; i < summary.dimensions.count + summary.columns.count; i++)
        LIST_PUSH(arena, shape, rows.members.items[i]);
    TRY(operations_apply(&rows, window, err));
    LIST_PUSH(arena, parts, rows);
    summary.records = window_survivors(plan, records, window);
    FOR_EACH_TAG (table, window->children) {
        if (!tag_is(table, "aux-table")) continue;
        TRY(open_totals(summary, &shape, table, &rows, err));
        for (size_t i = 0; i < window->children.count; i++)
            if (tag_is(window->children.items[i], COLUMN_TAGS))
                TRY(operation_apply(&rows, window->children.items[i], err));
        TRY(label_totals(&rows, table, &labelled, err));
        LIST_PUSH(arena, parts, rows);
    }
    /* A column that holds a table's name becomes a string. */
    for (size_t i = 0; i < parts.count * labelled.count; i++) {
        Relation *part = &parts.items[i / labelled.count];
        const Syntax *value = syntax_of_tag(window, SYNTAX_VALUE, labelled.items[i % labelled.count]), *shown;
        TRY(SYNTAX_FILL(value, &shown, err, "#shown($1)", value));
        TRY(replace_member(part, relation_find(part, value->text), shown, err));
    }
    return relations_concat(parts, result, err);
}
