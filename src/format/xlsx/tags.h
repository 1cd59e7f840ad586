/* Steps through the tags of a workbook's XML, in padded UTF-8 text.
 *
 * A general parser must see a document from its start, on one thread. A workbook's parts have no DTD, and so
 * no entities or defaults, which lets a sheet be cut between any two rows and each piece be read by another
 * worker. Names lose their namespace prefix. A DTD, or markup that is cut off, ends the tags and sets
 * is_broken. */
#pragma once

#include "io/source.h"

typedef struct {
    Str name;
    Str attributes; /* what is left of them, as written */
    bool is_end;    /* </name> */
    bool is_empty;  /* <name/> */
} Tag;

typedef struct {
    const char *at, *end;
    bool is_broken;
} Tags;

static inline Tags tags_of(Str text) {
    return (Tags){text.ptr, str_end(text), false};
}

/* Passes over any text before the tag. */
bool tags_next(Tags *tags, Tag *tag);
/* The next start tag of that name. */
bool tags_find(Tags *tags, const char *name, Tag *tag);
/* The text from here to the next tag. It lies in the document, or else in the arena. */
Str tags_take_text(Tags *tags, Arena *arena);
/* After a start tag that is not empty: the text of the <t> elements in it, less phonetic guides. */
Str tags_take_string(Tags *tags, Str element, Arena *arena);
/* Undoes the _xHHHH_ with which a workbook writes what XML cannot. */
Str xlsx_unescape(Str text, Arena *arena);
bool xlsx_starts_escape(Str text);

/* The value is as written. */
bool tag_take_attribute(Tag *tag, Str *name, Str *value);
/* Decoded, and followed by a NUL. Blank if there is none. */
Str tag_attribute(Tag tag, const char *name, Arena *arena);

static inline bool tag_is(const Tag *tag, Str name) {
    return tag->name.len == name.len && memcmp(tag->name.ptr, name.ptr, name.len) == 0;
}

/* Copies about wanted_bytes of the part to the arena, and never ends inside an `element`. Blank at
 * the end. */
MUST_USE Status tags_take_piece(ByteSource *part, Str element, size_t wanted_bytes, Arena *arena, Str *piece,
                                Error *err);
