#include "format/text_source.h"

Status text_source_wrap(ByteSource **source, Encoding *encoding, Error *err) {
    return encoding_decode_source(source, encoding, err);
}
