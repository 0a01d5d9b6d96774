/* holdfast-venue: shows how a seat map was understood. */
#include "views.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2,
    MAX_COLUMNS = 32
};

static const char usage[] =
    "Usage: holdfast-venue [OPTIONS] FILE\n"
    "Reads a seat map (CSV or a pretix seating plan) and prints a summary, with anything that\n"
    "was inferred or ignored. FILE may be - for standard input.\n"
    "\n"
    "  --svg OUT             draw the map in the file OUT\n"
    "  --csv                 print the venue as clean CSV instead of the summary\n"
    "  --column WHAT=HEADER  say which column is WHAT: its header, #3 for the third, or nothing\n"
    "                        for none. WHAT is section, category, row, seat, aisle_before,\n"
    "                        aisle_after, rank, x, y, capacity, on_request or new_row\n"
    "  --help                print this\n"
    "\n"
    "Exit status: 0; 1 for a bad file or a failed write; 2 for bad options.\n";

typedef struct request {
    const char *path, *svg_path;
    bool csv;
    hf_named_column columns[MAX_COLUMNS];
    uint32_t column_count;
} request;

static _Noreturn void refuse_options(const char *problem, const char *detail)
{
    if (problem)
        (void)fprintf(stderr, "holdfast-venue: %s%s\n", problem, detail);
    (void)fputs("Try holdfast-venue --help.\n", stderr);
    exit(EXIT_USAGE);
}

static void name_column(request *asked, const char *argument)
{
    for (hf_column column = 0; hf_column_name(column); column++) {
        const size_t size = strlen(hf_column_name(column));
        if (strncmp(argument, hf_column_name(column), size) != 0 || argument[size] != '=')
            continue;
        for (uint32_t i = 0; i < asked->column_count; i++)
            if (asked->columns[i].column == column)
                refuse_options("--column is given twice for ", hf_column_name(column));
        asked->columns[asked->column_count++] = (hf_named_column){column, argument + size + 1};
        return;
    }
    refuse_options("--column takes WHAT=HEADER, such as seat=Chair, not ", argument);
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static request parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"svg", required_argument, NULL, 's'},
        {"csv", no_argument, NULL, 'c'},
        {"column", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    request asked = {0};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 's') {
            asked.svg_path = optarg;
        } else if (option == 'c') {
            asked.csv = true;
        } else if (option == 'n') {
            name_column(&asked, optarg);
        } else if (option == 'h') {
            (void)fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else {
            refuse_options(NULL, NULL);
        }
    }
    if (argc - optind != 1)
        refuse_options("give one seat-map file", "");
    asked.path = strcmp(argv[optind], "-") == 0 ? "/dev/stdin" : argv[optind];
    if (asked.svg_path && same_file(asked.path, asked.svg_path))
        refuse_options("--svg would overwrite the seat map ", asked.svg_path);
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

static bool show(const request *asked, const hf_venue *venue, const char *notes)
{
    hf_error error;
    if (asked->svg_path && !save_svg(venue, asked->svg_path))
        return false;
    if (asked->csv)
        return hf_venue_write_csv(venue, stdout, &error) == HF_OK ||
               fail("standard output", error.message);
    const bool printed = print_summary(venue, stdout);
    if (printed && notes && *notes)
        (void)printf("\nInferred or ignored:\n%s", notes);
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
