#include "objects/remote_place.h"

const Attribute remote_place_attributes[] = {
    {"url", AS_STRING,
     "The server and the file or pattern, as in ftp://user:password@host:port/directory/name. It may also "
     "start with "
     "ftps, sftp or https."},
    {"server", AS_STRING, "The host's name or address, in place of url."},
    {"protocol", AS_CHOICE, "With server: how to talk to it. ftps is FTP that starts in TLS, on port 990.",
     .choices = PROTOCOL_CHOICES, .fallback = "ftp"},
    {"port", AS_INTEGER, "With server: its port. By default the protocol's own, which for FTP is 21."},
    {"directory", AS_STRING, "With server: where relative names start. By default the login directory."},
    {"name_encoding", AS_ENCODING,
     "The encoding of names and logins on the server, where it differs from encoding.", .fallback = "auto"},
    {.includes = remote_login_attributes},
    {0},
};

/* An editor saves the fields that were left empty. */
static bool is_given(const Settings *settings, const char *attribute) {
    const Setting *setting = settings_has(settings, attribute) ? settings_get(settings, attribute) : NULL;
    return setting && (setting->is_list ? setting->items.count : setting->filled.text.len);
}

static Status read_url(const Settings *settings, const char *url, RemoteServer *server, RemotePlace *place,
                       Error *err) {
    static const char *const replaced[] = {"server",    "protocol", "port",      "directory",      "filename",
                                           "filenames", "starname", "starnames", "file_list_input"};
    TRY(settings_blame(settings, "url", remote_url_parse(url, settings->arena, server, &place->start, err),
                       err));
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        if (is_given(settings, replaced[i]))
            return settings_fail(
                settings, replaced[i], err,
                "%s conflicts with url, which names the server, the port, the directory and the file",
                replaced[i]);
    Str shown;
    TRY(encoding_decode(place->encoding, str_of(place->start.shown_directory), "url", settings->arena, &shown,
                        err));
    place->start.shown_directory = shown.ptr;
    return OK;
}

static Status set_directory(RemotePlace *place, const char *spelling, Arena *arena, Error *err) {
    place->start.shown_directory = spelling[0] ? path_join(spelling, "", arena) : "";
    return remote_encode(place->encoding, place->start.shown_directory, "directory", arena,
                         &place->start.directory, err);
}

static Status read_server(const Settings *settings, RemoteServer *server, RemotePlace *place, Error *err) {
    if (!is_given(settings, "server"))
        return settings_fail(settings, NULL, err, "either server or url is needed");
    server->protocol = (Protocol)settings_choice(settings, "protocol");
    Str host = str_trim_white(str_of(settings_string(settings, "server")));
    TRY(settings_blame(settings, "server", remote_server_set_host(server, host, settings->arena, err), err));
    if (settings_has(settings, "port"))
        TRY(settings_blame(settings, "port",
                           remote_server_set_port(server, settings_integer(settings, "port", 0), err), err));
    const char *directory = settings_string(settings, "directory");
    return settings_blame(settings, "directory",
                          set_directory(place, directory ? directory : "", settings->arena, err), err);
}

Status remote_place_bind(Task *task, const Settings *settings, RemotePlace *place, Error *err) {
    Encoding stated = settings_encoding(settings, "name_encoding");
    if (!stated.name) stated = settings_encoding(settings, "encoding");
    *place = (RemotePlace){.encoding = remote_encoding(task, stated)};
    RemoteServer server = {0};
    const char *url;
    TRY(remote_setting(settings, "url", place->encoding, &url, err));
    TRY(url ? read_url(settings, url, &server, place, err) : read_server(settings, &server, place, err));
    return remote_login_bind(task, settings, place->encoding, server, &place->client, err);
}

Status remote_place_browse(Task *task, const Settings *settings, const char *directory,
                           RemoteEntries *entries, Error *err) {
    Arena *arena = &task->arena;
    RemotePlace place;
    TRY(remote_place_bind(task, settings, &place, err));
    if (directory) TRY(set_directory(&place, directory, arena, err));
    TRY(remote_list(place.client, place.start.directory, place.start.shown_directory, arena, entries, err));
    for (size_t i = 0; i < entries->count; i++) {
        RemoteEntry *entry = &entries->items[i];
        TRY(remote_settle_kind(place.client, place.start.directory, entry, err));
        entry->name = remote_decode_leniently(place.encoding, entry->name, arena);
    }
    return OK;
}
