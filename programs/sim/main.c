/* holdfast-sim. This folder reads the command line, model/ plays the sales, and output/ prints the
 * results. */
#include "options.h"
#include "output/document.h"
#include "output/report.h"
#include "output/text.h"
#include "support/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void print_study(const options *o, const inventory *stock)
{
    study *s = study_run(&o->study, stock);
    bool written = true;
    if (o->json) {
        json_t *document = document_build(&o->study, stock, s, false);
        written = json_dumpf(document, stdout, JSON_INDENT(2) | DOCUMENT_PRECISION) == 0 &&
                  putchar('\n') != EOF;
        json_decref(document);
    } else {
        text_print(stdout, &o->study, stock, s);
    }
    free(s);
    if (!written || fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    const options o = options_parse(argc, argv);
    inventory stock =
        o.venue_path ? inventory_from_file(o.venue_path) : inventory_of_seats(o.seats);

    /* Opened first, so that a bad path does not cost a long run. */
    FILE *html = o.html_path ? fopen(o.html_path, "w") : NULL;
    if (o.html_path && !html)
        fail(CLI_EXIT_USAGE, "--html: cannot write %s: %s", o.html_path, strerror(errno));

    print_study(&o, &stock);
    study_settings reported = o.study;
    reported.sweep = o.report_sweep;
    if (html && (!report_write(html, &reported, &stock) || fclose(html) != 0))
        fail(EXIT_FAILURE, "cannot write %s: %s", o.html_path, strerror(errno));
    inventory_destroy(&stock);
    return EXIT_SUCCESS;
}
