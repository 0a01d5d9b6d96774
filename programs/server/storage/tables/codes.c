#include "storage/tables/codes.h"

#include "storage/database/database.h"

void code_put(const struct server *server, const struct sale_event *event, const char *code,
              uint32_t tariff, uint32_t max_buyers)
{
    access_codes_put(event->access_codes, code, tariff, max_buyers);
    database_write(server->database, "REPLACE INTO access_codes VALUES (?, ?, ?, ?)", "[ssII]",
                   event->name, code, (json_int_t)tariff, (json_int_t)max_buyers);
}

void code_remove(const struct server *server, const struct sale_event *event, const char *code)
{
    access_codes_remove(event->access_codes, code);
    database_write(server->database, "DELETE FROM access_codes WHERE event = ? AND code = ?",
                   "[ss]", event->name, code);
    database_write(server->database, "DELETE FROM access_grants WHERE event = ? AND code = ?",
                   "[ss]", event->name, code);
}

void code_admit(const struct server *server, const struct sale_event *event, const char *code,
                uint64_t buyer)
{
    access_codes_admit(event->access_codes, code, buyer);
    database_write(server->database, "REPLACE INTO access_grants VALUES (?, ?, ?)", "[ssI]",
                   event->name, code, (json_int_t)buyer);
}

static bool restore_code(const json_t *row, void *table)
{
    access_codes_put(table, text_at(row, "code"), (uint32_t)integer_at(row, "tariff"),
                     (uint32_t)integer_at(row, "max_buyers"));
    return true;
}

static bool restore_grant(const json_t *row, void *table)
{
    access_codes_admit(table, text_at(row, "code"), (uint64_t)integer_at(row, "buyer_code"));
    return true;
}

bool codes_restore(const struct server *server, const struct sale_event *event)
{
    return database_each(server->database, restore_code, event->access_codes,
                         "SELECT * FROM access_codes WHERE event = ?", "[s]", event->name) &&
           database_each(server->database, restore_grant, event->access_codes,
                         "SELECT * FROM access_grants WHERE event = ?", "[s]", event->name);
}
