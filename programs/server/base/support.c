#include "base/support.h"

#include <holdfast/clock.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *must(void *allocated)
{
    if (!allocated) {
        report("out of memory");
        abort();
    }
    return allocated;
}

void *must_allocate(size_t size)
{
    return must(malloc(size ? size : 1));
}

uint64_t monotonic_ms(void)
{
    return hf_clock_now_ms((hf_clock){0});
}

int64_t wall_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void report(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "holdfast-server: %s\n", line);
}

bool fail(hf_error *error, const char *format, ...)
{
    if (!failed(error)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool failed(const hf_error *error)
{
    return error->message[0] != '\0';
}

bool parse_decimal(const char *text, uint64_t most, uint64_t *value)
{
    if (!text[0] || (text[0] == '0' && text[1]))
        return false;
    uint64_t sum = 0;
    for (; *text; text++) {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(sum, 10u, &sum) ||
            __builtin_add_overflow(sum, (unsigned)(*text - '0'), &sum) || sum > most)
            return false;
    }
    *value = sum;
    return true;
}

struct blob *blob_from(struct evbuffer *buffer)
{
    size_t size = evbuffer_get_length(buffer);
    struct blob *blob = must_allocate(sizeof *blob + size);
    atomic_init(&blob->users, 1);
    blob->size = size;
    evbuffer_remove(buffer, blob->bytes, size);
    evbuffer_free(buffer);
    return blob;
}

static void drop_when_sent(const void *bytes, size_t size, void *blob)
{
    (void)bytes;
    (void)size;
    blob_drop(blob);
}

void blob_append_to(struct blob *blob, struct evbuffer *buffer)
{
    atomic_fetch_add(&blob->users, 1);
    evbuffer_add_reference(buffer, blob->bytes, blob->size, drop_when_sent, blob);
}

void blob_drop(struct blob *blob)
{
    if (blob && atomic_fetch_sub(&blob->users, 1) == 1)
        free(blob);
}
