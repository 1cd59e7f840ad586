#include "ops/join.h"
#include "objects/key_pairs.h"

enum { INNER, LEFT_OUTER, RIGHT_OUTER, OUTER, MERGE, SEMI, ANTI };

static const Attribute attributes[] = {
    {.includes = key_pair_attributes},
    {"join_type", AS_CHOICE,
     "Which rows without a partner are kept. merge keeps all, and pairs the rows of a key in order instead "
     "of crossing them. semi and anti give only the left rows that have a partner, or that have none.",
     .fallback = "inner",
     .choices = "inner, left outer|left, right outer|right, outer|full|full outer, merge, semi, anti"},
    {"autosort", AS_STRING, "Changes nothing: the inputs may be in any order.", .label = "Auto_Sort"},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    size_t type = settings_choice(binding->settings, "join_type");
    JoinPlan plan = {.keeps_lone_left = type == LEFT_OUTER || type == OUTER || type == MERGE,
                     .keeps_lone_right = type == RIGHT_OUTER || type == OUTER || type == MERGE,
                     .pairing = type == MERGE  ? PAIRS_IN_STEP
                                : type == SEMI ? PAIRS_LEFT
                                : type == ANTI ? PAIRS_NONE
                                               : PAIRS_CROSSED};
    TRY(key_pairs_bind(binding, true, &plan.matching, err));
    *flow = join_new(binding->name, &plan);
    return OK;
}

const ObjectType process_join = {"join", "Joins two flows on equal keys. Rows come out in order of the key.",
                                 attributes, bind};
