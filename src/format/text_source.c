#include "format/text_source.h"

#include "io/compression.h"

Status text_source_wrap(ByteSource **source, Encoding *encoding, Error *err) {
    TRY(compression_decode_source(source, err));
    return encoding_decode_source(source, encoding, err);
}
