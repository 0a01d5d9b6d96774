#include "report/summary.h"

#include "driver/machine.h"
#include "driver/venues.h"
#include "run/axes.h"
#include "run/suites.h"

#include <inttypes.h>
#include <string.h>

const char *const opponent_headings[SUMMARY_OPPONENTS] = {"best rival", "best with one guard"};

static opponent opponent_of(const cell *ours, const cell *other, metric by)
{
    if (!other)
        return (opponent){0};
    const comparison result = compare(ours, other, by);
    const bool is_rival = is_in_field(other, FIELD_RIVALS);
    const bool is_saturated = by == METRIC_P999 && saturated_rounds(other);
    return (opponent){
        phrase_of("%s%s",
                  other->workload == ours->workload ? other->variant->name : other->workload->name,
                  is_saturated ? "!" : ""),
        ratio_phrase(result.ratio), is_rival ? result.verdict : VERDICT_NONE};
}

/* Where Holdfast has no rival: a baseline, or itself in a related workload. */
static const cell *reference_for(const matrix *m, const cell *ours, metric by)
{
    const char *related = ours->workload->compare_with;
    return related ? matrix_find_like(m, ours, workload_named(related), ours->threads)
                   : best_of(contest_of(m, ours), FIELD_BASELINES, by);
}

static phrase label_of(const cell *c)
{
    return strcmp(c->variant->name, HOLDFAST_VARIANT) == 0
               ? workload_phrase(c)
               : phrase_of("%s, %s", workload_phrase(c).text, c->variant->name);
}

static summary_row row_for(const matrix *m, const cell *ours, metric by)
{
    const cell_range contest = contest_of(m, ours);
    const cell *rival = toughest_for(ours, contest, FIELD_RIVALS, by);
    const double median = spread_of(ours, by).median;
    summary_row row = {
        .label = label_of(ours),
        .threads = threads_phrase(ours->threads),
        .value = count_phrase(median),
        .opponents = {opponent_of(ours, rival ? rival : reference_for(m, ours, by), by),
                      opponent_of(ours, toughest_for(ours, contest, FIELD_ONE_GUARD, by), by)},
    };
    if (by == METRIC_P999) {
        row.label = phrase_of("%s p99.9", row.label.text);
        row.value = phrase_of("%s%s", time_phrase(median).text, saturated_rounds(ours) ? "!" : "");
    }
    return row;
}

static summary_row row_of_note(const cell *c, phrase note)
{
    return (summary_row){
        .label = workload_phrase(c), .threads = threads_phrase(c->threads), .note = note};
}

static phrase list_rates(cell_range contest)
{
    phrase list = {""};
    for (const cell *c = contest.first; c < contest.end; c++)
        list = phrase_of("%s%s%s %s", list.text, c == contest.first ? "" : ", ", c->variant->name,
                         count_phrase(spread_of(c, METRIC_USEFUL).median).text);
    return list;
}

void summary_for_each_row(const matrix *m, void (*visit)(const summary_row *row, void *context),
                          void *context)
{
    for (const cell *c = m->cells; c < matrix_cells(m).end; c++) {
        const cell_range contest = contest_of(m, c);
        summary_row rows[3];
        size_t count = 0;
        if (c->variant->ours && c->workload->steps)
            rows[count++] = row_for(m, c, METRIC_USEFUL);
        else if (c == contest.first && c->workload->steps &&
                 !best_of(contest, FIELD_OURS, METRIC_USEFUL))
            rows[count++] = row_of_note(c, list_rates(contest));
        if (c->variant->ours && c->workload->stalls && spread_of(c, METRIC_P999).rounds)
            rows[count++] = row_for(m, c, METRIC_P999);
        if (c->figure_names[0] &&
            (c->variant->ours || !best_of(contest, FIELD_OURS, METRIC_USEFUL))) {
            rows[count] = row_of_note(c, figures_phrase(c));
            rows[count++].label = label_of(c);
        }
        for (size_t i = 0; i < count; i++)
            visit(&rows[i], context);
    }
}

