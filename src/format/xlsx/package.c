#include "format/xlsx/package.h"

#include "base/library.h"
#include "base/memory.h"
#include "io/encoding.h"
#include "io/seekable.h"
#include "value/text.h"

#include <zip.h>

// clang-format off
#define ZIP_FUNCTIONS(X)                                                                                      \
    X(zip_source_function_create) X(zip_source_free) X(zip_source_seek_compute_offset) X(zip_open_from_source) \
    X(zip_discard) X(zip_stat) X(zip_stat_init) X(zip_fopen_index) X(zip_fread) X(zip_fclose) X(zip_strerror)  \
    X(zip_file_strerror)
// clang-format on
DECLARE_LIBRARY(libzip, ZIP_FUNCTIONS)
DEFINE_LIBRARY(libzip, "libzip.so.4", ZIP_FUNCTIONS)

/* Real sheets shrink about tenfold, and the most repetitive fiftyfold. Small parts can do no harm. */
#define MOST_EXPANSION 200
#define HARMLESS_BYTES (32 * MIB)
#define LARGEST_SMALL_PART_BYTES (256 * MIB)

static zip_int64_t serve_file(void *context, void *data, zip_uint64_t len, zip_source_cmd_t command) {
    Package *package = context;
    const uint64_t size = package->file->size_bytes;
    Error ignored; /* libzip reports a read error */
    zip_int64_t offset;
    switch (command) {
    case ZIP_SOURCE_READ:
        len = MIN(len, size - package->offset);
        if (source_read_at(package->file, data, len, package->offset, &ignored) != OK) return -1;
        package->offset += len;
        return (zip_int64_t)len;
    case ZIP_SOURCE_SEEK:
        offset = libzip.zip_source_seek_compute_offset(package->offset, size, data, len, NULL);
        if (offset >= 0) package->offset = (uint64_t)offset;
        return MIN(offset, 0);
    case ZIP_SOURCE_TELL: return (zip_int64_t)package->offset;
    case ZIP_SOURCE_STAT:
        libzip.zip_stat_init(data);
        ((zip_stat_t *)data)->size = size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: memcpy(data, (int[]){ZIP_ER_READ, 0}, 2 * sizeof(int)); return 2 * sizeof(int);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default: return 0;
    }
}

Status package_open(Package *package, ByteSource *file, Error *err) {
    *package = (Package){.file = file};
    Str start;
    TRY(source_make_seekable(&package->file, err));
    TRY(source_peek(package->file, 4, &start, err));
    const char *name = package->file->name;
    if (str_starts_with(start, STR("\xD0\xCF\x11\xE0")))
        return fail(err, "%s is encrypted, or in the old .xls format; save it as .xlsx with no password",
                    name);
    if (!str_starts_with(start, STR("PK")))
        return fail(err, "%s is not an .xlsx workbook; if it is text, read it with input_type = \"filein\"",
                    name);
    TRY(libzip_load(err));
    zip_source_t *source = libzip.zip_source_function_create(serve_file, package, NULL);
    if (!source) memory_exhausted(0);
    package->archive = libzip.zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (package->archive) return OK;
    libzip.zip_source_free(source);
    return fail(err, "%s is damaged or cut short: its zip directory cannot be read", name);
}

void package_close(Package *package) {
    if (package->archive) libzip.zip_discard(package->archive);
    source_close(package->file);
    *package = (Package){0};
}

typedef struct {
    ByteSource source;
    zip_file_t *entry;
    uint64_t stated_bytes;
} Part;

static Status read_part(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    Part *part = (Part *)self;
    zip_int64_t len = libzip.zip_fread(part->entry, into, capacity);
    if (len < 0) return fail(err, "%s is damaged: %s", self->name, libzip.zip_file_strerror(part->entry));
    *got = (size_t)len;
    return self->given_bytes + *got <= part->stated_bytes
               ? OK
               : fail(err, "%s is damaged: a part is larger than it says", self->name);
}

static void close_part(ByteSource *self) {
    libzip.zip_fclose(((Part *)self)->entry);
    memory_free(self, sizeof(Part));
}

Status package_open_part(Package *package, const char *path, ByteSource **source, uint64_t *size_bytes,
                         Error *err) {
    const char *name = package->file->name;
    zip_stat_t facts;
    *source = NULL;
    if (libzip.zip_stat(package->archive, path, ZIP_FL_NOCASE, &facts) != 0)
        return fail(err, "%s is not a whole .xlsx workbook: it lacks %s", name, path);
    if (facts.size > HARMLESS_BYTES &&
        facts.size / MOST_EXPANSION > MIN(facts.comp_size, package->file->size_bytes))
        return fail(err, "%s is refused: %s expands past the limit of %d times its stored size", name, path,
                    MOST_EXPANSION);
    zip_file_t *entry = libzip.zip_fopen_index(package->archive, facts.index, 0);
    if (!entry)
        return fail(err, "cannot read %s in %s: %s", path, name, libzip.zip_strerror(package->archive));
    Part *part = memory_alloc(sizeof *part);
    *part = (Part){{.read_some = read_part, .close = close_part, .name = name}, entry, facts.size};
    *source = &part->source;
    *size_bytes = facts.size;
    Encoding encoding = encoding_utf8();
    return encoding_decode_source(source, &encoding, err);
}

Status package_read_part(Package *package, const char *path, Arena *arena, Str *text, Error *err) {
    ByteSource *part;
    uint64_t size_bytes;
    Status status = package_open_part(package, path, &part, &size_bytes, err);
    if (status == OK) status = source_read_rest(part, LARGEST_SMALL_PART_BYTES, arena, text, err);
    source_close(part);
    TRY(status);
    if (text_valid_length(*text) == text->len) return OK;
    return fail(err, "%s is damaged: %s is not UTF-8", package->file->name, path);
}
