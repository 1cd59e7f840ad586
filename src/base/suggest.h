/* Did-you-mean: start with the unknown name, offer every known one, then add the nearest to the error. */
#pragma once

#include "base/error.h"
#include "base/str.h"

typedef struct {
    Str unknown;
    Str best; /* empty while nothing offered is near enough */
    size_t best_distance;
} Suggestion;

static inline Suggestion suggestion_for(Str unknown) {
    return (Suggestion){.unknown = unknown, .best = STR_BLANK, .best_distance = SIZE_MAX};
}

void suggestion_offer(Suggestion *suggestion, Str known);
/* Offers each of a list such as "sum|total", which may be NULL. */
void suggestion_offer_keywords(Suggestion *suggestion, const char *keywords);
void suggestion_append(const Suggestion *suggestion, Error *err);
