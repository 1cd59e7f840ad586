#include "store/spectre/cplan.h"

#include "store/spectre/input.h"
#include "value/text.h"

/* A hidden column that only one level has, which ties the calcs of an input to that input. */
static const char *level_marker(size_t level, Arena *arena) {
    return arena_printf(arena,
                        "\xFF"
                        "level %zu",
                        level);
}

Status levels_filter(Relations levels, const RecordSet *records, const Syntax *condition, Error *err) {
    bool is_applied = false;
    for (size_t i = 0; i < levels.count; i++) {
        Relation *level = &levels.items[i];
        const Syntax *lifted = condition;
        if (!relation_has_columns(level, condition) && (is_applied || i + 1 < levels.count)) continue;
        if (records) TRY(records_lift(records, level, condition, &lifted, err));
        TRY(relation_filter(level, lifted, err));
        is_applied = true;
    }
    return OK;
}

static Status add_dimension(Relation *level, const Item *dimension, Error *err) {
    Member member;
    TRY(relation_compute(level, dimension->name, dimension->syntax, &member, err));
    properties_set(&member.type.properties, "summary-type", "info", relation_arena(level));
    TRY(column_read_properties(level->query, dimension->syntax->source->tag, &member.type, err));
    return tag_blame(dimension->syntax->source->tag, relation_put(level, member, err), err);
}

