#include "io/fence.h"

#include "io/real_path.h"

#include <limits.h>
#include <stdlib.h>

static Arena kept;
static Names allowed; /* real paths */

Status fence_allow(const char *directory, Error *err) {
    char real[PATH_MAX];
    if (!realpath(directory, real)) return fail_errno(err, "cannot use the directory %s", directory);
    LIST_PUSH(&kept, allowed, arena_copy(&kept, str_of(real)).ptr);
    return OK;
}

Status fence_check(const char *path, const char *name, Error *err) {
    if (!allowed.count || strcmp(path, "/dev/null") == 0) return OK;
    Arena arena = {0};
    const char *real = real_path(path, &arena);
    bool is_inside = false;
    for (size_t i = 0; real && i < allowed.count; i++)
        is_inside |= real_path_is_within(real, allowed.items[i]);
    arena_free(&arena);
    if (is_inside) return OK;
    return fail(
        err,
        "%s lies outside the project; start the studio in a folder that holds it, or admit its folder "
        "with -alias DIR=DIR",
        name);
}
