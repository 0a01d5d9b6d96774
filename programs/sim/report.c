#include "report.h"

#include "document.h"
#include "fail.h"
#include "text.h"

#include "report_assets.h"

#include <stdlib.h>

enum {
    SLIDER_TENTHS = 8, /* the slider runs from 0 to 80%, and has the chosen rate too */
};

static json_t *run_at(options o, const house *h, double abandon)
{
    o.scenario.abandon = abandon;
    o.seeds = 1;
    study *s = study_run(&o, h);
    json_t *run = document_build(&o, h, s, true);
    free(s);
    return run;
}

static json_t *description(const options *o, const house *h)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = require_memory(open_memstream(&text, &size));
    text_describe(stream, o, h);
    json_t *string = fclose(stream) == 0 ? json_string(text) : NULL;
    free(text);
    return string;
}

/* The data holds numbers and the program's own words only, so nothing in it can end its element. */
static json_t *report_data(const options *o, const house *h)
{
    const double chosen = o->scenario.abandon;
    json_t *runs = json_array();
    json_t *data = json_object();
    for (int tenth = 0; tenth <= SLIDER_TENTHS && tenth / 10.0 < chosen; tenth++)
        document_append(runs, run_at(*o, h, tenth / 10.0));
    document_set(data, "chosen", json_integer((json_int_t)json_array_size(runs)));
    document_append(runs, run_at(*o, h, chosen));
    for (int tenth = 0; tenth <= SLIDER_TENTHS; tenth++)
        if (tenth / 10.0 > chosen)
            document_append(runs, run_at(*o, h, tenth / 10.0));
    document_set(data, "runs", runs);
    document_set(data, "description", description(o, h));
    document_set(data, "tolerated_percent", json_integer(TOLERATED_FAILURE_PERCENT));
    return data;
}

bool report_write(FILE *out, const options *o, const house *h)
{
    json_t *data = report_data(o, h);
    const bool written =
        fprintf(out, "%s<script id=\"data\" type=\"application/json\">", report_html) > 0 &&
        json_dumpf(data, out, JSON_COMPACT | DOCUMENT_PRECISION) == 0 &&
        fprintf(out, "</script>\n<script type=\"module\">\n%s</script>\n", report_js) > 0;
    json_decref(data);
    return written;
}
