#include "format/json_lines.h"
#include "format/json_string.h"
#include "format/tagged_writer.h"

static Status check_existing(RowWriter *self, ByteSource *existing, Arena *arena, Error *err) {
    Str top;
    (void)self, (void)arena;
    TRY(source_peek(existing, KIB, &top, err));
    top = str_trim_white(top);
    return !top.len || top.ptr[0] == '{'
               ? OK
               : fail(err, "cannot append to %s: it is not JSON Lines", existing->name);
}

Status json_lines_writer_new(Flow *input, Indexes columns, Str newline, RowWriter **made, Error *err) {
    Arena *arena = &input->task->arena;
    TaggedWriter *writer = tagged_writer_new(input, columns, ESCAPING_JSON);
    *made = &writer->writer;
    writer->writer.newline = newline;
    writer->writer.check_existing = check_existing;
    Buffer *key = task_new_buffer(input->task);
    NameMap seen = {0};
    for (size_t i = 0; i < columns.count; i++) {
        Str name = str_of(flow_field(input, columns.items[i])->name);
        if (name_map_add(&seen, name, i, arena) != i)
            return fail(err, "two columns are named \"%s\", but a JSON object takes a key once", name.ptr);
        key->len = 0;
        json_add_string(key, name);
        writer->tags[i] = str_of(arena_printf(arena, "%s%.*s:\"", i ? "\"," : "{", (int)key->len, key->data));
    }
    writer->tags[columns.count] =
        str_of(arena_printf(arena, "%s}%s", columns.count ? "\"" : "{", newline.ptr));
    return OK;
}
