#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ONES_8 255, 255, 255, 255, 255, 255, 255, 255
const unsigned char hash_window[64] = {ONES_8, ONES_8, ONES_8, ONES_8};

uint64_t hash_long(Str text) {
    return XXH3_64bits(text.ptr, text.len);
}
