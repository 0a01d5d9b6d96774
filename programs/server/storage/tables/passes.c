#include "storage/tables/passes.h"

#include "storage/database/database.h"

#include <sodium.h>
#include <stdio.h>

enum {
    CODE_BYTES = 18 /* too many to guess */
};

struct pass pass_insert(const struct server *server, const char *event, const struct order *order,
                        const struct lines *lines)
{
    struct pass pass = {.order = order->id, .revision = order->hold.revision, .lines = *lines};
    unsigned char random[CODE_BYTES];
    randombytes_buf(random, sizeof random);
    sodium_bin2base64(pass.code.text, sizeof pass.code.text, random, sizeof random,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    database_write(server->database,
                   "DELETE FROM passes "
                   "WHERE event = ? AND order_id = ? AND revision != ? AND claimed_as IS NULL",
                   "[sII]", event, (json_int_t)pass.order, (json_int_t)pass.revision);
    database_write(server->database, "INSERT INTO passes VALUES (?, ?, ?, ?, ?, NULL)", "[ssIIo]",
                   event, pass.code.text, (json_int_t)pass.order, (json_int_t)pass.revision,
                   lines_text(lines));
    return pass;
}

static bool read_pass(const json_t *row, struct pass *pass)
{
    snprintf(pass->code.text, sizeof pass->code.text, "%s", text_at(row, "code"));
    pass->order = (hf_hold_id)integer_at(row, "order_id");
    pass->revision = (uint32_t)integer_at(row, "revision");
    pass->claimed_as = (hf_hold_id)integer_at(row, "claimed_as");
    return lines_read(json_object_get(row, "lines"), NULL, &pass->lines, &(hf_error){{0}}) &&
           pass->lines.count > 0;
}

bool pass_load(const struct server *server, const char *event, const char *code, struct pass *pass)
{
    json_t *row = database_row(
        server->database, "SELECT * FROM passes WHERE event = ? AND code = ?", "[ss]", event, code);
    const bool found = row && read_pass(row, pass);
    json_decref(row);
    return found;
}

void pass_delete(const struct server *server, const char *event, const struct pass *pass)
{
    database_write(server->database, "DELETE FROM passes WHERE event = ? AND code = ?", "[ss]",
                   event, pass->code.text);
}

void pass_mark_claimed(const struct server *server, const char *event, const struct pass *pass,
                       hf_hold_id claimed_as)
{
    database_write(server->database,
                   "UPDATE passes SET claimed_as = ? WHERE event = ? AND code = ?", "[Iss]",
                   (json_int_t)claimed_as, event, pass->code.text);
    database_write(server->database,
                   "UPDATE passes SET revision = revision + 1 "
                   "WHERE event = ? AND order_id = ? AND revision = ? AND claimed_as IS NULL",
                   "[sII]", event, (json_int_t)pass->order, (json_int_t)pass->revision);
}

json_t *pass_describe(const struct pass *pass, const hf_venue *venue)
{
    json_t *described = lines_named(&pass->lines, venue);
    json_object_set_new(described, "code", json_string(pass->code.text));
    return described;
}

struct listing {
    const hf_venue *venue;
    json_t *passes;
    struct lines *unoffered;
};

static bool list_pass(const json_t *row, void *context)
{
    const struct listing *listing = context;
    struct pass pass;
    if (read_pass(row, &pass)) {
        lines_drop_common(listing->unoffered, &pass.lines);
        json_array_append_new(listing->passes, pass_describe(&pass, listing->venue));
    }
    return true;
}

json_t *passes_describe(const struct server *server, const char *event, const hf_venue *venue,
                        const struct order *order, struct lines *unoffered)
{
    struct listing listing = {venue, json_array(), unoffered};
    *unoffered = order->lines;
    database_each(server->database, list_pass, &listing,
                  "SELECT * FROM passes WHERE event = ? AND order_id = ? AND revision = ? "
                  "AND claimed_as IS NULL ORDER BY rowid",
                  "[sII]", event, (json_int_t)order->id, (json_int_t)order->hold.revision);
    return listing.passes;
}
