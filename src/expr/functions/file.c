/* Facts about files. A path is resolved as an input's file name is. */
#include "expr/function.h"
#include "value/date.h"

#include <errno.h>
#include <sys/stat.h>

static Status spell_path(Call *call, Str text, const char **spelling) {
    *spelling = arena_copy(call->arena, text).ptr;
    return strlen(*spelling) == text.len ? OK : fail(call->err, "a path cannot hold a NUL byte");
}

/* A file that may exist, but that we may not look at, is an error and not a missing file. */
static Status look_at(Call *call, Str text, struct stat *facts, bool *exists) {
    const char *spelling, *path;
    *exists = false;
    if (!text.len) return OK;
    TRY(spell_path(call, text, &spelling));
    TRY(path_resolve(&call->program->task->session->paths, spelling, call->arena, &path, call->err));
    const char *found = path_find(path, call->arena);
    *exists = stat(found ? found : path, facts) == 0;
    return *exists || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG
               ? OK
               : fail_errno(call->err, "cannot look at %s", spelling);
}

KERNEL(file_exists) {
    struct stat facts;
    bool exists;
    TRY(look_at(call, args[0].text, &facts, &exists));
    return give_whole(result, exists);
}

KERNEL(file_size) {
    struct stat facts;
    bool exists;
    TRY(look_at(call, args[0].text, &facts, &exists));
    return give_number(result, exists ? number_exact(facts.st_size, 0) : NUMBER_BLANK);
}

KERNEL(file_modified) {
    struct stat facts;
    bool exists;
    TRY(look_at(call, args[0].text, &facts, &exists));
    if (!exists) return give_text(result, STR_BLANK);
    int64_t timestamp = timestamp_of_local_clock(facts.st_mtime);
    if (!timestamp_is_in_range(timestamp))
        return fail(call->err, "the time of %.*s is outside the years 1 to 9999", STR_SHOWN(args[0].text));
    return give_text(result, timestamp_print(timestamp, call->arena));
}

KERNEL(file_contents) {
    const char *spelling;
    Str text;
    TRY(spell_path(call, args[0].text, &spelling));
    TRY(task_read_text_file_in(call->program->task, spelling, (Encoding){0}, call->arena, &text, call->err));
    text.len -= str_ends_with(text, STR("\r\n")) ? 2 : text.len && is_line_end(text.ptr[text.len - 1]);
    return give_text(result, text);
}

/* Neighbouring rows mostly name the same file, and then share one look at it. */
static Status map_paths(Call *call, const Operand *args, size_t count, void *results) {
    Value previous = value_of_text(STR_BLANK), result = previous;
    for (call->index = 0; call->index < count; call->index++) {
        Value path = operand_value(&args[0], call->index);
        if (!call->index || !equal_padded(path.text, previous.text)) TRY(call_row(call, &path, &result));
        results_store(results, call->expr->type, call->index, &result);
        previous = path;
    }
    return OK;
}

const Function functions_file[] = {
    {"file_exists", "f:t", "file_exists(path)", "Whether there is such a file or directory.", file_exists,
     map_paths, .traits = TRAIT_VOLATILE},
    {"file_size", "n:t", "file_size(path)", "The file's size in bytes; blank if it is missing.", file_size,
     map_paths, .traits = TRAIT_VOLATILE},
    {"file_modified", "t:t", "file_modified(path)",
     "The local timestamp of the file's last change; blank if it is missing.", file_modified, map_paths,
     .traits = TRAIT_VOLATILE},
    {"file_contents", "t:t", "file_contents(path)",
     "The file's text, less one final line end. A file that cannot be read fails the task.", file_contents,
     map_paths, .traits = TRAIT_VOLATILE},
    {0},
};
