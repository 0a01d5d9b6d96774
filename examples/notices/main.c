#include "scenario.h"

#include "common/cli.h"

#include <stdio.h>

static const char usage[] =
    "Usage: holdfast-notices [--help]\n"
    "Lets 300 holds lapse together on a simulated clock, races three threads to expire them and\n"
    "mails the notices through a service that takes 60 requests a minute.\n"
    "Exits with 1 if a promise is broken.\n";

static void print_timeline(const scenario_report *r)
{
    const unsigned end_s = (unsigned)((SCENARIO_TTL_MS + r->drain_ms) / 1000);
    printf(" 0:00      %d seats are held for ten minutes\n", SCENARIO_LAPSING + SCENARIO_PAID);
    printf(" 9:59.999  %d are paid for; %u are on sale\n", SCENARIO_PAID, r->free_before_deadline);
    printf("10:00      %u are on sale, with no worker run yet; new buyers take %d\n",
           r->free_at_deadline, SCENARIO_RESOLD);
    printf("10:02      %u notices: the worker took %u, its retry %u, the scan %u\n", r->notices,
           r->notices_by[SCENARIO_WORKER], r->notices_by[SCENARIO_RETRY],
           r->notices_by[SCENARIO_SCAN]);
    printf("%2u:%02u      %u mails sent in %u requests (%u throttled, %u failed, %u repeated)\n",
           end_s / 60, end_s % 60, r->mail.sent, r->mail.requests, r->mail.throttled,
           r->mail.failed, r->mail.repeats);
    printf("           %u of %d purchases stand\n", r->purchases_standing,
           SCENARIO_PAID + SCENARIO_RESOLD);
}

int main(int argc, char **argv)
{
    cli_parse(&(cli_program){.name = "holdfast-notices", .usage = usage}, argc, argv);
    scenario_report report;
    const hf_status status = scenario_run(1, &report);
    if (status != HF_OK) {
        (void)fprintf(stderr, "holdfast-notices: %s\n", hf_status_name(status));
        return 1;
    }
    print_timeline(&report);
    const char *broken = scenario_broken_promise(&report);
    if (broken)
        (void)fprintf(stderr, "holdfast-notices: broken promise: %s\n", broken);
    return broken != NULL;
}
