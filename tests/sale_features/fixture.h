/* The small sale of sale_calls/fixture.h, with ways to read holds back. */
#ifndef TESTS_SALE_FEATURES_FIXTURE_H
#define TESTS_SALE_FEATURES_FIXTURE_H

#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

#define SEAT_ON(n, tariff)                                                                         \
    {                                                                                              \
        HF_LINE_SEAT, (n), 1, (tariff), 0                                                          \
    }
#define BEST_ON(units, tariff)                                                                     \
    {                                                                                              \
        HF_LINE_BEST, HF_ANY_AREA, (units), (tariff), 0                                            \
    }
#define POOL_ON(area, units, tariff)                                                               \
    {                                                                                              \
        HF_LINE_POOL, (area), (units), (tariff), 0                                                 \
    }

static inline hf_hold hold_of(hf_sale *sale, hf_hold_id id)
{
    hf_hold hold;
    cr_assert_eq(hf_sale_inspect(sale, id, &hold, NULL, 0), HF_OK);
    return hold;
}

static inline hf_line line_of(hf_sale *sale, hf_hold_id id, uint32_t index)
{
    hf_hold hold;
    hf_line lines[64];
    cr_assert_eq(hf_sale_inspect(sale, id, &hold, lines, 64), HF_OK);
    cr_assert_lt(index, hold.line_count);
    return lines[index];
}

static inline bool is_gone(hf_sale *sale, hf_hold_id id)
{
    return hf_sale_inspect(sale, id, &(hf_hold){0}, NULL, 0) == HF_GONE;
}

/* 0 if nobody has the seat. */
static inline hf_hold_id holder_of(hf_sale *sale, uint32_t seat)
{
    hf_hold_id id = 0;
    const hf_status answer = hf_sale_seat_holder(sale, seat, &id);
    cr_assert_eq(answer, id ? HF_OK : HF_NOT_FOUND);
    return id;
}

static inline hf_refusal refusal_of(hf_sale *sale, const hf_request *request, hf_status expected)
{
    hf_refusal why = {0};
    const hf_status answer = hf_sale_hold(sale, request, &(hf_hold){0}, &why);
    cr_assert_eq(answer, expected, "%s", hf_status_name(answer));
    return why;
}

static inline void release(hf_sale *sale, hf_hold_id id)
{
    cr_assert_eq(hf_sale_release(sale, id, HF_ANY_REVISION), HF_OK);
}

static inline void cancel(hf_sale *sale, hf_hold_id id)
{
    cr_assert_eq(hf_sale_cancel(sale, id, HF_ANY_REVISION), HF_OK);
}

#endif
