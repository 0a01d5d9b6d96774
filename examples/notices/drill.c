#include "drill.h"

#include <holdfast/sale.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    SEATS = DRILL_LAPSING + DRILL_PAID,
    OUTBOX_SIZE = SEATS * DRILL_CALLERS, /* room for duplicates, so that they would be seen */
    WORKER_LAG_MS = 2000,
    REPLY_MS = 120,
    SCAN_BATCH = 8,
};

typedef struct drill {
    hf_tick tick;
    hf_sale *sale;
    hf_hold_id holds[SEATS]; /* by seat; the first DRILL_LAPSING are never paid for */
    hf_hold_id purchases[DRILL_PAID + DRILL_RESOLD];
    hf_hold_id outbox[OUTBOX_SIZE];
    atomic_uint outbox_count;
    atomic_bool go;
} drill;

typedef struct caller {
    drill *drill;
    drill_caller role;
    uint32_t notices;
} caller;

static hf_status open_sale(drill *d)
{
    hf_venue *venue = NULL;
    hf_status status = hf_venue_create(&venue);
    if (status == HF_OK)
        status = hf_venue_add_area(venue, &(hf_area){.section = "Stalls"}, NULL);
    if (status == HF_OK)
        status = hf_venue_add_row(venue, &(hf_row){.name = "A", .seat_count = SEATS}, NULL);
    const hf_sale_options options = {
        .venue = venue, .max_expired = SEATS, .clock = hf_clock_tick(&d->tick)};
    if (status == HF_OK)
        status = hf_sale_create(&options, &d->sale, NULL);
    hf_venue_destroy(venue);
    return status;
}

static hf_status take_seat(drill *d, uint32_t seat, bool pay, hf_hold_id *id)
{
    const hf_line line = {.kind = HF_LINE_SEAT, .id = seat, .units = 1};
    const hf_request request = {.ttl_ms = DRILL_TTL_MS, .lines = &line, .line_count = 1};
    hf_hold hold = {0};
    hf_refusal why;
    const hf_status status = (pay ? hf_sale_buy : hf_sale_hold)(d->sale, &request, &hold, &why);
    *id = hold.id;
    return status;
}

/* Reading the seats' states expires nothing, so the callers still have that to race for. */
static uint32_t free_seats(const drill *d)
{
    uint8_t states[SEATS];
    if (hf_sale_seat_states(d->sale, 0, SEATS, states) != HF_OK)
        return 0;
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < SEATS; seat++)
        count += states[seat] == HF_SEAT_FREE;
    return count;
}

static hf_status sell_until_deadline(drill *d, drill_report *report)
{
    hf_status status = HF_OK;
    for (uint32_t seat = 0; seat < SEATS && status == HF_OK; seat++)
        status = take_seat(d, seat, false, &d->holds[seat]);

    hf_tick_set(&d->tick, DRILL_TTL_MS - 1);
    for (uint32_t i = 0; i < DRILL_PAID && status == HF_OK; i++) {
        d->purchases[i] = d->holds[DRILL_LAPSING + i];
        status = hf_sale_confirm(d->sale, d->purchases[i], HF_ANY_REVISION, NULL);
    }
    report->free_before_deadline = free_seats(d);

    hf_tick_set(&d->tick, DRILL_TTL_MS);
    report->free_at_deadline = free_seats(d);
    for (uint32_t seat = 0; seat < DRILL_RESOLD && status == HF_OK; seat++)
        status = take_seat(d, seat, true, &d->purchases[DRILL_PAID + seat]);
    return status;
}

/* A notice comes only from take_expired. HF_GONE is no cue to send one: every caller hears it. */
static bool collect_notice(caller *c)
{
    hf_hold lapsed;
    if (hf_sale_take_expired(c->drill->sale, &lapsed, NULL, 0) != HF_OK)
        return false;
    const unsigned place = atomic_fetch_add(&c->drill->outbox_count, 1);
    if (place < OUTBOX_SIZE)
        c->drill->outbox[place] = lapsed.id;
    c->notices++;
    return true;
}

/* A job queued for a hold's deadline. It does not check first whether the hold was paid for or its
 * seat resold: release refuses both. Where holds are renewed, such a job calls inspect instead. */
static void run_expiry_job(caller *c, hf_hold_id id)
{
    if (hf_sale_release(c->drill->sale, id, HF_ANY_REVISION) == HF_GONE)
        (void)collect_notice(c);
}

static void *run_caller(void *argument)
{
    caller *c = argument;
    while (!atomic_load(&c->drill->go))
        (void)sched_yield();
    for (uint32_t i = 0; i < SEATS; i++) {
        if (c->role == DRILL_SCAN) {
            (void)hf_sale_sweep(c->drill->sale, SCAN_BATCH);
            (void)collect_notice(c);
        } else {
            run_expiry_job(c, c->drill->holds[i]);
        }
        if (i % SCAN_BATCH == 0)
            (void)sched_yield(); /* so that the callers interleave on one core too */
    }
    return NULL;
}

