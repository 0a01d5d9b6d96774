#include "base/fields.h"

#include <holdfast/sale.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool fields_include(const char *names, const char *name, size_t length)
{
    while (*names) {
        size_t listed = strcspn(names, " ");
        if (listed == length && memcmp(names, name, length) == 0)
            return true;
        names += listed + (names[listed] == ' ');
    }
    return false;
}

bool fields_known(hf_error *error, json_t *object, const char *names)
{
    if (!json_is_object(object))
        return fail(error, "Expected a JSON object. Its fields may be: %s.", names);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        if (!fields_include(names, name, strlen(name)))
            return fail(error, "Unknown field \"%.40s\". Known here: %s.", name,
                        names[0] ? names : "none");
    }
    return true;
}

void fields_require(hf_error *error, const json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        fail(error, "\"%s\" is missing.", name);
}

uint32_t value_number(hf_error *error, const json_t *value, const char *name, uint32_t least,
                      uint32_t most)
{
    json_int_t number = json_integer_value(value);
    if (json_is_integer(value) && number >= least && number <= most)
        return (uint32_t)number;
    fail(error, "\"%s\" takes whole numbers from %u to %u.", name, least, most);
    return least;
}

uint32_t field_number(hf_error *error, const json_t *object, const char *name, uint32_t least,
                      uint32_t most, uint32_t otherwise)
{
    const json_t *value = json_object_get(object, name);
    return value ? value_number(error, value, name, least, most) : otherwise;
}

uint32_t field_revision(hf_error *error, const json_t *object)
{
    return field_number(error, object, "revision", 1, INT32_MAX, HF_ANY_REVISION);
}

bool field_flag(hf_error *error, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    if (value && !json_is_boolean(value))
        fail(error, "\"%s\" must be true or false.", name);
    return json_is_true(value);
}

json_t *field_array(hf_error *error, const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    if (!value || json_is_array(value))
        return value;
    fail(error, "\"%s\" must be an array.", name);
    return NULL;
}

const char *field_name(hf_error *error, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    size_t length = json_string_length(value);
    if (length > 0 && length <= MAX_NAME_BYTES)
        return json_string_value(value);
    if (value)
        fail(error, "\"%s\" must be a string of 1 to %d bytes.", name, MAX_NAME_BYTES);
    return NULL;
}

int64_t integer_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

const char *text_at(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

json_t *json_id(uint64_t id)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, id);
    return json_string_nocheck(text);
}
