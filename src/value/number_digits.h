/* For outputs that must refuse a number rather than round it, even one too long for the reader to
 * keep whole. */
#pragma once

#include "base/str.h"

/* In a number of any spelling, from the first digit that is not zero to the last. */
static inline size_t number_significant_digits(Str text) {
    size_t count = 0, zeros = 0;
    for (size_t i = 0; i < text.len && (text.ptr[i] | 0x20) != 'e'; i++)
        if (text.ptr[i] == '0')
            zeros += count > 0;
        else if (is_digit(text.ptr[i]))
            count += zeros + 1, zeros = 0;
    return count;
}
