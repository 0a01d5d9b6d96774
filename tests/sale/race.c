#include "sale/race.h"

#include "sale/history.h"
#include "sale/script.h"
#include "schedule/schedule.h"

#include <stdio.h>
#include <string.h>

enum {
    MAIN = RACE_THREADS,
    TIGHT_UNITS = 2,
    LONGEST_TTL_MS = 10000
};

static const uint32_t both_quotas[] = {0, 1};
static hf_tariff tariffs[] = {{NULL, 0},        {both_quotas, 1},
                              {both_quotas, 2}, {both_quotas + 1, 1},
                              {.channels = 2},  {.channels = 3}};

static hall halls[2]; /* tight, and roomy */
static uint32_t quota_limits[2];
static hf_sale_options options;
static hf_sale *sale;
static history past;
static hf_hold_id named[SCRIPT_NAMES + 1];

/* The scripted events, thread by thread, and then the main context's own. */
static struct {
    unsigned first[MAIN + 1], end[MAIN + 1];
    script_names names[HISTORY_EVENTS];
    unsigned threads, scripted, used;
} cast;

typedef struct variant {
    const race *race;
    race_threads threads;
    bool probe_by_name;
} variant;

static void open_hall(hall *h, uint32_t units)
{
    static const hf_place worse[] = {{.label = "1", .rank = 1}, {.label = "2", .rank = 1}};
    hall_open(h);
    hall_add_area(h, (hall_area){0});
    hall_add_area(h, (hall_area){.category = 1, .units = units, .pooled = true});
    hall_add_area(h, (hall_area){.category = 1, .units = units, .pooled = true});
    hall_add_row(h, SEATED_AREA, 4, NULL);
    hall_add_row(h, SEATED_AREA, 2, worse);
}

static const answer *perform(unsigned index)
{
    event *e = &past.events[index];
    schedule_catch_up();
    e->after = schedule_observe(past.returned);
    e->first_ms = (int64_t)schedule_now_ms();
    e->answer.hold.id = 0;
    past.begun |= UINT64_C(1) << index;
    if (e->call.verb == WAIT)
        schedule_advance(e->call.number);
    operation_perform(sale, &e->call, &e->answer);
    e->last_ms = (int64_t)schedule_now_ms();
    past.returned |= UINT64_C(1) << index;
    schedule_publish();
    return &e->answer;
}

/* False if the call names a hold that nobody has got. */
static bool fill_in_ids(operation *c, const script_names *names)
{
    for (uint32_t i = 0; i < c->move_count; i++) {
        call_move *move = &c->moves[i];
        move->from = schedule_observe(named[names->moves[i].from]);
        move->into = names->moves[i].merges ? schedule_observe(named[names->moves[i].to]) : 0;
        if (!move->from || (names->moves[i].merges && !move->into))
            return false;
    }
    if (!names_a_hold(c->verb))
        return true;
    c->id = schedule_observe(named[names->hold]);
    return c->id;
}

static void run(void *context, unsigned thread)
{
    (void)context;
    for (unsigned i = cast.first[thread]; i < cast.end[thread]; i++) {
        operation *c = &past.events[i].call;
        const script_names names = cast.names[i];
        if (thread == MAIN)
            schedule_act_as(names.thread ? (unsigned)(names.thread - 'a') : SCHEDULE_MAIN);
        else if (i > cast.first[thread])
            schedule_yield();
        if (!fill_in_ids(c, &names))
            continue;
        const answer *a = perform(i);
        if (!names_a_hold(c->verb) && a->status == HF_OK)
            named[names.hold] = a->hold.id;
        for (uint32_t n = 0; n < c->move_count && a->status == HF_OK; n++)
            named[names.moves[n].to] = a->received[n].id;
    }
}

