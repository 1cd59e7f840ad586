#include "io/path.h"

#include "base/hash.h"
#include "io/fence.h"
#include "value/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(const char *directory, const char *name, Arena *arena) {
    if (name[0] == '/' || !directory[0] || strcmp(directory, ".") == 0)
        return arena_copy(arena, str_of(name)).ptr;
    return arena_printf(arena, "%s%s%s", directory, str_ends_with(str_of(directory), STR("/")) ? "" : "/",
                        name);
}

const char *path_directory(const char *path, Arena *arena) {
    const char *slash = strrchr(path, '/');
    return !slash ? "." : arena_copy(arena, str_between(path, slash + (slash == path))).ptr;
}

const char *path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_one_of(name[-1], "/\\")) name--;
    return name;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : "";
}

const char *path_normalize(const char *path, Arena *arena) {
    bool is_absolute = path[0] == '/';
    LIST(Str) parts = {0};
    for (Str rest = str_of(path); rest.len;) {
        Str part = str_take_until(&rest, '/');
        if (!part.len || str_equal(part, STR("."))) continue;
        if (str_equal(part, STR("..")) && parts.count && !str_equal(parts.items[parts.count - 1], part))
            parts.count--;
        else
            LIST_PUSH(arena, parts, part);
    }
    char *normal = arena_zeroed(arena, strlen(path) + 2), *to = normal;
    for (size_t i = 0; i < parts.count; i++) {
        if (i || is_absolute) *to++ = '/';
        to = mempcpy(to, parts.items[i].ptr, parts.items[i].len);
    }
    if (!parts.count) *to = is_absolute ? '/' : '.';
    return normal;
}

static char *with_slashes(const char *spelling, Arena *arena) {
    char *path = (char *)arena_copy(arena, str_of(spelling)).ptr;
    for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

/* What follows `prefix` in `path`, if the prefix ends where a part does. Both are normal. */
static const char *after_prefix(const char *path, const char *prefix) {
    size_t len = strlen(prefix);
    if (strncasecmp(path, prefix, len) != 0 || (path[len] && path[len] != '/' && prefix[len - 1] != '/'))
        return NULL;
    return path + len + (path[len] == '/');
}

static const char *through_alias(const PathRules *rules, const char *normal, Arena *arena) {
    const char *best_rest = NULL, *best_directory = ".";
    for (size_t i = 0; i < rules->aliases.count; i++) {
        const PathAlias *alias = &rules->aliases.items[i];
        const char *rest = after_prefix(normal, path_normalize(with_slashes(alias->prefix, arena), arena));
        if (!rest || (best_rest && rest <= best_rest)) continue;
        best_rest = rest;
        best_directory = alias->directory;
    }
    return best_rest ? path_join(best_directory, best_rest, arena) : NULL;
}

static bool climbs(const char *normal) {
    return after_prefix(normal + (normal[0] == '/'), "..") != NULL;
}

/* The script's directory as the project sees it, or NULL if the script lies elsewhere. */
static const char *base_in_project(const PathRules *rules, Arena *arena) {
    char base[PATH_MAX], project[PATH_MAX];
    const char *rest =
        realpath(rules->base, base) && realpath(rules->project, project) ? after_prefix(base, project) : NULL;
    return rest ? path_join("/", rest, arena) : NULL;
}

bool path_is_url(const char *text) {
    size_t len = 0;
    while (is_letter(text[len])) len++;
    return len > 1 && strncmp(text + len, "://", 3) == 0;
}

static Status resolve(const PathRules *rules, const char *spelling, Arena *arena, const char **path,
                      Error *err) {
    if (!spelling[0]) return fail(err, "a file name is blank");
    const char *slashed = with_slashes(spelling, arena), *normal = path_normalize(slashed, arena);
    *path = through_alias(rules, normal, arena);
    if (*path) return OK;
    if (path_is_url(spelling))
        return fail(err, "a URL cannot stand for a file here; only the ftp input and fileout take one");
    if ((is_letter(slashed[0]) && slashed[1] == ':' && slashed[2] == '/') ||
        strncmp(spelling, "\\\\", 2) == 0)
        return fail(err, "%s is a Windows path; say where it is on this machine with -alias PREFIX=DIR",
                    spelling);

    const char *project = rules->project;
    if (project && slashed[0] != '/') {
        const char *base = base_in_project(rules, arena);
        if (base) normal = path_normalize(path_join(base, slashed, arena), arena);
    }
    if (!project || normal[0] != '/') {
        *path = path_join(rules->base, slashed, arena);
        return OK;
    }
    if (climbs(normal)) return fail(err, "%s leads above the project's root", spelling);
    *path = through_alias(rules, normal, arena);
    if (!*path) *path = path_join(project, normal + 1, arena);
    return OK;
}

Status path_resolve(const PathRules *rules, const char *spelling, Arena *arena, const char **path,
                    Error *err) {
    TRY(resolve(rules, spelling, arena, path, err));
    return fence_check(*path, spelling, err);
}

static const char *only_name_like(const char *directory, Str wanted, Arena *arena) {
    DIR *listing = opendir(directory);
    if (!listing) return NULL;
    const char *found = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_compare_folded(str_of(entry->d_name), wanted) == 0 && ++count)
            found = arena_copy(arena, str_of(entry->d_name)).ptr;
    closedir(listing);
    return count == 1 ? found : NULL;
}