void print_conditions(FILE *out, const matrix *m)
{
    const settings *s = m->settings;
    (void)fprintf(out, "Machine   %s, %u cores, kernel %s, threads %s\n", machine_cpu_name(),
                  machine_cores(), machine_kernel(),
                  machine_pinning() == PINNING_FAILED ? "NOT pinned: pinning failed"
                                                      : pinning_name());
    (void)fprintf(out, "Build     %s, commit %s\n", machine_build(), machine_commit());
    (void)fprintf(out, "Venue     %s, %u seats\n", s->venue_path ? s->venue_path : "generated",
                  venue_chosen()->seats);
    (void)fprintf(out, "Runs      %u interleaved round%s of %u %s, %s clock, seed %" PRIu64,
                  s->repeats, s->repeats == 1 ? "" : "s", s->steps ? s->steps : s->run_ms,
                  s->steps ? "steps" : "ms", clock_name(s->clock), s->seed);
    for (axis a = 0; a < AXIS_COUNT; a++)
        if (s->axes[a].count == 1)
            (void)fprintf(out, ", --%s %.7g", axis_infos[a].name, s->axes[a].values[0]);
    (void)fputc('\n', out);
}

void print_legend(FILE *out, const matrix *m)
{
    const uint32_t rounds = m->settings->repeats;
    (void)fputs("Holdfast: grants a second (calls, where refusing or reading is the work). Ratio: "
                "above 1, it is ahead.\n",
                out);
    if (rounds > 1)
        (void)fprintf(out,
                      "Brackets: the median's %.0f%% confidence interval. A tie includes 1, or is "
                      "within 2%%. ",
                      100 * confidence_of(rounds));
    else
        (void)fputs("One round gives no intervals and no verdicts. ", out);
    (void)fputs("*: oversubscribed.\n"
                "p99.9: of the threads that were not stopped, at a fixed rate. !: saturated. "
                "Every inventory check passed.\n",
                out);
}

typedef struct text_table {
    FILE *out;
    int label_width, name_width, ratio_width;
} text_table;

static void widen(int *width, const phrase *text)
{
    if (*width < (int)strlen(text->text))
        *width = (int)strlen(text->text);
}

static void measure_row(const summary_row *row, void *context)
{
    text_table *table = context;
    widen(&table->label_width, &row->label);
    for (size_t i = 0; i < SUMMARY_OPPONENTS; i++) {
        widen(&table->name_width, &row->opponents[i].name);
        widen(&table->ratio_width, &row->opponents[i].ratio);
    }
}

static void print_row(const summary_row *row, void *context)
{
    const text_table *table = context;
    phrase line = phrase_of("%-*s %-3s %8s", table->label_width, row->label.text, row->threads.text,
                            row->value.text);
    for (const opponent *o = row->opponents; o < row->opponents + SUMMARY_OPPONENTS; o++)
        line = phrase_of("%s  %-*s %-*s %-4s", line.text, table->name_width, o->name.text,
                         table->ratio_width, o->ratio.text, verdict_name(o->verdict));
    if (*row->note.text)
        line = phrase_of("%-*s %-3s %s", table->label_width, row->label.text, row->threads.text,
                         row->note.text);
    int length = (int)strlen(line.text);
    while (length > 0 && line.text[length - 1] == ' ')
        length--;
    (void)fprintf(table->out, "%.*s\n", length, line.text);
}

void print_summary(FILE *out, const matrix *m)
{
    text_table table = {out, .label_width = 13, .name_width = 10, .ratio_width = 9};
    summary_for_each_row(m, measure_row, &table);
    (void)fprintf(out, "\n%-*s threads Holdfast  %-*s  %s\n", table.label_width - 4, "workload",
                  table.name_width + table.ratio_width + 6, opponent_headings[0],
                  opponent_headings[1]);
    summary_for_each_row(m, print_row, &table);
    (void)fputc('\n', out);
    print_legend(out, m);
}