/* Buys and cancels, unknown to the model, and returns the answer to the purchase. */
static hf_status try_buying(const hf_line *lines, uint32_t count)
{
    const hf_request request = {
        .buyer = 99, .flags = HF_IGNORE_BUYER_LIMIT, .lines = lines, .line_count = count};
    hf_hold bought;
    const hf_status status = hf_sale_buy(sale, &request, &bought, NULL);
    schedule_assert(status != HF_OK || hf_sale_cancel(sale, bought.id, 1) == HF_OK);
    return status;
}

/* The first purchase opens the counters, and each later one takes leases. */
static void warm_up(const race *r)
{
    static const hf_line lines[] = {{HF_LINE_SEAT, 0, 1, 0, 0},
                                    {HF_LINE_POOL, FIRST_POOL, 1, 2, 0},
                                    {HF_LINE_POOL, SECOND_POOL, 1, 0, 0}};
    for (unsigned turn = 0; turn <= cast.threads; turn++) {
        schedule_act_as(turn % cast.threads);
        schedule_assert(try_buying(lines, r->roomy ? 3 : 1) == HF_OK);
    }
}

static void setup(void *context)
{
    const variant *how = context;
    hf_error error;
    if (hf_sale_create(&options, &sale, &error) != HF_OK)
        schedule_fail("%s", error.message);
    past.begun = past.returned = past.at_rest = 0;
    memset(named, 0, sizeof named);
    if (how->threads == WARM_THREADS || (how->threads == OVERFLOW_THREADS && how->race->roomy))
        warm_up(how->race);
    run(context, MAIN);
}

static const answer *ask(operation c)
{
    schedule_assert(cast.used < HISTORY_EVENTS);
    c.room = CALL_LINES;
    c.revision = HF_ANY_REVISION;
    past.events[cast.used].call = c;
    past.events[cast.used].thread = '-';
    past.at_rest |= UINT64_C(1) << cast.used;
    return perform(cast.used++);
}

static void audit(void)
{
    hf_error error;
    if (hf_sale_audit(sale, &error) != HF_OK) {
        history_print(&past);
        schedule_fail("audit: %s", error.message);
    }
}

/* The hold must also be found through each of its seats, and through its buyer. */
static void look_up(const answer *inspected)
{
    const hf_hold *hold = &inspected->hold;
    answer found;
    uint8_t state;
    for (uint32_t i = 0; i < hold->line_count; i++)
        if (inspected->lines[i].kind == HF_LINE_SEAT) {
            operation_perform(sale, &(operation){.verb = HOLDER, .target = inspected->lines[i].id},
                              &found);
            schedule_assert(found.hold.id == hold->id);
            schedule_assert(hf_sale_seat_states(sale, inspected->lines[i].id, 1, &state) == HF_OK);
            schedule_assert(state == (hold->state == HF_HOLD_SOLD ? HF_SEAT_SOLD : HF_SEAT_HELD));
        }
    operation_perform(sale, &(operation){.verb = HOLDS_OF, .id = hold->id, .buyer = hold->buyer},
                      &found);
    schedule_assert(found.status == HF_OK);
}

static void inspect_once(hf_hold_id id)
{
    for (unsigned i = cast.scripted; i < cast.used; i++)
        id = past.events[i].call.id == id ? 0 : id;
    if (id)
        ask((operation){.verb = INSPECT, .id = id});
}

static void ask_about_each_hold(void)
{
    uint64_t cursor = 0;
    hf_hold_id id;
    while (hf_sale_next_hold(sale, &cursor, &id) == HF_OK)
        look_up(ask((operation){.verb = INSPECT, .id = id}));
    const unsigned walked = cast.used;
    for (unsigned i = 0; i < cast.scripted; i++) {
        const event *e = &past.events[i];
        if (!(past.returned >> i & 1))
            continue;
        inspect_once(e->answer.hold.id);
        for (uint32_t n = 0; n < e->call.move_count; n++)
            inspect_once(e->answer.received[n].id);
    }
    for (unsigned i = walked; i < cast.used; i++)
        schedule_assert(past.events[i].answer.status == HF_GONE);
}

