#include "objects/remote_files.h"

#include "io/compression.h"
#include "objects/local_files.h"
#include "value/text.h"

#define LONGEST_SIGNATURE_BYTES 4

static Status open_in(const RemoteFiles *files, const char *directory, const char *name, const char *shown,
                      bool is_ascii, ByteSource **source, Error *err) {
    Arena scratch = {0};
    Status status = remote_open(files->place.client, arena_printf(&scratch, "%s%s", directory, name), shown,
                                is_ascii, source, err);
    arena_free(&scratch);
    return status;
}

static Status open_file(FileSet *self, size_t index, ByteSource **source, Error *err) {
    const RemoteFiles *files = (RemoteFiles *)self;
    const RemoteFile *file = &files->found.items[index];
    bool is_ascii = files->prefers_ascii && protocol_is_ftp(files->place.client->server.protocol) &&
                    !self->needs_exact_bytes && !compression_of_name(file->name);
    TRY(open_in(files, file->directory, file->name, self->names.items[index], is_ascii, source, err));
    if (!is_ascii) return OK;
    /* Translating line ends would put single bytes into a file of two-byte characters. */
    Str start;
    Encoding signed_as = {0};
    Status status = source_peek(*source, LONGEST_SIGNATURE_BYTES, &start, err);
    encoding_of_signature(start, &signed_as);
    if (status == OK && !signed_as.is_wide) return OK;
    source_close(*source);
    *source = NULL;
    TRY(status);
    return open_in(files, file->directory, file->name, self->names.items[index], false, source, err);
}

/* The sibling's name as the server has it, or NULL. Its exact spelling wins over another letter case. */
static Status find_sibling(const RemoteFiles *files, const char *directory, const char *wanted, Arena *arena,
                           const char **name, Error *err) {
    const RemotePlace *place = &files->place;
    const char *exact;
    *name = NULL;
    TRY(remote_encode(place->encoding, wanted, wanted, arena, &exact, err));
    if (place->client->server.protocol == PROTOCOL_HTTPS) {
        bool is_there;
        TRY(remote_web_has(place->client, arena_printf(arena, "%s%s", directory, exact), wanted, &is_there,
                           err));
        if (is_there) *name = exact;
        return OK;
    }
    RemoteEntries entries;
    TRY(remote_list(place->client, directory, directory, arena, &entries, err));
    for (size_t i = 0; i < entries.count; i++) {
        const char *listed = entries.items[i].name;
        if (*name ? strcmp(listed, exact) == 0 : names_equal(listed, exact)) *name = listed;
    }
    return OK;
}

static Status open_sibling(FileSet *self, size_t index, const char *name, ByteSource **source, Error *err) {
    const RemoteFiles *files = (RemoteFiles *)self;
    const char *directory = files->found.items[index].directory, *found;
    Arena scratch = {0};
    *source = NULL;
    Status status = find_sibling(files, directory, name, &scratch, &found, err);
    if (status == OK && found) status = open_in(files, directory, found, name, false, source, err);
    arena_free(&scratch);
    return status;
}

typedef struct {
    RemoteFiles *files;
    Arena *arena;
    bool confirms_names;
    const char *listed_directory; /* the last one, since a list of names tends to stay in it */
    RemoteEntries entries;
} Search;

/* A directory in which names are sought. */
typedef struct {
    const char *path;          /* as the server has it */
    const char *spelt, *shown; /* what goes before a name, in RemoteFile.spelling and in messages */
} Directory;

static Status add_file(Search *search, Directory directory, RemoteEntry entry, Error *err) {
    RemoteFiles *files = search->files;
    Str text;
    if (encoding_decode(files->place.encoding, str_of(entry.name), "", search->arena, &text, err) != OK)
        return fail(err, "the name %s%s on the server is not valid %s; name_encoding states what it is",
                    directory.shown, entry.name, files->place.encoding.name);
    LIST_PUSH(search->arena, files->files.names,
              arena_printf(search->arena, "%s%s", directory.shown, text.ptr));
    LIST_PUSH(search->arena, files->found,
              (RemoteFile){directory.path, entry.name,
                           arena_printf(search->arena, "%s%s", directory.spelt, text.ptr)});
    files->files.total_bytes += entry.size_bytes;
    return OK;
}

