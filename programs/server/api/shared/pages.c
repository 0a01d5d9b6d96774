#include "api/shared/pages.h"

#include "common/integer.h"

#include <inttypes.h>

enum {
    USUAL_PAGE = 50,
    MAX_PAGE = 200,
};

uint64_t query_number(struct request *request, const char *name, uint64_t least, uint64_t most,
                      uint64_t otherwise)
{
    struct name text;
    uint64_t number;
    if (!request_query(request, name, &text))
        return otherwise;
    if (integer_parse_canonical(text.text, least, most, &number))
        return number;
    fail(&request->error, "\"%s\" takes whole numbers from %" PRIu64 " to %" PRIu64 ".", name,
         least, most);
    return otherwise;
}

uint32_t query_limit(struct request *request)
{
    return (uint32_t)query_number(request, "limit", 1, MAX_PAGE, USUAL_PAGE);
}

bool query_buyer(struct request *request, struct name *buyer)
{
    if (!request_query(request, "buyer", buyer)) {
        *buyer =
            request->back_end ? (struct name){""} : buyer_name(request->server, request->guest);
        return true;
    }
    json_t *text = json_string(buyer->text);
    if (json_string_length(text) == 0)
        fail(&request->error, "\"buyer\" must be 1 to %d bytes of UTF-8.", MAX_NAME_BYTES);
    json_decref(text);
    return request->back_end || buyer_code(request->server, buyer->text) == request->guest;
}
