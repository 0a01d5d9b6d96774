/* Reading JSON objects. The first fault stays in `error`, so a caller reads all its fields and then
 * asks failed(error) once. */
#ifndef SERVER_FIELDS_H
#define SERVER_FIELDS_H

#include "base/support.h"

#include <jansson.h>

/* Checks that `object` is one, and has only fields from a list such as "area units". */
bool fields_known(hf_error *error, json_t *object, const char *names);
void fields_require(hf_error *error, const json_t *object, const char *name);

/* `name` is for the message. */
uint32_t value_number(hf_error *error, const json_t *value, const char *name, uint32_t least,
                      uint32_t most);

/* A field that is absent gives `otherwise`, false or NULL. */
uint32_t field_number(hf_error *error, const json_t *object, const char *name, uint32_t least,
                      uint32_t most, uint32_t otherwise);
bool field_flag(hf_error *error, const json_t *object, const char *name);
json_t *field_array(hf_error *error, const json_t *object, const char *name);
const char *field_name(hf_error *error, const json_t *object, const char *name);

/* "revision", or HF_ANY_REVISION if it is absent. */
uint32_t field_revision(hf_error *error, const json_t *object);

/* For objects that the server made itself, such as rows. Absent gives 0 or "". */
int64_t integer_at(const json_t *object, const char *name);
const char *text_at(const json_t *object, const char *name);

/* A hold's id as a string, because browsers round large numbers. */
json_t *json_id(uint64_t id);

void json_append_to(const json_t *value, struct evbuffer *buffer);

#endif
