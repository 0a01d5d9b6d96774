#include "peers/http_link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

char *put_decimal(char *at, uint64_t number)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    at = mempcpy(at, first, (size_t)(digits + sizeof digits - first));
    *at = '\0';
    return at;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size)
{
    http_link *link = parser->data;
    if (link->reply_size + size >= link->reply_room) {
        char *grown = realloc(link->reply, 2 * (link->reply_size + size));
        if (!grown)
            return -1;
        link->reply = grown;
        link->reply_room = 2 * (link->reply_size + size);
    }
    *(char *)mempcpy(link->reply + link->reply_size, bytes, size) = '\0';
    link->reply_size += size;
    return 0;
}

static int on_complete(llhttp_t *parser)
{
    ((http_link *)parser->data)->complete = true;
    return 0;
}

/* -1 if it cannot. `authority` is HOST:PORT, where the host may be in brackets. */
static int connect_to(const char *authority)
{
    char host[HTTP_TEXT_BYTES];
    (void)snprintf(host, sizeof host, "%s", authority + (authority[0] == '['));
    char *port = strrchr(host, ':');
    if (!port)
        return -1;
    *port++ = '\0';
    host[strcspn(host, "]")] = port[strcspn(port, "/")] = '\0';
    struct addrinfo *found;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    const struct timeval timeout = {.tv_sec = PEER_TIMEOUT_S};
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
                    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
                    connect(fd, found->ai_addr, found->ai_addrlen) != 0)) {
        (void)close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

http_link *http_open(const char *address, const char *token, const char *prefix)
{
    static const llhttp_settings_t settings = {.on_body = on_body,
                                               .on_message_complete = on_complete};
    const char *authority = address + strlen("http://");
    http_link *link = bench_allocate(1, sizeof *link);
    link->reply_room = HTTP_TEXT_BYTES;
    link->reply = bench_allocate(1, link->reply_room);
    (void)snprintf(link->prefix, sizeof link->prefix, "%s", prefix);
    (void)snprintf(link->headers, sizeof link->headers,
                   " HTTP/1.1\r\nHost: %.*s\r\nAuthorization: Bearer %.*s\r\n"
                   "Content-Type: application/json\r\nContent-Length: ",
                   HTTP_TEXT_BYTES, authority, HTTP_TEXT_BYTES, token);
    llhttp_init(&link->parser, HTTP_RESPONSE, &settings);
    link->parser.data = link;
    link->socket = connect_to(authority);
    if (link->socket < 0)
        bench_fail("cannot connect to %s", address);
    return link;
}

void http_close(void *handle)
{
    http_link *link = handle;
    if (link->socket >= 0)
        (void)close(link->socket);
    free(link->reply);
    free(link);
}

int http_call(http_link *link, const char *method, const char *path, const char *body)
{
    char bytes[16 * HTTP_TEXT_BYTES];
    char *end = stpcpy(stpcpy(stpcpy(stpcpy(bytes, method), " "), link->prefix), path);
    end = put_decimal(stpcpy(end, link->headers), strlen(body));
    end = stpcpy(stpcpy(end, "\r\n\r\n"), body);
    link->complete = false;
    link->reply_size = 0;
    link->reply[0] = '\0';
    if (send(link->socket, bytes, (size_t)(end - bytes), MSG_NOSIGNAL) != end - bytes)
        return bench_fail("cannot send to the server: %s", strerror(errno));
    while (!link->complete) {
        const ssize_t size = recv(link->socket, bytes, sizeof bytes, 0);
        if (size < 0 && errno == EINTR)
            continue;
        if (size <= 0)
            return bench_fail("no answer from the server: %s",
                              size ? strerror(errno) : "it closed");
        if (llhttp_execute(&link->parser, bytes, (size_t)size) != HPE_OK)
            return bench_fail("the server's answer: %s", llhttp_get_error_reason(&link->parser));
    }
    return link->parser.status_code;
}
