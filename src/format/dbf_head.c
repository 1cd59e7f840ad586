#include "format/dbf.h"
#include "format/dialect.h"
#include "io/compression.h"
#include "io/seekable.h"

#define MOST_HEADER_BYTES (64 * KIB)
#define END_OF_FIELDS '\r'
#define END_OF_TABLE '\x1A'

enum { FIELD_IS_HIDDEN = 1, FIELD_IS_NULLABLE = 2 };

/* Where the descriptions of the fields are, and what is where within each. */
typedef struct {
    size_t start, bytes, name_bytes, len_offset;
} Descriptors;

static const Descriptors dbase2 = {8, 16, 11, 12}, dbase3 = {32, 32, 11, 16}, dbase7 = {68, 48, 32, 33};

typedef struct {
    const uint8_t *bytes;
    size_t header_bytes, record_bytes;
    uint64_t record_count;
    const Descriptors *descriptors;
    bool is_visual_foxpro;
} Header;

static const struct {
    const char *encoding, *marks;
} code_pages[] = {
    {"cp437", "\x01\x09\x0B\x0D\x0F\x11\x15\x18\x19\x1B"},
    {"cp850", "\x02\x0A\x0E\x10\x12\x14\x16\x1A\x1D\x25\x37"},
    {"cp1252", "\x03\x57\x58\x59"},
    {"macintosh", "\x04"},
    {"cp865", "\x08\x17\x66"},
    {"cp932", "\x13\x7B"},
    {"cp863", "\x1C\x6C"},
    {"cp852", "\x1F\x22\x23\x40\x64\x87"},
    {"cp860", "\x24"},
    {"cp866", "\x26\x65"},
    {"cp936", "\x4D\x7A"},
    {"cp949", "\x4E\x79"},
    {"cp950", "\x4F\x78"},
    {"cp874", "\x50\x7C"},
    {"cp861", "\x67"},
    {"cp737", "\x6A\x86"},
    {"cp857", "\x6B\x88"},
    {"cp1255", "\x7D"},
    {"cp1256", "\x7E"},
    {"mac-cyrillic", "\x96"},
    {"mac-centraleurope", "\x97"},
    {"cp1250", "\xC8"},
    {"cp1251", "\xC9"},
    {"cp1254", "\xCA"},
    {"cp1253", "\xCB"},
    {"cp1257", "\xCC"},
};

static size_t little16(const uint8_t *bytes) {
    return bytes[0] | (size_t)bytes[1] << 8;
}

static Status read_header(Str top, const char *name, Header *header, DbfLayout *layout, Error *err) {
    static const char versions[] =
        "\x02\x03\x04\x05\x30\x31\x32\x43\x63\x7B\x83\x8B\x8C\x8E\xB3\xCB\xE5\xF5\xFB";
    const uint8_t *bytes = (const uint8_t *)top.ptr;
    if (top.len <= 32 || !is_one_of(top.ptr[0], versions)) return fail(err, "%s is not a DBF table", name);
    *header = (Header){bytes,
                       little16(bytes + 8),
                       little16(bytes + 10),
                       load32(bytes + 4),
                       &dbase3,
                       .is_visual_foxpro = is_one_of(top.ptr[0], "\x30\x31\x32")};
    layout->is_foxpro = header->is_visual_foxpro || is_one_of(top.ptr[0], "\xF5\xFB");
    /* FoxBASE has dBase II's version number on dBase III's header, which has no field type at this place. */
    if (bytes[0] == 2 && is_one_of(top.ptr[19], "CNL")) {
        *header = (Header){bytes, 521, little16(bytes + 6), little16(bytes + 1), &dbase2};
    } else if (bytes[15] == 1) {
        return fail(err, "%s is encrypted", name);
    }
    /* dBase 7 names its language driver where dBase IV, whose number it may share, has its first field. */
    layout->is_level7 = (bytes[0] & 7) == 4 && top.len > 68 && !bytes[48];
    if (layout->is_level7) header->descriptors = &dbase7;
    if (header->header_bytes <= header->descriptors->start || !header->record_bytes)
        return fail(err, "%s is not a DBF table", name);
    return header->header_bytes > top.len
               ? fail(err, "%s is not a DBF table, or is cut short within its header", name)
               : OK;
}

