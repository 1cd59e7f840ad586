#include "studio/page.h"

#ifdef PENSTOCK_PAGE
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" PENSTOCK_PAGE "/" file "\"\n" #symbol \
            "_end:\n.popsection");                                                                 \
    extern const char symbol[] __attribute__((visibility("hidden"))),                              \
        symbol##_end[] __attribute__((visibility("hidden")));

EMBED(page_html, "index.html")
EMBED(page_script, "studio.js")
EMBED(page_style, "studio.css")
EMBED(page_icon, "icon.svg")
#endif

static const PageFile files[] = {
#ifdef PENSTOCK_PAGE
    {"", "text/html; charset=utf-8", page_html, page_html_end},
    {"studio.js", "text/javascript; charset=utf-8", page_script, page_script_end},
    {"studio.css", "text/css; charset=utf-8", page_style, page_style_end},
    {"icon.svg", "image/svg+xml", page_icon, page_icon_end},
#endif
    {0},
};

const PageFile *page_find(const char *name) {
    for (const PageFile *file = files; file->name; file++)
        if (strcmp(file->name, name) == 0) return file;
    return NULL;
}
