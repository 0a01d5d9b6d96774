#include "sale/race.h"

#include "sale/history.h"
#include "sale/script.h"
#include "schedule/schedule.h"

#include <stdio.h>
#include <string.h>

enum {
    MAIN = RACE_THREADS,
    FIRST_SHARED_LANE = 64,
    LONGEST_TTL_MS = 10000
};

static const uint32_t quota_limits[] = {2, 2}, both_quotas[] = {0, 1};
static const hf_tariff tariffs[] = {
    {NULL, 0}, {both_quotas, 1}, {both_quotas, 2}, {both_quotas + 1, 1}};

static hall small_hall;
static hf_sale_options options;
static hf_sale *sale;
static history past;
static hf_hold_id named[SCRIPT_NAMES + 1];

/* The scripted events, thread by thread, and then the main context's own. */
static struct {
    unsigned first[MAIN + 1], end[MAIN + 1], names[HISTORY_EVENTS];
    unsigned threads, scripted, used;
} cast;

typedef struct variant {
    race_lanes lanes;
    bool probe_by_name;
} variant;

static void open_hall(void)
{
    static const hf_place worse[] = {{.label = "1", .rank = 1}, {.label = "2", .rank = 1}};
    hall_open(&small_hall);
    hall_add_area(&small_hall, (hall_area){0});
    hall_add_area(&small_hall, (hall_area){.category = 1, .units = 2, .pooled = true});
    hall_add_area(&small_hall, (hall_area){.category = 1, .units = 2, .pooled = true});
    hall_add_row(&small_hall, SEATED_AREA, 4, NULL);
    hall_add_row(&small_hall, SEATED_AREA, 2, worse);
}

static const answer *perform(unsigned index)
{
    event *e = &past.events[index];
    e->after = schedule_observe(past.returned);
    e->first_ms = (int64_t)schedule_now_ms();
    e->answer.hold.id = 0;
    past.begun |= UINT64_C(1) << index;
    if (e->call.verb == WAIT)
        schedule_advance(e->call.number);
    call_perform(sale, &e->call, &e->answer);
    e->last_ms = (int64_t)schedule_now_ms();
    past.returned |= UINT64_C(1) << index;
    return &e->answer;
}

static void run(void *context, unsigned thread)
{
    const variant *how = context;
    if (how->lanes == KNOWN_THREADS)
        schedule_assert(hf_sale_renew(sale, 1, 1, NULL) == HF_GONE);
    for (unsigned i = cast.first[thread]; i < cast.end[thread]; i++) {
        call *c = &past.events[i].call;
        if (i > cast.first[thread] || how->lanes == KNOWN_THREADS)
            schedule_yield();
        if (names_a_hold(c->verb) && !(c->id = schedule_observe(named[cast.names[i]])))
            continue;
        const answer *a = perform(i);
        if (is_request(c->verb) && a->status == HF_OK)
            named[cast.names[i]] = a->hold.id;
    }
}

static void setup(void *context)
{
    hf_error error;
    if (hf_sale_create(&options, &sale, &error) != HF_OK)
        schedule_fail("%s", error.message);
    past.begun = past.returned = past.at_rest = 0;
    memset(named, 0, sizeof named);
    run(context, MAIN);
}

static const answer *ask(call c)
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

static void ask_about_each_hold(void)
{
    uint64_t cursor = 0;
    hf_hold_id id;
    while (hf_sale_next_hold(sale, &cursor, &id) == HF_OK)
        ask((call){.verb = INSPECT, .id = id});
    const unsigned walked = cast.used;
    for (unsigned i = 0; i < cast.scripted; i++) {
        id = past.returned >> i & 1 ? past.events[i].answer.hold.id : 0;
        for (unsigned j = cast.scripted; j < cast.used; j++)
            id = past.events[j].call.id == id ? 0 : id;
        if (id)
            ask((call){.verb = INSPECT, .id = id});
    }
    for (unsigned i = walked; i < cast.used; i++)
        schedule_assert(past.events[i].answer.status == HF_GONE);
}

static void ask_for_counts(void)
{
    ask((call){.verb = COUNT, .scope = HF_SCOPE_SALE});
    ask((call){.verb = COUNT, .scope = HF_SCOPE_AREA, .target = FIRST_POOL});
    ask((call){.verb = COUNT, .scope = HF_SCOPE_QUOTA});
}

