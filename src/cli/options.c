#include "cli/options.h"

#include "base/synonyms.h"
#include "cli/command.h"
#include "cli/help/topics.h"
#include "io/file_source.h"

#include <stdio.h>
#include <sys/stat.h>

#define MOST_THREADS 1024

typedef struct GivenOption {
    const char *name, *value;
} GivenOption;

Status options_read_count(const char *name, const char *value, size_t least, size_t most, size_t *count,
                          Error *err) {
    int64_t whole;
    if (!setting_read_integer(str_of(value), &whole) || whole < (int64_t)least || (size_t)whole > most)
        return fail(err, "-%s takes a whole number from %zu to %zu, not \"%s\"", name, least, most, value);
    *count = (size_t)whole;
    return OK;
}

static Status set_threads(Invocation *invocation, const char *value, Error *err) {
    return options_read_count("threads", value, 1, MOST_THREADS, &invocation->run.session.thread_count, err);
}

static Status set_memory(Invocation *invocation, const char *value, Error *err) {
    static const char *const units[] = {"b", "k|kb|kib", "m|mb|mib", "g|gb|gib", "t|tb|tib"};
    Str amount = {value, strspn(value, "0123456789.")}, unit = str_trim_spaces(str_of(value + amount.len));
    size_t power = 0;
    while (unit.len && power < COUNT_OF(units) && !str_in_keywords(unit, units[power])) power++;
    Wide number;
    double bytes = power < COUNT_OF(units) && number_read_plain(amount, &number)
                       ? wide_to_double(number) * (double)((uint64_t)1 << 10 * power)
                       : 0;
    if (bytes < (double)KIB || bytes > 0x1p60)
        return fail(err, "-memory takes a size such as 256M or 2G, not \"%s\"", value);
    invocation->run.session.memory_limit_bytes = (size_t)bytes;
    return OK;
}

static Status set_encoding(Invocation *invocation, const char *value, Error *err) {
    return encoding_find(value, &invocation->run.session.encoding, err);
}

static Status set_project(Invocation *invocation, const char *value, Error *err) {
    struct stat facts;
    invocation->run.session.paths.project = value;
    return stat(value, &facts) == 0 && S_ISDIR(facts.st_mode)
               ? OK
               : fail(err, "-project: %s is not a directory", value);
}

static Status add_alias(Invocation *invocation, const char *value, Error *err) {
    Run *run = &invocation->run;
    Str rest = str_of(value), prefix = str_take_until(&rest, '=');
    if (!prefix.len || !rest.len) return fail(err, "-alias takes PREFIX=DIR, not \"%s\"", value);
    LIST_PUSH(&run->arena, run->session.paths.aliases,
              (PathAlias){arena_copy(&run->arena, prefix).ptr, rest.ptr});
    return OK;
}

static Status add_definition(Invocation *invocation, Str text, size_t place, Error *err) {
    Parameters *parameters = &invocation->run.parameters;
    if (!memchr(text.ptr, '=', text.len)) return fail(err, "a parameter is given as NAME=VALUE");
    Str name = str_trim_white(str_take_until(&text, '='));
    LIST_PUSH(&invocation->run.arena, parameters->definitions, (Definition){0});
    Definition *definitions = parameters->definitions.items;
    memmove(definitions + place + 1, definitions + place,
            (parameters->definitions.count - 1 - place) * sizeof *definitions);
    definitions[place] = (Definition){name, text};
    return OK;
}

Status options_define(Invocation *invocation, const char *value, Error *err) {
    return add_definition(invocation, str_of(value), invocation->run.parameters.definitions.count, err);
}

static Status read_text(const char *path, Arena *arena, Str *text, Error *err) {
    Encoding signed_as = {0};
    TRY(file_read_all(path, LONGEST_VALUE_BYTES, arena, text, err));
    *text = str_skip(*text, encoding_of_signature(*text, &signed_as));
    return encoding_decode(signed_as, *text, path, arena, text, err);
}

static Status read_synonyms(Invocation *invocation, const char *path, Error *err) {
    Str text;
    TRY(read_text(path, &invocation->run.arena, &text, err));
    return synonyms_load(text, path, err);
}

static Status read_parmfile(Invocation *invocation, const char *path, Error *err) {
    Str rest;
    TRY(read_text(path, &invocation->run.arena, &rest, err));
    for (size_t number = 1; rest.len; number++) {
        Str line = str_take_line(&rest), trimmed = str_trim_white(line);
        if (!trimmed.len || trimmed.ptr[0] == '#' || str_starts_with(trimmed, STR("//"))) continue;
        if (add_definition(invocation, line, invocation->parmfile_definition_count++, err) == OK) continue;
        error_prepend(err, "%s:%zu: ", path, number);
        return FAILED;
    }
    return OK;
}

static Status add_task(Invocation *invocation, const char *name, Error *err) {
    (void)err;
    LIST_PUSH(&invocation->run.arena, invocation->targets, (Target){"TASK", name});
    return OK;
}

