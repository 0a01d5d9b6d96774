#include "http/request_log.h"

#include "base/json_writer.h"

#include <errno.h>
#include <event2/buffer.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_UNWRITTEN_BYTES = 8 << 20
};

struct request_log {
    int fd;
    pthread_t thread;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    struct evbuffer *unwritten;
    uint64_t dropped;
    bool stop;
};

static uint64_t monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* Moves the unwritten lines to `lines`, waiting for some if need be. False at the end. */
static bool take_lines(struct request_log *log, struct evbuffer *lines)
{
    pthread_mutex_lock(&log->lock);
    while (evbuffer_get_length(log->unwritten) == 0 && !log->stop)
        pthread_cond_wait(&log->wake, &log->lock);
    evbuffer_add_buffer(lines, log->unwritten);
    if (log->dropped > 0)
        evbuffer_add_printf(lines, "{\"dropped\":%llu}\n", (unsigned long long)log->dropped);
    log->dropped = 0;
    pthread_mutex_unlock(&log->lock);
    return evbuffer_get_length(lines) > 0;
}

static void *run(void *context)
{
    struct request_log *log = context;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* the main thread waits for the signals that stop */
    struct evbuffer *lines = must(evbuffer_new());
    for (bool worked = true; take_lines(log, lines);) {
        bool works = true;
        while (works && evbuffer_get_length(lines) > 0)
            works = evbuffer_write(lines, log->fd) > 0;
        if (worked && !works)
            report("the request log cannot be written: %s", strerror(errno));
        worked = works;
        evbuffer_drain(lines, SIZE_MAX);
        /* Lets lines gather, so that a busy server does not wake this thread for each. */
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    evbuffer_free(lines);
    return NULL;
}

struct request_log *request_log_open(const char *path, hf_error *error)
{
    const int fd = strcmp(path, "-") == 0
                       ? dup(STDOUT_FILENO)
                       : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail(error, "cannot open %s for writing: %s", path, strerror(errno));
        return NULL;
    }
    struct request_log *log = must_allocate(sizeof *log);
    *log = (struct request_log){.fd = fd, .unwritten = must(evbuffer_new())};
    pthread_mutex_init(&log->lock, NULL);
    pthread_cond_init(&log->wake, NULL);
    must(pthread_create(&log->thread, NULL, run, log) == 0 ? log : NULL);
    return log;
}

void request_log_close(struct request_log *log)
{
    if (!log)
        return;
    pthread_mutex_lock(&log->lock);
    log->stop = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    pthread_join(log->thread, NULL);
    evbuffer_free(log->unwritten);
    close(log->fd);
    free(log);
}

struct logged_request *logged_request_create(int fd)
{
    struct logged_request *logged = must(calloc(1, sizeof *logged));
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(fd, (struct sockaddr *)&peer, &size) == 0)
        getnameinfo((struct sockaddr *)&peer, size, logged->peer, sizeof logged->peer, NULL, 0,
                    NI_NUMERICHOST);
    return logged;
}

void logged_request_begin(struct logged_request *logged, const struct http_request *request)
{
    logged->method = llhttp_method_name(request->method);
    snprintf(logged->path, sizeof logged->path, "%s", request->path);
    logged->start_us = monotonic_us();
}

static void describe(const struct logged_request *logged, int status, struct json_writer *json)
{
    json_write_begin(json);
    json_write_number(json, "at_ms", (uint64_t)wall_ms());
    if (logged->peer[0])
        json_write_string(json, "peer", logged->peer);
    if (logged->caller[0])
        json_write_string(json, "caller", logged->caller);
    if (logged->method) {
        json_write_string(json, "method", logged->method);
        json_write_string(json, "path", logged->path);
        json_write_number(json, "took_us", monotonic_us() - logged->start_us);
    }
    json_write_number(json, "status", (uint64_t)status);
    json_write_close(json, '}');
    json_write_close(json, '\n');
}

void request_log_add(struct request_log *log, struct logged_request *logged, int status)
{
    struct json_writer json;
    describe(logged, status, &json);
    logged->method = NULL;
    logged->caller[0] = '\0';
    pthread_mutex_lock(&log->lock);
    if (evbuffer_get_length(log->unwritten) < MAX_UNWRITTEN_BYTES)
        evbuffer_add(log->unwritten, json.bytes, json.size);
    else
        log->dropped++;
    pthread_mutex_unlock(&log->lock);
    pthread_cond_signal(&log->wake);
}
