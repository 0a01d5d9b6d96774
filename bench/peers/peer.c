#include "peers/peer.h"

#include "common/integer.h"
#include "common/random.h"
#include "driver/clock.h"

#include <holdfast/formats.h>

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An id is place:24 | units:4 | pooled:1 | serial:34, which spares a peer any record of carts. */
enum {
    POOLED_SHIFT = 34,
    UNITS_SHIFT = 35,
    PLACE_SHIFT = 39,
    UNITS_MASK = 15,
};

static peer_cart peer_cart_for(const hf_request *request)
{
    static _Atomic uint64_t issued;
    const hf_line *first = request->lines;
    const bool pooled = first->kind == HF_LINE_POOL;
    const uint64_t units = pooled ? first->units : request->line_count;
    if (units > UNITS_MASK)
        bench_fail("a peer's cart has at most %d units", UNITS_MASK);
    const uint64_t serial = atomic_fetch_add_explicit(&issued, 1, memory_order_relaxed);
    return peer_cart_of((uint64_t)first->id << PLACE_SHIFT | units << UNITS_SHIFT |
                        (uint64_t)pooled << POOLED_SHIFT | serial % (UINT64_C(1) << POOLED_SHIFT));
}

peer_cart peer_cart_of(hf_hold_id id)
{
    return (peer_cart){id, (uint32_t)(id >> PLACE_SHIFT), id >> UNITS_SHIFT & UNITS_MASK,
                       id >> POOLED_SHIFT & 1};
}

static const peer *peer_of(const hf_sale *link)
{
    return *(const peer *const *)link;
}

static hf_status hold(hf_sale *link, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    (void)why;
    peer_cart wanted = peer_cart_for(request);
    if (bench_has_failed() || !peer_of(link)->hold(link, &wanted, request))
        return wanted.pooled ? HF_SOLD_OUT : HF_TAKEN;
    out->id = wanted.id;
    return HF_OK;
}

static hf_status apply_verb(hf_sale *link, hf_hold_id id, verb action)
{
    return peer_of(link)->apply_verb(link, id, action) ? HF_OK : HF_GONE;
}

static hf_status confirm(hf_sale *link, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    (void)revision;
    (void)out;
    return apply_verb(link, id, CONFIRM);
}

static hf_status release(hf_sale *link, hf_hold_id id, uint32_t revision)
{
    (void)revision;
    return apply_verb(link, id, RELEASE);
}

static hf_status cancel(hf_sale *link, hf_hold_id id, uint32_t revision)
{
    (void)revision;
    return apply_verb(link, id, CANCEL);
}

static hf_status seat_states(const hf_sale *link, uint32_t first, uint32_t count, uint8_t *states)
{
    if (first)
        return HF_INVALID;
    memset(states, HF_SEAT_FREE, count);
    peer_of(link)->read_seats((void *)link, states, count);
    return HF_OK;
}

static hf_status count_pool(hf_sale *link, hf_scope scope, uint32_t id, hf_count *out)
{
    if (scope != HF_SCOPE_AREA)
        return HF_INVALID;
    *out = (hf_count){.held = peer_of(link)->pool_taken(link, id)};
    return HF_OK;
}

static hf_status audit(hf_sale *link, hf_error *error)
{
    (void)error;
    if (peer_of(link)->audit)
        peer_of(link)->audit(link);
    return bench_has_failed() ? HF_CORRUPT : HF_OK;
}

const sale_calls peer_calls = {hold, confirm, release, cancel, seat_states, count_pool, audit};

remote_store *remote_store_new(const hf_sale_options *options)
{
    remote_store *store = bench_allocate(1, sizeof *store);
    (void)snprintf(store->name, sizeof store->name, "bench_%016" PRIx64,
                   random_mix(system_ns(CLOCK_REALTIME)) + (uint64_t)getpid());
    store->venue = options->venue;
    hf_venue_get_info(options->venue, &store->size);
    return store;
}

bool next_pool(const hf_venue *venue, uint32_t *id, uint32_t *units)
{
    for (hf_area area; hf_venue_get_area(venue, *id, &area, NULL) == HF_OK; ++*id)
        if (area.pooled) {
            *units = area.units;
            return true;
        }
    return false;
}

bool write_seat_map(const hf_venue *venue, FILE *file)
{
    if (!file)
        return bench_fail("cannot write the seat map: %s", strerror(errno));
    hf_error error = {"the file did not close"};
    const bool written = hf_venue_write_csv(venue, file, &error) == HF_OK;
    return (fclose(file) == 0 && written) ||
           bench_fail("cannot write the seat map: %s", error.message);
}

void states_from_letters(const char *letters, char free_letter, uint8_t *states, uint32_t seats)
{
    if (!letters || strlen(letters) != seats) {
        bench_fail("mismatch: the server did not list %u seats", seats);
        return;
    }
    for (uint32_t seat = 0; seat < seats; seat++)
        states[seat] = letters[seat] == free_letter ? HF_SEAT_FREE
                       : letters[seat] == 'h'       ? HF_SEAT_HELD
                       : letters[seat] == 's'       ? HF_SEAT_SOLD
                                                    : HF_SEAT_BLOCKED;
}

uint64_t peer_number(const char *text)
{
    uint64_t number = 0;
    if (!integer_parse(text, 0, UINT64_MAX, &number))
        bench_fail("the server gave '%s' for a number", text);
    return number;
}

const char *peer_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *peer_obstacle(const char *format, ...)
{
    static char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text[strcspn(text, "\n")] = '\0';
    return text;
}
