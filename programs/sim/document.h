/* A study's first seed as JSON. */
#ifndef SIM_DOCUMENT_H
#define SIM_DOCUMENT_H

#include "study.h"

#include <jansson.h>

/* Fifteen digits print a decimal as it was typed. */
#define DOCUMENT_PRECISION JSON_REAL_PRECISION(15)

/* The caller owns the result. With `timelines`, each policy has its counts over time. */
json_t *document_build(const options *o, const house *h, const study *s, bool timelines);

/* These take over `value`, and fail if memory ran out. */
void document_set(json_t *object, const char *key, json_t *value);
void document_append(json_t *array, json_t *value);

#endif
