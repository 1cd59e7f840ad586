/* The project's files: listing a folder, and opening and saving a script.
 *
 * Opening gives a version, which is a hash of the bytes. A save must quote the version on disk, so it never
 * overwrites what its author has not seen. A file that does not exist has the version "". */
#include "base/hash.h"
#include "io/descriptor.h"
#include "io/fence.h"
#include "io/file_source.h"
#include "studio/document.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

Status answer_list(Request *request, Json **result, Error *err) {
    const char *directory;
    TRY(request_path(request, &directory, err));
    DIR *listing = opendir(directory);
    if (!listing) return fail_errno(err, "cannot list %s", json_field(request->body, "path"));
    *result = jansson.json_array();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *path = path_join(directory, entry->d_name, request->arena);
        struct stat facts;
        if (entry->d_name[0] == '.' || fence_check(path, path, err) != OK || stat(path, &facts) != 0)
            continue;
        if (!S_ISDIR(facts.st_mode) && !S_ISREG(facts.st_mode)) continue;
        json_push(*result, JSON("{s:o, s:b, s:I}", "name", json_text(str_of(entry->d_name)), "isFolder",
                                S_ISDIR(facts.st_mode), "bytes", (json_int_t)facts.st_size));
    }
    closedir(listing);
    return OK;
}

static const char *version_of(Str bytes, Arena *arena) {
    return arena_printf(arena, "%zu-%016" PRIx64, bytes.len, hash_stable(bytes));
}

static Status read_script(const char *path, Arena *arena, Str *bytes, Error *err) {
    if (path_is_special(path)) return fail(err, "%s is not a regular file", path);
    return file_read_all(path, LONGEST_VALUE_BYTES, arena, bytes, err);
}

Status answer_open(Request *request, Json **result, Error *err) {
    const char *path;
    Str bytes, text;
    Json *storage;
    TRY(request_path(request, &path, err));
    TRY(read_script(path, request->arena, &bytes, err));
    TRY(document_decode(request, bytes, &text, &storage, err));
    *result = JSON("{s:o, s:o, s:s}", "text", json_text(text), "storage", storage, "version",
                   version_of(bytes, request->arena));
    return OK;
}

static Status find_version(const char *path, Arena *arena, const char **version, Error *err) {
    struct stat facts;
    Str bytes;
    *version = "";
    if (stat(path, &facts) != 0 && errno == ENOENT) return OK;
    TRY(read_script(path, arena, &bytes, err));
    *version = version_of(bytes, arena);
    return OK;
}

/* The look at the disk comes after the slow steps, to leave another writer the least time. */
static Status replace(Request *request, StagedFile *file, Str bytes, Json **result, Error *err) {
    const char *on_disk, *version = version_of(bytes, request->arena);
    TRY(sink_write(&file->sink, bytes, err));
    TRY(staged_file_sync(file, err));
    TRY(find_version(file->staging.path, request->arena, &on_disk, err));
    const bool is_conflict = strcmp(on_disk, json_field(request->body, "version")) != 0;
    *result = JSON("{s:b, s:s}", "isConflict", is_conflict, "version", is_conflict ? on_disk : version);
    return is_conflict || strcmp(on_disk, version) == 0 ? OK : staged_file_commit(file, err);
}

Status answer_save(Request *request, Json **result, Error *err) {
    const char *path, *name = json_field(request->body, "path");
    Str bytes;
    TRY(request_path(request, &path, err));
    if (path_is_special(path)) return fail(err, "%s is not a regular file", name);
    TRY(document_encode(request, &bytes, err));
    /* Two pages that save at once take turns, so that the second meets the first's version. */
    int lock_fd = open(request->studio->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock_fd, LOCK_EX);
    StagedFile file;
    Status status =
        staged_file_open(&file, (Staging){.path = path, .name = name, .create_directory = true}, err);
    if (status == OK) status = replace(request, &file, bytes, result, err);
    staged_file_close(&file);
    descriptor_close(&lock_fd);
    return status;
}