/* A path that we may not look at counts as present, so that opening it gives the true reason. */
static bool is_present(const char *path) {
    return access(path, F_OK) == 0 || errno != ENOENT;
}

const char *path_find(const char *path, Arena *arena) {
    if (is_present(path)) return path;
    const char *found = path[0] == '/' ? "/" : ".";
    for (Str rest = str_of(path); rest.len;) {
        const char *part = arena_copy(arena, str_take_until(&rest, '/')).ptr;
        if (!part[0]) continue;
        if (!is_present(path_join(found, part, arena))) part = only_name_like(found, str_of(part), arena);
        if (!part) return NULL;
        found = path_join(found, part, arena);
    }
    return found;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(Names *names) {
    if (names->count) qsort(names->items, names->count, sizeof *names->items, compare_names);
}

Status path_match_files(const char *directory, const char *pattern, Arena *arena, Names *names, Error *err) {
    *names = (Names){0};
    DIR *listing = opendir(directory);
    if (!listing) return fail_errno(err, "cannot list the directory %s", directory);
    for (const struct dirent *entry; (errno = 0, entry = readdir(listing));) {
        struct stat facts;
        if (!text_matches_wildcards(str_of(entry->d_name), str_of(pattern))) continue;
        if (entry->d_type == DT_REG ||
            (fstatat(dirfd(listing), entry->d_name, &facts, 0) == 0 && S_ISREG(facts.st_mode)))
            LIST_PUSH(arena, *names, arena_copy(arena, str_of(entry->d_name)).ptr);
    }
    Status status = errno ? fail_errno(err, "cannot list the directory %s", directory) : OK;
    closedir(listing);
    names_sort(names);
    return status;
}

Status path_create_directories(const char *directory, Error *err) {
    char partial[PATH_MAX];
    size_t len = strlen(directory);
    if (len >= sizeof partial) return fail(err, "the name of the directory %s is too long", directory);
    for (size_t end = 1; end <= len; end++) {
        if (end < len && directory[end] != '/') continue;
        *(char *)mempcpy(partial, directory, end) = '\0';
        if (access(partial, F_OK) != 0 && mkdir(partial, 0777) != 0 && errno != EEXIST)
            return fail_errno(err, "cannot create the directory %s", partial);
    }
    return OK;
}

const char *path_follow_links(const char *path, Arena *arena) {
    enum { MOST_LINKS = 40 }; /* as the kernel has it; past that, opening the path reports the loop */
    char target[PATH_MAX];
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        ssize_t len = readlink(path, target, sizeof target - 1);
        if (len < 0) break;
        target[len] = '\0';
        path = path_join(path_directory(path, arena), target, arena);
    }
    return path;
}

const char *path_companion(const char *path, const char *suffix, Arena *arena) {
    /* A hash stands for the name, which may already be as long as a name can be. */
    const char *name =
        arena_printf(arena, ".penstock-%016" PRIx64 ".%s", hash_stable(str_of(path_name(path))), suffix);
    return path_join(path_directory(path, arena), name, arena);
}
