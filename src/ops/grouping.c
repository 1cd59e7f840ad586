#include "ops/grouping.h"

#include "base/log.h"
#include "ops/keys.h"

void grouping_bind(Grouping *grouping, const SquashPlan *plan) {
    Flow *flow = &grouping->flow, *input = flow->input;
    grouping->plan = *plan;
    flow->schema.is_open = flow->schema.is_open && plan->passes_unknown_columns;
    flow->schema.hint = "Only the columns that a squash names come out of it.";
    for (size_t i = 0; i < plan->dimensions.count; i++) {
        flow_need(input, plan->dimensions.items[i]);
        flow_pass_column(flow, input, plan->dimensions.items[i], NULL);
    }
    FOR_EACH (aggregate, plan->aggregates) {
        flow_warn_of_clash(flow, aggregate->name);
        size_t place = flow_add_column(flow, aggregate->name, MARK_POINT);
        if (aggregate->class->gives_cells)
            flow_field(flow, place)->notation = flow_field(input, aggregate->column)->notation;
    }
}

void grouping_need(Flow *self, size_t column) {
    const SquashPlan *plan = &((Grouping *)self)->plan;
    size_t source = plan->aggregates.items[column - plan->dimensions.count].column;
    if (source != NOT_FOUND) flow_need(self->input, source);
}

void grouping_start(Grouping *grouping) {
    const SquashPlan *plan = &grouping->plan;
    Task *task = grouping->flow.task;
    grouping->positions = (Positions **)task_per_worker(task, sizeof(Positions));
    grouping->group_bytes = sizeof(uint64_t);
    for (size_t place = 0; place < flow_width(&grouping->flow); place++) {
        bool is_dimension = place < plan->dimensions.count;
        if (!flow_field(&grouping->flow, place)->is_needed || (is_dimension && !plan->folds_case)) continue;
        /* A folded key no longer spells its dimensions, so they are carried from the first row. */
        Aggregate aggregate = is_dimension
                                  ? (Aggregate){&aggregate_first, .column = plan->dimensions.items[place]}
                                  : plan->aggregates.items[place - plan->dimensions.count];
        aggregate.offset = grouping->group_bytes;
        grouping->group_bytes += aggregate.class->state_bytes;
        LIST_PUSH(&task->arena, grouping->active, aggregate);
        LIST_PUSH(&task->arena, grouping->places, place);
    }
}

Status grouping_read(const Grouping *grouping, const Batch *batch, const Amounts **amounts, Error *err) {
    return aggregates_read(grouping->active.items, grouping->active.count, grouping->flow.input, batch,
                           amounts, err);
}

void grouping_update(const Grouping *grouping, GroupedRows rows) {
    FOR_EACH (aggregate, grouping->active) {
        aggregate->class->update(aggregate, &rows);
        rows.amounts++;
    }
}

char *grouping_merge(const Grouping *grouping, char *a, char *b, Arena *arena) {
    char *first = *group_position(a) < *group_position(b) ? a : b, *later = first == a ? b : a;
    FOR_EACH (aggregate, grouping->active)
        aggregate->class->merge(aggregate_state(aggregate, first), aggregate_state(aggregate, later), arena);
    return first;
}

static Status report_disagreement(Grouping *grouping, const Aggregate *aggregate, Str key, const Str *values,
                                  Arena *arena, Error *err) {
    const Flow *flow = &grouping->flow;
    error_set(err, "data integrity: column \"%s\" has both \"%.*s\" and \"%.*s\" in the group %s",
              aggregate->name, STR_SHOWN(values[0]), STR_SHOWN(values[1]),
              key_describe(key, grouping->plan.dimensions.count, arena));
    if (grouping->plan.disagreement_advice) {
        error_append(err, "; %s", grouping->plan.disagreement_advice);
        return FAILED;
    }
    task_warn(flow->task, flow->name, "%s; the first is kept", err->message);
    if (++grouping->warning_count == grouping->plan.warn_limit)
        log_line(LOG_REPORT,
                 "  %s: further data integrity warnings are suppressed; warn_limit sets how many are given",
                 flow->name);
    return OK;
}

