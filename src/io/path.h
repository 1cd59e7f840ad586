/* File names as scripts spell them, and the files that they lead to. Results live in the given arena. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *prefix, *directory;
} PathAlias;

typedef struct {
    const char *base;    /* where relative paths start: the script's directory */
    const char *project; /* what a leading "/" means, or NULL for the file system's root */
    LIST(PathAlias) aliases;
} PathRules;

/* Turns a script's spelling into a path for the system. A backslash is a separator. */
MUST_USE Status path_resolve(const PathRules *rules, const char *spelling, Arena *arena, const char **path,
                             Error *err);
/* The path if it exists, else the only one that differs from it just in letter case, else NULL. */
const char *path_find(const char *path, Arena *arena);
/* The regular files in a directory whose names fit a pattern of * and ?, in byte order. */
MUST_USE Status path_match_files(const char *directory, const char *pattern, Arena *arena, Names *names,
                                 Error *err);
MUST_USE Status path_create_directories(const char *directory, Error *err);
/* Follows symbolic links in the last part, even to a file that does not exist yet. */
const char *path_follow_links(const char *path, Arena *arena);
/* A hidden name beside `path` that belongs to it, for a file of ours that ends in `suffix`. */
const char *path_companion(const char *path, const char *suffix, Arena *arena);

bool path_is_url(const char *text);
const char *path_join(const char *directory, const char *name, Arena *arena);
const char *path_directory(const char *path, Arena *arena);
/* The last part, after either kind of separator. */
const char *path_name(const char *path);
/* The last part's extension with its dot, or "". */
const char *path_extension(const char *path);
/* Drops "." and empty parts, and lets ".." cancel the part before it, without looking at the disk. */
const char *path_normalize(const char *path, Arena *arena);
void names_sort(Names *names);
