#include "studio/document.h"

#include "script/lexer.h"
#include "value/text.h"

/* The parser notes the charset before anything else can fail. */
static Encoding declared_charset(Str bytes) {
    Script script;
    Error ignored;
    Status status = script_parse(&script, "", bytes, NULL, &ignored);
    (void)status;
    Encoding charset = script.charset;
    script_free(&script);
    return charset;
}

Status document_decode(Request *request, Str bytes, Str *text, Json **storage, Error *err) {
    Encoding encoding = {0};
    const size_t signature_bytes = encoding_of_signature(bytes, &encoding);
    if (!signature_bytes) encoding = declared_charset(bytes);
    /* The engine passes undeclared bytes through. Latin-1 has a character for each, so they come back
     * unharmed. */
    if (!encoding.name)
        encoding = text_valid_length(bytes) == bytes.len ? encoding_utf8() : encoding_latin1();
    *storage = JSON("{s:s, s:b}", "encoding", encoding.name, "signed", signature_bytes > 0);
    return encoding_decode(encoding, str_skip(bytes, signature_bytes), json_field(request->body, "path"),
                           request->arena, text, err);
}

Status document_encode(Request *request, Str *bytes, Error *err) {
    const Json *storage = json_get(request->body, "storage");
    const bool is_signed = json_flag(storage, "signed");
    Encoding encoding = is_signed ? (Encoding){0} : declared_charset(request->text);
    if (!encoding.name) TRY(encoding_find(json_field(storage, "encoding"), &encoding, err));
    Buffer out = {0};
    if (is_signed) buffer_add(&out, encoding.signature);
    Status status = encoding_encode(encoding, request->text, json_field(request->body, "path"), &out, err);
    *bytes = arena_copy(request->arena, buffer_text(&out));
    buffer_free(&out);
    return status;
}

static void define_parameters(const Request *request, Parameters *parameters) {
    Json *values = json_get(request->body, "parameters");
    JSON_EACH_MEMBER(member, values) {
        LIST_PUSH(request->arena, parameters->definitions,
                  (Definition){arena_copy(request->arena, str_of(jansson.json_object_iter_key(member))),
                               arena_copy(request->arena, json_str(jansson.json_object_iter_value(member)))});
    }
}

Status document_parse(Request *request, Error *err) {
    const char *path;
    TRY(request_path(request, &path, err));
    request->run->session.paths.base = path_directory(path, request->arena);
    /* A signature outranks `charset`, so the parser takes the text as it is. */
    Buffer signed_text = {0};
    buffer_add(&signed_text, encoding_utf8().signature);
    buffer_add(&signed_text, request->text);
    Parameters *parameters = ARENA_NEW(request->arena, Parameters);
    *parameters = (Parameters){.paths = &request->run->session.paths, .ignores_unknown = true};
    Status status = script_parse(&request->syntax, path, buffer_text(&signed_text),
                                 document_has_directives(request) ? parameters : NULL, err);
    buffer_free(&signed_text);
    return status;
}

Status document_load(Request *request, Error *err) {
    const char *path;
    Str bytes;
    TRY(request_path(request, &path, err));
    TRY(document_encode(request, &bytes, err));
    define_parameters(request, &request->run->parameters);
    /* This tree only says in which attribute a problem lies; the load below reports what is wrong. */
    if (document_parse(request, err) != OK) request->syntax.objects.count = 0;
    return run_load_text(request->run, path, bytes, NULL, err);
}

bool document_has_directives(Request *request) {
    Script script = {.path = "", .text = request->text};
    Lexer lexer = {&script, 0, script.text.len};
    Token token = {0};
    Error ignored;
    while (lexer_next(&lexer, &token, &ignored) == OK && token.kind != TOKEN_END &&
           token.kind != TOKEN_DIRECTIVE) {
    }
    script_free(&script);
    return token.kind == TOKEN_DIRECTIVE;
}

Json *document_id(const ScriptObject *object, Arena *arena) {
    return json_text(str_of(arena_printf(arena, "%s:%s", object->type, object->name)));
}

Status document_find(const Script *script, const Json *id, const ScriptObject **object, Error *err) {
    char type[5] = "";
    Str name = json_str(id), given_type = str_take_until(&name, ':');
    memcpy(type, given_type.ptr, MIN(given_type.len, sizeof type - 1));
    *object = script_find(script, type, name.ptr);
    return *object ? OK : fail(err, "the script has no object %s", json_str(id).ptr);
}