/* Blocking needs no record and no units, so nothing that is kept back can hide its answer. */
static void ask_for_each_seat(void)
{
    uint8_t states[SCRIPT_SEATS];
    schedule_assert(hf_sale_seat_states(sale, 0, SCRIPT_SEATS, states) == HF_OK);
    for (uint32_t seat = 0; seat < SCRIPT_SEATS; seat++)
        if (states[seat] != HF_SEAT_BLOCKED &&
            ask((call){.verb = BLOCK, .target = seat})->status == HF_OK)
            ask((call){.verb = UNBLOCK, .target = seat});
}

static void ask_for_the_best(uint32_t party)
{
    ask((call){.verb = BUY,
               .buyer = 99,
               .flags = HF_IGNORE_BUYER_LIMIT,
               .line_count = 1,
               .lines = {{HF_LINE_BEST, HF_ANY_AREA, party, 0, 0}}});
}

/* The probes of seats would mend the index of runs, so each run makes only one of the two kinds. */
static void probe_after_freeze(const event *frozen, bool by_name)
{
    ask((call){.verb = WAIT, .number = (by_name ? 1 : 2) * HF_STALL_MS});
    if (by_name) {
        ask_for_each_seat();
    } else {
        ask_for_the_best(4);
        ask_for_the_best(2);
    }
    ask_about_each_hold();
    if (!by_name && frozen->call.key)
        ask(frozen->call);
    if (names_a_hold(frozen->call.verb))
        ask((call){.verb = by_name ? RELEASE : CONFIRM, .id = frozen->call.id});
    if (names_a_hold(frozen->call.verb))
        ask((call){.verb = CANCEL, .id = frozen->call.id});
}

static void check(void *context)
{
    const uint64_t unanswered = past.begun & ~past.returned;
    event *frozen = unanswered ? &past.events[__builtin_ctzll(unanswered)] : NULL;
    cast.used = cast.scripted;
    if (frozen) {
        frozen->last_ms = (int64_t)schedule_now_ms();
        probe_after_freeze(frozen, ((const variant *)context)->probe_by_name);
    } else {
        audit();
        ask_about_each_hold();
        ask_for_counts();
    }
    ask((call){.verb = WAIT, .number = LONGEST_TTL_MS});
    while (ask((call){.verb = TAKE_EXPIRED})->status == HF_OK) {
    }
    ask((call){.verb = STATS});
    ask_for_counts();
    ask_for_the_best(frozen ? 1 : 4);
    if (!frozen)
        audit();
    const char *wrong = history_explain(&past);
    if (wrong)
        schedule_fail("%s", wrong);
    if (schedule_is_replaying())
        history_print(&past);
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
    static const char *const lane_names[] = {"", ", on new threads", ", on the shared lane"};
    char name[200];
    (void)snprintf(name, sizeof name, "%s%s%s", r->name,
                   !search.freeze ? ""
                   : by_name      ? ", frozen, then by name"
                                  : ", frozen, then the best",
                   lane_names[search.lanes]);
    return schedule_explore(&(schedule_case){
        .name = name,
        .context = &(variant){search.lanes, by_name},
        .setup = setup,
        .run = run,
        .check = check,
        .threads = cast.threads,
        .preemptions = search.preemptions,
        .random_runs = search.random_runs,
        .only_random = search.only_random,
        .freeze = search.freeze,
        .lane_offset = search.lanes == SHARED_LANE ? FIRST_SHARED_LANE : 0,
    });
}

bool race_passes(const race *r, race_search search)
{
    if (!small_hall.venue)
        open_hall();
    options = (hf_sale_options){
        .venue = small_hall.venue,
        .capacity = r->capacity,
        .quota_limits = quota_limits,
        .quota_count = 2,
        .tariffs = tariffs,
        .tariff_count = 4,
        .buyer_limit = r->buyer_limit,
        .max_lifetime_ms = r->max_lifetime_ms,
        .max_holds = r->max_holds ? r->max_holds : 32,
        .max_lines = CALL_LINES,
        .max_expired = r->max_expired ? r->max_expired : 16,
        .clock = schedule_clock(),
        .allocator = schedule_allocator(),
    };
    past.hall = &small_hall;
    past.options = &options;
    past.limits_may_lag = r->limits_may_lag;
    read_scripts(r);
    return explore(r, search, true) && (!search.freeze || explore(r, search, false));
}
