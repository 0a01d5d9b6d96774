/* Concurrent duplicates whose key's bucket changes under the first of them. That takes five
 * preemptions, more than sale_races searches, so the turns are fixed here and only their lengths
 * vary. */
#include "sale_calls/fixture.h"
#include "schedule/fiber.h"

enum {
    STANDING = 1 /* the category of both pools */
};
enum {
    FIRST = 1,
    SECOND,
    TAKING_WRITES = 32,
    LOOKING_STEPS = 80
};

typedef struct duplicates {
    const char *name;
    bool general; /* they leave the choice of pool to the sale, and so take the general path */
    uint32_t max_holds, late_capacity;
} duplicates;

static hf_sale *sale;
static hf_request request;
static hf_status answers[SECOND + 1];
static bool ended[SECOND + 1];
static uint32_t steps_left, main_number;
static const volatile void
    *announcement; /* the word that the first duplicate announces its key in */
static bool withdrawn;

/* The first duplicate's turns are counted in writes. */
void hfi_schedule_step(const volatile void *address, bool writes)
{
    if (fiber_running == MAIN_FIBER || (fiber_running == FIRST && !writes))
        return;
    while (!steps_left)
        fiber_switch(MAIN_FIBER);
    steps_left--;
    if (fiber_running == FIRST && !announcement)
        announcement = address;
    else if (fiber_running == FIRST && address == announcement)
        withdrawn = true;
}

uint32_t hfi_schedule_thread(void)
{
    return fiber_running == MAIN_FIBER ? main_number : fiber_running;
}

static void duplicate(void)
{
    const hf_status answer = try_hold(sale, &request);
    answers[fiber_running] = answer;
    ended[fiber_running] = true;
    for (;;)
        fiber_switch(MAIN_FIBER);
}

static void give_turn(unsigned fiber, uint32_t steps)
{
    steps_left = steps;
    fiber_switch(fiber);
}

static void hold_and_release(uint32_t thread)
{
    main_number = thread;
    CHECK(hf_sale_release(sale, held(sale, &request), 1) == HF_OK);
    main_number = MAIN_FIBER;
}

static bool neither_is_refused(const duplicates *t, uint32_t taking, uint32_t looking)
{
    static const hf_line lines[] = {POOL(PIT, 1), {HF_LINE_POOL_IN_CATEGORY, STANDING, 1, 0, 0}};
    request = (hf_request){
        .buyer = 1, .key = 1, .ttl_ms = TTL, .lines = &lines[t->general], .line_count = 1};
    sale = open_sale((hf_sale_options){.max_holds = t->max_holds, .max_lines = 2});
    for (unsigned fiber = FIRST; fiber <= SECOND; fiber++) {
        hold_and_release(fiber); /* so that it has a thread state */
        fiber_reset(fiber, duplicate);
        ended[fiber] = false;
    }
    give_turn(FIRST, t->general); /* the general path first counts the call */
    announcement = NULL;
    withdrawn = false;
    hold_and_release(MAIN_FIBER);
    if (t->late_capacity)
        CHECK(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, t->late_capacity) == HF_OK);
    give_turn(FIRST, taking);
    give_turn(SECOND, looking);
    while (!withdrawn && !ended[FIRST])
        give_turn(FIRST, 1);
    give_turn(SECOND, UINT32_MAX);
    give_turn(FIRST, UINT32_MAX);
    CHECK(ended[FIRST] && ended[SECOND]);
    CHECK(stats_of(sale).records_in_use == 1);
    close_sale(sale);
    for (unsigned fiber = FIRST; fiber <= SECOND; fiber++)
        if (answers[fiber] != HF_OK && answers[fiber] != HF_BUSY) {
            (void)fprintf(stderr, "FAILED %s, turns of %u and %u: %s\n", t->name, taking, looking,
                          hf_status_name(answers[fiber]));
            return false;
        }
    return true;
}

static bool all_turns_pass(const duplicates *t)
{
    for (uint32_t taking = 1; taking <= TAKING_WRITES; taking++)
        for (uint32_t looking = 1; looking <= LOOKING_STEPS; looking++)
            if (!neither_is_refused(t, taking, looking))
                return false;
    return true;
}

int main(void)
{
    static const duplicates cases[] = {{"the last record, on the fast path", false, 1, 0},
                                       {"the last record, on the general path", true, 1, 0},
                                       {"the last unit of a late capacity", false, 4, 1}};
    bool passed = true;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        passed &= all_turns_pass(&cases[i]);
    return !passed;
}
