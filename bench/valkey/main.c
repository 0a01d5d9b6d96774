/* The module beside SET NX PX and a Lua script, pipelined, on one server, in interleaved rounds. */
#include "common/cli.h"
#include "driver/clock.h"
#include "workloads.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_ROUNDS = 99,
    /* Two batches of requests and of replies fit the socket's buffers, so a write cannot stall. */
    MAX_PIPELINE = 256,
};

typedef struct settings {
    const char *server, *module;
    uint32_t seats, rounds, pipeline;
} settings;

/* Every call of a round, formatted beforehand so that the client costs as little as it can. */
typedef struct requests {
    char *bytes;
    size_t *starts; /* one for each call, and the end */
    uint32_t calls;
} requests;

typedef struct samples {
    double rate[MAX_ROUNDS], cpu_us[MAX_ROUNDS];
} samples;

static const char usage[] =
    "Usage: holdfast-bench-valkey [options]\n"
    "Starts a server on loopback and compares HF.HOLD with SET NX PX and with a Lua script.\n\n"
    "  --server PROGRAM  redis-server, valkey-server or a path (redis-server)\n"
    "  --module FILE     the module (the one built with this program)\n"
    "  --seats N         seats in the venue; each round takes them all (200000)\n"
    "  --rounds N        rounds of each workload (9)\n"
    "  --pipeline N      calls in a batch, with two batches in flight (64)\n";

static settings parse(int argc, char **argv)
{
    settings out = {"redis-server", MODULE, 200000, 9, 64};
    const cli_option options[] = {
        {"server", .text = &out.server},
        {"module", .text = &out.module},
        {"seats", .u32 = &out.seats, .least = 4, .most = 2000000},
        {"rounds", .u32 = &out.rounds, .least = 1, .most = MAX_ROUNDS},
        {"pipeline", .u32 = &out.pipeline, .least = 1, .most = MAX_PIPELINE},
        {0},
    };
    cli_parse(&(cli_program){.name = "holdfast-bench-valkey", .usage = usage, .options = options},
              argc, argv);
    out.seats -= out.seats % 4; /* whole parties of four */
    return out;
}

static requests format_requests(const workload *work, uint32_t seats)
{
    /* A prime above any count of calls, so that its multiples visit each party once, scattered. */
    const uint64_t stride = 2654435761u;
    requests out = {.calls = seats / work->party};
    size_t size;
    FILE *stream = open_memstream(&out.bytes, &size);
    out.starts = calloc((size_t)out.calls + 1, sizeof *out.starts);
    if (!stream || !out.starts)
        err(1, "cannot format the requests");
    for (uint32_t i = 0; i < out.calls; i++) {
        char *command;
        const int length =
            work->format(&command, i + 1, (uint32_t)(i * stride % out.calls) * work->party);
        if (length < 0 || fwrite(command, (size_t)length, 1, stream) != 1)
            errx(1, "cannot format the requests");
        out.starts[i + 1] = out.starts[i] + (size_t)length;
        redisFreeCommand(command);
    }
    fclose(stream);
    return out;
}

static void send_calls(int socket, const requests *all, uint32_t first, uint32_t end)
{
    for (size_t at = all->starts[first]; at < all->starts[end];) {
        const ssize_t sent = write(socket, all->bytes + at, all->starts[end] - at);
        if (sent <= 0)
            err(1, "cannot write to the server");
        at += (size_t)sent;
    }
}

/* Returns how many replies were grants. */
static uint32_t exchange(int socket, const requests *all, uint32_t batch, int granted)
{
    /* With no functions to build objects, the reader gives each reply's type in place of one. */
    redisReader *reader = redisReaderCreateWithFunctions(NULL);
    uint32_t sent = 0, answered = 0, grants = 0;
    while (answered < all->calls) {
        while (sent < all->calls && sent - answered <= batch) {
            const uint32_t end = all->calls - sent < batch ? all->calls : sent + batch;
            send_calls(socket, all, sent, end);
            sent = end;
        }
        char bytes[65536];
        const ssize_t size = read(socket, bytes, sizeof bytes);
        if (size <= 0 || redisReaderFeed(reader, bytes, (size_t)size) != REDIS_OK)
            errx(1, "cannot read from the server");
        for (void *type; redisReaderGetReply(reader, &type) == REDIS_OK && type; answered++)
            grants += (intptr_t)type == granted;
    }
    redisReaderFree(reader);
    return grants;
}

static void run(const node *server, const workload *work, const settings *with, uint32_t round,
                samples *out)
{
    freeReplyObject(node_ask(server, "FLUSHALL SYNC"));
    work->prepare(server, with->seats);
    const requests all = format_requests(work, with->seats);

    const double cpu_before = node_cpu_seconds(server), before = stopwatch_seconds();
    const uint32_t grants = exchange(server->link->fd, &all, with->pipeline, work->granted);
    out->rate[round] = grants / (stopwatch_seconds() - before);
    out->cpu_us[round] = (node_cpu_seconds(server) - cpu_before) * 1e6 / all.calls;

    const long long held = work->seats_held(server);
    if (grants != all.calls || held != with->seats)
        errx(1, "%s: %u grants of %u calls, and %lld seats held of %u", work->name, grants,
             all.calls, held, with->seats);
    free(all.bytes);
    free(all.starts);
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts the values. */
static double median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void report(samples *all, uint32_t rounds)
{
    double rate[WORKLOADS], cpu_us[WORKLOADS];
    puts("| Workload | Grants/s, median | Slowest | Fastest | Server CPU a call, us |\n"
         "|---|--:|--:|--:|--:|");
    for (size_t i = 0; i < WORKLOADS; i++) {
        rate[i] = median(all[i].rate, rounds);
        cpu_us[i] = median(all[i].cpu_us, rounds);
        printf("| %s | %.0f | %.0f | %.0f | %.2f |\n", workloads[i].name, rate[i], all[i].rate[0],
               all[i].rate[rounds - 1], cpu_us[i]);
    }
    putchar('\n');
    for (size_t i = 0; i < WORKLOADS; i += 2) {
        const double ratio = rate[i + 1] / rate[i];
        printf("Against %s: %.2f times the grants, %.2f times by server CPU\n", workloads[i].name,
               ratio, cpu_us[i] / cpu_us[i + 1]);
    }
}

int main(int argc, char **argv)
{
    const settings with = parse(argc, argv);
    node server = node_start(with.server, with.module);
    samples all[WORKLOADS];
    /* Each round starts one workload later, so that none always runs first. */
    for (uint32_t round = 0; round < with.rounds; round++)
        for (uint32_t i = 0; i < WORKLOADS; i++) {
            const uint32_t which = (round + i) % WORKLOADS;
            run(&server, &workloads[which], &with, round, &all[which]);
        }
    node_stop(&server);
    printf("%s, %u seats, %u rounds, batches of %u; no replica and no log\n\n", with.server,
           with.seats, with.rounds, with.pipeline);
    report(all, with.rounds);
    return 0;
}
