/* Steps through the outer objects and arrays of a JSON text, and leaves every value to jansson.
 * A whole plan as one tree would take some ten times the file's size, and would know no lines. */
#ifndef HOLDFAST_FORMATS_JSON_WALK_H
#define HOLDFAST_FORMATS_JSON_WALK_H

#include "text/report.h"
#include "text/slice.h"

#include <jansson.h>

typedef struct json_walk {
    reading *job;
    text rest;
    uint32_t line;            /* where `rest` begins */
    const char *wrong_format; /* what to call JSON that has another value where an object or an
                                 array belongs */
} json_walk;

/* A visitor consumes one value. All of these are false or NULL after a failure. */
typedef bool member_visitor(void *context, const char *key);
typedef bool item_visitor(void *context, uint32_t index);

/* `what` names the value in a message. */
bool hfi_walk_object(json_walk *walk, const char *what, member_visitor *visit, void *context);
bool hfi_walk_array(json_walk *walk, const char *what, item_visitor *visit, void *context);

/* The caller releases the value. */
json_t *hfi_take_value(json_walk *walk);

/* Refuses anything but white space. */
bool hfi_walk_end(json_walk *walk);

#endif
