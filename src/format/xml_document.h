/* A whole XML document in memory, through libxml2. Nothing outside it is ever opened. A reference to anything
 * outside is an error, since to leave it out would change a value. */
#pragma once

#include "base/library.h"
#include "io/encoding.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <libxml/xpathInternals.h>

// clang-format off
#define LIBXML_FUNCTIONS(X)                                                                                    \
    X(xmlInitParser) X(xmlMemGet) X(xmlSetExternalEntityLoader) X(xmlSetGenericErrorFunc) X(xmlNewParserCtxt)  \
    X(xmlFreeParserCtxt) X(xmlCtxtReadIO) X(xmlStopParser) X(xmlSAX2StartElementNs) X(xmlFreeDoc)              \
    X(xmlDocGetRootElement) X(xmlXPathOrderDocElems) X(xmlXPathNewContext) X(xmlXPathFreeContext)              \
    X(xmlXPathContextSetCache) X(xmlXPathRegisterNs) X(xmlXPathCtxtCompile) X(xmlXPathFreeCompExpr)            \
    X(xmlXPathCompiledEval) X(xmlXPathFreeObject) X(xmlXPathCastToString)
// clang-format on
DECLARE_LIBRARY(libxml, LIBXML_FUNCTIONS)

/* Call on the main thread, before anything else. */
MUST_USE Status xml_start(Error *err);
/* Keeps libxml2 from writing to standard error on this thread. */
void xml_silence(void);
/* Frees text that libxml2 has handed out. */
void xml_free(void *text);
/* Takes over the source. A stated encoding overrides the document's declaration. */
MUST_USE Status xml_document_read(ByteSource *source, Encoding stated, size_t limit_bytes, xmlDoc **document,
                                  Error *err);
