/* Hexadecimal digits. */
#pragma once

#include "base/str.h"

/* -1 if c is no such digit. */
static inline int hex_digit_value(char c) {
    return is_digit(c) ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}