static void ask_for_counts(void)
{
    ask((operation){.verb = COUNT, .scope = HF_SCOPE_SALE});
    ask((operation){.verb = COUNT, .scope = HF_SCOPE_AREA, .target = FIRST_POOL});
    ask((operation){.verb = COUNT, .scope = HF_SCOPE_QUOTA});
}

/* Blocking needs no record and no units, so nothing that is kept back can hide its answer. */
static void ask_for_each_seat(void)
{
    uint8_t states[SCRIPT_SEATS];
    schedule_assert(hf_sale_seat_states(sale, 0, SCRIPT_SEATS, states) == HF_OK);
    for (uint32_t seat = 0; seat < SCRIPT_SEATS; seat++)
        if (states[seat] != HF_SEAT_BLOCKED &&
            ask((operation){.verb = BLOCK, .target = seat})->status == HF_OK)
            ask((operation){.verb = UNBLOCK, .target = seat});
}

static void ask_for_the_best(uint32_t party)
{
    ask((operation){.verb = BUY,
                    .buyer = 99,
                    .flags = HF_IGNORE_BUYER_LIMIT,
                    .line_count = 1,
                    .lines = {{HF_LINE_BEST, HF_ANY_AREA, party, 0, 0}}});
}

static void make_the_offers(void)
{
    while (options.max_waiting_lists &&
           ask((operation){.verb = OFFER, .ttl_ms = 100})->status == HF_OK) {
    }
}

/* Ends the hold, by a release or by way of a sale. */
static void end_hold(hf_hold_id id, bool by_release)
{
    ask((operation){.verb = by_release ? RELEASE : CONFIRM, .id = id});
    ask((operation){.verb = CANCEL, .id = id});
}

/* The probes of seats would mend the index of runs, so each run makes only one of the two kinds. */
static void probe_after_freeze(const event *frozen, bool by_name)
{
    ask((operation){.verb = WAIT, .number = (by_name ? 1 : 2) * HF_STALL_MS});
    if (by_name) {
        ask_for_each_seat();
    } else {
        ask_for_the_best(4);
        ask_for_the_best(2);
    }
    ask_about_each_hold();
    const call_move *move = frozen->call.moves;
    if (!by_name && (frozen->call.key || move->key))
        ask(frozen->call);
    if (!by_name)
        make_the_offers();
    if (names_a_hold(frozen->call.verb))
        end_hold(frozen->call.id, by_name);
    if (frozen->call.verb == MOVE)
        end_hold(by_name && move->into ? move->into : move->from, by_name);
}

static uint32_t free_in(hf_scope scope, uint32_t id, uint32_t most)
{
    hf_count count;
    schedule_assert(hf_sale_count(sale, scope, id, &count) == HF_OK);
    return count.free < most ? count.free : most;
}

/* The model has accepted the counts. No lease, not even a frozen thread's, may keep back a unit
 * that they show as free, and no unit more may be sold. */
static void buy_all_that_is_free(uint32_t pool, uint32_t tariff)
{
    uint32_t units = free_in(HF_SCOPE_AREA, pool, UINT32_MAX);
    if (options.capacity)
        units = free_in(HF_SCOPE_SALE, 0, units);
    else /* a script may have set one */
        schedule_assert(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, HF_NO_LIMIT) == HF_OK);
    units = tariff ? free_in(HF_SCOPE_QUOTA, 0, units) : units;
    const hf_line all = {HF_LINE_POOL, pool, units, tariff, 0};
    const hf_line more = {HF_LINE_POOL, pool, units + 1, tariff, 0};
    schedule_assert(try_buying(&more, 1) == HF_SOLD_OUT);
    schedule_assert(!units || try_buying(&all, 1) == HF_OK);
}

