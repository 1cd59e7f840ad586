#include "store/spectre/summary_parts.h"

#include "store/spectre/aggregates.h"

typedef struct {
    RecordSet records;
    Relation relation;
    bool is_taken;
} SingleReading;

static Status open_once(const RecordSet *self, Relations *levels, Error *err) {
    SingleReading *single = (SingleReading *)self;
    if (single->is_taken) return fail(err, "this summary needs the records twice, which only a dive can do");
    single->is_taken = true;
    *levels = (Relations){&single->relation, 1, 1};
    return OK;
}

const RecordSet *records_of_relation(const Relation *relation) {
    SingleReading *single = ARENA_NEW(relation_arena(relation), SingleReading);
    *single = (SingleReading){{open_once, &single->records}, *relation};
    return &single->records;
}

Item item_of_column(const Syntax *place, const char *name) {
    return (Item){name, syntax_leaf(place, SYNTAX_VALUE, name)};
}

const Syntax *summary_add_hidden(SummaryPlan *of, Query *query, const Syntax *syntax) {
    const char *name = query_hidden_name(query);
    LIST_PUSH(&query->task->arena, of->columns, (Item){name, syntax});
    return syntax_leaf(syntax, SYNTAX_VALUE, name);
}

SummaryPlan summary_of_whole(const RecordSet *records, const Syntax *call) {
    return (SummaryPlan){syntax_is_call(call, "top") ? records->top : records, .place = call,
                         .is_total = true};
}

static Status attach_summary(Relation *relation, Names keys, const SummaryPlan *side, Error *err) {
    Relation right;
    Names right_keys = {0};
    TRY(summary_open(side, &right, err));
    for (size_t i = 0; i < side->dimensions.count; i++)
        LIST_PUSH(relation_arena(relation), right_keys, side->dimensions.items[i].name);
    /* What only orders the side's own rows stays behind. */
    right.members.count = side->dimensions.count + side->columns.count;
    return relation_attach(relation, keys, &right, right_keys, ATTACH_MATCHES, side->place, err);
}

typedef struct {
    const RecordSet *records;
    Relation *relation;
    Summarizing *summarizing; /* NULL outside a summary, as is the level */
    Level *level;
} Lifting;

static Status lift(void *context, const Syntax *syntax, const Syntax **lifted, Error *err) {
    const Lifting *lifting = context;
    *lifted = syntax;
    if (!syntax->has_summary) return OK;
    if (!syntax_is_call(syntax, "#over|parent|top"))
        return syntax_rewrite_args(syntax, lift, context, lifted, err);
    Level *level = lifting->level;
    Arena *arena = relation_arena(lifting->relation);
    for (size_t i = 0; level && i < level->held.count; i++) {
        *lifted = level->held.items[i].reference;
        if (syntax_equal(level->held.items[i].syntax, syntax)) return OK;
    }
    SummaryPlan side = summary_of_whole(lifting->records, syntax);
    Names keys = {0};
    if (level && syntax_is_call(syntax, "#over")) {
        const SummaryPlan *summary = lifting->summarizing->summary;
        keys = level->keys;
        side.is_total = summary->is_total;
        for (size_t i = 0; i < summary->dimensions.count && side.dimensions.count < keys.count; i++)
            if (summary->dimensions.items[i].name == level->dimensions.items[side.dimensions.count])
                LIST_PUSH(arena, side.dimensions, summary->dimensions.items[i]);
    }
    *lifted = summary_add_hidden(&side, lifting->relation->query, syntax->args.items[0]);
    if (level) LIST_PUSH(arena, level->held, (Held){syntax, *lifted});
    return attach_summary(lifting->relation, keys, &side, err);
}

Status records_lift(const RecordSet *records, Relation *relation, const Syntax *syntax, const Syntax **lifted,
                    Error *err) {
    return lift(&(Lifting){records, relation}, syntax, lifted, err);
}

