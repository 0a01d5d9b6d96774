#include "report/html.h"

#include "report/charts.h"
#include "report/details.h"
#include "report/summary.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Holdfast benchmark</title>\n"
    "<style>\n"
    "body { font: 15px/1.4 sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }\n"
    "pre, .wide { overflow-x: auto; } pre { font-size: 12px; }\n"
    "table { border-collapse: collapse; width: 100%; font-size: 13px; }\n"
    "th, td { padding: 2px 8px; text-align: left; white-space: nowrap; }\n"
    "th, td { border-bottom: 1px solid #e4e4e4; } .value { text-align: right; }\n"
    ".win { background: #d7ebf7; } .tie { background: #f0f0f0; } .loss { background: #fbe3cf; }\n"
    "figure { margin: 2rem 0; } svg { max-width: 100%; height: auto; }\n"
    "</style>\n<h1>Holdfast benchmark</h1>\n";

static void put_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '&' || *text == '<' || *text == '>')
            (void)fprintf(out, "&#%d;", *text);
        else
            (void)fputc(*text, out);
    }
}

static void put_cell(FILE *out, const char *attributes, const char *text)
{
    (void)fprintf(out, "<td %s>", attributes);
    put_escaped(out, text);
    (void)fputs("</td>", out);
}

/* What `print` would show on the screen. */
static bool put_printed(FILE *out, const matrix *m, void (*print)(FILE *, const matrix *))
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return complain("--charts: %s", strerror(errno));
    print(stream, m);
    const bool printed = fclose(stream) == 0 || complain("--charts: %s", strerror(errno));
    (void)fputs("<pre>", out);
    put_escaped(out, printed ? text : "");
    (void)fputs("</pre>\n", out);
    free(text);
    return printed;
}

static void put_row(const summary_row *row, void *context)
{
    FILE *out = context;
    (void)fputs("<tr>", out);
    put_cell(out, "", row->label.text);
    put_cell(out, "", row->threads.text);
    if (*row->note.text)
        put_cell(out, phrase_of("colspan=\"%d\"", 1 + 2 * SUMMARY_OPPONENTS).text, row->note.text);
    else
        put_cell(out, "class=\"value\"", row->value.text);
    for (size_t i = 0; i < SUMMARY_OPPONENTS && !*row->note.text; i++) {
        const opponent *o = &row->opponents[i];
        put_cell(out, "", o->name.text);
        put_cell(out, phrase_of("class=\"%s\"", verdict_name(o->verdict)).text,
                 phrase_of("%s %s", o->ratio.text, verdict_name(o->verdict)).text);
    }
    (void)fputs("</tr>\n", out);
}

static void put_summary(FILE *out, const matrix *m)
{
    (void)fputs(
        "<h2>Summary</h2>\n<div class=\"wide\"><table>\n<tr><th>workload</th><th>threads</th><th "
        "class=\"value\">Holdfast</th>",
        out);
    for (size_t i = 0; i < SUMMARY_OPPONENTS; i++)
        (void)fprintf(out, "<th>%s</th><th>ratio</th>", opponent_headings[i]);
    (void)fputs("</tr>\n", out);
    summary_for_each_row(m, put_row, out);
    (void)fputs("</table></div>\n", out);
}

static bool path_in(const char *folder, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           complain("--charts: the path is too long");
}

static bool cannot_use(const char *path)
{
    return complain("--charts: %s: %s", path, strerror(errno));
}

static bool put_chart(FILE *out, const matrix *m, cell_range series, metric shown,
                      const char *folder)
{
    char path[PATH_MAX];
    if (!path_in(folder, chart_file_name(series, shown).text, path) ||
        !chart_draw(m, series, shown, path))
        return false;
    FILE *chart = fopen(path, "r");
    if (!chart)
        return cannot_use(path);
    (void)fputs("<figure>\n", out);
    for (char line[4096]; fgets(line, sizeof line, chart);)
        if (strncmp(line, "<?xml", strlen("<?xml")) != 0)
            (void)fputs(line, out);
    (void)fputs("</figure>\n", out);
    (void)fclose(chart);
    return true;
}

static bool put_charts(FILE *out, const matrix *m, const char *folder)
{
    (void)fputs("<h2>Charts</h2>\n", out);
    for (const cell *c = m->cells; c < matrix_cells(m).end; c = series_of(m, c).end) {
        if (c->workload->steps && !put_chart(out, m, series_of(m, c), METRIC_USEFUL, folder))
            return false;
        if (c->workload->stalls && spread_of(c, METRIC_P999).rounds &&
            !put_chart(out, m, series_of(m, c), METRIC_P999, folder))
            return false;
    }
    return true;
}

static bool put_report(FILE *out, const matrix *m, const char *folder)
{
    (void)fputs(head, out);
    if (!put_printed(out, m, print_conditions))
        return false;
    put_summary(out, m);
    if (!put_printed(out, m, print_legend) || !put_charts(out, m, folder))
        return false;
    (void)fputs("<details><summary>Every variant's figures</summary>\n", out);
    const bool printed = put_printed(out, m, print_details);
    (void)fputs("</details>\n</html>\n", out);
    return printed;
}

bool html_write(const matrix *m, const char *folder)
{
    char path[PATH_MAX];
    if (!path_in(folder, REPORT_FILE_NAME, path))
        return false;
    FILE *out = fopen(path, "we");
    if (!out)
        return cannot_use(path);
    const bool complete = put_report(out, m, folder), damaged = ferror(out);
    return ((fclose(out) == 0 && !damaged) || cannot_use(path)) && complete;
}
