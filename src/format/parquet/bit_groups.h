/* Integers of a few bits each, packed side by side from the lowest bit up. Unpacking takes padded bytes, and
 * goes on to the end of a group. */
#pragma once

#include "base/buffer.h"

/* Eight values of any width fill whole bytes. */
#define BIT_GROUP 8

void bit_groups_pack(Buffer *out, const uint64_t *values, size_t group_count, int width);
void bit_groups_unpack(const char *from, uint32_t *to, size_t count, int width);
/* Each value is the one before it, plus `least`, plus what is unpacked. It starts from the value before `to`.
 */
void bit_groups_add_up(const char *from, int64_t *to, size_t count, uint64_t least, int width);
