/* Help on the program's commands, from their tables of options. */
#include "cli/help/topics.h"

#include <stdio.h>

typedef LIST(const Option *) Options;

static void collect_options(const Option *table, Options *options, Arena *arena) {
    for (const Option *option = table; option && (option->name || option->includes); option++) {
        collect_options(option->includes, options, arena);
        if (option->name) LIST_PUSH(arena, *options, option);
    }
}

static void write_command(Page *page, const Topic *topic) {
    Arena *arena = page->arena;
    const Command *command = topic->subject;
    Options options = {0};
    collect_options(command->options, &options, arena);
    page_begin_section(page, command->name);
    page_paragraph(page, command->help);
    page_code(page, arena_printf(arena, "Usage: penstock %s [options] %s", command->name, command->operands));
    if (options.count) page_begin_list(page, "Option", NULL);
    for (size_t i = 0; i < options.count; i++) {
        const Option *option = options.items[i];
        const char *term = arena_printf(arena, "-%s%s%s", option->name, option->argument ? " " : "",
                                        option->argument ? option->argument : "");
        page_entry(page, term, NULL, with_aliases(option->help, "-", option->aliases, arena));
    }
    page_end_section(page);
}

static void write_commands(Page *page, const Topic *topic) {
    (void)topic;
    page_begin_section(page, "Commands");
    page_paragraph(page, "Penstock runs Data Integrator scripts.");
    page_code(page, "Usage: penstock COMMAND [options]");
    page_begin_list(page, "Command", NULL);
    for (const Command *const *each = commands; *each; each++)
        page_link_entry(page, arena_printf(page->arena, "%s %s", (*each)->name, (*each)->operands),
                        arena_printf(page->arena, "#%s", (*each)->name), (*each)->help);
    page_paragraph(page,
                   "Options take one dash or two, and \"penstock COMMAND -help\" lists them. \"integ\" is "
                   "\"penstock run\".");
    page_paragraph(page, "Exit status: 0 done, 1 failed, 2 bad command line, 3 done with rows set aside.");
    for (const Command *const *each = commands; *each && page->style != STYLE_TEXT; each++)
        write_command(page, &(Topic){.subject = *each});
    page_end_section(page);
}

void command_topics_add(Topics *topics, Arena *arena) {
    LIST_PUSH(arena, *topics, (Topic){"commands", "options", write_commands, .summary = "The command line."});
    for (const Command *const *each = commands; *each; each++)
        LIST_PUSH(arena, *topics, (Topic){(*each)->name, NULL, write_command, *each});
}

void command_topics_write_usage(const Command *command, Arena *arena) {
    Page page = page_new(STYLE_TEXT, arena);
    (command ? write_command : write_commands)(&page, &(Topic){.subject = command});
}

void command_topics_write_completion(const Topics *topics, Arena *arena) {
    puts("# Bash completion for penstock and integ, written by \"penstock help -format bash\".\n"
         "_penstock() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} words=\n"
         "    if [[ ${1##*/} == integ ]]; then\n"
         "        command=run\n"
         "    elif ((COMP_CWORD == 1)); then\n"
         "        command=\n"
         "    fi\n"
         "    case $command,$word in");
    printf("    ,*) words=\"");
    for (const Command *const *each = commands; *each; each++)
        printf("%s%s", each == commands ? "" : " ", (*each)->name);
    for (const Command *const *each = commands; *each; each++) {
        Options options = {0};
        collect_options((*each)->options, &options, arena);
        printf("\" ;;\n    %s,-*) words=\"-help", (*each)->name);
        for (size_t i = 0; i < options.count; i++) printf(" -%s", options.items[i]->name);
    }
    printf("\" ;;\n    help,*) words=\"");
    for (size_t i = 0; i < topics->count; i++)
        printf("%s%s", i % 8 ? " " : "\n        ", topics->items[i].name);
    puts("\" ;;\n"
         "    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _penstock penstock integ");
}
