/* A hold's lines, and their JSON form in requests, answers and the database:
 *
 *     "seats": [4, 5], "tariffs": [0, 1], "pools": [{"area": 2, "units": 3, "tariff": 0}]
 *
 * Requests may add "best": [{"units": 2, "category": 0}]. */
#ifndef SERVER_LINES_H
#define SERVER_LINES_H

#include "base/json_writer.h"
#include "model/events.h"

#define LINE_FIELDS "seats tariffs pools best"

struct lines {
    uint32_t count;
    hf_line at[MAX_LINES];
};

/* Checks the numbers against `event`, which is NULL for lines that the server stored. */
bool lines_read(const json_t *object, const struct sale_event *event, struct lines *lines,
                hf_error *error);

/* For granted lines: adds them to a json, or gives the text of an object that has only them. */
void lines_write(const struct lines *lines, struct json_writer *json);
json_t *lines_text(const struct lines *lines);

/* Takes `part` out of granted lines; a seat on any tariff unless `same_tariff`. False, with `lines`
 * half changed, if they do not have it all. */
bool lines_subtract(struct lines *lines, const struct lines *part, bool same_tariff);

uint64_t lines_units(const struct lines *lines);

#endif
