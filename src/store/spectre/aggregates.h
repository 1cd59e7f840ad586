/* The aggregates that windows need beside those of ops/aggregate.h. */
#pragma once

#include "ops/aggregate.h"

/* Marks a record that filter() leaves out, for the aggregates to which null is a value. No UTF-8 holds it. */
extern const char absent_cell_bytes[1 + PADDING];
#define CELL_ABSENT ((Str){absent_cell_bytes, 1})

/* The first cell, the last, and the one on which all agree or else unknown. They skip absent cells. */
extern const AggregateClass aggregate_earliest, aggregate_latest, aggregate_agreed;
/* As aggregate_filled, for a column of numbers, which it need not print. */
extern const AggregateClass aggregate_filled_numbers;
/* The first and the last string in natural order. They skip nulls. */
extern const AggregateClass aggregate_natural_min, aggregate_natural_max;
/* Both skip nulls, and give unknown where there is no such double. */
extern const AggregateClass aggregate_product, aggregate_geometric_mean;
