#include "scenario.h"

#include "common/hall.h"

#include <holdfast/sale.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    SEATS = SCENARIO_LAPSING + SCENARIO_PAID,
    OUTBOX_SIZE = SEATS * SCENARIO_CALLERS, /* large enough to show any duplicate notices */
    WORKER_LAG_MS = 2000,
    REPLY_MS = 120,
    SCAN_BATCH = 8,
};

typedef struct scenario {
    hf_tick tick;
    hf_sale *sale;
    hf_hold_id holds[SEATS]; /* by seat; the first SCENARIO_LAPSING are never paid for */
    hf_hold_id purchases[SCENARIO_PAID + SCENARIO_RESOLD];
    hf_hold_id outbox[OUTBOX_SIZE];
    atomic_uint outbox_count;
    atomic_bool go;
} scenario;

typedef struct caller {
    scenario *scenario;
    scenario_caller role;
    uint32_t notices;
} caller;

static hf_status open_sale(scenario *s)
{
    hf_venue *venue = NULL;
    hf_status status =
        hall_build(&(hall_section){.area.section = "Stalls", .seats = SEATS}, 1, &venue);
    const hf_sale_options options = {
        .venue = venue, .max_expired = SEATS, .clock = hf_clock_tick(&s->tick)};
    if (status == HF_OK)
        status = hf_sale_create(&options, &s->sale, NULL);
    hf_venue_destroy(venue);
    return status;
}

static hf_status take_seat(scenario *s, uint32_t seat, bool pay, hf_hold_id *id)
{
    const hf_line line = {.kind = HF_LINE_SEAT, .id = seat, .units = 1};
    const hf_request request = {.ttl_ms = SCENARIO_TTL_MS, .lines = &line, .line_count = 1};
    hf_hold hold = {0};
    hf_refusal why;
    const hf_status status = (pay ? hf_sale_buy : hf_sale_hold)(s->sale, &request, &hold, &why);
    *id = hold.id;
    return status;
}

/* Reading the seats' states expires no hold, so the three threads can still race to do that. */
static uint32_t free_seats(const scenario *s)
{
    uint8_t states[SEATS];
    if (hf_sale_seat_states(s->sale, 0, SEATS, states) != HF_OK)
        return 0;
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < SEATS; seat++)
        count += states[seat] == HF_SEAT_FREE;
    return count;
}

static hf_status sell_until_deadline(scenario *s, scenario_report *report)
{
    hf_status status = HF_OK;
    for (uint32_t seat = 0; seat < SEATS && status == HF_OK; seat++)
        status = take_seat(s, seat, false, &s->holds[seat]);

    hf_tick_set(&s->tick, SCENARIO_TTL_MS - 1);
    for (uint32_t i = 0; i < SCENARIO_PAID && status == HF_OK; i++) {
        s->purchases[i] = s->holds[SCENARIO_LAPSING + i];
        status = hf_sale_confirm(s->sale, s->purchases[i], HF_ANY_REVISION, NULL);
    }
    report->free_before_deadline = free_seats(s);

    hf_tick_set(&s->tick, SCENARIO_TTL_MS);
    report->free_at_deadline = free_seats(s);
    for (uint32_t seat = 0; seat < SCENARIO_RESOLD && status == HF_OK; seat++)
        status = take_seat(s, seat, true, &s->purchases[SCENARIO_PAID + seat]);
    return status;
}

/* Only hf_sale_take_expired hands out a notice, and it hands out each once. Do not send one on
 * HF_GONE, because every caller who asks about a lapsed hold gets that status. */
static bool collect_notice(caller *c)
{
    hf_hold lapsed;
    if (hf_sale_take_expired(c->scenario->sale, &lapsed, NULL, 0) != HF_OK)
        return false;
    const unsigned place = atomic_fetch_add(&c->scenario->outbox_count, 1);
    if (place < OUTBOX_SIZE)
        c->scenario->outbox[place] = lapsed.id;
    c->notices++;
    return true;
}

/* A job queued for a hold's deadline. It does not check first whether the hold was paid for or its
 * seat resold: release refuses both. Where holds are renewed, such a job calls inspect instead. */
static void run_expiry_job(caller *c, hf_hold_id id)
{
    if (hf_sale_release(c->scenario->sale, id, HF_ANY_REVISION) == HF_GONE)
        (void)collect_notice(c);
}

static void *run_caller(void *argument)
{
    caller *c = argument;
    while (!atomic_load(&c->scenario->go))
        (void)sched_yield();
    for (uint32_t i = 0; i < SEATS; i++) {
        if (c->role == SCENARIO_SCAN) {
            (void)hf_sale_sweep(c->scenario->sale, SCAN_BATCH);
            (void)collect_notice(c);
        } else {
            run_expiry_job(c, c->scenario->holds[i]);
        }
        if (i % SCAN_BATCH == 0)
            (void)sched_yield(); /* so that the callers interleave on one core too */
    }
    return NULL;
}

