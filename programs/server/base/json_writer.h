/* A JSON object written straight out, for the answers of a rush: holds and refusals. Building and
 * dumping a jansson tree for each would be a fifth of the work of such a request. Any string that
 * needs escaping still goes through jansson. */
#ifndef SERVER_JSON_WRITER_H
#define SERVER_JSON_WRITER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct json_writer {
    size_t size;
    char bytes[24576]; /* the largest hold or problem fits */
};

void json_write_begin(struct json_writer *json);

/* The object's text, as a jansson string. */
json_t *json_write_end(struct json_writer *json);

/* `name` needs no escaping, and is NULL for an item of an array. */
void json_write_number(struct json_writer *json, const char *name, uint64_t value);
void json_write_id(struct json_writer *json, const char *name, uint64_t id); /* as a string */
void json_write_flag(struct json_writer *json, const char *name, bool value);
void json_write_string(struct json_writer *json, const char *name, const char *value);
void json_write_open(struct json_writer *json, const char *name, char bracket);
void json_write_close(struct json_writer *json, char bracket);

/* Takes a finished JSON writer text or an object, and gives an object. */
json_t *json_written_to_object(json_t *value);

#endif
