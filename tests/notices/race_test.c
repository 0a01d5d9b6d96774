/* Repeats the scenario, so that its three threads meet in many orders. */
#include "scenario.h"
#include "support/random.h"

enum {
    ROUNDS = 25,
    FIVE_MINUTES_MS = 300000,
};

static const char *run_round(uint64_t seed)
{
    scenario_report report;
    const hf_status status = scenario_run(seed, &report);
    if (status != HF_OK)
        return hf_status_name(status);
    if (report.drain_ms < FIVE_MINUTES_MS)
        return "the notices take five minutes or more";
    if (!report.mail.throttled || !report.mail.failed || !report.mail.repeats)
        return "the scenario meets a 429, a failure and a lost reply";
    return scenario_broken_promise(&report);
}

int main(void)
{
    uint64_t random = test_seed("notices_race");
    for (int round = 0; round < ROUNDS; round++) {
        const char *broken = run_round(random_next(&random));
        if (broken) {
            (void)fprintf(stderr, "round %d failed: %s\n", round, broken);
            return 1;
        }
    }
    return 0;
}
