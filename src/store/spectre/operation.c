/* The operations of builds, inputs and windows. */
#include "store/spectre/dive.h"
#include "store/spectre/input.h"
#include "store/spectre/term.h"
#include "value/text.h"

static Status parse_value(const Tag *tag, size_t index, const Syntax **syntax, Error *err) {
    return syntax_parse(tag, tag_text(tag, index), syntax, err);
}

/* A stated type is what the expression's result is converted to. */
static Status convert_as_stated(const Tag *tag, const Syntax **syntax, Error *err) {
    const char *name = tag_setting(tag, "type");
    ColumnType stated = {0};
    if (!name) return OK;
    TRY(column_type_read(str_of(name), &stated, err));
    if (stated.type == DATA_PERIOD || stated.type == DATA_DECIMAL || stated.type == DATA_DATETIME) return OK;
    Syntaxes args = {0};
    LIST_PUSH(tag_arena(tag), args, *syntax);
    return syntax_call(*syntax, column_type_name(&stated, tag_arena(tag)), args, syntax, err);
}

static Status operation_compute(Relation *relation, const Tag *tag, const Syntax *syntax, Error *err) {
    Arena *arena = tag_arena(tag);
    const char *name = tag_text(tag, 0), *stated = tag_setting(tag, "type");
    const Member *replaced = NULL;
    Member member;
    if (tag_is(tag, "replace")) TRY(relation_require(relation, name, &replaced, err));
    TRY(convert_as_stated(tag, &syntax, err));
    TRY(relation_compute(relation, name, syntax, &member, err));
    const ColumnType computed = member.type;
    /* A column's role and label are its own, whatever its values are made from. */
    member.type.properties = replaced && replaced->type.type == computed.type && computed.type != DATA_PERIOD
                                 ? replaced->type.properties
                                 : (Properties){0};
    for (size_t i = 0; i < computed.properties.count; i++) {
        const Property *property = &computed.properties.items[i];
        if (str_in_keywords(str_of(property->name), "format|calendar|period-type|period-starts"))
            properties_set(&member.type.properties, property->name, property->value, arena);
    }
    TRY(column_read_properties(relation->query, tag, &member.type, err));
    if ((stated && !names_equal(stated, column_type_name(&computed, arena))) ||
        (computed.type == DATA_PERIOD && !calendar_is_shared(&computed, &member.type)))
        return fail(err, "the tag states another type than its expression has, which is %s",
                    type_shown_name(&computed, arena));
    if (!replaced) return relation_put(relation, member, err);
    member.name = replaced->name;
    member.dimension = replaced->dimension;
    *relation_find(relation, name) = member;
    return OK;
}

static Status apply_compute(Relation *relation, const Tag *tag, Error *err) {
    const Syntax *syntax;
    TRY(tag_expect(tag, "se", COLUMN_SETTINGS, PROPERTY_TAGS, err));
    TRY(parse_value(tag, 1, &syntax, err));
    return operation_compute(relation, tag, syntax, err);
}

static Status apply_filter(Relation *relation, const Tag *tag, Error *err) {
    const Syntax *syntax;
    TRY(tag_expect(tag, "e", NULL, NULL, err));
    TRY(parse_value(tag, 0, &syntax, err));
    return relation_filter(relation, syntax, err);
}

static Status apply_sort(Relation *relation, const Tag *tag, Error *err) {
    Orderings orderings = {0};
    TRY(tag_expect(tag, "", NULL, "column", err));
    FOR_EACH_TAG (column, tag->children) {
        if (!tag_is(column, "column")) continue;
        TRY(tag_expect(column, "s", "reverse", NULL, err));
        Ordering ordering = {tag_text(column, 0)};
        TRY(tag_boolean(column, "reverse", &ordering.descends, err));
        LIST_PUSH(tag_arena(tag), orderings, ordering);
    }
    return orderings.count ? relation_sort(relation, orderings, tag, err) : fail(err, "sort needs a column");
}

static Status apply_rename(Relation *relation, const Tag *tag, Error *err) {
    static const char *const references[] = {"sort-by", "required-dimension"};
    const Member *member;
    TRY(tag_expect(tag, "ss", NULL, NULL, err));
    const char *old = tag_text(tag, 0), *new = tag_text(tag, 1);
    TRY(relation_require(relation, old, &member, err));
    if (!new[0]) return fail(err, "a column needs a name");
    if (!names_equal(old, new) && relation_find(relation, new))
        return fail(err, "there is a column \"%s\" already", new);
    relation_find(relation, old)->name = new;
    Member *leader = relation_find(relation, relation_order_name(relation, old));
    if (leader) leader->name = relation_order_name(relation, new);
    for (size_t i = 0; i < relation->members.count * COUNT_OF(references); i++) {
        Properties *properties = &relation->members.items[i / COUNT_OF(references)].type.properties;
        const char *property = references[i % COUNT_OF(references)],
                   *named = properties_get(properties, property);
        if (named && names_equal(named, old)) properties_set(properties, property, new, tag_arena(tag));
    }
    return OK;
}

static Status apply_keep_or_remove(Relation *relation, const Tag *tag, Error *err) {
    Members named = {0};
    TRY(tag_expect(tag, "s*", NULL, NULL, err));
    for (size_t i = 0; i < tag->values.count; i++) {
        const Member *member;
        TRY(relation_require(relation, tag_text(tag, i), &member, err));
        LIST_PUSH(tag_arena(tag), named, *member);
        relation_remove(relation, member);
    }
    if (tag_is(tag, "remove")) return OK;
    for (size_t i = 0; i < relation->members.count; i++)
        if (member_is_hidden(&relation->members.items[i]))
            LIST_PUSH(tag_arena(tag), named, relation->members.items[i]);
    relation->members = named;
    return OK;
}

static Status apply_squash(Relation *relation, const Tag *tag, Error *err) {
    TRY(tag_expect(tag, "", NULL, "dimension|column", err));
    return window_open(&(Cplan){.query = relation->query}, records_of_relation(relation), tag, relation, err);
}

static Status apply_limit(Relation *relation, const Tag *tag, Error *err) {
    size_t row_limit;
    TRY(tag_expect(tag, "s", NULL, NULL, err));
    TRY(tag_read_count(tag, tag_text(tag, 0), &row_limit, err));
    relation_limit(relation, row_limit);
    return OK;
}

Status operation_apply(Relation *relation, const Tag *tag, Error *err) {
    static const struct {
        const char *names;
        Status (*apply)(Relation *relation, const Tag *tag, Error *err);
    } operations[] = {
        {"add|replace", apply_compute},
        {"filter", apply_filter},
        {"sort", apply_sort},
        {"rename", apply_rename},
        {"keep|remove", apply_keep_or_remove},
        {"lookup", lookup_apply},
        {"squash", apply_squash},
        {"limit-rows", apply_limit},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (tag_is(tag, operations[i].names))
            return tag_blame(tag, operations[i].apply(relation, tag, err), err);
    return OK;
}

Status operations_apply(Relation *relation, const Tag *parent, Error *err) {
    /* In an input of text, limit-rows counts for each file, and the reader has seen to it. */
    const bool is_limited = tag_is(parent, INPUT_TAGS) && input_kind(parent) <= INPUT_LIST;
    FOR_EACH_TAG (tag, parent->children) {
        if (!is_limited || !tag_is(tag, "limit-rows")) TRY(operation_apply(relation, tag, err));
    }
    return OK;
}
