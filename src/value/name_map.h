/* Finds a name's number in constant time, ignoring case and outer spaces. A zeroed NameMap is empty. */
#pragma once

#include "base/arena.h"

#define NOT_FOUND SIZE_MAX

typedef struct {
    struct NameSlot *slots;
    size_t count, slot_count;
} NameMap;

size_t name_map_find(const NameMap *map, Str name);
/* Returns the name's number: the one it had, else `number`. The name must outlive the map. */
size_t name_map_add(NameMap *map, Str name, size_t number, Arena *arena);
