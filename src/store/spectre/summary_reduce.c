/* Takes a summary expression apart. The working set is a group's records, less those that `mask`
 * leaves out. */
#include "store/spectre/aggregates.h"
#include "store/spectre/summary_parts.h"
#include "store/spectre/term.h"

#include <stdlib.h>

typedef struct {
    Summarizing *summarizing;
    const Syntax *mask; /* the conditions of the filter() calls around; NULL if there are none */
    bool is_condition;
} WorkingSet;

static Status reduce(void *context, const Syntax *syntax, const Syntax **reduced, Error *err);

static Status reduce_formula(WorkingSet *set, const Syntax *place, const char *formula,
                             const Syntax *const *args, const Syntax **reduced, Error *err) {
    TRY(syntax_fill(place, formula, args, reduced, err));
    return reduce(set, *reduced, reduced, err);
}

static Status under_mask(const WorkingSet *set, const Syntax *syntax, const Syntax **masked, Error *err) {
    *masked = syntax;
    return set->mask ? SYNTAX_FILL(syntax, masked, err, "#within($1, $2)", syntax, set->mask) : OK;
}

/* In a row-level expression, says which records each summary reads. */
static Status bind_summaries(void *context, const Syntax *syntax, const Syntax **bound, Error *err) {
    const WorkingSet *set = context;
    *bound = syntax;
    if (!syntax->has_summary || syntax_is_call(syntax, "#over|parent|top")) return OK;
    if (!syntax->word || !word_is_summary(syntax->word))
        return syntax_rewrite_args(syntax, bind_summaries, context, bound, err);
    const bool is_ours = syntax_is_call(syntax, "#group");
    if (!is_ours && !set->is_condition) return OK; /* for the type checker to refuse */
    TRY(under_mask(set, is_ours ? syntax->args.items[0] : syntax, bound, err));
    return SYNTAX_FILL(syntax, bound, err, "#over($1)", *bound);
}

/* The first that has all the columns; failing that, one on which the missing column can be reported. */
static Level *choose_level(const WorkingSet *set, const Syntax *arg) {
    Level *levels = set->summarizing->levels.items, *nearest = NULL;
    for (Level *level = levels; level < levels + set->summarizing->levels.count; level++) {
        if (arg && !relation_has_columns(&level->rows, arg)) continue;
        if (!set->mask || relation_has_columns(&level->rows, set->mask)) return level;
        if (!nearest) nearest = level;
    }
    return nearest ? nearest : levels;
}

static Status hold_formula(const WorkingSet *set, Level *level, const char *formula, const Syntax *first,
                           const Syntax *second, const Syntax **reference, Error *err) {
    TRY(SYNTAX_FILL(first, reference, err, formula, first, second));
    return level_hold(set->summarizing, level, *reference, reference, err);
}

static const Syntax *aggregate_of(Level *level, const AggregateClass *class, const Syntax *reference,
                                  ColumnType type, bool may_be_unknown) {
    Member *result = level_aggregate(level, class, relation_find(&level->rows, reference->text), type);
    result->may_be_unknown |= may_be_unknown;
    return syntax_leaf(reference, SYNTAX_VALUE, result->name);
}

/* For the aggregates that skip nulls, and know nothing of unknown. */
static Status aggregate_known(const WorkingSet *set, Level *level, const Syntax *call, const Syntax *arg,
                              ColumnType type, const Syntax **reduced, Error *err) {
    const Member of = *relation_find(&level->rows, arg->text);
    const AggregateClass *class = call->word->aggregate;
    const ColumnType whole = {DATA_INTEGER};
    const Syntax *unknowns = NULL;
    if (of.may_be_unknown) {
        TRY(hold_formula(set, level, "if(is_unknown($1), 1, null)", arg, NULL, &unknowns, err));
        TRY(hold_formula(set, level, "#known($1)", arg, NULL, &arg, err));
    }
    if (of.type.type != DATA_STRING && class == &aggregate_filled) class = &aggregate_filled_numbers;
    if (of.type.type == DATA_STRING && syntax_is_call(call, "min|max"))
        class = class == &aggregate_min ? &aggregate_natural_min : &aggregate_natural_max;
    *reduced = aggregate_of(level, class, arg, type,
                            class == &aggregate_product || class == &aggregate_geometric_mean);
    if (class == &aggregate_sum && of.may_be_null)
        TRY(SYNTAX_FILL(call, reduced, err, "if($1 > 0, $2, null)",
                        aggregate_of(level, &aggregate_filled_numbers, arg, whole, false), *reduced));
    if (call->word->signature[0] == 'i') TRY(SYNTAX_FILL(call, reduced, err, "coalesce($1, 0)", *reduced));
    return !unknowns ? OK
                     : SYNTAX_FILL(call, reduced, err, "if($1 > 0, #unknown(), $2)",
                                   aggregate_of(level, &aggregate_filled_numbers, unknowns, whole, false),
                                   *reduced);
}

