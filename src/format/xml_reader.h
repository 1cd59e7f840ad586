/* Rows picked out of XML documents by XPath. One document is in memory at a time. Once it is parsed it does
 * not change, so all workers evaluate the columns' paths on it at once. */
#pragma once

#include "flow/flow.h"

typedef struct {
    const char *name, *path;
} XmlColumn;

typedef struct {
    const char *prefix, *uri;
} XmlNamespace;

typedef struct {
    FileSet *files;
    Encoding encoding; /* as stated */
    const char *row_path;
    LIST(XmlColumn) columns;
    LIST(XmlNamespace) namespaces;
    size_t row_limit; /* for each file */
    bool warns_if_empty;
} XmlInput;

/* Checks the paths, but opens no file. */
MUST_USE Status xml_reader_new(Task *task, const char *name, const XmlInput *input, Flow **flow, Error *err);
