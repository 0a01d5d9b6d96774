/* Access codes, which open one of the back end's tariffs to a browser. */
#include "api/shared/handlers.h"
#include "dispatch/identity.h"
#include "storage/tables/codes.h"

#include <inttypes.h>
#include <stdio.h>

static struct answer wrong_code(void)
{
    return problem(422, "wrong_code", "That code is not known for this event.");
}

/* Returns the buyer, or 0 with `refusal` set. */
static uint64_t read_entry(struct request *request, struct name *code, struct answer *refusal)
{
    fields_require(&request->error, request->body, "code");
    access_code_read(json_object_get(request->body, "code"), code, &request->error);
    return identity_buyer(request, refusal);
}

/* On the loop, so that wrong guesses never reach the writer thread. */
struct answer access_guess(struct request *request)
{
    struct name code;
    struct answer refusal;
    if (!read_entry(request, &code, &refusal))
        return refusal;
    uint64_t wait_ms = 0;
    const hf_status status =
        request->back_end
            ? HF_OK
            : access_codes_guess(request->event->access_codes, code.text, request->guest, &wait_ms);
    if (status != HF_BUSY)
        return status == HF_OK ? (struct answer){ANSWER_FROM_WRITER, NULL} : wrong_code();
    char header[48];
    snprintf(header, sizeof header, "Retry-After: %" PRIu64 "\r\n", (wait_ms + 999) / 1000);
    return request_answer(
        request, problem(429, "too_many_guesses", "Too many wrong codes were tried. Try later."),
        &(struct http_response){.headers = header});
}

struct answer access_enter(struct request *request)
{
    struct access_codes *table = request->event->access_codes;
    struct name code;
    struct answer refusal;
    struct access_code found;
    const uint64_t buyer = read_entry(request, &code, &refusal);
    if (!buyer)
        return refusal;
    /* The event may have been opened again with fewer tariffs. */
    if (!access_codes_find(table, code.text, &found) ||
        found.tariff > event_last_tariff(request->event))
        return wrong_code();
    if (!access_codes_has_entered(table, code.text, buyer)) {
        if (found.buyers >= found.max_buyers)
            return problem(409, "code_used_up", "That code has been used as often as it can be.");
        code_admit(request->server, request->event, code.text, buyer);
    }
    return (struct answer){200, json_pack("{sI}", "tariff", (json_int_t)found.tariff)};
}

struct answer access_list_codes(struct request *request)
{
    return (struct answer){
        200, json_pack("{so}", "codes", access_codes_list(request->event->access_codes))};
}

/* The request's codes, as access_code_read leaves them. The caller releases the array. */
static json_t *read_codes(struct request *request)
{
    fields_require(&request->error, request->body, "codes");
    const json_t *given = field_array(&request->error, request->body, "codes");
    json_t *codes = json_array();
    struct name code;
    for (size_t i = 0; i < json_array_size(given); i++)
        if (access_code_read(json_array_get(given, i), &code, &request->error))
            json_array_append_new(codes, json_string(code.text));
    return codes;
}

struct answer access_add_codes(struct request *request)
{
    const struct sale_event *event = request->event;
    hf_error *error = &request->error;
    json_t *codes = read_codes(request);
    fields_require(error, request->body, "tariff");
    const uint32_t tariff =
        field_number(error, request->body, "tariff", 0, event_last_tariff(event), 0);
    const uint32_t max_buyers =
        field_number(error, request->body, "max_buyers", 1, MAX_CODE_BUYERS, MAX_CODE_BUYERS);
    if (!event->back_end_only[tariff])
        fail(error, "Tariff %u is open to every browser. List it in \"back_end_tariffs\".", tariff);
    for (size_t i = 0; !failed(error) && i < json_array_size(codes); i++)
        code_put(request->server, event, json_string_value(json_array_get(codes, i)), tariff,
                 max_buyers);
    json_decref(codes);
    return failed(error) ? problem_invalid(request) : (struct answer){204, NULL};
}

struct answer access_remove_codes(struct request *request)
{
    json_t *codes = read_codes(request);
    for (size_t i = 0; !failed(&request->error) && i < json_array_size(codes); i++)
        code_remove(request->server, request->event, json_string_value(json_array_get(codes, i)));
    json_decref(codes);
    return failed(&request->error) ? problem_invalid(request) : (struct answer){204, NULL};
}
