/* Random sales and random calls on them. */
#ifndef TESTS_SALE_GENERATE_H
#define TESTS_SALE_GENERATE_H

#include "sale/model.h"

enum {
    GENERATED_CHANNELS = 4 /* in use: see generated_channel */
};

static inline uint32_t generated_channel(uint32_t n)
{
    return n == GENERATED_CHANNELS - 1 ? HF_SALE_CHANNELS - 1 : n;
}

/* The kind of sequence to make. */
typedef struct profile {
    const char *name;
    uint32_t sequences, steps;
    uint32_t most_rows, longest_row, most_holds, most_lines, largest_party;
    bool seating_only; /* no limits, and mostly best available */
    bool roomy;   /* limits leave room for leases, and some lines are large enough to reach them */
    bool rules;   /* channels, buyer limits by tariff, HF_PACK, look-ups, restocking and moves */
    bool waiting; /* with `rules`: a waiting list too */
} profile;

typedef struct generated_sale {
    hall hall;
    hf_sale_options options;
    uint32_t quota_limits[MODEL_QUOTAS], tariff_quotas[MODEL_TARIFFS][MODEL_QUOTAS];
    hf_tariff tariffs[MODEL_TARIFFS];
} generated_sale;

void generate_sale(generated_sale *sale, const profile *kind, uint64_t *random);

/* Makes calls[step], which may repeat an earlier call or restore what an earlier one answered. */
void generate_call(const model *m, const profile *kind, operation *calls, const answer *answers,
                   uint32_t step, uint64_t *random);

#endif