static hf_status race_to_expire(drill *d, drill_report *report)
{
    pthread_t threads[DRILL_CALLERS];
    caller callers[DRILL_CALLERS];
    uint32_t started = 0;
    hf_tick_set(&d->tick, DRILL_TTL_MS + WORKER_LAG_MS);
    for (; started < DRILL_CALLERS; started++) {
        callers[started] = (caller){.drill = d, .role = (drill_caller)started};
        if (pthread_create(&threads[started], NULL, run_caller, &callers[started]) != 0)
            break;
    }
    atomic_store(&d->go, true);
    for (uint32_t i = 0; i < started; i++) {
        (void)pthread_join(threads[i], NULL);
        report->notices_by[i] = callers[i].notices;
    }
    if (started < DRILL_CALLERS)
        return HF_NO_MEMORY;

    /* The scan's next round takes what was still being retired when a caller last looked. */
    while (collect_notice(&callers[DRILL_SCAN]))
        report->notices_by[DRILL_SCAN]++;
    report->notices = atomic_load(&d->outbox_count);
    return report->notices <= OUTBOX_SIZE ? HF_OK : HF_CORRUPT;
}

/* Returns the time of the last reply. */
static uint64_t drain_outbox(drill *d, uint32_t count, uint64_t seed, mail_service *mail)
{
    uint64_t now_ms = DRILL_TTL_MS + WORKER_LAG_MS;
    sender pace;
    sender_init(&pace, &(sender_options){.per_minute = MAIL_PER_MINUTE, .seed = seed});
    for (uint32_t head = 0; count > 0; head = (head + 1) % OUTBOX_SIZE) {
        while (!sender_begin(&pace, now_ms))
            now_ms += sender_wait_ms(&pace, now_ms);
        const hf_hold_id id = d->outbox[head];
        now_ms += REPLY_MS;
        if (sender_finish(&pace, now_ms, mail_post(mail, now_ms, id)) == SENDER_RETRY)
            d->outbox[(head + count) % OUTBOX_SIZE] = id;
        else
            count--;
    }
    hf_tick_set(&d->tick, now_ms);
    return now_ms;
}

static uint32_t lapsed_holds_listed_once(const drill *d, const hf_hold_id *list, uint32_t count)
{
    uint32_t holds = 0;
    for (uint32_t seat = 0; seat < DRILL_LAPSING; seat++) {
        uint32_t times = 0;
        for (uint32_t i = 0; i < count; i++)
            times += list[i] == d->holds[seat];
        holds += times == 1;
    }
    return holds;
}

static uint32_t purchases_standing(drill *d)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < DRILL_PAID + DRILL_RESOLD; i++) {
        hf_hold hold;
        count += hf_sale_inspect(d->sale, d->purchases[i], &hold, NULL, 0) == HF_OK &&
                 hold.state == HF_HOLD_SOLD;
    }
    return count;
}

hf_status drill_run(uint64_t seed, drill_report *report)
{
    drill d = {0};
    *report = (drill_report){.mail.start_ms = DRILL_TTL_MS};
    hf_status status = open_sale(&d);
    if (status == HF_OK)
        status = sell_until_deadline(&d, report);
    if (status == HF_OK)
        status = race_to_expire(&d, report);
    if (status == HF_OK) {
        mail_service *mail = &report->mail;
        report->holds_noticed_once = lapsed_holds_listed_once(&d, d.outbox, report->notices);
        report->drain_ms = drain_outbox(&d, report->notices, seed, mail) - DRILL_TTL_MS;
        report->holds_mailed_once = lapsed_holds_listed_once(&d, mail->keys, mail->sent);
        report->purchases_standing = purchases_standing(&d);
        status = hf_sale_audit(d.sale, NULL);
    }
    hf_sale_destroy(d.sale);
    return status;
}

const char *drill_broken_promise(const drill_report *report)
{
    if (report->free_before_deadline != 0 || report->free_at_deadline != DRILL_LAPSING)
        return "every seat is on sale at its deadline, and none sooner";
    if (report->notices != DRILL_LAPSING || report->holds_noticed_once != DRILL_LAPSING)
        return "each lapsed hold yields one notice";
    if (report->mail.sent != DRILL_LAPSING || report->holds_mailed_once != DRILL_LAPSING)
        return "each notice becomes one mail";
    if (report->purchases_standing != DRILL_PAID + DRILL_RESOLD)
        return "a late worker never reverses a purchase";
    if (report->mail.too_early != 0)
        return "the sender honours Retry-After";
    return NULL;
}
