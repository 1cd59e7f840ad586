#include "base/suggest.h"
#include "cli/command.h"
#include "cli/help/topics.h"

#include <errno.h>
#include <stdio.h>

static const Option options[] = {
    {"format", "NAME",
     "text (the default), markdown, man for the whole manual, or bash for a completion script."},
    {0},
};

static void write_index(Page *page, const Topics *topics) {
    page_begin_section(page, "Penstock reference");
    page_paragraph(page,
                   "Penstock runs Data Integrator scripts. \"penstock help TOPIC\" describes a command, "
                   "an object such as squash, an attribute such as delimiter, a function such as "
                   "substr, or one of these:");
    page_begin_list(page, "Topic", NULL);
    for (size_t i = 0; i < topics->count; i++) {
        const Topic *topic = &topics->items[i];
        if (topic->summary)
            page_link_entry(page, topic->name, arena_printf(page->arena, "%s.md", topic->name),
                            topic->summary);
    }
    if (page->style == STYLE_MARKDOWN)
        page_paragraph(page, "\"make reference\" writes these pages, the man page penstock.1 and the bash "
                             "completion penstock.bash from the program's own tables.");
    page_end_section(page);
}

static void write_manual(Page *page, const Topics *topics) {
    puts(".TH PENSTOCK 1 \"\" \"penstock " PENSTOCK_VERSION
         "\"\n.SH NAME\npenstock \\- run Data Integrator scripts");
    for (size_t i = 0; i < topics->count; i++)
        if (topics->items[i].summary) topics->items[i].write(page, &topics->items[i]);
}

/* A name may mean several things: concat is a process and a function. */
static Status write_topic(Page *page, const Topics *topics, const char *spelling, Error *err) {
    Str name = str_of(spelling);
    if (str_ends_with(name, STR("()"))) name.len -= 2;
    Suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < topics->count; i++) {
        const Topic *topic = &topics->items[i];
        if (str_is_keyword(name, topic->name) || str_in_keywords(name, topic->aliases))
            topic->write(page, topic);
        suggestion_offer(&suggestion, str_of(topic->name));
    }
    if (page->has_content || (name.len && object_topics_write_attribute(page, name))) return OK;
    error_set(err, "there is no help on \"%s\"", spelling);
    suggestion_append(&suggestion, err);
    if (!suggestion.best.len) error_append(err, "; \"penstock help\" lists the topics");
    return FAILED;
}

static Status write_help(Invocation *invocation, Error *err) {
    Arena *arena = &invocation->run.arena;
    Topics topics = {0};
    command_topics_add(&topics, arena);
    object_topics_add(&topics, arena);
    function_topics_add(&topics, arena);

    const char *given = options_last(invocation, "format");
    Str format = str_of(given ? given : "text");
    Page page = page_new(str_is_keyword(format, "markdown") ? STYLE_MARKDOWN
                         : str_is_keyword(format, "man")    ? STYLE_MAN
                                                            : STYLE_TEXT,
                         arena);
    if (!str_in_keywords(format, "text|markdown|man|bash"))
        return fail(err, "-format is text, markdown, man or bash, not \"%s\"", given);
    if (invocation->operands.count)
        return str_in_keywords(format, "man|bash")
                   ? fail(err, "-format %s takes no topic", given)
                   : write_topic(&page, &topics, invocation->operands.items[0], err);
    if (str_is_keyword(format, "bash"))
        command_topics_write_completion(&topics, arena);
    else if (page.style == STYLE_MAN)
        write_manual(&page, &topics);
    else
        write_index(&page, &topics);
    return OK;
}

static ExitStatus help(Invocation *invocation) {
    Error err;
    if (write_help(invocation, &err) != OK) {
        command_fail(invocation, &err);
        return EXIT_USAGE;
    }
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) return EXIT_DONE;
    error_set_errno(&err, "cannot write to standard output");
    return command_fail(invocation, &err);
}

const Command command_help = {
    "help", "[TOPIC]", "Describes a command, an object, an attribute or a function.", 0, 1, options, help};
