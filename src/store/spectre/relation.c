#include "store/spectre/relation.h"

#include "flow/table.h"
#include "ops/compute.h"
#include "ops/filter.h"
#include "ops/project.h"
#include "store/spectre/term.h"
#include "value/text.h"

const char *query_hidden_name(Query *query) {
    return arena_printf(&query->task->arena, "\xFF%zu", query->hidden_count++);
}

Relation relation_of_flow(Query *query, TypedFlow typed) {
    Relation relation = {query, typed.flow};
    for (size_t i = 0; i < schema_count(&typed.flow->schema); i++)
        LIST_PUSH(
            &query->task->arena, relation.members,
            (Member){flow_field(typed.flow, i)->name, typed.types[i], i, NOT_FOUND, .may_be_null = true});
    return relation;
}

Relation relation_of_cbase(Query *query, const Cbase *cbase) {
    Relation relation = relation_of_flow(query, cbase_scan(cbase, query->name, (CbaseScan){0}));
    relation.scan = relation.flow;
    for (size_t i = 0; i < relation.members.count; i++) {
        Member *member = &relation.members.items[i];
        member->stored = i;
        member->may_be_null = cbase->has_nulls[i];
        member->may_be_unknown = cbase->has_unknowns[i];
    }
    return relation;
}

Relation relation_of_one_row(Query *query) {
    return (Relation){query, table_flow_new(query->task, query->name, (Table){.row_count = 1})};
}

TypedFlow relation_finish(const Relation *relation) {
    TypedFlow typed = {project_new(relation->flow, relation->query->name),
                       ARENA_ARRAY(relation_arena(relation), ColumnType, relation->members.count)};
    typed.flow->schema.is_open = false;
    typed.flow->schema.hint = NULL;
    for (size_t i = 0; i < relation->members.count; i++) {
        const Member *member = &relation->members.items[i];
        if (!member_is_hidden(member))
            typed.types[flow_pass_column(typed.flow, relation->flow, member->place, member->name)] =
                member->type;
    }
    return typed;
}

Member *relation_find(const Relation *relation, const char *name) {
    for (size_t i = 0; i < relation->members.count; i++)
        if (names_equal(relation->members.items[i].name, name)) return &relation->members.items[i];
    return NULL;
}

Status relation_require(const Relation *relation, const char *name, const Member **member, Error *err) {
    *member = relation_find(relation, name);
    if (*member) return OK;
    Schema shown = {0};
    for (size_t i = 0; i < relation->members.count; i++)
        if (!member_is_hidden(&relation->members.items[i]))
            schema_add(&shown, (Field){.name = relation->members.items[i].name}, relation_arena(relation));
    schema_explain_missing(&shown, str_of(name), relation->query->name, err);
    return FAILED;
}

bool relation_has_columns(const Relation *relation, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_VALUE) return relation_find(relation, syntax->text);
    for (size_t i = 0; i < syntax->args.count && !syntax_is_call(syntax, "#over|parent|top"); i++)
        if (!relation_has_columns(relation, syntax->args.items[i])) return false;
    return true;
}

Status relation_put(Relation *relation, Member member, Error *err) {
    if (!member.name[0]) return fail(err, "a column needs a name");
    if (relation_find(relation, member.name))
        return fail(err, "there is a column \"%s\" already", member.name);
    LIST_PUSH(relation_arena(relation), relation->members, member);
    return OK;
}

void relation_remove(Relation *relation, const Member *member) {
    const size_t index = (size_t)(member - relation->members.items);
    memmove(&relation->members.items[index], member + 1,
            (--relation->members.count - index) * sizeof *member);
}

static size_t place_term(Relation *relation, Scope *scope, const Term *term, const char *purpose) {
    static size_t only;
    Expr *node = term_cell(scope, term);
    if (node->kind == EXPR_COLUMN) return node->index;
    Formula *formula = ARENA_NEW(relation_arena(relation), Formula);
    /* Those who read typed columns rely on finding no unknown in a dictionary. */
    *formula = (Formula){query_hidden_name(relation->query), node, .label = purpose,
                         .drops_codes = term->unknown != NULL};
    relation->flow = compute_new(scope->program, formula, (Indexes){&only, 1, 1});
    return schema_count(&relation->flow->schema) - 1;
}

Status relation_compute(Relation *relation, const char *name, const Syntax *syntax, Member *member,
                        Error *err) {
    Scope *scope = scope_new(relation);
    Term term;
    TRY(term_compile(scope, syntax, &term, err));
    *member = (Member){name, term.type, .stored = term.member ? term.member->stored : NOT_FOUND,
                       .may_be_null = term.member ? term.member->may_be_null : !term.is_never_null,
                       .may_be_unknown = term.unknown != NULL};
    if (term.type.type == DATA_NULL) member->type.type = DATA_STRING;
    member->place =
        place_term(relation, scope, &term, arena_printf(relation_arena(relation), "computing \"%s\"", name));
    return OK;
}

Member relation_compute_null(Relation *relation, Member model) {
    Scope *scope = scope_new(relation);
    model.place = place_term(relation, scope, &(Term){.value = node_null(scope, DATA_STRING)}, NULL);
    model.stored = NOT_FOUND;
    model.may_be_null = true;
    return model;
}

Status relation_hold(Relation *relation, const char *purpose, const Syntax *syntax, const Syntax **reference,
                     Error *err) {
    Member member;
    TRY(relation_compute(relation, purpose, syntax, &member, err));
    member.name = query_hidden_name(relation->query);
    *reference = syntax_leaf(syntax, SYNTAX_VALUE, member.name);
    return relation_put(relation, member, err);
}

Status relation_filter(Relation *relation, const Syntax *condition, Error *err) {
    Scope *scope = scope_new(relation);
    Term term;
    TRY(term_compile_condition(scope, condition, &term, err));
    for (size_t i = 0; i < term.bounds.count && relation->scan; i++)
        cbase_scan_narrow(relation->scan, term.bounds.items[i]);
    relation->flow = filter_new(scope->program, term.holds);
    return OK;
}

void relation_limit(Relation *relation, size_t row_limit) {
    if (row_limit == SIZE_MAX) return;
    relation->flow = limit_new(relation->flow, relation->query->name, row_limit);
    relation->scan = NULL;
}
