#include "ops/sort.h"
#include "store/spectre/natural_order.h"
#include "store/spectre/relation.h"

const char *relation_order_name(const Relation *relation, const char *sort_by) {
    return arena_printf(relation_arena(relation),
                        "\xFF"
                        "by %s",
                        sort_by);
}

/* Strings need no more than their own key: null is the shortest, and unknown has the highest byte. */
static Status add_keys(Relation *relation, Member member, bool descends, const Tag *tag, SortKeys *keys,
                       Error *err) {
    Arena *arena = relation_arena(relation);
    if (member.type.type == DATA_STRING) {
        const char *natural = properties_get(&member.type.properties, "sort-natural");
        const bool is_natural = !natural || !str_is_keyword(str_of(natural), "false");
        LIST_PUSH(arena, *keys,
                  (SortKey){member.place, is_natural ? sort_key_natural : sort_key_folded, descends});
        if (!is_natural) LIST_PUSH(arena, *keys, (SortKey){member.place, sort_key_letter_case, descends});
        return OK;
    }
    const char *const formulas[] = {"if(is_unknown($1), 2, integer(notnull($1)))", "#known($1)"};
    const Syntax *value = syntax_of_tag(tag, SYNTAX_VALUE, member.name), *syntax;
    for (size_t i = !member.may_be_null && !member.may_be_unknown; i < COUNT_OF(formulas); i++) {
        Member key;
        TRY(SYNTAX_FILL(value, &syntax, err, formulas[i], value));
        TRY(relation_compute(relation, member.name, syntax, &key, err));
        LIST_PUSH(arena, *keys, (SortKey){key.place, sort_key_number, descends});
    }
    return OK;
}

Status relation_sort(Relation *relation, Orderings orderings, const Tag *tag, Error *err) {
    SortKeys keys = {0};
    for (size_t i = 0; i < orderings.count; i++) {
        const Member *member, *leader = NULL;
        TRY(tag_blame(tag, relation_require(relation, orderings.items[i].name, &member, err), err));
        const char *sort_by = properties_get(&member->type.properties, "sort-by");
        if (sort_by) leader = relation_find(relation, relation_order_name(relation, sort_by));
        if (sort_by && !leader) leader = relation_find(relation, sort_by);
        if (leader) TRY(add_keys(relation, *leader, orderings.items[i].descends, tag, &keys, err));
        TRY(add_keys(relation, *member, orderings.items[i].descends, tag, &keys, err));
    }
    if (keys.count) relation->flow = sort_new(relation->flow, relation->query->name, keys, NULL);
    return OK;
}
