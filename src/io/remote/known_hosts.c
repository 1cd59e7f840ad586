#include "io/remote/known_hosts.h"

#include "base/library.h"
#include "io/descriptor.h"
#include "io/file_source.h"
#include "value/text.h"

#include <fcntl.h>
#include <openssl/hmac.h>
#include <sys/mman.h>
#include <unistd.h>

#define HMAC_FUNCTIONS(X) X(HMAC) X(EVP_sha1) X(EVP_DecodeBlock) X(EVP_EncodeBlock)
DECLARE_LIBRARY(hmac, HMAC_FUNCTIONS)
DEFINE_LIBRARY(hmac, "libcrypto.so.3", HMAC_FUNCTIONS)

#define SSH_PORT 22
#define SHA1_BYTES 20
#define SHA1_BASE64_BYTES 28

typedef struct {
    Str marker; /* such as "@revoked", or blank */
    Str hosts, type, key;
} Line;

typedef LIST(Line) Lines;

static Str take_word(Str *rest) {
    *rest = str_trim_white(*rest);
    Str word = {rest->ptr, 0};
    while (word.len < rest->len && !is_white(word.ptr[word.len])) word.len++;
    *rest = str_skip(*rest, word.len);
    return word;
}

static Status read_lines(const char *path, Arena *arena, Lines *lines, Error *err) {
    ByteSource *source;
    Str text;
    TRY(file_source_adopt(open(path, O_RDONLY | O_CLOEXEC), path, &source, err));
    Status status = source_read_rest(source, 64 * MIB, arena, &text, err);
    source_close(source);
    while (status == OK && text.len) {
        Str rest = str_trim_white(str_take_line(&text));
        if (!rest.len || rest.ptr[0] == '#') continue;
        Line line = {.marker = rest.ptr[0] == '@' ? take_word(&rest) : STR_BLANK};
        line.hosts = take_word(&rest);
        line.type = take_word(&rest);
        line.key = take_word(&rest);
        LIST_PUSH(arena, *lines, line);
    }
    return status;
}

/* `hashed` is a salt and the host's HMAC-SHA1 under it, both in base 64, with a bar between. */
static bool is_hash_of(Str hashed, Str host) {
    Str salt_text = str_take_until(&hashed, '|');
    unsigned char salt[SHA1_BASE64_BYTES], hash[SHA1_BYTES], hash_text[SHA1_BASE64_BYTES + 1];
    if (salt_text.len != SHA1_BASE64_BYTES ||
        hmac.EVP_DecodeBlock(salt, (const unsigned char *)salt_text.ptr, SHA1_BASE64_BYTES) < 0 ||
        !hmac.HMAC(hmac.EVP_sha1(), salt, SHA1_BYTES, (const unsigned char *)host.ptr, host.len, hash, NULL))
        return false;
    hmac.EVP_EncodeBlock(hash_text, hash, SHA1_BYTES);
    return str_equal(hashed, str_of((const char *)hash_text));
}

static bool names_host(Str hosts, Str host) {
    if (str_starts_with(hosts, STR("|1|"))) return is_hash_of(str_skip(hosts, 3), host);
    bool is_named = false;
    while (hosts.len) {
        Str pattern = str_take_until(&hosts, ',');
        bool excludes = str_starts_with(pattern, STR("!"));
        if (!text_matches_wildcards(host, str_skip(pattern, excludes))) continue;
        if (excludes) return false;
        is_named = true;
    }
    return is_named;
}

static bool is_revoked(const Lines *lines, Str key) {
    for (size_t i = 0; i < lines->count; i++)
        if (str_equal(lines->items[i].marker, STR("@revoked")) && str_equal(lines->items[i].key, key))
            return true;
    return false;
}

/* libcurl asks for the first line's kind. RSA comes last, as libssh2 1.10 signs with it in a way that is
 * refused. */
static void add_keys(const Lines *lines, Str host, Buffer *out) {
    static const char *const types[] = {"ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384",
                                        "ecdsa-sha2-nistp521", "ssh-rsa"};
    for (size_t rank = 0; rank < COUNT_OF(types); rank++)
        for (size_t i = 0; i < lines->count; i++) {
            const Line *line = &lines->items[i];
            if (!line->marker.len && str_equal(line->type, str_of(types[rank])) &&
                names_host(line->hosts, host) && !is_revoked(lines, line->key))
                buffer_printf(out, "%s %s %.*s\n", host.ptr, types[rank], (int)line->key.len, line->key.ptr);
        }
}

Status known_hosts_select(const char *path, const RemoteServer *server, Arena *arena, int *fd, Error *err) {
    Lines lines = {0};
    TRY(hmac_load(err));
    if (access(path, F_OK) == 0) TRY(read_lines(path, arena, &lines, err));
    Str name = str_of(server->host);
    if (name.ptr[0] == '[') name = (Str){name.ptr + 1, name.len - 2};
    long port = server->port ? server->port : SSH_PORT;
    Buffer keys = {0};
    if (port != SSH_PORT)
        add_keys(&lines, str_of(arena_printf(arena, "[%.*s]:%ld", (int)name.len, name.ptr, port)), &keys);
    if (!keys.len) add_keys(&lines, arena_copy(arena, name), &keys);
    if (!keys.len)
        return fail(
            err,
            "%s has no key for this server; add what `ssh-keyscan -p %ld %.*s` prints, once its owner has "
            "confirmed it, or name another file in known_hosts",
            path, port, STR_SHOWN(name));
    *fd = memfd_create("known_hosts", MFD_CLOEXEC);
    Status status = *fd < 0 ? fail_errno(err, "cannot copy %s", path)
                            : descriptor_write(*fd, buffer_text(&keys), path, err);
    buffer_free(&keys);
    if (status != OK) descriptor_close(fd);
    return status;
}
