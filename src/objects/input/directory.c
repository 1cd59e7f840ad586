#include "flow/table.h"
#include "objects/object.h"
#include "value/text.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef enum { ENTRY_FILE, ENTRY_DIRECTORY, ENTRY_LINK, ENTRY_OTHER, ENTRY_KIND_COUNT } EntryKind;

static const char *const kind_names[] = {"file", "directory", "link", "other"};
static const char *const column_names[] = {"Path",      "Filename",  "Directory",     "Extension",
                                           "File Type", "File Size", "Modified Date", "Modified Time"};

static const Attribute attributes[] = {
    {"directory", AS_STRING, "The directory to list; by default the script's.", IS_PATH},
    {"file_type", AS_STRING, "The kind of entry to give: file, directory, link or other; by default all."},
    {"file_types", AS_STRINGS, "Several kinds."},
    {"walk", AS_BOOLEAN, "Lists the whole tree, each directory before its contents. Links are not followed.",
     .fallback = "false"},
    {"starname", AS_STRINGS,
     "Patterns of * and ?, one of which a name must fit, in any case. They do not limit the walk.", IS_PATH,
     "starnames"},
    {0},
};

typedef struct {
    Task *task;
    bool wants[ENTRY_KIND_COUNT];
    bool walks;
    Names patterns;
    Encoding encoding; /* of the names */
    size_t row_limit;
    Table table;
    Arena scratch;
} Listing;

static Status read_kinds(const Settings *settings, bool *wants, Error *err) {
    size_t way;
    TRY(settings_one_of(settings, "file_type|file_types", false, &way, err));
    const char *attribute = way == 0 ? "file_type" : "file_types";
    Names names = settings_strings(settings, attribute);
    for (size_t kind = 0; kind < ENTRY_KIND_COUNT; kind++) wants[kind] = !names.count;
    for (size_t i = 0; i < names.count; i++) {
        size_t kind = 0;
        while (kind < ENTRY_KIND_COUNT && !str_is_keyword(str_of(names.items[i]), kind_names[kind])) kind++;
        if (kind == ENTRY_KIND_COUNT)
            return settings_fail(settings, attribute, err,
                                 "%s cannot be \"%s\"; it is file, directory, link or other", attribute,
                                 names.items[i]);
        wants[kind] = true;
    }
    return OK;
}

static bool is_wanted(const Listing *listing, const char *name, EntryKind kind) {
    bool fits = !listing->patterns.count;
    for (size_t i = 0; i < listing->patterns.count; i++)
        fits |= text_matches_wildcards(str_of(name), str_of(listing->patterns.items[i]));
    return fits && listing->wants[kind];
}

static Status add_row(Listing *listing, const char *spelling, EntryKind kind, const struct stat *facts,
                      Error *err) {
    Task *task = listing->task;
    Str path = str_of(spelling);
    TRY(encoding_decode(listing->encoding, path, "the name of a file", &listing->scratch, &path, err));
    if (!text_is_ascii(path)) TRY(task_note_text(task, spelling, text_valid_length(path) == path.len, err));
    spelling = arena_copy(&listing->scratch, path).ptr;
    const char *slash = strrchr(spelling, '/'), *name = slash ? slash + 1 : spelling,
               *dot = strrchr(name, '.');
    struct tm local = {0};
    char date[32], time[16];
    localtime_r(&facts->st_mtime, &local);
    strftime(date, sizeof date, "%Y/%m/%d", &local);
    strftime(time, sizeof time, "%H:%M:%S", &local);
    const char *cells[] = {spelling,
                           name,
                           path_directory(spelling, &listing->scratch),
                           dot && dot > name ? dot + 1 : "",
                           kind_names[kind],
                           arena_printf(&listing->scratch, "%lld", (long long)facts->st_size),
                           date,
                           time};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        LIST_PUSH(&task->arena, listing->table.cells, arena_copy(&task->arena, str_of(cells[i])));
    listing->table.row_count++;
    return OK;
}

