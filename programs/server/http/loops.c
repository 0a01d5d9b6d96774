#include "http/loops.h"

#include "base/support.h"

#include <errno.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPARE_FILES = 64,
    /* For partly sent requests and unsent responses: in all, and at least for each loop. */
    MAX_BUFFERED_BYTES = 32 << 20,
    MIN_LOOP_BUFFERED_BYTES = 1 << 20,
    MAX_UNSENT_IN_KERNEL_BYTES = 65536, /* for each socket */
};

static const struct timeval tick_period = {.tv_usec = 100000};

struct loop {
    alignas(64) struct http_loops *owner;
    pthread_t thread;
    struct connection_set connections;
    struct evconnlistener *listener;
    struct event *timer, *wakeup;
    /* Held around on_request and on_tick. Other threads take it only to pause or wait for them. */
    pthread_mutex_t handler_lock;
    pthread_mutex_t task_lock; /* guards the next two */
    struct http_task *tasks;
    bool stop;
    uint32_t number; /* never changes */
};

struct http_loops {
    struct http_options options;
    struct http_limits limits;
    struct request_log *log;
    struct loop *first, *end;
};

static void on_request(void *context, struct http_connection *connection,
                       const struct http_request *request)
{
    struct loop *loop = context;
    const struct http_options *options = &loop->owner->options;
    pthread_mutex_lock(&loop->handler_lock);
    options->on_request(options->context, loop->number, connection, request);
    pthread_mutex_unlock(&loop->handler_lock);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    struct loop *loop = context;
    const struct http_options *options = &loop->owner->options;
    connection_set_tick(&loop->connections);
    pthread_mutex_lock(&loop->handler_lock);
    options->on_tick(options->context, loop->number);
    pthread_mutex_unlock(&loop->handler_lock);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int peer_size, void *context)
{
    (void)listener;
    (void)peer;
    (void)peer_size;
    struct loop *loop = context;
    connection_set_accept(&loop->connections, fd);
}

static void on_wakeup(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct loop *loop = context;
    eventfd_t count;
    eventfd_read(fd, &count);
    pthread_mutex_lock(&loop->task_lock);
    struct http_task *task = loop->tasks;
    loop->tasks = NULL;
    const bool stop = loop->stop;
    pthread_mutex_unlock(&loop->task_lock);

    for (struct http_task *next; task; task = next) {
        next = task->next;
        task->run(task);
    }
    if (stop)
        event_base_loopexit(loop->connections.base, &tick_period);
}

void http_post(struct http_loops *loops, uint32_t loop, struct http_task *task)
{
    struct loop *target = &loops->first[loop];
    pthread_mutex_lock(&target->task_lock);
    const bool was_empty = !target->tasks;
    task->next = target->tasks;
    target->tasks = task;
    pthread_mutex_unlock(&target->task_lock);
    if (was_empty)
        eventfd_write(event_get_fd(target->wakeup), 1);
}

static void loop_init(struct loop *loop, struct http_loops *owner)
{
    struct event_base *base = must(event_base_new());
    *loop = (struct loop){
        .owner = owner,
        .number = (uint32_t)(loop - owner->first),
        .connections = {.base = base,
                        .limits = &owner->limits,
                        .log = owner->log,
                        .handler = on_request,
                        .context = loop},
        .timer = must(event_new(base, -1, EV_PERSIST, on_tick, loop)),
        .wakeup = must(event_new(base, eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), EV_READ | EV_PERSIST,
                                 on_wakeup, loop)),
    };
    connection_set_init(&loop->connections);
    pthread_mutex_init(&loop->handler_lock, NULL);
    pthread_mutex_init(&loop->task_lock, NULL);
    event_add(loop->timer, &tick_period);
    event_add(loop->wakeup, NULL);
}

