/* Help on the functions of calcs and of Spectre expressions, from their families' tables. */
#include "cli/help/topics.h"
#include "store/spectre/word.h"

static bool has_visible_function(const FunctionFamily *family) {
    for (const Function *function = family->functions; function->name; function++)
        if (!function_is_hidden(function)) return true;
    return false;
}

static void write_function(Page *page, const Topic *topic) {
    const Function *function = topic->subject;
    page_begin_section(page, function->usage);
    page_paragraph(page, with_aliases(function->help, "", function->aliases, page->arena));
    page_end_section(page);
}

static void write_family(Page *page, const Topic *topic) {
    const FunctionFamily *family = topic->subject;
    page_begin_section(
        page, arena_printf(page->arena, "%c%s functions", family->name[0] & ~0x20, family->name + 1));
    page_begin_list(page, "Function", NULL);
    for (const Function *function = family->functions; function->name; function++)
        if (!function_is_hidden(function))
            page_entry(page, function->usage, NULL,
                       with_aliases(function->help, "", function->aliases, page->arena));
    page_end_section(page);
}

static void write_families(Page *page, const Topic *topic) {
    page_begin_section(page, "Functions");
    page_paragraph(page,
                   arena_printf(page->arena,
                                "%s Their names ignore case, and positions in text count characters from "
                                "1. Tests give 1 or 0. docs/formulas.md describes values and formats.",
                                topic->summary));
    for (const FunctionFamily *family = function_families; family->name; family++)
        if (has_visible_function(family)) write_family(page, &(Topic){.subject = family});
    page_end_section(page);
}

static void write_word(Page *page, const Topic *topic) {
    const Word *word = topic->subject;
    page_begin_section(page, arena_printf(page->arena, "%s in Spectre", word->usage));
    page_paragraph(page, word->help);
    page_end_section(page);
}

static void write_word_families(Page *page, const Topic *topic) {
    page_begin_section(page, "Spectre functions");
    page_paragraph(page,
                   arena_printf(page->arena, "%s docs/cbases.md describes the language.", topic->summary));
    for (const WordFamily *family = word_families; family->name; family++) {
        bool has_begun = false;
        for (const Word *word = family->words; word->name; word++) {
            if (!word->usage) continue;
            if (!has_begun) page_begin_section(page, family->name), page_begin_list(page, "Function", NULL);
            has_begun = true;
            page_entry(page, word->usage, NULL, word->help);
        }
        if (has_begun) page_end_section(page);
    }
    page_end_section(page);
}

void function_topics_add(Topics *topics, Arena *arena) {
    LIST_PUSH(
        arena, *topics,
        (Topic){"functions", "formulas", write_families, .summary = "The functions of a calc's formulas."});
    for (const FunctionFamily *family = function_families; family->name; family++) {
        for (const Function *function = family->functions; function->name; function++)
            if (!function_is_hidden(function))
                LIST_PUSH(arena, *topics,
                          (Topic){function->name, function->aliases, write_function, function});
        if (has_visible_function(family))
            LIST_PUSH(arena, *topics, (Topic){family->name, NULL, write_family, family});
    }
    LIST_PUSH(arena, *topics,
              (Topic){"spectre-functions", "spectre", write_word_families,
                      .summary = "The functions of builds, cPlans, dives and the cbase input's filter."});
    for (const WordFamily *family = word_families; family->name; family++)
        for (const Word *word = family->words; word->name; word++)
            if (word->usage) LIST_PUSH(arena, *topics, (Topic){word->name, NULL, write_word, word});
}