static hf_status race_to_expire(scenario *s, scenario_report *report)
{
    pthread_t threads[SCENARIO_CALLERS];
    caller callers[SCENARIO_CALLERS];
    uint32_t started = 0;
    hf_tick_set(&s->tick, SCENARIO_TTL_MS + WORKER_LAG_MS);
    for (; started < SCENARIO_CALLERS; started++) {
        callers[started] = (caller){.scenario = s, .role = (scenario_caller)started};
        if (pthread_create(&threads[started], NULL, run_caller, &callers[started]) != 0)
            break;
    }
    atomic_store(&s->go, true);
    for (uint32_t i = 0; i < started; i++) {
        (void)pthread_join(threads[i], NULL);
        report->notices_by[i] = callers[i].notices;
    }
    if (started < SCENARIO_CALLERS)
        return HF_NO_MEMORY;

    /* A hold that one thread was still expiring when another looked has left its notice behind.
     * In a real server, the scan's next round would collect it. */
    while (collect_notice(&callers[SCENARIO_SCAN]))
        report->notices_by[SCENARIO_SCAN]++;
    report->notices = atomic_load(&s->outbox_count);
    return report->notices <= OUTBOX_SIZE ? HF_OK : HF_CORRUPT;
}

/* Returns the time of the last reply. */
static uint64_t drain_outbox(scenario *s, uint32_t count, uint64_t seed, mail_service *mail)
{
    uint64_t now_ms = SCENARIO_TTL_MS + WORKER_LAG_MS;
    sender pace;
    sender_init(&pace, &(sender_options){.per_minute = MAIL_PER_MINUTE, .seed = seed});
    for (uint32_t head = 0; count > 0; head = (head + 1) % OUTBOX_SIZE) {
        while (!sender_begin(&pace, now_ms))
            now_ms += sender_wait_ms(&pace, now_ms);
        const hf_hold_id id = s->outbox[head];
        now_ms += REPLY_MS;
        if (sender_finish(&pace, now_ms, mail_post(mail, now_ms, id)) == SENDER_RETRY)
            s->outbox[(head + count) % OUTBOX_SIZE] = id;
        else
            count--;
    }
    hf_tick_set(&s->tick, now_ms);
    return now_ms;
}

static uint32_t lapsed_holds_listed_once(const scenario *s, const hf_hold_id *list, uint32_t count)
{
    uint32_t holds = 0;
    for (uint32_t seat = 0; seat < SCENARIO_LAPSING; seat++) {
        uint32_t times = 0;
        for (uint32_t i = 0; i < count; i++)
            times += list[i] == s->holds[seat];
        holds += times == 1;
    }
    return holds;
}

static uint32_t purchases_standing(scenario *s)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < SCENARIO_PAID + SCENARIO_RESOLD; i++) {
        hf_hold hold;
        count += hf_sale_inspect(s->sale, s->purchases[i], &hold, NULL, 0) == HF_OK &&
                 hold.state == HF_HOLD_SOLD;
    }
    return count;
}

hf_status scenario_run(uint64_t seed, scenario_report *report)
{
    scenario s = {0};
    *report = (scenario_report){.mail.start_ms = SCENARIO_TTL_MS};
    hf_status status = open_sale(&s);
    if (status == HF_OK)
        status = sell_until_deadline(&s, report);
    if (status == HF_OK)
        status = race_to_expire(&s, report);
    if (status == HF_OK) {
        mail_service *mail = &report->mail;
        report->holds_noticed_once = lapsed_holds_listed_once(&s, s.outbox, report->notices);
        report->drain_ms = drain_outbox(&s, report->notices, seed, mail) - SCENARIO_TTL_MS;
        report->holds_mailed_once = lapsed_holds_listed_once(&s, mail->keys, mail->sent);
        report->purchases_standing = purchases_standing(&s);
        status = hf_sale_audit(s.sale, NULL);
    }
    hf_sale_destroy(s.sale);
    return status;
}

const char *scenario_broken_promise(const scenario_report *report)
{
    if (report->free_before_deadline != 0 || report->free_at_deadline != SCENARIO_LAPSING)
        return "every seat is on sale at its deadline, and none sooner";
    if (report->notices != SCENARIO_LAPSING || report->holds_noticed_once != SCENARIO_LAPSING)
        return "each lapsed hold yields one notice";
    if (report->mail.sent != SCENARIO_LAPSING || report->holds_mailed_once != SCENARIO_LAPSING)
        return "each notice becomes one mail";
    if (report->purchases_standing != SCENARIO_PAID + SCENARIO_RESOLD)
        return "a late worker never reverses a purchase";
    if (report->mail.too_early != 0)
        return "the sender honours Retry-After";
    return NULL;
}