/* A bound socket, or -1 with errno set. Accepted sockets inherit its TCP options. */
static int bind_socket(const struct addrinfo *address, bool shared)
{
    const int on = 1, unsent_bytes = MAX_UNSENT_IN_KERNEL_BYTES;
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
    if (shared)
        setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* With SO_REUSEPORT the loops would silently share the port with another server. So a socket
 * without that option checks first that the port is free. This also turns port 0 into a number. */
static bool claim_port(struct addrinfo *address, uint32_t *port)
{
    int fd = bind_socket(address, false);
    if (fd < 0)
        return false;
    getsockname(fd, address->ai_addr, &address->ai_addrlen);
    const void *bound = address->ai_addr;
    *port = ntohs(address->ai_family == AF_INET6 ? ((const struct sockaddr_in6 *)bound)->sin6_port
                                                 : ((const struct sockaddr_in *)bound)->sin_port);
    close(fd);
    return true;
}

static bool bind_loops(struct http_loops *loops, struct http_options *options, hf_error *error)
{
    char service[16];
    snprintf(service, sizeof service, "%u", options->port);
    struct addrinfo *address;
    int status = getaddrinfo(options->host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                             &address);
    if (status != 0)
        return fail(error, "cannot listen on %s: %s", options->host, gai_strerror(status));
    bool ok = claim_port(address, &options->port);
    for (struct loop *loop = loops->first; ok && loop < loops->end; loop++) {
        const int fd = bind_socket(address, true);
        if (fd >= 0)
            loop->listener =
                evconnlistener_new(loop->connections.base, on_accept, loop,
                                   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, SOMAXCONN, fd);
        ok = loop->listener != NULL;
    }
    if (!ok)
        fail(error, "cannot listen on %s port %s: %s", options->host, service, strerror(errno));
    freeaddrinfo(address);
    return ok;
}

static void fit_file_limit(struct http_options *options)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        getrlimit(RLIMIT_NOFILE, &files);
    rlim_t spare = SPARE_FILES + 8 * (rlim_t)options->threads;
    if (files.rlim_cur < options->max_connections + spare) {
        options->max_connections = files.rlim_cur > spare ? (uint32_t)(files.rlim_cur - spare) : 2;
        report("the limit on open files allows only %u connections", options->max_connections);
    }
}

struct http_loops *http_listen(struct http_options *options, hf_error *error)
{
    struct request_log *log = NULL;
    if (options->request_log && !(log = request_log_open(options->request_log, error)))
        return NULL;
    fit_file_limit(options);
    const size_t share = MAX_BUFFERED_BYTES / options->threads;
    struct http_loops *loops = must_allocate(sizeof *loops);
    *loops = (struct http_loops){
        .options = *options,
        .log = log,
        .limits = {.max_connections = options->max_connections,
                   .idle_ms = options->idle_ms,
                   .max_buffered_bytes =
                       share > MIN_LOOP_BUFFERED_BYTES ? share : MIN_LOOP_BUFFERED_BYTES},
        .first = must(aligned_alloc(alignof(struct loop), options->threads * sizeof(struct loop))),
    };
    loops->end = loops->first + options->threads;
    for (struct loop *loop = loops->first; loop < loops->end; loop++)
        loop_init(loop, loops);
    if (bind_loops(loops, options, error))
        return loops;
    http_destroy(loops);
    return NULL;
}

static void *run(void *context)
{
    struct loop *loop = context;
    connection_set_tick(&loop->connections); /* loading the database may have taken long */
    event_base_dispatch(loop->connections.base);
    return NULL;
}

void http_start(struct http_loops *loops)
{
    for (struct loop *loop = loops->first; loop < loops->end; loop++)
        must(pthread_create(&loop->thread, NULL, run, loop) == 0 ? loop : NULL);
}

void http_stop(struct http_loops *loops)
{
    for (struct loop *loop = loops->first; loop < loops->end; loop++) {
        pthread_mutex_lock(&loop->task_lock);
        loop->stop = true;
        pthread_mutex_unlock(&loop->task_lock);
        eventfd_write(event_get_fd(loop->wakeup), 1);
    }
    for (struct loop *loop = loops->first; loop < loops->end; loop++)
        pthread_join(loop->thread, NULL);
}

void http_destroy(struct http_loops *loops)
{
    if (!loops)
        return;
    for (struct loop *loop = loops->first; loop < loops->end; loop++) {
        const int wakeup = event_get_fd(loop->wakeup);
        connection_set_destroy(&loop->connections);
        if (loop->listener)
            evconnlistener_free(loop->listener);
        event_free(loop->timer);
        event_free(loop->wakeup);
        close(wakeup);
        event_base_free(loop->connections.base);
    }
    request_log_close(loops->log);
    free(loops->first);
    free(loops);
}

void http_pause(struct http_loops *loops)
{
    for (struct loop *loop = loops->first; loop < loops->end; loop++)
        pthread_mutex_lock(&loop->handler_lock);
}

void http_resume(struct http_loops *loops)
{
    for (struct loop *loop = loops->first; loop < loops->end; loop++)
        pthread_mutex_unlock(&loop->handler_lock);
}

void http_wait_for_handlers(struct http_loops *loops)
{
    for (struct loop *loop = loops->first; loop < loops->end; loop++) {
        pthread_mutex_lock(&loop->handler_lock);
        pthread_mutex_unlock(&loop->handler_lock);
    }
}

struct http_stats http_get_stats(const struct http_loops *loops)
{
    struct http_stats stats = {.connections = loops->limits.connections,
                               .dropped_connections = loops->limits.dropped_connections};
    for (const struct loop *loop = loops->first; loop < loops->end; loop++)
        for (size_t digit = 0; digit < sizeof stats.responses / sizeof *stats.responses; digit++)
            stats.responses[digit] += loop->connections.responses[digit];
    return stats;
}
