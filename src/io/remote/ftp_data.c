#include "io/remote/ftp_data.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

static void cork(int socket, int is_corked) {
    setsockopt(socket, IPPROTO_TCP, TCP_CORK, &is_corked, sizeof is_corked);
}

static int on_open(void *context, curl_socket_t socket, curlsocktype purpose) {
    Connection *connection = context;
    (void)purpose;
    if (!connection->data.is_expected) return CURL_SOCKOPT_OK;
    connection->data.socket = socket;
    cork(socket, true);
    return CURL_SOCKOPT_OK;
}

static int on_traffic(CURL *easy, curl_infotype kind, char *bytes, size_t len, void *context) {
    Connection *connection = context;
    (void)easy;
    if (kind != CURLINFO_HEADER_OUT) return 0;
    Str verb = {bytes, MIN(len, 4)};
    connection->data.is_expected = str_in_keywords(verb, "EPSV|PASV");
    if (str_in_keywords(verb, "RETR|STOR|MLSD|NLST|LIST")) cork(connection->data.socket, false);
    return 0;
}

static void wait_for_peer_to_close(int socket, long timeout_seconds) {
    char unread[4096];
    shutdown(socket, SHUT_WR);
    while (poll(&(struct pollfd){socket, POLLIN}, 1, (int)timeout_seconds * 1000) > 0 &&
           read(socket, unread, sizeof unread) > 0) {
    }
}

static int on_close(void *context, curl_socket_t socket) {
    Connection *connection = context;
    if (socket == connection->data.socket) {
        if (connection->data.is_all_sent)
            wait_for_peer_to_close(socket, connection->client->server.timeout_seconds);
        connection->data.socket = -1;
    }
    return close(socket);
}

void ftp_data_watch(Connection *connection) {
    connection->data = (FtpData){.socket = -1};
    CONNECTION_SET(connection, CURLOPT_SOCKOPTFUNCTION, on_open);
    CONNECTION_SET(connection, CURLOPT_SOCKOPTDATA, connection);
    CONNECTION_SET(connection, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    CONNECTION_SET(connection, CURLOPT_CLOSESOCKETDATA, connection);
    CONNECTION_SET(connection, CURLOPT_DEBUGFUNCTION, on_traffic);
    CONNECTION_SET(connection, CURLOPT_DEBUGDATA, connection);
    CONNECTION_SET(connection, CURLOPT_VERBOSE, 1L);
}
