/* Both flows go into one sorter, the left first, so each key's left rows come out just before its right rows.
 * The sorter keeps a key within one range, so ranges are joined in parallel. */
#include "ops/join.h"

#include "ops/sort_key.h"
#include "ops/sorter.h"

typedef struct {
    Flow *flow;
    SortKeys keys;
    Passed passed;
} Side;

typedef struct {
    Flow flow;
    JoinPlan plan;
    Side left, right;
    const Side *adding;
    Sorter *sorter;
    uint64_t first_right_position;
    RowCounter counter;
} Join;

/* The pairs found in one range, which go out in batches of a bounded size. */
typedef struct {
    Join *join;
    Worker *worker;
    const char **lefts, **rights;
    size_t count, capacity, bytes;
    uint64_t rows_before;
} Pairs;

static Status add_batch(Flow *self, Batch *batch, Error *err) {
    Join *join = (Join *)self;
    const Str *keys;
    TRY(sort_keys_encode(&join->adding->keys, join->adding->flow, batch, &keys, err));
    Packer packer = packer_of(batch, &join->adding->passed.sources);
    return sorter_add_rows(join->sorter, batch, keys, &packer, 1, err);
}

/* A right key that was folded into its partner speaks for a row that has no left side. It is unpacked into a
 * spare column past the flow's own. */
static void fill_lone_keys(const Pairs *pairs, Batch *batch) {
    const Join *join = pairs->join;
    const Matching *matching = &join->plan.matching;
    const size_t width = flow_width(&join->flow);
    for (size_t pair = 0; pair < matching->left_keys.count; pair++) {
        size_t place = matching->left_keys.items[pair];
        if (!matching_folds_key(matching, pair) || !flow_field(&join->flow, place)->is_needed) continue;
        const Str *left = batch_text(batch, place), *right = batch_text(batch, width + pair);
        Str *either = ARENA_ARRAY(batch_arena(batch), Str, pairs->count);
        for (size_t row = 0; row < pairs->count; row++)
            either[row] = pairs->lefts[row] ? left[row] : right[row];
        batch->columns[place] = column_of(COLUMN_TEXT, either);
    }
}

static Status emit_pairs(Pairs *pairs, bool has_more, Error *err) {
    Join *join = pairs->join;
    ArenaMark mark = arena_mark(&pairs->worker->arena);
    Batch batch = flow_new_batch(&join->flow, pairs->worker, pairs->count, pairs->rows_before);
    batch = batch_reshape(&batch, batch.column_count + join->right.keys.count);
    batch.has_more = has_more;
    packed_rows_unpack(pairs->lefts, &join->left.passed.places, &batch);
    packed_rows_unpack(pairs->rights, &join->right.passed.places, &batch);
    if (join->plan.keeps_lone_right) fill_lone_keys(pairs, &batch);
    batch.column_count = flow_width(&join->flow);
    TRY(flow_emit(&join->flow, &batch, err));
    arena_release(&pairs->worker->arena, mark);
    pairs->rows_before += pairs->count;
    pairs->count = pairs->bytes = 0;
    return OK;
}

static ALWAYS_INLINE Status add_pair(Pairs *pairs, const char *left, const char *right, Error *err) {
    if (UNLIKELY(pairs->count == pairs->capacity || pairs->bytes > 2 * MIB))
        TRY(emit_pairs(pairs, true, err));
    pairs->lefts[pairs->count] = left;
    pairs->rights[pairs->count++] = right;
    pairs->bytes += (left ? packed_row_bytes(left) : 0) + (right ? packed_row_bytes(right) : 0);
    return OK;
}

/* The rows of one key. */
typedef struct {
    const char *const *lefts; /* the right rows follow */
    size_t left_count, right_count;
} Group;

static bool is_crossed(const JoinPlan *plan, Group group) {
    return group.left_count && group.right_count && plan->pairing == PAIRS_CROSSED;
}

static ALWAYS_INLINE uint64_t result_count(const JoinPlan *plan, Group group) {
    if (plan->pairing >= PAIRS_LEFT)
        return (group.right_count > 0) == (plan->pairing == PAIRS_LEFT) ? group.left_count : 0;
    const size_t paired = MIN(group.left_count, group.right_count);
    const uint64_t lone = plan->keeps_lone_left * (group.left_count - paired) +
                          plan->keeps_lone_right * (group.right_count - paired);
    return plan->pairing == PAIRS_CROSSED ? (uint64_t)group.left_count * group.right_count + !paired * lone
                                          : paired + lone;
}