static DbfKind kind_of(char type, size_t len, const Header *header) {
    const bool is_block_number = len == 4 || len == 10;
    switch (type) {
    case 'C':
    case 'N':
    case 'F':
    case 'L':
    case 'V': return DBF_TEXT;
    case 'D': return len == 8 ? DBF_DATE : DBF_UNKNOWN;
    case 'T': return len == 8 ? DBF_TIMESTAMP : DBF_UNKNOWN;
    case 'I':
    case '+': return len == 4 ? DBF_INTEGER : DBF_UNKNOWN;
    case 'Y': return len == 8 ? DBF_CURRENCY : DBF_UNKNOWN;
    case 'O':
    case 'B': return len == 8 ? DBF_DOUBLE : is_block_number ? DBF_BINARY_MEMO : DBF_UNKNOWN;
    case 'Q': return header->is_visual_foxpro ? DBF_BINARY : DBF_UNKNOWN;
    case 'M': return is_block_number ? DBF_MEMO : DBF_UNKNOWN;
    case 'G':
    case 'P':
    case 'W': return is_block_number ? DBF_BINARY_MEMO : DBF_UNKNOWN;
    default: return DBF_UNKNOWN;
    }
}

static const uint8_t *descriptor(const Header *header, size_t index) {
    const Descriptors *descriptors = header->descriptors;
    const size_t at = descriptors->start + index * descriptors->bytes;
    bool is_there = at + descriptors->bytes <= header->header_bytes && header->bytes[at] &&
                    header->bytes[at] != END_OF_FIELDS;
    return is_there ? header->bytes + at : NULL;
}

/* Clipper and FoxPro keep the high byte of a long text's length where a number has its decimals. */
static size_t field_len(const Header *header, const uint8_t *field, bool has_long_texts) {
    const uint8_t *len = field + header->descriptors->len_offset;
    return has_long_texts && field[header->descriptors->name_bytes] == 'C' ? little16(len) : len[0];
}

static size_t sum_lengths(const Header *header, bool has_long_texts) {
    size_t sum = 1;
    for (size_t i = 0; descriptor(header, i); i++)
        sum += field_len(header, descriptor(header, i), has_long_texts);
    return sum;
}

static Status read_fields(const Header *header, FileHead *head, DbfLayout *layout, Arena *arena, Error *err) {
    const bool has_long_texts =
        header->descriptors == &dbase3 && sum_lengths(header, true) == header->record_bytes;
    const size_t name_bytes = header->descriptors->name_bytes,
                 used_bytes = sum_lengths(header, has_long_texts);
    if (used_bytes == 1 || used_bytes > header->record_bytes)
        return fail(err, "%s is not a DBF table, or is damaged: its fields do not fit its records",
                    head->name);
    uint32_t offset = 1, bit_count = 0;
    const uint8_t *described;
    for (size_t i = 0; (described = descriptor(header, i)); i++) {
        const char type = (char)described[name_bytes];
        const uint32_t len = (uint32_t)field_len(header, described, has_long_texts);
        const unsigned flags = header->is_visual_foxpro ? described[18] : 0;
        DbfField field = {kind_of(type, len, header), type, offset, len, DBF_NO_BIT, DBF_NO_BIT};
        offset += len;
        if (type == '0' && flags & FIELD_IS_HIDDEN) {
            layout->flags_offset = field.offset, layout->flags_len = len;
            continue;
        }
        if (header->is_visual_foxpro && len && is_one_of(type, "VQ")) field.short_bit = bit_count++;
        if (flags & FIELD_IS_NULLABLE) field.null_bit = bit_count++;
        LIST_PUSH(arena, layout->fields, field);
        Str name = {(const char *)described, strnlen((const char *)described, name_bytes)};
        TRY(encoding_decode(head->encoding, str_trim_spaces(name), head->name, arena, &name, err));
        schema_add(&head->header,
                   (Field){.name = name.len ? arena_copy(arena, name).ptr
                                            : arena_printf(arena, "Column_%zu", i + 1)},
                   arena);
    }
    return OK;
}

