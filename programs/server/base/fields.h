/* Reads the fields of JSON objects. The first fault stays in `error`, so a caller can read all its
 * fields and then test failed(error) once. */
#ifndef SERVER_FIELDS_H
#define SERVER_FIELDS_H

#include "base/support.h"

#include <jansson.h>

enum {
    MAX_NAME_BYTES = 255 /* in a buyer, a payment or an Idempotency-Key */
};

/* Whether a list of names, such as "area units", has the `length` bytes at `name`. */
bool fields_include(const char *names, const char *name, size_t length);

/* Checks that `object` is a JSON object, and that each of its fields is in the list. */
bool fields_known(hf_error *error, json_t *object, const char *names);
void fields_require(hf_error *error, const json_t *object, const char *name);

/* `name` appears in the error message. */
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

#endif