static Status add_listed(Search *search, Directory directory, const char *name, bool is_pattern, Error *err) {
    const RemotePlace *place = &search->files->place;
    Arena *arena = search->arena;
    if (!search->listed_directory || strcmp(search->listed_directory, directory.path) != 0)
        TRY(remote_list(place->client, directory.path, directory.shown, arena, &search->entries, err));
    search->listed_directory = directory.path;
    Str pattern = str_of(remote_decode_leniently(place->encoding, name, arena));
    for (size_t i = 0; i < search->entries.count; i++) {
        RemoteEntry *entry = &search->entries.items[i];
        if (is_pattern ? !text_matches_wildcards(
                             str_of(remote_decode_leniently(place->encoding, entry->name, arena)), pattern)
                       : strcmp(entry->name, name) != 0)
            continue;
        TRY(remote_settle_kind(place->client, directory.path, entry, err));
        if (entry->kind == ENTRY_FILE) TRY(add_file(search, directory, *entry, err));
    }
    return OK;
}

static Status add_named(Search *search, Directory directory, const char *name, bool is_pattern, Error *err) {
    RemoteClient *client = search->files->place.client;
    bool is_there = true;
    if (is_pattern || (search->confirms_names && client->server.protocol != PROTOCOL_HTTPS))
        return add_listed(search, directory, name, is_pattern, err);
    if (search->confirms_names)
        TRY(remote_web_has(client, arena_printf(search->arena, "%s%s", directory.path, name),
                           arena_printf(search->arena, "%s%s", directory.shown, name), &is_there, err));
    return is_there ? add_file(search, directory, (RemoteEntry){name}, err) : OK;
}

static Status add_spelling(void *context, const char *spelling, bool is_pattern, Error *err) {
    Search *search = context;
    Arena *arena = search->arena;
    const RemotePlace *place = &search->files->place;
    const RemoteUrl *start = &place->start;
    if (start->name)
        return add_named(search, (Directory){start->directory, "", start->shown_directory}, start->name,
                         is_pattern, err);
    const char *slash = strrchr(spelling, '/'), *name = slash ? slash + 1 : spelling;
    Directory directory = {.spelt = arena_copy(arena, str_between(spelling, name)).ptr};
    directory.shown = path_join(start->shown_directory, directory.spelt, arena);
    TRY(remote_encode(place->encoding, directory.shown, "a remote file's name", arena, &directory.path, err));
    TRY(remote_encode(place->encoding, name, "a remote file's name", arena, &name, err));
    return add_named(search, directory, name, is_pattern, err);
}

static Status read_names(const Binding *binding, const RemotePlace *place, FileNames *names, Error *err) {
    const RemoteUrl *url = &place->start;
    Arena *arena = &binding->task->arena;
    if (!url->name) return file_names_read(binding, names, err);
    *names = (FileNames){.are_patterns = url->is_pattern, .attribute = "url"};
    LIST_PUSH(arena, names->spellings,
              arena_printf(arena, "%s%s", url->shown_directory,
                           remote_decode_leniently(place->encoding, url->name, arena)));
    if (url->name[0] || place->client->server.protocol == PROTOCOL_HTTPS) return OK;
    return settings_fail(binding->settings, "url", err,
                         "the URL names no file; a * at its end reads all of them");
}

Status remote_files_bind(const Binding *binding, bool confirms_names, RemoteFiles **bound, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    RemoteFiles *files = *bound = ARENA_NEW(&task->arena, RemoteFiles);
    files->files = (FileSet){.open = open_file, .open_sibling = open_sibling};
    FileNames names;
    TRY(remote_place_bind(task, settings, &files->place, err));
    TRY(read_names(binding, &files->place, &names, err));
    for (size_t i = 0; i < names.spellings.count; i++)
        TRY(settings_blame(settings, names.attribute,
                           remote_check_value(str_of(names.spellings.items[i]), "a remote file's name", err),
                           err));
    if (task->session->mode == MODE_CHECK) return OK;
    Search search = {files, &task->arena, confirms_names || !settings_boolean(settings, "require_files")};
    bool is_missing;
    return settings_blame(
        settings, names.attribute,
        file_names_expand(binding, &names, &files->files, add_spelling, &search, &is_missing, err), err);
}
