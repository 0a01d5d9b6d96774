/* The sections for what the host has set: the options, the limits, and the blocked seats. */
#include "base/memory.h"
#include "sale/admin/options.h"
#include "sale/image/sections.h"
#include "sale/stock/counter.h"

/* ---- the options that most sales leave at zero ---- */

void hfi_save_rules(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    hf_sale_settings settings;
    (void)hf_sale_get_settings(sale, &settings);
    bool any = settings.index_buyers || settings.max_waiting_lists;
    for (uint32_t i = 0; i < settings.tariff_count; i++)
        any |= sale->tariff_rules[i].buyer_limit || sale->tariff_rules[i].channels;
    if (!any)
        return;
    put(to, 1, settings.index_buyers);
    put(to, 4, settings.max_waiting_lists);
    put(to, 1, settings.strict_waiting);
    for (uint32_t i = 0; i < settings.tariff_count; i++) {
        put(to, 4, sale->tariff_rules[i].buyer_limit);
        put(to, 4, sale->tariff_rules[i].channels);
    }
}

hf_status hfi_load_rules(loading *job, reader *from)
{
    job->rules = *from;
    (void)get_bytes(from, bytes_left(from));
    return HF_OK;
}

/* False if the section is malformed. */
static bool add_rules(reader rules, hf_sale_options *options, hf_tariff *tariffs)
{
    if (!bytes_left(&rules))
        return true;
    options->index_buyers = get_bool(&rules);
    options->max_waiting_lists = get_u32(&rules);
    options->strict_waiting = get_bool(&rules);
    for (uint32_t i = 0; i < options->tariff_count; i++) {
        tariffs[i].buyer_limit = get_u32(&rules);
        tariffs[i].channels = get_u32(&rules);
    }
    return !rules.failed && !bytes_left(&rules);
}

/* ---- the other options ---- */

void hfi_save_settings(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    hf_sale_settings settings;
    (void)hf_sale_get_settings(sale, &settings);
    put(to, 8, settings.seed);
    put(to, 4, settings.buyer_limit);
    put(to, 4, settings.max_lifetime_ms);
    put(to, 4, settings.max_holds);
    put(to, 1, sale->max_holds_is_default);
    put(to, 4, settings.max_lines);
    put(to, 4, settings.max_attempts);
    put(to, 4, settings.max_expired);
    put(to, 4, settings.quota_count);
    for (uint32_t i = 0; i < settings.quota_count; i++)
        put(to, 4, counter_limit(&sale->counters[quota_scope(sale, i)]));
    put(to, 4, settings.tariff_count);
    for (uint32_t i = 0; i < settings.tariff_count; i++) {
        const span quotas = sale->tariffs[i];
        put(to, 4, quotas.end - quotas.first);
        for (uint32_t at = quotas.first; at < quotas.end; at++)
            put(to, 4, sale->tariff_scopes[at] - quota_scope(sale, 0));
    }
}

/* Reads a count and that many numbers to *room, and moves it past them. */
static const uint32_t *get_list(reader *from, uint32_t **room, uint32_t *count)
{
    uint32_t *list = *room;
    *count = get_count(from, 4);
    for (uint32_t i = 0; i < *count; i++)
        list[i] = get_u32(from);
    *room += *count;
    return list;
}

static uint32_t default_max_holds_for(const hf_venue *venue)
{
    uint64_t units = 0;
    hf_area area;
    for (uint32_t i = 0; hf_venue_get_area(venue, i, &area, NULL) == HF_OK; i++)
        units += area.units;
    return default_max_holds(units);
}

static hf_status create_sale(loading *job, const hf_sale_options *options)
{
    hf_sale *sale;
    hf_error cause;
    const hf_status answer = hf_sale_create(options, &sale, &cause);
    if (answer == HF_INVALID)
        return DAMAGED(job, "%s", cause.message);
    if (answer != HF_OK)
        return hfi_fail(job->error, answer, "%s", cause.message);
    job->call = call_begin(sale);
    (void)call_now_ms(&job->call);
    return HF_OK;
}

