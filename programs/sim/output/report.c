#include "output/report.h"

#include "output/document.h"
#include "output/text.h"
#include "support/fail.h"

#include "report_assets.h"

#include <stdlib.h>

enum {
    SLIDER_TENTHS = 8, /* the slider runs from 0 to 80%, and has the chosen rate too */
};

/* Collects the sentences that the terminal gets, so that the report cannot disagree with them. */
typedef struct capture {
    FILE *stream;
    char *text;
    size_t size;
} capture;

static FILE *capture_start(capture *c)
{
    return c->stream = require_memory(open_memstream(&c->text, &c->size));
}

static json_t *capture_finish(capture *c)
{
    json_t *string = fclose(c->stream) == 0 ? json_string(c->text) : NULL;
    free(c->text);
    return string;
}

/* The whole study at one abandon rate. */
static json_t *run_at(study_settings settings, const inventory *stock, double abandon)
{
    settings.scenario.abandon = abandon;
    study *s = study_run(&settings, stock);
    json_t *run = document_build(&settings, stock, s, true);
    capture advice;
    text_advise(capture_start(&advice), s);
    document_set(run, "advice", capture_finish(&advice));
    free(s);
    return run;
}

/* The data goes into a script element unescaped. That is safe because it holds only numbers and the
 * program's own words, never a user's text. */
static json_t *report_data(const study_settings *settings, const inventory *stock)
{
    const double chosen = settings->scenario.abandon;
    json_t *runs = json_array();
    json_t *data = json_object();
    for (int tenth = 0; tenth <= SLIDER_TENTHS && tenth / 10.0 < chosen; tenth++)
        document_append(runs, run_at(*settings, stock, tenth / 10.0));
    document_set(data, "chosen", json_integer((json_int_t)json_array_size(runs)));
    document_append(runs, run_at(*settings, stock, chosen));
    for (int tenth = 0; tenth <= SLIDER_TENTHS; tenth++)
        if (tenth / 10.0 > chosen)
            document_append(runs, run_at(*settings, stock, tenth / 10.0));
    document_set(data, "runs", runs);
    capture description;
    text_describe(capture_start(&description), settings, stock);
    document_set(data, "description", capture_finish(&description));
    return data;
}

bool report_write(FILE *out, const study_settings *settings, const inventory *stock)
{
    json_t *data = report_data(settings, stock);
    const bool written =
        fprintf(out, "%s<script id=\"data\" type=\"application/json\">", report_html) > 0 &&
        json_dumpf(data, out, JSON_COMPACT | DOCUMENT_PRECISION) == 0 &&
        fprintf(out, "</script>\n<script type=\"module\">\n%s</script>\n", report_js) > 0;
    json_decref(data);
    return written;
}
