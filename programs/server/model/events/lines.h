/* A hold's lines, and their JSON form in requests, answers and the database:
 *
 *     "seats": [4, 5], "tariffs": [0, 1], "pools": [{"area": 2, "units": 3, "tariff": 0}]
 *
 * Requests may add "best": [{"units": 2, "category": 0}]. */
#ifndef SERVER_LINES_H
#define SERVER_LINES_H

#include "base/json_writer.h"
#include "model/events/events.h"

#define LINE_FIELDS "seats tariffs pools best"

struct lines {
    uint32_t count;
    hf_line at[MAX_LINES];
};

/* Reads the lines of a JSON object and checks their numbers against `event`. For lines that the
 * server itself stored, `event` is NULL. */
bool lines_read(const json_t *object, const struct sale_event *event, struct lines *lines,
                hf_error *error);

/* For a request about part of a hold, where no lines mean all of it. So empty lists are a fault. */
bool lines_read_part(const json_t *object, const struct sale_event *event, struct lines *lines,
                     hf_error *error);

/* These take only seat and pool lines, as the engine grants them. The first adds them to an open
 * object. The second returns the text of an object that has nothing else. */
void lines_write(const struct lines *lines, struct json_writer *json);
json_t *lines_text(const struct lines *lines);

/* A new object with the lines and, unless `venue` is NULL, "seat_names". */
json_t *lines_named(const struct lines *lines, const hf_venue *venue);

/* Adds granted lines. Units of one pool and tariff share a line. The sum must fit. */
void lines_add(struct lines *lines, const struct lines *more);

/* Removes from granted lines whatever `others` has too, on the same tariff. */
void lines_drop_common(struct lines *lines, const struct lines *others);

/* Removes `part` from granted lines. Unless `same_tariff` is set, a seat matches on any tariff.
 * Returns false, with `lines` half changed, if they do not contain all of `part`. */
bool lines_subtract(struct lines *lines, const struct lines *part, bool same_tariff);

/* Whether granted lines are exactly those described, in any order. `same_tariff` is as above. */
bool lines_match(const hf_venue *venue, const struct lines *granted, const struct lines *described,
                 bool same_tariff);

void lines_copy(struct lines *lines, const hf_line *from, uint32_t count);
uint64_t lines_units(const struct lines *lines);

#endif
