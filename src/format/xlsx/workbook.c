#include "format/xlsx/workbook.h"

#include "format/xlsx/tags.h"
#include "io/path.h"
#include "value/name_map.h"
#include "value/text.h"

/* No cell may hold more, and any number of cells could repeat it. */
#define LONGEST_STRING_BYTES (128 * KIB)
#define STRINGS_PIECE_BYTES (256 * KIB)

size_t xlsx_read_index(Str digits) {
    size_t index = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (!is_digit(digits.ptr[i])) return NOT_FOUND;
        index = index * 10 + (size_t)(digits.ptr[i] - '0');
    }
    return digits.len && digits.len < 19 ? index : NOT_FOUND;
}

static Status explain_damage(const Workbook *workbook, const char *path, Error *err) {
    return fail(err, "%s is damaged: %s is not well-formed, or has a DTD", workbook->name, path);
}

/* The parts that one part points to. */
typedef struct {
    const char *directory;
    Str text;
} Links;

static Status read_links(Workbook *workbook, const char *from, Arena *arena, Links *links, Error *err) {
    links->directory = arena_copy(arena, str_between(from, path_name(from))).ptr;
    return package_read_part(&workbook->package,
                             arena_printf(arena, "%s_rels/%s.rels", links->directory, path_name(from)), arena,
                             &links->text, err);
}

/* The path of the link that has the id, or else whose type ends so; NULL if there is none. */
static const char *follow_link(const Links *links, const char *id, const char *type, Arena *arena) {
    Tags tags = tags_of(links->text);
    for (Tag tag; tags_find(&tags, "Relationship", &tag);) {
        if (id ? !str_equal(tag_attribute(tag, "Id", arena), str_of(id))
               : !str_ends_with(tag_attribute(tag, "Type", arena), str_of(type)))
            continue;
        const char *target = tag_attribute(tag, "Target", arena).ptr;
        return path_normalize(
            target[0] == '/' ? target + 1 : arena_printf(arena, "%s%s", links->directory, target), arena);
    }
    return NULL;
}

static Status choose_sheet(Workbook *workbook, const char *path, const Links *links, const char *wanted,
                           Arena *arena, Error *err) {
    Str text;
    Names names = {0}, ids = {0};
    TRY(package_read_part(&workbook->package, path, arena, &text, err));
    Tags tags = tags_of(text);
    for (Tag tag; tags_next(&tags, &tag);) {
        if (tag_is(&tag, STR("workbookPr")))
            workbook->counts_from_1904 |= str_in_keywords(tag_attribute(tag, "date1904", arena), "1|true");
        if (!tag_is(&tag, STR("sheet")) || tag.is_end) continue;
        LIST_PUSH(arena, names,
                  arena_copy(arena, xlsx_unescape(tag_attribute(tag, "name", arena), arena)).ptr);
        LIST_PUSH(arena, ids, tag_attribute(tag, "id", arena).ptr);
    }
    if (tags.is_broken || !names.count) return explain_damage(workbook, path, err);
    size_t index = wanted ? xlsx_read_index(str_of(wanted)) - 1 : 0;
    for (size_t i = 0; wanted && i < names.count; i++)
        if (!text_compare_folded(str_trim_spaces(str_of(names.items[i])), str_trim_spaces(str_of(wanted))))
            index = i;
    for (size_t i = 0; wanted && i < names.count; i++)
        if (strcmp(names.items[i], wanted) == 0) index = i;
    if (index >= names.count) {
        error_set(err, "%s has no sheet \"%s\"; it has", workbook->name, wanted);
        for (size_t i = 0; i < names.count; i++) error_append(err, "%s \"%s\"", i ? "," : "", names.items[i]);
        return FAILED;
    }
    workbook->sheet_name = arena_copy(&workbook->arena, str_of(names.items[index])).ptr;
    workbook->sheet_path = follow_link(links, ids.items[index], "", &workbook->arena);
    return workbook->sheet_path ? OK : explain_damage(workbook, path, err);
}

/* The formats that have only a number. Those from 27 to 36 and 50 to 58 are East Asian. */
static Showing built_in_showing(size_t id) {
    if (id == 22) return SHOWS_TIMESTAMP;
    if (id == 46) return SHOWS_DURATION;
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47) return SHOWS_TIME;
    return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? SHOWS_DATE
                                                                                      : SHOWS_NUMBER;
}

