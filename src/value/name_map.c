#include "value/name_map.h"

#include "base/hash.h"
#include "value/text.h"

typedef struct NameSlot {
    Str name; /* ptr is NULL in a free slot */
    size_t number;
} NameSlot;

static NameSlot *slot_for(const NameMap *map, Str name) {
    uint64_t hash = 0;
    for (Str rest = name; rest.len;)
        hash = hash_mix(hash + (uint64_t)text_char_to_case(text_take_char(&rest), CASE_LOWER),
                        0x9E3779B97F4A7C15U);
    for (;; hash++) {
        NameSlot *slot = &map->slots[hash & (map->slot_count - 1)];
        if (!slot->name.ptr || text_compare_folded(slot->name, name) == 0) return slot;
    }
}

size_t name_map_find(const NameMap *map, Str name) {
    const NameSlot *slot = map->count ? slot_for(map, str_trim_spaces(name)) : NULL;
    return slot && slot->name.ptr ? slot->number : NOT_FOUND;
}

size_t name_map_add(NameMap *map, Str name, size_t number, Arena *arena) {
    if (2 * map->count >= map->slot_count) {
        NameMap old = *map;
        map->slot_count = MAX(2 * old.slot_count, 16);
        map->slots = ARENA_ZEROED(arena, NameSlot, map->slot_count);
        for (size_t i = 0; i < old.slot_count; i++)
            if (old.slots[i].name.ptr) *slot_for(map, old.slots[i].name) = old.slots[i];
    }
    name = str_trim_spaces(name);
    NameSlot *slot = slot_for(map, name);
    if (!slot->name.ptr) {
        *slot = (NameSlot){name, number};
        map->count++;
    }
    return slot->number;
}
