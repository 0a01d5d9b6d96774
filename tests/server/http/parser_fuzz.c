/* libFuzzer's target for the HTTP parser. Besides what the sanitizers find, it checks that a stream
 * yields the same requests however it is cut into reads, and that each keeps to the limits. */
#include "http/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

static void describe(const struct http_request *request, FILE *log)
{
    CHECK(request->body_size <= HTTP_MAX_BODY_BYTES && request->header_count <= HTTP_MAX_HEADERS);
    CHECK(request->is_http_1_0 || http_header(request, "host", 0));
    CHECK(!http_header(request, "Content-Length", 1));
    const char *length = http_header(request, "Content-Length", 0);
    if (http_header(request, "Transfer-Encoding", 0))
        CHECK(!length);
    else
        CHECK(request->body_size == (length ? strtoull(length, NULL, 10) : 0));

    fprintf(log, "%d %d %s ? %s\n", request->method, request->keep_alive, request->path,
            request->query);
    for (uint32_t i = 0; i < request->header_count; i++) {
        const char *name = request->bytes + request->headers[i].name;
        const char *value = request->bytes + request->headers[i].value;
        CHECK(name[0] && !strpbrk(name, " \t\r\n:") && !strpbrk(value, "\r\n"));
        fprintf(log, "%s: %s\n", name, value);
    }
    fwrite(request->body, 1, request->body_size, log);
}

struct transcript {
    char *text;
    size_t size;
};

static struct transcript parse_in_reads_of(size_t read_size, const char *bytes, size_t size)
{
    struct transcript transcript;
    FILE *log = open_memstream(&transcript.text, &transcript.size);
    struct http_parser parser = {0};
    http_parser_reset(&parser);
    enum http_progress progress = HTTP_INCOMPLETE;
    for (size_t done = 0, used; done < size && progress != HTTP_REFUSED; done += used) {
        const size_t given = size - done < read_size ? size - done : read_size;
        progress = http_parser_feed(&parser, bytes + done, given, &used);
        CHECK(used <= given && (used > 0 || progress == HTTP_REFUSED));
        if (progress == HTTP_COMPLETE) {
            describe(&parser.request, log);
            fprintf(log, "\nends at %zu\n", done + used);
            http_parser_reset(&parser);
        }
    }
    if (progress == HTTP_REFUSED)
        CHECK(parser.refusal.status >= 400 && parser.refusal.code && parser.refusal.detail);
    http_parser_reset(&parser);
    fclose(log);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct transcript whole = parse_in_reads_of(SIZE_MAX, (const char *)data, size);
    const struct transcript cut = parse_in_reads_of(1 + size % 7, (const char *)data, size);
    CHECK(whole.size == cut.size && memcmp(whole.text, cut.text, cut.size) == 0);
    free(whole.text);
    free(cut.text);
    return 0;
}
