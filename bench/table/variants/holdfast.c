/* Holdfast's table, through the shared library. */
#include "table/calls.h"

static void *create(const void *options)
{
    hf_table *table = NULL;
    hf_error error;
    if (hf_table_create(options, &table, &error) != HF_OK)
        bench_fail("%s", error.message);
    return table;
}

static void destroy(void *store)
{
    hf_table_destroy(store);
}

static const table_calls calls = {
    .claim = hf_table_claim,
    .confirm = hf_table_confirm,
    .release = hf_table_release,
    .cancel = hf_table_cancel,
    .peek = hf_table_peek,
};

static const variant holdfast = {
    .name = HOLDFAST_VARIANT,
    .ours = true,
    .summary = "the lock-free table",
    .family = FAMILY_TABLE,
    .calls = &calls,
    .features = FEATURE_EXPIRY | FEATURE_NATIVE,
    .create = create,
    .destroy = destroy,
};
REGISTER_VARIANT(holdfast)