/* The header's count of records must agree with the file, since either could be the one that is stale. */
static Status check_size(const Header *header, ByteSource *source, FileHead *head, Error *err) {
    const uint64_t end = header->header_bytes + header->record_count * header->record_bytes;
    const unsigned long long held = (source->size_bytes - header->header_bytes) / header->record_bytes;
    char next = END_OF_TABLE;
    if (held > header->record_count) TRY(source_read_at(source, &next, 1, end, err));
    if (held < header->record_count || next == ' ' || next == '*')
        return fail(err, "%s is %s: its header counts %llu records, but it holds %llu", head->name,
                    held < header->record_count ? "cut short" : "damaged",
                    (unsigned long long)header->record_count, held);
    head->unread_bytes = source->size_bytes - end;
    return OK;
}

static Status open_memos(FileHead *head, DbfLayout *layout, Arena *arena, Error *err) {
    const char *table = path_name(head->name),
               *packing = compression_of_name(table) ? path_extension(table) : "";
    table = arena_copy(arena, (Str){table, strlen(table) - strlen(packing)}).ptr;
    const char *name = arena_printf(arena, "%.*s%s", (int)(strlen(table) - strlen(path_extension(table))),
                                    table, layout->is_foxpro ? ".fpt" : ".dbt");
    FileSet *files = head->files;
    if (files->open_sibling) TRY(files->open_sibling(files, head->index, name, &head->companion, err));
    if (files->open_sibling && !head->companion && packing[0])
        TRY(files->open_sibling(files, head->index, arena_printf(arena, "%s%s", name, packing),
                                &head->companion, err));
    if (!head->companion) return fail(err, "its memo file %s is missing", name);
    TRY(compression_decode_source(&head->companion, err));
    TRY(source_make_seekable(&head->companion, err));
    uint8_t top[22] = {0};
    TRY(source_read_at(head->companion, (char *)top, MIN(sizeof top, head->companion->size_bytes), 0, err));
    layout->memo_block_bytes = layout->is_foxpro ? (size_t)top[6] << 8 | top[7] : little16(top + 20);
    return OK;
}

Status dbf_read_head(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                     Arena *arena, Error *err) {
    DbfLayout *layout = head->layout = ARENA_NEW(arena, DbfLayout);
    Header header;
    Str top;
    (void)is_rereading;
    TRY(source_peek(source, MOST_HEADER_BYTES, &top, err));
    head->header.is_open = !top.len;
    if (!top.len) return OK;
    TRY(read_header(top, head->name, &header, layout, err));
    for (size_t i = 0; i < COUNT_OF(code_pages); i++)
        if (!((const DbfFormat *)self)->states_encoding && header.descriptors != &dbase2 &&
            is_one_of(top.ptr[29], code_pages[i].marks))
            TRY(encoding_find(code_pages[i].encoding, &head->encoding, err));
    TRY(read_fields(&header, head, layout, arena, err));
    TRY(check_size(&header, source, head, err));
    head->record_bytes = header.record_bytes;
    const bool is_dbase3 = header.bytes[0] == 0x83;
    source_skip(source, header.header_bytes);

    bool has_memos = false;
    for (size_t i = 0; i < layout->fields.count; i++) has_memos |= layout->fields.items[i].kind >= DBF_MEMO;
    if (has_memos && open_memos(head, layout, arena, err) != OK)
        layout->memo_problem = memcpy(ARENA_NEW(arena, Error), err, sizeof *err);
    if (is_dbase3 || !layout->memo_block_bytes) layout->memo_block_bytes = 512;
    return OK;
}
