/* The lookup tag. Its table is first squashed to one row for each key, which settles the duplicates. */
#include "ops/filter.h"
#include "store/spectre/input.h"
#include "store/spectre/summary.h"
#include "store/spectre/term.h"

typedef struct {
    const Tag *tag;
    atomic_bool has_warned;
} Conflicts;

/* Always true. */
KERNEL(note_conflict) {
    Conflicts *conflicts = call->expr->prepared;
    const Tag *tag = conflicts->tag;
    if (args[0].number.units && !atomic_exchange(&conflicts->has_warned, true)) {
        Error place = {0};
        tag_locate(tag, &place);
        task_warn(call->program->task, call->program->object,
                  "%s: rows of the lookup with one key differ, which gives unknown; resolve-duplicates can "
                  "choose one",
                  place.place);
    }
    return give_whole(result, true);
}

static Status warn_of_conflicts(Relation *table, const SummaryPlan *summary, const Tag *tag, Error *err) {
    static const Function noting = {"#conflict", "f:f", .row = note_conflict, .traits = TRAIT_EFFECT};
    Scope *scope = scope_new(table);
    Expr *differs = NULL;
    for (size_t i = 0; i < summary->columns.count; i++) {
        Term term;
        TRY(term_compile(scope, syntax_leaf(summary->place, SYNTAX_VALUE, summary->columns.items[i].name),
                         &term, err));
        differs = node_or(scope, differs, term.unknown);
    }
    Conflicts *conflicts = ARENA_NEW(tag_arena(tag), Conflicts);
    conflicts->tag = tag;
    if (differs) table->flow = filter_new(scope->program, node_call(scope, &noting, conflicts, &differs, 1));
    return OK;
}

typedef struct {
    Names ours, theirs;
    Members hints;
} Keys;

static Status read_keys(const Relation *relation, const Tag *lookup, Keys *keys, Error *err) {
    Arena *arena = tag_arena(lookup);
    FOR_EACH_TAG (tag, lookup->children) {
        const Member *member;
        if (!tag_is(tag, "key")) continue;
        TRY(tag_expect(tag, "s[s", NULL, NULL, err));
        TRY(tag_blame(tag, relation_require(relation, tag_text(tag, 0), &member, err), err));
        const char *theirs = tag_text(tag, tag->values.count - 1);
        LIST_PUSH(arena, keys->ours, member->name);
        LIST_PUSH(arena, keys->theirs, theirs);
        LIST_PUSH(arena, keys->hints, (Member){theirs, member->type});
    }
    return keys->ours.count ? OK : fail(err, "lookup needs a key");
}

static Status list_taken(const Tag *lookup, const Relation *table, const Keys *keys, Names *taken,
                         Error *err) {
    FOR_EACH_TAG (tag, lookup->children) {
        const Member *member;
        if (!tag_is(tag, "column")) continue;
        TRY(tag_expect(tag, "s", NULL, NULL, err));
        TRY(tag_blame(tag, relation_require(table, tag_text(tag, 0), &member, err), err));
        LIST_PUSH(tag_arena(tag), *taken, member->name);
    }
    for (size_t i = 0; i < table->members.count && !tag_child(lookup, "column"); i++) {
        const Member *member = &table->members.items[i];
        if (!member_is_hidden(member) && !relation_find(&(Relation){.members = keys->hints}, member->name))
            LIST_PUSH(tag_arena(lookup), *taken, member->name);
    }
    return OK;
}

/* Gives a column that was looked up its name. */
static Status take_column(Relation *relation, const Syntax *found, const char *name, bool updates,
                          Error *err) {
    Member *existing = relation_find(relation, name), updated;
    if (!existing) {
        relation_find(relation, found->text)->name = name;
        return OK;
    }
    if (!updates)
        return fail(err, "there is a column \"%s\" already; update=true lets the lookup overwrite it", name);
    TRY(SYNTAX_FILL(found, &found, err, "coalesce($1, $2)", found, syntax_leaf(found, SYNTAX_VALUE, name)));
    TRY(relation_compute(relation, existing->name, found, &updated, err));
    updated.type.properties = existing->type.properties;
    *existing = updated;
    return OK;
}

Status lookup_apply(Relation *relation, const Tag *tag, Error *err) {
    Query *query = relation->query;
    Arena *arena = tag_arena(tag);
    const char *resolution = tag_setting(tag, "resolve-duplicates");
    const Str choice = str_of(resolution ? resolution : "strict");
    const bool is_strict = str_is_keyword(choice, "strict");
    bool updates = false;
    Keys keys = {0};
    Names taken = {0}, their_keys = {0};
    Relations parts = {0};
    Relation table;
    TRY(tag_expect(tag, "", "resolve-duplicates|update", "key|column|" INPUT_TAGS, err));
    TRY(tag_boolean(tag, "update", &updates, err));
    if (!is_strict && !str_in_keywords(choice, "any|first|last"))
        return fail(err, "resolve-duplicates is strict, any, first or last, not \"%s\"", choice.ptr);
    TRY(read_keys(relation, tag, &keys, err));
    FOR_EACH_TAG (input, tag->children) {
        if (!tag_is(input, INPUT_TAGS)) continue;
        TRY(input_open(query, input, &keys.hints, &table, err));
        LIST_PUSH(arena, parts, table);
    }
    if (!parts.count) return fail(err, "lookup needs an input");
    TRY(relations_concat(parts, &table, err));
    TRY(list_taken(tag, &table, &keys, &taken, err));

    const Syntax *place = syntax_of_tag(tag, SYNTAX_STRING, "");
    SummaryPlan summary = {records_of_relation(&table), .place = place};
    for (size_t i = 0; i < keys.theirs.count; i++) {
        LIST_PUSH(arena, their_keys, query_hidden_name(query));
        LIST_PUSH(arena, summary.dimensions,
                  (Item){their_keys.items[i], syntax_leaf(place, SYNTAX_VALUE, keys.theirs.items[i])});
    }
    for (size_t i = 0; i < taken.count; i++) {
        Item column = {query_hidden_name(query)};
        TRY(SYNTAX_FILL(place, &column.syntax, err,
                        is_strict                        ? "info($1)"
                        : str_is_keyword(choice, "last") ? "last($1)"
                                                         : "first($1)",
                        syntax_leaf(place, SYNTAX_VALUE, taken.items[i])));
        LIST_PUSH(arena, summary.columns, column);
    }
    TRY(summary_open(&summary, &table, err));
    table.members.count = their_keys.count + taken.count;
    if (is_strict) TRY(warn_of_conflicts(&table, &summary, tag, err));
    TRY(relation_attach(relation, keys.ours, &table, their_keys, ATTACH_MATCHES, place, err));
    for (size_t i = 0; i < taken.count; i++)
        TRY(take_column(relation, syntax_leaf(place, SYNTAX_VALUE, summary.columns.items[i].name),
                        taken.items[i], updates, err));
    return OK;
}
