#include "io/fence.h"

#include "io/path.h"

#include <limits.h>
#include <stdlib.h>

static Arena kept;
static Names allowed; /* real paths, each ending in a slash */

Status fence_allow(const char *directory, Error *err) {
    char real[PATH_MAX];
    if (!realpath(directory, real)) return fail_errno(err, "cannot use the directory %s", directory);
    LIST_PUSH(&kept, allowed, path_join(real, "", &kept));
    return OK;
}

/* The real path of the file or, if it is absent, of the nearest directory above it that exists. */
static bool find_real_path(const char *path, Arena *arena, char *real) {
    for (size_t steps = 0; steps < PATH_MAX; steps++) {
        if (realpath(path, real)) return true;
        path = path_follow_links(path, arena);
        /* Where ".." leads from a directory that is yet to be made cannot be judged now. */
        if (str_ends_with(str_of(path), STR("/.."))) return false;
        path = path_directory(path, arena);
    }
    return false;
}

Status fence_check(const char *path, const char *name, Error *err) {
    if (!allowed.count || strcmp(path, "/dev/null") == 0) return OK;
    Arena arena = {0};
    char real[PATH_MAX];
    bool is_inside = false;
    if (strlen(path) < PATH_MAX && find_real_path(path, &arena, real))
        for (size_t i = 0; i < allowed.count; i++)
            is_inside |= str_starts_with(str_of(path_join(real, "", &arena)), str_of(allowed.items[i]));
    arena_free(&arena);
    if (is_inside) return OK;
    return fail(err,
                "%s lies outside the project; start the studio in a folder that holds it, or admit its folder "
                "with -alias DIR=DIR",
                name);
}
