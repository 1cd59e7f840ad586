#include "format/xml_document.h"

#include "base/memory.h"
#include "format/text_source.h"

DEFINE_LIBRARY(libxml, "libxml2.so.2", LIBXML_FUNCTIONS)

/* libxml2 bounds what entities add to text, but not what they and defaults add to attributes. */
#define MOST_EXPANSION 100
#define HARMLESS_BYTES (16 * MIB)
/* A tag's share of the nodes for its element, its text and the white space around it. */
#define TREE_BYTES_PER_TAG (3 * sizeof(xmlNode) / 2)

typedef struct {
    ByteSource *source;
    xmlParserCtxt *parser;
    uint64_t attribute_bytes, tree_bytes, limit_bytes;
    bool has_failed;
    Error *err;
} Parsing;

static xmlFreeFunc free_text;

/* An entity's text is read by a parser of its own, which shares `_private`. */
static void refuse(xmlParserCtxt *parser, const char *reason) {
    Parsing *parsing = parser->_private;
    if (!parsing->has_failed)
        error_set(parsing->err, "%s, line %d: %.*s", parsing->source->name,
                  parsing->parser->inputNr ? parsing->parser->inputTab[0]->line : 1,
                  (int)strcspn(reason, "\n"), reason);
    parsing->has_failed = true;
}

static xmlParserInput *refuse_to_load(const char *url, const char *id, xmlParserCtxt *parser) {
    (void)url, (void)id;
    if (parser && parser->_private) refuse(parser, "it uses an external entity, and those are never fetched");
    return NULL;
}

static void note_problem(void *parser, xmlError *problem) {
    if (problem->code == XML_ERR_ENTITY_LOOP)
        refuse(parser, "its entities expand past the limit, or without end");
    else if (problem->code == XML_WAR_UNDECLARED_ENTITY ||
             (problem->level >= XML_ERR_ERROR && problem->code != XML_WAR_NS_URI &&
              problem->domain != XML_FROM_VALID))
        refuse(parser, problem->message ? problem->message : "it is not well-formed");
}

static void start_element(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                          int namespace_count, const xmlChar **namespaces, int attribute_count,
                          int default_count, const xmlChar **attributes) {
    enum { VALUE_START = 3, VALUE_END, FIELD_COUNT };
    Parsing *parsing = ((xmlParserCtxt *)parser)->_private;
    for (int i = 0; i < namespace_count; i++)
        parsing->attribute_bytes +=
            sizeof(xmlNs) + (namespaces[2 * i + 1] ? strlen((const char *)namespaces[2 * i + 1]) : 0);
    for (int i = 0; i < attribute_count; i++)
        parsing->attribute_bytes += sizeof(xmlAttr) + (size_t)(attributes[i * FIELD_COUNT + VALUE_END] -
                                                               attributes[i * FIELD_COUNT + VALUE_START]);
    if (parsing->attribute_bytes <= HARMLESS_BYTES + MOST_EXPANSION * parsing->source->position) {
        libxml.xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                                     default_count, attributes);
        return;
    }
    refuse(parser, "its attributes expand past the limit of 100 times its size");
    libxml.xmlStopParser(parser);
}

static int read_more(void *context, char *into, int capacity) {
    Parsing *parsing = context;
    size_t got = 0;
    parsing->has_failed =
        parsing->has_failed || source_read(parsing->source, into, (size_t)capacity, &got, parsing->err) != OK;
    for (size_t i = 0; i < got; i++) parsing->tree_bytes += 1 + (into[i] == '<') * TREE_BYTES_PER_TAG;
    if (!parsing->has_failed && parsing->tree_bytes + parsing->attribute_bytes > parsing->limit_bytes) {
        error_set(parsing->err, "%s needs more than the limit of %llu MiB as a tree; raise it with -memory",
                  parsing->source->name, (unsigned long long)(parsing->limit_bytes / MIB));
        parsing->has_failed = true;
    }
    return parsing->has_failed ? -1 : (int)got;
}

static void say_nothing(void *context, const char *format, ...) {
    (void)context, (void)format;
}

void xml_silence(void) {
    libxml.xmlSetGenericErrorFunc(NULL, say_nothing);
}

Status xml_start(Error *err) {
    TRY(libxml_load(err));
    libxml.xmlInitParser();
    libxml.xmlMemGet(&free_text, NULL, NULL, NULL);
    libxml.xmlSetExternalEntityLoader(refuse_to_load);
    xml_silence();
    return OK;
}

void xml_free(void *text) {
    free_text(text);
}

static xmlDoc *parse(Parsing *parsing, bool is_decoded) {
    xmlParserCtxt *parser = parsing->parser = libxml.xmlNewParserCtxt();
    if (!parser) memory_exhausted(sizeof *parser);
    parser->_private = parsing;
    parser->sax->serror = note_problem;
    parser->sax->startElementNs = start_element;
    parser->sax->externalSubset = NULL;
    const int options = XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_NOCDATA |
                        XML_PARSE_COMPACT | (is_decoded ? XML_PARSE_IGNORE_ENC : 0);
    xmlDoc *document = libxml.xmlCtxtReadIO(parser, read_more, NULL, parsing, NULL, NULL, options);
    if (!document) refuse(parser, "it is not well-formed");
    libxml.xmlFreeParserCtxt(parser);
    return document;
}

Status xml_document_read(ByteSource *source, Encoding stated, size_t limit_bytes, xmlDoc **document,
                         Error *err) {
    Parsing parsing = {.source = source, .limit_bytes = limit_bytes, .err = err};
    /* A signature outranks a declaration, which an editor that changes the encoding leaves as it was. */
    Status status = text_source_wrap(&parsing.source, &stated, err);
    *document = status == OK ? parse(&parsing, stated.name != NULL) : NULL;
    source_close(parsing.source);
    return parsing.has_failed ? FAILED : status;
}