Status level_hold(Summarizing *summarizing, Level *level, const Syntax *syntax, const Syntax **reference,
                  Error *err) {
    for (size_t i = 0; i < level->held.count; i++) {
        *reference = level->held.items[i].reference;
        if (syntax_equal(level->held.items[i].syntax, syntax)) return OK;
    }
    const Syntax *lifted;
    TRY(lift(&(Lifting){summarizing->summary->records, &level->rows, summarizing, level}, syntax, &lifted,
             err));
    TRY(relation_hold(&level->rows, summarizing->purpose, lifted, reference, err));
    LIST_PUSH(relation_arena(&level->rows), level->held, (Held){syntax, *reference});
    return OK;
}

Member *level_aggregate(Level *level, const AggregateClass *class, const Member *of, ColumnType type) {
    Arena *arena = relation_arena(&level->rows);
    const size_t column = of ? of->place : NOT_FOUND;
    const Aggregates *known = &level->squash.aggregates;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].class == class && known->items[i].column == column &&
            level->results.items[i].type.type == type.type &&
            level->results.items[i].type.properties.items == type.properties.items)
            return &level->results.items[i];
    const char *name = query_hidden_name(level->rows.query);
    LIST_PUSH(arena, level->squash.aggregates, (Aggregate){class, name, column});
    LIST_PUSH(arena, level->results, (Member){name, type, .stored = NOT_FOUND, .may_be_null = true});
    return &level->results.items[level->results.count - 1];
}

/* A level that lacks a dimension is grouped without it. Some level must have it. */
static Status add_dimension(Summarizing *summarizing, const Item *dimension, Items *leaders, Error *err) {
    Arena *arena = &summarizing->query->task->arena;
    bool is_found = false;
    summarizing->purpose = dimension->name;
    for (size_t i = 0; i < summarizing->levels.count; i++) {
        Level *level = &summarizing->levels.items[i];
        const bool is_last_chance = !is_found && i + 1 == summarizing->levels.count;
        if (!is_last_chance && !relation_has_columns(&level->rows, dimension->syntax)) continue;
        const Syntax *key;
        TRY(level_hold(summarizing, level, dimension->syntax, &key, err));
        LIST_PUSH(arena, level->keys, key->text);
        LIST_PUSH(arena, level->dimensions, dimension->name);
        const char *sort_by =
            properties_get(&relation_find(&level->rows, key->text)->type.properties, "sort-by");
        if (sort_by && !is_found && relation_find(&level->rows, sort_by)) {
            Item leader = {relation_order_name(&level->rows, sort_by)};
            TRY(SYNTAX_FILL(key, &leader.syntax, err, "first($1)", syntax_leaf(key, SYNTAX_VALUE, sort_by)));
            LIST_PUSH(arena, *leaders, leader);
        }
        is_found = true;
    }
    return OK;
}

static Status squash_level(Level *level, const Syntax *place, Relation *groups, Error *err) {
    Query *query = level->rows.query;
    Relation squashed = {query};
    for (size_t i = 0; i < level->keys.count; i++) {
        Member key = *relation_find(&level->rows, level->keys.items[i]);
        LIST_PUSH(&query->task->arena, level->squash.dimensions, key.place);
        key.name = level->dimensions.items[i];
        key.place = i;
        key.stored = NOT_FOUND;
        TRY(syntax_blame(place, relation_put(&squashed, key, err), err));
    }
    for (size_t i = 0; i < level->results.count; i++) {
        level->results.items[i].place = level->keys.count + i;
        LIST_PUSH(&query->task->arena, squashed.members, level->results.items[i]);
    }
    squashed.flow = squash_new(level->rows.flow, query->name, &level->squash);
    *groups = level->keys.count ? squashed : relation_of_one_row(query);
    /* A squash of no records gives no row. */
    return level->keys.count
               ? OK
               : relation_attach(groups, level->keys, &squashed, level->keys, ATTACH_MATCHES, place, err);
}

