/* Turns the key columns of rows into bytes whose plain order is the order wanted. No key is a prefix of
 * another, as the sorter requires. */
#pragma once

#include "flow/flow.h"

typedef struct SortKey SortKey;

/* Gives a padded part of the key for each row. */
typedef Status KeyEncoder(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err);

struct SortKey {
    size_t column;
    KeyEncoder *encode;
    bool descends;
    const void *context; /* the encoder's own */
};

typedef LIST(SortKey) SortKeys;

/* By code point. */
KeyEncoder sort_key_exact;
/* By code point, ignoring case. */
KeyEncoder sort_key_folded;
/* Orders texts that differ only by case, capitals first. It must follow a sort_key_folded of its column. */
KeyEncoder sort_key_letter_case;
/* By value, to 38 digits. Blank counts as 0. */
KeyEncoder sort_key_number;
/* By the collation of the locale_t in `context`. */
KeyEncoder sort_key_collated;

MUST_USE Status sort_keys_encode(const SortKeys *keys, const Flow *input, const Batch *batch,
                                 const Str **encoded, Error *err);
/* Keys of ops/keys.h as keys for the sorter, where only equality matters. */
const Str *sort_keys_of_bytes(const Str *keys, size_t count, Arena *arena);

/* One part for padded text, and one for a number. */
Str sort_key_of_text(Str text, Arena *arena);
Str sort_key_of_number(Wide value, Arena *arena);

/* Undoes sort_key_exact. */
Str sort_key_text(Str encoded, Arena *arena);

/* Undoes sort_keys_of_bytes. */
static inline Str sort_key_bytes(Str encoded) {
    return str_skip(encoded, sizeof(uint32_t));
}
