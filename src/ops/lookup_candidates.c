#include "ops/lookup_candidates.h"

#include "ops/keys.h"
#include "ops/range_index.h"
#include "ops/sort_key.h"
#include "value/text.h"

/* The rows with one spelling of the key. */
typedef struct {
    Str key;
    const char *row;
    size_t row_count;
    LIST(KeyRange) ranges;
    RangeIndex index;
} Spelling;

typedef struct Choice {
    LIST(Spelling) spellings;
    Spelling any;
    atomic_bool has_warned;
} Choice;

static void warn_of_duplicate(const LookupRules *rules, Str key, Arena *arena) {
    task_warn(rules->flow->task, rules->flow->name, "duplicate lookup key %s; the first row is used",
              key_describe(key, rules->plan->matching.left_keys.count, arena));
}

Str lookup_text_point(const LookupRules *rules, Str text, Arena *arena) {
    if (!text.len) return text;
    return sort_key_of_text(rules->plan->matching.folds_case ? text_to_case(text, CASE_LOWER, arena) : text,
                            arena);
}

static Str bound_of(const LookupRules *rules, Str text, size_t column, Arena *arena) {
    if (!rules->has_numeric_bounds) return lookup_text_point(rules, text, arena);
    Wide value;
    Notation *notation = flow_field(rules->plan->matching.right, column)->notation;
    return number_read_wide(text, notation, &value) == READ_NUMBER ? sort_key_of_number(value, arena)
                                                                   : STR_BLANK;
}

static Spelling *find_spelling(const Choice *choice, Str key) {
    for (size_t i = 0; i < choice->spellings.count; i++)
        if (equal_padded(choice->spellings.items[i].key, key)) return &choice->spellings.items[i];
    return NULL;
}

static void add_row(const LookupRules *rules, Choice *choice, const char *record, Arena *arena) {
    const char *row = record_payload(record).ptr;
    Str key = lookup_exact_key(record);
    if (!find_spelling(choice, key)) LIST_PUSH(arena, choice->spellings, (Spelling){.key = key, .row = row});
    Spelling *spelling = find_spelling(choice, key);
    if (!rules->plan->is_ranged) {
        if (++spelling->row_count == 2) warn_of_duplicate(rules, key, arena);
        return;
    }
    KeyRange range = {bound_of(rules, lookup_term(record, TERM_START), rules->plan->start_column, arena),
                      bound_of(rules, lookup_term(record, TERM_END), rules->plan->end_column, arena), row};
    LIST_PUSH(arena, spelling->ranges, range);
    LIST_PUSH(arena, choice->any.ranges, range);
}

static void index_ranges(Spelling *spelling, Arena *arena) {
    spelling->index = range_index_build(spelling->ranges.items, spelling->ranges.count, arena);
}

Candidates candidates_build(const LookupRules *rules, RecordList rows, Arena *arena) {
    Candidates candidates = {.row = record_payload(rows.items[0]).ptr};
    if (rows.count == 1 && !rules->plan->is_ranged) return candidates;
    ArenaMark mark = arena_mark(arena);
    Choice *choice = ARENA_NEW(arena, Choice);
    for (size_t i = 0; i < rows.count; i++) add_row(rules, choice, rows.items[i], arena);
    if (rules->plan->is_ranged) {
        index_ranges(&choice->any, arena);
        if (choice->spellings.count == 1) choice->spellings.count = 0;
        for (size_t i = 0; i < choice->spellings.count; i++) index_ranges(&choice->spellings.items[i], arena);
    } else if (choice->spellings.count == 1) {
        arena_release(arena, mark);
        return candidates;
    }
    candidates.choice = choice;
    return candidates;
}

const char *candidates_choose(const LookupRules *rules, const Candidates *candidates, Str key, Str value,
                              Arena *arena) {
    Choice *choice = candidates->choice;
    const Spelling *exact = find_spelling(choice, key);
    if (rules->plan->is_ranged) {
        if (!value.len) return NULL;
        const char *row = exact ? range_index_find(&exact->index, value) : NULL;
        return row ? row : range_index_find(&choice->any.index, value);
    }
    if (exact) return exact->row;
    if (!choice->has_warned && !atomic_exchange(&choice->has_warned, true))
        warn_of_duplicate(rules, key, arena);
    return candidates->row;
}
