#include "format/parquet/thrift.h"

#define DEEPEST_NESTING 32
#define LONG_LIST 15

typedef LIST(char) AnyList;

static size_t item_bytes(const ThriftField *field) {
    return field->type == THRIFT_STRUCT  ? field->shape->size_bytes
           : field->type == THRIFT_BYTES ? sizeof(Str)
                                         : sizeof(int64_t);
}

/* Advances *id to that of the field. */
static ThriftType read_field_head(Wire *wire, int64_t *id) {
    uint64_t head = wire_fixed(wire, 1);
    if (head & 15) *id = head >> 4 ? *id + (int64_t)(head >> 4) : (int16_t)wire_signed(wire);
    return head & 15;
}

static size_t read_list_head(Wire *wire, ThriftType *type) {
    uint64_t head = wire_fixed(wire, 1), count = head >> 4 == LONG_LIST ? wire_unsigned(wire) : head >> 4;
    *type = head & 15;
    if (count > wire->rest.len) wire_break(wire);
    return wire->is_broken ? 0 : count;
}

static void skip(Wire *wire, ThriftType type, int depth);

static void skip_field(Wire *wire, ThriftType type, int depth) {
    if (type != THRIFT_BOOL && type != THRIFT_FALSE) skip(wire, type, depth);
}

static void skip(Wire *wire, ThriftType type, int depth) {
    ThriftType inner;
    switch (depth < DEEPEST_NESTING ? type : THRIFT_STOP) {
    case THRIFT_BOOL:
    case THRIFT_FALSE:
    case THRIFT_I8: wire_take(wire, 1); break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64: wire_unsigned(wire); break;
    case THRIFT_DOUBLE: wire_take(wire, sizeof(double)); break;
    case THRIFT_BYTES: wire_take(wire, wire_unsigned(wire)); break;
    case THRIFT_LIST:
    case THRIFT_SET:
        for (size_t left = read_list_head(wire, &inner); left && !wire->is_broken; left--)
            skip(wire, inner, depth + 1);
        break;
    case THRIFT_MAP:
        for (uint64_t left = wire_unsigned(wire), types = left ? wire_fixed(wire, 1) : 0;
             left && !wire->is_broken; left--) {
            skip(wire, (ThriftType)(types >> 4), depth + 1);
            skip(wire, types & 15, depth + 1);
        }
        break;
    case THRIFT_STRUCT:
        for (int64_t id = 0; (inner = read_field_head(wire, &id)) != THRIFT_STOP;)
            skip_field(wire, inner, depth + 1);
        break;
    default: wire_break(wire);
    }
}

static void read_item(Wire *wire, const ThriftField *field, void *item, Arena *arena) {
    if (field->type == THRIFT_STRUCT)
        thrift_read(wire, field->shape, item, arena);
    else if (field->type == THRIFT_BYTES)
        *(Str *)item = wire_take(wire, wire_unsigned(wire));
    else if (field->type == THRIFT_I8)
        *(int64_t *)item = (int64_t)wire_fixed(wire, 1);
    else
        *(int64_t *)item = wire_signed(wire);
}

static void read_list(Wire *wire, const ThriftField *field, AnyList *list, Arena *arena) {
    ThriftType type;
    const size_t count = read_list_head(wire, &type), size = item_bytes(field);
    if (count && type != field->type) wire_break(wire);
    *list = (AnyList){arena_alloc(arena, count * size), 0, count};
    while (list->count < count && !wire->is_broken)
        read_item(wire, field, memset(list->items + size * list->count++, 0, size), arena);
}

static void read_field(Wire *wire, const ThriftField *field, ThriftType type, void *place, Arena *arena) {
    bool is_list = field->flags & THRIFT_REPEATED;
    if ((type == THRIFT_FALSE ? THRIFT_BOOL : type) != (is_list ? THRIFT_LIST : field->type))
        wire_break(wire);
    else if (is_list)
        read_list(wire, field, place, arena);
    else if (type == THRIFT_STRUCT)
        read_item(wire, field, *(void **)place = arena_zeroed(arena, item_bytes(field)), arena);
    else if (field->type == THRIFT_BOOL)
        *(int64_t *)place = type == THRIFT_BOOL;
    else
        read_item(wire, field, place, arena);
    if (field->flags == THRIFT_OPTIONAL && field->type < THRIFT_BYTES) ((Maybe *)place)->is_set = true;
}

void thrift_read(Wire *wire, const ThriftShape *shape, void *structure, Arena *arena) {
    uint64_t seen = 0;
    ThriftType type;
    for (int64_t id = 0; (type = read_field_head(wire, &id)) != THRIFT_STOP;) {
        size_t i = 0;
        while (i < shape->field_count && shape->fields[i].id != id) i++;
        if (i == shape->field_count)
            skip_field(wire, type, 0);
        else
            read_field(wire, &shape->fields[i], type, (char *)structure + shape->fields[i].offset, arena);
        seen |= (uint64_t)1 << i;
    }
    for (size_t i = 0; i < shape->field_count; i++)
        if (shape->fields[i].flags & THRIFT_REQUIRED && !(seen >> i & 1)) wire_break(wire);
}

static void write_item(Buffer *out, const ThriftField *field, const void *item) {
    if (field->type == THRIFT_STRUCT) {
        thrift_write(out, field->shape, item);
    } else if (field->type == THRIFT_BYTES) {
        wire_add_unsigned(out, ((const Str *)item)->len);
        buffer_add(out, *(const Str *)item);
    } else if (field->type == THRIFT_I8) {
        buffer_add_char(out, (char)*(const int64_t *)item);
    } else if (field->type != THRIFT_BOOL) {
        wire_add_signed(out, *(const int64_t *)item);
    }
}

static void write_list(Buffer *out, const ThriftField *field, const AnyList *list) {
    buffer_add_char(out, (char)(MIN(list->count, LONG_LIST) << 4 | field->type));
    if (list->count >= LONG_LIST) wire_add_unsigned(out, list->count);
    for (size_t i = 0; i < list->count; i++) write_item(out, field, list->items + i * item_bytes(field));
}

static bool is_present(const ThriftField *field, const void *place) {
    if (field->flags & THRIFT_REQUIRED) return true;
    if (field->flags & THRIFT_REPEATED) return ((const AnyList *)place)->count;
    if (field->type == THRIFT_STRUCT) return *(void *const *)place;
    return field->type == THRIFT_BYTES ? ((const Str *)place)->ptr != NULL : ((const Maybe *)place)->is_set;
}

void thrift_write(Buffer *out, const ThriftShape *shape, const void *structure) {
    int last_id = 0;
    for (size_t i = 0; i < shape->field_count; i++) {
        const ThriftField *field = &shape->fields[i];
        const void *place = (const char *)structure + field->offset;
        if (!is_present(field, place)) continue;
        ThriftType type = field->flags & THRIFT_REPEATED ? THRIFT_LIST : field->type;
        if (type == THRIFT_BOOL && !*(const int64_t *)place) type = THRIFT_FALSE;
        int step = field->id - last_id;
        buffer_add_char(out, (char)((step <= 15 ? step << 4 : 0) | type));
        if (step > 15) wire_add_signed(out, field->id);
        last_id = field->id;
        if (type == THRIFT_LIST)
            write_list(out, field, place);
        else
            write_item(out, field, type == THRIFT_STRUCT ? *(void *const *)place : place);
    }
    buffer_add_char(out, THRIFT_STOP);
}
