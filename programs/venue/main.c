/* holdfast-venue: shows how a seat map was understood. */
#include "views.h"

#include "common/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_COLUMNS = 32
};

static const char usage[] =
    "Usage: holdfast-venue [OPTIONS] FILE\n"
    "Reads a seat map (CSV or a pretix seating plan) and prints a summary, with anything that\n"
    "was inferred or ignored. FILE may be - for standard input.\n"
    "\n"
    "  --svg OUT             draw the map in the file OUT\n"
    "  --csv                 print the venue as clean CSV instead of the summary, and the\n"
    "                        notes on standard error\n"
    "  --column WHAT=HEADER  say which column is WHAT: its header, #3 for the third, or nothing\n"
    "                        for none. WHAT is section, category, row, seat, aisle_before,\n"
    "                        aisle_after, rank, x, y, capacity, on_request or new_row. A file\n"
    "                        without a header needs its columns named by number\n"
    "  --help                print this\n"
    "\n"
    "Exit status: 0; 1 for a bad file or a failed write; 2 for bad options.\n";

typedef struct request {
    const char *path, *svg_path;
    bool csv;
    hf_named_column columns[MAX_COLUMNS];
    uint32_t column_count;
} request;

static void name_column(cli_value value, void *target)
{
    request *asked = target;
    for (hf_column column = 0; hf_column_name(column); column++) {
        const size_t size = strlen(hf_column_name(column));
        if (strncmp(value.text, hf_column_name(column), size) != 0 || value.text[size] != '=')
            continue;
        for (uint32_t i = 0; i < asked->column_count; i++)
            if (asked->columns[i].column == column)
                cli_refuse("--column is given twice for %s", hf_column_name(column));
        asked->columns[asked->column_count++] = (hf_named_column){column, value.text + size + 1};
        return;
    }
    cli_refuse("--column takes WHAT=HEADER, such as seat=Chair, not %s", value.text);
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static request parse_options(int argc, char **argv)
{
    request asked = {0};
    const cli_option options[] = {
        {"svg", .text = &asked.svg_path},
        {"csv", .flag = &asked.csv},
        {"column", .read = name_column, .target = &asked},
        {0},
    };
    const cli_program program = {
        .name = "holdfast-venue", .usage = usage, .options = options, .takes_operands = true};
    const int operand = cli_parse(&program, argc, argv);
    if (argc - operand != 1)
        cli_refuse("give one seat-map file");
    asked.path = strcmp(argv[operand], "-") == 0 ? "/dev/stdin" : argv[operand];
    if (asked.svg_path && same_file(asked.path, asked.svg_path))
        cli_refuse("--svg would overwrite the seat map %s", asked.svg_path);
    return asked;
}

static bool fail(const char *subject, const char *cause)
{
    (void)fprintf(stderr, "holdfast-venue: %s: %s\n", subject, cause);
    return false;
}

static void keep_note(void *notes, const char *text)
{
    (void)fprintf(notes, "  %s\n", text);
}

static bool save_svg(const hf_venue *venue, const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return fail(path, strerror(errno));
    const bool drawn = draw_svg(venue, out) && !ferror(out);
    return (fclose(out) == 0 && drawn) || fail(path, strerror(errno));
}

static void print_notes(const char *notes, FILE *out)
{
    if (notes && *notes)
        (void)fprintf(out, "%sInferred or ignored:\n%s", out == stdout ? "\n" : "", notes);
}

static bool show(const request *asked, const hf_venue *venue, const char *notes)
{
    hf_error error;
    if (asked->svg_path && !save_svg(venue, asked->svg_path))
        return false;
    if (asked->csv) {
        print_notes(notes, stderr);
        return hf_venue_write_csv(venue, stdout, &error) == HF_OK ||
               fail("standard output", error.message);
    }
    const bool printed = print_summary(venue, stdout);
    if (printed)
        print_notes(notes, stdout);
    return (printed && fflush(stdout) == 0 && !ferror(stdout)) ||
           fail("standard output", strerror(errno));
}

int main(int argc, char **argv)
{
    const request asked = parse_options(argc, argv);
    char *notes = NULL;
    size_t notes_size;
    FILE *note_stream = open_memstream(&notes, &notes_size);
    if (!note_stream) {
        fail(asked.path, strerror(errno));
        return EXIT_FAILURE;
    }
    const hf_read_options options = {.columns = asked.columns,
                                     .column_count = asked.column_count,
                                     .note = keep_note,
                                     .note_context = note_stream};
    hf_venue *venue;
    hf_error error;
    const hf_status status = hf_venue_read_file(asked.path, &options, &venue, &error);
    (void)fclose(note_stream);
    const bool ok = status == HF_OK && show(&asked, venue, notes);
    if (status == HF_NOT_FOUND)
        (void)fprintf(stderr, "holdfast-venue: %s\n", error.message);
    else if (status != HF_OK)
        fail(asked.path, error.message);
    if (status == HF_INVALID && strstr(error.message, " name ") && strstr(error.message, "header"))
        (void)fputs("Name a column with --column WHAT=HEADER; see --help.\n", stderr);
    hf_venue_destroy(venue);
    free(notes);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
