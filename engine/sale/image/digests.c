/* A sale keeps only the digest of a request, which cannot be undone. So this guesses the request
 * from the lines that it was granted, and a guess that has the digest is right. */
#include "sale/image/digests.h"

#include "sale/calls/request.h"

/* A way to ask for a cart. */
typedef struct wording {
    hf_line_kind seats, pools;
    bool any_area;
    uint32_t flags; /* on each line that can take them */
} wording;

static hf_line ask_for(const hf_venue *venue, hf_line granted, wording how)
{
    hf_line asked = granted;
    asked.kind = granted.kind == HF_LINE_POOL ? how.pools : how.seats;
    if (asked.kind == HF_LINE_POOL_IN_CATEGORY) {
        hf_area area;
        (void)hf_venue_get_area(venue, granted.id, &area, &asked.id);
        asked.flags = how.flags & HF_PACK;
    } else if (asked.kind != granted.kind) {
        hf_seat_info seat;
        (void)hf_venue_get_seat(venue, granted.id, &seat);
        asked.id = how.any_area                 ? HF_ANY_AREA
                   : asked.kind == HF_LINE_BEST ? seat.area
                                                : seat.category;
        asked.flags = how.flags & (HF_MAY_SPLIT | HF_PACK);
    }
    return asked;
}

/* Returns how many lines the request has. */
static uint32_t guess(const hf_venue *venue, const hf_line *lines, uint32_t count, wording how,
                      hf_line *request)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        hf_line asked = ask_for(venue, lines[i], how);
        hf_line *before = used && asked.kind != lines[i].kind ? &request[used - 1] : NULL;
        const bool same_party = before && before->kind == asked.kind && before->id == asked.id;
        if (same_party && lines[i].kind == HF_LINE_SEAT && before->tariff == asked.tariff) {
            before->units++;
        } else {
            asked.flags |= same_party ? how.flags & HF_BESIDE_PREVIOUS : 0;
            request[used++] = asked;
        }
    }
    return used;
}

/* False if something that the request names has no new number. */
static bool renumber_request(const hf_renumbering *numbers, hf_line *request, uint32_t count)
{
    for (hf_line *l = request; l < request + count; l++)
        if (!hfi_renumber_asked(numbers, l))
            return false;
    return true;
}

uint64_t hfi_renumber_digest(const renumbering *numbers, uint64_t digest, const hf_line *lines,
                             uint32_t count)
{
    static const wording wordings[] = {
        {.seats = HF_LINE_SEAT, .pools = HF_LINE_POOL},
        {.seats = HF_LINE_BEST, .pools = HF_LINE_POOL, .any_area = true},
        {.seats = HF_LINE_BEST, .pools = HF_LINE_POOL},
        {.seats = HF_LINE_BEST_IN_CATEGORY, .pools = HF_LINE_POOL},
        {.seats = HF_LINE_BEST_IN_CATEGORY, .pools = HF_LINE_POOL_IN_CATEGORY},
        {.seats = HF_LINE_SEAT, .pools = HF_LINE_POOL_IN_CATEGORY},
    };
    hf_line request[count + 1];
    for (size_t i = 0; i < sizeof wordings / sizeof *wordings; i++) {
        for (wording how = wordings[i]; how.flags <= (HF_BESIDE_PREVIOUS | HF_MAY_SPLIT | HF_PACK);
             how.flags++) {
            const uint32_t used = guess(numbers->from, lines, count, how, request);
            const record_state verb = request_digest(request, used, HELD) == digest ? HELD : SOLD;
            if (verb == HELD || request_digest(request, used, SOLD) == digest)
                return renumber_request(&numbers->shown, request, used)
                           ? request_digest(request, used, verb)
                           : digest;
        }
    }
    return digest;
}
