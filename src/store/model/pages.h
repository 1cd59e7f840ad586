/* The index of a detail Model: for each value of a Dimension, the pages on which it occurs. A list of pages
 * is text, such as "3 17-20", and a page is MODEL_PAGE_ROWS rows. */
#pragma once

#include "ops/aggregate.h"

/* Lists the pages of a group's rows, going by their numbers in their source. It reads no column. */
extern const AggregateClass aggregate_pages;

/* Sets is_listed[page] for each page of the list, up to page_count. */
void pages_mark(Str list, bool *is_listed, size_t page_count);