static Status reduce_aggregate(WorkingSet *set, const Syntax *call, const Syntax **reduced, Error *err) {
    const Word *word = call->word;
    if (!call->args.count && set->mask) return reduce_formula(set, call, "#filled(1)", NULL, reduced, err);
    if (!call->args.count) {
        const Member *count =
            level_aggregate(choose_level(set, NULL), word->aggregate, NULL, (ColumnType){DATA_INTEGER});
        return SYNTAX_FILL(call, reduced, err, "coalesce($1, 0)",
                           syntax_leaf(call, SYNTAX_VALUE, count->name));
    }
    const bool keeps_nulls = syntax_is_call(call, "first|last|info");
    const Syntax *arg, *mask = NULL;
    TRY(bind_summaries(set, call->args.items[0], &arg, err));
    Level *level = choose_level(set, arg);
    if (set->mask) TRY(level_hold(set->summarizing, level, set->mask, &mask, err));
    TRY(hold_formula(set, level,
                     !mask         ? "$1"
                     : keeps_nulls ? "#masked($2, $1)"
                                   : "if($2, $1, null)",
                     arg, mask, &arg, err));
    const Member of = *relation_find(&level->rows, arg->text);
    if (!type_fits(of.type.type, word_arg_kind(word, 0)))
        return syntax_fail(call, err, "%s needs a number, but this is of type %s", word_shown_name(word),
                           type_shown_name(&of.type, syntax_arena(call)));
    const ColumnType type =
        word->signature[0] == 'x' ? of.type : (ColumnType){type_of_kind(word->signature[0])};
    if (!keeps_nulls) return aggregate_known(set, level, call, arg, type, reduced, err);
    *reduced =
        aggregate_of(level, word->aggregate, arg, type, of.may_be_unknown || syntax_is_call(call, "info"));
    return OK;
}

static const Syntax *add_side(Summarizing *summarizing, SummaryPlan side, const Syntax *syntax) {
    for (size_t i = 0; i < summarizing->sides.count; i++) {
        const SummaryPlan *known = &summarizing->sides.items[i];
        if (known->records == side.records && syntax_equal(known->columns.items[0].syntax, syntax))
            return syntax_leaf(syntax, SYNTAX_VALUE, known->columns.items[0].name);
    }
    const Syntax *reference = summary_add_hidden(&side, summarizing->query, syntax);
    LIST_PUSH(syntax_arena(syntax), summarizing->sides, side);
    return reference;
}

/* The groups of a finer summary, as the records of a coarser one. */
typedef struct {
    RecordSet records;
    SummaryPlan finer;
    const Syntax *condition;
    Orderings orderings;
} FinerGroups;

static Status open_finer_groups(const RecordSet *self, Relations *levels, Error *err) {
    const FinerGroups *groups = (const FinerGroups *)self;
    Relation *relation = ARENA_NEW(syntax_arena(groups->condition), Relation);
    *levels = (Relations){relation, 1, 1};
    TRY(summary_open(&groups->finer, relation, err));
    TRY(relation_filter(relation, groups->condition, err));
    return relation_sort(relation, groups->orderings, groups->condition->source->tag, err);
}

/* Computes `each` for every value of `by` in the working set. Then dimcount counts the values for which it
 * holds, or argmax and argmin take the one at which it is highest or lowest. */
static Status reduce_by_value(WorkingSet *set, const Syntax *call, const Syntax *by, const Syntax *each,
                              const Syntax **reduced, Error *err) {
    Summarizing *summarizing = set->summarizing;
    const SummaryPlan *summary = summarizing->summary;
    Arena *arena = syntax_arena(call);
    const bool counts = syntax_is_call(call, "filter");
    FinerGroups *groups = ARENA_NEW(arena, FinerGroups);
    *groups = (FinerGroups){{open_finer_groups, summary->records->top}, {summary->records, .place = call}};
    SummaryPlan side = {&groups->records, .place = call};
    for (size_t i = 0; i < summary->dimensions.count; i++) {
        LIST_PUSH(arena, groups->finer.dimensions, summary->dimensions.items[i]);
        LIST_PUSH(arena, side.dimensions, item_of_column(call, summary->dimensions.items[i].name));
    }
    const Item value = {query_hidden_name(summarizing->query), by};
    LIST_PUSH(arena, groups->finer.dimensions, value);
    const Syntax *presence, *outcome;
    TRY(SYNTAX_FILL(call, &presence, err, "#filled(if(is_unknown($1), 1, 1))", by));
    TRY(under_mask(set, presence, &presence, err));
    TRY(under_mask(set, each, &each, err));
    each = summary_add_hidden(&groups->finer, summarizing->query, each);
    TRY(SYNTAX_FILL(call, &groups->condition, err, counts ? "$1 > 0 and $2" : "$1 > 0 and notnull($2)",
                    summary_add_hidden(&groups->finer, summarizing->query, presence), each));
    if (!counts) {
        LIST_PUSH(arena, groups->orderings, (Ordering){each->text, syntax_is_call(call, "argmax")});
        LIST_PUSH(arena, groups->orderings, (Ordering){value.name});
    }
    TRY(SYNTAX_FILL(call, &outcome, err, counts ? "count()" : "first($1)",
                    syntax_leaf(call, SYNTAX_VALUE, value.name)));
    return SYNTAX_FILL(call, reduced, err, counts ? "coalesce($1, 0)" : "$1",
                       add_side(summarizing, side, outcome));
}

