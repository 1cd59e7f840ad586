#include "io/real_path.h"

#include "io/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

const char *real_path(const char *path, Arena *arena) {
    char real[PATH_MAX];
    const char *absent = NULL; /* the parts below `path` */
    if (strlen(path) >= PATH_MAX) return NULL;
    for (size_t steps = 0; steps < PATH_MAX; steps++) {
        if (realpath(path, real))
            return absent ? path_join(real, absent, arena) : arena_copy(arena, str_of(real)).ptr;
        if (errno == ELOOP) return NULL;
        path = path_follow_links(path, arena);
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
        if (strcmp(name, "..") == 0) return NULL;
        if (name[0] && strcmp(name, ".") != 0) absent = absent ? path_join(name, absent, arena) : name;
        path = path_directory(path, arena);
    }
    return NULL;
}

bool real_path_is_within(const char *path, const char *directory) {
    const size_t len = strlen(directory);
    return strncmp(path, directory, len) == 0 && (len == 1 || !path[len] || path[len] == '/');
}
