/* Access codes in the database. Each change is also made to the event's table in memory. */
#ifndef SERVER_STORAGE_CODES_H
#define SERVER_STORAGE_CODES_H

#include "model/buyers/access_codes.h"
#include "model/events/events.h"

void code_put(const struct server *server, const struct sale_event *event, const char *code,
              uint32_t tariff, uint32_t max_buyers);
void code_remove(const struct server *server, const struct sale_event *event, const char *code);
void code_admit(const struct server *server, const struct sale_event *event, const char *code,
                uint64_t buyer);

/* Fills the table of an event that has just been made. False if the database cannot be read. */
bool codes_restore(const struct server *server, const struct sale_event *event);

#endif
