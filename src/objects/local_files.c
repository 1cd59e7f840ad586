#include "objects/local_files.h"

#include "flow/table.h"
#include "io/file_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

const Attribute file_naming_attributes[] = {
    {"filename", AS_STRINGS, "The file to read; \"-\" is standard input.", IS_PATH},
    {"filenames", AS_STRINGS, "Several files, read in this order.", IS_PATH},
    {"starname", AS_STRINGS,
     "A pattern of * and ? for files in one directory. It ignores case; matches are read in order of name.",
     IS_PATH},
    {"starnames", AS_STRINGS, "Several patterns.", IS_PATH},
    {"file_list_input", AS_STRING, "An object whose column \"filename\" lists the files.", IS_LINK},
    {"require_files", AS_BOOLEAN,
     "Whether a missing file, or a pattern or list that yields none, fails the task.",
     .aliases = "require_file", .fallback = "true"},
    {0},
};

Status file_names_from_flow(Flow *list, const char *column, FileNames *names, Error *err) {
    Task *task = list->task;
    size_t index;
    Table table;
    TRY(flow_use_column(list, column, &index, err));
    names->is_unknown = list->schema.is_open && task->session->mode == MODE_CHECK;
    TRY(table_read(list, (Indexes){&index, 1, 1}, SIZE_MAX, &table, err));
    for (size_t row = 0; row < table.row_count; row++) {
        Str name = table_cell(&table, row, 0);
        if (memchr(name.ptr, '\0', name.len))
            return fail(err, "a file name in \"%s\" holds a NUL byte", list->name);
        if (name.len) LIST_PUSH(&task->arena, names->spellings, name.ptr);
    }
    return OK;
}

Status file_names_read(const Binding *binding, FileNames *names, Error *err) {
    enum { FILENAME, FILENAMES, STARNAME, STARNAMES, FILE_LIST_INPUT };
    const Settings *settings = binding->settings;
    size_t way;
    TRY(settings_one_of(settings, "filename|filenames|starname|starnames|file_list_input", true, &way, err));
    *names = (FileNames){.are_patterns = way == STARNAME || way == STARNAMES,
                         .attribute = file_naming_attributes[way].name};
    if (way == FILE_LIST_INPUT)
        return settings_blame(
            settings, names->attribute,
            file_names_from_flow(settings_get(settings, names->attribute)->flow, "filename", names, err),
            err);
    names->spellings = settings_strings(settings, names->attribute);
    return OK;
}

Status file_names_expand(const Binding *binding, const FileNames *names, const FileSet *files, AddFiles *add,
                         void *context, bool *is_missing, Error *err) {
    const bool is_required = !settings_knows(binding->settings, "require_files") ||
                             settings_boolean(binding->settings, "require_files");
    for (size_t i = 0; i < names->spellings.count; i++) {
        const char *spelling = names->spellings.items[i];
        size_t count = files->names.count;
        TRY(add(context, spelling, names->are_patterns, err));
        *is_missing = is_required && files->names.count == count;
        if (*is_missing && names->are_patterns)
            return fail(err, "no file matches %s; require_files = \"false\" allows that", spelling);
        if (*is_missing)
            return fail(err, "cannot open %s: No such file or directory%s", spelling,
                        strpbrk(spelling, "*?") ? "; a pattern goes in starname" : "");
    }
    *is_missing = is_required && !names->spellings.count && !names->is_unknown;
    return *is_missing
               ? fail(err, "%s lists no file; require_files = \"false\" allows that", names->attribute)
               : OK;
}

static Status open_file(FileSet *self, size_t index, ByteSource **source, Error *err) {
    LocalFiles *files = (LocalFiles *)self;
    const char *path = files->paths.items[index], *name = self->names.items[index];
    if (path) return file_source_open(path, name, source, err);
    if (files->session->has_read_stdin) return fail(err, "standard input can be read only once in a run");
    files->session->has_read_stdin = true;
    return file_source_adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", source, err);
}

static Status open_sibling(FileSet *self, size_t index, const char *name, ByteSource **source, Error *err) {
    const char *path = ((LocalFiles *)self)->paths.items[index];
    Arena scratch = {0};
    if (path) path = path_find(path_join(path_directory(path, &scratch), name, &scratch), &scratch);
    *source = NULL;
    Status status = path ? file_source_open(path, name, source, err) : OK;
    arena_free(&scratch);
    return status;
}

static void add_file(LocalFiles *files, const char *name, const char *path, Arena *arena) {
    struct stat facts;
    if (path && stat(path, &facts) == 0) files->files.total_bytes += (uint64_t)facts.st_size;
    LIST_PUSH(arena, files->files.names, name);
    LIST_PUSH(arena, files->paths, path);
}

static Status add_named(Task *task, const char *spelling, const char *extension, LocalFiles *files,
                        Error *err) {
    const char *path = NULL;
    bool is_stdin = strcmp(spelling, "-") == 0;
    if (!is_stdin) TRY(task_resolve_path(task, spelling, true, &path, err));
    if (!is_stdin && !path && !path_extension(spelling)[0]) {
        spelling = arena_printf(&task->arena, "%s%s", spelling, extension);
        TRY(task_resolve_path(task, spelling, true, &path, err));
    }
    if (path || is_stdin) add_file(files, spelling, path, &task->arena);
    return OK;
}

static Status add_matches(Task *task, const char *pattern, LocalFiles *files, Error *err) {
    Arena *arena = &task->arena;
    const char *spelt_directory = arena_copy(arena, str_between(pattern, path_name(pattern))).ptr, *directory;
    Names matches = {0};
    TRY(task_resolve_path(task, spelt_directory[0] ? spelt_directory : ".", true, &directory, err));
    if (directory) TRY(path_match_files(directory, path_name(pattern), arena, &matches, err));
    for (size_t i = 0; i < matches.count; i++)
        add_file(files, arena_printf(arena, "%s%s", spelt_directory, matches.items[i]),
                 path_join(directory, matches.items[i], arena), arena);
    return OK;
}

typedef struct {
    Task *task;
    const char *extension;
    LocalFiles *files;
} Search;

static Status add_spelling(void *context, const char *spelling, bool is_pattern, Error *err) {
    const Search *search = context;
    return is_pattern ? add_matches(search->task, spelling, search->files, err)
                      : add_named(search->task, spelling, search->extension, search->files, err);
}

Status local_files_find(const Binding *binding, const FileNames *names, const char *extension,
                        LocalFiles **found, Error *err) {
    Task *task = binding->task;
    LocalFiles *files = *found = ARENA_NEW(&task->arena, LocalFiles);
    *files =
        (LocalFiles){.files = {.open = open_file, .open_sibling = open_sibling}, .session = task->session};
    bool is_missing = false;
    Status status = file_names_expand(binding, names, &files->files, add_spelling,
                                      &(Search){task, extension, files}, &is_missing, err);
    if (task->session->mode != MODE_CHECK || (status != OK && !is_missing))
        return settings_blame(binding->settings, names->attribute, status, err);
    if (is_missing) task_warn(task, binding->name, "its columns are not checked: %s", err->message);
    /* Checking must not wait on a pipe, or take from it. */
    for (size_t i = 0; i < files->paths.count; i++)
        is_missing |= !files->paths.items[i] || path_is_special(files->paths.items[i]);
    if (is_missing) files->files.names.count = files->paths.count = 0;
    return OK;
}

Status local_files_bind(const Binding *binding, const char *extension, LocalFiles **files, Error *err) {
    FileNames names;
    TRY(file_names_read(binding, &names, err));
    return local_files_find(binding, &names, extension, files, err);
}
