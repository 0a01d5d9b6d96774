#include "document.h"
#include "fail.h"
#include "report.h"
#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void print_study(const options *o, const house *h)
{
    study *s = study_run(o, h);
    bool written = true;
    if (o->json) {
        json_t *document = document_build(o, h, s, false);
        written = json_dumpf(document, stdout, JSON_INDENT(2) | DOCUMENT_PRECISION) == 0 &&
                  putchar('\n') != EOF;
        json_decref(document);
    } else {
        text_print(stdout, o, h, s);
    }
    free(s);
    if (!written || fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    const options o = options_parse(argc, argv);
    house h = o.venue_path ? house_from_file(o.venue_path) : house_of_seats(o.seats);

    /* Opened first, so that a bad path does not cost a long run. */
    FILE *html = o.html_path ? fopen(o.html_path, "w") : NULL;
    if (o.html_path && !html)
        fail(EXIT_USAGE, "--html: cannot write %s: %s", o.html_path, strerror(errno));

    print_study(&o, &h);
    if (html && (!report_write(html, &o, &h) || fclose(html) != 0))
        fail(EXIT_FAILURE, "cannot write %s: %s", o.html_path, strerror(errno));
    house_destroy(&h);
    return EXIT_SUCCESS;
}