/* Dimensions may use each other in any order, so each is added as soon as its columns are there. */
static Status add_dimensions(const Cplan *plan, Relations levels, Error *err) {
    const size_t count = plan->dimensions.count;
    Arena *arena = &plan->query->task->arena;
    bool *is_anywhere = ARENA_ZEROED(arena, bool, count);
    for (size_t level = 0; level < levels.count; level++) {
        bool *is_added = ARENA_ZEROED(arena, bool, count);
        for (bool has_grown = true; has_grown;) {
            has_grown = false;
            for (size_t i = 0; i < count; i++) {
                if (is_added[i] ||
                    !relation_has_columns(&levels.items[level], plan->dimensions.items[i].syntax))
                    continue;
                TRY(add_dimension(&levels.items[level], &plan->dimensions.items[i], err));
                is_added[i] = is_anywhere[i] = has_grown = true;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_anywhere[i] || add_dimension(&levels.items[0], &plan->dimensions.items[i], err) == OK)
            continue;
        error_append(err, " A dimension cannot use itself, even through others.");
        return FAILED;
    }
    return OK;
}

static Status open_records(const RecordSet *self, Relations *levels, Error *err) {
    const Cplan *plan = (const Cplan *)self;
    Arena *arena = &plan->query->task->arena;
    *levels = (Relations){0};
    for (size_t i = 0; i < plan->levels.count; i++) {
        Relation level;
        TRY(inputs_open(plan->query, plan->levels.items[i], &level, err));
        if (plan->levels.count > 1)
            TRY(relation_put(&level, relation_compute_null(&level, (Member){level_marker(i, arena)}), err));
        LIST_PUSH(arena, *levels, level);
    }
    TRY(add_dimensions(plan, *levels, err));
    for (size_t i = 0; i < plan->filters.count; i++)
        TRY(levels_filter(*levels, NULL, plan->filters.items[i], err));
    return OK;
}

/* The calcs whose expressions are being expanded, innermost first. */
typedef struct Expanding {
    const Cplan *plan;
    size_t calc;
    const struct Expanding *outer;
    size_t depth;
} Expanding;

static size_t find_calc(const Cplan *plan, const char *name, size_t end) {
    while (end--)
        if (names_equal(plan->calcs.items[end].item.name, name)) return end;
    return NOT_FOUND;
}

static Status expand(void *context, const Syntax *syntax, const Syntax **expanded, Error *err) {
    const Expanding *within = context;
    const Cplan *plan = within->plan;
    *expanded = syntax;
    if (syntax->kind != SYNTAX_CALC)
        return syntax->has_summary ? syntax_rewrite_args(syntax, expand, context, expanded, err) : OK;
    const bool is_own_name =
        within->outer && names_equal(plan->calcs.items[within->calc].item.name, syntax->text);
    const size_t calc = find_calc(plan, syntax->text, is_own_name ? within->calc : plan->calcs.count);
    if (calc == NOT_FOUND)
        return SYNTAX_FILL(syntax, expanded, err, "#automatic($1)",
                           syntax_leaf(syntax, SYNTAX_VALUE, syntax->text));
    for (const Expanding *outer = within; outer->outer; outer = outer->outer)
        if (outer->calc == calc)
            return syntax_fail(syntax, err, "the calc \"%s\" uses itself, in a cycle", syntax->text);
    if (within->depth == MOST_NESTING)
        return syntax_fail(syntax, err, "calcs use each other deeper than the limit of 100");
    return expand(&(Expanding){plan, calc, within, within->depth + 1}, plan->calcs.items[calc].item.syntax,
                  expanded, err);
}

Status cplan_expand(const Cplan *plan, const Syntax *syntax, const Syntax **expanded, Error *err) {
    return expand(&(Expanding){plan}, syntax, expanded, err);
}

Status cplan_column(const Cplan *plan, const Tag *tag, const char *name, Item *column, Error *err) {
    const size_t calc = find_calc(plan, name, plan->calcs.count);
    *column = calc == NOT_FOUND ? (Item){name} : plan->calcs.items[calc].item;
    return cplan_expand(plan, syntax_of_tag(tag, SYNTAX_CALC, name), &column->syntax, err);
}

Status cplan_read_calc(const Tag *tag, Item *item, Error *err) {
    static const char *const stored[] = {"format", "label"};
    TRY(tag_expect(tag, "s[e", "format|label|filter",
                   tag_is(tag, "calc") ? "calc-set|" PROPERTY_TAGS : PROPERTY_TAGS, err));
    const char *filter = tag_setting(tag, "filter");
    const Syntax *condition;
    item->name = tag_text(tag, 0);
    item->syntax = syntax_of_tag(tag, SYNTAX_CALC, item->name);
    if (tag->values.count > 1) TRY(syntax_parse(tag, tag_text(tag, 1), &item->syntax, err));
    for (size_t i = 0; i < COUNT_OF(stored); i++)
        if (tag_setting(tag, stored[i]))
            properties_set(&item->properties, stored[i], tag_setting(tag, stored[i]), tag_arena(tag));
    TRY(properties_read_free_text(tag, &item->properties, err));
    if (!filter) return OK;
    TRY(syntax_parse(tag, filter, &condition, err));
    return SYNTAX_FILL(condition, &item->syntax, err, "filter($1, $2)", item->syntax, condition);
}

static Status add_calc(Cplan *plan, const Tag *tag, const char *set, Error *err) {
    Arena *arena = tag_arena(tag);
    Calc calc = {0};
    const size_t earlier =
        tag->values.count == 1 ? find_calc(plan, tag_text(tag, 0), plan->calcs.count) : NOT_FOUND;
    if (earlier != NOT_FOUND) calc.item.properties = plan->calcs.items[earlier].item.properties;
    TRY(cplan_read_calc(tag, &calc.item, err));
    if (set) LIST_PUSH(arena, calc.sets, set);
    FOR_EACH_TAG (child, tag->children) {
        if (!tag_is(child, "calc-set")) continue;
        TRY(tag_expect(child, "s", NULL, NULL, err));
        LIST_PUSH(arena, calc.sets, tag_text(child, 0));
    }
    LIST_PUSH(arena, plan->calcs, calc);
    return OK;
}

static Status add_definition(Cplan *plan, const Tag *tag, Error *err) {
    const Syntax *syntax;
    if (tag_is(tag, "calc")) return add_calc(plan, tag, NULL, err);
    if (tag_is(tag, "time-series")) return time_series_add(plan, tag, err);
    if (tag_is(tag, "calc-set")) {
        TRY(tag_expect(tag, "s", NULL, "calc", err));
        if (!tag->children.count)
            return tag_fail(tag, err, "a calc-set goes in a calc's block, in a for block, or around calcs");
        FOR_EACH_TAG (calc, tag->children) {
            if (tag_is(calc, "calc")) TRY(add_calc(plan, calc, tag_text(tag, 0), err));
        }
    } else if (tag_is(tag, "filter")) {
        TRY(tag_expect(tag, "e", NULL, NULL, err));
        TRY(syntax_parse(tag, tag_text(tag, 0), &syntax, err));
        LIST_PUSH(tag_arena(tag), plan->filters, syntax);
    } else if (tag_is(tag, "dimension")) {
        TRY(tag_expect(tag, "se", "format|label|sort-natural|sort-by|summary-type", PROPERTY_TAGS, err));
        TRY(syntax_parse(tag, tag_text(tag, 1), &syntax, err));
        LIST_PUSH(tag_arena(tag), plan->dimensions, (Item){tag_text(tag, 0), syntax});
    }
    return OK;
}

static Status tie_within(void *marker, const Syntax *syntax, const Syntax **tied, Error *err) {
    TRY(syntax_rewrite_args(syntax, tie_within, marker, tied, err));
    if (!syntax_is_call(syntax, "parent|top")) return OK;
    return SYNTAX_FILL(syntax, tied, err,
                       arena_printf(syntax_arena(syntax), "%s(#within($1, is_null($2)))", syntax->text),
                       (*tied)->args.items[0], marker);
}

/* A cPlan that is an input brings its calcs along. Of two of one name, the first input's stands. */
static Status inherit_calcs(Cplan *plan, const Tag *input, size_t level, Error *err) {
    Cplan *inner;
    if (!tag_is(input, INPUT_TAGS) || input_kind(input) != INPUT_CPLAN) return OK;
    TRY(cplan_load(plan->query, input, &inner, err));
    const Syntax *marker = syntax_of_tag(input, SYNTAX_VALUE, level_marker(level, tag_arena(input)));
    const size_t earlier_count = plan->calcs.count;
    for (size_t i = 0; i < inner->calcs.count; i++) {
        Calc calc = inner->calcs.items[i];
        if (find_calc(plan, calc.item.name, earlier_count) != NOT_FOUND) continue;
        TRY(cplan_column(inner, input, calc.item.name, &calc.item, err));
        if (plan->levels.count > 1) {
            TRY(tie_within((void *)marker, calc.item.syntax, &calc.item.syntax, err));
            TRY(SYNTAX_FILL(marker, &calc.item.syntax, err, "#within($1, is_null($2))", calc.item.syntax,
                            marker));
        }
        LIST_PUSH(tag_arena(input), plan->calcs, calc);
    }
    return OK;
}

static void add_level(Cplan *plan, const Tag *input) {
    Tags inputs = {0};
    LIST_PUSH(tag_arena(input), inputs, input);
    LIST_PUSH(tag_arena(input), plan->levels, inputs);
}

static Status add_inputs(Cplan *plan, const Tag *tag, Error *err) {
    const Tag *multilevel = tag_child(tag, "multilevel");
    Tags inputs = {0};
    FOR_EACH_TAG (child, tag->children) {
        if (tag_is(child, "multilevel|concat|" INPUT_TAGS)) LIST_PUSH(tag_arena(tag), inputs, child);
    }
    if (plan->levels.count)
        return inputs.count
                   ? tag_fail(inputs.items[0], err, "a cplan that starts from a file takes no other input")
                   : OK;
    if (multilevel && inputs.count > 1) return tag_fail(multilevel, err, "multilevel must be the only input");
    if (multilevel) {
        TRY(tag_expect(multilevel, "", NULL, "concat|" INPUT_TAGS, err));
        FOR_EACH_TAG (input, multilevel->children) {
            if (tag_is(input, "concat|" INPUT_TAGS)) add_level(plan, input);
        }
    } else if (inputs.count) {
        LIST_PUSH(tag_arena(tag), plan->levels, inputs);
    }
    for (size_t i = 0; i < plan->levels.count; i++) {
        FOR_EACH_TAG (input, plan->levels.items[i]) TRY(inherit_calcs(plan, input, i, err));
    }
    return plan->levels.count ? OK : tag_fail(tag, err, "the cplan has no input");
}

static Status add_block(Cplan *plan, const Tag *tag, Error *err);

static Status add_source(Cplan *plan, const Tag *input, Error *err) {
    const Tag *loaded;
    if (input_kind(input) != INPUT_CPLAN) {
        add_level(plan, input);
        return OK;
    }
    TRY(input_load(plan->query, input, "cplan", &loaded, err));
    return add_block(plan, loaded, err);
}

static Status add_block(Cplan *plan, const Tag *tag, Error *err) {
    TRY(tag_expect(tag, "[s", NULL,
                   "calendar|multilevel|concat|filter|dimension|calc|calc-set|time-series|" INPUT_TAGS, err));
    if (tag->values.count) {
        Tag *base = ARENA_NEW(tag_arena(tag), Tag);
        *base = (Tag){"input", tag->values, .file = tag->file, .offset = tag->offset,
                      .parameters = tag->parameters};
        TRY(add_source(plan, base, err));
    }
    TRY(calendars_declare(plan->query, tag, err));
    TRY(add_inputs(plan, tag, err));
    FOR_EACH_TAG (child, tag->children) TRY(add_definition(plan, child, err));
    return OK;
}

Status cplan_load(Query *query, const Tag *tag, Cplan **result, Error *err) {
    Cplan *plan = *result = ARENA_NEW(tag_arena(tag), Cplan);
    *plan = (Cplan){{open_records, &plan->records}, query};
    return tag_is(tag, "cplan") ? add_block(plan, tag, err) : add_source(plan, tag, err);
}