static const Syntax *counted_by(const Syntax *dimcount) {
    const Syntax *arg = dimcount->args.items[0];
    return arg->kind == SYNTAX_STRING ? syntax_leaf(arg, SYNTAX_VALUE, arg->text) : arg;
}

static Status reduce_filter(WorkingSet *set, const Syntax *call, const Syntax **reduced, Error *err) {
    const Syntax *inner = call->args.items[0], *condition = call->args.items[1];
    if (syntax_is_call(call, "filter") && syntax_is_call(inner, "dimcount") && condition->has_summary &&
        !condition->has_bare_value)
        return reduce_by_value(set, call, counted_by(inner), condition, reduced, err);
    TRY(bind_summaries(&(WorkingSet){set->summarizing, set->mask, true}, condition, &condition, err));
    TRY(SYNTAX_FILL(call, &condition, err, set->mask ? "$2 and #condition($1)" : "#condition($1)", condition,
                    set->mask));
    return reduce(&(WorkingSet){set->summarizing, condition}, inner, reduced, err);
}

static Status reduce_automatic(WorkingSet *set, const Syntax *value, const Syntax **reduced, Error *err) {
    const Member *member;
    TRY(syntax_blame(value, relation_require(&choose_level(set, value)->rows, value->text, &member, err),
                     err));
    const char *name = properties_get(&member->type.properties, "summary-type");
    if (!name) name = column_type_role(&member->type) == ROLE_SUMMARY ? "sum" : "info";
    Syntaxes args = {0};
    if (!str_is_keyword(str_of(name), "count")) LIST_PUSH(syntax_arena(value), args, value);
    TRY(syntax_call(value, name, args, reduced, err));
    return reduce(set, *reduced, reduced, err);
}

static Status reduce_combinations(WorkingSet *set, const Syntax *call, const Syntax **reduced, Error *err) {
    const Syntax *precision = call->args.items[0];
    const long bits = precision->kind == SYNTAX_NUMBER ? strtol(precision->text, NULL, 10) : 0;
    if (bits < 4 || bits > 16) return syntax_fail(precision, err, "the precision is a number from 4 to 16");
    const size_t count = call->args.count - 1;
    TRY(syntax_call(call, "#distinguished", (Syntaxes){call->args.items + 1, count, count}, reduced, err));
    return reduce_formula(set, call, "#distinct($1)", reduced, reduced, err);
}

static Status reduce(void *context, const Syntax *syntax, const Syntax **reduced, Error *err) {
    WorkingSet *set = context;
    Summarizing *summarizing = set->summarizing;
    const Syntax *const *args = syntax->args.items;
    const char *column;
    if (syntax->kind == SYNTAX_VALUE) return reduce_formula(set, syntax, "info($1)", &syntax, reduced, err);
    if (!syntax->word || !word_is_summary(syntax->word))
        return syntax_rewrite_args(syntax, reduce, set, reduced, err);
    if (syntax->word->aggregate) return reduce_aggregate(set, syntax, reduced, err);
    if (syntax->word->means) return reduce_formula(set, syntax, syntax->word->means, args, reduced, err);
    if (syntax_is_call(syntax, "filter|#within")) return reduce_filter(set, syntax, reduced, err);
    if (syntax_is_call(syntax, "#automatic")) return reduce_automatic(set, args[0], reduced, err);
    if (syntax_is_call(syntax, "hyperloglog")) return reduce_combinations(set, syntax, reduced, err);
    if (syntax_is_call(syntax, "any"))
        return reduce_formula(set, syntax,
                              summarizing->summary->is_total ? "if(false, first($1), null)" : "first($1)",
                              args, reduced, err);
    if (syntax_is_call(syntax, "dimcount"))
        return reduce_formula(set, syntax,
                              set->mask ? "#distinct(#distinguished($1))" : "#distinct_or_null($1)",
                              (const Syntax *[]){counted_by(syntax)}, reduced, err);
    if (syntax_is_call(syntax, "argmax|argmin")) {
        TRY(term_constant_text(args[1], syntax->text, &column, err));
        return reduce_by_value(set, syntax, syntax_leaf(args[1], SYNTAX_VALUE, column), args[0], reduced,
                               err);
    }
    *reduced = add_side(summarizing, summary_of_whole(summarizing->summary->records, syntax), args[0]);
    return OK;
}

Status summary_reduce(Summarizing *summarizing, const Syntax *syntax, const Syntax **reduced, Error *err) {
    return reduce(&(WorkingSet){summarizing}, syntax, reduced, err);
}
