/* Writes a JSON object straight to text. It serves the answers that dominate an on-sale, holds and
 * refusals, where building and dumping a jansson tree would be a large part of the request's work.
 * A string that needs escaping still goes through jansson. */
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

/* Closes the object and returns its text, as a jansson string. */
json_t *json_write_end(struct json_writer *json);

/* `name` must need no escaping. It is NULL for an item of an array. */
void json_write_number(struct json_writer *json, const char *name, uint64_t value);
void json_write_id(struct json_writer *json, const char *name, uint64_t id); /* as a string */
void json_write_flag(struct json_writer *json, const char *name, bool value);
void json_write_string(struct json_writer *json, const char *name, const char *value);
void json_write_open(struct json_writer *json, const char *name, char bracket);
void json_write_close(struct json_writer *json, char bracket);

/* Parses and releases a result of json_write_end. An object is returned as it is. */
json_t *json_written_to_object(json_t *value);

#endif
