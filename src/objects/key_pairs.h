/* The attributes by which lookup and join name their two flows and their keys. */
#pragma once

#include "objects/object.h"
#include "ops/matching.h"

extern const Attribute key_pair_attributes[];

MUST_USE Status key_pairs_bind(const Binding *binding, bool needs_keys, Matching *matching, Error *err);
