#include "dispatch/idempotency.h"

#include "storage/database/database.h"

#include <string.h>

struct quoted_key {
    char text[2 * MAX_NAME_BYTES + 3];
};

static bool needs_escape(char c)
{
    return c == '"' || c == '\\';
}

static struct quoted_key quote(const char *text)
{
    struct quoted_key quoted;
    char *end = stpcpy(quoted.text, "\"");
    for (; *text; *end++ = *text++)
        if (needs_escape(*text))
            *end++ = '\\';
    stpcpy(end, "\"");
    return quoted;
}

/* False unless `header` is a non-empty string of RFC 8941, section 3.3.3, that fits in `key`. */
static bool unquote(const char *header, struct idempotency_key *key)
{
    size_t length = 0;
    if (*header++ != '"')
        return false;
    for (; *header && *header != '"' && length < MAX_NAME_BYTES; key->text[length++] = *header++)
        if (*header == '\\' && !needs_escape(*++header))
            return false;
    key->text[length] = '\0';
    return length > 0 && strcmp(header, "\"") == 0;
}

bool idempotency_read_key(struct request *request)
{
    const char *header = http_header(request->http, "Idempotency-Key", 0);
    if (!header)
        return true;
    size_t length = 0;
    while (header[length] >= ' ' && header[length] <= '~')
        length++;
    struct idempotency_key *key = &request->key;
    key->was_quoted = unquote(header, key);
    if (length == 0 || header[length] || (!key->was_quoted && length > MAX_NAME_BYTES))
        return fail(&request->error, "Idempotency-Key takes 1 to %d printable ASCII characters.",
                    MAX_NAME_BYTES);
    if (!key->was_quoted)
        memcpy(key->text, header, length + 1);
    return true;
}

uint64_t idempotency_hold_key(const struct request *request, uint64_t buyer)
{
    const struct key_set *restored = &request->event->restored_keys;
    if (!request->key.text[0])
        return 0;
    const uint64_t bare = keyed_hash(request->server, request->key.text);
    if (restored->count == 0)
        return bare;
    const struct quoted_key spelling = quote(request->key.text);
    const uint64_t quoted = keyed_hash(request->server, spelling.text);
    if (!key_set_has(restored, buyer, quoted))
        return bare;
    return request->key.was_quoted || !key_set_has(restored, buyer, bare) ? quoted : bare;
}

static json_t *find_stored_answer(const struct request *request)
{
    const struct quoted_key quoted = quote(request->key.text);
    return database_row(request->server->database,
                        "SELECT request, answer FROM answers WHERE event = ?1 AND hold = ?2 "
                        "AND key IN (?3, ?4) ORDER BY (key = ?4) = ?5 DESC",
                        "[sIssb]", request->event_name, (json_int_t)request->id, request->key.text,
                        quoted.text, request->key.was_quoted);
}

struct answer idempotency_handle_once(struct request *request)
{
    json_t *asked = json_pack("[so]", request->route->path,
                              request->body ? json_deep_copy(request->body) : json_object());
    json_t *before = find_stored_answer(request);
    struct answer answer;
    if (!before) {
        answer = request->route->on_writer(request);
        if (answer.status == 200)
            database_write(request->server->database, "INSERT INTO answers VALUES (?, ?, ?, ?, ?)",
                           "[sIsOo]", request->event_name, (json_int_t)request->id,
                           request->key.text, asked, json_deep_copy(answer.body));
    } else if (json_equal(asked, json_object_get(before, "request"))) {
        answer = (struct answer){200, json_incref(json_object_get(before, "answer"))};
        json_object_set_new(answer.body, "repeat", json_true());
    } else {
        answer = problem(422, "key_conflict", "This Idempotency-Key was used for another request.");
    }
    json_decref(before);
    json_decref(asked);
    return answer;
}
