#include "http/loop.h"

#include "api/stream.h"
#include "dispatch/router.h"
#include "http/connection.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const struct timeval tick_period = {.tv_usec = 100000};

static void on_request(struct evhttp_request *request, void *context)
{
    struct loop *loop = context;
    connection_touch(loop, request, CONNECTION_IDLE);
    pthread_mutex_lock(&loop->gate);
    router_dispatch(loop, request);
    pthread_mutex_unlock(&loop->gate);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    struct loop *loop = context;
    loop->now_ms = monotonic_ms();
    pthread_mutex_lock(&loop->gate);
    streams_feed(loop);
    pthread_mutex_unlock(&loop->gate);
    connections_drop_stale(loop);
}

static void on_bell(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct loop *loop = context;
    eventfd_t rings;
    eventfd_read(fd, &rings);
    pthread_mutex_lock(&loop->mailbox_lock);
    struct request *request = loop->mailbox;
    loop->mailbox = NULL;
    bool stop = loop->stop;
    pthread_mutex_unlock(&loop->mailbox_lock);

    for (struct request *next; request; request = next) {
        next = request->next;
        connection_touch(loop, request->http, CONNECTION_IDLE);
        /* If the client has left, this only frees the request. */
        request_reply(request, request->answer);
        json_decref(request->body);
        free(request);
    }
    if (stop)
        event_base_loopexit(loop->base, &tick_period); /* time to write those answers */
}

void loop_post(struct request *request)
{
    struct loop *loop = request->loop;
    pthread_mutex_lock(&loop->mailbox_lock);
    bool first = !loop->mailbox;
    request->next = loop->mailbox;
    loop->mailbox = request;
    pthread_mutex_unlock(&loop->mailbox_lock);
    if (first)
        eventfd_write(event_get_fd(loop->bell), 1);
}

/* A bound socket, or -1 with errno set. */
static int bind_socket(const struct addrinfo *address, bool shared)
{
    const int on = 1;
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (shared)
        setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static void loop_create(struct loop *loop, struct server *server)
{
    *loop = (struct loop){.server = server, .now_ms = monotonic_ms()};
    pthread_mutex_init(&loop->gate, NULL);
    pthread_mutex_init(&loop->mailbox_lock, NULL);
    /* evhttp turns reading and writing off and on for each request; this merges those calls. */
    struct event_config *config = must(event_config_new());
    event_config_set_flag(config, EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    loop->base = must(event_base_new_with_config(config));
    event_config_free(config);
    loop->timer = must(event_new(loop->base, -1, EV_PERSIST, on_tick, loop));
    loop->bell = must(event_new(loop->base, eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
                                EV_READ | EV_PERSIST, on_bell, loop));
    event_add(loop->timer, &tick_period);
    event_add(loop->bell, NULL);
    loop->http = must(evhttp_new(loop->base));
    evhttp_set_gencb(loop->http, on_request, loop);
    evhttp_set_allowed_methods(loop->http, UINT16_MAX); /* the router refuses, in JSON */
    evhttp_set_default_content_type(loop->http, NULL);
    connections_watch(loop);
}

/* SO_REUSEPORT would share the port with another server in silence, so a socket without it finds
 * out first whether the port is free. This also turns port 0 into a number. */
static bool claim_port(struct addrinfo *address, uint32_t *port)
{
    int fd = bind_socket(address, false);
    if (fd < 0)
        return false;
    char service[NI_MAXSERV] = "0";
    getsockname(fd, address->ai_addr, &address->ai_addrlen);
    getnameinfo(address->ai_addr, address->ai_addrlen, NULL, 0, service, sizeof service,
                NI_NUMERICSERV);
    *port = (uint32_t)strtoul(service, NULL, 10);
    close(fd);
    return true;
}

bool loops_listen(struct server *server, hf_error *error)
{
    struct options *options = &server->options;
    connections_fit_file_limit(options);
    server->loops =
        must(aligned_alloc(alignof(struct loop), options->threads * sizeof *server->loops));
    for (uint32_t i = 0; i < options->threads; i++)
        loop_create(&server->loops[i], server);

    char service[16];
    snprintf(service, sizeof service, "%u", options->port);
    struct addrinfo *address;
    int status = getaddrinfo(options->host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                             &address);
    if (status != 0)
        return fail(error, "cannot listen on %s: %s", options->host, gai_strerror(status));
    bool ok = claim_port(address, &options->port);
    for (uint32_t i = 0; ok && i < options->threads; i++) {
        int fd = bind_socket(address, true);
        ok = fd >= 0 && listen(fd, SOMAXCONN) == 0 &&
             evhttp_accept_socket(server->loops[i].http, fd) == 0;
    }
    if (!ok)
        fail(error, "cannot listen on %s port %s: %s", options->host, service, strerror(errno));
    freeaddrinfo(address);
    return ok;
}

static void *run(void *context)
{
    struct loop *loop = context;
    event_base_dispatch(loop->base);
    streams_end(loop);
    return NULL;
}

void loops_start(struct server *server)
{
    for (struct loop *loop = server->loops; loop < server->loops + server->options.threads; loop++)
        must(pthread_create(&loop->thread, NULL, run, loop) == 0 ? loop : NULL);
}

void loops_stop(struct server *server)
{
    for (uint32_t i = 0; i < server->options.threads; i++) {
        struct loop *loop = &server->loops[i];
        pthread_mutex_lock(&loop->mailbox_lock);
        loop->stop = true;
        pthread_mutex_unlock(&loop->mailbox_lock);
        eventfd_write(event_get_fd(loop->bell), 1);
    }
    for (uint32_t i = 0; i < server->options.threads; i++)
        pthread_join(server->loops[i].thread, NULL);
}

void loops_destroy(struct server *server)
{
    for (uint32_t i = 0; server->loops && i < server->options.threads; i++) {
        struct loop *loop = &server->loops[i];
        int bell = event_get_fd(loop->bell);
        evhttp_free(loop->http);
        event_free(loop->timer);
        event_free(loop->bell);
        close(bell);
        event_base_free(loop->base);
        free(loop->connections);
    }
    free(server->loops);
}

void loops_pause(const struct server *server)
{
    for (uint32_t i = 0; i < server->options.threads; i++)
        pthread_mutex_lock(&server->loops[i].gate);
}

void loops_resume(const struct server *server)
{
    for (uint32_t i = 0; i < server->options.threads; i++)
        pthread_mutex_unlock(&server->loops[i].gate);
}

void loops_wait_for_handlers(const struct server *server)
{
    for (uint32_t i = 0; i < server->options.threads; i++) {
        pthread_mutex_lock(&server->loops[i].gate);
        pthread_mutex_unlock(&server->loops[i].gate);
    }
}
