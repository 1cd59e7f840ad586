/* From a file's bytes to its text. */
#pragma once

#include "io/encoding.h"

/* Puts in front of *source whatever its name and *encoding call for. A signature changes *encoding. Even
 * after a failure, closing *source closes everything. */
MUST_USE Status text_source_wrap(ByteSource **source, Encoding *encoding, Error *err);