static Status join_levels(Summarizing *summarizing, Relation *groups, Error *err) {
    const Syntax *place = summarizing->summary->place;
    bool has_dimensions = false;
    for (size_t i = 0; i < summarizing->levels.count; i++) {
        Level *level = &summarizing->levels.items[i];
        Relation next;
        Names shared = {0};
        TRY(squash_level(level, place, i ? &next : groups, err));
        for (size_t k = 0; i && k < level->dimensions.count; k++)
            if (relation_find(groups, level->dimensions.items[k]))
                LIST_PUSH(relation_arena(groups), shared, level->dimensions.items[k]);
        if (i && level->keys.count && !has_dimensions) {
            TRY(relation_attach(&next, shared, groups, shared, ATTACH_MATCHES, place, err));
            *groups = next;
        } else if (i) {
            TRY(syntax_blame(place,
                             relation_attach(groups, shared, &next, shared,
                                             level->keys.count ? ATTACH_ALL_ROWS : ATTACH_MATCHES, place,
                                             err),
                             err));
        }
        has_dimensions |= level->keys.count > 0;
    }
    return OK;
}

static Status finish_columns(const SummaryPlan *summary, Items columns, Relation *groups, Error *err) {
    Relation result = {groups->query};
    Arena *arena = relation_arena(groups);
    for (size_t i = 0; i < summary->dimensions.count; i++) {
        Member dimension = *relation_find(groups, summary->dimensions.items[i].name);
        dimension.dimension = i + 1;
        LIST_PUSH(arena, result.members, dimension);
    }
    for (size_t i = 0; i < columns.count; i++) {
        const Item *column = &columns.items[i];
        Member member;
        if (i >= summary->columns.count && relation_find(&result, column->name)) continue;
        TRY(relation_compute(groups, column->name, column->syntax, &member, err));
        for (size_t k = 0; k < column->properties.count; k++)
            properties_set(&member.type.properties, column->properties.items[k].name,
                           column->properties.items[k].value, arena);
        TRY(syntax_blame(summary->place, relation_put(&result, member, err), err));
    }
    result.flow = groups->flow;
    *groups = result;
    return OK;
}

Status summary_open(const SummaryPlan *summary, Relation *groups, Error *err) {
    Relations levels;
    TRY(tag_blame(summary->place->source->tag, summary->records->open(summary->records, &levels, err), err));
    ASSUME(levels.count);
    Summarizing summarizing = {summary, levels.items[0].query};
    Arena *arena = relation_arena(&levels.items[0]);
    Items columns = {0};
    Names keys = {0};
    for (size_t i = 0; i < levels.count; i++) LIST_PUSH(arena, summarizing.levels, (Level){levels.items[i]});
    for (size_t i = 0; i < summary->columns.count; i++) LIST_PUSH(arena, columns, summary->columns.items[i]);
    for (size_t i = 0; i < summary->dimensions.count; i++) {
        TRY(add_dimension(&summarizing, &summary->dimensions.items[i], &columns, err));
        LIST_PUSH(arena, keys, summary->dimensions.items[i].name);
    }
    for (size_t i = 0; i < columns.count; i++) {
        summarizing.purpose = columns.items[i].name;
        TRY(summary_reduce(&summarizing, columns.items[i].syntax, &columns.items[i].syntax, err));
    }
    *groups = (Relation){summarizing.query};
    TRY(join_levels(&summarizing, groups, err));
    for (size_t i = 0; i < summarizing.sides.count; i++) {
        const SummaryPlan *side = &summarizing.sides.items[i];
        TRY(attach_summary(groups, side->dimensions.count ? keys : (Names){0}, side, err));
    }
    return finish_columns(summary, columns, groups, err);
}

Status relation_keep_matching(Relation *relation, Names keys, const Relation *wanted, Names wanted_keys,
                              const Syntax *place, Error *err) {
    SummaryPlan distinct = {records_of_relation(wanted), .place = place};
    const Syntax *count, *condition;
    for (size_t i = 0; i < wanted_keys.count; i++)
        LIST_PUSH(relation_arena(relation), distinct.dimensions, item_of_column(place, wanted_keys.items[i]));
    TRY(syntax_fill(place, "count()", NULL, &count, err));
    TRY(SYNTAX_FILL(place, &condition, err, "$1 > 0", summary_add_hidden(&distinct, relation->query, count)));
    TRY(attach_summary(relation, keys, &distinct, err));
    return relation_filter(relation, condition, err);
}
