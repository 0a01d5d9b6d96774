#include "draft.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>

static void put(struct draft *draft, const char *bytes, size_t size)
{
    if (size > sizeof draft->bytes - draft->size)
        abort();
    memcpy(draft->bytes + draft->size, bytes, size);
    draft->size += size;
}

static void put_name(struct draft *draft, const char *name)
{
    char last = draft->bytes[draft->size - 1];
    if (last != '{' && last != '[')
        put(draft, ",", 1);
    if (name) {
        put(draft, "\"", 1);
        put(draft, name, strlen(name));
        put(draft, "\":", 2);
    }
}

static void put_digits(struct draft *draft, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    put(draft, digits + first, sizeof digits - first);
}

/* A message may quote bytes that are not UTF-8, or be cut inside a character. */
static void put_escaped(struct draft *draft, const char *value)
{
    json_t *string = json_string(value);
    if (!string) {
        char *ascii = must(strdup(value));
        for (char *c = ascii; *c; c++)
            if ((unsigned char)*c >= 0x80)
                *c = '?';
        string = json_string(ascii);
        free(ascii);
    }
    char *quoted = must(json_dumps(string, JSON_ENCODE_ANY));
    put(draft, quoted, strlen(quoted));
    free(quoted);
    json_decref(string);
}

void draft_begin(struct draft *draft)
{
    draft->bytes[0] = '{';
    draft->size = 1;
}

json_t *draft_end(struct draft *draft)
{
    draft_close(draft, '}');
    return json_stringn_nocheck(draft->bytes, draft->size);
}

void draft_number(struct draft *draft, const char *name, uint64_t value)
{
    put_name(draft, name);
    put_digits(draft, value);
}

void draft_id(struct draft *draft, const char *name, uint64_t id)
{
    draft_open(draft, name, '"');
    put_digits(draft, id);
    draft_close(draft, '"');
}

void draft_flag(struct draft *draft, const char *name, bool value)
{
    put_name(draft, name);
    put(draft, value ? "true" : "false", value ? 4 : 5);
}

void draft_string(struct draft *draft, const char *name, const char *value)
{
    put_name(draft, name);
    const char *end = value;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        put_escaped(draft, value);
    } else {
        put(draft, "\"", 1);
        put(draft, value, (size_t)(end - value));
        put(draft, "\"", 1);
    }
}

void draft_open(struct draft *draft, const char *name, char bracket)
{
    put_name(draft, name);
    put(draft, &bracket, 1);
}

void draft_close(struct draft *draft, char bracket)
{
    put(draft, &bracket, 1);
}

json_t *draft_to_object(json_t *value)
{
    if (!json_is_string(value))
        return value;
    json_t *object = must(json_loads(json_string_value(value), 0, NULL));
    json_decref(value);
    return object;
}
