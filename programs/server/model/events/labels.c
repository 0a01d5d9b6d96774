#include "model/events/labels.h"

#include <string.h>

static void check_tariff_names(const json_t *names, size_t tariffs, hf_error *error)
{
    /* An event that lists no tariffs still has tariff 0. */
    if (json_array_size(names) != (tariffs > 0 ? tariffs : 1))
        fail(error, "\"tariff_names\" must have one name for each tariff.");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const size_t length = json_string_length(json_array_get(names, i));
        if (length == 0 || length > MAX_NAME_BYTES)
            fail(error, "Each of \"tariff_names\" must be a string of 1 to %d bytes.",
                 MAX_NAME_BYTES);
    }
}

json_t *labels_read(const json_t *settings, hf_error *error)
{
    const char *title = field_name(error, settings, "title");
    const char *stage = field_name(error, settings, "stage");
    const json_t *names = field_array(error, settings, "tariff_names");
    if (stage && !fields_include("top bottom left right none", stage, strlen(stage)))
        fail(error, "\"stage\" must be \"top\", \"bottom\", \"left\", \"right\" or \"none\".");
    if (names)
        check_tariff_names(names, json_array_size(json_object_get(settings, "tariffs")), error);
    return json_pack("{ss*ss*so*}", "title", title, "stage", stage, "tariff_names",
                     json_deep_copy(names));
}