static Status report_disagreements(Grouping *grouping, char *const *groups, const Str *keys, size_t count,
                                   Arena *arena, Error *err) {
    bool any_checks = false;
    FOR_EACH (aggregate, grouping->active) any_checks |= aggregate->class->disagrees != NULL;
    for (size_t i = 0; any_checks && i < count; i++) {
        FOR_EACH (aggregate, grouping->active) {
            Str values[2];
            if (grouping->warning_count == grouping->plan.warn_limit && !grouping->plan.disagreement_advice)
                return OK;
            if (aggregate->class->disagrees &&
                aggregate->class->disagrees(aggregate_state(aggregate, groups[i]), values))
                TRY(report_disagreement(grouping, aggregate, keys[i], values, arena, err));
        }
    }
    return OK;
}

Status grouping_emit(Grouping *grouping, Worker *worker, char *const *groups, const Str *keys, size_t count,
                     bool has_more, Error *err) {
    Arena *arena = &worker->arena;
    Batch batch = flow_new_batch(&grouping->flow, worker, count, 0);
    batch.has_more = has_more;
    const size_t dimension_count = grouping->plan.folds_case ? 0 : grouping->plan.dimensions.count;
    Str *cells = ARENA_ARRAY(arena, Str, dimension_count * count);
    for (size_t row = 0; row < count; row++) {
        Str key = keys[row];
        for (size_t i = 0; i < dimension_count; i++)
            cells[i * count + row] = key_take_cell(&key, i + 1 == dimension_count);
    }
    for (size_t i = 0; i < dimension_count; i++) batch.columns[i] = column_of(COLUMN_TEXT, cells + i * count);
    FOR_EACH (aggregate, grouping->active)
        batch.columns[grouping->places.items[aggregate - grouping->active.items]] =
            aggregate->class->finish(aggregate, groups, count, arena);

    TRY(turn_enter(&grouping->turn, worker));
    batch.rows_before = grouping->group_count;
    grouping->group_count += count;
    const Status status = report_disagreements(grouping, groups, keys, count, arena, err);
    turn_leave(&grouping->turn, worker, has_more);
    TRY(status);
    return flow_emit(&grouping->flow, &batch, err);
}

static size_t held_texts(const Aggregate *aggregate, char *group, Str **texts) {
    return aggregate->class->held_texts
               ? aggregate->class->held_texts(aggregate_state(aggregate, group), texts)
               : 0;
}

size_t grouping_saved_bytes(const Grouping *grouping, char *group, Str key) {
    size_t bytes = grouping->group_bytes + sizeof(uint32_t) + key.len;
    Str *texts[MOST_HELD_TEXTS];
    FOR_EACH (aggregate, grouping->active)
        for (size_t i = 0, count = held_texts(aggregate, group, texts); i < count; i++)
            bytes += texts[i]->len;
    return bytes;
}

char *grouping_save(const Grouping *grouping, char *group, Str key, char *to) {
    to = mempcpy(to, group, grouping->group_bytes);
    store32(to, (uint32_t)key.len);
    to = mempcpy(to + sizeof(uint32_t), key.ptr, key.len);
    Str *texts[MOST_HELD_TEXTS];
    FOR_EACH (aggregate, grouping->active)
        for (size_t i = 0, count = held_texts(aggregate, group, texts); i < count; i++)
            to = mempcpy(to, texts[i]->ptr, texts[i]->len);
    return to;
}

char *grouping_load(const Grouping *grouping, const char *saved, Str *key, Arena *arena) {
    char *group = memcpy(arena_alloc(arena, grouping->group_bytes), saved, grouping->group_bytes);
    *key = (Str){saved + grouping->group_bytes + sizeof(uint32_t), load32(saved + grouping->group_bytes)};
    const char *next = str_end(*key);
    Str *texts[MOST_HELD_TEXTS];
    FOR_EACH (aggregate, grouping->active) {
        for (size_t i = 0, count = held_texts(aggregate, group, texts); i < count; i++) {
            texts[i]->ptr = next;
            next += texts[i]->len;
        }
    }
    return group;
}
