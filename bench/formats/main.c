/* Time and peak memory of reading generated seat maps, each in a process of its own. */
#include "common/cli.h"
#include "driver/clock.h"

#include <holdfast/formats.h>

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROW_SEATS = 30,
    SECTION_ROWS = 50,
    SECTION_SEATS = ROW_SEATS * SECTION_ROWS
};

static uint32_t x_of(uint32_t seat)
{
    return seat * 30 + (seat >= ROW_SEATS / 2 ? 40 : 0);
}

static void write_plain(FILE *out, uint32_t seats)
{
    (void)fputs("section,category,row,seat\n", out);
    for (uint32_t i = 0; i < seats; i++)
        (void)fprintf(out, "S%u,Level %u,%u,%u\n", i / SECTION_SEATS, i / SECTION_SEATS % 4,
                      i / ROW_SEATS % SECTION_ROWS + 1, i % ROW_SEATS + 1);
}

/* Windows-1252 with decimal commas. No row's seats are together or in order. */
static void write_scattered(FILE *out, uint32_t seats)
{
    const uint32_t rows = seats / ROW_SEATS;
    (void)fputs("Block;Price level;Row;Seat No.;X;Y\r\n", out);
    for (uint32_t i = 0; i < seats; i++) {
        const uint32_t row = i % rows, seat = i / rows * 7 % ROW_SEATS;
        (void)fprintf(out, "S\374d %u;Level %u;%u;%u;%u,5;%u,25\r\n", row / SECTION_ROWS,
                      row / SECTION_ROWS % 4, row % SECTION_ROWS + 1, seat + 1, x_of(seat), row);
    }
}

static void write_pretix(FILE *out, uint32_t seats)
{
    (void)fputs("{\"zones\":[", out);
    for (uint32_t i = 0; i < seats; i++) {
        const uint32_t row = i / ROW_SEATS, seat = i % ROW_SEATS;
        if (i % SECTION_SEATS == 0)
            (void)fprintf(out, "%s{\"name\":\"S%u\",\"rows\":[", i ? "]}]}," : "",
                          i / SECTION_SEATS);
        if (seat == 0)
            (void)fprintf(out, "%s{\"row_number\":\"%u\",\"seats\":[",
                          row % SECTION_ROWS ? "]}," : "", row % SECTION_ROWS + 1);
        (void)fprintf(out,
                      "%s{\"seat_guid\":\"%u\",\"seat_number\":\"%u\",\"category\":\"Level %u\","
                      "\"position\":{\"x\":%u,\"y\":%u}}\n",
                      seat ? "," : "", i, seat + 1, i / SECTION_SEATS % 4, x_of(seat), row);
    }
    (void)fputs("]}]}]}\n", out);
}

typedef struct format {
    const char *name;
    void (*write)(FILE *out, uint32_t seats);
} format;

static bool measure(const format *kind, uint32_t seats)
{
    FILE *file = tmpfile();
    if (file)
        kind->write(file, seats);
    if (!file || fflush(file) != 0) {
        perror("holdfast-bench-formats: temporary file");
        return false;
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    hf_venue *venue;
    hf_error error = {"seats are missing"};
    hf_venue_info info = {0};
    const double start = stopwatch_seconds();
    const hf_status status = hf_venue_read_file(path, NULL, &venue, &error);
    const double seconds = stopwatch_seconds() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const bool ok =
        status == HF_OK && hf_venue_get_info(venue, &info) == HF_OK && info.seats == seats;
    const double peak = (double)usage.ru_maxrss * 1024;
    if (ok)
        (void)printf("%-14s %8u %8.1f %8.2f %8.0f %8.1f %10.0f %9.1f\n", kind->name, seats,
                     (double)ftell(file) / 1e6, seconds, seconds * 1e9 / seats, peak / 1e6,
                     peak / seats, (double)info.bytes / 1e6);
    else
        (void)fprintf(stderr, "holdfast-bench-formats: %s: %s\n", kind->name, error.message);
    hf_venue_destroy(venue);
    (void)fclose(file);
    return ok;
}

static bool measure_apart(const format *kind, uint32_t seats)
{
    (void)fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(measure(kind, seats) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    static const format formats[] = {
        {"plain CSV", write_plain}, {"scattered CSV", write_scattered}, {"pretix", write_pretix}};
    static const uint32_t sizes[] = {150000, 750000, 1500000};
    static const char usage[] =
        "Usage: holdfast-bench-formats\n"
        "Reads generated seat maps of up to 1.5 million seats, and prints time and memory.\n"
        "It takes no options.\n";
    cli_parse(&(cli_program){.name = "holdfast-bench-formats", .usage = usage}, argc, argv);
    (void)printf("%-14s %8s %8s %8s %8s %8s %10s %9s\n", "file", "seats", "file MB", "seconds",
                 "ns/seat", "peak MB", "bytes/seat", "venue MB");
    for (size_t kind = 0; kind < sizeof formats / sizeof *formats; kind++)
        for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++)
            if (!measure_apart(&formats[kind], sizes[size]))
                return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