static Status pair_group(Pairs *pairs, Group group, Error *err) {
    const JoinPlan *plan = &pairs->join->plan;
    const char *const *rights = group.lefts + group.left_count;
    if (is_crossed(plan, group)) {
        for (size_t left = 0; left < group.left_count; left++)
            for (size_t right = 0; right < group.right_count; right++)
                TRY(add_pair(pairs, group.lefts[left], rights[right], err));
        return OK;
    }
    for (size_t i = 0, count = result_count(plan, group); i < count; i++)
        TRY(add_pair(pairs, i < group.left_count ? group.lefts[i] : NULL,
                     i < group.right_count ? rights[i] : NULL, err));
    return OK;
}

/* A sorted range. */
typedef struct {
    RecordGroups keys;
    const char **rows;
    uint32_t *lefts_before; /* each row, and the end */
} Range;

static inline Group group_of(const Range *range, size_t key) {
    const uint32_t first = range->keys.starts[key], end = range->keys.starts[key + 1];
    const uint32_t left_count = range->lefts_before[end] - range->lefts_before[first];
    return (Group){range->rows + first, left_count, end - first - left_count};
}

static Status join_range(void *context, Worker *worker, size_t index, Error *err) {
    Join *join = context;
    Arena *arena = &worker->arena;
    RecordList records;
    TRY(sorter_read(join->sorter, worker, index, &records, err));
    const Range range = {records_group(records, arena), ARENA_ARRAY(arena, const char *, records.count),
                         ARENA_ARRAY(arena, uint32_t, records.count + 1)};
    range.lefts_before[0] = 0;
    for (uint32_t i = 0, left_count = 0; i < records.count; i++) {
        range.rows[i] = record_payload(records.items[i]).ptr;
        range.lefts_before[i + 1] = left_count +=
            record_position(records.items[i]) < join->first_right_position;
    }
    /* Keys that give no rows are dropped without a branch. */
    uint32_t *fruitful = ARENA_ARRAY(arena, uint32_t, range.keys.count), fruitful_count = 0;
    uint64_t total = 0;
    for (uint32_t key = 0; key < range.keys.count; key++) {
        const uint64_t count = result_count(&join->plan, group_of(&range, key));
        fruitful[fruitful_count] = key;
        fruitful_count += count > 0;
        total += count;
    }
    size_t capacity = MIN(total, 4 * pipeline_morsel_rows(join->flow.task, 0));
    Pairs pairs = {join, worker, ARENA_ARRAY(arena, const char *, capacity),
                   ARENA_ARRAY(arena, const char *, capacity), .capacity = capacity};
    TRY(row_counter_add(&join->counter, worker, total, false, &pairs.rows_before));
    for (size_t i = 0; i < fruitful_count; i++) TRY(pair_group(&pairs, group_of(&range, fruitful[i]), err));
    return emit_pairs(&pairs, false, err);
}

static Side side_of(const Join *join, Flow *input, const Indexes *key_columns) {
    Side side = {.flow = input, .passed = matching_passed(&join->flow, input)};
    for (size_t i = 0; i < key_columns->count; i++)
        LIST_PUSH(&input->task->arena, side.keys,
                  (SortKey){key_columns->items[i],
                            join->plan.matching.folds_case ? sort_key_folded : sort_key_exact});
    return side;
}

static Status run(Flow *self, Error *err) {
    Join *join = (Join *)self;
    const Matching *matching = &join->plan.matching;
    join->left = side_of(join, matching->left, &matching->left_keys);
    join->right = side_of(join, matching->right, &matching->right_keys);
    for (size_t pair = 0; pair < matching->right_keys.count && join->plan.keeps_lone_right; pair++) {
        LIST_PUSH(&self->task->arena, join->right.passed.sources, matching->right_keys.items[pair]);
        LIST_PUSH(&self->task->arena, join->right.passed.places, flow_width(self) + pair);
    }
    join->sorter = sorter_new(self, (SorterOptions){.keeps_groups = true});
    join->adding = &join->left;
    TRY(flow_pull(self, matching->left, add_batch, err));
    join->first_right_position = sorter_next_position(join->sorter);
    join->adding = &join->right;
    TRY(flow_pull(self, matching->right, add_batch, err));

    size_t range_count;
    TRY(sorter_finish(join->sorter, &range_count, err));
    Status status = pipeline_run_each(self, range_count, join_range, join, err);
    sorter_release(join->sorter);
    return status;
}

Flow *join_new(const char *name, const JoinPlan *plan) {
    static const FlowClass class = {.run = run};
    Join *join = FLOW_NEW(Join, plan->matching.left->task, &class, name, plan->matching.left);
    join->plan = *plan;
    if (plan->pairing < PAIRS_LEFT)
        matching_bind(&plan->matching, &join->flow);
    else
        flow_pass_all(&join->flow, plan->matching.left);
    return &join->flow;
}
