#include "cli/help/page.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NARROWEST_PAGE 60
#define WIDEST_PAGE 100
#define TERM_COLUMNS 30

static size_t page_width(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col) return WIDEST_PAGE;
    return MAX(MIN((size_t)size.ws_col - 1, WIDEST_PAGE), NARROWEST_PAGE);
}

Page page_new(PageStyle style, Arena *arena) {
    return (Page){style, arena, page_width()};
}

static void put_markdown(const char *text) {
    for (const char *at = text; *at; at++) {
        bool is_within_word = at > text && is_word_char(at[-1]) && is_word_char(at[1]);
        if (is_one_of(*at, "\\`*[<|$&~") || (*at == '_' && !is_within_word)) putchar('\\');
        putchar(*at);
    }
}

static void put_markdown_term(const char *term) {
    putchar('`');
    for (; *term; term++) printf("%s%c", *term == '|' ? "\\" : "", *term);
    putchar('`');
}

static void put_man_line(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text; text++) {
        const char *escape = *text == '\\' ? "\\e" : *text == '-' ? "\\-" : *text == '"' ? "\\(dq" : NULL;
        escape ? fputs(escape, stdout) : putchar(*text);
    }
    putchar('\n');
}

/* Continues a line that has reached `indent`. */
static void put_wrapped(const Page *page, const char *text, size_t indent) {
    size_t column = indent;
    for (Str rest = str_of(text); rest.len;) {
        Str word = str_take_until(&rest, ' ');
        if (column > indent && column + 1 + word.len > page->width) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        column += (size_t)printf("%s%.*s", column > indent ? " " : "", (int)word.len, word.ptr);
    }
    putchar('\n');
}

static void begin_block(Page *page) {
    if (page->has_content && page->style != STYLE_MAN) putchar('\n');
    page->has_content = true;
}

void page_begin_section(Page *page, const char *title) {
    begin_block(page);
    page->depth++;
    if (page->style == STYLE_MAN) {
        put_man_line(page->depth == 1 ? ".SH " : ".SS ", title);
    } else if (page->style == STYLE_MARKDOWN) {
        printf("%.*s ", page->depth, "######");
        put_markdown(title);
        putchar('\n');
    } else {
        puts(title);
        for (size_t i = strlen(title); i; i--) putchar(page->depth == 1 ? '=' : '-');
        putchar('\n');
    }
}

void page_end_section(Page *page) {
    page->depth--;
}

void page_paragraph(Page *page, const char *text) {
    begin_block(page);
    if (page->style == STYLE_MAN) {
        put_man_line(".PP\n", text);
    } else if (page->style == STYLE_MARKDOWN) {
        put_markdown(text);
        putchar('\n');
    } else {
        put_wrapped(page, text, 0);
    }
}

void page_code(Page *page, const char *line) {
    begin_block(page);
    if (page->style == STYLE_MAN)
        put_man_line(".PP\n.B ", line);
    else
        printf("    %s\n", line);
}

void page_begin_list(Page *page, const char *term_caption, const char *facts_caption) {
    begin_block(page);
    if (page->style != STYLE_MARKDOWN) return;
    if (facts_caption)
        printf("| %s | %s | Meaning |\n|---|---|---|\n", term_caption, facts_caption);
    else
        printf("| %s | Meaning |\n|---|---|\n", term_caption);
}

static void put_table_row(const char *term, const char *target, const char *facts, const char *text) {
    fputs(target ? "| [" : "| ", stdout);
    put_markdown_term(term);
    if (target) printf("](%s)", target);
    if (facts) {
        fputs(" | ", stdout);
        put_markdown(facts);
    }
    fputs(" | ", stdout);
    put_markdown(text);
    puts(" |");
}

void page_entry(Page *page, const char *term, const char *facts, const char *text) {
    if (page->style == STYLE_MARKDOWN) {
        put_table_row(term, NULL, facts, text);
        return;
    }
    if (facts) text = arena_printf(page->arena, "%s [%s]", text, facts);
    if (page->style == STYLE_MAN) {
        put_man_line(".TP\n.B ", term);
        put_man_line("", text);
        return;
    }
    int used = printf("  %s", term);
    bool fits = used + 2 <= TERM_COLUMNS;
    printf("%s%*s", fits ? "" : "\n", fits ? TERM_COLUMNS - used : TERM_COLUMNS, "");
    put_wrapped(page, text, TERM_COLUMNS);
}

void page_link_entry(Page *page, const char *term, const char *target, const char *text) {
    if (page->style == STYLE_MARKDOWN)
        put_table_row(term, target, NULL, text);
    else
        page_entry(page, term, NULL, text);
}