static void check(void *context)
{
    const variant *how = context;
    const uint64_t unanswered = past.begun & ~past.returned;
    event *frozen = unanswered ? &past.events[__builtin_ctzll(unanswered)] : NULL;
    cast.used = cast.scripted;
    if (frozen) {
        frozen->last_ms = (int64_t)schedule_now_ms();
        probe_after_freeze(frozen, how->probe_by_name);
    } else {
        audit();
        ask_about_each_hold();
        ask_for_counts();
        make_the_offers();
    }
    ask((operation){.verb = WAIT, .number = LONGEST_TTL_MS});
    while (ask((operation){.verb = TAKE_EXPIRED})->status == HF_OK) {
    }
    ask((operation){.verb = STATS});
    ask_for_counts();
    ask_for_the_best(frozen ? 1 : 4);
    if (!frozen)
        audit();
    const char *wrong = history_explain(&past);
    if (wrong)
        schedule_fail("%s", wrong);
    if (schedule_is_replaying())
        history_print(&past);
    if (how->race->roomy && !how->race->max_holds) {
        buy_all_that_is_free(FIRST_POOL, 0);
        buy_all_that_is_free(SECOND_POOL, 1);
    }
}

static void read_scripts(const race *r)
{
    cast.threads = cast.scripted = 0;
    for (unsigned turn = 0; turn <= MAIN; turn++) {
        const unsigned t = (turn + MAIN) % (MAIN + 1);
        const char *text = t == MAIN ? r->before : r->threads[t];
        cast.threads += t != MAIN && text;
        cast.first[t] = cast.scripted;
        while (script_read(&text, &past.events[cast.scripted].call, &cast.names[cast.scripted]))
            past.events[cast.scripted++].thread = (char)(t == MAIN ? '-' : 'a' + t);
        cast.end[t] = cast.scripted;
    }
}

static bool explore(const race *r, race_search search, bool by_name)
{
    static const char *const kinds[] = {"", ", on new threads", ", on the overflow state"};
    char name[200];
    (void)snprintf(name, sizeof name, "%s%s%s%s", r->name,
                   !search.freeze ? ""
                   : by_name      ? ", frozen, then by name"
                                  : ", frozen, then the best",
                   kinds[search.threads], search.stale_reads ? ", on weak memory" : "");
    return schedule_explore(&(schedule_case){
        .name = name,
        .context = &(variant){r, search.threads, by_name},
        .setup = setup,
        .run = run,
        .check = check,
        .threads = cast.threads,
        .preemptions = search.preemptions,
        .stale_reads = search.stale_reads,
        .random_runs = search.random_runs,
        .only_random = search.only_random,
        .freeze = search.freeze,
        .overflow = search.threads == OVERFLOW_THREADS,
    });
}

bool race_passes(const race *r, race_search search)
{
    hall *h = &halls[r->roomy];
    const uint32_t units = r->roomy ? ROOMY_UNITS : TIGHT_UNITS;
    if (!h->venue)
        open_hall(h, units);
    quota_limits[0] = quota_limits[1] = units;
    tariffs[3].buyer_limit = r->tariff_limit;
    options = (hf_sale_options){
        .venue = h->venue,
        .capacity = r->capacity,
        .quota_limits = quota_limits,
        .quota_count = 2,
        .tariffs = tariffs,
        .tariff_count = r->channels ? 6 : 4,
        .index_buyers = r->index_buyers,
        .max_waiting_lists = r->waiting_lists,
        .strict_waiting = r->strict,
        .buyer_limit = r->buyer_limit,
        .max_lifetime_ms = r->max_lifetime_ms,
        .max_holds = r->max_holds ? r->max_holds : 32,
        .max_lines = CALL_LINES,
        .max_attempts = 4, /* more would only repeat the wait for a stalled duplicate */
        .max_expired = r->max_expired ? r->max_expired : 16,
        .clock = schedule_clock(),
        .allocator = schedule_allocator(),
    };
    past.hall = h;
    past.options = &options;
    past.rules_may_lag = r->rules_may_lag;
    read_scripts(r);
    return explore(r, search, true) && (!search.freeze || explore(r, search, false));
}