static Status list_directory(Listing *listing, const char *path, const char *spelling, Error *err);

static Status visit(Listing *listing, const char *path, const char *spelling, const char *name, Error *err) {
    struct stat facts;
    /* An entry may go between being listed and being looked at. */
    if (lstat(path, &facts) != 0)
        return errno == ENOENT ? OK : fail_errno(err, "cannot look at %s", spelling);
    const EntryKind kind = S_ISREG(facts.st_mode)   ? ENTRY_FILE
                           : S_ISDIR(facts.st_mode) ? ENTRY_DIRECTORY
                           : S_ISLNK(facts.st_mode) ? ENTRY_LINK
                                                    : ENTRY_OTHER;
    if (is_wanted(listing, name, kind)) TRY(add_row(listing, spelling, kind, &facts, err));
    if (kind != ENTRY_DIRECTORY || !listing->walks) return OK;
    return list_directory(listing, path, arena_printf(&listing->scratch, "%s/", spelling), err);
}

/* `prefix` is the directory as the script would spell it, with its slash. */
static Status list_directory(Listing *listing, const char *path, const char *prefix, Error *err) {
    Arena *scratch = &listing->scratch;
    Names names = {0};
    DIR *directory = opendir(path);
    if (!directory) return fail_errno(err, "cannot list the directory %s", path);
    for (const struct dirent *entry; (errno = 0, entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            LIST_PUSH(scratch, names, arena_copy(scratch, str_of(entry->d_name)).ptr);
    Status status = errno ? fail_errno(err, "cannot list the directory %s", path) : OK;
    closedir(directory);
    names_sort(&names);
    for (size_t i = 0; status == OK && i < names.count && listing->table.row_count < listing->row_limit;
         i++) {
        ArenaMark mark = arena_mark(scratch);
        status = visit(listing, path_join(path, names.items[i], scratch),
                       arena_printf(scratch, "%s%s", prefix, names.items[i]), names.items[i], err);
        arena_release(scratch, mark);
    }
    return status;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    Listing listing = {task,
                       .walks = settings_boolean(settings, "walk"),
                       .patterns = settings_strings(settings, "starname"),
                       .encoding = settings_encoding(settings, "encoding"),
                       .row_limit = binding_row_limit(binding),
                       .table.column_count = COUNT_OF(column_names)};
    /* A name goes back to the system as it is, so the task's encoding only asks that it be valid. */
    if (!listing.encoding.name && task->encoding.name) listing.encoding = encoding_utf8();
    TRY(read_kinds(settings, listing.wants, err));
    const char *stated = settings_has(settings, "directory") ? settings_string(settings, "directory") : "",
               *path;
    TRY(settings_blame(settings, "directory",
                       task_resolve_path(task, stated[0] ? stated : ".", true, &path, err), err));
    if (!path && task->session->mode != MODE_CHECK)
        return settings_fail(settings, "directory", err,
                             "cannot list the directory %s: No such file or directory", stated);
    const char *prefix = !stated[0] || str_ends_with(str_of(stated), STR("/"))
                             ? stated
                             : arena_printf(&task->arena, "%s/", stated);
    Status status = path ? list_directory(&listing, path, prefix, err) : OK;
    arena_free(&listing.scratch);
    TRY(settings_blame(settings, "directory", status, err));
    *flow = table_flow_new(task, binding->name, listing.table);
    (*flow)->verb = "listed";
    for (size_t i = 0; i < COUNT_OF(column_names); i++) flow_add_cell_column(*flow, column_names[i]);
    /* An earlier task may make the directory, or fill it. */
    if (task->session->mode != MODE_CHECK || listing.table.row_count) return OK;
    if (!path) task_warn(task, binding->name, "the directory %s does not exist yet", stated);
    (*flow)->schema.is_open = true;
    return OK;
}

const ObjectType input_directory = {"directory",
                                    "A row for each entry of a directory, in byte order: Path, Filename, "
                                    "Directory, Extension, File Type, File Size, "
                                    "Modified Date and Modified Time.",
                                    attributes, bind};
