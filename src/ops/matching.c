#include "ops/matching.h"

#include "value/text.h"

bool matching_folds_key(const Matching *matching, size_t pair) {
    return names_equal(flow_field(matching->left, matching->left_keys.items[pair])->name,
                       flow_field(matching->right, matching->right_keys.items[pair])->name);
}

void matching_bind(const Matching *matching, Flow *flow) {
    Flow *right = matching->right;
    bool *is_left_out = ARENA_ZEROED(&flow->task->arena, bool, schema_count(&right->schema));
    for (size_t pair = 0; pair < matching->left_keys.count; pair++) {
        flow_need(matching->left, matching->left_keys.items[pair]);
        flow_need(right, matching->right_keys.items[pair]);
        is_left_out[matching->right_keys.items[pair]] |= matching_folds_key(matching, pair);
    }
    flow_pass_all(flow, matching->left);
    for (size_t i = 0; i < schema_count(&right->schema); i++) {
        if (is_left_out[i]) continue;
        flow_warn_of_clash(flow, flow_field(right, i)->name);
        flow_pass_column(flow, right, i, NULL);
    }
    flow->schema.is_open |= right->schema.is_open;
}

Passed matching_passed(const Flow *flow, const Flow *input) {
    Passed passed = {0};
    for (size_t i = 0; i < flow_width(flow); i++) {
        const Field *field = flow_field(flow, i);
        if (field->from != input || !field->is_needed) continue;
        LIST_PUSH(&flow->task->arena, passed.sources, field->from_column);
        LIST_PUSH(&flow->task->arena, passed.places, i);
    }
    return passed;
}
