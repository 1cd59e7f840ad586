#include "format/xml_writer.h"

#include "format/tagged_writer.h"
#include "value/text.h"

/* A colon is left out, since it would start a namespace. */
static bool can_start_name(int32_t character) {
    static const int32_t ranges[][2] = {
        {'A', 'Z'},       {'_', '_'},       {'a', 'z'},       {0xC0, 0xD6},     {0xD8, 0xF6},
        {0xF8, 0x2FF},    {0x370, 0x37D},   {0x37F, 0x1FFF},  {0x200C, 0x200D}, {0x2070, 0x218F},
        {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (character >= ranges[i][0] && character <= ranges[i][1]) return true;
    return false;
}

static bool can_only_continue_name(int32_t character) {
    return (character < 0x80 && is_one_of((char)character, "-.0123456789")) || character == 0xB7 ||
           (character >= 0x300 && character <= 0x36F) || character == 0x203F || character == 0x2040;
}

static const char *element_name(Str name, Arena *arena) {
    char *start = arena_alloc(arena, name.len + 2), *to = start;
    if (!name.len) *to++ = '_';
    while (name.len) {
        const int32_t character = text_take_char(&name);
        const bool continues = can_only_continue_name(character);
        if (continues && to == start) *to++ = '_';
        to = text_put_char(to, continues || can_start_name(character) ? character : '_');
    }
    *to = '\0';
    return start;
}

Status xml_writer_new(Flow *input, Indexes columns, Encoding encoding, Str newline, RowWriter **made,
                      Error *err) {
    Arena *arena = &input->task->arena;
    TaggedWriter *writer = tagged_writer_new(input, columns, ESCAPING_XML);
    *made = &writer->writer;
    /* UTF-16 and UTF-32 are declared without their byte order, which the first bytes show. */
    const int name_len = (int)strlen(encoding.name) - (encoding.is_wide ? 2 : 0);
    writer->header = str_of(arena_printf(arena, "<?xml version=\"1.0\" encoding=\"%.*s\"?>%s<data>%s",
                                         name_len, encoding.name, newline.ptr, newline.ptr));
    writer->footer = str_of(arena_printf(arena, "</data>%s", newline.ptr));
    const char *before = "  <row>";
    NameMap seen = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = flow_field(input, columns.items[i])->name,
                   *element = element_name(str_of(name), arena);
        const char *first =
            flow_field(input, columns.items[name_map_add(&seen, str_of(element), i, arena)])->name;
        if (!names_equal(first, name))
            return fail(err, "the columns \"%s\" and \"%s\" would both be the element %s; rename one", first,
                        name, element);
        writer->tags[i] = str_of(arena_printf(arena, "%s<%s>", before, element));
        before = arena_printf(arena, "</%s>", element);
    }
    writer->tags[columns.count] = str_of(arena_printf(arena, "%s</row>%s", before, newline.ptr));
    return OK;
}
