/* The files of the studio's page, which `make page` bundles from web/ and the next build embeds. */
#pragma once

#include "base/str.h"

typedef struct {
    const char *name, *content_type;
    const char *start, *end;
} PageFile;

/* The name "" is the page itself. NULL if there is no such file, or the program was built without
 * the page. */
const PageFile *page_find(const char *name);
