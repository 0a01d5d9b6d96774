#include "drill.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: holdfast-notices [--help]\n"
    "Lets 300 holds lapse together on a simulated clock, races three threads to expire them and\n"
    "mails the notices through a service that takes 60 requests a minute.\n"
    "Exits with 1 if a promise is broken.\n";

static void print_story(const drill_report *r)
{
    const unsigned end_s = (unsigned)((DRILL_TTL_MS + r->drain_ms) / 1000);
    printf(" 0:00      %d seats are held for ten minutes\n", DRILL_LAPSING + DRILL_PAID);
    printf(" 9:59.999  %d are paid for; %u are on sale\n", DRILL_PAID, r->free_before_deadline);
    printf("10:00      %u are on sale, with no worker run yet; new buyers take %d\n",
           r->free_at_deadline, DRILL_RESOLD);
    printf("10:02      %u notices: the worker took %u, its retry %u, the scan %u\n", r->notices,
           r->notices_by[DRILL_WORKER], r->notices_by[DRILL_RETRY], r->notices_by[DRILL_SCAN]);
    printf("%2u:%02u      %u mails sent in %u requests (%u throttled, %u failed, %u repeated)\n",
           end_s / 60, end_s % 60, r->mail.sent, r->mail.requests, r->mail.throttled,
           r->mail.failed, r->mail.repeats);
    printf("           %u of %d purchases stand\n", r->purchases_standing,
           DRILL_PAID + DRILL_RESOLD);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(usage, stdout) < 0;
    if (argc > 1) {
        (void)fprintf(stderr, "holdfast-notices: unexpected argument '%s'\n%s", argv[1], usage);
        return 2;
    }
    drill_report report;
    const hf_status status = drill_run(1, &report);
    if (status != HF_OK) {
        (void)fprintf(stderr, "holdfast-notices: %s\n", hf_status_name(status));
        return 1;
    }
    print_story(&report);
    const char *broken = drill_broken_promise(&report);
    if (broken)
        (void)fprintf(stderr, "holdfast-notices: broken promise: %s\n", broken);
    return broken != NULL;
}
