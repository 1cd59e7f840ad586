/* What there is help on. Every topic is made from the table that validation and dispatch use, so it cannot
 * fall behind the program. */
#pragma once

#include "cli/command.h"
#include "cli/help/page.h"

typedef struct Topic Topic;

struct Topic {
    const char *name;
    const char *aliases; /* such as "pow|power", or NULL */
    void (*write)(Page *page, const Topic *topic);
    const void *subject;
    int kind;            /* of an object */
    const char *summary; /* only of a chapter, which is one page of the reference */
};

typedef LIST(Topic) Topics;

/* Each adds its chapters, and the topics within them. */
void command_topics_add(Topics *topics, Arena *arena);
void object_topics_add(Topics *topics, Arena *arena);
void function_topics_add(Topics *topics, Arena *arena);

/* Writes each object's entry for an attribute of this name. False, with nothing written, if there is none. */
bool object_topics_write_attribute(Page *page, Str name);
/* How to use one command, or the program if `command` is NULL. */
void command_topics_write_usage(const Command *command, Arena *arena);
/* A script for bash that completes commands, options and these topics. */
void command_topics_write_completion(const Topics *topics, Arena *arena);

/* The text, followed by a sentence that lists the aliases, if there are any. */
static inline const char *with_aliases(const char *text, const char *prefix, const char *aliases,
                                       Arena *arena) {
    const char *joint = " Also spelt ";
    for (Str rest = str_of(aliases ? aliases : ""); rest.len; joint = ", ") {
        Str alias = str_take_until(&rest, '|');
        text =
            arena_printf(arena, "%s%s%s%.*s%s", text, joint, prefix, STR_SHOWN(alias), rest.len ? "" : ".");
    }
    return text;
}
