#include "value/settings.h"

void settings_add_quota(settings *self, uint32_t limit)
{
    put_bytes(&self->quota_limits, &limit, sizeof limit);
    self->options.quota_count++;
}

hf_tariff *settings_add_tariff(settings *self)
{
    put_bytes(&self->tariffs, &(hf_tariff){0}, sizeof(hf_tariff));
    self->options.tariff_count++;
    self->own.has_tariffs = true;
    return (hf_tariff *)self->tariffs.data + self->options.tariff_count - 1;
}

void settings_add_tariff_quota(settings *self, uint32_t quota)
{
    put_bytes(&self->tariff_quotas, &quota, sizeof quota);
    ((hf_tariff *)self->tariffs.data)[self->options.tariff_count - 1].quota_count++;
}

void settings_link(settings *self)
{
    hf_tariff *tariffs = (hf_tariff *)self->tariffs.data;
    const uint32_t *quotas = (const uint32_t *)self->tariff_quotas.data;
    for (uint32_t i = 0; quotas && i < self->options.tariff_count; i++) {
        tariffs[i].quotas = quotas;
        quotas += tariffs[i].quota_count;
    }
    self->options.tariffs = tariffs;
    self->options.quota_limits = (const uint32_t *)self->quota_limits.data;
}

void settings_free(settings *self)
{
    buffer_free(&self->quota_limits);
    buffer_free(&self->tariffs);
    buffer_free(&self->tariff_quotas);
}
