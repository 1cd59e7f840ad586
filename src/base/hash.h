/* Hashes of text. */
#pragma once

#include "base/bytes.h"

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
    Uint128 product = (Uint128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The same on every machine, so it can go in a name. */
uint64_t hash_stable(Str text);

/* For the in-memory tables; no result may depend on these, which differ from one instruction set to another.
 * Takes padded texts. Returns a bound on their lengths, which is within a power of two if they all are. */
size_t hash_texts(const Str *texts, size_t count, uint32_t *hashes);