/* From a format such as "d mmm yyyy" or "#,##0.00". An "m" is minutes only beside hours or seconds. */
static Showing showing_of_format(Str format) {
    bool has_date = false, has_time = false, has_m = false;
    while (format.len && format.ptr[0] != ';') {
        const char c = format.ptr[0];
        format = str_skip(format, 1);
        if (is_one_of(c, "\\_*") && format.len) format = str_skip(format, 1);
        if (c == '"') str_take_until(&format, '"');
        if (c == '[' && str_in_keywords(str_take_until(&format, ']'), "h|hh|m|mm|s|ss"))
            return SHOWS_DURATION;
        if (is_one_of(c, "0#?") && !has_date && !has_time && !has_m) return SHOWS_NUMBER;
        has_date |= is_one_of(c, "yYdD");
        has_time |= is_one_of(c, "hHsS");
        has_m |= is_one_of(c, "mM");
    }
    if (has_time) return has_date ? SHOWS_TIMESTAMP : SHOWS_TIME;
    return has_date || has_m ? SHOWS_DATE : SHOWS_NUMBER;
}

static Status read_styles(Workbook *workbook, const char *path, Arena *arena, Error *err) {
    Str text;
    NameMap formats = {0}; /* from an id to its Showing */
    bool is_in_formats = false, is_in_cell_styles = false;
    TRY(package_read_part(&workbook->package, path, arena, &text, err));
    Tags tags = tags_of(text);
    for (Tag tag; tags_next(&tags, &tag);) {
        if (tag_is(&tag, STR("numFmts"))) is_in_formats = !tag.is_end && !tag.is_empty;
        if (tag_is(&tag, STR("cellXfs"))) is_in_cell_styles = !tag.is_end && !tag.is_empty;
        if (tag.is_end) continue;
        if (is_in_formats && tag_is(&tag, STR("numFmt")))
            name_map_add(&formats, tag_attribute(tag, "numFmtId", arena),
                         showing_of_format(tag_attribute(tag, "formatCode", arena)), arena);
        if (!is_in_cell_styles || !tag_is(&tag, STR("xf"))) continue;
        Str id = tag_attribute(tag, "numFmtId", arena);
        size_t showing = name_map_find(&formats, id);
        LIST_PUSH(&workbook->arena, workbook->showings,
                  (uint8_t)(showing == NOT_FOUND ? built_in_showing(xlsx_read_index(id)) : showing));
    }
    return tags.is_broken ? explain_damage(workbook, path, err) : OK;
}

static Status read_strings(Workbook *workbook, ByteSource *part, size_t limit_bytes, Arena *arena,
                           Error *err) {
    for (Str piece;; arena_reset(arena)) {
        TRY(tags_take_piece(part, STR("si"), STRINGS_PIECE_BYTES, arena, &piece, err));
        if (!piece.len) return OK;
        Tags tags = tags_of(piece);
        for (Tag tag; tags_find(&tags, "si", &tag);) {
            Str text = tag.is_empty ? STR_BLANK : tags_take_string(&tags, STR("si"), arena);
            if (text.len > LONGEST_STRING_BYTES)
                return fail(err, "%s has a string longer than a cell's limit of 32,767 characters",
                            workbook->name);
            copy_padded(arena_reserve(&workbook->arena, text.len), text);
            LIST_PUSH(&workbook->arena, workbook->strings, arena_claim(&workbook->arena, text.len));
        }
        if (tags.is_broken || text_valid_length(piece) < piece.len)
            return explain_damage(workbook, "its table of strings", err);
        if (workbook->arena.held_bytes > limit_bytes)
            return fail(err,
                        "the shared strings of %s need more than the limit of %zu MiB; raise it with -memory",
                        workbook->name, limit_bytes / MIB);
    }
}

static Status read_parts(Workbook *workbook, const char *sheet, size_t limit_bytes, Arena *arena,
                         Error *err) {
    Links links;
    TRY(read_links(workbook, "", arena, &links, err));
    const char *path = follow_link(&links, NULL, "/officeDocument", arena);
    if (!path || !str_ends_with(str_of(path), STR(".xml")))
        return fail(err, "%s is not an .xlsx workbook; save it as one", workbook->name);
    TRY(read_links(workbook, path, arena, &links, err));
    TRY(choose_sheet(workbook, path, &links, sheet, arena, err));
    if ((path = follow_link(&links, NULL, "/styles", arena))) TRY(read_styles(workbook, path, arena, err));
    if (!(path = follow_link(&links, NULL, "/sharedStrings", arena))) return OK;
    ByteSource *part;
    uint64_t size_bytes;
    Status status = package_open_part(&workbook->package, path, &part, &size_bytes, err);
    if (status == OK) status = read_strings(workbook, part, limit_bytes, arena, err);
    source_close(part);
    return status;
}

Status xlsx_workbook_open(Workbook *workbook, ByteSource *file, const char *sheet, size_t limit_bytes,
                          Error *err) {
    *workbook = (Workbook){.name = file->name};
    TRY(package_open(&workbook->package, file, err));
    Arena scratch = {0};
    Status status = read_parts(workbook, sheet, limit_bytes, &scratch, err);
    arena_free(&scratch);
    return status;
}

void xlsx_workbook_close(Workbook *workbook) {
    package_close(&workbook->package);
    arena_free(&workbook->arena);
}
