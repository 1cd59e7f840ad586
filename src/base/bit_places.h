/* For each byte, the numbers of its set bits: the lowest in the lowest byte of the word, and so on. */
#pragma once

#include <stdint.h>

extern const uint64_t bit_places[256];
