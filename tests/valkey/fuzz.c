/* Fuzzes the module's decoder. An input is a series of frames with SEPARATOR between them. Whatever
 * they hold, each is applied or refused with a cause; the sale passes its audit afterwards; and its
 * snapshot loads into an equal sale. */
#include "host/server.h"
#include "value/apply.h"
#include "value/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATOR "\n--\n"

enum {
    MAX_SALE_BYTES = 4 << 20
};

static void require(bool holds, const char *what, const char *cause)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, cause);
    abort();
}

static long long fixed_time_ms(void)
{
    return 1800000000000;
}

/* Copies the frame, so that the sanitizer sees a read past its end. */
static hf_status apply_copy(sale_object *object, const char *frame, size_t size, hf_error *error)
{
    char *copy = malloc(size ? size : 1);
    memcpy(copy, frame, size);
    const hf_status status = apply_frame(object, copy, size, error);
    free(copy);
    return status;
}

static void load_frame(void *object, const char *frame, size_t size)
{
    hf_error error;
    require(apply_frame(object, frame, size, &error) == HF_OK, "a snapshot is refused",
            error.message);
}

static void keep_frame(void *out, const char *frame, size_t size)
{
    put_bytes(out, frame, size);
}

static void check_snapshot(const sale_object *original)
{
    sale_object *loaded = sale_object_create(SIZE_MAX);
    snapshot_write(original, load_frame, loaded);
    if (!original->sale)
        loaded->clock_ms = original->clock_ms; /* which is not stored without a sale */
    buffer before = {0}, after = {0};
    snapshot_write(original, keep_frame, &before);
    snapshot_write(loaded, keep_frame, &after);
    require(before.size == after.size && memcmp(before.data, after.data, before.size) == 0,
            "a snapshot changed", "it differs once loaded");
    buffer_free(&before);
    buffer_free(&after);
    sale_object_destroy(loaded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    server = (vk_calls){.TryCalloc = calloc,
                        .Calloc = calloc,
                        .Realloc = realloc,
                        .Free = free,
                        .Milliseconds = fixed_time_ms};
    sale_object *object = sale_object_create(MAX_SALE_BYTES);
    for (const char *next = (const char *)data, *end = next + size; next < end;) {
        const char *cut = memmem(next, (size_t)(end - next), SEPARATOR, strlen(SEPARATOR));
        hf_error error = {""};
        if (apply_copy(object, next, (size_t)((cut ? cut : end) - next), &error) != HF_OK) {
            require(error.message[0] != '\0', "a frame is refused", "with no cause");
            sale_object_stop(object, error.message); /* as HF.APPLY does */
            break;
        }
        next = cut ? cut + strlen(SEPARATOR) : end;
    }
    hf_error error = {""};
    require(!object->sale || hf_sale_audit(object->sale, &error) == HF_OK, "the audit fails",
            error.message);
    if (object->sale || object->stopped)
        check_snapshot(object);
    sale_object_destroy(object);
    return 0;
}
