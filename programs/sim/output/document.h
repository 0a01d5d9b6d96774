/* A study as a JSON document: the first seed's results, and the advice from all the seeds. */
#ifndef SIM_DOCUMENT_H
#define SIM_DOCUMENT_H

#include "model/study.h"

#include <jansson.h>

/* With fifteen digits, an option typed as 0.6 prints as 0.6 and not as 0.59999999999999998. */
#define DOCUMENT_PRECISION JSON_REAL_PRECISION(15)

/* The caller owns the result. With `timelines`, each policy has its counts over time. */
json_t *document_build(const study_settings *settings, const inventory *stock, const study *s,
                       bool timelines);

/* These take over `value`, and fail if memory ran out. */
void document_set(json_t *object, const char *key, json_t *value);
void document_append(json_t *array, json_t *value);

#endif
