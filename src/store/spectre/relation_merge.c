/* One relation from several: one after another, or side by side. */
#include "ops/concat.h"
#include "ops/join.h"
#include "ops/lookup.h"
#include "ops/project.h"
#include "store/spectre/term.h"

static Status widen(const Member *a, const Member *b, ColumnType *common, Arena *arena, Error *err) {
    if (types_widen(&a->type, &b->type, common)) return OK;
    return fail(err, "the column \"%s\" is of type %s in one input, and of type %s in another",
                member_is_hidden(a) ? b->name : a->name, type_shown_name(&a->type, arena),
                type_shown_name(&b->type, arena));
}

Status relations_concat(Relations parts, Relation *whole, Error *err) {
    Relation merged = parts.items[0];
    if (parts.count > 1) {
        Query *query = merged.query;
        Arena *arena = relation_arena(&merged);
        Flow **flows = ARENA_ARRAY(arena, Flow *, parts.count);
        merged = (Relation){query};
        for (size_t part = 0; part < parts.count; part++) {
            flows[part] = relation_finish(&parts.items[part]).flow;
            for (size_t i = 0; i < parts.items[part].members.count; i++) {
                const Member *member = &parts.items[part].members.items[i];
                if (member_is_hidden(member)) continue;
                if (!relation_find(&merged, member->name))
                    LIST_PUSH(arena, merged.members,
                              (Member){member->name, member->type, merged.members.count, NOT_FOUND, true});
                Member *common = relation_find(&merged, member->name);
                TRY(widen(common, member, &common->type, arena, err));
                common->may_be_unknown |= member->may_be_unknown;
            }
        }
        merged.flow = concat_new(query->task, query->name, flows, parts.count);
    }
    *whole = merged;
    return OK;
}

static bool is_among(const Member *member, Names names) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(member->name, names.items[i]) == 0) return true;
    return false;
}

/* A row that only the right side has takes its keys from there. */
static Status merge_keys(Relation *relation, const char *name, Member right, const Syntax *place,
                         Error *err) {
    const Syntax *syntax;
    Member merged;
    right.name = query_hidden_name(relation->query);
    TRY(relation_put(relation, right, err));
    TRY(SYNTAX_FILL(place, &syntax, err, "coalesce($1, $2)", syntax_leaf(place, SYNTAX_VALUE, name),
                    syntax_leaf(place, SYNTAX_VALUE, right.name)));
    TRY(relation_compute(relation, name, syntax, &merged, err));
    *relation_find(relation, name) = merged;
    return OK;
}

Status relation_attach(Relation *left, Names left_keys, const Relation *right, Names right_keys,
                       Attaching attaching, const Syntax *place, Error *err) {
    Query *query = left->query;
    Arena *arena = relation_arena(left);
    /* With names of their own, the right columns all follow the left ones. */
    Matching matching = {left->flow, project_new(right->flow, query->name)};
    for (size_t i = 0; i < right->members.count; i++)
        flow_pass_column(matching.right, right->flow, right->members.items[i].place,
                         query_hidden_name(query));
    for (size_t i = 0; i < left_keys.count; i++) {
        const Member *ours, *theirs;
        ColumnType common;
        TRY(relation_require(left, left_keys.items[i], &ours, err));
        TRY(relation_require(right, right_keys.items[i], &theirs, err));
        TRY(widen(ours, theirs, &common, arena, err));
        LIST_PUSH(arena, matching.left_keys, ours->place);
        LIST_PUSH(arena, matching.right_keys, (size_t)(theirs - right->members.items));
    }
    const size_t left_width = schema_count(&left->flow->schema);
    if (attaching == ATTACH_MATCHES) {
        left->flow = lookup_new(query->name, &(LookupPlan){matching});
    } else {
        left->flow =
            join_new(query->name, &(JoinPlan){matching, .keeps_lone_left = true, .keeps_lone_right = true});
        left->scan = NULL;
        for (size_t i = 0; i < left->members.count; i++) left->members.items[i].may_be_null = true;
    }
    for (size_t i = 0; i < right->members.count; i++) {
        Member member = right->members.items[i];
        member.place = left_width + i;
        member.stored = NOT_FOUND;
        member.may_be_null = true;
        if (!is_among(&member, right_keys)) TRY(relation_put(left, member, err));
        for (size_t key = 0; key < left_keys.count && attaching == ATTACH_ALL_ROWS; key++)
            if (matching.right_keys.items[key] == i)
                TRY(merge_keys(left, left_keys.items[key], member, place, err));
    }
    return OK;
}