static Status add_task_list(Invocation *invocation, const char *name, Error *err) {
    (void)err;
    LIST_PUSH(&invocation->run.arena, invocation->targets, (Target){"TSKL", name});
    return OK;
}

static Status open_log(Invocation *invocation, const char *path, Error *err) {
    (void)invocation;
    TRY(log_close_file(err));
    return log_open_file(path, err);
}

const Option session_options[] = {
    {"threads", "N", "Worker threads. By default one for each processor.", set_threads},
    {"memory", "SIZE", "The memory limit, such as 256M. By default half of the machine's.", set_memory},
    {"encoding", "NAME", "The encoding of files that have no signature and state none.", set_encoding},
    {"rejects", "FILE", "Where rows set aside go. By default the script's name and .rejects."},
    {"project", "DIR", "The directory that a leading / in a path means.", set_project},
    {"alias", "PREFIX=DIR", "Maps paths that start with PREFIX to DIR. May be repeated.", add_alias},
    {"ignore_unknown", NULL, "Makes unknown attributes and parameters warnings."},
    {"profile", NULL, "Logs the rows and the time of each object."},
    {"log", "FILE", "Also writes the whole log to FILE.", open_log},
    {"quiet", NULL, "Logs only warnings and errors.", .aliases = "q"},
    {0},
};

const Option script_options[] = {
    {"define", "NAME=VALUE", "Sets a parameter. May be repeated.", options_define},
    {"parmfile", "FILE", "Sets parameters from lines of NAME=VALUE.", read_parmfile},
    {"task", "NAME", "Runs this task in place of the list Main. May be repeated.", add_task},
    {"tasklist", "NAME", "The same for a task list.", add_task_list},
    {"synonyms", "FILE", "Maps other names of attributes, functions and types to ours.", read_synonyms},
    {.includes = session_options},
    {0},
};

static const Option *find_option(const Option *options, Str name, Suggestion *suggestion) {
    for (const Option *option = options; option && (option->name || option->includes); option++) {
        const Option *included = find_option(option->includes, name, suggestion);
        if (included) return included;
        if (!option->name) continue;
        if (str_equal(name, str_of(option->name)) || str_in_keywords(name, option->aliases)) return option;
        suggestion_offer(suggestion, str_of(option->name));
    }
    return NULL;
}

Names options_given(Invocation *invocation, const char *name) {
    Names values = {0};
    for (size_t i = 0; i < invocation->given.count; i++)
        if (strcmp(invocation->given.items[i].name, name) == 0)
            LIST_PUSH(&invocation->run.arena, values, invocation->given.items[i].value);
    return values;
}

const char *options_last(Invocation *invocation, const char *name) {
    Names values = options_given(invocation, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

/* Takes the option at argv[*at], and its value. */
static Status take_option(Invocation *invocation, const Option *options, int argc, char **argv, int *at,
                          Error *err) {
    Arena *arena = &invocation->run.arena;
    Str attached = str_of(argv[*at] + 1 + (argv[*at][1] == '-'));
    const bool has_attached = strchr(attached.ptr, '=');
    const Str name = str_take_until(&attached, '=');
    if (str_in_keywords(name, "help|h|version")) {
        if (str_is_keyword(name, "version"))
            printf("penstock %s\n", PENSTOCK_VERSION);
        else
            command_topics_write_usage(invocation->command, arena);
        invocation->is_done = true;
        return OK;
    }
    Suggestion suggestion = suggestion_for(name);
    const Option *option = find_option(options, name, &suggestion);
    if (!option) {
        error_set(err, "unknown option -%.*s", STR_SHOWN(name));
        suggestion_append(&suggestion, err);
        return FAILED;
    }
    if (!option->argument && has_attached) return fail(err, "-%s takes no value", option->name);
    if (option->argument && !has_attached && *at + 1 == argc)
        return fail(err, "-%s needs %s", option->name, option->argument);
    const char *value = !option->argument ? "" : has_attached ? attached.ptr : argv[++*at];
    if (option->apply == options_define && !strchr(value, '=') && *at + 1 < argc)
        value = arena_printf(arena, "%s=%s", value, argv[++*at]);
    LIST_PUSH(arena, invocation->given, (GivenOption){option->name, value});
    return option->apply ? option->apply(invocation, value, err) : OK;
}

Status options_parse(Invocation *invocation, const Option *options, int argc, char **argv, Error *err) {
    bool has_ended = false;
    for (int at = 0; at < argc && !invocation->is_done; at++) {
        if (has_ended || argv[at][0] != '-' || !argv[at][1])
            LIST_PUSH(&invocation->run.arena, invocation->operands, argv[at]);
        else if (strcmp(argv[at], "--") == 0)
            has_ended = true;
        else
            TRY(take_option(invocation, options, argc, argv, &at, err));
    }
    invocation->rejects_path = options_last(invocation, "rejects");
    invocation->run.session.ignore_unknown = options_given(invocation, "ignore_unknown").count > 0;
    invocation->run.session.profile = options_given(invocation, "profile").count > 0;
    log_set_quiet(options_given(invocation, "quiet").count > 0);
    return OK;
}
