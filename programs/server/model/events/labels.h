/* The settings of an event that only its page uses. */
#ifndef SERVER_LABELS_H
#define SERVER_LABELS_H

#include "base/fields.h"

/* A new object with those of "title", "tariff_names" and "stage" that `settings` has. */
json_t *labels_read(const json_t *settings, hf_error *error);

#endif
