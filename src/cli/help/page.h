/* Writes help to standard output as plain text, Markdown or a man page, so that each topic is worded once.
 * A page is headings, paragraphs and lists of terms. All the text given is plain, and is escaped here. */
#pragma once

#include "base/arena.h"

typedef enum { STYLE_TEXT, STYLE_MARKDOWN, STYLE_MAN } PageStyle;

typedef struct {
    PageStyle style;
    Arena *arena;
    size_t width; /* of plain text, in columns */
    int depth;    /* of the heading in force; 0 before the first */
    bool has_content;
} Page;

Page page_new(PageStyle style, Arena *arena);

/* A heading one level below the one in force, until page_end_section. */
void page_begin_section(Page *page, const char *title);
void page_end_section(Page *page);
void page_paragraph(Page *page, const char *text);
void page_code(Page *page, const char *line);

/* The captions head a table in Markdown. `facts_caption` may be NULL, and then so are each entry's facts. */
void page_begin_list(Page *page, const char *term_caption, const char *facts_caption);
void page_entry(Page *page, const char *term, const char *facts, const char *text);
/* An entry that Markdown links to `target`, a file or a #heading. */
void page_link_entry(Page *page, const char *term, const char *target, const char *text);
