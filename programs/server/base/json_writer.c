#include "base/json_writer.h"

#include "base/support.h"

#include <stdlib.h>
#include <string.h>

static void put(struct json_writer *json, const char *bytes, size_t size)
{
    if (size > sizeof json->bytes - json->size)
        abort();
    memcpy(json->bytes + json->size, bytes, size);
    json->size += size;
}

static void put_name(struct json_writer *json, const char *name)
{
    char last = json->bytes[json->size - 1];
    if (last != '{' && last != '[')
        put(json, ",", 1);
    if (name) {
        put(json, "\"", 1);
        put(json, name, strlen(name));
        put(json, "\":", 2);
    }
}

static void put_digits(struct json_writer *json, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    put(json, digits + first, sizeof digits - first);
}

/* A message may quote bytes that are not UTF-8, or be cut inside a character. */
static void put_escaped(struct json_writer *json, const char *value)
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
    put(json, quoted, strlen(quoted));
    free(quoted);
    json_decref(string);
}

void json_write_begin(struct json_writer *json)
{
    json->bytes[0] = '{';
    json->size = 1;
}

json_t *json_write_end(struct json_writer *json)
{
    json_write_close(json, '}');
    return json_stringn_nocheck(json->bytes, json->size);
}

void json_write_number(struct json_writer *json, const char *name, uint64_t value)
{
    put_name(json, name);
    put_digits(json, value);
}

void json_write_id(struct json_writer *json, const char *name, uint64_t id)
{
    json_write_open(json, name, '"');
    put_digits(json, id);
    json_write_close(json, '"');
}

void json_write_flag(struct json_writer *json, const char *name, bool value)
{
    put_name(json, name);
    put(json, value ? "true" : "false", value ? 4 : 5);
}

void json_write_string(struct json_writer *json, const char *name, const char *value)
{
    put_name(json, name);
    const char *end = value;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        put_escaped(json, value);
    } else {
        put(json, "\"", 1);
        put(json, value, (size_t)(end - value));
        put(json, "\"", 1);
    }
}

void json_write_open(struct json_writer *json, const char *name, char bracket)
{
    put_name(json, name);
    put(json, &bracket, 1);
}

void json_write_close(struct json_writer *json, char bracket)
{
    put(json, &bracket, 1);
}

json_t *json_written_to_object(json_t *value)
{
    if (!json_is_string(value))
        return value;
    json_t *object = must(json_loads(json_string_value(value), 0, NULL));
    json_decref(value);
    return object;
}