/* The rest of the section is the quotas' limits and the tariffs. */
static hf_status create_with_lists(loading *job, reader *from, hf_sale_options options)
{
    const size_t words = bytes_left(from) / 4;
    const size_t most_tariffs = words < HF_SALE_MAX_TARIFFS ? words : HF_SALE_MAX_TARIFFS;
    const size_t size = most_tariffs * sizeof(hf_tariff) + (words + 1) * sizeof(uint32_t);
    hf_tariff *tariffs = hfi_allocate(&options.allocator, size);
    if (!tariffs)
        return hfi_fail(job->error, HF_NO_MEMORY, "no memory for the image's tariffs");
    uint32_t *room = (uint32_t *)(tariffs + most_tariffs);
    options.quota_limits = get_list(from, &room, &options.quota_count);
    options.tariffs = tariffs;
    options.tariff_count = get_count(from, 4);
    if (options.tariff_count > most_tariffs)
        reader_fail(from);
    for (uint32_t i = 0; !from->failed && i < options.tariff_count; i++)
        tariffs[i].quotas = get_list(from, &room, &tariffs[i].quota_count);
    const hf_status answer = from->failed ? HF_CORRUPT
                             : add_rules(job->rules, &options, tariffs)
                                 ? create_sale(job, &options)
                                 : DAMAGED(job, "section %s is malformed", "RULE");
    hfi_release(&options.allocator, tariffs, size);
    return answer;
}

hf_status hfi_load_settings(loading *job, reader *from)
{
    hf_sale_options options = {
        .venue = job->numbers.to, .clock = job->clock, .allocator = job->options->allocator};
    const uint64_t seed = get(from, 8);
    options.seed = job->options->fresh_ids ? 0 : seed;
    options.buyer_limit = get_u32(from);
    options.max_lifetime_ms = get_u32(from);
    options.max_holds = get_u32(from);
    const bool max_holds_is_default = get_bool(from);
    options.max_lines = get_u32(from);
    options.max_attempts = get_u32(from);
    options.max_expired = get_u32(from);
    /* A default grows with the venue. It never shrinks, since an id names a record. */
    if (max_holds_is_default && default_max_holds_for(options.venue) > options.max_holds)
        options.max_holds = 0;
    const hf_status answer = create_with_lists(job, from, options);
    if (answer == HF_OK)
        job->call.sale->max_holds_is_default = max_holds_is_default;
    return answer;
}

/* ---- the limits of the sale and its pools ---- */

/* A pool whose limit is its size is left out, and so takes its size in an edited venue. */
void hfi_save_limits(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    put(to, 4, counter_limit(&sale->counters[SALE_SCOPE]));
    for (uint32_t i = 0; i < sale->layout->area_count; i++) {
        const layout_area *area = &sale->layout->areas[i];
        const uint32_t limit = counter_limit(&sale->counters[area_scope(i)]);
        if (area->pooled && limit != area->units) {
            put(to, 4, i);
            put(to, 4, limit);
        }
    }
}

hf_status hfi_load_limits(loading *job, reader *from)
{
    (void)hf_sale_set_limit(job->call.sale, HF_SCOPE_SALE, 0, get_u32(from));
    while (bytes_left(from)) {
        const uint32_t old = get_u32(from), limit = get_u32(from);
        uint32_t area;
        if (!hfi_renumber(&job->numbers, true, old, &area))
            return DAMAGED(job, "area %u has a limit, but is no pool", old);
        if (area == AMBIGUOUS)
            return hfi_refuse_unmatched(&job->numbers, true, old, "has a limit", job->error);
        if (area == HF_NO_NUMBER)
            job->numbers.shown.dropped_limits++;
        else
            (void)hf_sale_set_limit(job->call.sale, HF_SCOPE_AREA, area, limit);
    }
    return HF_OK;
}

/* ---- the blocked seats ---- */

void hfi_save_blocks(call *c, writer *to)
{
    for (uint32_t seat = 0; seat < c->sale->seat_count; seat++)
        if (word_is_blocked(LOAD(&c->sale->seats[seat], RELAXED)))
            put(to, 4, seat);
}

hf_status hfi_load_blocks(loading *job, reader *from)
{
    hf_sale *sale = job->call.sale;
    while (bytes_left(from)) {
        const uint32_t old = get_u32(from);
        uint32_t seat;
        if (!hfi_renumber(&job->numbers, false, old, &seat))
            return DAMAGED(job, "seat %u is blocked, but is not in its venue", old);
        if (seat == AMBIGUOUS)
            return hfi_refuse_unmatched(&job->numbers, false, old, "is blocked", job->error);
        if (seat == HF_NO_NUMBER)
            job->numbers.shown.dropped_blocks++;
        else if (LOAD(&sale->seats[seat], RELAXED) != SEAT_FREE ||
                 hf_sale_block(sale, seat) != HF_OK)
            return DAMAGED(job, "seat %u is blocked twice, or is also in a hold", old);
    }
    return HF_OK;
}
