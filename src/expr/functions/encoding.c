/* Digests and encodings of a text's bytes. */
#include "base/hex.h"
#include "base/library.h"
#include "expr/function.h"
#include "value/text.h"

/* The EVP interface allocates for every digest, which costs more than hashing a cell. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#define DIGEST_FUNCTIONS(X, name) X(name##_Init) X(name##_Update) X(name##_Final)
#define CRYPTO_FUNCTIONS(X)  \
    DIGEST_FUNCTIONS(X, MD5) \
    DIGEST_FUNCTIONS(X, SHA1) DIGEST_FUNCTIONS(X, SHA256) X(EVP_EncodeBlock) X(EVP_DecodeBlock)
DECLARE_LIBRARY(digests, CRYPTO_FUNCTIONS)
DEFINE_LIBRARY(digests, "libcrypto.so.3", CRYPTO_FUNCTIONS)

static Status load(Program *program, Expr *call, Error *err) {
    (void)program, (void)call;
    return digests_load(err);
}

#define DIGEST(name, library_name, Context, bytes)                                   \
    HOT_KERNEL(name, "t:t") {                                                        \
        Context context;                                                             \
        unsigned char digest[bytes];                                                 \
        digests.library_name##_Init(&context);                                       \
        digests.library_name##_Update(&context, args[0].text.ptr, args[0].text.len); \
        digests.library_name##_Final(digest, &context);                              \
        char *to = arena_reserve(call->arena, 2 * sizeof digest);                    \
        to = hex_put(to, (Str){(const char *)digest, sizeof digest}, HEX_LOWER);     \
        return give_written(call, result, to);                                       \
    }

DIGEST(md5, MD5, MD5_CTX, MD5_DIGEST_LENGTH)
DIGEST(sha1, SHA1, SHA_CTX, SHA_DIGEST_LENGTH)
DIGEST(sha256, SHA256, SHA256_CTX, SHA256_DIGEST_LENGTH)

static Status to_base64(Call *call, Str bytes, Value *result) {
    char *start;
    TRY(call_reserve(call, (bytes.len + 2) / 3, 4, &start));
    int len =
        digests.EVP_EncodeBlock((unsigned char *)start, (const unsigned char *)bytes.ptr, (int)bytes.len);
    return give_written(call, result, start + len);
}

HOT_KERNEL(base64_encode, "t:t") {
    return to_base64(call, args[0].text, result);
}

static Status give_decoded(Call *call, Str source, Str decoded, Value *result) {
    if (is_ascii_padded(decoded) || text_valid_length(decoded) == decoded.len)
        return give_text(result, decoded);
    return fail(call->err, "%s: \"%.*s\" does not decode to UTF-8 text", call->expr->function->name,
                STR_SHOWN(source));
}

KERNEL(base64_decode) {
    Str text = args[0].text;
    int len = digests.EVP_DecodeBlock((unsigned char *)arena_reserve(call->arena, text.len),
                                      (const unsigned char *)text.ptr, (int)text.len);
    len -= str_ends_with(text, STR("=")) + str_ends_with(text, STR("=="));
    Str decoded = arena_claim(call->arena, (size_t)MAX(len, 0));
    /* The library lets misplaced padding through; encoding again shows it. */
    TRY(to_base64(call, decoded, result));
    if (!equal_padded(result->text, text))
        return fail(call->err, "base64_decode: \"%.*s\" is not padded Base64 on one line", STR_SHOWN(text));
    return give_decoded(call, text, decoded, result);
}

static ALWAYS_INLINE bool is_unreserved(char c) {
    return is_word_char(c) | (c == '-') | (c == '.') | (c == '~');
}

HOT_KERNEL(url_encode, "t:t") {
    Str text = args[0].text;
    char *start = arena_reserve(call->arena, 3 * text.len), *to = start;
    for (size_t i = 0; i < text.len; i++) {
        *to++ = (char)(is_unreserved(text.ptr[i]) ? text.ptr[i] : '%');
        if (to[-1] == '%') to = hex_put(to, (Str){text.ptr + i, 1}, HEX_UPPER);
    }
    give_written(call, result, to);
    return result->text.len > LONGEST_VALUE_BYTES ? call_reserve(call, result->text.len, 1, &start) : OK;
}

HOT_KERNEL(url_decode, "t:t") {
    Str text = args[0].text;
    char *start = arena_reserve(call->arena, text.len), *to = start;
    for (size_t i = 0; i < text.len; i++) {
        *to++ = text.ptr[i];
        if (text.ptr[i] != '%') continue;
        int high = i + 2 < text.len ? hex_digit_value(text.ptr[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_digit_value(text.ptr[i + 2]);
        if (low < 0)
            return fail(call->err, "url_decode: in \"%.*s\", a %% lacks its two hexadecimal digits",
                        STR_SHOWN(text));
        to[-1] = (char)(high * 16 + low);
        i += 2;
    }
    return give_decoded(call, text, arena_claim(call->arena, (size_t)(to - start)), result);
}

const Function functions_encoding[] = {
    {"md5", "t:t", "md5(s)", "The MD5 digest of the UTF-8 bytes, in lower-case hexadecimal.", md5, md5_batch,
     .prepare = load},
    {"sha1", "t:t", "sha1(s)", "The SHA-1 digest of the UTF-8 bytes, in lower-case hexadecimal.", sha1,
     sha1_batch, .prepare = load},
    {"sha256", "t:t", "sha256(s)", "The SHA-256 digest of the UTF-8 bytes, in lower-case hexadecimal.",
     sha256, sha256_batch, .prepare = load},
    {"base64_encode", "t:t", "base64_encode(s)", "s in Base64, padded, on one line.", base64_encode,
     base64_encode_batch, .prepare = load},
    {"base64_decode", "t:t", "base64_decode(s)", "The reverse of base64_encode. The result must be UTF-8.",
     base64_decode, .prepare = load},
    {"url_encode", "t:t", "url_encode(s)", "s with %XX for every byte but ASCII letters, digits and -._~.",
     url_encode, url_encode_batch},
    {"url_decode", "t:t", "url_decode(s)",
     "The reverse of url_encode. A + stays as it is, and the result must be UTF-8.", url_decode,
     url_decode_batch},
    {0},
};
