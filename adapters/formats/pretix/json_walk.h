/* Steps through the outer objects and arrays of a JSON text, and has jansson parse each value
 * inside them. Parsing a whole plan into one tree would take about ten times the size of the file,
 * and would lose the line numbers. */
#ifndef HOLDFAST_FORMATS_JSON_WALK_H
#define HOLDFAST_FORMATS_JSON_WALK_H

#include "text/report.h"
#include "text/slice.h"

#include <jansson.h>

typedef struct json_walk {
    reading *job;
    text rest;
    uint32_t line;            /* where `rest` begins */
    const char *wrong_format; /* starts the message if an object or array is expected and missing */
} json_walk;

/* A visitor must consume exactly one value. Visitors and the functions below return false or NULL
 * after a failure. */
typedef bool member_visitor(void *context, const char *key);
typedef bool item_visitor(void *context, uint32_t index);

/* `what` names the value in a message. */
bool hfi_walk_object(json_walk *walk, const char *what, member_visitor *visit, void *context);
bool hfi_walk_array(json_walk *walk, const char *what, item_visitor *visit, void *context);

/* The caller releases the value. */
json_t *hfi_take_value(json_walk *walk);

/* Refuses the rest of the text unless it is only white space. */
bool hfi_walk_end(json_walk *walk);

#endif
